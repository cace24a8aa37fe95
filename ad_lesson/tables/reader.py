"""`read_table`: check the file, find its table, and convert the columns."""

import csv
import os
from itertools import chain, count
from pathlib import Path

import pandas as pd

from .cells import RULE, decimal_mark, is_value, is_word
from .columns import convert
from .layout import Layout
from .question import ENCODINGS, ask
from .text import TOO_WIDE, read_text
from .times import CLOCKS, date_orders
from .workbook import WORKBOOKS, check_size, read_sheet


def read_table(
    path: str | os.PathLike[str],
    *,
    encoding: str = "utf-8-sig",
    decimal: str | None = None,
    dayfirst: bool | None = None,
    yearfirst: bool | None = None,
    clock: str | None = None,
    header_line: int | None = None,
    sheet: str | None = None,
    line_numbers: bool = False,
) -> pd.DataFrame:
    """The table in a text file or a workbook, with numbers as floats and empty cells as NaN.

    A file that could be read in two ways raises a Question, which names the argument that
    settles it. The lines around the table are kept in `.attrs["notes"]`, and the columns'
    units in `.attrs["units"]`. With `line_numbers`, the index is each row's line in the file.
    """
    if decimal not in (None, ".", ",") or clock not in (None, *CLOCKS):
        raise ValueError(f"decimal must be '.' or ',', and clock one of {list(CLOCKS)}.")
    if not (path := Path(path).expanduser()).is_file():
        raise FileNotFoundError(f"There is no file {path.resolve()}. Put it beside the notebook.")
    check_size(path)
    if path.suffix.lower() in WORKBOOKS:
        body, layout = read_sheet(path, sheet, header_line)
    else:
        try:
            with path.open(encoding=encoding) as file:
                body, layout, decimal = read_text(file, decimal, header_line)
        except UnicodeError:
            others = {f"encoding={e!r}": ENCODINGS[e] for e in ENCODINGS if e != encoding}
            raise ask(f"Which encoding does {path.name} have?", others) from None
        except csv.Error:
            raise ValueError('A " near the top is left open. Close it or delete it.') from None
    body = _without_footnotes(body, layout)
    numbers = (body[i] for i in body if layout.kinds.get(i, "numbers") == "numbers")
    decimal = decimal or decimal_mark(chain(*(c.unique() for c in numbers if c.dtype.kind == "O")))
    columns = {}
    units = {}
    orders = date_orders(dayfirst, yearfirst)
    for name, i in _column_names(body, layout).items():
        columns[name], symbol = convert(body[i].rename(name), decimal, orders, clock)
        if unit := symbol or layout.units.get(i):
            units[name] = unit
    table = pd.DataFrame(columns, copy=False)
    table.attrs = {"notes": layout.notes, "units": units}
    return table if line_numbers else table.reset_index(drop=True)


def _without_footnotes(body: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    """Move the words below the table to the notes."""
    end = len(body)
    while end > 1 and _is_footnote(body.iloc[end - 1], layout):
        end -= 1
    layout.notes += [" ".join(map(str, cells.dropna())) for _, cells in body.iloc[end:].iterrows()]
    return body.iloc[:end]


def _is_footnote(cells: pd.Series, layout: Layout) -> bool:
    """In a column of text, "Source: a survey" is a footnote, and "Fiji" begins a row of gaps."""
    row = ["" if pd.isna(cell) else str(cell) for cell in cells]
    is_remark = is_word(row[0]) and (layout.kinds.get(0) != "text" or ":" in row[0])
    return bool(is_remark or RULE.match(row[0])) and not any(map(is_value, row))


def _column_names(body: pd.DataFrame, layout: Layout) -> dict[str, int]:
    """The name and the position of each column that has a name or data."""
    names: dict[str, int] = {}
    for position in body:
        name = layout.names[position] if position < len(layout.names) else ""
        if not name and body[position].isna().all():
            continue
        if position >= len(layout.names):
            raise ValueError(TOO_WIDE.format(body[position].first_valid_index()))
        name = name or f"column {position + 1}"
        copies = chain([name], (f"{name}.{n}" for n in count(1)))  # x, x.1, x.2, as in pandas
        names[next(copy for copy in copies if copy not in names)] = position
    return names
