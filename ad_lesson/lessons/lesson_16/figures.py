"""Broadcasting, forwards and backwards."""

from typing import Any

import numpy as np
from matplotlib.patches import Rectangle

from ...figures.controls import count_slider
from ...figures.live import LiveFigure
from ...figures.style import WEIGHTS, panels
from .engine import unbroadcast

G = np.array([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]])
SHAPES = [(3,), (2, 1), (1, 3), ()]
TITLES = "b", "b, broadcast", "adjoint g of that", "adjoint of b"


def table_in(axes: Any) -> Any:
    """A function that shows up to 2 × 3 numbers, each on the colour of one entry of b."""
    axes.set_axis_off()
    cells = {}
    for row, column in np.ndindex(G.shape):
        box = axes.add_patch(Rectangle((column, row), 0.94, 0.94, alpha=0.45, animated=True))
        text = axes.text(column + 0.47, row + 0.47, "", ha="center", va="center", animated=True)
        cells[row, column] = box, text

    def show(numbers: Any, owners: Any) -> None:
        numbers, owners = np.atleast_2d(numbers, owners)
        for (row, column), (box, text) in cells.items():
            inside = row < numbers.shape[0] and column < numbers.shape[1]
            box.set_facecolor(WEIGHTS[owners[row, column]] if inside else "none")
            text.set_text(f"{numbers[row, column]:g}" if inside else "")

    return show


def broadcast_and_back() -> LiveFigure:
    frame = dict(xlim=(-0.2, 3.15), ylim=(2.05, -0.1), aspect="equal")
    figure, row = panels(*(frame | dict(title=title) for title in TITLES), height=2.1)
    tables = [table_in(axes) for axes in row]

    def update(case: int) -> str:
        shape = SHAPES[case - 1]
        owners = np.arange(np.prod(shape, dtype=int)).reshape(shape)
        copies = np.broadcast_to(owners, G.shape)
        adjoint = unbroadcast(G, shape)
        shown = (10 * owners + 10, owners), (10 * copies + 10, copies), (G, copies)
        for show, (numbers, colours) in zip(tables, [*shown, (adjoint, owners)]):
            show(numbers, colours)
        return (
            f"b has the shape {shape}. Each entry is copied to {G.size // owners.size} places.\n"
            f"Its adjoint is the sum of g over those places, and has the shape {shape} too."
        )

    return LiveFigure(figure, update, case=count_slider("shape of b", 1, 1, len(SHAPES)))
