"""The one mechanism behind every slider figure.

A picture has two layers. Axes, labels and legend are drawn once, as a PNG at double density.
Only the artists marked `animated=True` are drawn on each move, as a small SVG on top of it.
"""

import asyncio
import io
import textwrap
import threading
from collections.abc import Callable
from typing import Any

import ipywidgets as widgets
import matplotlib as mpl
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.figure import Figure
from PIL import Image

from .controls import control_panel
from .style import CAPTION_HEIGHT, WRONG

PIXELS_PER_INCH = 96
DENSITY = 2
CAPTION_COLUMNS = 100


class Alert(str):
    """A caption that reports trouble, and is coloured to say so."""


class LiveFigure:
    """Show `figure` with sliders, and call `update` with their values whenever one moves.

    `update` changes the animated artists, and returns a caption of one or two lines.
    """

    def __init__(self, figure: Figure, update: Callable[..., str], **sliders: Any) -> None:
        self.figure, self.update, self.sliders = figure, update, sliders
        self.moving = sorted(figure.findobj(lambda a: a.get_animated()), key=lambda a: a.zorder)
        self.caption = figure.text(
            0.012,
            (CAPTION_HEIGHT - 0.06) / figure.get_figheight(),
            "",
            va="top",
            linespacing=1.4,
            parse_math=False,
            in_layout=False,
            animated=True,
        )
        layer = widgets.Layout(grid_area="1 / 1", width="100%", margin="0")
        self.background = widgets.Image(format="png", layout=layer)
        self.foreground = widgets.Image(format="svg+xml", layout=layer)
        width = f"{figure.get_figwidth() * PIXELS_PER_INCH:.0f}px"
        picture = widgets.GridBox([self.background, self.foreground])
        self.widget = widgets.VBox(
            [control_panel(list(sliders.values())), picture], layout={"max_width": width}
        )
        self._shown: dict[str, Any] | None = None
        self._limits: list[Any] | None = None
        self._cell_thread, self._cell_loop = threading.get_ident(), _running_loop()
        self.refresh()
        for slider in sliders.values():
            slider.observe(self._on_move, "value")

    def _on_move(self, change: Any) -> None:
        # Some JupyterLab versions deliver slider moves on a second thread, and matplotlib is not
        # thread-safe. Those moves wait their turn on the thread that runs the cells.
        if self._cell_loop is None or threading.get_ident() == self._cell_thread:
            self.refresh()
        else:
            self._cell_loop.call_soon_threadsafe(self.refresh)

    def refresh(self) -> None:
        values = {name: slider.value for name, slider in self.sliders.items()}
        if values == self._shown:
            return
        self._shown, self.error = values, None
        try:
            with np.errstate(all="ignore"):
                caption = self.update(**values)
        except Exception as error:  # raised from a slider's callback, it would show up nowhere
            self.error = error
            lines = textwrap.wrap(f"{type(error).__name__}: {error}", CAPTION_COLUMNS, max_lines=2)
            caption = Alert("\n".join(lines))
        self.caption.set_text("".join(c for c in caption if c.isprintable() or c == "\n"))
        self.caption.set_color(WRONG if isinstance(caption, Alert) else "black")
        limits = [(axes.get_xlim(), axes.get_ylim()) for axes in self.figure.axes]
        if limits != self._limits:
            self._limits = limits
            self.background.value = self._draw_background()
        self.foreground.value = self._draw_foreground()

    def _draw_background(self) -> bytes:
        self.figure.set_dpi(PIXELS_PER_INCH * DENSITY)
        canvas = FigureCanvasAgg(self.figure)
        # matplotlib leaves animated artists out, except for images.
        showing = [artist for artist in self.moving if artist.get_visible()]
        for artist in showing:
            artist.set_visible(False)
        canvas.draw()
        for artist in showing:
            artist.set_visible(True)
        self._canvas, self._blank = canvas, canvas.copy_from_bbox(self.figure.bbox)
        return _png(canvas)

    def _draw_foreground(self) -> bytes:
        self.figure.set_dpi(72)  # SVG measures in points
        svg = io.StringIO()
        with mpl.rc_context({"svg.fonttype": "none"}):
            renderer = RendererSVG(*self.figure.bbox.size, svg, metadata={"Date": None})
            self._draw_moving(renderer)
            renderer.finalize()
        return svg.getvalue().encode()

    def _draw_moving(self, renderer: Any) -> None:
        for artist in [*([] if self.error else self.moving), self.caption]:
            artist.draw(renderer)

    def png(self) -> bytes:
        """Both layers as one still picture."""
        self.figure.set_dpi(PIXELS_PER_INCH * DENSITY)
        self._canvas.restore_region(self._blank)
        self._draw_moving(self._canvas.get_renderer())
        return _png(self._canvas)

    def __repr__(self) -> str:
        return self.caption.get_text()

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        """The widget for a running notebook, and a picture for one that is only being read."""
        data = {
            **self.widget._repr_mimebundle_(),
            "image/png": self.png(),
            "text/plain": repr(self),
        }
        width = round(self.figure.get_figwidth() * PIXELS_PER_INCH)
        return data, {"image/png": {"width": width}, "ad_lesson": {"figure": True}}


def _png(canvas: FigureCanvasAgg) -> bytes:
    file = io.BytesIO()
    Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB").save(
        file, "png", compress_level=3
    )
    return file.getvalue()


def _running_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None
