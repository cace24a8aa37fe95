"""Follow a rhythm's phase from block to block, to see whether its period is steady."""

import numpy as np

from ...checks import Floats
from .phasors import HOPS, phase_noise, phasors
from .rhythm import Rhythm
from .samples import TURN, Samples

TWITCH = 0.05  # of the largest swing: the last twitches keep their own time
SUNK = 2  # times the noise: a lower phasor has no phase to speak of
OUT_OF_STEP = 0.15  # radians, RMS. A sine that is further out of step loses over 1% of its height
CLEAR_DRIFT = 8  # standard errors; many, because several lengths are tried
SMALLEST_DRIFT = 1e-3  # of the period, or in radians: less is not worth a word
SWEPT = 0.015  # of the period: friction changes it by less from each quarter of a run to the next
RESONANT = 1.5  # the height of a swept resonance changes by at least this factor
FEW_BLOCKS = 15  # with fewer, the noise is poorly known, and a wander must be far above it


class Track:
    def __init__(self, samples: Samples, rhythm: Rhythm) -> None:
        self.omega = rhythm.omega
        self.a = rhythm.a
        self.start = samples.t[0]
        self.wander = 0.0  # radians, RMS, from the phase of a steady swing
        if not rhythm.cycles:
            return
        times, z = phasors(samples, rhythm.omega, rhythm.cycles)
        self.noise = phase_noise(z)
        is_clear = abs(z) > TWITCH * np.fmax.reduce(abs(z), initial=0)
        # Once the swing has sunk into the noise, any later phase is only luck.
        has_sunk = (times > rhythm.end) & (abs(z) < SUNK * self.noise)
        is_clear &= np.cumsum(has_sunk) == 0
        self.times = times[is_clear]
        self.sizes = abs(z[is_clear])
        self.phases = rhythm.omega * self.times + np.unwrap(np.angle(z[is_clear]))
        if len(self.times) <= 3 * HOPS or np.isnan(self.noise):
            return

        self.omega = self._slope(self.phases)[0]
        self.a = self._slope(np.log(self.sizes))[0]
        astray = np.cov(self.phases - self.omega * self.times, aweights=self.sizes**2)
        by_chance = self.noise**2 / np.mean(self.sizes**2)
        caution = 2 * (1 + FEW_BLOCKS * HOPS / len(z))
        if astray > caution * by_chance + SMALLEST_DRIFT**2:
            self.wander = float(np.sqrt(astray))
        if self.wander >= OUT_OF_STEP:  # then no ω fits, so take the mean
            self.omega = np.ptp(self.phases) / np.ptp(self.times)

    def drift(self, cycles: int) -> tuple[float, float] | None:
        """The time for these cycles at the start and the end, from as few blocks as differ."""
        if not self.wander:
            return None
        count = 2 * HOPS
        while count <= len(self.times) / 2:
            first, first_error = self._slope(self.phases, slice(count))
            last, last_error = self._slope(self.phases, slice(-count, None))
            least = max(CLEAR_DRIFT * np.hypot(first_error, last_error), SMALLEST_DRIFT * last)
            if abs(first - last) > least:
                return float(cycles * TURN / first), float(cycles * TURN / last)
            count *= 2
        return None

    def is_swept(self) -> bool:
        """A swing's period depends on its height alone. A swept drive's keeps to the clock."""
        if not self.wander or len(self.times) < 8 * HOPS:
            return False
        quarters = np.array_split(np.arange(len(self.times)), 4)
        omegas, errors = np.transpose([self._slope(self.phases, rows) for rows in quarters])
        changes = np.diff(omegas) * np.sign(omegas[-1] - omegas[0])
        if changes.min() < max(SWEPT * self.omega, CLEAR_DRIFT * errors.max()):
            return False
        heights = np.array([self.sizes[rows].mean() for rows in quarters])
        if heights.max() < RESONANT * heights.min():
            return False
        falls = -np.diff(heights)
        rates = changes / falls  # a swing's period settles as it fades, so these must not grow
        return falls.min() < 0 or rates[-1] > 2 * rates[0]

    def lead(self) -> Floats | None:
        """Times since the start, and how far the swing is then ahead of a steady one, if much."""
        if self.wander < OUT_OF_STEP:
            return None
        ahead = self.phases / self.omega - self.times
        leads = np.array([self.times - self.start, ahead])[:, ::HOPS]
        # Carry on for two blocks at each end, to cover the samples beyond the middles.
        return np.pad(leads, [(0, 0), (2, 2)], "reflect", reflect_type="odd")

    def _slope(self, values: Floats, rows: slice | np.ndarray = slice(None)) -> tuple[float, float]:
        """Against time, over these blocks, and its standard error."""
        weights = self.sizes[rows]
        line, spread = np.polyfit(self.times[rows], values[rows], 1, w=weights, cov="unscaled")
        return line[0], self.noise * np.sqrt(HOPS * spread[0, 0])
