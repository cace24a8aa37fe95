"""Lesson 07: a false minimum, and a race between ways of keeping the constraint."""

from collections.abc import Callable
from functools import lru_cache, partial
from itertools import cycle
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...checks import Floats, real_array
from ...figures.controls import log_slider, replay_slider, slider
from ...figures.descending import overshoots
from ...figures.live import Alert, LiveFigure
from ...figures.style import DATA, METHODS, TRUTH, VALUE, add_legend, listed, moving_line, panels
from ...figures.triangle import TRIANGLE_PANEL, draw_triangle, on_triangle, shade_triangle
from ...simplex import optimality_gap, project
from ...sphere import angle_gradient, to_angles, to_weights
from . import descents

Step = Callable[[Floats, Floats, float], ArrayLike]  # weights, gradient, rate → the next weights

TARGET = 0.8, -0.6, 0.2  # no weights can reach it, because one entry is negative
STEPS = 60  # in a replay
FINISH = 1e-6  # a method this near to the best loss has finished
FLOOR = 1e-10  # the bottom of the chart
RECENT = 5  # steps; a zigzag need not overshoot on every one
STAR: dict[str, Any] = dict(color=TRUTH, mec="white", mew=0.6, ms=14, zorder=3)  # over the trails
FIVE_METHODS: dict[str, Step] = {
    "angles": descents.angle_step,
    "sphere": descents.sphere_step,
    "softmax": descents.softmax_step,
    "exponentiated": descents.exponentiated_step,
    "projection": descents.projected_step,
}


def loss(x: Floats, target: Floats) -> Floats:
    return np.sum((x - target) ** 2, axis=-1)


def checked_target(target: ArrayLike) -> Floats:
    point = real_array(target, "The target").copy()
    if point.shape != (3,) or not np.isfinite(point).all():
        raise ValueError(f"The target must be 3 finite numbers, such as {list(TARGET)}.")
    return point


def worst_excess(target: Floats) -> float:
    """The most by which a loss on the triangle exceeds the best. A bowl is highest at a corner."""
    return float(loss(np.eye(3), target).max() - loss(project(target), target))


def run_sliders(theta_1: float, rate: float, highest_rate: float) -> dict[str, Any]:
    return {
        "theta_1": slider("start θ₁ (°)", theta_1, 0, 90, 1),
        "theta_2": slider("start θ₂ (°)", 80, 0, 90, 1),
        "rate": log_slider("learning rate", rate, 0.01, highest_rate),
        "step": replay_slider(STEPS),
    }


def false_minimum(target: ArrayLike = TARGET) -> LiveFigure:
    target = checked_target(target)
    ticks = [0, 30, 60, 90]
    height = partial(loss, target=target)
    best = project(target)
    figure, (square, triangle) = panels(
        dict(title="as the angles see it", xlabel="θ₂ (°)", ylabel="θ₁ (°)", aspect="equal")
        | dict(xlim=(-4, 94), ylim=(-4, 94), xticks=ticks, yticks=ticks),
        TRIANGLE_PANEL | dict(title="as the weights see it"),
        height=4.2,
    )
    across, up = np.meshgrid(*[np.linspace(0, 90, 91)] * 2)
    heights = height(to_weights(np.radians(np.stack([up, across], -1))))
    top = 4 + worst_excess(target)
    levels = height(best) + np.array([-1, 0.02, 0.06, 0.082, 0.1, 0.2, 0.5, 1, 2, top])
    shades = [f"{grey:.3f}" for grey in np.linspace(0.55, 0.97, len(levels) - 1)]
    square.contourf(across, up, heights, levels, colors=shades)
    draw_triangle(triangle)
    shade_triangle(triangle, height, levels, shades)
    square.plot([], [], "s", color=DATA, ms=10, label="darker: lower loss")

    def places(weights: Floats) -> list[Floats]:
        return [np.degrees(to_angles(weights)).T[::-1], on_triangle(weights)]

    trails, dots = [], []
    for axes, place in zip((square, triangle), places(best[None])):
        axes.plot(*place, "*", animated=True, label="best weights", **STAR)
        trails.append(moving_line(axes, ".-", color=VALUE, lw=1, ms=4, label="descent"))
        dots.append(moving_line(axes, "o", color=VALUE, mec="white", ms=8))
    add_legend(figure)

    @lru_cache(maxsize=1)  # replaying the steps need not run them again
    def descend(theta_1: float, theta_2: float, rate: float) -> Floats:
        path = [to_weights(np.radians([theta_1, theta_2]))]
        for _ in range(STEPS + 1):  # the caption looks one step ahead
            path.append(descents.angle_step(path[-1], 2 * (path[-1] - target), rate))
        return np.array(path)

    def update(theta_1: float, theta_2: float, rate: float, step: int) -> str:
        path = descend(theta_1, theta_2, rate)
        for trail, dot, place in zip(trails, dots, places(path[: step + 1])):
            trail.set_data(*place)
            dot.set_data(*place[:, -1:])
        x, ahead = path[step : step + 2]
        g = 2 * (x - target)
        steepness = np.linalg.norm(angle_gradient(to_angles(x), g))
        gap = optimality_gap(x, g)
        state = f"Step {step}: x = {listed(x)}, slope in the angles {steepness:.4f}, gap {gap:.4f}"
        if np.abs(x - best).max() < 0.01:
            return f"{state}\nArrived: within 0.01 of the best weights."
        if round(steepness, 4) == 0:
            return Alert(f"{state}\nStuck: the ground is level in the angles, but the gap is open.")
        if overshoots(ahead - x, 2 * (ahead - target)):
            return f"{state}\nNot level yet, but the next step overshoots."
        return f"{state}\nNot level yet, and the next step goes downhill."

    return LiveFigure(figure, update, **run_sliders(80, 0.1, 0.5))


