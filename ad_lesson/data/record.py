"""Find the time, the signal and the free swing in a learner's own table: lessons 10 and 13."""

from collections.abc import Hashable
from difflib import get_close_matches
from itertools import pairwise

import numpy as np
import pandas as pd

from ..checks import Floats, Question
from ..fitting import OscillationFit
from ..fitting.swing.compare import Column
from ..fitting.swing.doubt import COARSE_CLOCK, CoarseClock, Request
from ..fitting.swing.finder import Finder
from ..fitting.swing.questions import MOST_OFFERED, Dialect, answer
from ..fitting.swing.repair import is_glitch, restarts
from ..fitting.swing.suspicion import slower_column
from .columns import (
    MAGNITUDE_NAME,
    is_clock,
    is_reset_clock,
    is_spoilt,
    likeliest,
    sensor_of,
    unwrapped,
    unwrapped_unnamed,
)
from .units import ANGLE_NAME, RADIANS, SECONDS, spelled_plainly, unit_in

ROW_NUMBER = "sample number"  # the clock of a table that has none
MOST_NAMED = 12  # columns, in a message
MOST_COMPARED = 200  # columns. More would take minutes


class Record:
    """One column of a table against its clock, and the oscillation in it.

    `signal` and `time` name columns, and `period` says roughly which rhythm is meant. `.t` and `.y`
    are the samples from `start` to `end`, in the units of the time column, and `.fit` is their
    `fit_oscillation`. Unless the table has just one answer, `.fit` is None and `.problem` asks.
    """

    def __init__(
        self,
        table: pd.DataFrame,
        signal: Hashable = None,
        start: float | None = None,
        end: float | None = None,
        time: Hashable = None,
        period: float | None = None,
    ) -> None:
        if table.index.name or table.index.dtype.kind in "fmM":  # it may be the time
            table = table.reset_index(allow_duplicates=True)
        self.units = dict(table.attrs.get("units", {}))
        self.columns = self._numeric_columns(table)
        self._spoilt = [str(name) for name, column in table.items() if is_spoilt(column)]
        self.clocks = [name for name, values in self.columns.items() if is_clock(name, values)]
        self._given_time = None if time is None else self._named(time, "time")
        first, values = next(iter(self.columns.items()))
        if not self.clocks and len(self.columns) > 1 and is_reset_clock(values):
            self.clocks = [first]
        if not self.clocks and time is None:
            self.columns = {ROW_NUMBER: np.arange(len(table), dtype=float)} | self.columns
            self.clocks = [ROW_NUMBER]
        self._likeliest_clocks = likeliest({name: self.columns[name] for name in self.clocks})
        self.signals = [name for name in self.columns if not self._is_time(name)]
        request = Request(
            signal=None if signal is None else self._named(signal, "signal"),
            start=_number(start, "start"),
            end=_number(end, "end"),
            period=_number(period, "period"),
        )
        if request.period is not None and not request.period > 0:
            raise Question(f"The period must be above 0, not {period!r}.")

        columns = {name: self._column(name) for name in self._moving(request.signal)}
        self.signal = request.signal or next(iter(columns))
        self.fit: OscillationFit | None = None
        self.rival: tuple[str, float] | None = None  # a column that swings half as often
        self.problem = ""
        try:
            self._find(columns, request)
        except Question as question:
            self.problem = str(question)
        self.time = self.clock_of(self.signal)
        self.t, self.y = columns[self.signal].between(request.start, request.end)

    def swing(self) -> tuple[Floats, Floats]:
        """t and y for the free swing alone, in order of time. Raises ValueError if none."""
        if self.fit is None:
            raise Question(self.problem)
        return self.t[self.fit.used], self.y[self.fit.used]

    def samples(self, name: str) -> tuple[Floats, Floats]:
        """The whole of a column against its clock, less blanks and stray times."""
        t = self.columns[self.clock_of(name)]
        y = self.columns[name]
        rows = np.flatnonzero(np.isfinite(t))
        rows = rows[~is_glitch(t[rows]) & np.isfinite(y[rows])]
        rows = rows[np.argsort(t[rows], kind="stable")]
        return t[rows], unwrapped(y[rows]) if self._is_angle(name) else unwrapped_unnamed(y[rows])

    def clock_of(self, name: str) -> str:
        """The nearest clock to the left, since runs that stand side by side each have their own."""
        if self._given_time is not None:
            return self._given_time
        clocks = self._likeliest_clocks
        order = list(self.columns)
        to_the_left = [other for other in order[: order.index(name)] if other in clocks]
        return to_the_left[-1] if to_the_left else clocks[0]

    def unit(self, name: str) -> str:
        """As the file gives it, or "" if it does not."""
        known = SECONDS if self._is_time(name) else RADIANS
        return str(self.units.get(name) or unit_in(name, known))

    def label(self, name: str) -> str:
        return f"{name} ({self.units[name]})" if self.units.get(name) else name

    def __repr__(self) -> str:
        if self.fit is None:
            return self.problem
        lines = [f"{self.signal!r} against {self.time!r}", repr(self.fit)]
        if self.rival:
            lines.append("A rival in {!r} has the period {:.3g}.".format(*self.rival))
        return "\n".join(lines)

    def _find(self, columns: dict[str, Column], request: Request) -> None:
        searched = list(columns) if request.signal is None else [request.signal]
        if len(searched) > MOST_COMPARED:
            raise Question(f"The limit is {MOST_COMPARED} columns. Name one with signal=.")
        for clock in dict.fromkeys(map(self.clock_of, searched)):
            self._refuse_several_runs(clock, request)
        if not any(len(columns[name].between(request.start, request.end)[0]) for name in searched):
            times = self.columns[self.clock_of(self.signal)]
            raise Question(
                f"No samples lie between the start and the end. {self.clock_of(self.signal)!r} "
                f"runs from {np.nanmin(times):.12g} to {np.nanmax(times):.12g}."
            )
        if request.signal is None and self._spoilt:
            raise self._ask_about_text(request)
        if request.signal is None and not self.signals:
            raise Question(f"Only the time holds numbers: {self.clocks}. Check the file.")
        try:
            dialect = Dialect(self._line, self._lines_for_samples)
            signal, fit = answer(Finder(columns), request, dialect)
        except CoarseClock:
            raise self._count_the_rows(request) from None
        self.signal = signal
        self.fit = fit
        if request.signal is not None and len(columns) <= MOST_COMPARED:
            if slower := slower_column(columns, signal, fit):
                self.rival = slower, 2 * fit.period

    def _ask_about_text(self, request: Request) -> Question:
        lines = [f"{self._spoilt[0]!r} mixes numbers with text. To use it, correct its cells."]
        if self.signals:
            lines.append("To go on without it:")
            lines.append(self._line(request, f"my_table.drop(columns={self._spoilt})"))
        return Question("\n".join(lines))

    def _refuse_several_runs(self, clock: str, request: Request) -> None:
        if not (rows := restarts(self.columns[clock])):
            return
        lines = [f"{clock!r} starts again after {rows[0]} rows, as when a file holds several runs."]
        runs = list(pairwise(["", *map(str, rows), ""]))
        for number, (first, last) in enumerate(runs[:MOST_OFFERED], 1):
            lines.append(f"For run {number} of {len(runs)}:")
            lines.append(self._line(request, f"my_table[{first}:{last}]"))
        raise Question("\n".join(lines))

    def _count_the_rows(self, request: Request) -> Question:
        clock = self.clock_of(self.signal)
        times = np.sort(self.columns[clock][np.isfinite(self.columns[clock])])
        # The first and the last stamp may have only some of their rows.
        inner = times[times > times[0]]
        rate = np.sum(inner < inner[-1]) / (np.ptp(inner) or 1)
        table = f"my_table.drop(columns={[*dict.fromkeys([clock, *self.clocks])]})"
        return Question(
            f"{COARSE_CLOCK}\nIf the samples are evenly spaced, count the rows instead. The period "
            f"is then in rows, and one unit of {clock!r} holds about {rate:.5g} of them:\n"
            f"{self._line(Request(request.signal), table, keep_time=False)}"
        )

    def _line(self, request: Request, table: str = "my_table", keep_time: bool = True) -> str:
        """The line that makes this request in a lab."""
        given = request._asdict() | {"time": self._given_time if keep_time else None}
        arguments = [f"{name}={value!r}" for name, value in given.items() if value is not None]
        return f"record = data.Record({', '.join([table, *arguments])})"

    def _lines_for_samples(self, request: Request) -> list[str]:
        return [
            f"my_t, my_y = record.samples({request.signal!r})",
            f"kept = (my_t >= {request.start!r}) & (my_t <= {request.end!r})",
            "my_t, my_y = my_t[kept] - my_t[kept][0], my_y[kept]",
        ]

    def _moving(self, signal: str | None) -> list[str]:
        """The signals that are not constant, and the one that was named."""
        names = [name for name in self.signals if np.nanstd(self.columns[name]) > 0]
        if signal is not None:
            return list(dict.fromkeys([signal, *names]))
        return names or self.signals or list(self.columns)[-1:]

    def _column(self, name: str) -> Column:
        clock = self.clock_of(name)
        return Column(
            *self.samples(name),
            clock_name=clock,
            time_unit="rows" if clock == ROW_NUMBER else self.unit(clock),
            unit=self.unit(name),
            sensor=sensor_of(name),
            is_magnitude=bool(MAGNITUDE_NAME.search(name)),
        )

    def _is_time(self, name: str) -> bool:
        return name in self.clocks or name == self._given_time

    def _is_angle(self, name: str) -> bool:
        unit = spelled_plainly(self.unit(name))
        return unit in ("rad", "deg") if unit else bool(ANGLE_NAME.search(name))

    def _numeric_columns(self, table: pd.DataFrame) -> dict[str, Floats]:
        """Dates and durations become seconds."""
        columns = {}
        for name, column in table.items():
            if column.dtype.kind in "mM":
                column = (column - column.min()).dt.total_seconds()
                self.units[str(name)] = "s"
            if column.dtype.kind in "iuf":
                values = column.to_numpy(float, na_value=np.nan)
                if np.isfinite(values).any():
                    columns[str(name)] = np.where(np.isfinite(values), values, np.nan)
        if not columns:
            raise Question(f"None of the columns holds numbers: {list(table.columns)}.")
        return columns

    def _named(self, name: Hashable, role: str) -> str:
        if str(name) not in self.columns:
            names = get_close_matches(str(name), self.columns, n=MOST_NAMED, cutoff=0)
            raise Question(
                f"No column of numbers is called {name!r}. "
                f"For the {role}, copy one of these, with its quotes: {str(names)[1:-1]}."
            )
        return str(name)


def _number(value: float | None, name: str) -> float | None:
    try:
        return None if value is None else float(value)
    except (TypeError, ValueError):
        raise Question(f"The {name} must be a number on the time axis, not {value!r}.") from None
