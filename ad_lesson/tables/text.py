"""A text file: look at its top to find the table, then let pandas parse the body, once."""

import csv
import io
import re
import warnings
from itertools import islice, pairwise
from typing import TextIO

import numpy as np
import pandas as pd

from .cells import NA_WORDS, SHEET_ERROR, Cell, decimal_mark, is_gap, is_value, is_word
from .columns import CELLS_INSPECTED, kind_of
from .layout import Layout, Rows, find_layout

TOP_LINES, MOST_CELLS = 1000, 50_000_000
NO_SEPARATOR = NO_MARK = "\x1f"  # a character that tables do not contain
ROW_INSIDE_CELL = re.compile(r"\n.*(?:\d[,;|\t]|[,;|\t]-?\d)")
# Ways to cut a line of names at spaces: wide gaps; any gaps; any but those before a (unit).
NAME_GAPS = [r"\s{2,}|\t", r"\s+", r"\s+(?![(\[])"]


def read_text(
    file: TextIO, decimal: str | None, header_line: int | None
) -> tuple[pd.DataFrame, Layout, str | None]:
    lines = list(islice(file, (header_line or 0) + TOP_LINES))
    lines[:1] = [line.removeprefix("\N{BYTE ORDER MARK}") for line in lines[:1]]
    _refuse_nul("".join(lines))
    separator = _find_separator(lines, decimal, header_line)
    # "#7,2" and "#N/A,2" are rows. "# 7,2" and "#end" are comments.
    rest = ".*" if separator == " " else f"(?: .*|[^{separator}\n]*)"
    comment = re.compile(rf"^ *(?!{SHEET_ERROR})#{rest}$", re.MULTILINE)
    rows, comments = _split_top(lines, separator, comment, header_line)
    layout = find_layout(rows, comments, header_line)
    top = [row for line, row in rows.items() if line >= layout.start]
    width = max(layout.width, *map(len, top))
    columns = [[row[i] for row in top if i < len(row)] for i in range(width)]
    numbers = [i for i in range(width) if kind_of(columns[i][:CELLS_INSPECTED]) == "numbers"]

    decimal = decimal or decimal_mark(cell for i in numbers for cell in columns[i])
    # Until a cell shows the decimal mark, pandas must leave 1.250 as text. But where a point
    # groups thousands, commas and spaces do not separate columns.
    mark = decimal or ("." if separator in ", " and width > 1 else NO_MARK)
    # One column keeps its marks for gaps, so that a row of them is not taken for an empty line.
    witness = layout.width - 1 if separator == " " else 0
    gaps = {
        i: ["", *NA_WORDS, *filter(is_gap, set(columns[i][:CELLS_INSPECTED]))]
        for i in numbers
        if i != witness
    }
    stream = _Body("".join(lines[layout.start - 1 :]), file, comment, layout.notes, width)
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            body = pd.read_csv(
                stream,
                sep=r"\s+" if separator == " " else separator,
                decimal=mark,
                names=range(width + 1),  # a spare column catches cells that should not be there
                dtype={i: object for i in range(width) if i not in numbers},
                na_values={i: gaps.get(i, [""]) for i in range(width + 1)},
                keep_default_na=False,
                skip_blank_lines=False,
                skipinitialspace=True,
            )
    except pd.errors.ParserError as error:
        raise _explain(error, layout.start) from None
    body.index += layout.start
    if stream.has_quotes and len(body) < stream.lines:
        body.index = _line_numbers(body)
    if separator == " ":
        short = body[witness].isna() & body[0].notna()
        if any(map(is_value, body[0][short])):
            raise ValueError(
                f"Line {short.idxmax()} has too few cells, and spaces do not show which is "
                "missing. Write NA in its place, or delete the line."
            )
    return body, layout, decimal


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


