"""From a file to a grid of text, with the file's own line numbers as its index."""

import csv
import io
import zipfile
from itertools import islice
from pathlib import Path

import pandas as pd

from .columns import is_number

MOST_MEGABYTES, MOST_CELLS = 200, 50_000_000
SAMPLE_LINES = 200


def check_file(path: Path) -> None:
    if not path.is_file():
        raise FileNotFoundError(
            f"There is no file {path.resolve()}. Put it beside the notebook, or give its full path."
        )
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise ValueError(f"Cannot read {path.suffix} files. Save {path.name} as .xlsx or .csv.")
    _check_size(path.stat().st_size)


def read_cells(
    path: Path, encoding: str, sheet: str | None, lines: int | None
) -> tuple[pd.DataFrame, str]:
    """The cells, and the separator that stood between them ("" for a spreadsheet)."""
    if path.suffix.lower() == ".xlsx":
        cells, separator = _read_sheet(path, sheet), ""
    else:
        cells, separator = _read_text(path, encoding, lines)
    cells.index += 1
    cells = cells.fillna("").apply(lambda column: column.str.strip())
    return cells[(cells != "").any(axis=1)], separator


def _check_size(size: int) -> None:
    if size > MOST_MEGABYTES * 1e6:
        raise ValueError(
            f"The file holds {size / 1e6:.0f} MB, and the limit is {MOST_MEGABYTES} MB. "
            "Save the part that you need, or use pandas directly."
        )


def _read_sheet(path: Path, sheet: str | None) -> pd.DataFrame:
    try:
        with zipfile.ZipFile(path) as archive:
            _check_size(sum(part.file_size for part in archive.infolist()))
        sheets = pd.read_excel(
            path, None, header=None, dtype=str, na_filter=False, engine="calamine"
        )
    except (zipfile.BadZipFile, KeyError):
        raise ValueError(
            f"{path.name} is not a workbook. Save it again as .xlsx or .csv."
        ) from None
    filled = [name for name, cells in sheets.items() if not cells.empty]
    if sheet in filled or (sheet is None and len(filled) == 1):
        return sheets[sheet or filled[0]]
    if not filled:
        raise ValueError(f"{path.name} is empty.")
    raise ValueError(f"The sheets with data are {filled}. Choose one: sheet={filled[0]!r}.")


def _read_text(path: Path, encoding: str, most_lines: int | None) -> tuple[pd.DataFrame, str]:
    wrong_encoding = ValueError(
        f"{path.name} is not {encoding} text. Save it as 'CSV UTF-8', or name its encoding, such "
        "as encoding='cp1252' (Western Windows), 'cp932' (Japanese Windows) or 'utf-16'."
    )
    try:
        with path.open(encoding=encoding) as file:
            text = "".join(islice(file, most_lines)).removeprefix("\N{BYTE ORDER MARK}")
    except UnicodeError:
        raise wrong_encoding from None
    if "\0" in text:
        raise ValueError(
            f"Found NUL characters, which damaged or UTF-16 files have. {wrong_encoding}"
        )
    lines = text.split("\n")
    separator = _find_separator(lines)
    width = 1 + max(line.count(separator) for line in lines)
    if width * len(lines) > MOST_CELLS:
        raise ValueError(f"The limit is {MOST_CELLS:,} cells. Save the part that you need.")
    try:
        cells = pd.read_csv(
            io.StringIO(text),
            sep=r"\s+" if separator == " " else separator,
            names=range(width),
            dtype=str,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except pd.errors.ParserError as error:
        raise ValueError(
            f'Cannot split {path.name} into cells. Is a " left open? {error}'
        ) from None
    if '"' in text:
        _check_quotes(cells, separator)
    return cells, separator


def _find_separator(lines: list[str]) -> str:
    """The one that cuts most lines in pieces. A comma may be a decimal mark, so it comes last."""
    sample = [line for line in lines[-5 * SAMPLE_LINES :] if line.strip() and line[0] != "#"]
    sample = [line for line in sample if any(map(str.isdigit, line))][-SAMPLE_LINES:]
    if not sample:
        raise ValueError("The file holds no rows of numbers. Check that it is the right file.")
    for separator in "\t;|,":
        cut = [len(next(csv.reader([line], delimiter=separator))) > 1 for line in sample]
        if cut[-1] and 2 * sum(cut) >= len(cut) or 4 * sum(cut) >= 3 * len(cut):
            return separator
    words = sample[-1].split()
    return " " if len(words) > 1 and all(map(is_number, words)) else ","


def _check_quotes(cells: pd.DataFrame, separator: str) -> None:
    """Between two stray quotation marks, whole rows would vanish into one cell."""
    for _, column in cells.items():
        swallowed = column.str.contains(f"\n.*\\d[{separator}]|\n.*[{separator}]-?\\d", na=False)
        if swallowed.any():
            raise ValueError(
                f'A " on line {swallowed.idxmax() + 1} is not closed on that line, and takes in '
                "the rows below it. Close it or delete it."
            )
