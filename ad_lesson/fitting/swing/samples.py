"""Check the samples that users give, and hold them in order of time."""

from datetime import date, timedelta
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...checks import Floats, Question, finite_array, finite_vector, without_traceback

Clock = NDArray[Any]  # numbers, dates or durations

TURN = 2 * np.pi
FEWEST_SAMPLES = 10  # twice the number of a damped sine's parameters
MOST_SAMPLES = 20_000_000  # more would take many gigabytes
USUAL_GAP = 0.95  # a quantile: a longer gap is a pause
PER_CYCLE = 23  # samples enough to show a wave and its overtones; only the last fit needs more


class Samples(NamedTuple):
    t: Floats
    y: Floats

    @property
    def span(self) -> float:
        return float(self.t[-1] - self.t[0])

    def fastest(self) -> float:
        """The ω of two samples in a cycle. A burst counts as one sample, and a pause as none."""
        gaps = np.diff(self.t)
        gaps = gaps.clip(max=np.quantile(gaps[gaps > 0], USUAL_GAP))
        between_bursts = gaps[gaps > gaps.mean() / 2]
        return float(np.pi / between_bursts.mean())

    def only(self, rows: Any) -> "Samples":
        return Samples(self.t[rows], self.y[rows])

    def between(self, start: float, end: float) -> "Samples":
        first = np.searchsorted(self.t, start)
        last = np.searchsorted(self.t, end, "right")
        return self.only(slice(first, last))

    def means(self, width: float) -> "Samples":
        """One sample for each stretch of this width that has any."""
        edges = np.arange(self.t[0], self.t[-1], width)
        firsts = np.unique(np.searchsorted(self.t[:-1], edges))
        counts = np.diff(firsts, append=len(self.t))
        times = np.add.reduceat(self.t, firsts) / counts
        values = np.add.reduceat(self.y, firsts) / counts
        return Samples(times, values)

    def averaged(self, omega: float, per_cycle: int = PER_CYCLE) -> "Samples":
        """Fewer samples that show a wave of this frequency as well, if that saves much."""
        width = TURN / omega / per_cycle
        return self if self.span / width > len(self.t) / 2 else self.means(width)

    def trend(self) -> Floats:
        """The nearest parabola, at each sample."""
        return np.polynomial.Polynomial.fit(self.t, self.y, 2)(self.t)


def checked(t: ArrayLike, y: ArrayLike) -> tuple[Clock, Floats]:
    with without_traceback():
        values = finite_vector(y, "y")
        clock = as_clock(t)
    if clock.shape != values.shape:
        raise Question(f"t has shape {clock.shape} but y {values.shape}. Give one y for each t.")
    if is_dated(clock) and np.isnat(clock).any():
        raise Question(f"t[{np.isnat(clock).argmax()}] is missing. Remove that sample.")
    return clock, values


def check_size(clock: Clock, values: Floats) -> None:
    if len(values) > MOST_SAMPLES:
        raise Question(f"The limit is {MOST_SAMPLES:,} samples. Keep every tenth, with [::10].")
    if (count := len(np.unique(clock))) < FEWEST_SAMPLES:
        cause = ", because many rows have the same time" if len(clock) > 2 * count else ""
        raise Question(f"Too few different times: {count}{cause}. A fit needs {FEWEST_SAMPLES}.")
    if values.min() == values.max():
        raise Question("The signal is constant, so it has no oscillation. Check the column.")


def as_clock(t: ArrayLike) -> Clock:
    clock = np.asarray(t)
    first = clock.flat[0] if clock.size else None
    if isinstance(first, date):
        return clock.astype("datetime64[us]")
    if isinstance(first, timedelta):
        return clock.astype("timedelta64[us]")
    if is_dated(clock):
        return clock + np.timedelta64(0, "s")  # so that days or months can be cut into seconds
    return finite_array(t, "t")


def is_dated(clock: Clock) -> bool:
    return clock.dtype.kind in "mM"


def elapsed(t: ArrayLike, t0: Any) -> Floats:
    """Dates and durations count in seconds."""
    clock = as_clock(t)
    if is_dated(clock) != is_dated(np.asarray(t0)):
        raise TypeError("Give times of the kind that was fitted: both dates, or both numbers.")
    return (clock - t0) / np.timedelta64(1, "s") if is_dated(clock) else clock - t0
