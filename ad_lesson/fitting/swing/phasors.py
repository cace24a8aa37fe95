"""Cut a record into blocks of whole cycles, and fit a sine to each.

The sine in a block has a size and a phase. They make one complex number z, its phasor.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...checks import Floats
from .samples import TURN, Samples

Complexes = NDArray[np.complex128]

HOPS = 4  # blocks overlap: a new one begins every quarter of a block
SPARSE = 0.1  # of the determinant for even samples: with less, the samples do not fix a sine
MEDIAN_JOLT = 0.67 * 6**0.5  # the median size of x₀ − 2x₁ + x₂, for noise of size 1


class Phasors:
    """Running totals, from which the sums over any block are one subtraction."""

    def __init__(self, samples: Samples, omega: float) -> None:
        self.t = samples.t
        self.omega = omega
        u = np.exp(-1j * omega * samples.t)
        terms: list[Any] = [np.ones(len(u)), samples.y, u, u * u, samples.y * u]
        self.totals = [np.concatenate([[0], np.cumsum(term)]) for term in terms]

    def of_blocks(self, cycles: int) -> tuple[Floats, Complexes]:
        """The middle time and the phasor of each block. It is NaN in a gap."""
        hop = cycles * TURN / self.omega / HOPS
        edges = np.arange(self.t[0], self.t[-1], hop)
        rows = np.searchsorted(self.t, edges)
        sums = [total[rows[HOPS:]] - total[rows[:-HOPS]] for total in self.totals]
        n, y, u, uu, yu = sums

        # Least squares for an offset and a sine comes down to A·z + B·z̄ = 2Y.
        A = n - abs(u) ** 2 / n
        B = uu - u**2 / n
        Y = yu - y * u / n
        determinant = A**2 - abs(B) ** 2
        z = 2 * (A * Y - B * Y.conj()) / determinant
        z[(n <= 3) | (determinant < SPARSE * n**2)] = np.nan  # three samples fit any sine

        # The error that comes of a slightly wrong ω changes its sign from each hop to the next.
        means = (z[1:] + z[:-1]) / 2
        return edges[: len(means)] + hop * (HOPS + 1) / 2, means


def phasors(samples: Samples, omega: float, cycles: int) -> tuple[Floats, Complexes]:
    """For one length of block, with more care."""
    times, z = Phasors(samples.averaged(omega), omega).of_blocks(cycles)
    # The error that comes of a sloping baseline changes its sign every two hops.
    return times[1:-1], (z[2:] + z[:-2]) / 2


def in_threes(values: NDArray[Any]) -> tuple[NDArray[Any], ...]:
    """Each block's value, that of the block that follows it, and that of the one after."""
    return values[: -2 * HOPS], values[HOPS:-HOPS], values[2 * HOPS :]


def phase_noise(z: Complexes) -> float:
    """Noise jolts the phase from block to block, as a smooth drift does not. NaN if unknown."""
    z0, z1, z2 = in_threes(z)
    jolts = np.angle(z0 * z2 / z1**2)
    is_known = np.isfinite(jolts)
    if not is_known.any():
        return np.nan
    jolts = jolts[is_known] - np.median(jolts[is_known])
    return np.median(abs(jolts * z1[is_known])) / MEDIAN_JOLT
