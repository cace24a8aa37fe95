"""Fitting a measured oscillation, and reading its residuals: lesson 10."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from ...autodiff import jacobian
from ...checks import Floats
from ...figures.controls import replay_slider, slider
from ...figures.descending import descend
from ...figures.live import Alert, LiveFigure
from ...figures.style import DATA, METHODS, TRUTH, VALUE, WRONG, add_legend, moving_line, panels
from ...fitting import fit_curve, fit_oscillation
from ...fitting.noise import correlation_limit, neighbour_correlation
from ...fitting.printing import plus_minus
from .data import pendulum

Model = Callable[[Any, Floats], Any]
STEPS = 20  # in a replay; Gauss–Newton needs a handful
RECORDS = 400  # enough for a smooth histogram


def two_descents(model: Model, t: Floats, y: Floats, start: Floats, rate: float) -> LiveFigure:
    """`model(parameters, t)`, with ω as parameter number 2."""

    def loss(parameters: Any) -> Any:
        return np.mean((model(parameters, t) - y) ** 2)

    top = 1.3 * np.abs(y).max()
    floor = fit_oscillation(t, y).rms ** 2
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
        verdict = _progress(losses[: last + 1], floor)
        return type(verdict)(f"Loss at step {step}: {', '.join(reports)}\n{verdict}")

    return LiveFigure(
        figure,
        update,
        omega=slider("first guess of ω", start[2], 3.5, 5.5, 0.02),
        step=replay_slider(STEPS),
    )


def _progress(losses: Floats, best: float) -> str:
    """A verdict on Gauss–Newton, from its losses up to the step that is shown."""
    if len(losses) == 1:
        return "Both methods start from the same first guess."
    if not losses[-1] < 1:
        step = len(losses) - 1
        return Alert(f"Gauss–Newton leapt off the chart at step {step}, and was stopped there.")
    if losses[-1] < 1.01 * best:
        arrival = np.argmax(losses < 1.01 * best)
        return f"Gauss–Newton came within 1% of the best loss at step {arrival}."
    if abs(losses[-1] / losses[-2] - 1) < 0.01:
        return Alert("This Gauss–Newton step changed the loss by under 1%, far from the best fit.")
    if losses[-1] > losses[-2]:
        return Alert(
            "This Gauss–Newton step raised the loss: it trusted its straight lines too far."
        )
    return "This Gauss–Newton step lowered the loss."


def _smoothed(fresh: Floats, correlation: float) -> Floats:
    """Each row keeps this share of the one before, and its size stays the same."""
    noise = fresh * np.sqrt(1 - correlation**2)
    noise[0] = fresh[0]
    for i in range(1, len(noise)):
        noise[i] += correlation * noise[i - 1]
    return noise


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
        records = _smoothed(fresh, correlation)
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


def honest_error_bars(slopes: Floats, t: Floats, omega: float, noise: float) -> LiveFigure:
    """As `error_bars`, but each record takes σ from its residuals' spectrum on each side of ω."""
    fresh = noise * np.random.default_rng(0).normal(size=(len(t), RECORDS))
    sensitivity = np.linalg.pinv(slopes)
    gap = 2 * np.pi / np.ptp(t)
    nearby = omega + gap * np.r_[-7:-1, 2:8]
    shown = omega + gap * np.arange(-9.0, 60)
    waves = np.exp(1j * np.outer(np.r_[nearby, shown], t))
    edges = np.linspace(-16, 16, 65)
    figure, (left, right) = panels(
        dict(title="the residuals' spectrum", xlabel="frequency", ylabel="σ at that frequency")
        | dict(xlim=(0, shown[-1]), ylim=(0, 7 * noise)),
        dict(title=f"ω from {RECORDS} records", xlabel="miss, in claimed standard errors")
        | dict(ylabel="records", xlim=(-16, 16), ylim=(0, 130)),
    )
    left.axvspan(nearby[0], nearby[-1], color=VALUE, alpha=0.15, lw=0, label="near ω")
    spectrum = moving_line(left, color=DATA, lw=1.5)
    right.axvspan(-2, 2, color="0.88", label="claimed: 95% fall in here")
    histograms = [
        moving_line(right, style, color=colour, drawstyle="steps-mid", label=name)
        for style, colour, name in [(":", WRONG, "σ from all residuals"), ("-", VALUE, "σ near ω")]
    ]
    add_legend(figure)

    def update(correlation: float) -> str:
        records = _smoothed(fresh, correlation)
        moves = sensitivity @ records
        residuals = records - slopes @ moves
        power = ((waves.real @ residuals) ** 2 + (waves.imag @ residuals) ** 2) / len(t)
        spectrum.set_data(shown, np.sqrt(power[len(nearby) :].mean(axis=1)))
        inside = []
        for histogram, squares in zip(histograms, [residuals**2, power[: len(nearby)]]):
            misses = moves[2] / np.sqrt(squares.mean(axis=0)) / np.linalg.norm(sensitivity[2])
            histogram.set_data(edges[:-1] + 0.25, np.histogram(np.clip(misses, -16, 16), edges)[0])
            inside.append(np.mean(np.abs(misses) < 2))
        return (
            f"With σ from all the residuals, {inside[0]:.0%} of the fits land within two standard "
            f"errors of the truth.\nWith σ from the band near ω, {inside[1]:.0%} do."
        )

    return LiveFigure(figure, update, correlation=slider("correlation", 0.9, 0, 0.95, 0.01))


def _damped_sine(p: Floats, t: Floats) -> Floats:
    c, a, omega, gamma, offset = p
    return offset + c * np.exp(a * t) * np.sin(omega * t + gamma)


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
        start = [degrees, -0.1, 3.13 - degrees / 400, np.pi / 2 - degrees / 150, 0]
        fit = fit_curve(_damped_sine, t, y, start)
        measured.set_data(t, 100 * y / degrees)
        fitted.set_data(t, 100 * (y - fit.residuals) / degrees)
        misses.set_data(t, fit.residuals / fit.rms)
        omega = fit.parameters[2]
        correlation = neighbour_correlation(fit.residuals)
        period = 2 * np.pi / omega
        error = 2 * np.pi / omega**2 * fit.standard_errors[2]
        state = (
            f"Period {plus_minus(period, error)} s, RMS residual {fit.rms:.2f}°, "
            f"neighbour correlation {correlation:z.2f}"
        )
        if correlation > correlation_limit(len(t)):
            return Alert(f"{state}\nThe residuals have a pattern: the model misses something.")
        return f"{state}\nThe residuals pass the test for independent noise."

    return LiveFigure(figure, update, degrees=slider("let go from (°)", 10, 5, 120, 1))
