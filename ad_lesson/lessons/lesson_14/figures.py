"""Lesson 14: the touching parabola, Newton's method, and error bars from the Hessian."""

import math
from collections.abc import Callable
from functools import cache, lru_cache, partial

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from ...autodiff import derivative, gradient, hessian
from ...autodiff.dispatch import Function
from ...checks import Floats
from ...figures.controls import count_slider, replay_slider, slider
from ...figures.live import Alert, LiveFigure
from ...figures.style import DATA, METHODS, SLOPE, TRUTH, VALUE, add_legend, moving_line, panels

Span = tuple[float, float]

RACE_STEPS = 200  # enough for descent to arrive, at a good rate
DAMPED_STEPS = 20  # Newton's method needs far fewer
VALLEY_VIEW = (-1.0, 3.5)  # for both parameters
HILLS_VIEW = (-7.0, 7.0)  # likewise
NEAR = 0.01  # a run has arrived at this distance from the bottom, or at this size of the gradient
BOTTOM_VIEW = (-1.2, 1.2)  # holds a direction of length 1
ONE_ERROR_HEIGHT = np.exp(-0.5)  # of a bell curve, one standard error from its peak
RADIUS_95 = np.sqrt(-2 * np.log(0.05))  # in standard errors: holds 95% of a two-dimensional bell


def touching_parabola(loss: Function) -> LiveFigure:
    xs = np.linspace(-2, 6, 161)
    heights = loss(xs)
    view = heights.min() - 1, heights.max() + 0.5
    figure, (axes,) = panels(dict(xlabel="x", ylabel="loss E", xlim=(-2, 6), ylim=view))
    axes.plot(xs, heights, color=VALUE, label="loss")
    parabola = moving_line(axes, color=SLOPE, label="touching parabola")
    here = moving_line(axes, "o", color=VALUE, label="x")
    landing = moving_line(axes, "o:", color=TRUTH, mfc="white", label="after Newton's step")
    add_legend(figure)

    def update(x: float) -> str:
        value, slope, curvature = (derivative(loss, order)(x) for order in range(3))

        def forecast(place: Floats) -> Floats:
            return value + slope * (place - x) + curvature * (place - x) ** 2 / 2

        level = x - np.divide(slope, curvature)
        parabola.set_data(xs, forecast(xs))
        here.set_data([x], [value])
        landing.set_data([level, level], [forecast(level), loss(level)])
        state = f"At x = {x:z.2f}, the slope is {slope:z.2f} and the curvature {curvature:z.2f}."
        if curvature < 0:
            return Alert(f"{state}\nThe step goes to {level:z.2f}: the top of the parabola.")
        return f"{state}\nThe step goes to {level:z.2f}: the bottom of the parabola."

    return LiveFigure(figure, update, x=slider("x", 2.2, -1, 4.5, 0.05))


def walk(move: Callable[[Floats], Floats], start: ArrayLike, steps: int, view: Span) -> Floats:
    """The points of a run. It ends early if it leaves the picture, or has stopped moving."""
    path = [np.array(start, dtype=float)]
    while len(path) <= steps and is_inside(path[-1], view):
        path.append(path[-1] + move(path[-1]))
        if math.dist(path[-1], path[-2]) < 1e-9:
            break
    return np.array(path)


def is_inside(point: Floats, view: Span) -> bool:
    return all(view[0] <= coordinate <= view[1] for coordinate in point.tolist())


def square(view: Span) -> dict[str, object]:
    return dict(xlabel="x", ylabel="y", xlim=view, ylim=view, aspect="equal")


def grid_over(view: Span) -> Floats:
    return np.array(np.meshgrid(np.linspace(*view, 61), np.linspace(*view, 61)))


def level_lines(axes: Axes, loss: Function) -> Floats:
    """The valley's contours as one line with gaps, which a slider can redraw."""
    grid = grid_over(VALLEY_VIEW)
    contours = axes.contour(*grid, loss(grid), levels=[1.2, 2, 4, 8, 16, 32])
    contours.remove()
    gap = np.full((1, 2), np.nan)
    return np.vstack([part for level in contours.allsegs for line in level for part in (line, gap)])


def race_result(name: str, path: Floats) -> str:
    distances = np.linalg.norm(path, axis=1)
    if not is_inside(path[-1], VALLEY_VIEW):
        return f"{name} overshot, and left the picture at step {len(path) - 1}."
    if distances[-1] < NEAR:
        return f"{name} arrived at step {np.flatnonzero(distances >= NEAR)[-1] + 1}."
    return f"{name} is still {distances[-1]:.3f} away at step {len(path) - 1}."


