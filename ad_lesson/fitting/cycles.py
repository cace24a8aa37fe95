"""Follow a swing cycle by cycle: where it is steady, and how its period drifts.

The record is cut into blocks of whole cycles. A sine fitted to a block has a size and a phase,
which together make one complex number, the block's phasor.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..checks import Floats

HOPS = 4  # blocks overlap: a new one begins every quarter of a block
STEADY = 0.25  # a hand changes a swing by more than this from block to block; friction does not
OUT_OF_STEP = 0.15  # radians, RMS. A sine that is further out of step loses over 1% of its height
FEWEST_BLOCKS = 5  # to tell a smooth drift from noise
SMALLEST_DRIFT = 1e-3  # as a share of the period


class Phasors:
    def __init__(self, t: Floats, y: Floats, omega: float) -> None:
        turn = np.exp(-1j * omega * t)
        self.t, self.period = t, 2 * np.pi / omega
        self.totals = [np.r_[0, np.cumsum(terms)] for terms in (y, turn, turn * turn, y * turn)]

    def of_blocks(self, cycles: int) -> tuple[Floats, NDArray[np.complex128]]:
        """When each block begins, and its phasor: NaN where the samples are too sparse to tell."""
        edges = np.arange(self.t[0], self.t[-1], cycles * self.period / HOPS)
        rows = np.searchsorted(self.t, edges)
        n = rows[HOPS:] - rows[:-HOPS]
        y, turn, twice, both = (total[rows[HOPS:]] - total[rows[:-HOPS]] for total in self.totals)
        # Least squares for an offset and a phasor z comes down to A·z + B·z̄ = 2Y.
        A, B, Y = n - abs(turn) ** 2 / n, twice - turn**2 / n, both - y * turn / n
        determinant = A**2 - abs(B) ** 2
        z = 2 * (A * Y - B * Y.conj()) / determinant
        z = np.where((n >= 4) & (determinant > n**2 / 3), z, np.nan)
        # The error that comes of a slightly wrong ω changes its sign from each hop to the next.
        return edges[: -HOPS - 1] + cycles * self.period / HOPS / 2, (z[1:] + z[:-1]) / 2


class Run(NamedTuple):
    length: int  # in hops
    start: float
    end: float
    cycles: int  # in each block


def steady_run(t: Floats, y: Floats, omega: float) -> Run | None:
    """The longest run in which each block follows from the two before it.

    A free swing shrinks and turns by the same factor each time, so its phasors obey z₀·z₂ = z₁².
    Noise spoils that for short blocks, so longer ones are tried too.
    """
    phasors, best = Phasors(t, y, omega), Run(0, 0, 0, 0)
    for cycles in sorted(k << doublings for k in (1, 3) for doublings in range(20)):
        block = cycles * phasors.period
        if HOPS * ((t[-1] - t[0]) / block - 3) <= best.length + 2:
            break
        starts, z = phasors.of_blocks(cycles)
        before, middle, after = z[: -2 * HOPS], z[HOPS:-HOPS], z[2 * HOPS :]
        miss = abs(before * after - middle**2)
        is_steady = miss + 1e-12 < STEADY * abs(middle) ** 2
        # A sloping baseline has steady phasors too, but they turn right round within a block.
        is_steady &= ~((middle * z[HOPS + 2 : 2 - HOPS].conj()).real < 0)
        steady = np.flatnonzero(is_steady)
        runs = np.cumsum(~is_steady & ~np.isnan(miss))[steady]  # a gap does not end a run
        if len(steady) and len(run := steady[runs == np.bincount(runs).argmax()]) > best.length:
            best = Run(len(run), starts[run[0]], starts[run[-1]] + 3 * block, cycles)
    return best if best.length else None


class Track(NamedTuple):
    """How far the swing has turned, in radians, at the middle of each block."""

    times: Floats
    phases: Floats
    sizes: Floats

    @classmethod
    def of(cls, t: Floats, y: Floats, omega: float, cycles: int) -> "Track":
        starts, z = Phasors(t, y, omega).of_blocks(cycles)
        # The error that comes of a sloping baseline changes its sign every two hops.
        z, times = (z[2:] + z[:-2]) / 2, starts[1:-1] + np.pi * cycles / omega
        # Count the turns in a gap at the swing's own rate, which ω only comes near.
        spin = np.angle(np.nansum(z[1:] * z[:-1].conj())) * np.arange(len(z))
        times, spin, z = times[~np.isnan(z)], spin[~np.isnan(z)], z[~np.isnan(z)]
        phases = omega * times + spin + np.unwrap(np.angle(z) - spin)
        return cls(times[::HOPS], phases[::HOPS], np.abs(z[::HOPS]))

    def lead(self) -> Floats | None:
        """Times, and how far the swing is then ahead of a steady one. None if it keeps in step."""
        if len(self.times) < FEWEST_BLOCKS:
            return None
        line = np.polyfit(self.times, self.phases, 1, w=self.sizes)
        astray = self.phases - np.polyval(line, self.times)
        if np.average(astray**2, weights=self.sizes**2) < OUT_OF_STEP**2:
            return None
        # Carry on for two blocks at each end, to cover the samples beyond the middles.
        times = np.pad(self.times, 2, "reflect", reflect_type="odd")
        rates = np.pad(np.diff(self.phases) / np.diff(self.times), 2, "reflect", reflect_type="odd")
        phases = np.r_[0, np.cumsum(rates.clip(0) * np.diff(times))]  # time never runs back
        steady = np.interp(phases, phases[[0, -1]], times[[0, -1]])
        return np.stack([times, steady - times])

    def drift(self) -> tuple[float, float] | None:
        """The period at the start and at the end, each from as few blocks as the noise allows."""
        if len(self.times) < FEWEST_BLOCKS:
            return None
        counts = np.unique(np.geomspace(2, len(self.times) // 2, 12).round().astype(int))
        backwards = Track(self.times[::-1], self.phases[::-1], self.sizes[::-1])
        (first, u), (last, v) = (
            np.transpose([track._first_rate(count) for count in counts])
            for track in (self, backwards)
        )
        clearness = abs(first - last) / np.hypot(u, v)  # in standard errors
        clearest = clearness.argmax()
        # Ask for more when the blocks are few, since they say little about the noise.
        if not clearness[clearest] > 5 + 40 / len(self.times):
            return None
        precise = max(abs(first - last)[clearest] / 30, u[clearest], v[clearest])
        start, end = first[np.argmax(u <= precise)], last[np.argmax(v <= precise)]
        return (
            (2 * np.pi / start, 2 * np.pi / end) if abs(start / end - 1) > SMALLEST_DRIFT else None
        )

    def _first_rate(self, count: int) -> tuple[float, float]:
        """ω over the first blocks, and its standard error."""
        # Noise jolts the rate from block to block, as a smooth drift does not.
        gaps = np.diff(self.times)
        jolts = np.diff(np.diff(self.phases) / gaps, 2) * np.abs(gaps).min() * self.sizes[1:-2]
        variance = max(np.mean(jolts**2), np.mean(jolts[: max(count, 4)] ** 2)) / 20
        times, phases, weights = self.times[:count], self.phases[:count], self.sizes[:count] ** 2
        centred = times - np.average(times, weights=weights)
        spread = weights @ centred**2
        return float(weights * centred @ phases / spread), float(np.sqrt(variance / spread))
