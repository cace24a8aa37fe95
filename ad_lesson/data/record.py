"""Find the time, the signal and the free swing in a learner's own table: lessons 10 and 13."""

import re
from collections.abc import Hashable
from difflib import get_close_matches

import numpy as np
import pandas as pd

from ..checks import Floats, Question
from ..fitting import OscillationFit, fit_oscillation
from ..fitting.swing.search import RIVAL, SAME, is_overtone
from .units import ANGLE_NAME, RADIANS, SECONDS, spelled_plainly, unit_in

TIME_NAME = re.compile(r"time|zeit|temps|tiempo|tempo\b|second|millis|micros|^t\b", re.IGNORECASE)
ROW_NUMBER = "sample number"  # the clock of a table that has none
MOST_TRIED = 12  # columns of one clock
TIE = 0.5  # of the best score. Of such units the first wins: files put the measured one first


class Record:
    """One column of a table against its clock, and the oscillation in it.

    `signal` and `time` name columns. Left out, the signal is the one with the clearest swing.
    `.t` and `.y` are its samples from `start` to `end`, in the units of the time column, and `.fit`
    is `fit_oscillation` of them. If that fails, `.fit` is None and `.problem` says why.
    """

    def __init__(
        self,
        table: pd.DataFrame,
        signal: Hashable = None,
        start: float | None = None,
        end: float | None = None,
        time: Hashable = None,
    ) -> None:
        self.units = dict(table.attrs.get("units", {}))
        self.columns = self._numeric_columns(table)
        self.start, self.end = _limit(start, "start", -np.inf), _limit(end, "end", np.inf)
        self.clocks = [name for name, values in self.columns.items() if _is_clock(name, values)]
        self._given_time = None if time is None else self._named(time, "time")
        if not self.clocks and time is None:
            self.columns = {ROW_NUMBER: np.arange(len(table), dtype=float)} | self.columns
            self.clocks = [ROW_NUMBER]
        self.signals = [name for name in self.columns if name not in [*self.clocks, time]]
        self._problems: dict[str, str] = {}
        names = [name for name in self.signals if np.nanstd(self.columns[name]) > 0] or self.signals
        if signal is not None or not names:
            names = [self._named(self.clocks[-1] if signal is None else signal, "signal")]
        fits = self._first_swings(names)
        self.signal, self.rival = self._choose(fits) if fits else (names[0], None)
        self.fit = fits.get(self.signal)
        self.time, self.problem = self.clock_of(self.signal), self._problems.get(self.signal, "")
        self.t, self.y = self._cut(self.signal)

    def swing(self) -> tuple[Floats, Floats]:
        """t and y for the free swing alone, in order of time. Raises ValueError if none."""
        if self.fit is None:
            raise Question(self.problem)
        return self.t[self.fit.used], self.y[self.fit.used]

    def samples(self, name: str) -> tuple[Floats, Floats]:
        """The whole of a column against its clock. An angle is unwrapped."""
        t, y = self.columns[self.clock_of(name)], self.columns[name]
        rows = np.flatnonzero(np.isfinite(t) & np.isfinite(y))
        rows = rows[np.argsort(t[rows], kind="stable")]
        unit = spelled_plainly(self.unit(name))
        is_angle = unit in ("rad", "deg") or (not unit and ANGLE_NAME.search(name))
        return t[rows], _unwrapped(y[rows]) if is_angle else y[rows]

    def clock_of(self, name: str) -> str:
        """The nearest clock to the left, since runs that stand side by side each have their own."""
        clocks = [clock for clock in self.clocks if TIME_NAME.search(clock)] or self.clocks
        order = list(self.columns)
        earlier = [clock for clock in clocks if order.index(clock) < order.index(name)]
        return self._given_time or (earlier[-1] if earlier else clocks[0])

    def unit(self, name: str) -> str:
        """As the file gives it, or "" if it does not."""
        known = SECONDS if name in [*self.clocks, self._given_time] else RADIANS
        return str(self.units.get(name) or unit_in(name, known))

    def label(self, name: str) -> str:
        return f"{name} ({self.units[name]})" if self.units.get(name) else name

    def __repr__(self) -> str:
        rival = "\nA rival in {!r} has the period {:.3g}.".format(*self.rival) if self.rival else ""
        return f"{self.signal!r} against {self.time!r}\n{self.fit or self.problem}{rival}"

    def _numeric_columns(self, table: pd.DataFrame) -> dict[str, Floats]:
        columns = {}
        for name, column in table.items():
            if column.dtype.kind in "mM":
                column, self.units[str(name)] = (column - column.min()).dt.total_seconds(), "s"
            if column.dtype.kind in "iuf" and column.notna().any():
                columns[str(name)] = column.to_numpy(float, na_value=np.nan)
        if not columns:
            raise Question(f"None of the columns holds numbers: {list(table.columns)}.")
        return columns

    def _named(self, name: Hashable, role: str) -> str:
        if str(name) not in self.columns:
            names = get_close_matches(str(name), self.columns, n=MOST_TRIED, cutoff=0)
            raise Question(
                f"No column of numbers is called {name!r}. "
                f"For the {role}, copy one of these, with its quotes: {str(names)[1:-1]}."
            )
        return str(name)

    def _cut(self, name: str) -> tuple[Floats, Floats]:
        t, y = self.samples(name)
        inside = (t >= self.start) & (t <= self.end)
        return t[inside], y[inside]

    def _fitted(self, name: str) -> OscillationFit | None:
        (t, y), times = self._cut(name), self.samples(name)[0]
        try:
            return fit_oscillation(t, y)
        except ValueError as error:
            self._problems[name] = str(error)
        if len(times) and not len(t):
            self._problems[name] = (
                f"No samples lie between the start and the end. "
                f"{self.clock_of(name)!r} runs from {times[0]:.12g} to {times[-1]:.12g}."
            )
        return None

    def _first_swings(self, names: list[str]) -> dict[str, OscillationFit]:
        """Those of the first run that has any."""
        for clock in dict.fromkeys(map(self.clock_of, names)):
            run = [name for name in names if self.clock_of(name) == clock][:MOST_TRIED]
            if fits := {name: fit for name in run if (fit := self._fitted(name))}:
                return fits
        return {}

    def _choose(self, fits: dict[str, OscillationFit]) -> tuple[str, tuple[str, float] | None]:
        """The column with the best score, and any that comes near with another period."""
        scores = {}
        for name, fit in fits.items():  # a height counts as a share of the widest range in its unit
            alike = [other for other in fits if self.unit(other) == self.unit(name)]
            scores[name] = fit.score / max(np.ptp(self._cut(other)[1]) for other in alike)
        ranked = sorted(fits, key=lambda name: -scores[name])
        first = next(name for name in fits if scores[name] >= TIE * scores[ranked[0]])
        best = next(name for name in ranked if self.unit(name) == self.unit(first))
        # A sensor along a pendulum's string, or a magnitude, sees two beats in every swing.
        clear = [name for name in ranked if scores[name] > RIVAL**2 * scores[best]]
        best = next((n for n in clear if abs(fits[best].omega / fits[n].omega - 2) < SAME), best)
        # Axes that share one swing differ in height, and the tallest shows most of it.
        axes = [name for name in clear if self.unit(name) == self.unit(best)]
        axes = [name for name in axes if abs(fits[name].omega / fits[best].omega - 1) < SAME]
        best = max(axes, key=lambda name: fits[name].c)
        near = [name for name in ranked if scores[name] > RIVAL * scores[best]]
        rivals = [name for name in near if not is_overtone(fits[name].omega, fits[best].omega)]
        return best, (rivals[0], fits[rivals[0]].period) if rivals else None


def _limit(value: float | None, name: str, default: float) -> float:
    try:
        return default if value is None else float(value)
    except (TypeError, ValueError):
        raise Question(f"The {name} must be a number on the time axis, not {value!r}.") from None


def _unwrapped(angles: Floats) -> Floats:
    """Without the jumps, as from 359° to 0°, that cross most of its range again and again."""
    for wrap in np.pi, 2 * np.pi, 180, 360:  # an arctangent wraps at half a turn
        if np.sum(abs(np.diff(angles)) > 0.75 * wrap) > 2 and np.ptp(angles) < 1.01 * wrap:
            return np.unwrap(angles, period=wrap)
    return angles


def _is_clock(name: str, values: Floats) -> bool:
    """It runs one way from end to end, with few steps back. A column named as a time needs less."""
    values = values[np.isfinite(values)]
    steps = np.sign(np.diff(values))
    one_way = abs(steps.sum()) > 0.8 * np.count_nonzero(steps) > 4
    end_to_end = abs(values[-1] - values[0]) > 0.9 * np.ptp(values)
    return bool(one_way and (end_to_end or TIME_NAME.search(name)))
