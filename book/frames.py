"""Inside a lesson's kernel: show each figure as HTML, with its frames drawn ahead."""

import base64
import gzip
import hashlib
import io
import json
import math
import re
from pathlib import Path
from typing import Any

import matplotlib as mpl
from IPython import get_ipython
from matplotlib.figure import Figure
from PIL import Image

from ad_lesson.figures import LiveFigure
from ad_lesson.figures.controls import Replay
from ad_lesson.figures.description import describe
from ad_lesson.figures.layers import PIXELS_PER_INCH, SHARP_DPI

from .templates import render

MOST_BYTES_PER_SLIDER = 1_000_000  # a heavier slider gets fewer positions
PATH_DATA = re.compile(r' d="[^"]*"')
SPARE_DIGITS = re.compile(r"(?<=\.\d\d)\d+")  # a hundredth of a point cannot be seen


def show_figures_as_html(folder: str, address: str, frames: int) -> None:
    mpl.rcParams["svg.hashsalt"] = "book"  # the same ids in every frame compress better
    writer = FigureWriter(Path(folder), address, frames)
    formatter = get_ipython().display_formatter.mimebundle_formatter
    formatter.for_type(LiveFigure, lambda figure: {"text/html": writer.live(figure)})
    formatter.for_type(Figure, lambda figure: {"text/html": writer.plain(figure)})


class FigureWriter:
    """Writes a figure's files to `folder`, which its page reaches at `address`."""

    def __init__(self, folder: Path, address: str, frames: int) -> None:
        self.folder, self.address, self.frames = folder, address, frames

    def plain(self, figure: Figure) -> str:
        figure.savefig(png := io.BytesIO(), format="png", dpi=SHARP_DPI, bbox_inches="tight")
        return self._html(png.getvalue(), describe(figure), moving=None, caption="", sliders=[])

    def live(self, figure: LiveFigure) -> str:
        start, alt = figure.draw(figure.values), describe(figure.figure)
        sliders = [self._slider(figure, name) for name in figure.sliders]
        figure.draw(figure.values)
        return self._html(
            start.fixed,
            alt,
            moving=self._store(start.moving, "svg"),
            caption=start.caption,
            is_alert=start.is_alert,
            sliders=sliders,
        )

    def _html(self, png: bytes, alt: str, **parts: object) -> str:
        width, height = (n * PIXELS_PER_INCH // SHARP_DPI for n in Image.open(io.BytesIO(png)).size)
        fixed = self._store(png, "png")
        return render("figure.html", fixed=fixed, alt=alt, width=width, height=height, **parts)

    def _slider(self, figure: LiveFigure, name: str) -> dict[str, object]:
        slider = figure.sliders[name]
        frame_bytes = len(gzip.compress(_compact(figure.draw(figure.values).moving).encode()))
        values = positions(slider, min(self.frames, MOST_BYTES_PER_SLIDER // frame_bytes + 2))
        frames = []
        for value in values:
            frame = figure.draw(figure.values | {name: value})
            fixed = self._store(frame.fixed, "png")
            frames.append(frame._replace(fixed=fixed, moving=_compact(frame.moving))._asdict())
        # A script, unlike fetch(), also loads when the site is opened straight from a disk.
        packed = base64.b64encode(gzip.compress(json.dumps(frames).encode(), mtime=0))
        return {
            "label": slider.description,
            "start": values.index(slider.value),
            "readouts": [format(value, slider.readout_format) for value in values],
            "frames": self._store(b'document.currentScript.frames = "%s";' % packed, "js"),
            "interval": isinstance(slider, Replay) and slider.interval * slider.max // len(values),
        }

    def _store(self, content: bytes, suffix: str) -> str:
        file = self.folder / f"{hashlib.sha256(content).hexdigest()[:16]}.{suffix}"
        if not file.exists():
            file.write_bytes(content)
        return self.address + file.name


def positions(slider: Any, most: int) -> list[float]:
    """A slider's own positions, thinned to about `most`. Its start and both ends are kept."""
    last = math.floor((slider.max - slider.min) / slider.step + 1e-9)
    values = [round(slider.min + i * slider.step, 12) for i in range(last + 1)]
    if hasattr(slider, "base"):
        values = [slider.base**exponent for exponent in values]
    start = min(range(last + 1), key=lambda i: abs(values[i] - slider.value))
    values[start] = slider.value
    stride = max(1, math.ceil(last / (most - 1)))
    return [v for i, v in enumerate(values) if (i - start) % stride == 0 or i in (0, last)]


def _compact(svg: bytes) -> str:
    return PATH_DATA.sub(lambda path: SPARE_DIGITS.sub("", path[0]), svg.decode())
