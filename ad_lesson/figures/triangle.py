"""The triangle on which three weights live, and the bar that shows them stacked."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from numpy.typing import ArrayLike

from ..checks import Floats
from .style import DATA, WEIGHT_NAMES, WEIGHTS

CORNERS = np.array([[0.5, np.sqrt(3) / 2], [1, 0], [0, 0]])
TRIANGLE_PANEL = dict(xlim=(-0.16, 1.16), ylim=(-0.13, 1), aspect="equal")
BAR_PANEL = dict(title="weights", xlim=(0, 1), ylim=(0, 1.02), xticks=[])


def on_triangle(weights: ArrayLike) -> Floats:
    """Page coordinates (across, up) for weights that sum to 1."""
    return np.transpose(np.asarray(weights) @ CORNERS)


def draw_triangle(axes: Axes) -> None:
    axes.set_axis_off()
    axes.fill(*CORNERS.T, fc="none", ec=DATA)
    for name, (across, up) in zip(WEIGHT_NAMES, CORNERS):
        axes.text(across, up + (0.09 if up else -0.09), f"{name} = 1", ha="center", va="center")


def shade_triangle(
    axes: Axes, loss: Callable[[Floats], Floats], levels: Floats, shades: list[str]
) -> None:
    grid = np.array([(i, j, 80 - i - j) for i in range(81) for j in range(81 - i)]) / 80
    across, up = on_triangle(grid)
    axes.tricontourf(across, up, loss(grid), levels, colors=shades)


def stacked_bar(axes: Axes, n: int) -> Callable[[Floats], None]:
    """Returns the function that sets the bar's weights."""
    blocks = [
        Rectangle((0.1, 0), 0.8, 0, fc=colour, ec="white", label=name, animated=True)
        for colour, name in zip(WEIGHTS[:n], WEIGHT_NAMES)
    ]
    for block in blocks:
        axes.add_patch(block)

    def show(weights: Floats) -> None:
        for block, top, weight in zip(blocks, np.cumsum(weights), weights):
            block.set_bounds(0.1, top - weight, 0.8, weight)

    return show
