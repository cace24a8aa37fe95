"""Inside a lesson's kernel: show each figure as HTML, with its frames drawn ahead."""

import base64
import gzip
import hashlib
import io
import json
from pathlib import Path

import matplotlib as mpl
from IPython import get_ipython
from IPython.display import display_html
from matplotlib.figure import Figure
from PIL import Image

from ad_lesson.figures import LiveFigure
from ad_lesson.figures.controls import Replay
from ad_lesson.figures.description import describe
from ad_lesson.figures.layers import PIXELS_PER_INCH, SHARP_DPI, SVG_DPI

from .grids import Grid, alone, compact, in_words, name_of, plan, readouts, settings
from .tasks import COMPUTED_IN_THE_PAGE
from .templates import render


def show_figures_as_html(folder: str, address: str, frames: int) -> None:
    mpl.rcParams["svg.hashsalt"] = "book"  # the same ids in every frame compress better
    writer = FigureWriter(Path(folder), address, frames)
    formatter = get_ipython().display_formatter.ipython_display_formatter
    formatter.for_type(LiveFigure, lambda figure: display_html(writer.live(figure), raw=True))
    formatter.for_type(Figure, lambda figure: display_html(writer.plain(figure), raw=True))


class FigureWriter:
    """Writes a figure's files to `folder`, which its page reaches at `address`."""

    def __init__(self, folder: Path, address: str, frames: int) -> None:
        self.folder, self.address, self.frames = folder, address, frames

    def plain(self, figure: Figure) -> str:
        figure.savefig(png := io.BytesIO(), format="png", dpi=SHARP_DPI, bbox_inches="tight")
        return self._html(png.getvalue(), describe(figure), moving=None, caption="", sliders=[])

    def live(self, figure: LiveFigure) -> str:
        start, alt = figure.draw(figure.values), describe(figure.figure)
        stops, together = plan(figure, self.frames)
        if name_of(figure) == COMPUTED_IN_THE_PAGE:
            files = [(stops, self._fit_by_hand(figure, stops))]
        else:
            files = [(grid, self._frames(figure, grid)) for grid in alone(figure, stops) + together]
        figure.draw(figure.values)
        return self._html(
            start.fixed,
            alt,
            moving=self._store(start.moving, "svg"),
            caption=start.caption,
            is_alert=start.is_alert,
            sliders=[_slider(figure, name, values) for name, values in stops.items()],
            grids=[{"places": _places(grid, stops), "src": file} for grid, file in files],
            together=[in_words(figure, grid) for grid in together],
            is_free=stops in together,
        )

    def _html(self, png: bytes, alt: str, **parts: object) -> str:
        width, height = (n * PIXELS_PER_INCH // SHARP_DPI for n in Image.open(io.BytesIO(png)).size)
        fixed = self._store(png, "png")
        return render("figure.html", fixed=fixed, alt=alt, width=width, height=height, **parts)

    def _frames(self, figure: LiveFigure, grid: Grid) -> str:
        frames = []
        for values in settings(grid):
            frame = figure.draw(values)
            fixed = self._store(frame.fixed, "png")
            frames.append(frame._replace(fixed=fixed, moving=compact(frame.moving))._asdict())
        # A script, unlike fetch(), also loads when the site is opened straight from a disk.
        packed = base64.b64encode(gzip.compress(json.dumps(frames).encode(), mtime=0))
        return self._store(b'document.currentScript.frames = "%s";' % packed, "js")

    def _fit_by_hand(self, figure: LiveFigure, stops: Grid) -> str:
        """A script that computes any frame, by moving the lines of the first one."""
        start = figure.draw(figure.values)
        (axes,) = figure.figure.axes
        data, model, _ = axes.lines
        figure.figure.set_dpi(SVG_DPI)
        script = render(
            "fit_by_hand.js",
            start={"fixed": self._store(start.fixed, "png"), "moving": compact(start.moving)},
            stops=list(stops.values()),
            data=data.get_xydata().tolist(),
            smooth=model.get_xdata().tolist(),
            matrix=axes.transData.get_affine().to_values(),
            height=figure.figure.bbox.height,
        )
        return self._store(script.encode(), "js")

    def _store(self, content: bytes, suffix: str) -> str:
        file = self.folder / f"{hashlib.sha256(content).hexdigest()[:16]}.{suffix}"
        if not file.exists():
            file.write_bytes(content)
        return self.address + file.name


def _slider(figure: LiveFigure, name: str, values: list[float]) -> dict[str, object]:
    slider = figure.sliders[name]
    return {
        "label": slider.description,
        "start": values.index(slider.value),
        "readouts": readouts(slider, values),
        "interval": isinstance(slider, Replay) and slider.interval * slider.max // len(values),
    }


def _places(grid: Grid, stops: Grid) -> list[list[int]]:
    """The page's sliders count their positions from 0."""
    return [[stops[name].index(value) for value in values] for name, values in grid.items()]
