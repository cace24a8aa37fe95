"""Fit a damped oscillation to measurements, with no first guess: lesson 10."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..checks import Floats, finite_array, finite_vector
from .believable import NO_OSCILLATION, check_believable, neighbour_correlation
from .first_guess import envelope, first_guesses, sampling_step
from .gauss_newton import Descent, gauss_newton

FEWEST_SAMPLES, MOST_SAMPLES = 10, 20_000_000
SCOUTING_SAMPLES = 5000


@dataclass(repr=False, eq=False)
class OscillationFit:
    """y = offset + c·exp(a·(t − t0))·sin(ω·(t − t0) + γ), where t0 is the earliest time."""

    c: float
    a: float
    omega: float
    gamma: float
    offset: float
    period: float
    t0: Any
    standard_errors: dict[str, float]  # for each of the six numbers above t0
    residuals: Floats  # y less the fit, in the order given
    residual_correlation: float  # between neighbours in time; near 0 for independent noise

    @property
    def rms(self) -> float:
        return float(np.sqrt(np.mean(self.residuals**2)))

    def predict(self, t: ArrayLike) -> Floats:
        elapsed = _elapsed(_as_clock(t), self.t0)
        return _model([np.log(self.c), self.a, self.omega, self.gamma, self.offset], elapsed)

    def __repr__(self) -> str:
        lines = [f"y = offset + c·exp(a·(t − t0))·sin(omega·(t − t0) + gamma), with t0 = {self.t0}"]
        for name, error in self.standard_errors.items():
            lines.append(f"  {name:<7}{_rounded(getattr(self, name), error):>12} ± {error:#.2g}")
        lines.append(f"RMS residual: {self.rms:.3g}")
        if abs(self.residual_correlation) > 3 / np.sqrt(len(self.residuals)):
            lines.append(
                f"Neighbouring residuals are correlated ({self.residual_correlation:.2f}), "
                "so do not trust these standard errors."
            )
        return "\n".join(lines)


def _rounded(value: float, error: float) -> str:
    """The value, down to the second digit of its error."""
    if not (value and error):
        return f"{value:.6g}"
    digits = 2 + np.floor(np.log10(abs(value))) - np.floor(np.log10(error))
    return f"{value:#.{int(np.clip(digits, 1, 12))}g}"


def fit_oscillation(t: ArrayLike, y: ArrayLike) -> OscillationFit:
    """The least-squares fit. Raises ValueError if the data show no oscillation to measure."""
    t0, times, values = _checked(t, y)
    # Fit in units where both t and y are of size 1, so that clock times and offsets do no harm.
    order = np.argsort(times, kind="stable")
    span, middle = times.max(), values.mean()
    size = np.abs(values - middle).max()
    s, z = times[order] / span, (values[order] - middle) / size
    with np.errstate(all="ignore"):  # a trial step may overflow, and is then turned down
        best = gauss_newton(partial(_model, t=s), z, _deepest_valley(s, z))
        errors = _standard_errors(best)
        check_believable(best, errors[2], s, z)

    log_c, a, omega, gamma, offset = best.parameters
    if omega < 0:
        omega, gamma = -omega, np.pi - gamma
    c, period = size * np.exp(log_c), 2 * np.pi * span / omega
    if c < 1e-300:
        raise ValueError(
            "The signal grows so fast that c is 0. Cut off the quiet start of the record."
        )
    estimates = {
        "c": (c, c * errors[0]),
        "a": (a / span, errors[1] / span),
        "omega": (omega / span, errors[2] / span),
        "gamma": ((gamma + np.pi) % (2 * np.pi) - np.pi, errors[3]),
        "offset": (middle + size * offset, size * errors[4]),
        "period": (period, period * errors[2] / omega),
    }
    residuals = np.empty(len(s))
    residuals[order] = size * best.residuals
    return OscillationFit(
        **{name: float(value) for name, (value, _) in estimates.items()},
        t0=t0,
        standard_errors={name: float(error) for name, (_, error) in estimates.items()},
        residuals=residuals,
        residual_correlation=neighbour_correlation(best.residuals),
    )


def _model(parameters: Any, t: Floats) -> Any:
    # With log c in place of c, the valley between c and a is straight, and c stays positive.
    log_c, a, omega, gamma, offset = parameters
    return offset + np.exp(log_c + a * t) * np.sin(omega * t + gamma)


def _deepest_valley(t: Floats, y: Floats) -> Floats:
    """Descend from every first guess, on a few of the samples, and compare on all of them."""
    step = sampling_step(t)
    rng, fastest, found = np.random.default_rng(0), np.pi / step, []
    for guess in first_guesses(t, y, step):
        some = np.arange(len(t))
        if len(t) > SCOUTING_SAMPLES:
            alive = np.flatnonzero(envelope(t, guess[1]) > 1e-6)
            some = rng.choice(alive, min(len(alive), SCOUTING_SAMPLES), replace=False)
        reached = gauss_newton(partial(_model, t=t[some]), y[some], guess).parameters
        for p in guess, reached:
            error = np.sum((y - _model(p, t)) ** 2)
            if np.isfinite(error) and abs(p[2]) <= fastest:
                found.append((error, p))
    if not found:
        raise ValueError(NO_OSCILLATION)
    found.sort(key=lambda pair: pair[0])
    least, best = found[0]
    # Beyond one cycle per two samples, a wave must do clearly better than its slow alias.
    as_good = least * (1 + 15 / min(len(t), SCOUTING_SAMPLES))
    return next((p for e, p in found if e <= as_good and abs(p[2]) < np.pi * len(t)), best)


def _standard_errors(fit: Descent) -> Floats:
    """The roots of the diagonal of σ²(JᵀJ)⁻¹. Infinite if the data leave a parameter free."""
    units = np.sqrt(fit.normal.diagonal())
    scaled = fit.normal / units / units[:, None]
    if not np.isfinite(scaled).all() or np.linalg.cond(scaled) > 1e14:
        return np.full(len(units), np.inf)
    variance = fit.residuals @ fit.residuals / (len(fit.residuals) - len(units))
    return np.sqrt(variance * np.linalg.inv(scaled).diagonal()) / units


def _as_clock(t: Any) -> Any:
    clock = np.asarray(t)
    if clock.dtype == object and clock.size and isinstance(clock.flat[0], datetime):
        return np.array([moment.timestamp() for moment in clock])
    if clock.dtype.kind in "mM":
        return clock + np.timedelta64(0, "s")
    # Whole nanoseconds since 1970 would lose digits as floats.
    return clock.astype(np.int64) if clock.dtype.kind in "iu" else finite_array(t, "t")


def _elapsed(t: Any, t0: Any) -> Floats:
    """Dates and durations count in seconds."""
    return (t - t0) / np.timedelta64(1, "s") if t.dtype.kind in "mM" else t - t0


def _checked(t: Any, y: Any) -> tuple[Any, Floats, Floats]:
    values, clock = finite_vector(y, "y"), _as_clock(t)
    if clock.shape != values.shape:
        raise ValueError(
            f"t has shape {clock.shape} but y has {values.shape}. Give one y for each t."
        )
    if len(values) > MOST_SAMPLES:
        raise ValueError(f"The limit is {MOST_SAMPLES:,} samples. Pass t[::10] and y[::10].")
    t0 = clock[np.argmin(clock)]
    times = finite_vector(_elapsed(clock, t0), "t")
    if (distinct := len(np.unique(times))) < FEWEST_SAMPLES:
        raise ValueError(
            f"Too few points: {distinct} different times. Five parameters and their errors "
            f"need at least {FEWEST_SAMPLES}."
        )
    if values.min() == values.max():
        raise ValueError("y is constant, so there is no oscillation to fit. Check the column.")
    return t0 if clock.dtype.kind in "mM" else t0.item(), times, values
