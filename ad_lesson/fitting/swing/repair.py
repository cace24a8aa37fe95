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
SETBACK = 10  # usual steps: a clock that goes further back has started again


def is_glitch(values: Floats) -> Flags:
    """One or two values that leap away and straight back, far beyond the steps around them."""
    flags = np.zeros(len(values), bool)
    steps = abs(np.diff(values))
    if len(values) < 2 * AROUND or not steps.any():
        return flags
    least_leap = LEAP * np.median(steps[steps > 0])
    is_long = steps > least_leap / 2
    suspects = np.flatnonzero(np.r_[is_long, False] | np.r_[False, is_long])

    fives = sliding_window_view(np.pad(values, 2, "reflect"), 5)[suspects]
    leaps = abs(values[suspects] - np.median(fives, axis=1))
    around = sliding_window_view(np.pad(steps, AROUND, "reflect"), 2 * AROUND)[suspects]
    flags[suspects] = leaps > np.maximum(least_leap, LEAP * np.quantile(around, 0.75, axis=1))
    return flags


def is_clipped(y: Floats) -> Flags:
    """Readings that pile up at the top, where a sensor's range ends. A square wave has none."""
    at_top = y == y.max()
    on_next_level = y == y.max(where=~at_top, initial=-np.inf)
    in_a_row = at_top[1:] & at_top[:-1]
    is_piled_up = in_a_row.sum() > PILE * (on_next_level.sum() + 1)
    is_between = ~at_top & (y > y.min())
    return at_top & is_piled_up & (is_between.sum() > at_top.sum() / PILE)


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
    least = max(
        SETBACK * usual_step, 2 * np.median(forwards)
    )  # a coarse clock may jitter by a tick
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
