"""Two modes with nearly the same period swell and shrink together. No one period describes that."""

from functools import partial

import numpy as np

from ...checks import Floats
from ..printing import significant
from ..trust_region import Descent, descend
from .envelope import Envelope
from .phasors import phasors
from .rhythm import Rhythm
from .samples import TURN, Samples
from .spectrum import Spectrum
from .wave import damped_sine, first_guess

PER_CYCLE = 8  # samples enough for two sines
APART = 1.5  # modes whose frequencies differ by a larger factor show as two rhythms
STEPS = 40  # for each fit
SETTLED = 1e-6  # the share of the error that a step must promise
FAR_BETTER = 0.2  # two modes must leave under this share of what one mode leaves
LONG_TAIL = 0.25  # of the samples: one mode fits any shorter end
FEWEST_BEATS = 0.75  # with less of a beat, two modes can mimic a push or a drift
FAINTEST = 0.1  # of the stronger mode's size: a fainter one is only a ripple


def two_modes(parameters: Floats, t: Floats) -> Floats:
    log_c1, a1, omega1, gamma1, offset, log_c2, a2, omega2, gamma2 = parameters
    first = np.exp(log_c1 + a1 * t) * np.sin(omega1 * t + gamma1)
    second = np.exp(log_c2 + a2 * t) * np.sin(omega2 * t + gamma2)
    return offset + first + second


def beating_modes(samples: Samples, rhythm: Rhythm) -> Floats | None:
    """The parameters of `two_modes`, with t from the first sample, if the samples beat."""
    knee = Envelope(samples, rhythm.omega, rhythm.harmonic).bulge(allow_for_noise=False)
    if knee is None:
        return None
    means = samples.averaged(rhythm.omega, PER_CYCLE)
    whole = Samples(means.t - samples.t[0], means.y)
    one = _one_mode(whole, rhythm.omega)
    if not np.isfinite(one.error):
        return None
    second = _tallest_mode(Samples(whole.t, one.residuals), rhythm.omega)
    start = np.r_[one.parameters, second[:4]]
    two = descend(lambda p: two_modes(p, whole.t), whole.y, start, STEPS, SETTLED)
    misses = _misses_near(rhythm.omega, whole.t, two.residuals)
    if not misses < FAR_BETTER * _misses_near(rhythm.omega, whole.t, one.residuals):
        return None

    # Two modes can also mimic a swing that was driven. But then one mode fits its end as well.
    is_late = means.t > knee
    if is_late.mean() > LONG_TAIL:
        tail = whole.only(is_late)
        if _one_mode(tail, rhythm.omega).error < np.sum(two.residuals[is_late] ** 2):
            return None
    return two.parameters if _make_beats(two.parameters, whole.t) else None


def _tallest_mode(samples: Samples, omega: float) -> Floats:
    peak = Spectrum(samples).peak_between(omega / APART, omega * APART)
    return first_guess(samples, -1 / samples.span, peak)


def _one_mode(samples: Samples, omega: float) -> Descent:
    guesses = _tallest_mode(samples, omega), first_guess(samples, -1 / samples.span, omega)
    curve = partial(damped_sine, t=samples.t)
    fits = [descend(curve, samples.y, guess, STEPS, SETTLED) for guess in guesses]
    return min(fits, key=lambda fit: fit.error)


def _misses_near(omega: float, t: Floats, residuals: Floats) -> float:
    """Their squared size near this frequency, since no mode can mend noise at others."""
    _, z = phasors(Samples(t, residuals), omega, cycles=1)
    return float(np.nanmean(abs(z) ** 2))


def _make_beats(parameters: Floats, t: Floats) -> bool:
    """Whether the modes are near, and fall out of step sooner than one outlasts the other."""
    _, a, omega, _ = np.transpose([parameters[:4], parameters[5:]])
    beats = np.ptp(omega) * t[-1] / TURN
    are_near = omega.max() < APART * omega.min()
    return are_near and beats > FEWEST_BEATS and np.ptp(omega) > 2 * np.ptp(a)


def is_ripple(parameters: Floats, span: float) -> bool:
    """Whether one mode is so faint that the other's period and decay describe the swing."""
    log_c, a, _, _ = np.transpose([parameters[:4], parameters[5:]])
    sizes = np.linalg.norm(np.exp(log_c + a * np.linspace(0, span)[:, None]), axis=0)
    return sizes.min() < FAINTEST * sizes.max()


def how_to_fit(parameters: Floats, level: float) -> list[str]:
    """Lines for the learner to run, once t and y hold the samples."""
    start = []
    for log_c, a, omega, gamma in parameters[:4], parameters[5:]:
        start += [np.exp(log_c), a, TURN / omega, gamma % TURN]
    start.append(parameters[4] + level)
    return [
        "def two_modes(p, t):",
        "    c1, a1, period1, gamma1, c2, a2, period2, gamma2, offset = p",
        "    first = c1 * np.exp(a1 * t) * np.sin(2 * np.pi * t / period1 + gamma1)",
        "    second = c2 * np.exp(a2 * t) * np.sin(2 * np.pi * t / period2 + gamma2)",
        "    return offset + first + second",
        f"start = {[significant(value, 6) for value in start]}",
        "print(fit_curve(two_modes, t, y, start))  # p[2] and p[6] are the periods",
    ]
