"""The peaks of the spectrum, where every search begins.

Rule 3: a peak that stands far above its neighbours is worth a question, however faint its wave.
"""

from itertools import pairwise

import numpy as np

from .rhythm import Rhythm
from .samples import Samples

BANDS = 3 * 2 ** np.arange(0, 25, 1 / 3)  # half cycles in the record, by thirds of an octave
LONG = 4000  # half cycles: to bound the time, only a few peaks with more are tried
FEW = 2  # so many
NEIGHBOURS = 40  # frequencies, from which the noise around a peak is measured
FEWEST_CYCLES = 4  # a slower peak has too few neighbours below it
LUCK = 0.002  # how often noise alone may pass rule 3
PIECES = 64  # of the record, among which a faint wave's start and end are chosen


class Spectrum:
    """`heights[k]` is the height of the wave that has k half cycles in the record."""

    def __init__(self, samples: Samples) -> None:
        self.samples = samples
        self.spacing = np.pi / samples.span  # in ω
        self.fastest = samples.fastest()
        self.most = self.fastest / self.spacing
        length = 2 ** int(max(2 * self.most, LONG)).bit_length()
        places = (samples.t - samples.t[0]) / samples.span
        cells = np.rint(places * length / 2).astype(int)  # an even grid, which the FFT needs
        even = np.bincount(cells, samples.y - samples.y.mean())
        self.heights = 2 * abs(np.fft.rfft(even, length)) / len(samples.t)

    def peaks(self) -> list[float]:
        """The ω of the highest point in each third of an octave, with the tallest first."""
        edges = np.unique(np.r_[BANDS[BANDS < self.most], self.most].astype(int))
        tops = [self._top(low, high) for low, high in pairwise(edges)]
        tops.sort(key=lambda top: -self.heights[top])
        needless = [top for top in tops if top > LONG][FEW:]
        return [self.spacing * top for top in tops if top not in needless]

    def peak_between(self, low: float, high: float) -> float:
        first = int(np.clip(round(low / self.spacing), 1, self.most - 1))
        last = int(np.clip(round(high / self.spacing), first, self.most - 1))
        return self.spacing * self._top(first, last + 1)

    def stands_out(self, omega: float, searched: float) -> bool:
        """By more than luck allows, in a range of ω of this width."""
        top = round(omega / self.spacing)
        others = np.arange(2 + top % 2, int(self.most), 2)  # a whole cycle apart, so independent
        others = others[abs(others - top) > 2]
        nearest = others[np.argsort(abs(others - top), kind="stable")[:NEIGHBOURS]]
        if top < 2 * FEWEST_CYCLES or len(nearest) < NEIGHBOURS / 4:
            return False
        sides = nearest[nearest < top], nearest[nearest > top]
        noise = max(np.mean(self.heights[side] ** 2) for side in sides if len(side))
        # Fisher's test, with the noise from the louder side in case the spectrum slopes.
        tries = max(searched / self.spacing / 2, 1)
        limit = len(nearest) * ((tries / LUCK) ** (1 / len(nearest)) - 1)
        return self.heights[top] ** 2 > limit * noise

    def rhythm_at(self, omega: float) -> Rhythm:
        """With the start and the end between which this wave explains most."""
        t, y = self.samples
        totals = np.r_[0, np.cumsum((y - y.mean()) * np.exp(-1j * omega * t))]
        edges = np.linspace(0, len(t), PIECES + 1).astype(int)
        firsts, lasts = edges[np.array(np.triu_indices(PIECES + 1, PIECES // 4))]
        sums = abs(totals[lasts] - totals[firsts])
        best = np.argmax(sums**2 / (lasts - firsts))
        height = 2 * sums[best] / (lasts[best] - firsts[best])
        return Rhythm(
            omega=omega,
            start=t[firsts[best]],
            end=t[lasts[best] - 1],
            height=height,
            miss=y.std() / height,
            fall_error=1,
            is_sure=False,
        )

    def _top(self, low: int, high: int) -> int:
        return int(low + self.heights[low:high].argmax())