def _cut(line: str, separator: str) -> list[Cell]:
    if separator == " ":
        line = " ".join(line.split())
    cells = next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def _find_separator(lines: list[str], decimal: str | None, header_line: int | None) -> str:
    """The one that leaves most digits in cells that are values."""
    filled = [line for line in lines if line.strip() and not line.lstrip().startswith("#")]
    sample = [line for line in filled if re.search(r"\d", line)]
    sample = sample[len(sample) // 2 :]
    sample = sample[:: len(sample) // 12 + 1]

    def digits(separator: str) -> int:
        rows = [_cut(line, separator) for line in sample]
        if separator == " ":  # spaces also occur inside cells, as in "Week 11,1108"
            rows = [row for row in rows if not (any(map(is_word, row)) and "," in _joined(row))]
        cells = [str(cell) for row in rows for cell in row if is_value(cell)]
        return sum(map(str.isdigit, "".join(cells)))

    present = [mark for mark in "\t;|," if 2 * sum(mark in line for line in sample) > len(sample)]
    separator = max([*present, NO_SEPARATOR, " "], key=digits)
    pairs = [re.fullmatch(r"(-?\d+),\d+", line.strip()) for line in sample]
    if separator == "," and all(pairs):  # is 1,5 one number or two?
        start = next(i for i, line in enumerate(filled) if re.fullmatch(r"-?\d+,\d+\s*", line))
        clock = [int(pair[1]) for pair in pairs if pair]
        named = any(
            "," in line
            for line in lines
            if line in filled[max(start - 1, 0) : start] or line[0] == "#"
        )
        if decimal == "," and not named:
            return NO_SEPARATOR
        if not (decimal or named or (start == 0 and all(a < b for a, b in pairwise(clock)))):
            raise ValueError(
                f"Line {lines.index(filled[start]) + 1} has {filled[start].strip()!r}. If that is "
                "one number, pass decimal=','. If it is two, pass decimal='.'."
            )
    return separator


def _joined(row: list[Cell]) -> str:
    return " ".join(map(str, row))


def _split_top(
    lines: list[str], separator: str, comment: re.Pattern[str], header_line: int | None
) -> tuple[Rows, Rows]:
    """The rows and the comments, each cut into cells."""
    remarks = {n: line.strip() for n, line in enumerate(lines, 1) if comment.match(line)}
    plain = ["" if n in remarks else line for n, line in enumerate(lines, 1)]
    if separator == " ":
        plain = [" ".join(line.split()) for line in plain]
    reader = csv.reader(plain, delimiter=separator, skipinitialspace=True)
    rows: Rows = {}
    line = 1
    try:
        for cells in reader:
            if reader.line_num > line and any(map(ROW_INSIDE_CELL.search, cells)):
                raise _open_quote(line)
            row: list[Cell] = [cell.strip() for cell in cells]
            while row and row[-1] == "":
                row.pop()
            if row:
                rows[line] = row
            line = reader.line_num + 1
    except csv.Error:
        raise _open_quote(line) from None
    comments: Rows = {n: _cut(text, separator) for n, text in remarks.items()}
    if separator in " \t" and rows:
        _cut_names_at_spaces(rows, comments, lines, separator, header_line)
    return rows, comments


def _cut_names_at_spaces(
    rows: Rows, comments: Rows, lines: list[str], separator: str, header_line: int | None
) -> None:
    """Spaces may separate names or lie inside them, so cut where that gives one to each column."""
    widths = [len(row) for row in rows.values()][len(rows) // 2 :]
    width = max(set(widths), key=widths.count)
    first = next((n for n, row in rows.items() if not any(map(is_word, row))), 0)
    first = first or next((n for n, row in rows.items() if any(map(is_value, row))), 0)
    if separator == "\t" and any(len(row) > 1 for n, row in rows.items() if n < first):
        return
    for group in rows, comments:
        for n in [n for n in group if n < first or n == header_line]:
            text = lines[n - 1].strip()
            cuts = [re.split(gap, text.lstrip("#% ")) for gap in NAME_GAPS]
            names = next((cut for cut in cuts if len(cut) == width), [text])
            group[n] = [name.strip('"') for name in names]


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
        raise _open_quote(lines[suspects.argmax()])
    return lines


def _open_quote(line: int) -> ValueError:
    return ValueError(
        f'A " on line {line} is left open, and takes in the rows below it. Close it or delete it.'
    )


def _explain(error: Exception, start: int) -> ValueError:
    """pandas counts from the first row of data."""
    if found := re.search(r"starting at row (\d+)", str(error)):
        return _open_quote(start + int(found[1]))
    if found := re.search(r"in line (\d+)", str(error)):
        return ValueError(
            f"Line {start + int(found[1]) - 1} has more cells than the table has columns. "
            "Delete the extra cells, or the line."
        )
    return ValueError(f"Cannot split the file into cells. {error}")
