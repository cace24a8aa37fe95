"""Lesson 04: fitting an oscillation by hand and by gradient descent."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ...autodiff import gradient
from ...autodiff.dispatch import Value
from ...checks import Floats
from ...figures.controls import log_slider, replay_slider, slider
from ...figures.descending import CEILING, VISIBLE, descend, overshoots, recent_rises
from ...figures.live import Alert, LiveFigure
from ...figures.style import DATA, TRUTH, VALUE, WRONG, add_legend, moving_line, panels
from ...figures.waves import wave_sliders
from ...oscillation import position

STEPS = 200  # in a replay
LEVEL = 0.3  # a gradient this short is a twentieth of that at the first guesses


def data_panel(t: Floats, y: Floats) -> dict[str, object]:
    margin = np.ptp(t) / 100
    top = max(7, 1.1 * np.abs(y).max())
    return dict(
        xlabel="time t", ylabel="y", xlim=(min(t) - margin, max(t) + margin), ylim=(-top, top)
    )


def fit_by_hand(t: Floats, y: Floats) -> LiveFigure:
    figure, (axes,) = panels(data_panel(t, y))
    smooth = np.linspace(min(t), max(t), 250)
    axes.plot(t, y, "o", color=DATA, ms=4, label="simulated data")
    model = moving_line(axes, color=VALUE, label="your model")
    misses = moving_line(axes, color=WRONG, lw=1, label="errors")
    add_legend(figure)

    def update(**parameters: float) -> str:
        model.set_data(smooth, position(smooth, **parameters))
        fitted = position(t, **parameters)
        misses.set_data(np.repeat(t, 3), np.stack([y, fitted, np.nan * y], axis=1).ravel())
        return f"Loss E = {np.mean((fitted - y) ** 2):.3f}"

    return LiveFigure(figure, update, **wave_sliders(3, -0.2, 2, 0))


def verdict(path: Floats, losses: Floats, slopes: Floats, noise: float, flat: float) -> str:
    """How a run stands, with these slopes at its end. `flat` is the loss with no wave at all."""
    step = len(losses) - 1
    now = losses[-1]
    rises = recent_rises(losses)
    if step == 0:
        return "This is the first guess, before any step."
    if not now < CEILING:
        return Alert(f"Diverged: the loss has passed {CEILING}, and the run ends. Lower the rate.")
    if now < 1.1 * noise and not recent_rises(losses[-3:]):
        return "Arrived: the loss is down to the noise in the data."
    if now > flat / 2 and np.linalg.norm(slopes) < LEVEL:
        advice = " The steps overshot: lower the rate." if losses.max() > losses[0] else ""
        return Alert(f"Lost: the fit is poor, and the ground is almost level.{advice}")
    if rises:
        return Alert(f"Overshooting: {rises} of the latest steps raised the loss. Lower the rate.")
    fall = 1 - now / losses[-2]
    change = f"{'cut' if fall >= 0 else 'raised'} the loss by {abs(fall):.2%}"
    if overshoots(path[-1] - path[-2], slopes):
        return f"Zigzagging: this step jumped across the valley, and {change}."
    if fall < 0:
        return f"Wandering: this step {change}."
    return f"{'Crawling' if fall < VISIBLE else 'Falling'}: this step {change}."


def descent(t: Floats, y: Floats, truth: Sequence[float] = (5, -0.4, 3, 1)) -> LiveFigure:
    """Replay descent on data that were simulated with the parameters `truth`."""

    def loss(parameters: Value) -> Value:
        return np.mean((position(t, *parameters) - y) ** 2)

    noise = loss(truth)
    flat = float(np.mean(np.square(y)))
    figure, (left, right) = panels(
        data_panel(t, y),
        dict(xlabel="step", ylabel="loss E", yscale="log", xlim=(-4, STEPS + 4))
        | dict(ylim=(np.clip(noise / 2, 1e-5, 0.02), 1.5 * CEILING)),
    )
    smooth = np.linspace(min(t), max(t), 250)
    edge = 0.99 * left.get_ylim()[1]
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
        heights = np.fmin(losses[: step + 1], CEILING)
        history.set_data(np.arange(step + 1), heights)
        now.set_data([step], heights[-1:])
        model.set_data(smooth, np.clip(position(smooth, *path[step]), -edge, edge))
        state = "c = {:.3g}, a = {:.3g}, ω = {:.3g}, γ = {:.3g}".format(*path[step])
        slopes = gradient(loss)(path[step])
        outcome = verdict(path[: step + 1], losses[: step + 1], slopes, noise, flat)
        height = f"= {losses[step]:.3g}" if np.isfinite(losses[step]) else "overflows"
        return type(outcome)(f"Step {step}: {state}, E {height}\n{outcome}")

    return LiveFigure(
        figure,
        update,
        rate=log_slider("learning rate", 0.05, 0.001, 10),
        omega=slider("first guess of ω", 2.7, 0.5, 10, 0.1),
        step=replay_slider(STEPS),
    )
