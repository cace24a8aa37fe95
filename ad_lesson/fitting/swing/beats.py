"""Two modes with nearly the same period swell and shrink together. No one period describes that."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from ...checks import Floats
from ..printing import significant
from ..trust_region import Curve, Descent, descend
from .envelope import Envelope
from .phasors import phasors
from .rhythm import Rhythm
from .samples import TURN, Samples
from .spectrum import Spectrum
from .wave import damped_sine, first_guess, sines

PER_CYCLE = 8  # samples enough for two sines
APART = 1.5  # modes whose frequencies differ by a larger factor show as two rhythms
STEPS = 40  # for each fit
SETTLED = 1e-6  # the share of the error that a step must promise
FAR_BETTER = 0.2  # two modes must leave under this share of what one mode leaves
BETTER = 0.7  # or one mode, where it is calm, under this share of what two modes leave
LONG_ENOUGH = 0.25  # of the samples: one mode fits any shorter stretch
FEWEST_BEATS = 0.3  # with less of a beat, two modes can mimic a push or a drift
GROWN = 2  # a mode that grows by this factor only mimics some other change
FAINTEST = 0.1  # of the stronger mode's size: a fainter one is only a ripple
RISE = 1, 8  # cycles: a quicker rise is a release, and a slower one is a rhythm in itself
LOW = 0.3  # of a rhythm's height: where its rise counts as beginning
HIGH = 0.9  # and as ending
STEADY = 0.1  # of its height: a motor's mode changes by less


def two_modes(parameters: Floats, t: Floats) -> Floats:
    log_c1, a1, omega1, gamma1, offset, log_c2, a2, omega2, gamma2 = parameters
    first = np.exp(log_c1 + a1 * t) * np.sin(omega1 * t + gamma1)
    second = np.exp(log_c2 + a2 * t) * np.sin(omega2 * t + gamma2)
    return offset + first + second


def beating_modes(samples: Samples, rhythm: Rhythm) -> Floats | None:
    """The parameters of `two_modes`, with t from the first sample, if the samples beat."""
    envelope = Envelope(samples, rhythm.omega, rhythm.harmonic)
    if not envelope.may_beat():
        return None
    means = samples.averaged(rhythm.omega, PER_CYCLE)
    whole = Samples(means.t - samples.t[0], means.y)
    one = _one_mode(whole, rhythm.omega)
    if not np.isfinite(one.error):
        return None
    two = _two_modes(whole, rhythm.omega, one)
    misses = _misses_near(rhythm.omega, whole.t, two.residuals)
    if not misses < FAR_BETTER * _misses_near(rhythm.omega, whole.t, one.residuals):
        return None

    # Two modes can also mimic a swing that was driven or touched. But then one mode fits better
    # where it was left alone.
    for start, end in dict.fromkeys(envelope.calm_stretches()):
        is_calm = (means.t > start) & (means.t < end)
        if LONG_ENOUGH < is_calm.mean() < 1:
            alone = _one_mode(whole.only(is_calm), rhythm.omega)
            if alone.error < np.sum(two.residuals[is_calm] ** 2) * BETTER:
                return None
    fitted = Envelope(Samples(whole.t, whole.y - two.residuals), rhythm.omega, rhythm.harmonic)
    return two.parameters if fitted.may_beat() and _make_beats(two.parameters, whole.t) else None


def rise_time(samples: Samples, rhythm: Rhythm, start: float) -> float:
    """When the rhythm began to build up, if it did so around `start` and not all at once."""
    quickest, slowest = rhythm.period * np.array(RISE)
    around = samples.between(start - slowest, start + slowest)
    times, z = phasors(around, rhythm.omega, rhythm.harmonic)
    heights = np.nan_to_num(abs(z))
    if not heights.any():
        return start
    risen = times[np.argmax(heights > HIGH * heights.max())]
    low_times = times[(heights < LOW * heights.max()) & (times < risen)]
    is_gradual = len(low_times) > 0 and low_times[-1] < risen - quickest
    return min(start, low_times[-1]) if is_gradual else start


def _two_modes(samples: Samples, omega: float, one: Descent) -> Descent:
    """Start with a second mode from the residuals, or, for a slow beat, with one split in two."""
    second = _tallest_mode(Samples(samples.t, one.residuals), omega)
    a = -1 / samples.span
    omegas = omega + np.array([-1, 1]) * np.pi / samples.span
    shapes = np.vstack([sines(samples.t, a, omegas), np.ones(len(samples.t))])
    *weights, offset = np.linalg.lstsq(shapes.T, samples.y)[0]
    z = np.array(weights[:2]) + 1j * np.array(weights[2:])
    slow, fast = np.transpose([np.log(abs(z)), [a, a], omegas, np.angle(z)])
    starts = np.r_[one.parameters, second[:4]], np.r_[slow, offset, fast]
    return _best(two_modes, samples, starts)


def _best(model: Curve, samples: Samples, starts: Iterable[Floats]) -> Descent:
    curve = partial(model, t=samples.t)
    fits = [descend(curve, samples.y, start, STEPS, SETTLED) for start in starts]
    return min(fits, key=lambda fit: fit.error)


def _tallest_mode(samples: Samples, omega: float) -> Floats:
    peak = Spectrum(samples).peak_between(omega / APART, omega * APART)
    return first_guess(samples, -1 / samples.span, peak)


def _one_mode(samples: Samples, omega: float) -> Descent:
    guesses = _tallest_mode(samples, omega), first_guess(samples, -1 / samples.span, omega)
    return _best(damped_sine, samples, guesses)


def _misses_near(omega: float, t: Floats, residuals: Floats) -> float:
    """Their squared size near this frequency, since no mode can mend noise at others."""
    _, z = phasors(Samples(t, residuals), omega, cycles=1)
    return float(np.nansum(abs(z) ** 2))


def _make_beats(parameters: Floats, t: Floats) -> bool:
    """Whether the modes are near, and fall out of step sooner than one outlasts the other."""
    _, a, omega, _ = np.transpose([parameters[:4], parameters[5:]])
    beats = np.ptp(omega) * t[-1] / TURN
    are_near = omega.max() < APART * omega.min()
    is_fed = a.max() * t[-1] > np.log(GROWN)
    has_motor = abs(a).min() * t[-1] < STEADY
    fall_out_of_step = np.ptp(omega) > (1 if has_motor else 2) * np.ptp(a)
    return are_near and not is_fed and beats > FEWEST_BEATS and fall_out_of_step


def is_ripple(parameters: Floats, span: float) -> bool:
    """Whether one mode is so faint that the other's period and decay describe the swing."""
    log_c, a, _, _ = np.transpose([parameters[:4], parameters[5:]])
    sizes = np.linalg.norm(np.exp(log_c + a * np.linspace(0, span)[:, None]), axis=0)
    return sizes.min() < FAINTEST * sizes.max()


def how_to_fit(parameters: Floats, level: float) -> list[str]:
    """Lines for the learner to run, once my_t and my_y hold the samples."""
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
        f"my_start = {[significant(value, 6) for value in start]}",
        "print(fit_curve(two_modes, my_t, my_y, my_start))  # p[2] and p[6] are the periods",
    ]
