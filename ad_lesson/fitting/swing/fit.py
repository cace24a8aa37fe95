"""Fit a damped oscillation to measurements, with no first guess: lesson 10."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...checks import Floats
from ..error_bars import covariance
from ..noise import correlation_limit, neighbour_correlation
from ..printing import plus_minus, rounded
from .samples import TURN, Samples, checked, elapsed, is_clipped
from .search import free_swing, ranked_rhythms, rival_period
from .track import Track
from .wave import OVERTONES, ROUNDING, Wave, damped_sine, own_time

NAMES = ["c", "a", "omega", "gamma", "offset", "period"]
MARGIN = 1.1  # as in Student's t: the errors for correlated noise rest on only a few blocks
EVEN_DRIFT = 3 * 5**0.5  # turns a wander into an error, two of which reach an even drift's ends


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
    t0: Any  # the first of those
    used: NDArray[np.bool_]  # for each sample, in the order given
    residuals: Floats  # y less the fit, for each sample, whether used or not
    rms: float  # of the used residuals
    residual_correlation: float  # between neighbours in time; near 0 for independent noise
    independent: bool  # whether the residuals look like independent noise
    drift: tuple[float, float] | None  # the period at the start and at the end, if they differ
    harmonic: int  # 1, unless the signal's strongest sine is an overtone
    lead: Floats | None  # times since t0, and how far a drifting swing is then ahead
    removed: dict[str, Floats]  # by name, what was kept from pulling the fit aside; 0 if not used
    rival: float | None  # the period of a hum, or of another rhythm that scores nearly as well
    score: float  # the swing's height, over the square of the share by which it is missed

    def predict(self, t: ArrayLike) -> Floats:
        parameters = np.array([np.log(self.c), self.a, self.omega, self.gamma, self.offset])
        return damped_sine(parameters, own_time(elapsed(t, self.t0), self.lead))

    def __repr__(self) -> str:
        lines = [f"y = offset + c·exp(a·(t − t0))·sin(omega·(t − t0) + gamma), with t0 = {self.t0}"]
        for name, error in self.standard_errors.items():
            lines.append(f"  {name:<8}{plus_minus(getattr(self, name), error)}")
        lines.append(f"RMS residual: {self.rms:.3g}")
        if self.removed:
            rest = (self.residuals - sum(self.removed.values()))[self.used].std()
            lines.append(f"Removed first: {' and '.join(self.removed)}. That leaves {rest:.3g}.")
        if self.rival:
            lines.append(f"A rival rhythm, with a period near {self.rival:.3g}, is also clear.")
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
    order = np.argsort(clock, kind="stable")
    rows = order[~(is_clipped(values[order]) | is_clipped(-values[order]))]
    times, level = elapsed(clock, clock.min()), values.mean()  # so that offsets cost no digits
    samples = Samples(times[rows], values[rows] - level)
    rhythms = ranked_rhythms(samples)
    wave, track = free_swing(samples, rhythms)

    rows = rows[(samples.t >= wave.samples.t[0]) & (samples.t <= wave.samples.t[-1])]
    used, ends = np.isin(np.arange(len(values)), rows), clock[rows[[0, -1]]]
    first, last = ends if clock.dtype.kind in "mM" else ends.tolist()
    left = wave.descent.residuals
    is_white = abs(neighbour_correlation(left)) < correlation_limit(len(left))
    independent = (is_white or left.var() < ROUNDING * samples.y.var()) and not track.wander
    (c, a, omega, gamma, offset), errors, strongest = _fundamental(wave, track, independent)
    curve = damped_sine(np.array([np.log(c), a, omega, gamma, offset]), wave.time(times))
    residuals, removed = values - level - curve, wave.removed(times)
    if OVERTONES in removed:  # the fitted sine may be one of them
        removed[OVERTONES] += wave.curve(times) - curve
    return OscillationFit(
        **dict(zip(NAMES, map(float, [c, a, omega, gamma, level + offset, TURN / omega]))),
        standard_errors=dict(zip(NAMES, map(float, [*errors, TURN / omega**2 * errors[2]]))),
        stretch=(first, last),
        t0=first,
        used=used,
        residuals=residuals,
        rms=float(np.sqrt(np.mean(residuals[rows] ** 2))),
        residual_correlation=neighbour_correlation(residuals[rows]),
        independent=bool(independent and not removed),
        drift=track.drift(round(track.omega / omega)) if track.wander else None,
        harmonic=strongest,
        lead=wave.lead,
        removed={name: np.where(used, part, 0) for name, part in removed.items()},
        rival=rival_period(rhythms, omega),
        score=rhythms[0].score,
    )


def _fundamental(wave: Wave, track: Track, independent: bool) -> tuple[list[float], Floats, int]:
    """Its c, a, ω, γ and offset, their standard errors, and which harmonic is the strongest."""
    log_c, a, omega, gamma, offset = wave.parameters
    matrix, _ = covariance(wave.descent, wave.curve(wave.samples.t), has_sigma=False)
    errors = np.sqrt(matrix.diagonal()) * (1 if independent else MARGIN)
    errors[2] = np.hypot(errors[2], EVEN_DRIFT * track.wander / wave.samples.span)
    # List each harmonic as c·exp(iγ). The fitted sine is number h.
    h = wave.harmonic if OVERTONES in wave.weights else 1
    p, q = wave.weights.get(OVERTONES, np.zeros(0)).reshape(2, -1)
    harmonics = np.insert(p + 1j * q, h - 1, np.exp(log_c + 1j * gamma))
    c, gamma = abs(harmonics[0]), np.angle(harmonics[0])
    errors *= [np.exp(log_c), 1, 1 / h, np.exp(log_c) / c, 1]  # noise turns a lower wave further
    return [c, a, omega / h, gamma, offset], errors, 1 + int(abs(harmonics).argmax())
