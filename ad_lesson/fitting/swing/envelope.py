"""Could friction alone have given these heights?

Friction takes no more from a swing than it took from the wider one before. That holds for dry
friction, for drag and for any mix, so the heights of a free swing sag like a string between any two
of them. A motor, a push or a second mode makes them bulge.
"""

from bisect import insort

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...checks import Floats
from .phasors import HOPS, MEDIAN_JOLT, in_threes, phase_noise, phasors
from .result import SAGGED
from .samples import Samples

BULGE = 0.03  # of the height, beyond what noise explains: real swings bulge by less
KINK = 0.02  # of the height: within a few blocks, they bulge by less still
REACH = 2 * HOPS  # to each side of a kink: far enough to clear the blocks that hold the push
CLEAR = 5  # times the noise: the most that it adds to a kink
SWELL = 0.1  # of the greatest height: a bulge this large may be a beat, however noisy it looks
LEVEL = 0.5  # of the slowest fall that drag allows: heights that fall more slowly are being fed
LOPSIDED = 1.5  # noise jolts the heights at most so many times as much as the phases
SLOPPY = 0.04  # of the greatest height: what a baseline or a corner adds to one block
STAIRS = 0.4  # of a step: rounded readings make the heights fall in stairs, which bulge this far
FEW_BLOCKS = 10  # with fewer, a median would flatten a real bulge
MIDDLE = 1 / 3  # of the run: a shorter stretch between two bulges may be the side of a beat
AFLOAT = 0.1  # of the greatest height: lower ones may be level merely because of the noise