def newton_race(
    valley: Function, descent_move: Function, newton_move: Function, start: ArrayLike
) -> LiveFigure:
    """Race to (0, 0), the lowest point of `valley(p, walls)`."""
    figure, (left, right) = panels(
        square(VALLEY_VIEW),
        dict(xlabel="step", ylabel="distance from the bottom", yscale="log")
        | dict(xlim=(-4, RACE_STEPS + 4), ylim=(1e-4, 10)),
        height=4,
    )
    contours = moving_line(left, color=DATA, lw=0.6)
    left.plot(0, 0, "*", color=TRUTH, ms=14, label="lowest point")
    right.axhline(NEAR, color=TRUTH, ls="--", lw=1, label="arrived")
    looks = {"Descent": (".-", METHODS[0]), "Newton": ("s-", METHODS[1])}
    lines = {
        name: [moving_line(axes, style, color=c, lw=1, ms=4, label=name) for axes in (left, right)]
        for name, (style, c) in looks.items()
    }
    add_legend(figure)

    @cache  # these do not depend on the learning rate
    def contours_and_newton(walls: float) -> tuple[Floats, Floats]:
        loss = partial(valley, walls=walls)
        path = walk(lambda p: newton_move(loss, p), start, RACE_STEPS, VALLEY_VIEW)
        return level_lines(left, loss), path

    @lru_cache(maxsize=1)  # replaying the steps need not run them again
    def descent(rate: float, walls: float) -> Floats:
        loss = partial(valley, walls=walls)
        return walk(lambda p: descent_move(loss, p, rate), start, RACE_STEPS, VALLEY_VIEW)

    def update(rate: float, walls: float, step: int) -> str:
        levels, newton = contours_and_newton(walls)
        paths = descent(rate, walls), newton
        contours.set_data(*levels.T)
        results = []
        for (name, (trail, history)), path in zip(lines.items(), paths):
            so_far = path[: step + 1]
            trail.set_data(*so_far.T)
            history.set_data(np.arange(len(so_far)), np.linalg.norm(so_far, axis=1))
            results.append(race_result(name, so_far))
        return "\n".join(results)

    return LiveFigure(
        figure,
        update,
        rate=slider("learning rate", 0.02, 0.005, 0.12, 0.005),
        walls=slider("walls", 5, 1, 50, 1),
        step=replay_slider(RACE_STEPS),
    )


def curvature_by_direction(loss: Function) -> LiveFigure:
    """The curvature at (0, 0) in each direction, between the Hessian's two eigenvalues."""
    H = hessian(loss)(np.zeros(2))

    def direction(angle: float) -> Floats:
        return np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))])

    def curvature(angle: float) -> float:
        return float(direction(angle) @ H @ direction(angle))

    figure, (left, right) = panels(
        square(BOTTOM_VIEW) | dict(title="darker is lower"),
        dict(xlabel="direction (°)", ylabel="curvature, d @ H @ d", xticks=range(0, 181, 45)),
        height=4,
    )
    grid = grid_over(BOTTOM_VIEW)
    heights = loss(grid)
    depths = np.sqrt(heights - heights.min())  # the root spaces a bowl's contours evenly
    left.contourf(*grid, depths, levels=14, cmap="Greys_r", alpha=0.45)
    left.plot(0, 0, "*", color=TRUTH, ms=14, label="lowest point")
    pointer = moving_line(left, "o-", color=VALUE, lw=2, markevery=[1], label="direction d")
    angles = range(181)
    right.plot(angles, [curvature(angle) for angle in angles], color=SLOPE, label="curvature")
    for eigenvalue in np.linalg.eigvalsh(H):
        right.axhline(eigenvalue, color=TRUTH, ls="--", lw=1, label="lowest and highest")
    here = moving_line(right, "o", color=VALUE)
    add_legend(figure)

    def update(angle: float) -> str:
        x, y = direction(angle)
        pointer.set_data([0, x], [0, y])
        here.set_data([angle], [curvature(angle)])
        return f"Along d = ({x:z.2f}, {y:z.2f}), the curvature is {curvature(angle):z.1f}."

    return LiveFigure(figure, update, angle=slider("direction (°)", 0, 0, 180, 5))


