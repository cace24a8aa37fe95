"""Cells that hold a number and its unit, such as "0.68s" or "1108 EUR"."""

import re
from collections.abc import Iterable

import pandas as pd

from .cells import Cell, is_gap, is_number
from .times import MONTH_NAME

_WORD = r"[^\W\d_]+"
_POWER = r"\^-?\d|(?<=[ms])[23]"  # s^-1 and m/s2, but not the year in 3Q22
UNIT = rf"°?{_WORD}(?:[/·*]{_WORD})*(?:{_POWER})?\.?"
QUANTITY = re.compile(rf"(?P<number>.*\d)\s*(?P<unit>{UNIT})")
# These follow a number in a label: 1st, 3Q, 9 pm, 5 March.
NOT_A_UNIT = re.compile(rf"st|nd|rd|th|Q|[ap]m|(?i:{MONTH_NAME})\.?|[AP]M")
DECADE = re.compile(r"(?:18|19|20)\d0s")


def split_unit(cell: Cell) -> tuple[Cell, str]:
    """The number, still as text, and its unit. Any other cell comes back whole, with ""."""
    match = QUANTITY.fullmatch(cell.strip()) if isinstance(cell, str) else None
    if not match or NOT_A_UNIT.fullmatch(match["unit"]) or is_number(cell):
        return cell, ""
    return (match["number"], match["unit"]) if is_number(match["number"]) else (cell, "")


def has_unit(cell: Cell) -> bool:
    return bool(split_unit(cell)[1])


def all_have_units(cells: Iterable[Cell]) -> bool:
    """Whether every filled cell has a unit. They need not have the same one."""
    filled = [cell for cell in cells if not is_gap(cell)]
    are_decades = all(DECADE.fullmatch(str(cell)) for cell in filled)
    return all(map(has_unit, filled)) and not are_decades


def without_unit(column: pd.Series) -> tuple[pd.Series, str]:
    """The bare numbers and their unit, if all cells share it. Otherwise the column as it is.

    One cell with another unit, or with none, keeps it as text: 950 and 1.2k must not be merged.
    """
    parts = {cell: split_unit(cell) for cell in column.dropna().unique() if not is_gap(cell)}
    units = {unit for _, unit in parts.values()}
    if len(units) != 1 or "" in units:
        return column, ""
    return column.map({cell: number for cell, (number, _) in parts.items()}), units.pop()
