"""A workbook: choose the sheet, and find the table in it."""

import datetime as dt
import re
import zipfile
from pathlib import Path

import pandas as pd
from python_calamine import CalamineError

from .cells import Cell, is_number, trimmed
from .layout import MOST_CELLS, TOP_LINES, Layout, find_layout
from .question import Question, ask

MOST_MEGABYTES = 200  # unpacked; a small file can hold more than the memory does


def check_size(path: Path) -> None:
    """A sheet is loaded as a full rectangle, so one far-off cell could exhaust the memory."""
    size = path.stat().st_size
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            size = sum(part.file_size for part in archive.infolist())
            starts = "".join(str(archive.open(name).read(2000)) for name in archive.namelist())
        for letters, row in re.findall(r'dimension ref="\w+:([A-Z]+)(\d+)"', starts):
            columns = sum((ord(c) - 64) * 26**i for i, c in enumerate(reversed(letters)))
            if columns * int(row) > MOST_CELLS:
                raise Question(f"A sheet reaches to cell {letters}{row}. Copy out the table.")
    if size > MOST_MEGABYTES * 1e6:
        raise Question(f"The limit is {MOST_MEGABYTES} MB. Save the part that you need.")


def read_sheet(
    path: Path, sheet: str | None, header_line: int | None
) -> tuple[pd.DataFrame, Layout]:
    """The rows of data, indexed by their number in the sheet, and the layout."""
    grid = _choose_sheet(path, sheet)
    margin = next((i for i in grid if (grid[i] != "").any()), 0)  # empty columns on the left
    lines = {n: trimmed(list(map(_cell, row[margin:]))) for n, row in enumerate(grid.values, 1)}
    rows = {n: row for n, row in lines.items() if row}
    top = {n: row for n, row in rows.items() if n <= (header_line or 0) + TOP_LINES}
    layout = find_layout(top, {}, header_line)
    rows = {n: row for n, row in rows.items() if n >= layout.start}
    body = pd.DataFrame(rows.values(), list(rows), dtype=object)
    body = body.reindex(columns=range(max(len(layout.names), body.shape[1])))
    return body.where(body != "").infer_objects(), layout


def _choose_sheet(path: Path, sheet: str | None) -> pd.DataFrame:
    try:
        book = pd.read_excel(
            path, None, header=None, dtype=object, na_filter=False, engine="calamine"
        )
    except CalamineError:
        raise Question(
            f"{path.name} is not a workbook that can be opened. If it is text, end its name in "
            ".csv. If not, save it again from a spreadsheet, with no password."
        ) from None
    filled = [name for name in book if any(is_number(_cell(c)) for c in book[name].values.flat)]
    if sheet not in book and (sheet is not None or len(filled) > 1):
        largest = max(filled or book, key=lambda name: book[name].size)
        slip = "" if sheet is None else f"No sheet is called {sheet!r}. "
        doubt = f"{slip}The sheets with numbers are {filled}."
        raise ask(doubt, {f"sheet={largest!r}": "the largest"})
    return book[sheet or [*filled, *book][0]]


def _cell(cell: object) -> Cell:
    """A number stays as it is. All else becomes text, and dates and times take the ISO form."""
    if isinstance(cell, dt.timedelta):
        minutes, seconds = divmod(cell.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        return cell
    return str(cell).strip()
