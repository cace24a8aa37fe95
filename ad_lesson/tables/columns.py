"""From columns of cells to numbers, times and text. Whatever could be read two ways is refused."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from .cells import is_gap, is_number, kind_of, parse_number
from .question import DECIMAL_MARKS, Question, ask
from .times import are_labels, count_on, is_stopwatch, to_times


class Converted(NamedTuple):
    values: pd.Series
    symbol: str  # such as $ or %, if one stood in the cells
    orders: list[str]  # the orders of day, month and year that the cells leave open


def convert(
    column: pd.Series, decimal: str | None, orders: list[str], clock: str | None
) -> Converted:
    if column.dtype.kind in "iuf":
        return Converted(column.astype(float), "", orders)
    if column.dtype.kind == "M":
        column = column.dt.tz_convert(None) if column.dt.tz else column
        return Converted(count_on(column, clock), "", orders)
    codes = pd.factorize(column)[0]
    symbol = ""
    filled = np.flatnonzero(codes >= 0)
    kind = kind_of(column.iloc[filled[:: len(filled) // 60 + 1 | 1]])
    # Each different cell is converted once, under the first line that has it.
    cells = column[np.diff(np.maximum.accumulate(codes), prepend=-1) > 0].astype(object)
    if kind == "numbers":
        cells, symbol = _to_numbers(cells, decimal)
    else:
        cells = cells.astype(str).str.strip()
    if kind == "times" and not are_labels(cells.iloc[:1000].tolist()):
        times, orders = to_times(cells[~cells.map(is_gap)], orders, clock)
        if is_stopwatch(cells[times.index[0]]):
            clock = "mm:ss"
        cells = times.reindex(cells.index)
    column = pd.Series(cells.array.take(codes, allow_fill=True), column.index)
    if column.dtype.kind in "mM":
        column = count_on(column, clock)
    return Converted(column, symbol, orders)


def _to_numbers(cells: pd.Series, decimal: str | None) -> tuple[pd.Series, str]:
    """The numbers, and the one symbol that they may carry."""
    values = np.full(len(cells), np.nan)
    symbol = ""
    if decimal == ".":  # pandas does the plain cells
        values[:] = pd.to_numeric(cells, errors="coerce")
    rest = np.flatnonzero(np.isnan(values))
    for row, line, cell in zip(rest, cells.index[rest], cells.to_numpy()[rest]):
        number = parse_number(cell, decimal or ".") if isinstance(cell, str) else (cell, "")
        if number and (not symbol or number[1] in ("", symbol)):
            if decimal is None and isinstance(cell, str) and ("." in cell or "," in cell):
                raise ask(f"Line {line} has the number {cell!r}.", DECIMAL_MARKS)
            values[row] = number[0]
            symbol = symbol or number[1]
        elif not is_gap(cell):
            form = f" in {symbol}" if number else f" with the decimal mark {decimal!r}"
            raise Question(
                f"Line {line} has {cell!r} in the column {cells.name!r}, which holds "
                f"numbers{form if is_number(cell) else ''}. Correct that cell, or delete the line. "
                f"If that line holds the column names, pass header_line={line}"
            )
    return pd.Series(values, cells.index), symbol