def ending(loss: Function, point: Floats) -> str:
    """What kind of place a run has ended in."""
    if not is_inside(point, HILLS_VIEW):
        return Alert("A long jump threw it out of the picture.")
    if np.linalg.norm(gradient(loss)(point)) > NEAR:
        return f"It is still moving after {DAMPED_STEPS} steps."
    lowest, highest = np.linalg.eigvalsh(hessian(loss)(point))
    if lowest > 0:
        return "It has reached a minimum."
    return Alert(f"It has reached a {'maximum' if highest < 0 else 'saddle'}.")


def damped_newton(loss: Function, damped_move: Function, start: ArrayLike) -> LiveFigure:
    grid = grid_over(HILLS_VIEW)
    heights = loss(grid)
    figure, (left, right) = panels(
        square(HILLS_VIEW) | dict(title="darker is lower"),
        dict(xlabel="step", ylabel="loss E", xlim=(-0.5, DAMPED_STEPS + 0.5))
        | dict(xticks=range(0, DAMPED_STEPS + 1, 5))
        | dict(ylim=(heights.min() - 0.2, heights.max() + 0.2)),
        height=4,
    )
    left.contourf(*grid, heights, levels=12, cmap="Greys_r", alpha=0.45)
    trail = moving_line(left, "o-", color=VALUE, ms=4, label="damped Newton")
    history = moving_line(right, "o-", color=VALUE, ms=4)
    moving_line(left, "o", color=TRUTH, mfc="white", label="start").set_data(*np.c_[start])
    add_legend(figure)

    def update(damping: float) -> str:
        def move(p: Floats) -> Floats:
            return damped_move(gradient(loss)(p), hessian(loss)(p), damping)

        path = walk(move, start, DAMPED_STEPS, HILLS_VIEW)
        losses = loss(path.T)
        trail.set_data(*path.T)
        history.set_data(np.arange(len(path)), losses)
        outcome = ending(loss, path[-1])
        has_risen = np.any(np.diff(losses) > 1e-12)  # by more than rounding
        uphill = "Some steps went uphill." if has_risen else "No step went uphill."
        return type(outcome)(
            f"The loss went from {losses[0]:.2f} to {losses[-1]:z.2f}. {uphill}\n{outcome}"
        )

    return LiveFigure(figure, update, damping=slider("damping λ", 0, 0, 8, 0.1))


def likelihood_of_rates(surprise: Function) -> LiveFigure:
    """The likelihood that `surprise(rate, minutes)` gives to each rate, beside the best one's."""
    rates = np.linspace(2, 6, 401)
    figure, (axes,) = panels(
        dict(xlabel="true rate (clicks a minute)", ylabel="likelihood ÷ the best one")
        | dict(xlim=(2, 6), ylim=(0, 1.05))
    )
    curve = moving_line(axes, color=VALUE, label="likelihood")
    axes.axhline(ONE_ERROR_HEIGHT, color=TRUTH, ls="--", lw=1, label="0.6 of the peak")
    add_legend(figure)

    def update(minutes: int) -> str:
        surprises = surprise(rates, minutes)
        shares = np.exp(surprises.min() - surprises)
        curve.set_data(rates, shares)
        likely = rates[shares >= ONE_ERROR_HEIGHT]
        return f"The curve is above the dashed line from {likely[0]:.1f} to {likely[-1]:.1f}."

    return LiveFigure(figure, update, minutes=count_slider("minutes", 4, 2, 64))


def repeated_fits(fits: Floats, best: Floats, covariance: Floats) -> LiveFigure:
    """The fits to repeated experiments, and the ellipse in which the covariance expects 95%."""
    figure, (axes,) = panels(dict(xlabel="strength at the start, a", ylabel="rate of fading, k"))
    turn = np.linspace(0, 2 * np.pi, 200)
    stretch = np.linalg.cholesky(covariance)  # turns a round bell into one with this covariance
    ellipse = best[:, None] + RADIUS_95 * stretch @ [np.cos(turn), np.sin(turn)]
    axes.plot(*fits.T, ".", color=DATA, label="fit to a simulated repeat")
    axes.plot(*best, "o", color=VALUE, label="our fit")
    axes.plot(*ellipse, color=SLOPE, lw=2, label="the Hessian's forecast for 95% of them")
    add_legend(figure)
    radii = np.linalg.norm(np.linalg.solve(stretch, (fits - best).T), axis=0)
    caption = f"{np.mean(radii < RADIUS_95):.0%} of the {len(fits)} fits lie inside the ellipse."
    return LiveFigure(figure, lambda: caption)
