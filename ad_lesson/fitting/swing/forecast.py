"""Rule 1: an oscillation forecasts its own next cycles.

Friction shrinks and turns the phasor z by the same factor from each block to the next, so two
blocks forecast the third: z₂ = z₁·(z₁/z₀). Noise and hands do not keep that promise.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...checks import Floats
from .phasors import HOPS, Phasors, in_threes
from .rhythm import SLACK, Rhythm
from .samples import TURN, Samples

# Cycles in a block: noise calls for more. If a hop were a whole cycle, a slope would look steady.
LENGTHS = [1, 2, 3, *(2 + 2**k for k in range(2, 22))]
FEWEST_BLOCKS = 3  # two to forecast from, and one to check
MOST_BLOCKS = 4000  # of one length, to bound the time
WORST_MISS = 0.5  # as a share of the swing: a forecast that misses by more ends the run
WORST_TURN = TURN / 16  # of z in a hop: a slope or another rhythm that leaks in turns it faster
EVIDENCE = 5  # the log of the odds against luck that a run needs; set on simulated noise
SCOUTING = 10  # samples in a cycle at first; a second look with more exposes any alias of these
MOST_RUNS = 4  # of one rhythm. A record may hold several releases


class Run(NamedTuple):
    evidence: float
    rhythm: Rhythm


def forecast_rhythms(samples: Samples, peak: float, step: float) -> list[Rhythm]:
    """Try a peak of the spectrum, and then again at the frequency that it showed.

    `step` is the smallest difference between two readings.
    """
    rounding = step**2 / 2 * samples.span / len(samples.t)  # z's squared error, times a block
    scouted = list(_runs(samples.averaged(peak, SCOUTING), peak, rounding, 0, most=1))
    if not scouted:
        return []
    omega = max(scouted).rhythm.omega
    rhythms: list[Rhythm] = []
    runs = _runs(samples.averaged(omega), omega, rounding, EVIDENCE, MOST_RUNS)
    for run in sorted(runs, reverse=True):
        if not any(run.rhythm.overlaps(surer) for surer in rhythms):
            rhythms.append(run.rhythm)
    return rhythms


def _runs(
    samples: Samples, omega: float, rounding: float, least: float, most: int
) -> Iterator[Run]:
    """For each length of block, the best runs of good forecasts that have the least evidence."""
    blocks = Phasors(samples, omega)
    for cycles in LENGTHS:
        block = cycles * TURN / omega
        if not FEWEST_BLOCKS < samples.span / block < MOST_BLOCKS:
            continue
        times, z = blocks.of_blocks(cycles)
        z0, z1, z2 = in_threes(z)
        misses = abs(z0 * z2 / z1**2 - 1)
        turns = z[HOPS + 1 : 1 - HOPS] * z1.conj()
        is_good = (misses < WORST_MISS) & (abs(np.angle(turns)) < WORST_TURN)
        if not is_good.any():
            continue

        # A miss of m comes by luck about m² of the time. Coarse readings can be exact by luck.
        surprises = -np.log(misses**2 + SLACK**2 + rounding / block / abs(z1) ** 2)
        labels = np.cumsum(~is_good & ~np.isnan(misses))  # of the runs. A gap does not end one
        totals = np.bincount(labels[is_good], surprises[is_good].clip(SLACK))
        for label in np.argsort(-totals, kind="stable")[: min(most, np.count_nonzero(totals))]:
            run = np.flatnonzero(is_good & (labels == label))
            count = 1 + (len(run) - 1) / HOPS  # forecasts overlap, so HOPS of them count as one
            evidence = count * surprises[run].mean() - np.log(len(z))  # luck had len(z) tries
            if not evidence > least:
                continue
            sizes = abs(z1[run])
            fall, fall_error = _fall(np.abs(z[run[0] : run[-1] + 2 * HOPS + 1]))
            rhythm = Rhythm(
                omega=omega + np.angle(turns[run].sum()) * HOPS / block,
                start=times[run[0]] - block / 2,
                end=times[run[-1] + 2 * HOPS] + block / 2,
                height=sizes.max(),
                miss=np.average(misses[run], weights=sizes**2),
                fall=fall,
                fall_error=fall_error,
                cycles=cycles,
            )
            yield Run(evidence, rhythm)


def _fall(heights: Floats) -> tuple[float, float]:
    """The share by which the second half is lower than the first, and what chance may add."""
    heights = heights[np.isfinite(heights)]
    first, second = np.array_split(heights, 2)
    fall = 1 - second.mean() / first.mean()
    places = np.linspace(-1, 1, len(heights))
    smooth = np.polyval(np.polyfit(places, heights, 2), places) if len(heights) > HOPS else heights
    scatter = np.std(heights - smooth)
    error = 2 * scatter / np.sqrt(len(heights) / HOPS)  # of the difference between two halves
    return fall, 4 * error / first.mean()
