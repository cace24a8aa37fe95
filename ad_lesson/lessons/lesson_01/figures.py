"""Lesson 01: the product rule as a growing rectangle."""

from matplotlib.patches import Rectangle

from ... import tuples
from ...figures.controls import slider
from ...figures.live import LiveFigure
from ...figures.style import SLOPE, VALUE, WRONG, add_legend, panels


def product_rule() -> LiveFigure:
    (u, du), (v, dv) = U, V = (3, 2), (2, 1)
    figure, (axes,) = panels(
        dict(xlim=(0, 5.2), ylim=(0, 3.1), aspect="equal", xlabel="u + u′h", ylabel="v + v′h")
    )
    axes.add_patch(Rectangle((0, 0), u, v, color=VALUE, alpha=0.35, lw=0, label="uv"))
    right = Rectangle((u, 0), 0, v, color=SLOPE, lw=0, label="strips: u′v·h and uv′·h")
    top = Rectangle((0, v), u, 0, color=SLOPE, lw=0)
    corner = Rectangle((u, v), 0, 0, fc="white", ec=WRONG, hatch="////", label="corner: u′v′·h²")
    for patch in right, top, corner:
        axes.add_patch(patch).set_animated(True)
    add_legend(figure)

    def update(h: float) -> str:
        right.set_width(du * h)
        top.set_height(dv * h)
        corner.set_bounds(u, v, du * h, dv * h)
        growth = ((u + du * h) * (v + dv * h) - u * v) / h
        return (
            f"Added area per unit of h: {growth:.2f}.\n"
            f"The strips give {tuples.mul(U, V)[1]} of that, and the corner {du * dv * h:.2f}."
        )

    return LiveFigure(figure, update, h=slider("nudge h", 0.5, 0.01, 1, 0.01))