def run(name: str, take_step: Step, start: Floats, rate: float, target: Floats) -> Floats:
    """The weights at each step. They are NaN from the first step that is not feasible."""
    path = np.full((STEPS + 1, 3), np.nan)
    x = start
    for step in range(STEPS + 1):
        if not (x.min() > -1e-9 and abs(x.sum() - 1) < 1e-9):
            break
        # cos² 90° comes out as 4e-33. Left in, that speck would grow, and escape from a corner.
        path[step] = x = np.where(x < 1e-30, 0, x)
        result = take_step(x, 2 * (x - target), rate)
        if np.shape(result) != (3,):
            given = "nothing yet" if result is None or result is ... else f"{result!r:.40}"
            raise ValueError(f"The method {name} must return 3 weights, but returns {given}.")
        x = np.asarray(result, dtype=float)
    return path


def standings(paths: dict[str, Floats], excesses: Floats, target: Floats) -> str:
    """Where each method stands, given its weights and its loss above the best at each step."""
    finished = {}
    others = dict[str, list[str]]()
    for (name, path), excess in zip(paths.items(), excesses):
        if excess[-1] < FINISH:
            finished[name] = np.flatnonzero(np.r_[True, excess >= FINISH])[-1]
        else:
            others.setdefault(plight(path, excess, target), []).append(name)
    times = ", ".join(
        f"{name} {finished[name]}" for name in sorted(finished, key=finished.__getitem__)
    )
    rest = " ".join(f"{words}: {', '.join(names)}." for words, names in others.items())
    return f"Finished, at step: {times}.\n{rest}" if finished else f"None has finished.\n{rest}"


def plight(path: Floats, excess: Floats, target: Floats) -> str:
    if len(excess) == 1:
        return "At the start"
    if np.isnan(excess[-1]):
        return "Left the triangle"
    moves = np.diff(path[-RECENT - 1 :], axis=0)
    if np.abs(moves[-1]).max() < 1e-4 and abs(excess[-1] / excess[-2] - 1) < 1e-3:
        return "Barely moving"
    overshot = any(map(overshoots, moves, 2 * (path[-len(moves) :] - target)))
    return "Overshooting" if overshot else "Going downhill"


def race(target: ArrayLike = TARGET, **methods: Step) -> LiveFigure:
    """Race methods given as name=step_function. With none given, race lesson 07's five."""
    if callable(target):
        raise TypeError("Give each method a name, as in race(mine=my_step).")
    methods = methods or FIVE_METHODS
    x_1, first_pull, x_3 = checked_target(target)
    for name, take_step in methods.items():
        if not callable(take_step):
            raise TypeError(f"Give the function itself, as in {name}=my_step, and do not call it.")
    figure, (triangle, chart) = panels(
        TRIANGLE_PANEL,
        dict(xlabel="step", ylabel="loss above the best", yscale="log")
        | dict(
            xlim=(-1, STEPS + 2),
            ylim=(FLOOR / 3, 7 + worst_excess(np.array([x_1, first_pull, x_3]))),
        ),
        height=4,
    )
    draw_triangle(triangle)
    best = moving_line(triangle, "*", **STAR)
    trails, curves = [], []
    for name, colour, marker in zip(methods, cycle([*METHODS, VALUE]), cycle("os^vDPX")):
        look: dict[str, Any] = dict(
            color=colour, marker=marker, markevery=[-1], lw=1.3, mfc="none", mew=1.5
        )
        trails.append(moving_line(triangle, **look))
        curves.append(moving_line(chart, label=name, **look))
    chart.axhline(FINISH, color=TRUTH, ls="--", lw=1, label="finish line")
    add_legend(figure, columns=4)

    @lru_cache(maxsize=1)
    def run_all(theta_1: float, theta_2: float, rate: float, x_2: float) -> tuple[Floats, Floats]:
        start = to_weights(np.radians([theta_1, theta_2]))
        target = np.array([x_1, x_2, x_3])
        return np.array([run(*method, start, rate, target) for method in methods.items()]), target

    def update(theta_1: float, theta_2: float, rate: float, pull: float, step: int) -> str:
        paths, target = run_all(theta_1, theta_2, rate, pull)
        paths = paths[:, : step + 1]
        excesses = np.maximum(loss(paths, target) - loss(project(target), target), FLOOR)
        best.set_data(*on_triangle([project(target)]))
        for trail, curve, path, excess in zip(trails, curves, paths, excesses):
            feasible = np.flatnonzero(np.isfinite(excess))
            trail.set_data(*on_triangle(path[feasible]))
            curve.set_data(feasible, excess[feasible])
        return f"Step {step}. {standings(dict(zip(methods, paths)), excesses, target)}".strip()

    return LiveFigure(
        figure,
        update,
        **run_sliders(15, 0.2, 5),
        pull=slider("target for x₂", first_pull, min(first_pull, -0.6), max(first_pull, 0.3), 0.05),
    )
