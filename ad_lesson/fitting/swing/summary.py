"""Turn a fitted wave into the result that a user reads, with its standard errors."""

import numpy as np

from ...checks import Floats
from ..error_bars import covariance
from ..noise import correlation_limit, neighbour_correlation
from .result import FREE_SWING, OscillationFit
from .rhythm import FADE, NEAR, Rhythm
from .samples import TURN, Samples, is_dated
from .search import Signal
from .track import Track
from .wave import OVERTONES, ROUNDING, Wave, damped_sine

NAMES = ["c", "a", "omega", "gamma", "offset", "period"]
MARGIN = 1.1  # as in Student's t: the errors for correlated noise rest on only a few blocks
EVEN_DRIFT = 3 * 5**0.5  # turns a wander into an error, two of which reach an even drift's ends
FAINTEST_RIVAL = 0.04  # of the swing's height


def summary(signal: Signal, rhythm: Rhythm, wave: Wave, track: Track) -> OscillationFit:
    rows = signal.rows[_is_among(signal.samples, wave.samples)]
    used = np.zeros(len(signal.values), bool)
    used[rows] = True
    ends = signal.clock[rows[[0, -1]]]
    first, last = ends if is_dated(ends) else ends.tolist()

    independent = _leaves_white_noise(wave) and not track.wander
    parameters, errors, strongest = _fundamental(wave, track, independent)
    c, a, omega, gamma, offset = parameters
    curve = damped_sine(np.array([np.log(c), a, omega, gamma, offset]), wave.time(signal.times))
    residuals = signal.values - signal.level - curve
    removed = wave.removed(signal.times)
    if OVERTONES in removed:  # the fitted sine may be one of them
        removed[OVERTONES] += wave.curve(signal.times) - curve

    period = TURN / omega
    values = [c, a, omega, gamma, signal.level + offset, period]
    errors = np.append(errors, period / omega * errors[2])
    drift = track.drift(round(track.omega / omega))
    return OscillationFit(
        **dict(zip(NAMES, map(float, values))),
        standard_errors=dict(zip(NAMES, errors.tolist())),
        stretch=(first, last),
        t0=first,
        used=used,
        residuals=residuals,
        rms=float(np.sqrt(np.mean(residuals[rows] ** 2))),
        residual_correlation=neighbour_correlation(residuals[rows]),
        independent=independent and not removed,
        drift=drift,
        harmonic=strongest,
        lead=wave.lead,
        removed={name: np.where(used, part, 0) for name, part in removed.items()},
        kind=_kind(rhythm, a, errors[1], wave.samples.span),
        rival=_rival(signal, rhythm, drift or (period, period)),
        score=float(rhythm.height / rhythm.roughness**2),
    )


def _is_among(samples: Samples, kept: Samples) -> np.ndarray:
    is_inside = (samples.t >= kept.t[0]) & (samples.t <= kept.t[-1])
    if is_inside.sum() == len(kept.t):
        return is_inside
    return np.isin(samples.t + 1j * samples.y, kept.t + 1j * kept.y)


def _leaves_white_noise(wave: Wave) -> bool:
    residuals = wave.descent.residuals
    is_rounding = residuals.var() < ROUNDING * wave.samples.y.var()
    is_white = abs(neighbour_correlation(residuals)) < correlation_limit(len(residuals))
    return bool(is_white or is_rounding)


def _fundamental(wave: Wave, track: Track, independent: bool) -> tuple[list[float], Floats, int]:
    """Its c, a, ω, γ and offset, their standard errors, and which harmonic is the strongest."""
    log_c, a, omega, gamma, offset = wave.parameters
    matrix, _ = covariance(wave.descent, wave.curve(wave.samples.t), has_sigma=False)
    errors = np.sqrt(matrix.diagonal()) * (1 if independent else MARGIN)
    errors[2] = np.hypot(errors[2], EVEN_DRIFT * track.wander / wave.samples.span)

    # List each harmonic as c·exp(iγ), with the fitted sine in its place.
    number = wave.harmonic if OVERTONES in wave.weights else 1
    sines, cosines = wave.weights.get(OVERTONES, np.zeros(0)).reshape(2, -1)
    harmonics = np.insert(sines + 1j * cosines, number - 1, np.exp(log_c + 1j * gamma))
    c = abs(harmonics[0])
    errors[0] *= np.exp(log_c)
    errors[2] /= number
    errors[3] *= np.exp(log_c) / c  # noise turns a lower wave further
    parameters = [c, a, omega / number, np.angle(harmonics[0]), offset]
    return parameters, errors, 1 + int(abs(harmonics).argmax())


def _kind(rhythm: Rhythm, a: float, error: float, span: float) -> str:
    is_clear = abs(a) > 3 * error and abs(a) * span > FADE
    if a < 0 and (is_clear or (rhythm.fades and abs(a) > error)):
        return FREE_SWING
    return "growing rhythm" if is_clear else "rhythm"


def _rival(signal: Signal, rhythm: Rhythm, own_periods: tuple[float, float]) -> float | None:
    for other in signal.rhythms:  # the tallest comes first
        is_own = min(own_periods) / (1 + NEAR) < other.period < max(own_periods) * (1 + NEAR)
        is_lasting = other.is_hum or (
            other.overlaps(rhythm) and other.duration > rhythm.duration / 2
        )
        if is_lasting and not is_own and other.height > FAINTEST_RIVAL * rhythm.height:
            return other.period
    return None
