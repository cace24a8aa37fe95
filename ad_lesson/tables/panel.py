"""Check and order a table for synthetic control: a time, the changed unit, and the other units."""

import os
import re
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .reader import read_numbered
from .times import MONTH_NAME, MONTH_NUMBER, ORDERED, readings

FEWEST_BEFORE = 4  # three rows to fit, and one to hold out
COUNTER = re.compile(rf"\d+|(?<![a-z])(?:{MONTH_NAME})(?![a-z])")


class Panel(NamedTuple):
    changed: pd.Series
    others: pd.DataFrame
    before: NDArray[np.bool_]  # for each row, whether it is from before the change


def read_panel(path: str | os.PathLike[str], change_at: object, **options: Any) -> Panel:
    """The file's rows in order of time, split at `change_at`. `options` are read_table's.

    It prints what it found. A fault raises a ValueError that gives its place in the file.
    """
    table = read_numbered(path, **options)
    places = {name: _place(name, position) for name, position in table.attrs["positions"].items()}
    if table.columns[0] == "column 1" and table.shape[1] > 1 and table.dtypes.iloc[1].kind != "f":
        print(f"Left out {places['column 1']}, which has no name and stands before the times.")
        table = table.iloc[:, 1:]
    times, units = table.iloc[:, 0], table.iloc[:, 1:]
    _check_times(times, places)
    units = _usable_columns(units, places)
    _check_rows(units, places)

    times = _in_order(times)
    before = _is_before(times, change_at)
    if before.sum() < FEWEST_BEFORE or before.all():
        raise ValueError(
            f"The change at {change_at!r} has {before.sum()} rows before it, and {sum(~before)} "
            f"from it on. At least {FEWEST_BEFORE} and 1 are needed. The times run {_span(times)}."
        )
    print(f"Changed: {units.columns[0]}, compared with {units.shape[1] - 1} others")
    for name, rows in ("Before", times[before]), ("After", times[~before]):
        print(f"{name} the change: {len(rows)} row{'s' * (len(rows) > 1)}, {_span(rows)}")
    units = units.loc[times.index].set_axis(pd.Index(times))
    units.attrs = {}
    return Panel(units.iloc[:, 0], units.iloc[:, 1:], before)


def _place(name: str, position: int) -> str:
    letters = ""
    while position >= 0:
        letters, position = chr(ord("A") + position % 26) + letters, position // 26 - 1
    return f"column {letters} ({name!r})"


def _shown(time: object) -> str:
    text = f"{time:.15g}" if isinstance(time, float) else str(time)
    return text.removesuffix(" 00:00:00") if isinstance(time, pd.Timestamp) else text


def _span(times: pd.Series) -> str:
    return f"from {_shown(times.iloc[0])} to {_shown(times.iloc[-1])}"


def _check_times(times: pd.Series, places: dict[str, str]) -> None:
    if times.isna().any():
        raise ValueError(
            f"Line {times.isna().idxmax()} has no time in {places[times.name]}. If it is a row of "
            "totals, delete it. If not, fill in its time."
        )
    if times.duplicated().any():
        line = times.duplicated().idxmax()
        raise ValueError(
            f"Lines {(times == times[line]).idxmax()} and {line} both have {_shown(times[line])} "
            f"in {places[times.name]}. That column needs a different time in each row, so add the "
            "year if it is missing. Each shop, state or other unit needs a column of its own."
        )


def _usable_columns(units: pd.DataFrame, places: dict[str, str]) -> pd.DataFrame:
    reasons = {
        name: "holds no numbers"
        for name, column in units.items()
        if column.dtype.kind != "f" or column.isna().all()
    }
    units = units.drop(columns=list(reasons))
    for total in _find_totals(units):  # it contains the changed unit, and would hide the effect
        reasons[total] = "is the total or the mean of the others"
        units = units.drop(columns=total)
    for name, reason in reasons.items():
        print(f"Left out {places[name]}, which {reason}.")
    if units.shape[1] < 3:
        raise ValueError(
            "After the times, the table needs a column of numbers for the changed unit, and at "
            f"least two more to compare it with. It has {list(units.columns)}."
        )
    return units


def _find_totals(table: pd.DataFrame) -> pd.Index:
    """The columns that are the sum of those before or after them, or end the table as a mean."""
    cells = table.fillna(0).to_numpy()
    # Each cell may be off by half of the last decimal place that the file shows.
    decimals = next((n for n in range(12) if np.array_equal(cells, cells.round(n))), 12)
    rounding = 10.0**-decimals / 2 + 1e-12 * np.abs(cells).max(initial=0)

    def agree(total: NDArray[np.float64], expected: NDArray[np.float64], terms: int) -> bool:
        telling = np.abs(total).max() > 50 * terms * rounding  # small counts agree by chance
        return bool(telling and np.abs(total - expected).max() <= terms * rounding)

    sums, last = cells.cumsum(axis=1), table.shape[1] - 1
    found = [i for i in range(3, last + 1) if agree(cells[:, i], sums[:, i - 1], i + 1)]
    if last >= 3 and agree(cells[:, 0], sums[:, last] - cells[:, 0], last + 1):
        found.append(0)
    count = min(found, default=last) or last
    if last >= 3 and agree(cells[:, last], sums[:, count - 1] / count, 2):
        found.append(last)
    return table.columns[sorted(set(found))]