class Envelope:
    """The height of a rhythm in each block of so many cycles. `step` is the readings' rounding."""

    def __init__(self, samples: Samples, omega: float, cycles: int, step: float = 0) -> None:
        times, z = phasors(samples, omega, cycles)
        is_known = np.isfinite(z)
        self.times = times[is_known]
        self.heights: Floats = np.abs(z[is_known])
        self._kinks = np.zeros(len(self.heights))  # above 0 where a push or a knock has left one
        self.jolts = np.zeros(0)  # the times of all kinks, even those that one bad block explains
        self.luck = np.inf  # the largest bulge that noise explains
        if len(self.heights) <= 3 * HOPS:
            return
        blocks = len(self.heights) / HOPS
        noise = height_noise(self.heights)
        # Pushes may jolt most of the heights. But noise would jolt the phases too.
        most_noise = LOPSIDED * phase_noise(z)
        by_phases = _luck(most_noise, blocks) + SLOPPY * self.heights.max()
        rounding = STAIRS * step
        self.luck = np.fmin(_luck(noise, blocks), by_phases) + rounding
        kinks = _kinks(self.times, self.heights, np.fmin(noise, most_noise)) - rounding
        is_top = (kinks >= np.roll(kinks, 1)) & (kinks >= np.roll(kinks, -1))
        self.jolts = self.times[is_top & (kinks > 0)]
        if blocks < FEW_BLOCKS:
            self.luck += SLOPPY * self.heights.max()
        else:
            # A jolt, or the edge of a gap, spoils one block. A median keeps a fall as it is.
            self.heights = np.median(sliding_window_view(self.heights, 2 * HOPS + 1), axis=1)
            self.times = self.times[HOPS:-HOPS]
            self._kinks = _kinks(self.times, self.heights, np.fmin(noise, 2 * most_noise))
            self._kinks -= rounding

    def knee(self, start: float = -np.inf, end: float = np.inf) -> float | None:
        """The time between these at which friction fails most clearly, if it does."""
        is_inside = (self.times >= start) & (self.times <= end)
        if not is_inside.any():
            return None
        times = self.times[is_inside]
        heights = self.heights[is_inside]
        string = _string_below(times, heights)
        # Low heights are allowed as much as a third of the greatest, for their last twitches.
        allowed = BULGE * np.maximum(string, self.heights.max() / 3) + self.luck
        kinks = self._kinks[is_inside]
        kinks[:REACH] = kinks[-REACH:] = 0  # their chords reach outside
        excess = np.maximum(heights - string - allowed, kinks)
        if excess.max() > 0:
            return times[excess.argmax()]
        grows_again = min(heights[0], heights[-1]) - heights.min() > allowed.max()
        return times[heights.argmin()] if grows_again else None

    def may_beat(self) -> bool:
        """Quick beats look like noise from block to block, so this makes no allowance for it."""
        if self.luck == np.inf:
            return False
        bulges = self.heights - _string_below(self.times, self.heights)
        return bulges.max() > SWELL * self.heights.max() or self.knee() is not None

    def _first_knee(self) -> float:
        """Up to this time, nothing bulges."""
        end = np.inf
        while (knee := self.knee(end=end)) is not None:
            end = knee
        return end

    def _last_knee(self) -> float:
        """From this time on, nothing bulges."""
        start = -np.inf
        while (knee := self.knee(start=start)) is not None:
            start = knee
        return start

    def calm_stretches(self) -> list[tuple[float, float]]:
        """The last, the first, and a long one between. After one push, any jolt may be another."""
        cuts = sorted([-np.inf, self._first_knee(), self._last_knee(), *self.jolts, np.inf])
        stretches = [(cuts[-2], np.inf), (-np.inf, cuts[1])]
        while True:
            lengths = np.diff(np.clip(cuts, self.times[0], self.times[-1]))
            if lengths.max() < MIDDLE * np.ptp(self.times):
                return stretches
            start, end = cuts[lengths.argmax() :][:2]
            if (knee := self.knee(start, end)) is None or knee in cuts:
                return [*stretches, (start, end)]
            insort(cuts, knee)

    def levels_off(self) -> bool:
        """Whether the heights settle above 0. Even drag takes a share that only falls with them."""
        if len(self.heights) < 4 * HOPS:
            return False
        first, second, third, last = _quarters(self.heights)
        if last < AFLOAT * first + self.luck or first - second < BULGE * first + self.luck:
            return False
        early, _, late = np.diff(_quarters(self.times))
        fall_at_first_rate = (first - second) * late / early  # a gap makes the quarters unequal
        least_fall = fall_at_first_rate * (third * last) / (first * second)
        return third - last + self.luck / 2 < LEVEL * least_fall

    def only_sags(self) -> bool:
        """Whether the heights fall a little and then stop, as a drive's do after it overshoots."""
        if len(self.heights) < 4 * HOPS:
            return False
        first, second, third, last = _quarters(self.heights)
        has_stopped = third - last + height_noise(self.heights) < LEVEL * (first - second)
        return last > SAGGED * first and has_stopped


def height_noise(heights: Floats) -> float:
    """Noise jolts the height from block to block, as a steady decay does not."""
    first, second, third = in_threes(heights)
    jolts = 2 * (np.sqrt(first * third) - second)
    return np.median(abs(jolts)) / MEDIAN_JOLT


def _quarters(values: Floats) -> Floats:
    """The mean of each."""
    return np.array([part.mean() for part in np.array_split(values, 4)])


def _kinks(times: Floats, heights: Floats, noise: float) -> Floats:
    """How far each height is too far above a short chord, which noise moves less than a string."""
    padded = np.pad([times, heights], [(0, 0), (REACH, REACH)], "edge")
    t0, h0 = padded[:, : -2 * REACH]
    t1, h1 = padded[:, 2 * REACH :]
    chord = h0 + (h1 - h0) * (times - t0) / (t1 - t0)
    allowed = KINK * np.maximum(chord, heights.max() / 3) + CLEAR * noise
    return heights - chord - allowed


def _luck(noise: float, blocks: float) -> float:
    """From the lowest to the highest that noise makes one of so many blocks."""
    doubt = 1 + 3 / np.sqrt(blocks)  # few blocks may show too little of the noise
    return 2 * noise * doubt * np.sqrt(2 * np.log(blocks))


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
