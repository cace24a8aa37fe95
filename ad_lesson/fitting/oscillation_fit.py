"""Fit a damped oscillation to measurements, with no first guess: lesson 10."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..checks import Floats
from .error_bars import correlation_limit, neighbour_correlation, rounded, standard_errors
from .noise import slow_noise
from .samples import Flags, Samples, checked, elapsed
from .stretch import Swing, find_swing, own_time
from .trust_region import Descent
from .wave import refine, wave


@dataclass(repr=False, eq=False)
class OscillationFit:
    """y = offset + c·exp(a·(t − t0))·sin(ω·(t − t0) + γ), where t0 starts the stretch used."""

    c: float
    a: float
    omega: float
    gamma: float
    offset: float
    period: float
    standard_errors: dict[str, float]  # for each of the six numbers above
    stretch: tuple[Any, Any]  # the first and the last time used, as t gave them
    used: Flags  # for each sample, in the order given
    residuals: Floats  # y less the fit, for each sample, whether used or not
    residual_correlation: float  # between neighbours in time; near 0 for independent noise
    independent: bool  # whether the residuals look like independent noise
    drift: tuple[float, float] | None  # the period at the start and at the end, if they differ
    harmonic: int  # 1, unless the signal's strongest sine is an overtone
    lead: Floats | None  # times since t0, and how far a drifting swing is then ahead

    @property
    def t0(self) -> Any:
        return self.stretch[0]

    @property
    def rms(self) -> float:
        return float(np.sqrt(np.mean(self.residuals[self.used] ** 2)))

    def predict(self, t: ArrayLike) -> Floats:
        parameters = np.array([np.log(self.c), self.a, self.omega, self.gamma, self.offset])
        with np.errstate(over="ignore"):
            return wave(parameters, own_time(elapsed(t, self.t0), self.lead, 0))

    def __repr__(self) -> str:
        lines = [f"y = offset + c·exp(a·(t − t0))·sin(omega·(t − t0) + gamma), with t0 = {self.t0}"]
        for name, error in self.standard_errors.items():
            lines.append(f"  {name:<7}{rounded(getattr(self, name), error):>12} ± {error:#.2g}")
        lines.append(f"RMS residual: {self.rms:.3g}")
        if not self.used.all():
            lines.append(
                f"Fitted to the free swing from t = {self.t0} to {self.stretch[1]}: "
                f"{self.used.sum():,} of the {len(self.used):,} samples."
            )
        if self.drift:
            first, last = (rounded(end, abs(np.ptp(self.drift)) / 3) for end in self.drift)
            change = abs(self.drift[0] / self.drift[1] - 1)
            lines.append(f"The period drifts from {first} to {last}, by {change:.1%}.")
        if self.lead is not None:
            lines.append("No one period keeps in step, so the curve follows the measured phase.")
        if self.harmonic > 1:
            lines.append(f"This is the fundamental. Harmonic number {self.harmonic} is stronger.")
        if not self.independent:
            lines.append(
                f"The residuals are not independent (neighbour correlation "
                f"{self.residual_correlation:.2f}).\nThe standard errors allow for that."
            )
        return "\n".join(lines)


@np.errstate(all="ignore")  # a wave that is tried may overflow, and is then turned down
def fit_oscillation(t: ArrayLike, y: ArrayLike) -> OscillationFit:
    """Find the stretch that swings freely, and fit it by least squares.

    Raises ValueError if the data show no oscillation to measure.
    """
    clock, values = checked(t, y)
    # Work in units where both t and y are of size 1, so that clock times and offsets do no harm.
    order = np.argsort(clock, kind="stable")
    times = elapsed(clock[order], clock[order[0]])
    span, middle = times[-1], values.mean()
    size = np.abs(values - middle).max()
    record = Samples.of(times / span, (values[order] - middle) / size)

    swing = find_swing(record.trimmed())
    rows = record.between(swing.start, swing.end)
    origin = record.t[rows[0]]
    parameters, errors, independent = _last_fit(swing, record.t[rows], record.y[rows])
    harmonic = swing.extras.harmonic or 1
    drift = swing.track.drift() if swing.track and not independent else None
    log_c, a, omega, gamma, offset = parameters
    c, period = size * np.exp(log_c), 2 * np.pi * span / omega
    if c < 1e-300:
        raise ValueError(
            "The signal grows so fast that c is 0. Cut off the quiet start of the record."
        )
    if swing.lead is not None:  # for an even drift, two standard errors then reach its ends
        errors[2] = np.hypot(errors[2], 2 * omega * np.ptp(swing.lead[1]) / np.ptp(swing.lead[0]))
    estimates = {
        "c": (c, c * errors[0]),
        "a": (a / span, errors[1] / span),
        "omega": (omega / span, errors[2] / span),
        "gamma": ((gamma + np.pi) % (2 * np.pi) - np.pi, errors[3]),
        "offset": (middle + size * offset, size * errors[4]),
        "period": (period, period * errors[2] / omega),
    }
    used, residuals = np.zeros(len(values), bool), values - middle
    used[order[rows]] = True
    residuals[order] -= size * wave(parameters, own_time(record.t, swing.lead, origin))
    first, last = clock[order[rows[[0, -1]]]]
    return OscillationFit(
        **{name: float(value) for name, (value, _) in estimates.items()},
        standard_errors={name: float(error) for name, (_, error) in estimates.items()},
        stretch=(first, last) if clock.dtype.kind in "mM" else (first.item(), last.item()),
        used=used,
        residuals=residuals,
        residual_correlation=neighbour_correlation(residuals[order[rows]] / size),
        independent=independent,
        drift=drift and (float(span * harmonic * drift[0]), float(span * harmonic * drift[1])),
        harmonic=harmonic,
        lead=None if swing.lead is None else span * (swing.lead - [[origin], [0]]),
    )


def _last_fit(swing: Swing, times: Floats, y: Floats) -> tuple[Floats, Floats, bool]:
    """The fundamental's parameters and standard errors, from every sample of the stretch."""
    t, later = own_time(times, swing.lead, times[0]), own_time(times[:1], swing.lead, swing.origin)
    _, a, omega, _, _ = swing.parameters
    start = swing.parameters + later * [a, 0, 0, omega, 0]
    # The swing was found in the means of groups of samples, which flatten its peaks a little.
    width = t[-1] * np.sqrt(abs(len(swing.t) ** -2.0 - len(t) ** -2.0))
    start[0] += min(omega * width, 0.5) ** 2 / 24
    others, harmonic = swing.extras.fit(t, y, start, t), swing.extras.harmonic or 1
    fit = refine(t, y - others, start)
    errors, independent = _honest_errors(fit, swing)
    if fit.failure or not np.isfinite(errors).all():
        raise ValueError("The fit did not settle. Cut the record to the part that swings freely.")
    if harmonic == 1:
        return fit.parameters, errors, independent and not any(swing.extras)
    fundamental = swing.extras.fundamental(t, y, fit.parameters)
    weaker = max(1, np.exp(fit.parameters[0] - fundamental[0]))
    return fundamental, errors * [weaker, 1, 1 / harmonic, weaker, 1], False


def _honest_errors(fit: Descent, swing: Swing) -> tuple[Floats, bool]:
    """Only the noise near ω moves the wave, and only slow noise moves the offset."""
    errors, samples = standard_errors(fit.triangle, fit.residuals), len(fit.residuals)
    variance = float(fit.residuals @ fit.residuals) / (samples - 5)
    group = samples / len(swing.t)  # the swing was found in the means of groups of samples
    correlation, limit = neighbour_correlation(fit.residuals), correlation_limit(samples)
    if variance < 1e-20:  # only rounding is left
        return errors, True
    if abs(correlation) > limit or swing.noise.exceeds(variance / group, 4.5):
        near, slow = swing.noise, slow_noise(swing.t, swing.residuals)
        sizes = np.repeat([near.cautious_size(), slow.cautious_size()], [4, 1])
        return errors * np.sqrt(group / variance) * sizes, False
    # A short record can hide a correlation that matters, so allow for one that is only likely.
    likely = min(correlation + 4 / samples, 0.9)  # fitting has lowered it by about this much
    return errors * (np.sqrt((1 + likely) / (1 - likely)) if likely > 2 / 3 * limit else 1), True
