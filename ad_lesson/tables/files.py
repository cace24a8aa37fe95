"""From a text file or a workbook to the cells of its table, indexed by line number."""

import datetime as dt
import fnmatch
import re
import zipfile
from pathlib import Path

import pandas as pd
from python_calamine import CalamineError

from .cells import Cell, is_number
from .layout import Layout, find_layout
from .text import MOST_CELLS, TOP_LINES, read_text

MOST_MEGABYTES = 200
WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
SIGNATURES = {
    b"PK\x03\x04": "a zip archive. Unpack it, or if it is a workbook, end its name in .xlsx",
    b"\xd0\xcf\x11\xe0": "an old Office file. If it is a workbook, end its name in .xls",
    b"\x1f\x8b": "a gzip archive. Unpack it",
    b"MATLAB ": "a MATLAB file. Export the table as .csv",
    b"\x89HDF": "an HDF5 file. Export the table as .csv",
    b"\x93NUMPY": "a NumPy file. Open it with np.load",
    b"%PDF": "a PDF. Copy the table into a spreadsheet",
    b"<!DOCTYPE": "a web page. Download the raw file, not the page that shows it",
}


def read_body(
    path: Path, encoding: str, decimal: str | None, header_line: int | None, sheet: str | None
) -> tuple[pd.DataFrame, Layout, str | None]:
    """The rows from the first row of data on, the layout, and the decimal mark if it is known."""
    if not path.is_file():
        raise FileNotFoundError(
            f"There is no file {path.resolve()}. Put it beside the notebook, or give its full path."
        )
    _check_size(path.stat().st_size)
    if path.suffix.lower() in WORKBOOKS:
        return *_read_sheet(path, sheet, header_line), decimal
    with path.open("rb") as file:
        start = file.read(64).lstrip()
    for signature, what in SIGNATURES.items():
        if start.startswith(signature):
            raise ValueError(f"{path.name} is {what}.")
    try:
        with path.open(encoding=encoding) as text:
            return read_text(text, decimal, header_line)
    except UnicodeError:
        raise ValueError(
            f"{path.name} is not {encoding} text. Save it as 'CSV UTF-8', or name its encoding, "
            "such as encoding='cp1252' (Western Windows), 'cp932' (Japanese Windows) or 'utf-16'."
        ) from None


def _check_size(size: int) -> None:
    if size > MOST_MEGABYTES * 1e6:
        raise ValueError(
            f"The file holds {size / 1e6:.0f} MB, and the limit is {MOST_MEGABYTES} MB. "
            "Save the part that you need, or use pandas directly."
        )


def _check_extents(archive: zipfile.ZipFile) -> None:
    """A sheet is loaded as a full rectangle, so one far-off cell could exhaust the memory."""
    for name in fnmatch.filter(archive.namelist(), "xl/worksheets/*.xml"):
        with archive.open(name) as part:
            corner = re.search(r'dimension ref="\w+:(([A-Z]+)(\d+))"', str(part.read(2000)))
        if corner:
            columns = sum((ord(c) - 64) * 26**i for i, c in enumerate(reversed(corner[2])))
            if columns * int(corner[3]) > MOST_CELLS:
                raise ValueError(
                    f"A sheet reaches to cell {corner[1]}, and the limit is {MOST_CELLS:,} cells. "
                    "Copy the table into a new workbook."
                )


def _read_sheet(
    path: Path, sheet: str | None, header_line: int | None
) -> tuple[pd.DataFrame, Layout]:
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                _check_size(sum(part.file_size for part in archive.infolist()))
                _check_extents(archive)
        sheets = pd.read_excel(
            path, None, header=None, dtype=object, na_filter=False, engine="calamine"
        )
    except (zipfile.BadZipFile, CalamineError) as error:
        raise ValueError(
            f"{path.name} is not a workbook that can be opened ({error}). If it is text, end its "
            "name in .csv. If not, save it again from a spreadsheet, with no password."
        ) from None
    filled = [name for name, cells in sheets.items() if any(map(_has_number, cells.values.flat))]
    if not filled:
        raise ValueError(f"{path.name} holds no numbers. Check that it is the right file.")
    if sheet not in filled and (sheet is not None or len(filled) > 1):
        largest = max(filled, key=lambda name: sheets[name].size)
        raise ValueError(f"The sheets with numbers are {filled}. Choose one: sheet={largest!r}.")

    cells = sheets[sheet or filled[0]]
    grid = [[_sheet_cell(cell) for cell in row] for row in cells.to_numpy()]
    cells = pd.DataFrame(grid, index=range(1, len(grid) + 1), dtype=object)
    margin = int((cells != "").any().argmax())  # empty columns on the left
    rows = {}
    for line, row in enumerate(grid[: (header_line or 0) + TOP_LINES], 1):
        while row and row[-1] == "":
            row.pop()
        if row:
            rows[line] = row[margin:]
    layout = find_layout(rows, {}, header_line)
    layout.margin = margin
    body = cells.iloc[layout.start - 1 :, margin:]
    is_comment = body.iloc[:, 0].astype(str).str.startswith("# ") & (body != "").sum(axis=1).eq(1)
    layout.notes += body.iloc[:, 0][is_comment].tolist()
    body = body[~is_comment]
    return body.where(body != "").set_axis(range(body.shape[1]), axis=1), layout


def _has_number(cell: object) -> bool:
    return is_number(_sheet_cell(cell))


def _sheet_cell(cell: object) -> Cell:
    """A number stays as it is. All else becomes text, and dates and times take the ISO form."""
    if isinstance(cell, dt.timedelta):
        minutes, seconds = divmod(cell.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        return cell
    return str(cell).strip()
