"""Fitting an oscillation by hand and by gradient descent: lesson 04."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from ..autodiff import value_and_gradient
from ..checks import Floats
from ..oscillation import position
from .controls import log_slider, replay_slider, slider
from .lesson_03 import SMOOTH_TIMES, wave_sliders
from .live import Alert, LiveFigure
from .style import DATA, TRUTH, VALUE, WRONG, add_legend, moving_line, panels

__all__ = ["descent", "fit_by_hand"]

STEPS, CEILING = 200, 100
DATA_PANEL = dict(xlabel="time t", ylabel="y", xlim=(-0.05, 5.05), ylim=(-7, 7))


def fit_by_hand(t: Floats, y: Floats) -> LiveFigure:
    figure, (axes,) = panels(DATA_PANEL)
    axes.plot(t, y, "o", color=DATA, ms=4, label="simulated data")
    model = moving_line(axes, color=VALUE, label="your model")
    misses = moving_line(axes, color=WRONG, lw=1, label="errors")
    add_legend(figure)

    def update(**parameters: float) -> str:
        model.set_data(SMOOTH_TIMES, position(SMOOTH_TIMES, **parameters))
        fitted = position(t, **parameters)
        misses.set_data(np.repeat(t, 3), np.stack([y, fitted, np.nan * y], axis=1).ravel())
        return f"Loss E = {np.mean((fitted - y) ** 2):.3f}"

    return LiveFigure(figure, update, **wave_sliders(3, -0.2, 2, 0))


def descend(
    loss: Callable[[Any], Any], start: Any, rate: float, steps: int
) -> tuple[Floats, Floats]:
    """The parameters and the loss at each step. A run that blows up ends there."""
    both, path, losses = value_and_gradient(loss), [np.array(start, dtype=float)], []
    while True:
        value, slopes = both(path[-1])
        losses.append(value)
        if len(path) > steps or not value < CEILING:
            return np.array(path), np.array(losses)
        path.append(path[-1] - rate * slopes)


def verdict(losses: Floats, noise: float) -> str:
    if not losses[-1] < CEILING:
        return Alert(
            f"Diverged: the loss passed {CEILING} at step {len(losses) - 1}. Lower the rate."
        )
    if losses[-20:].min() > losses[0]:
        return Alert("Diverged: the steps threw the parameters out of the valley. Lower the rate.")
    if np.diff(losses[-20:]).max() > 1e-6:
        return Alert("Bouncing: the steps overshoot the valley floor. Lower the rate.")
    if losses[-1] < 1.1 * noise:
        return "Arrived: the loss is down to the noise in the data."
    if losses[-1] > 20 * noise:
        return Alert("Lost: the fit is poor, and hardly improves.")
    return f"Crawling: still going downhill after {STEPS} steps."


def descent(t: Floats, y: Floats) -> LiveFigure:
    def loss(parameters: Any) -> Any:
        return np.mean((position(t, *parameters) - y) ** 2)

    noise = loss((5, -0.4, 3, 1))
    figure, (left, right) = panels(
        DATA_PANEL,
        dict(xlabel="step", ylabel="loss E", yscale="log", xlim=(-4, STEPS + 4), ylim=(0.02, 150)),
    )
    left.plot(t, y, "o", color=DATA, ms=4, label="simulated data")
    model = moving_line(left, color=VALUE, label="model, and its loss")
    right.axhline(noise, color=TRUTH, ls="--", lw=1, label="loss of the true parameters")
    history = moving_line(right, color=VALUE)
    now = moving_line(right, "o", color=VALUE)
    add_legend(figure)

    @lru_cache(maxsize=1)  # replaying the steps need not run them again
    def run(rate: float, omega: float) -> tuple[Floats, Floats]:
        return descend(loss, (4, -0.3, omega, 0.5), rate, STEPS)

    def update(rate: float, omega: float, step: int) -> str:
        path, losses = run(rate, omega)
        step = min(step, len(path) - 1)
        heights = np.fmin(losses, CEILING)
        history.set_data(np.arange(len(losses)), heights)
        now.set_data([step], [heights[step]])
        model.set_data(SMOOTH_TIMES, np.clip(position(SMOOTH_TIMES, *path[step]), -6.9, 6.9))
        state = "c = {:.3g}, a = {:.3g}, ω = {:.3g}, γ = {:.3g}".format(*path[step])
        outcome = verdict(losses, noise)
        return type(outcome)(f"Step {step}: {state}, E = {losses[step]:.3g}\n{outcome}")

    return LiveFigure(
        figure,
        update,
        rate=log_slider("learning rate", 0.05, 0.001, 10),
        omega=slider("first guess of ω", 2.7, 0.5, 10, 0.1),
        step=replay_slider(STEPS),
    )
