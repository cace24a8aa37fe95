"""Repair one column of samples, and list the rhythms in it."""

from functools import cached_property
from typing import Any

import numpy as np

from ...checks import Floats
from ..printing import power_of_ten
from .doubt import CoarseClock
from .forecast import forecast_rhythms
from .harmonics import OFF_PITCH, folded, is_in_tune, joined, unseen_fundamentals
from .limits import UNLIMITED, Limits, main_range, sound_range
from .repair import Flags, is_clipped, is_glitch, is_too_coarse
from .rhythm import NEAR, SLACK, Rhythm, distance
from .rings import ring_between_edges
from .samples import FEWEST_SAMPLES, TURN, Clock, Samples, check_size, elapsed, is_dated
from .short import first_move, release, short_rhythms
from .spectrum import Spectrum
from .wave import changes

TALLEST = 2  # peaks of the spectrum are tried as short swings
LONG_GAP = 0.2  # of the record
ECHOES = 6  # peaks are tried if there is such a gap
ROUGHLY = 0.2  # the share by which a period that the user gives may be off
CLIPPED = 0.9  # of its samples: a wave that has kept fewer has lost its tops
LEAK = 0.01  # of the tallest rhythm's height: anything lower may have leaked from it


class Signal:
    """`samples` are in order of time, without faulty readings, and count from their first time."""

    def __init__(self, clock: Clock, values: Floats, limits: Limits = UNLIMITED) -> None:
        check_size(clock, values)
        self.clock = clock
        self.values = values
        self._calm_rows = _calm_rows(elapsed(clock, clock[len(clock) // 2]), values)
        self.rows = self._calm_rows[_is_in_range(values[self._calm_rows], limits)]
        check_size(clock[self.rows], values[self.rows])
        self.origin = clock[self.rows[0]]  # large offsets would cost digits
        self.level = values[self.rows].mean()
        self.times = elapsed(clock, self.origin)
        self.samples = Samples(self.times[self.rows], values[self.rows] - self.level)
        if is_too_coarse(self.samples):
            raise CoarseClock

    def within_range(self) -> "Signal":
        """Without clipped readings that only a fit reveals, or false ones that hide all rhythm."""
        if self.rhythms:
            readings = Samples(self.times, self.values - self.level).only(self._calm_rows)
            low, high = sound_range(readings, self.rhythms[0])
        else:
            low, high = main_range(self.samples.y)
        if low < self.samples.y.min() and self.samples.y.max() < high:
            return self
        try:
            narrower = Signal(self.clock, self.values, (low + self.level, high + self.level))
        except ValueError:  # too little is left
            return self
        return narrower if narrower.rhythms else self

    def moment(self, time: float, period: float) -> Any:
        """On the user's clock, to about a hundredth of the period."""
        if is_dated(self.clock):
            return self.origin + np.timedelta64(round(time * 1e6), "us")
        return round(float(self.origin + time), 2 - power_of_ten(period)) + 0.0  # never −0.0

    @property
    def is_clipped(self) -> bool:
        return len(self.rows) < CLIPPED * len(self.values)

    @cached_property
    def step(self) -> float:
        """The smallest difference between two readings."""
        return np.diff(np.unique(self.samples.y)).min()

    @cached_property
    def sines(self) -> list[Rhythm]:
        """All that pass rule 1 or 2, with each overtone by itself."""
        peaks = self._spectrum.peaks()
        found = [r for peak in peaks for r in forecast_rhythms(self._levelled, peak, self.step)]
        found.sort(key=lambda rhythm: -rhythm.area)
        found += [rhythm for rhythm in self._short if rhythm.is_sure]
        found = found or self._after_hold()
        if found:
            found += self._hidden_under(found[0])
        # Readings that climb a slope in whole steps make a sawtooth.
        lowest = self.step / 2 if self._is_steep else 0
        lowest = max([lowest, *(LEAK * rhythm.height for rhythm in found if rhythm.is_steady)])
        return _distinct([r for r in found if r.height > lowest and self._is_sampled(r)])

    @cached_property
    def rhythms(self) -> list[Rhythm]:
        return joined(self.sines)

    @cached_property
    def fundamentals(self) -> list[Rhythm]:
        """One that passed no rule itself, but of which the tallest rhythm may be an overtone."""
        if not self.rhythms or self.rhythms[0].harmonic > 1:
            return []
        tallest = self.rhythms[0]
        if unseen := unseen_fundamentals(self.rhythms):
            return unseen
        during = self.samples.between(tallest.start, tallest.end)
        # A second mode that is out of step would pass for a harmonic of some slow wave.
        kin = folded(during, tallest)
        rivals = [each for each in self.rhythms[1:] if each.height > tallest.height / 2]
        return [
            each for each in kin if all(is_in_tune(rival, each, 2 * OFF_PITCH) for rival in rivals)
        ]

    @cached_property
    def likely_rhythms(self) -> list[Rhythm]:
        """For when none is sure."""
        searched = self._spectrum.fastest
        peaks = [w for w in self._spectrum.peaks() if self._spectrum.stands_out(w, searched)]
        found = self._short + [self._spectrum.rhythm_at(omega) for omega in peaks[:TALLEST]]
        found = found or self._after_pull()
        return _distinct([r for r in found if self._is_sampled(r) and not r.is_sure])

    @cached_property
    def ring(self) -> Rhythm | None:
        return ring_between_edges(self.samples)

    def rhythms_near(self, period: float) -> list[Rhythm]:
        """With the period known, an overtone will do, and so will less evidence."""
        for rhythms in self.rhythms, self.sines + self.fundamentals:
            if near := [r for r in rhythms if distance(r.period, period) < ROUGHLY]:
                return near
        return self.likely_near(period, ROUGHLY)

    def likely_near(self, period: float, within: float, tries: int = 1) -> list[Rhythm]:
        """Rules 2 and 3 alone, which are quick. More tries give luck more chances."""
        low = TURN / period / (1 + within)
        high = TURN / period * (1 + within)
        if low > self._spectrum.fastest:
            return []
        peak = self._spectrum.peak_between(low, high)
        if peak <= 0:  # the record is too short to have a spectrum
            return []
        found = sorted(short_rhythms(self.samples, peak), key=lambda rhythm: not rhythm.is_sure)
        if self._spectrum.stands_out(peak, tries * (high - low)):
            found.append(self._spectrum.rhythm_at(peak))
        return _distinct(
            [rhythm for rhythm in found if low < rhythm.omega < high and self._is_sampled(rhythm)]
        )

    def _is_sampled(self, rhythm: Rhythm) -> bool:
        """Whether it has over two samples in each cycle, by enough to tell it from its alias."""
        during = self.samples.between(rhythm.start, rhythm.end)  # the rate may change
        if len(during.t) < 2 or during.span == 0:
            return False
        return 0 < rhythm.omega < during.fastest() - 2 * self._spectrum.spacing

    @cached_property
    def _trend(self) -> Floats:
        return self.samples.trend()

    @cached_property
    def _is_steep(self) -> bool:
        return np.var(self._trend) > np.var(self.samples.y - self._trend)

    @cached_property
    def _levelled(self) -> Samples:
        t, y = self.samples
        return Samples(t, y - self._trend) if self._is_steep else self.samples

    @cached_property
    def _spectrum(self) -> Spectrum:
        return Spectrum(self._levelled)

    @cached_property
    def _short(self) -> list[Rhythm]:
        has_gap = np.diff(self.samples.t).max() > LONG_GAP * self.samples.span
        peaks = self._spectrum.peaks()[: ECHOES if has_gap else TALLEST]
        found = [rhythm for peak in peaks for rhythm in short_rhythms(self.samples, peak)]
        if has_gap:  # it gives each peak tall echoes, of which only the closest fit is real
            return sorted(found, key=lambda rhythm: rhythm.miss)[:1]
        return found

    def _after_hold(self) -> list[Rhythm]:
        """A level that is held from the start, as before a trigger, hides a brief ring's peak."""
        ring = self.samples.between(first_move(self.samples), np.inf)
        hold = self.samples.between(-np.inf, ring.t[0])
        is_held = hold.y.std() < SLACK * abs(hold.y.mean() - ring.y.mean())
        if not is_held or min(len(hold.t), len(ring.t)) < FEWEST_SAMPLES or not ring.span:
            return []
        peaks = Spectrum(ring).peaks()[:1]
        return [each for peak in peaks for each in short_rhythms(ring, peak) if each.is_sure]

    def _after_pull(self) -> list[Rhythm]:
        """A slow pull hides a brief swing's peak too. A hand may pass for one, so none is sure."""
        released = self.samples.between(release(self.samples), np.inf)
        if len(released.t) < FEWEST_SAMPLES or not released.span:
            return []
        peaks = Spectrum(released).peaks()[:1]
        found = [each for peak in peaks for each in short_rhythms(self.samples, peak)]
        return [each._replace(is_sure=False) for each in found]

    def _hidden_under(self, rhythm: Rhythm) -> list[Rhythm]:
        """A second rhythm may pass no rule until this one has been taken away."""
        t, y = self._levelled.averaged(rhythm.omega)
        if len(t) < FEWEST_SAMPLES:
            return []
        shapes = changes(t, 0, rhythm.omega)
        has_begun = t >= rhythm.start
        weights = np.linalg.lstsq(shapes.T[has_begun], y[has_begun])[0]
        rest = Samples(t, y - weights @ shapes)
        peaks = Spectrum(rest).peaks()[:TALLEST]
        runs = [each for peak in peaks for each in forecast_rhythms(rest, peak, self.step)]
        found = [run._replace(cycles=0) for run in runs]  # in the signal, its blocks are swamped
        found += [each for peak in peaks for each in short_rhythms(rest, peak) if each.is_sure]
        # What is left of the first rhythm, or was added outside it, is no discovery.
        return [each for each in found if distance(each.omega, rhythm.omega) > NEAR]


def _calm_rows(t: Floats, y: Floats) -> np.ndarray:
    """In order of time, without stray times and glitches."""
    rows = np.flatnonzero(~is_glitch(t))
    rows = rows[np.argsort(t[rows], kind="stable")]
    rows = rows[~is_glitch(t[rows])]  # in shuffled rows, a stray time shows only now
    calm = rows[~is_glitch(y[rows])]
    return calm if np.ptp(y[calm]) else rows  # the leaps may be all that there is


def _is_in_range(y: Floats, limits: Limits) -> Flags:
    low, high = limits
    return (low < y) & (y < high) & ~is_clipped(y) & ~is_clipped(-y)


def _distinct(rhythms: list[Rhythm]) -> list[Rhythm]:
    """Of those that were found more than once, the first."""
    kept: list[Rhythm] = []
    for rhythm in rhythms:
        at_same_time = [other for other in kept if other.overlaps(rhythm)]
        if all(distance(other.period, rhythm.period) > NEAR for other in at_same_time):
            kept.append(rhythm)
    return kept
