"""Could friction alone have given these heights?

Friction takes no more from a swing than it took from the wider one before. That holds for dry
friction, for drag and for any mix, so the heights of a free swing sag like a string between any two
of them. A motor, a push or a second mode makes them bulge.
"""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...checks import Floats
from .phasors import HOPS, MEDIAN_JOLT, in_threes, phasors
from .samples import Samples

BULGE = 0.15  # of the greatest height: real swings bulge by less
BULGE_OF_FALL = 0.15  # nor by this share of all the height that they lose
LEVEL = 0.25  # heights that vary by this share of their later fall count as level
RIPPLE = 0.025  # of the greatest height: a smaller bulge never counts


class Envelope:
    """The height of a rhythm in each block of so many cycles."""

    def __init__(self, samples: Samples, omega: float, cycles: int) -> None:
        times, z = phasors(samples, omega, cycles)
        is_known = np.isfinite(z)
        self.times = times[is_known]
        self.heights = abs(z[is_known])

    def bulge(self, allow_for_noise: bool = True) -> float | None:
        """The time of the largest, if friction cannot explain it."""
        if len(self.heights) <= 3 * HOPS:
            return None
        # A jolt, or the edge of a gap, spoils only one block. A median keeps a fall as it is.
        heights: Any = np.median(sliding_window_view(self.heights, 2 * HOPS + 1), axis=1)
        times = self.times[HOPS:-HOPS]
        bulges = heights - _string_below(times, heights)
        knee = int(bulges.argmax())
        tallest = heights.max()
        limit = np.clip(BULGE_OF_FALL * np.ptp(heights), RIPPLE * tallest, BULGE * tallest)
        if _is_level_until(knee, heights):
            limit = RIPPLE * tallest
        if allow_for_noise:
            limit += self._luck()
        return float(times[knee]) if bulges[knee] > limit else None

    def _luck(self) -> float:
        """From the lowest to the highest that noise makes one of so many blocks."""
        first, second, third = in_threes(self.heights)
        noise = np.median(abs(first - 2 * second + third)) / MEDIAN_JOLT
        blocks = len(self.heights) / HOPS
        doubt = 1 + 3 / np.sqrt(blocks)  # few blocks may show too little of the noise
        return 2 * noise * doubt * np.sqrt(2 * np.log(blocks))


def _is_level_until(knee: int, heights: Floats) -> bool:
    """As when a motor holds the height, and is then switched off."""
    before = heights[: knee + 1]
    after = heights[knee : 2 * knee + 1]
    return np.ptp(before) < LEVEL * (after[0] - after[-1])


def _string_below(times: Floats, heights: Floats) -> Floats:
    """A string pulled tight from below: the lower convex hull, at each time."""
    corners: list[tuple[float, float]] = []
    for time, height in zip(times.tolist(), heights.tolist()):
        while len(corners) > 1:
            (t0, h0), (t1, h1) = corners[-2:]
            if (h1 - h0) * (time - t0) < (height - h0) * (t1 - t0):
                break
            corners.pop()  # the string now passes under it
        corners.append((time, height))
    return np.interp(times, *np.transpose(corners))
