"""Lesson 05: angles, points and weights side by side."""

import numpy as np
from matplotlib.patches import Rectangle

from ...checks import Floats
from ...figures.controls import slider
from ...figures.live import LiveFigure
from ...figures.style import DATA, VALUE, WEIGHTS, add_legend, listed, moving_line, panels
from ...figures.triangle import BAR_PANEL, TRIANGLE_PANEL, draw_triangle, on_triangle, stacked_bar
from ...sphere import to_cartesian, to_weights

TURN = np.linspace(0, 2 * np.pi, 121)
# Where the y₁, y₂ and y₃ axes point on the page, seen from 20° above the equator.
_UP, _ROUND = np.radians([20, 35])
VIEW = np.array(
    [
        [0, np.cos(_UP)],
        [np.cos(_ROUND), -np.sin(_ROUND) * np.sin(_UP)],
        [-np.sin(_ROUND), -np.cos(_ROUND) * np.sin(_UP)],
    ]
)
TO_VIEWER = np.cross(VIEW[:, 1], VIEW[:, 0])


def describe(angles: Floats) -> str:
    x = to_weights(angles)
    return f"Point y = {listed(to_cartesian(angles))}\nWeights x = {listed(x)}, sum = {x.sum():.3f}"


def circle() -> LiveFigure:
    figure, (left, right) = panels(
        dict(xlabel="y₂ = cos θ", ylabel="y₁ = sin θ", aspect="equal")
        | dict(xlim=(-1.5, 1.5), ylim=(-1.15, 1.15), xticks=[-1, 0, 1], yticks=[-1, 0, 1]),
        BAR_PANEL,
        width_ratios=[4, 1],
        height=4,
    )
    left.plot(np.cos(TURN), np.sin(TURN), color=DATA, lw=1)
    squares = [
        left.add_patch(Rectangle((0, 0), 0, 0, fc=c, alpha=0.8, animated=True)) for c in WEIGHTS[:2]
    ]
    radius = moving_line(left, "-o", color=VALUE, markevery=[1], label="radius 1")
    show_weights = stacked_bar(right, 2)
    add_legend(figure)

    def update(theta: float) -> str:
        angles = np.radians([theta])
        up, across = to_cartesian(angles)
        squares[0].set_bounds(across, 0, np.copysign(up, across), up)
        squares[1].set_bounds(0, 0, across, -np.copysign(across, up))
        radius.set_data([0, across], [0, up])
        show_weights(to_weights(angles))
        return describe(angles)

    return LiveFigure(figure, update, theta=slider("angle θ (°)", 30, 0, 360, 1))


def sphere() -> LiveFigure:
    figure, (ball, triangle, bar) = panels(
        dict(title="sphere", xlim=(-1.3, 1.35), ylim=(-1.1, 1.35), aspect="equal"),
        TRIANGLE_PANEL | dict(title="triangle"),
        BAR_PANEL,
        width_ratios=[4, 4, 1],
        height=3.9,
    )

    def in_space(theta_1: Floats | float, theta_2: Floats | float) -> Floats:
        return to_cartesian(np.stack(np.broadcast_arrays(theta_1, theta_2), -1))

    def on_page(theta_1: Floats | float, theta_2: Floats | float) -> Floats:
        return np.transpose(in_space(theta_1, theta_2) @ VIEW)

    ball.set_axis_off()
    ball.plot(np.cos(TURN), np.sin(TURN), color=DATA, lw=1)
    for angle in np.radians(range(-60, 91, 30)):
        ball.plot(*on_page(angle, TURN), *on_page(TURN, angle), color="0.88", lw=0.6, zorder=0)
    quarter = TURN / 4
    octant = np.hstack(
        [on_page(0, quarter), on_page(quarter, np.pi / 2), on_page(quarter[::-1], 0)]
    )
    ball.fill(*octant, fc="0.93", ec=DATA, zorder=-1)
    for name, tip in zip(["y₁", "y₂", "y₃"], VIEW):
        ball.plot(*np.transpose([0 * tip, 1.2 * tip]), color=DATA, lw=0.8)
        ball.text(*(1.2 * tip + 0.12 * tip / np.linalg.norm(tip)), name, ha="center", va="center")
    draw_triangle(triangle)
    far_ring = moving_line(ball, "--", color=VALUE, lw=1, alpha=0.3)
    rings = [moving_line(axes, "--", color=VALUE, lw=1) for axes in (ball, triangle)]
    rings[0].set_label("where θ₂ can take the point")
    radius = moving_line(ball, "-o", color=VALUE, markevery=[1], ms=8)
    ball.plot([], [], "o", color=VALUE, mfc="white", ms=8, label="on the far side")
    dot = moving_line(triangle, "o", color=VALUE, ms=8)
    show_weights = stacked_bar(bar, 3)
    add_legend(figure)

    def update(theta_1: float, theta_2: float) -> str:
        angles = np.radians([theta_1, theta_2])
        ring = on_page(angles[0], TURN)
        behind = in_space(angles[0], TURN) @ TO_VIEWER < 0
        rings[0].set_data(*np.where(behind, np.nan, ring))
        far_ring.set_data(*np.where(behind, ring, np.nan))
        rings[1].set_data(*on_triangle(to_weights([[angles[0], 0], [angles[0], np.pi / 2]])))
        radius.set_data(*np.transpose([(0, 0), on_page(*angles)]))
        hidden = in_space(*angles) @ TO_VIEWER < 0
        radius.set(markerfacecolor="white" if hidden else VALUE, linestyle=":" if hidden else "-")
        dot.set_data(*on_triangle([to_weights(angles)]))
        show_weights(to_weights(angles))
        return describe(angles)

    return LiveFigure(
        figure,
        update,
        theta_1=slider("angle θ₁ (°)", 30, -90, 90, 1),
        theta_2=slider("angle θ₂ (°)", 60, -180, 180, 1),
    )
