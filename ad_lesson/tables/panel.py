"""Check and order a table for synthetic control: a time, the changed unit, and the other units."""

import os
import re
from itertools import pairwise, product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .question import ask
from .reader import read_table
from .times import ORDERED, readings

__all__ = ["read_panel"]

FEWEST_BEFORE = 4  # three rows to fit, and one to hold out
STEPS = {"oldest first": 1, "newest first": -1}  # the values of `order`, for times that do not sort


class Panel(NamedTuple):
    changed: pd.Series
    others: pd.DataFrame
    before: NDArray[np.bool_]  # for each row, whether it is from before the change


def read_panel(
    path: str | os.PathLike[str], change_at: object, order: str | None = None, **options: Any
) -> Panel:
    """The file's rows in order of time, split at `change_at`. `options` are read_table's."""
    table = read_table(path, line_numbers=True, **options)
    if table.columns[0] == "column 1" and table.dtypes.iloc[1:2].ne(float).any():
        table = table.iloc[:, 1:]  # row numbers, as pandas saves them
    times = table.iloc[:, 0]
    units = _usable_columns(table.iloc[:, 1:])
    _check_rows(times, units)
    times = _in_order(times, order)
    before = _is_before(times, _shown(change_at).strip())
    if before.sum() < FEWEST_BEFORE or before.all():
        needs = f"At least {FEWEST_BEFORE} rows must come before {change_at!r}, and one from it on."
        raise ValueError(f"{needs} The times run {_span(times)}.")
    print(f"Changed: {units.columns[0]}, compared with {units.shape[1] - 1} others")
    for name, rows in ("Before", times[before]), ("After", times[~before]):
        print(f"{name} the change: {len(rows)} row{'s' if len(rows) > 1 else ''}, {_span(rows)}")
    units = units.loc[times.index].set_axis(pd.Index(times))
    return Panel(units.iloc[:, 0], units.iloc[:, 1:], before)


def _shown(time: object) -> str:
    text = f"{time:.15g}" if isinstance(time, float) else str(time)
    return text.removesuffix(" 00:00:00") if isinstance(time, pd.Timestamp) else text


def _span(times: pd.Series) -> str:
    return f"from {_shown(times.iloc[0])} to {_shown(times.iloc[-1])}"


def _usable_columns(table: pd.DataFrame) -> pd.DataFrame:
    units = table.select_dtypes(float).dropna(axis=1, how="all")
    while (total := _find_total(units)) is not None:  # it would hide the effect
        units = units.drop(columns=total)
    if left_out := [name for name in table if name not in units]:
        print(f"Left out {left_out}: text, or the total or the mean of the other columns.")
    if units.shape[1] < 3:
        raise ValueError(f"At least three columns of numbers are needed, but found {list(units)}.")
    return units


def _find_total(table: pd.DataFrame) -> Any:
    """The first column that is the sum or the mean of three or more others, or None."""
    cells = table.fillna(0).to_numpy()
    # Each cell may be off by half of the last decimal place that the file shows.
    decimals = next((n for n in range(12) if np.array_equal(cells, cells.round(n))), 12)
    rounding = 10.0**-decimals / 2 + 1e-12 * np.abs(cells).max(initial=0)
    sums = cells.cumsum(axis=1)
    for i, last in product(range(table.shape[1]), (False, True)):  # those before it, or all
        n = table.shape[1] - 1 if last else i
        if n < 3:
            continue
        parts = sums[:, -1] - cells[:, i] if last else sums[:, i - 1]
        for scale in 1, n:  # a mean, times the number of its terms, is their sum
            miss = np.abs(scale * cells[:, i] - parts).max()
            slack = (scale + n) * rounding
            if miss <= slack < np.abs(parts).max() / 50:  # small counts agree by chance
                return table.columns[i]
    return None


def _check_rows(times: pd.Series, units: pd.DataFrame) -> None:
    gaps = pd.concat([times.isna(), ~np.isfinite(units)], axis=1).stack()
    if gaps.any():
        line, name = gaps.idxmax()
        raise ValueError(f"Line {line} has a gap in {name!r}. Fill it in, or delete the line.")
    if repeats := list(times.index[times.duplicated()]):
        raise ValueError(f"Line {repeats[0]} repeats a time. Add the year, or merge the rows.")
    for rows in units, units[::-1]:
        if (line := _find_total(rows.T)) == rows.index[-1]:
            raise ValueError(f"Line {line} is the total or the mean of the others. Delete it.")


def _in_order(times: pd.Series, order: str | None) -> pd.Series:
    """Dates and years are sorted. Other times keep the file's order, if their numbers rise."""
    if times.dtype.kind in "mM" or (times.dtype.kind == "f" and times.min() > 1000):
        return times.sort_values()
    if order in STEPS:
        return times.iloc[:: STEPS[order]]
    digits = (re.findall(r"\d+", label) for label in times)
    counts = times if times.dtype.kind == "f" else [list(map(int, each)) for each in digits]
    for line, (earlier, later) in zip(times.index[1:], pairwise(counts)):
        if later <= earlier:
            doubt = f"Line {line} has {_shown(times[line])!r}, so the order of the rows is unclear."
            raise ask(doubt, {f"order={each!r}": f"rows sorted {each}" for each in STEPS})
    return times


def _is_before(times: pd.Series, change: str) -> NDArray[np.bool_]:
    if times.dtype.kind in "mM":
        is_year = change.isdecimal()
        cell = pd.Series([f"{change}-01-01" if is_year else change])
        found = readings(cell, list(ORDERED)).values()
        starts = {each[0] for each in found if each.dtype.kind == times.dtype.kind} - {pd.NaT}
        if len(starts := (starts & set(times) or starts)) == 1:
            return (times < starts.pop()).to_numpy()
    else:
        labels = [_shown(time).casefold() for time in times]
        for names in labels, [re.sub(r"^\D+", "", label) for label in labels]:  # "Week 27", or 27
            if names.count(change.casefold()) == 1:
                return np.arange(len(times)) < names.index(change.casefold())
    raise ValueError(f"{change!r} is not one of the times, which run {_span(times)}.")
