"""Check and order a table for synthetic control: a time, the changed unit, and the other units."""

import os
from collections import Counter
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .cells import is_gap
from .panel_times import STEPS, before_date, before_label, in_order, refuse_arithmetic, shown, span
from .question import Question
from .reader import read_table
from .units import split_unit

__all__ = ["read_panel"]

FEWEST_BEFORE = 4  # three rows to fit, and one to hold out


class Panel(NamedTuple):
    changed: pd.Series
    others: pd.DataFrame
    before: NDArray[np.bool_]  # for each row, whether it is from before the change


def read_panel(
    path: str | os.PathLike[str], change_at: object, order: str | None = None, **options: Any
) -> Panel:
    """The file's rows in order of time, split at `change_at`. `options` are read_table's."""
    if order not in (None, *STEPS):
        raise Question(f"order must be one of {list(STEPS)}.")
    table = read_table(path, line_numbers=True, **options)
    if _begins_with_row_numbers(table):
        table = table.iloc[:, 1:]
    times = table.iloc[:, 0]
    units = _usable_columns(table.iloc[:, 1:])
    _check_rows(times, units)
    times = in_order(times, order)
    refuse_arithmetic(times, change_at)
    change = shown(change_at).strip()
    if times.dtype.kind in "mM":
        before = before_date(times, change, table.attrs["date_orders"].get(times.name, []))
    else:
        before = before_label(times, change, table.attrs["units"].get(times.name, ""))
    if before.sum() < FEWEST_BEFORE or before.all():
        needs = f"At least {FEWEST_BEFORE} rows must come before {change_at!r}, and one from it on."
        raise Question(f"{needs} The times run {span(times)}.")
    print(f"Changed: {units.columns[0]}, compared with {units.shape[1] - 1} others")
    _report_mixed_units(units, table.attrs["units"])
    for name, rows in ("Before", times[before]), ("After", times[~before]):
        print(f"{name} the change: {len(rows)} row{'s' if len(rows) > 1 else ''}, {span(rows)}")
    units = units.loc[times.index].set_axis(pd.Index(times))
    return Panel(units.iloc[:, 0], units.iloc[:, 1:], before)


def _begins_with_row_numbers(table: pd.DataFrame) -> bool:
    """pandas saves them with no name, in front of the times."""
    is_float = [dtype.kind == "f" for dtype in table.dtypes]
    return table.columns[0] == "column 1" and is_float[:2] == [True, False]


def _usable_columns(table: pd.DataFrame) -> pd.DataFrame:
    units = table.select_dtypes(float).dropna(axis=1, how="all")
    while (total := _find_total(units)) is not None:  # it would hide the effect
        units = units.drop(columns=total)
    left_out = [name for name in table if name not in units]
    if left_out and left_out[0] == table.columns[0]:  # the next one must not take its place
        raise Question(
            f"The changed one is {left_out[0]!r}, as it follows the times. But "
            f"{_why_unusable(table.iloc[:, 0])}, or put the changed one in its place."
        )
    if left_out:
        print(f"Left out {left_out}: text, or the total or the mean of the other columns.")
    if units.shape[1] < 3:
        raise Question(f"At least three columns of numbers are needed, but found {list(units)}.")
    return units


def _why_unusable(column: pd.Series) -> str:
    """The cause, and the fix."""
    cells = column.dropna()
    if cells.empty:
        return "it is empty. Fill it in"
    if column.dtype.kind == "f":
        return "it is the total or the mean of the other columns. Delete it"
    units = {line: split_unit(cell)[1] for line, cell in cells.items() if not is_gap(cell)}
    usual = max(counts := Counter(units.values()), key=counts.__getitem__, default="")
    line = next((line for line in units if units[line] != usual), cells.index[0])
    return f"line {line} has {shown(cells[line])!r}. Give it numbers only, all in one unit"


def _report_mixed_units(table: pd.DataFrame, units: dict[str, str]) -> None:
    examples: dict[str, str] = {}  # the first column in each unit
    for name in table.columns.intersection(list(units), sort=False):
        examples.setdefault(units[name], name)
    if len(examples) > 1:
        listed = ", ".join(f"{name!r} is in {unit}" for unit, name in examples.items())
        print(f"The units differ, and nothing was converted: {listed}.")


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
        raise Question(f"Line {line} has a gap in {name!r}. Fill it in, or delete the line.")
    if repeats := list(times.index[times.duplicated()]):
        raise Question(
            f"Line {repeats[0]} repeats a time, {shown(times[repeats[0]])!r}. "
            "Add the year or the month in that same column, or merge the rows."
        )
    for rows in units, units[::-1]:
        if (line := _find_total(rows.T)) == rows.index[-1]:
            raise Question(f"Line {line} is the total or the mean of the others. Delete it.")
