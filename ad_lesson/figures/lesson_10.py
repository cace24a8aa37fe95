"""Fitting a measured oscillation, and reading its residuals: lesson 10."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..autodiff import jacobian
from ..checks import Floats
from ..data import pendulum
from ..fitting import OscillationFit, fit_oscillation
from .controls import replay_slider, slider
from .lesson_04 import descend
from .live import Alert, LiveFigure
from .style import DATA, METHODS, TRUTH, VALUE, WRONG, add_legend, moving_line, panels

__all__ = ["error_bars", "fit_and_residuals", "large_swing", "two_descents"]

Model = Callable[[Any, Floats], Any]
STEPS, RECORDS = 20, 400


def two_descents(model: Model, t: Floats, y: Floats, start: Floats, rate: float) -> LiveFigure:
    """`model(parameters, t)`, with ω as parameter number 2."""

    def loss(parameters: Any) -> Any:
        return np.mean((model(parameters, t) - y) ** 2)

    top, floor = 1.3 * np.abs(y).max(), fit_oscillation(t, y).rms ** 2
    figure, (left, right) = panels(
        dict(xlabel="time t", ylabel="y", xlim=(t.min(), t.max()), ylim=(-top, top)),
        dict(xlabel="step", ylabel="loss E", yscale="log", xticks=range(0, STEPS + 1, 5))
        | dict(xlim=(-0.5, STEPS + 0.5), ylim=(floor / 2, 1.5)),
        width_ratios=[3, 2],
    )
    left.plot(t, y, ".", color=DATA, ms=2, label="simulated data")
    right.axhline(floor, color=TRUTH, ls=":", lw=1, label="best possible loss")
    looks = [("--", METHODS[0], "gradient descent"), ("-", METHODS[1], "Gauss–Newton")]
    fits = [moving_line(left, style, color=colour, label=name) for style, colour, name in looks]
    curves = [moving_line(right, style + "o", color=colour, ms=3) for style, colour, _ in looks]
    add_legend(figure)

    @lru_cache(maxsize=1)
    def run(omega: float) -> list[tuple[Floats, Floats]]:
        path = [np.array([*start[:2], omega, *start[3:]])]
        losses = [loss(path[0])]
        while len(path) <= STEPS and losses[-1] < 1:
            if len(losses) > 1 and abs(losses[-1] - losses[-2]) < 1e-9 * floor:
                path.append(path[-1])  # it has arrived
            else:
                slopes = jacobian(model)(path[-1], t)
                path.append(path[-1] + np.linalg.lstsq(slopes, y - model(path[-1], t))[0])
            losses.append(loss(path[-1]))
        return [descend(loss, path[0], rate, STEPS), (np.array(path), np.array(losses))]

    def update(omega: float, step: int) -> str:
        reports = []
        for (path, losses), fit, curve, look in zip(run(omega), fits, curves, looks):
            last = min(step, len(path) - 1)
            fit.set_data(t[::2], np.clip(model(path[last], t[::2]), -top, top))
            curve.set_data(np.arange(last + 1), np.fmin(losses[: last + 1], 1))
            reports.append(f"{look[2]} {losses[last]:.3g}")
        state = f"Loss at step {step}: {', '.join(reports)}"
        if not losses[-1] < 1:
            return Alert(f"{state}\nGauss–Newton diverges: it trusts its straight lines too far.")
        if losses[-1] > 1.01 * floor:
            return Alert(f"{state}\nGauss–Newton does not find the right valley from here.")
        arrival = np.argmax(losses < 1.01 * floor)
        return f"{state}\nGauss–Newton comes within 1% of the best loss at step {arrival}."

    return LiveFigure(
        figure,
        update,
        omega=slider("first guess of ω", start[2], 3.5, 5.5, 0.02),
        step=replay_slider(STEPS),
    )


def error_bars(slopes: Floats, noise: float) -> LiveFigure:
    """Repeat a fit, whose Jacobian is `slopes`, on many records with fresh noise of this size."""
    n = len(slopes)
    sensitivity = np.linalg.pinv(slopes)[2]  # how far ω moves for an error in each sample
    claimed = noise * np.linalg.norm(sensitivity)
    fresh = np.random.default_rng(0).normal(size=(n, RECORDS))
    edges = np.linspace(-16, 16, 65)
    figure, (left, right) = panels(
        dict(title="the noise in one record", xlabel="sample", xlim=(0, 200))
        | dict(ylim=(-4.5 * noise, 4.5 * noise)),
        dict(title=f"ω from {RECORDS} records", xlabel="miss, in claimed standard errors")
        | dict(ylabel="records", xlim=(-16, 16), ylim=(0, 110)),
    )
    record = moving_line(left, color=DATA, lw=1, label="simulated noise")
    right.axvspan(-2, 2, color="0.88", label="claimed: 95% fall in here")
    histogram = moving_line(right, color=VALUE, drawstyle="steps-mid", label="what happens")
    add_legend(figure)

    def update(correlation: float) -> str:
        # Each sample keeps this share of the one before, and its size stays the same.
        records = fresh * np.sqrt(1 - correlation**2)
        records[0] = fresh[0]
        for i in range(1, n):
            records[i] += correlation * records[i - 1]
        misses = noise * sensitivity @ records / claimed
        record.set_data(np.arange(200), noise * records[:200, 0])
        histogram.set_data(edges[:-1] + 0.25, np.histogram(np.clip(misses, -16, 16), edges)[0])
        inside = np.mean(np.abs(misses) < 2)
        caption = (
            f"{inside:.0%} of the fits land within two claimed standard errors of the truth.\n"
            f"The real scatter is {misses.std():.1f} times the claimed one."
        )
        return caption if inside > 0.9 else Alert(caption)

    return LiveFigure(figure, update, correlation=slider("correlation", 0, 0, 0.95, 0.01))


def large_swing() -> LiveFigure:
    t = np.linspace(0, 20, 401)
    noise = 0.3 * np.random.default_rng(0).normal(size=len(t))
    figure, (left, right) = panels(
        dict(xlabel="time t (s)", ylabel="angle (% of the start)", xlim=(0, 20), ylim=(-125, 125)),
        dict(xlabel="time t (s)", ylabel="residual ÷ its RMS", xlim=(0, 20), ylim=(-5, 5)),
    )
    measured = moving_line(left, color=DATA, lw=3, label="simulated pendulum")
    fitted = moving_line(left, color=VALUE, lw=1.2, label="best fit")
    misses = moving_line(right, color=WRONG, lw=1, label="residuals")
    add_legend(figure)

    def update(degrees: float) -> str:
        y = pendulum(t, degrees) + noise
        fit = fit_oscillation(t, y)
        measured.set_data(t, 100 * y / degrees)
        fitted.set_data(t, 100 * (y - fit.residuals) / degrees)
        misses.set_data(t, fit.residuals / fit.rms)
        state = (
            f"Period {fit.period:.4f} ± {fit.standard_errors['period']:.4f} s, RMS residual "
            f"{fit.rms:.2f}°, neighbour correlation {fit.residual_correlation:z.2f}"
        )
        if fit.residual_correlation > 3 / np.sqrt(len(t)):
            return Alert(f"{state}\nThe residuals have a pattern: the model misses something.")
        return f"{state}\nThe residuals look like noise."

    return LiveFigure(figure, update, degrees=slider("let go from (°)", 10, 5, 120, 1))


def fit_and_residuals(t: ArrayLike, y: ArrayLike, fit: OscillationFit) -> LiveFigure:
    """A still picture of any record beside what its fit leaves over."""
    times = np.sort(np.asarray(t))
    figure, (left, right) = panels(
        dict(xlabel="t", ylabel="y"), dict(xlabel="t", ylabel="y − fit"), height=3.4
    )
    left.plot(t, y, ".", color=DATA, ms=3, label="data")
    left.plot(times, fit.predict(times), color=VALUE, lw=1.2, label="best fit")
    right.plot(t, fit.residuals, ".", color=WRONG, ms=3, label="residuals")
    add_legend(figure)
    return LiveFigure(figure, lambda: "Good residuals form an even band, with no pattern.")
