"""From columns of cells to numbers, times and text. Whatever could be read two ways is refused."""

import re
from collections.abc import Iterable
from itertools import chain
from typing import Literal

import numpy as np
import pandas as pd

from .cells import Cell, decimal_mark, is_gap, is_number, parse_number
from .times import MONTH_NUMBER, are_labels, is_time, run_past_midnight, to_times

CELLS_INSPECTED = 60


def kind_of(cells: Iterable[Cell]) -> Literal["numbers", "times", "text"]:
    """What at least half of the cells are, gaps aside."""
    filled = [cell for cell in cells if not is_gap(cell)]
    texts = [str(cell).strip() for cell in filled]
    if 2 * sum(map(is_number, filled)) >= len(filled):
        months = all(re.fullmatch(r"(0[1-9]|1[0-2])\.(19|20)\d\d", str(cell)) for cell in filled)
        return "times" if months and any(text[0] == "0" for text in texts) else "numbers"
    return "times" if 2 * sum(map(is_time, texts)) >= len(filled) else "text"


def convert_columns(
    columns: dict[str, pd.Series], decimal: str | None, orders: list[str]
) -> tuple[dict[str, pd.Series], dict[str, str]]:
    """The converted columns, and the units that stood in their cells."""
    converted, numbers, units = {}, {}, {}
    for name, column in columns.items():
        if column.dtype.kind in "iuf":
            converted[name] = column.astype(float)
            continue
        if column.dtype.kind == "M":
            converted[name] = column.dt.tz_convert(None) if column.dt.tz else column
            continue
        cells = column.dropna().rename(name).astype(object)
        sample = cells.iloc[:: len(cells) // CELLS_INSPECTED + 1 | 1].tolist()
        kind = kind_of(sample)
        if kind == "text" and (unit := _shared_unit(sample)):
            kind, units[name] = "numbers", unit
            cells = cells.astype(str).str.strip().str.removesuffix(" " + unit)
        if kind == "numbers":
            numbers[name] = cells
            continue
        # Each different cell is converted once, under the first line that has it.
        codes, _ = pd.factorize(cells)
        different = cells[np.diff(np.maximum.accumulate(codes), prepend=-1) > 0]
        different = different.astype(str).str.strip()
        if kind == "times" and not are_labels(different.iloc[:1000].tolist()):
            gaps = different.map(is_gap).astype(bool)
            different = to_times(different[~gaps], orders).reindex(different.index)
        converted[name] = different.iloc[codes].set_axis(cells.index)
        if different.dtype.kind == "m":
            converted[name] = run_past_midnight(converted[name])
    decimal = decimal or decimal_mark(chain(*numbers.values()))
    for name, cells in numbers.items():
        converted[name], symbol = _to_numbers(cells, decimal)
        if symbol:
            units[name] = symbol
    return {name: converted[name] for name in columns}, units


def _shared_unit(cells: list[Cell]) -> str:
    """The "kg" of cells such as "3.5 kg", if all of them have it."""
    parts = [str(cell).strip().rpartition(" ") for cell in cells if not is_gap(cell)]
    unit = parts[0][2]
    shared = all(is_number(number) and word == unit for number, _, word in parts)
    return unit if shared and unit.lower() not in MONTH_NUMBER else ""


def _to_numbers(cells: pd.Series, decimal: str | None) -> tuple[pd.Series, str]:
    """The numbers, and the one symbol that they may carry."""
    values, symbol = np.full(len(cells), np.nan), ""
    if decimal == ".":  # pandas does the plain cells
        values[:] = pd.to_numeric(cells, errors="coerce")
    rest = np.flatnonzero(np.isnan(values))
    for row, cell in zip(rest, cells.to_numpy()[rest]):
        if not isinstance(cell, str):
            values[row] = cell
            continue
        number = parse_number(cell, decimal or ".")
        if number and (not symbol or number[1] in ("", symbol)):
            if decimal is None and ("." in cell or "," in cell):
                raise ValueError(
                    f"Line {cells.index[row]} has {cell!r}, and no cell shows whether that marks "
                    "decimals or thousands. Name the decimal mark: decimal=',' or decimal='.'."
                )
            values[row], symbol = number[0], symbol or number[1]
        elif not is_gap(cell):
            form = f" in {symbol}" if number else f" with the decimal mark {decimal!r}"
            raise ValueError(
                f"Line {cells.index[row]} has {cell!r} in the column {cells.name!r}, which holds "
                f"numbers{form if is_number(cell) else ''}. Correct or empty that cell, or delete "
                "the line."
            )
    return pd.Series(values, cells.index), symbol
