"""Colours with one meaning each, from Okabe–Ito's and Tol's colour-blind safe sets; the layout."""

from contextlib import AbstractContextManager
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure
from matplotlib.text import Text

VALUE = "#0072B2"  # blue: a function's value, a model, the present estimate
SLOPE = "#E69F00"  # orange: a derivative, computed by us
TRUTH = "#000000"  # black: the exact answer, the target
DATA = "#8C8C8C"  # grey: measurements
WRONG = "#D55E00"  # vermilion: an error, a failure, a forbidden weight
WEIGHTS = ["#009E73", "#CC79A7", "#56B4E9", "#332288"]  # x₁, x₂, x₃, x₄
WEIGHT_NAMES = ["x₁", "x₂", "x₃", "x₄"]
METHODS = ["#882255", "#117733", "#999933", "#AA4499", "#44AA99"]  # rivals; markers differ too

WIDTH = 8.0  # inches; it fits a notebook's column
CAPTION_HEIGHT = 0.5  # inches, for two lines

# The colours above are chosen for white paper, so a dark matplotlib style must not apply.
_ON_WHITE: dict[Any, Any] = {
    name: value for name, value in mpl.rcParamsDefault.items() if name.endswith("color")
} | {"svg.fonttype": "none"}  # the browser draws the moving text, which is quicker


def on_white() -> AbstractContextManager[None]:
    return mpl.rc_context(_ON_WHITE)


def blacken_default_text(figure: Figure) -> None:
    """Text that was given no colour has the style's, which may be white."""
    if not mpl.colors.same_color(default := mpl.rcParams["text.color"], "black"):
        for text in figure.findobj(Text):
            if mpl.colors.same_color(text.get_color(), default):
                text.set_color("black")


def panels(*settings: dict[str, Any], height: float = 3.6, **grid: Any) -> tuple[Figure, Any]:
    """Axes side by side, one for each dictionary of settings. `height` includes the caption."""
    with on_white():
        figure = Figure(figsize=(WIDTH, height - CAPTION_HEIGHT), layout="constrained")
        row = figure.subplots(1, len(settings), squeeze=False, **grid)[0]
        for axes, setting in zip(row, settings):
            axes.set(**{key: value for key, value in setting.items() if key.endswith("scale")})
            axes.set(**{key: value for key, value in setting.items() if key != "title"})
            axes.set_title(setting.get("title", ""), fontsize=11)
            axes.spines[["top", "right"]].set_visible(False)
            axes.tick_params(which="both", colors="black")  # ticks are made later, on demand
            axes.tick_params(which="both", grid_color=mpl.rcParams["grid.color"])
    return figure, row


def moving_line(axes: Any, style: str = "-", **look: Any) -> Any:
    return axes.plot([], [], style, animated=True, **look)[0]


def add_legend(figure: Figure, columns: int = 5) -> None:
    """Above the axes, where no curve can run into it."""
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries.update(zip(labels, handles))
    legend = figure.legend(
        [*entries.values()], [*entries], loc="outside upper center", ncols=columns, frameon=False
    )
    for handle in legend.findobj():
        handle.set_animated(False)


def tangent_line(axes: Any, x: float, y: float, slope: float) -> tuple[Any, Any]:
    """The ends of a piece of tangent, shortened where it is steep so that it stays in view."""
    width, height = np.ptp(axes.get_xlim()), np.ptp(axes.get_ylim())
    reach = np.array([-1, 1]) / 7 / np.hypot(1 / width, slope / height)
    return x + reach, y + slope * reach


def listed(values: Any, form: str = ".3f") -> str:
    return "[" + ", ".join(f"{value:z{form}}" for value in values) + "]"
