"""`read_table`: check the file, find its table, and convert the columns."""

import os
import re
from pathlib import Path

import pandas as pd

from .cells import is_word
from .columns import convert_columns
from .files import read_body
from .layout import Layout
from .times import date_orders

RULE = re.compile(r"[-_=*`~]{3,}")  # a line drawn under the table


def read_table(
    path: str | os.PathLike[str],
    *,
    encoding: str = "utf-8",
    decimal: str | None = None,
    dayfirst: bool | None = None,
    yearfirst: bool | None = None,
    header_line: int | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """The table in a text file or a workbook, with numbers as floats and empty cells as NaN.

    A file that could be read in two ways raises a ValueError, which names the argument that
    settles it. The lines around the table are kept in `.attrs["notes"]`, and the columns'
    units in `.attrs["units"]`.
    """
    table = read_numbered(path, encoding, decimal, dayfirst, yearfirst, header_line, sheet)
    table.index = pd.RangeIndex(len(table))
    del table.attrs["positions"]
    return table


def read_numbered(
    path: str | os.PathLike[str],
    encoding: str = "utf-8",
    decimal: str | None = None,
    dayfirst: bool | None = None,
    yearfirst: bool | None = None,
    header_line: int | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """The table, indexed by line number. `.attrs["positions"]` says where each column stood."""
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', but is {decimal!r}.")
    if header_line is not None and (header_line < 0 or header_line % 1):
        raise ValueError(f"header_line is {header_line}. It counts from 1, and 0 means no names.")
    body, layout, decimal = read_body(
        Path(path).expanduser(), encoding, decimal, header_line, sheet
    )
    body = _without_footnotes(body, layout)
    if body.empty:
        raise ValueError("There are no data below the column names.")
    names = _column_names(body, layout)
    columns = {name: body[position] for position, name in names.items()}
    converted, units = convert_columns(columns, decimal, date_orders(dayfirst, yearfirst))
    table = pd.DataFrame(converted, index=body.index, copy=False)
    table.attrs = {
        "notes": layout.notes,
        "units": {names[i]: unit for i, unit in layout.units.items() if i in names} | units,
        "positions": {name: layout.margin + i for i, name in names.items()},
    }
    return table


def _without_footnotes(body: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    """Move the words below the table to the notes, and drop the empty rows."""
    filled = body.notna().to_numpy().any(axis=1)
    end = len(body)
    for row in filled.nonzero()[0][::-1]:
        cells = body.iloc[row].dropna()
        first, lone, apart = str(cells.iloc[0]), len(cells) == 1, row > 0 and not filled[row - 1]
        if lone and RULE.fullmatch(first):
            end = row
        elif not all(map(is_word, [first, *cells[cells.index.isin(layout.values)]])):
            break
        elif cells.index[0] in layout.values:
            end = row if lone or apart else end
        elif lone and apart and ":" in first:  # "Source: …", where "Fiji" would be a row of gaps
            end = row
    for _, cells in body.iloc[end:][filled[end:]].iterrows():
        layout.notes.append(" ".join(map(str, cells.dropna())))
    body, filled = body.iloc[:end], filled[:end]
    return body if filled.all() else body[filled]


def _column_names(body: pd.DataFrame, layout: Layout) -> dict[int, str]:
    """A name for the position of each column that has a name or data."""
    names: dict[int, str] = {}
    taken = set()
    for position in body:
        name = layout.names[position] if position < len(layout.names) else ""
        if not name and body[position].isna().all():
            continue
        if position >= layout.width:
            line = body[position].first_valid_index()
            hint = f" If that line holds the names, pass header_line={line}."
            raise ValueError(
                f"Line {line} has more cells than the table has columns. Give every column a name, "
                "or delete the extra cells. If the numbers have decimal commas, save the file with "
                "semicolons between the columns." + (hint if line == layout.start else "")
            )
        unique = name = name or f"column {position + 1}"
        copies = 0
        while unique in taken:  # x, x.1, x.2, as pandas has them
            copies += 1
            unique = f"{name}.{copies}"
        names[position] = unique
        taken.add(unique)
    return names
