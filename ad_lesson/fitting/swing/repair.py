"""Find the readings that are not measurements, and the clocks that cannot be trusted."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ...checks import Floats
from .samples import Samples

Flags = NDArray[np.bool_]

LEAP = 4  # a glitch leaps this many times as far as the steps around it
AROUND = 10  # rows on each side: the surroundings of a glitch
PILE = 3  # a sine's peak puts up to 2.4 times as many readings on the top level as on the next
BLUR = 6  # times the noise: so wide is a pile that noise has spread out
FEWEST_BLURRED = 3  # peaks. Noise can flatten one or two
MEDIAN_JERK = 0.67 * 20**0.5  # the median third difference of noise of size 1
MOST_CLIPPED = 0.45  # of the readings. With more, the flat part belongs to the wave's shape
SETBACK = 10  # usual steps: a clock that goes further back has started again


def is_glitch(values: Floats) -> Flags:
    """Values that leap away and straight back, far beyond the steps around them."""
    flags = np.zeros(len(values), bool)
    steps = abs(np.diff(values))
    if len(values) < 2 * AROUND or not steps.any():
        return flags
    least_leap = LEAP * np.median(steps[steps > 0])
    is_long = steps > least_leap
    if not is_long.any():
        return flags
    suspects = np.flatnonzero(np.convolve(is_long, np.ones(4))[1:-1])  # within two rows of one

    def leaps(reach: int) -> Floats:
        """From the median of so many values on each side."""
        windows = sliding_window_view(np.pad(values, reach, "reflect"), 2 * reach + 1)[suspects]
        return abs(values[suspects] - np.median(windows, axis=1))

    around = sliding_window_view(np.pad(steps, AROUND, "reflect"), 2 * AROUND)[suspects]
    is_lone = leaps(2) > np.maximum(least_leap, LEAP * np.quantile(around, 0.75, axis=1))
    # Glitches in a cluster hide each other, so these must also leap out of the signal's range.
    before, after = np.quantile(around.reshape(-1, 2, AROUND), 0.3, axis=2).T
    whole_range = np.ptp(np.quantile(values, [0.05, 0.95]))
    leap = np.minimum(leaps(3), around.max(axis=1))  # as far as it goes in one step
    is_gross = leap > np.maximum(2 * whole_range, 2 * LEAP * np.maximum(before, after))
    is_gross &= suspects >= AROUND  # a ring may begin with a leap
    flags[suspects] = is_lone | is_gross
    return flags


def is_clipped(y: Floats) -> Flags:
    """Readings that pile up at the top, where a sensor's range ends. A square wave has none."""
    top = y.max()
    step = top - y.max(where=y < top, initial=y.min())
    noise = np.median(abs(np.diff(y, 3))) / MEDIAN_JERK  # it may be added after the clipping
    for width, fewest_peaks in (0.75 * step, 1), (BLUR * noise, FEWEST_BLURRED):
        at_top = y > top - width
        is_high = y > top - 2 * width
        peak_numbers = np.cumsum(~is_high)
        flat_peaks = np.unique(peak_numbers[at_top])
        just_below = is_high & ~at_top & np.isin(peak_numbers, flat_peaks)
        in_a_row = at_top[1:] & at_top[:-1]
        is_piled_up = in_a_row.sum() > PILE * (just_below.sum() + 1)
        is_between = ~at_top & (y > y.min() + width)
        is_square = is_between.sum() < at_top.sum() / PILE or at_top.mean() > MOST_CLIPPED
        if is_piled_up and len(flat_peaks) >= fewest_peaks and not is_square:
            return at_top
    return np.zeros(len(y), bool)


def restarts(t: Floats) -> list[int]:
    """The rows at which a clock that runs one way takes a long step back. Blanks are skipped."""
    rows = np.flatnonzero(np.isfinite(t))
    rows = rows[~is_glitch(t[rows])]
    steps = np.diff(t[rows])
    steps *= np.sign(np.sign(steps).sum())  # a file may list its newest row first
    forwards = steps[steps > 0]
    if np.sum(steps < 0) >= len(forwards) / 4:  # shuffled rows run no way
        return []
    usual_step = min(np.median(forwards), forwards.sum() / len(steps))
    jitter = 2 * np.median(forwards)  # a coarse clock may go back by a tick
    least = max(SETBACK * usual_step, jitter)
    backwards = np.flatnonzero(steps < -least)
    # A stray time is out of order alone. After a restart, the rows that follow are too.
    times = np.r_[0, np.cumsum(steps)]
    return [
        int(rows[step + 1])
        for step in backwards
        if np.median(times[step + 1 :][:AROUND]) < np.median(times[: step + 1][-AROUND:])
    ]


def is_too_coarse(samples: Samples) -> bool:
    """Whether readings that share a time stamp differ about as much as any others."""
    is_new = np.diff(samples.t, prepend=-np.inf) > 0
    firsts = samples.y[is_new][np.cumsum(is_new) - 1]  # for each sample, its stamp's first reading
    return np.var(samples.y - firsts) > np.var(samples.y) / 2
