"""`read_table`: check the file, find its table, and convert the columns."""

import codecs
import csv
import os
import zipfile
import zlib
from itertools import chain, count
from numbers import Integral
from pathlib import Path

import pandas as pd

from .cells import RULE, decimal_mark, is_value, is_word
from .columns import convert
from .files import WORKBOOKS, table_file
from .layout import Layout
from .question import ENCODINGS, Question, ask
from .settings import settings_as_notes
from .text import TOO_WIDE, read_text
from .times import CLOCKS, date_orders
from .units import has_unit, without_unit
from .workbook import check_size, read_sheet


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
    settles it. Any other refusal is a Question too. The lines around the table are kept in
    `.attrs["notes"]`, and the columns' units in `.attrs["units"]`. With `line_numbers`, the
    index is each row's line in the file.
    """
    _check_options(encoding, decimal, clock, header_line)
    body, layout, decimal = _read_cells(path, encoding, decimal, header_line, sheet)
    body = _without_footnotes(body, layout)
    if layout.settings:
        layout.notes += settings_as_notes(body[layout.settings])
        body = body.drop(columns=layout.settings)
    for i in layout.with_units:
        body[i], unit = without_unit(body[i])
        layout.units[i] = unit or layout.units.get(i, "")
    numbers = (body[i] for i in body if layout.kinds.get(i, "numbers") == "numbers")
    decimal = decimal or decimal_mark(chain(*(c.unique() for c in numbers if c.dtype.kind == "O")))
    columns = {}
    units = {}
    orders_of_dates = {}
    orders = date_orders(dayfirst, yearfirst)
    for name, i in _column_names(body, layout).items():
        columns[name], symbol, fitting = convert(body[i].rename(name), decimal, orders, clock)
        if unit := symbol or layout.units.get(i, ""):
            units[name] = unit
        if columns[name].dtype.kind == "M":
            orders_of_dates[name] = fitting
    table = pd.DataFrame(columns, copy=False)
    table.attrs = {"notes": layout.notes, "units": units, "date_orders": orders_of_dates}
    return table if line_numbers else table.reset_index(drop=True)


def _check_options(
    encoding: str, decimal: str | None, clock: str | None, header_line: int | None
) -> None:
    if decimal not in (None, ".", ",") or clock not in (None, *CLOCKS):
        raise Question(f"decimal must be '.' or ',', and clock one of {list(CLOCKS)}.")
    if header_line is not None and not (isinstance(header_line, Integral) and header_line >= 0):
        raise Question("header_line must be the number of a line, such as 3, or 0 for none.")
    try:
        codecs.lookup(encoding or "utf-8")
    except LookupError:
        raise Question(
            f"There is no encoding {encoding!r}. Try one of {list(ENCODINGS)}."
        ) from None


def _read_cells(
    name: str | os.PathLike[str],
    encoding: str,
    decimal: str | None,
    header_line: int | None,
    sheet: str | None,
) -> tuple[pd.DataFrame, Layout, str | None]:
    """The rows of data, the layout, and the decimal mark if it is known by now."""
    try:
        path = table_file(name)
        check_size(path)
        if path.suffix.lower() in WORKBOOKS:
            return *read_sheet(path, sheet, header_line), decimal
        with path.open(encoding=encoding) as file:
            return read_text(file, decimal, header_line)
    except UnicodeError:
        others = {f"encoding={e!r}": ENCODINGS[e] for e in ENCODINGS if e != encoding}
        raise ask(f"If {Path(name).name} is text, which encoding does it have?", others) from None
    except csv.Error:
        raise Question('A " near the top is left open. Close it or delete it.') from None
    except PermissionError:
        raise Question(f"{name} is locked. Close it in other programs, or save a copy.") from None
    except (zipfile.BadZipFile, zlib.error):
        raise Question(f"{name} is damaged. Export it again.") from None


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
    has_values = any(map(is_value, row)) or any(has_unit(cells[i]) for i in layout.with_units)
    return bool(is_remark or RULE.match(row[0])) and not has_values


def _column_names(body: pd.DataFrame, layout: Layout) -> dict[str, int]:
    """The name and the position of each column that has a name or data."""
    names: dict[str, int] = {}
    for position in body:
        name = layout.names[position] if position < len(layout.names) else ""
        if not name and body[position].isna().all():
            continue
        if position >= len(layout.names):
            raise Question(TOO_WIDE.format(body[position].first_valid_index()))
        name = name or f"column {position + 1}"
        copies = chain([name], (f"{name}.{n}" for n in count(1)))  # x, x.1, x.2, as in pandas
        names[next(copy for copy in copies if copy not in names)] = position
    return names
