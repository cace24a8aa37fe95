"""The one mechanism behind every slider figure.

A picture has two layers. Axes, labels and legend are drawn once, as a PNG at double density.
Only the artists marked `animated=True` are drawn on each move, as a small SVG on top of it.
The caption is ordinary text, so it keeps its size in a narrow window.
"""

import asyncio
import base64
import html
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import ipywidgets as widgets
import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.text import Text
from threadpoolctl import ThreadpoolController

from ..exercises.tips import tip_for
from ..launcher.notebooks import Json
from ..launcher.saving import FIGURE_MARK
from . import layers
from .controls import checked_values, control_panel, values_in_words
from .description import describe
from .fonts import add_fallback_fonts, texts_of
from .outputs import Outputs
from .style import WRONG, blacken_default_text, on_white

CAPTION_STYLE = "white-space: pre-wrap; font-size: 14px; line-height: 1.4"
TWO_LINES = "min-height: 2.8em"  # so that the page holds still when a live caption wraps


class Alert(str):
    """A caption that reports trouble, and is coloured to say so."""


class Frame(NamedTuple):
    fixed: bytes  # PNG
    moving: bytes  # SVG
    caption: str
    is_alert: bool


class LiveFigure:
    """Show `figure` with sliders, and call `update` with their values whenever one moves.

    `update` changes the animated artists, and returns a caption of one or two lines.
    With no sliders, the result is a plain picture.
    """

    def __init__(self, figure: Figure, update: Callable[..., str], /, **sliders: Any) -> None:
        self.figure = figure
        self.update = update
        self.sliders = sliders
        self.moving = sorted(figure.findobj(lambda a: a.get_animated()), key=lambda a: a.zorder)
        self.width = round(figure.get_figwidth() * layers.PIXELS_PER_INCH)
        blacken_default_text(figure)
        self._shown: dict[str, float] | None = None
        self._limits: list[Any] | None = None
        self._fixed = self._sent = b""  # the fixed layer: as last drawn, and in the widget
        self._cell_loop = _running_loop()
        self.widgets = self._build_widgets() if sliders else []
        self._outputs = Outputs(self.plain_forms, self.widgets, self._cell_loop)
        self.refresh()
        for slider in sliders.values():
            slider.observe(self._on_move, "value")

    def _build_widgets(self) -> list[Any]:
        """One for the sliders and the picture, and one for the caption."""
        layer = widgets.Layout(grid_area="1 / 1", width="100%", margin="0")
        self.background = widgets.Image(format="png", layout=layer)
        self.foreground = widgets.Image(format="svg+xml", layout=layer)
        self._spoken = widgets.HTML(layout=layer)
        picture = widgets.GridBox([self._spoken, self.background, self.foreground])
        column = widgets.Layout(max_width=f"{self.width}px")
        self._written = widgets.HTML(layout=column)
        controls = control_panel(list(self.sliders.values()))
        return [widgets.VBox([controls, picture], layout=column), self._written]

    def _on_move(self, change: Any) -> None:
        # Some JupyterLab versions deliver slider moves on a second thread, and matplotlib is not
        # thread-safe. Those moves wait their turn on the thread that runs the cells.
        if (loop := self._cell_loop) and loop.is_running() and loop is not _running_loop():
            loop.call_soon_threadsafe(self.refresh)
        else:
            self.refresh()

    @property
    def values(self) -> dict[str, float]:
        return {name: slider.value for name, slider in self.sliders.items()}

    def refresh(self) -> None:
        if (values := self.values) != self._shown:
            self._shown = values
            frame = self.draw(values)
            if self.widgets:
                self._show(frame)
                self._outputs.update_after_a_rest()

    def draw(self, values: dict[str, float]) -> Frame:
        """The picture for these values of all the sliders. The widget is left as it is."""
        with on_white():
            self._move_artists(values)
            limits = [(axes.get_xlim(), axes.get_ylim()) for axes in self.figure.axes]
            if limits != self._limits:
                self._limits = limits
                add_fallback_fonts(texts_of(self.figure))
                self._fixed = layers.fixed_layer(self.figure, self.moving)
            moving = layers.moving_layer(self.figure, self._showing)
        return Frame(self._fixed, moving, self._words, self._is_alert)

    def _move_artists(self, values: dict[str, float]) -> None:
        self.error = None
        self._drawn = values
        try:
            # After their work, NumPy's threads keep spinning on the cores that the browser needs.
            with np.errstate(all="ignore"), _thread_pools().limit(limits=1):
                caption = self.update(**values)
        except Exception as error:  # raised from a slider's callback, it would show up nowhere
            self.error = error
            caption = Alert(f"{type(error).__name__}: {error!s:.400}\n{tip_for(error)}".strip())
        self._is_alert = isinstance(caption, Alert)
        self._words = "".join(c for c in caption if c.isprintable() or c == "\n")

    @property
    def _showing(self) -> list[Artist]:
        return [] if self.error else self.moving

    def _show(self, frame: Frame) -> None:
        if frame.fixed is not self._sent:
            self.background.value = self._sent = frame.fixed
            # An Image widget takes no alt text, so a blank under it carries the description.
            label = html.escape(describe(self.figure))
            self._spoken.value = f'<div role="img" aria-label="{label}">&nbsp;</div>'
        self.foreground.value = frame.moving
        self._written.value = self._as_html(frame.caption, TWO_LINES)

    def _as_html(self, words: str, size: str) -> str:
        colour = WRONG if self._is_alert else "inherit"
        style = f"{CAPTION_STYLE}; color: {colour}; {size}"
        # Without the class, JupyterLab would take whatever lies between two $ for a formula.
        return f'<div class="mathjax_ignore" style="{style}">{html.escape(words)}</div>'

    @property
    def _saved_words(self) -> str:
        """The caption, and the sliders' values for a reader who has no sliders."""
        return f"{self._words}\n{values_in_words(self.sliders, self._drawn)}".strip()

    @property
    def caption(self) -> Text:
        """The caption as `save` draws it."""
        colour = WRONG if self._is_alert else "black"
        return layers.caption_under(self.figure, self._saved_words, colour)

    @property
    def alt_text(self) -> str:
        return " ".join([describe(self.figure), *self._words.split()])

    def png(self) -> bytes:
        """The picture as it is now, without the caption."""
        with on_white():
            return layers.flattened(self._fixed, self.figure, self._showing)

    def save(self, file: str | os.PathLike[str], /, **values: float) -> None:
        """Save as .png, .svg or .pdf, with the named sliders at these values. No slider moves."""
        values = self.values | checked_values(self.sliders, values)
        try:
            self.draw(values)
            if self.error:
                raise self.error
            with on_white():
                layers.save_still(self.figure, self.caption, Path(file).expanduser())
        finally:
            self._shown = None
            self.refresh()

    def plain_forms(self) -> list[Json]:
        """The picture and the caption, as two outputs of a saved notebook."""
        picture = {"image/png": base64.b64encode(self.png()).decode()}
        about_the_picture = {"image/png": {"width": self.width, "alt": self.alt_text}}
        words = self._saved_words
        caption = {
            "text/html": self._as_html(words, f"max-width: {self.width}px"),
            "text/plain": words,
        }
        return [
            {"data": picture, "metadata": FIGURE_MARK | about_the_picture},
            {"data": caption, "metadata": FIGURE_MARK},
        ]

    def __repr__(self) -> str:
        return self._words

    def _ipython_display_(self) -> None:
        self._outputs.show()


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def _running_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None
