"""Find the range in which a sensor can be trusted, where its faults are too many to stand out."""

import numpy as np

from ...checks import Floats
from ..trust_region import descend
from .repair import Flags
from .rhythm import SLACK, Rhythm
from .samples import Samples
from .wave import SETTLED, STEPS, Wave, damped_sine

Limits = tuple[float, float]

FIRST_CUT = 0.05  # of the readings, at each end: the first guess at what is clipped
FEWEST_READINGS = 50  # in fewer, a limit can fit a few stray readings
MOST_READINGS = 2000  # are enough to show a limit
FEWEST_BEYOND = 6  # readings. Fewer may be glitches
CLEARLY_BETTER = 0.8  # of the error that a wave leaves, with its baseline and its overtones
FLAT = 0.3  # of the curve of a sine that is as tall as the limit
LEAST_LEFT = 0.2  # of the readings. With fewer between its limits, it is a square wave
MOST_FALSE = 0.3  # of the readings. More are a level of the signal itself, as in a square wave
UNLIMITED = -np.inf, np.inf


def clipped_sine(parameters: Floats, t: Floats) -> Floats:
    low, high = parameters[5:]
    return np.minimum(np.maximum(damped_sine(parameters[:5], t), low), high)


@np.errstate(all="ignore")  # a wave that is tried may overflow
def sound_range(samples: Samples, rhythm: Rhythm) -> Limits:
    """The readings to trust lie between these. Overtones fade with a swing, but a limit stays."""
    margin = rhythm.period  # its ends may reach into a hold
    during = samples.between(rhythm.start + margin, rhythm.end - margin)
    during = during.only(slice(None, None, 1 + len(during.t) // MOST_READINGS))
    if len(during.t) < FEWEST_READINGS:
        return UNLIMITED
    wave = Wave(during, rhythm)
    t = wave.time(during.t)
    guess = np.r_[wave.parameters, np.quantile(during.y, [FIRST_CUT, 1 - FIRST_CUT])]
    clipped = descend(lambda p: clipped_sine(p, t), during.y, guess, STEPS, SETTLED)
    if not clipped.error < CLEARLY_BETTER * wave.descent.error:
        return UNLIMITED

    whole = damped_sine(clipped.parameters[:5], t)
    _, _, omega, gamma, offset, low, high = clipped.parameters
    sine = np.sin(omega * t + gamma)

    def flat_readings(is_beyond: Flags, limit: float) -> Floats:
        """Empty if they still curve, as the peaks of a swing that is driven to one height do."""
        readings = during.y[is_beyond]
        if len(readings) < FEWEST_BEYOND:
            return readings[:0]
        variance, covariance = np.cov(sine[is_beyond], readings)[0]
        curving = covariance / variance
        return readings if abs(curving) < FLAT * abs(limit - offset) else readings[:0]

    slack = SLACK * rhythm.height
    floor = flat_readings(whole < low - slack, low)
    ceiling = flat_readings(whole > high + slack, high)
    lowest = floor.max(initial=-np.inf) + slack
    highest = ceiling.min(initial=np.inf) - slack
    is_left = (lowest < during.y) & (during.y < highest)
    return (lowest, highest) if is_left.mean() > LEAST_LEFT else UNLIMITED


def main_range(y: Floats) -> Limits:
    """False echoes lie apart from the other readings, beyond a gap that is wider than those."""
    levels = np.sort(y)
    cut = np.diff(levels).argmax() + 1
    lower, upper = levels[:cut], levels[cut:]
    gap = upper[0] - lower[-1]
    middle = lower[-1] + gap / 2
    if len(upper) < MOST_FALSE * len(y) and 0 < np.ptp(lower) < gap:
        return -np.inf, middle
    if len(lower) < MOST_FALSE * len(y) and 0 < np.ptp(upper) < gap:
        return middle, np.inf
    return UNLIMITED
