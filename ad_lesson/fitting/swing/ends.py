"""Leave out a few cycles at either end that a hand was still feeding, or already slowing.

They keep the rhythm, so the wave fits them well. But the heights of a free swing never bend
downwards (envelope.py says why), and these do.
"""

import numpy as np

from ...checks import Floats
from .envelope import height_noise
from .phasors import HOPS, phase_noise, phasors
from .samples import Samples

WINDOWS = 3, 6, 12  # blocks at an end: a short one shows a sharp bend, and a long one a faint one
CLEAR = 3.5  # standard errors
FAINTEST_BEND = 0.005  # of the greatest height: less changes no result
MOST_BLOCKS = 8  # at each end. A longer drive leaves a bulge, which gets a question
MOST_SHARE = 0.4  # of the blocks: a bend nearer to the middle could belong to either end


def untouched(samples: Samples, omega: float, cycles: int) -> tuple[float, float]:
    """The times between which the swing was left alone. An end that needs no cut is infinite."""
    times, z = phasors(samples, omega, cycles)
    is_known = np.isfinite(z)
    if is_known.sum() <= WINDOWS[0] * HOPS:
        return -np.inf, np.inf
    times = times[is_known]
    heights: Floats = np.abs(z[is_known])
    noise = np.fmin(height_noise(heights), phase_noise(z))  # a bend jolts the heights, too

    first = _bent_count(times, heights, noise)
    last = _bent_count(times[first:][::-1], heights[first:][::-1], noise)
    start = times[first] if first else -np.inf
    end = times[-1 - last] if last else np.inf
    return start, end


def _bent_count(times: Floats, heights: Floats, noise: float) -> int:
    """How many of the first heights must go, for the rest not to bend. 0 if that is too many."""
    most = min(MOST_BLOCKS * HOPS, int(MOST_SHARE * len(times)))
    smallest = FAINTEST_BEND * heights.max()
    for count in range(most + 1):
        windows = [slice(count, count + blocks * HOPS) for blocks in WINDOWS]
        if all(_bend(times[rows], heights[rows], noise) < smallest for rows in windows):
            return count
    return 0


def _bend(times: Floats, heights: Floats, noise: float) -> float:
    """How far a parabola through the heights arches over its chord, beyond what noise explains."""
    x = 2 * (times - times[0]) / (times[-1] - times[0]) - 1
    parabola, spread = np.polyfit(x, heights, 2, cov="unscaled")
    return -parabola[0] - CLEAR * noise * np.sqrt(HOPS * spread[0, 0])
