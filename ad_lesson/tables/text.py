"""A text file: look at its top to find the table, then let pandas parse the body, once."""

import io
import re
import warnings
from itertools import islice
from typing import TextIO

import numpy as np
import pandas as pd

from .cells import NA_WORDS, SHEET_ERROR, Cell, decimal_mark, is_gap, is_value
from .columns import CELLS_INSPECTED, kind_of
from .layout import Layout, find_layout
from .top_lines import ROW_INSIDE_CELL, cut, find_separator, open_quote, split_top

TOP_LINES, MOST_CELLS = 1000, 50_000_000
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[ T]\d\d:[\d:.]+(?:Z|[-+][\d:]+)?)?")
NO_MARK = "\x1e"  # a character that numbers do not contain


def read_text(
    file: TextIO, decimal: str | None, header_line: int | None
) -> tuple[pd.DataFrame, Layout, str | None]:
    lines = list(islice(file, (header_line or 0) + TOP_LINES))
    lines[:1] = [line.removeprefix("\N{BYTE ORDER MARK}") for line in lines[:1]]
    _refuse_nul("".join(lines))
    separator = find_separator(lines, decimal)
    # "#7,2" and "#N/A,2" are rows. "# 7,2" and "#end" are comments.
    rest = ".*" if separator == " " else f"(?: .*|[^{separator}\n]*)"
    comment = re.compile(rf"^ *\"?(?!{SHEET_ERROR})#{rest}$", re.MULTILINE)
    rows, comments = split_top(lines, separator, comment, header_line)
    layout = find_layout(rows, comments, header_line)
    top = [row for line, row in rows.items() if line >= layout.start]
    width = max(layout.width, *map(len, top))
    columns = [[row[i] for row in top if i < len(row)] for i in range(width)]
    numbers = [i for i in range(width) if kind_of(columns[i][:CELLS_INSPECTED]) == "numbers"]

    decimal = decimal or decimal_mark(cell for i in numbers for cell in columns[i])
    # Until a cell shows the decimal mark, pandas must leave 1.250 as text. But where a point
    # groups thousands, commas and spaces do not separate columns.
    mark = decimal or ("." if separator in ", " and width > 1 else NO_MARK)
    # The first column keeps its marks for gaps, so that a row of them is not an empty line.
    gaps = {
        i: ["", *NA_WORDS, *filter(is_gap, set(columns[i][:CELLS_INSPECTED]))]
        for i in numbers
        if i > 0
    }
    # pandas reads plain ISO dates without making a string of each.
    dates = [i for i in range(width) if i not in numbers and _are_iso_dates(columns[i])]
    # Spare columns take a spreadsheet's empty cells, and catch cells that should not be there.
    start = lines[layout.start - 1 :]
    padded = max(len(cut(comment.sub("", line), separator)) for line in start)
    positions = range(max(padded, width + 1))
    stream = _Body("".join(start), file, comment, layout.notes, len(positions) - 1)
    try:
        with warnings.catch_warnings(
            action="ignore"
        ):  # about mixed columns, which are seen to later
            body = pd.read_csv(
                stream,
                sep=r"\s+" if separator == " " else separator,
                decimal=mark,
                names=positions,
                dtype={i: object for i in range(width) if i not in numbers + dates},
                parse_dates=dates,
                date_format="ISO8601",
                na_values={i: gaps.get(i, [""]) for i in positions},
                keep_default_na=False,
                skip_blank_lines=False,
                skipinitialspace=True,
            )
    except pd.errors.ParserError as error:
        raise _explain(error, layout.start) from None
    body.index += layout.start
    if stream.has_quotes and len(body) < stream.lines:
        body.index = _line_numbers(body)
    body = body[[i for i in positions if i < width or body[i].notna().any()]]
    if separator == " ":
        _refuse_short_rows(body, file, layout.width)
    return body, layout, decimal


def _are_iso_dates(cells: list[Cell]) -> bool:
    filled = [str(cell) for cell in cells if cell]
    return all(map(ISO_DATE.fullmatch, filled)) and len(set(map(len, filled))) == 1


def _refuse_short_rows(body: pd.DataFrame, file: TextIO, width: int) -> None:
    """Between spaces an empty cell leaves no trace, and the cells after it move left."""
    doubtful = body.index[body[width - 1].isna() & body[0].notna()]
    file.seek(0)
    for line, step in zip(doubtful, np.diff(doubtful, prepend=0)):
        text = next(islice(file, step - 1, None), "")
        if len(cells := cut(text, " ")) < width and any(map(is_value, cells)):
            raise ValueError(
                f"Line {line} has too few cells, and spaces do not show which is missing. "
                "Write NA in its place, or delete the line."
            )


class _Body(io.TextIOBase):
    """The file from its first row of data on, with each comment moved to the notes."""

    def __init__(
        self, start: str, file: TextIO, comment: re.Pattern[str], notes: list[str], width: int
    ) -> None:
        self.start, self.file, self.comment, self.notes = start, file, comment, notes
        self.width, self.lines, self.has_quotes = width, 0, False

    def read(self, size: int | None = -1) -> str:
        block, self.start = self.start + self.file.read(size or -1) + self.file.readline(), ""
        if block and not block.endswith("\n"):
            block += "\n"
        _refuse_nul(block)
        self.lines += block.count("\n")
        self.has_quotes |= '"' in block
        if self.lines * self.width > MOST_CELLS:
            raise ValueError(f"The limit is {MOST_CELLS:,} cells. Save the part that you need.")
        if "#" in block:
            self.notes += map(str.strip, self.comment.findall(block))
            block = self.comment.sub("", block)
        return block


def _refuse_nul(text: str) -> None:
    if "\0" in text:
        raise ValueError(
            "The file has NUL characters, so it is damaged, or is not text, or needs "
            "encoding='utf-16-le'. Export the table again as 'CSV UTF-8'."
        )


def _line_numbers(body: pd.DataFrame) -> pd.Index:
    """A quoted cell may span lines. But between two stray quotes, whole rows would vanish."""
    breaks = np.zeros(len(body), int)
    suspects = np.zeros(len(body), bool)
    for _, column in body.select_dtypes(exclude="number").items():
        text = column.fillna("").astype(str).str
        breaks += text.count("\n").to_numpy(int)
        suspects |= text.contains(ROW_INSIDE_CELL.pattern).to_numpy(bool)
    lines = body.index + breaks.cumsum() - breaks
    if suspects.any():
        raise open_quote(lines[suspects.argmax()])
    return lines


def _explain(error: Exception, start: int) -> ValueError:
    """pandas counts from the first row of data."""
    if found := re.search(r"starting at row (\d+)", str(error)):
        return open_quote(start + int(found[1]))
    if found := re.search(r"in line (\d+)", str(error)):
        return ValueError(
            f"Line {start + int(found[1]) - 1} has more cells than the table has columns. "
            "Delete the extra cells, or the line."
        )
    return ValueError(f"Cannot split the file into cells. {error}")
