"""Check what a user passes to fit_oscillation, and mark the readings that are not the signal's."""

from datetime import date, datetime, timedelta
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..checks import Floats, finite_array, finite_vector

FEWEST_SAMPLES, MOST_SAMPLES = 10, 20_000_000
SAMPLES_PER_CYCLE = 24  # enough to find a swing; only the last fit needs them all

Flags = NDArray[np.bool_]


class Samples(NamedTuple):
    t: Floats
    y: Floats  # with each glitch smoothed over
    sound: Flags  # not a glitch, not clipped, and not at a stray time
    resolution: float  # the smallest change from one reading to the next

    @classmethod
    def of(cls, t: Floats, y: Floats) -> "Samples":
        steps = np.abs(np.diff(y))
        glitches = _glitches(steps)
        y = np.where(glitches, (np.roll(y, 1) + np.roll(y, -1)) / 2, y)
        return cls(t, y, ~glitches & ~_clipped(y) & ~_strays(t), steps[steps > 0].min())

    def trimmed(self) -> "Samples":
        """From the first sound sample to the last."""
        rows = slice(self.sound.argmax(), len(self.t) - self.sound[::-1].argmax())
        return Samples(self.t[rows], self.y[rows], self.sound[rows], self.resolution)

    def between(self, start: float, end: float) -> NDArray[np.intp]:
        return np.flatnonzero(self.sound & (self.t >= start) & (self.t <= end))

    def averaged(self, period: float) -> "Samples":
        """Fewer samples that show a wave of this period as well: the means of small groups."""
        share = period / SAMPLES_PER_CYCLE / (self.t[-1] - self.t[0])
        group = int(len(self.t) * min(share, 1 / 200))
        if group < 2:
            return self
        t, y, sound = (v[: len(v) // group * group].reshape(-1, group) for v in self[:3])
        is_brief = t[:, -1] - t[:, 0] < period / 4  # a mean across a gap would mean nothing
        t, y, sound = t[is_brief], y[is_brief], sound[is_brief]
        return Samples(t.mean(axis=1), y.mean(axis=1), np.min(sound, axis=1), self.resolution)


def _strays(t: Floats) -> Flags:
    """Times that lie far outside the bulk of the record, as a half-written line leaves behind."""
    early, late = t[len(t) // 10], t[-1 - len(t) // 10]
    return (np.abs(t - early) > 10 * (late - early)) & (late > early)


def _glitches(steps: Floats) -> Flags:
    """Lone readings that leap away and straight back, much further than any step near them."""
    usual, padded = np.median(steps[steps > 0]), np.pad(steps, 4)
    leaps = np.minimum(steps[:-1], steps[1:])
    flags = np.zeros(len(steps) + 1, bool)
    suspects = np.flatnonzero(leaps > 8 * usual)
    nearby = padded[np.add.outer(suspects, [1, 2, 3, 6, 7, 8])].max(axis=1)
    flags[1 + suspects] = leaps[suspects] > 4 * nearby
    return flags


def _clipped(y: Floats) -> Flags:
    """Readings that pile up at the top or the bottom, where a sensor's range ends."""
    flags = np.zeros(len(y), bool)
    for values in y, -y:
        at_top = values == values.max()
        next_level = np.sum(values == values.max(where=~at_top, initial=-np.inf))
        if np.sum(at_top[1:] & at_top[:-1]) > 3 * next_level + 2:  # a sine's peak gives up to 2.4
            flags |= at_top
    return flags & (flags.mean() < 0.8)  # a square wave has nothing else to fit


def as_clock(t: ArrayLike) -> NDArray[Any]:
    """An array of numbers, dates or durations."""
    clock = np.asarray(t)
    if clock.dtype == object and clock.size and isinstance(clock.flat[0], date | timedelta):
        clock = np.array([_moment(moment) for moment in clock.flat]).reshape(clock.shape)
    if clock.dtype.kind in "mM":
        if np.isnat(clock).any():
            index = np.argwhere(np.isnat(clock))[0].tolist()
            raise ValueError(f"t{index or ''} is missing (NaT). Remove it, or put a time there.")
        return clock + np.timedelta64(0, "s")
    # Whole nanoseconds since 1970 would lose digits as floats.
    return clock.astype(np.int64) if clock.dtype.kind in "iu" else finite_array(t, "t")


def _moment(value: Any) -> np.datetime64 | np.timedelta64:
    if value is None or value != value:
        return np.datetime64("NaT")
    if hasattr(value, "to_numpy"):  # pandas keeps nanoseconds, and converts time zones to UTC
        return value.to_numpy()
    if isinstance(value, datetime) and (ahead := value.utcoffset()) is not None:
        value = value.replace(tzinfo=None) - ahead
    return np.timedelta64(value) if isinstance(value, timedelta) else np.datetime64(value)


def elapsed(t: ArrayLike, t0: Any) -> Floats:
    """Dates and durations count in seconds."""
    clock = as_clock(t)
    if (clock.dtype.kind in "mM") != isinstance(t0, np.datetime64 | np.timedelta64):
        raise TypeError(f"t must be of the kind that was fitted, such as {t0}.")
    return (clock - t0) / np.timedelta64(1, "s") if clock.dtype.kind in "mM" else clock - t0


def checked(t: ArrayLike, y: ArrayLike) -> tuple[NDArray[Any], Floats]:
    values, clock = finite_vector(y, "y"), as_clock(t)
    if clock.shape != values.shape:
        raise ValueError(
            f"t has shape {clock.shape} but y has {values.shape}. Give one y for each t."
        )
    if len(values) > MOST_SAMPLES:
        raise ValueError(f"The limit is {MOST_SAMPLES:,} samples. Pass t[::10] and y[::10].")
    if (distinct := 1 + np.count_nonzero(np.diff(np.sort(clock)))) < FEWEST_SAMPLES:
        raise ValueError(
            f"Too few points: {distinct} different times. Five parameters and their errors "
            f"need at least {FEWEST_SAMPLES}."
        )
    if values.min() == values.max():
        raise ValueError("y is constant, so there is no oscillation to fit. Check the column.")
    return clock, values