def _check_rows(units: pd.DataFrame, places: dict[str, str]) -> None:
    if (gaps := np.argwhere(~np.isfinite(units.to_numpy()))).size:
        row, column = gaps[0]
        raise ValueError(
            f"Line {units.index[row]} has no number in {places[units.columns[column]]}. Fill in "
            "that cell, or delete its line or its column."
            + f" There are {len(gaps)} such cells."
            * (len(gaps) > 1)
        )
    if len(lines := _find_totals(units.T)):
        raise ValueError(f"Line {lines[0]} is the total or the mean of the others. Delete it.")


def _in_order(times: pd.Series) -> pd.Series:
    """Earliest first. Dates and years are sorted; the file must have its other times in order."""
    if times.dtype.kind in "mM" or (times.dtype.kind == "f" and times.min() > 1000):
        return times.sort_values()
    counts: list[tuple[float, ...]]
    counts = [(time,) for time in times] if times.dtype.kind == "f" else _counts_in_labels(times)
    for step in 1, -1:
        if _counts_up(counts[::step]):
            return times.iloc[::step]
    rises = [a < b for a, b in pairwise(counts)]
    if len(counts[0]) == 1:  # sorting is safe, unless these are weeks or months of two years
        shuffled = 1 < sum(rises) < len(rises) - 1
        if max(counts)[0] > 53 or (shuffled and np.ptp(counts) == len(rises)):
            return times.iloc[np.argsort(np.ravel(counts))]
    line = times.index[1 + rises.index(2 * sum(rises) < len(rises))]
    raise ValueError(
        f"Line {line} has {_shown(times[line])}, which is out of order. Sort the rows by time, or "
        "write the times as dates, such as 2024-03-01."
    )


def _counts_in_labels(labels: pd.Series) -> list[tuple[float, ...]]:
    """The numbers in each, years and months first: (27,) for "Week 27", (3, 5) for "5 Mar"."""
    lower = labels.str.lower()
    forms = lower.map(lambda label: "".join(COUNTER.sub("#", label).split()))
    if (odd := (forms != forms.mode()[0]) | ~forms.str.contains("#")).any():
        raise ValueError(
            f"Line {odd.idxmax()} has {labels[odd.idxmax()]!r} in the first column, which cannot "
            "be placed in time. If it is a row of totals, delete it. If not, write the times as "
            "numbers or as dates, such as 2024-03-01."
        )
    counts = []
    for label in lower:
        parts = COUNTER.findall(label)
        parts.sort(key=lambda part: 1 if part in MONTH_NUMBER else 0 if len(part) == 4 else 2)
        counts.append(tuple(float(MONTH_NUMBER.get(part, part)) for part in parts))
    return counts


def _counts_up(counts: list[tuple[float, ...]]) -> bool:
    """Whether each is later than the last, perhaps after one new year: 51, 52, 1, 2."""
    falls = [(a[0], b[0]) for a, b in pairwise(counts) if a >= b]
    return not falls or (falls in ([(12, 1)], [(52, 1)], [(53, 1)]) and counts[-1] < counts[0])


def _is_before(times: pd.Series, change_at: object) -> NDArray[np.bool_]:
    text = _shown(change_at).strip()
    starts: list[Any] = []
    if times.dtype.kind in "mM":
        cell = pd.Series([text + "-01-01" * text.isdecimal()])  # a year starts on 1 January
        found = [each for each in readings(cell, list(ORDERED)).values() if each.notna().all()]
        starts = list({each[0] for each in found if each.dtype.kind == times.dtype.kind})
        if len(starts) > 1:
            starts = [start for start in starts if (times == start).any()]
        if len(starts) == 1:
            return (times < starts[0]).to_numpy()
    else:
        labels = [_shown(time).casefold() for time in times]
        starts = [i for i, label in enumerate(labels) if text.casefold() == label]
        starts = starts or [i for i, label in enumerate(labels) if COUNTER.findall(label) == [text]]
        if len(starts) == 1:
            return np.arange(len(times)) < starts[0]
        if times.dtype.kind == "f" and isinstance(change_at, int | float):
            if times.is_monotonic_increasing:
                return (times < change_at).to_numpy()
    example = _shown(times.iloc[len(times) // 2])
    raise ValueError(
        f"Cannot place the change at {change_at!r} among the times, which run {_span(times)}. "
        f"Write the first time after the change in that way, such as {example!r}."
    )
