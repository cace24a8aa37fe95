"""A false minimum, and a race between five ways of keeping the constraint: lesson 07."""

from functools import lru_cache, partial
from typing import Any

import numpy as np

from ..checks import Floats
from ..simplex import optimality_gap, project
from ..sphere import angle_gradient, to_angles, to_weights
from . import descents
from .controls import log_slider, replay_slider, slider
from .live import Alert, LiveFigure
from .style import DATA, METHODS, TRUTH, VALUE, add_legend, listed, moving_line, panels
from .triangle import TRIANGLE_PANEL, draw_triangle, on_triangle, shade_triangle

__all__ = ["false_minimum", "race"]

TARGET = np.array([0.8, -0.6, 0.2])
STEPS, FLOOR = 60, 1e-10
RUNNERS = {
    "angles": descents.angle_step,
    "sphere": descents.sphere_step,
    "softmax": descents.softmax_step,
    "exponentiated": descents.exponentiated_step,
    "projection": descents.projected_step,
}


def loss(x: Floats, target: Floats = TARGET) -> Floats:
    return np.sum((x - target) ** 2, axis=-1)


def run(take_step: Any, degrees: tuple[float, float], rate: float, target: Floats) -> Floats:
    path = [to_weights(np.radians(degrees))]
    for _ in range(STEPS):
        path.append(take_step(path[-1], 2 * (path[-1] - target), rate))
    return np.array(path)


def run_sliders(theta_1: float, rate: float, highest_rate: float) -> dict[str, Any]:
    return {
        "theta_1": slider("start θ₁ (°)", theta_1, 0, 90, 1),
        "theta_2": slider("start θ₂ (°)", 80, 0, 90, 1),
        "rate": log_slider("learning rate", rate, 0.01, highest_rate),
        "step": replay_slider(STEPS),
    }


def false_minimum() -> LiveFigure:
    ticks = [0, 30, 60, 90]
    figure, (square, triangle) = panels(
        dict(title="as the angles see it", xlabel="θ₂ (°)", ylabel="θ₁ (°)", aspect="equal")
        | dict(xlim=(-4, 94), ylim=(-4, 94), xticks=ticks, yticks=ticks),
        TRIANGLE_PANEL | dict(title="as the weights see it"),
        height=4.2,
    )
    across, up = np.meshgrid(*[np.linspace(0, 90, 91)] * 2)
    heights = loss(to_weights(np.radians(np.stack([up, across], -1))))
    levels = loss(project(TARGET)) + np.array([-1, 0.02, 0.06, 0.082, 0.1, 0.2, 0.5, 1, 2, 4])
    shades = [f"{grey:.3f}" for grey in np.linspace(0.55, 0.97, len(levels) - 1)]
    square.contourf(across, up, heights, levels, colors=shades)
    draw_triangle(triangle)
    shade_triangle(triangle, loss, levels, shades)
    square.plot([], [], "s", color=DATA, ms=10, label="darker: lower loss")

    def places(weights: Floats) -> list[Floats]:
        return [np.degrees(to_angles(weights)).T[::-1], on_triangle(weights)]

    trails, dots = [], []
    for axes, best in zip((square, triangle), places(project(TARGET)[None])):
        axes.plot(*best, "*", color=TRUTH, ms=13, label="best weights")
        trails.append(moving_line(axes, ".-", color=VALUE, lw=1, ms=4, label="descent"))
        dots.append(moving_line(axes, "o", color=VALUE, mec="white", ms=8))
    add_legend(figure)
    cached_run = lru_cache(maxsize=1)(partial(run, descents.angle_step, target=TARGET))

    def update(theta_1: float, theta_2: float, rate: float, step: int) -> str:
        path = cached_run((theta_1, theta_2), rate)
        for trail, dot, place in zip(trails, dots, places(path[: step + 1])):
            trail.set_data(*place)
            dot.set_data(*place[:, -1:])
        x = path[step]
        g = 2 * (x - TARGET)
        steepness, gap = np.linalg.norm(angle_gradient(to_angles(x), g)), optimality_gap(x, g)
        state = (
            f"Step {step}: x = {listed(x)}, gradient by the angles {steepness:.4f}, gap {gap:.4f}"
        )
        if gap < 0.01:
            return f"{state}\nAt the best weights."
        if steepness < 0.01:
            return Alert(f"{state}\nStuck: level ground in the angles, but the gap is open.")
        if step > 10 and loss(x) > loss(path[step - 2]) - 1e-9:
            return Alert(f"{state}\nBouncing: the steps overshoot.")
        return f"{state}\nStill on the move."

    return LiveFigure(figure, update, **run_sliders(80, 0.1, 0.5))


def race() -> LiveFigure:
    figure, (triangle, chart) = panels(
        TRIANGLE_PANEL,
        dict(xlabel="step", ylabel="loss above the best", yscale="log")
        | dict(xlim=(-1, STEPS + 2), ylim=(FLOOR / 3, 10)),
        height=4,
    )
    draw_triangle(triangle)
    best = moving_line(triangle, "*", color=TRUTH, ms=13)
    trails, curves = [], []
    for name, colour, marker in zip(RUNNERS, METHODS, "os^vD"):
        look: dict[str, Any] = dict(
            color=colour, marker=marker, markevery=[-1], lw=1.3, mfc="none", mew=1.5
        )
        trails.append(moving_line(triangle, **look))
        curves.append(moving_line(chart, label=name, **look))
    add_legend(figure)

    @lru_cache(maxsize=1)
    def run_all(start: tuple[float, float], rate: float, pull: float) -> tuple[Floats, Floats]:
        target = np.array([TARGET[0], pull, TARGET[2]])
        paths = np.array([run(take_step, start, rate, target) for take_step in RUNNERS.values()])
        return paths, target

    def update(theta_1: float, theta_2: float, rate: float, pull: float, step: int) -> str:
        paths, target = run_all((theta_1, theta_2), rate, pull)
        excess = np.maximum(loss(paths, target) - loss(project(target), target), FLOOR)
        best.set_data(*on_triangle([project(target)]))
        for trail, curve, path, heights in zip(trails, curves, paths, excess):
            trail.set_data(*on_triangle(path[: step + 1]))
            curve.set_data(np.arange(step + 1), heights[: step + 1])
        arrived = sorted(
            (int(np.argmax(row < 1e-6)), name)
            for name, row in zip(RUNNERS, excess)
            if row[-1] < 1e-6
        )
        failed = [name for name, row in zip(RUNNERS, excess) if row[-1] >= 1e-6]
        return (
            f"Steps to within 1e-6: {', '.join(f'{name} {n}' for n, name in arrived) or 'none'}\n"
            f"Stuck, slow or bouncing after {STEPS} steps: {', '.join(failed) or 'none'}"
        )

    return LiveFigure(
        figure,
        update,
        **run_sliders(15, 0.2, 5),
        pull=slider("target for x₂", -0.6, -0.6, 0.3, 0.05),
    )
