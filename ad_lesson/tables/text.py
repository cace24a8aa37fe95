"""A text file: look at its top to find the table, then let pandas parse the body, once."""

import io
import re
import warnings
from itertools import compress, islice, zip_longest
from typing import TextIO

import numpy as np
import pandas as pd

from .cells import NA_WORDS, RULE, SHEET_ERROR, decimal_mark, is_gap, is_value
from .layout import MOST_CELLS, TOP_LINES, Layout, find_layout
from .top_lines import ROW_INSIDE_CELL, UNUSED, cut, find_separator, open_quote, split_top

ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[ T]\d\d:[\d:.]+(?:Z|[-+][\d:]+)?)?")


def read_text(
    file: TextIO, decimal: str | None, header_line: int | None
) -> tuple[pd.DataFrame, Layout, str | None]:
    """The rows of data, indexed by line number; the layout; and the decimal mark if it is known."""
    lines = list(islice(file, (header_line or 0) + TOP_LINES))
    lines[:1] = [line.removeprefix("\N{BYTE ORDER MARK}") for line in lines[:1]]
    _refuse_nul("".join(lines))
    separator = find_separator(lines, decimal)
    # "#7,2" and "#N/A,2" are rows. "# 7,2" and "#end" are comments.
    rest = ".*" if separator == " " else f"(?: .*|[^{separator}\n]*)"
    comment = re.compile(rf"^ *\"?(?!{SHEET_ERROR})#{rest}$", re.MULTILINE)
    rows, comments = split_top(lines, separator, comment, header_line)
    layout = find_layout(rows, comments, header_line)

    data = (map(str, row) for n, row in rows.items() if n >= layout.start)
    top = dict(enumerate(zip_longest(*data, fillvalue="")))
    numbers = [i for i in top if layout.kinds.get(i, "numbers") == "numbers"]
    # pandas reads plain ISO dates without making a string of each.
    dates = [i for i in top if all(ISO_DATE.fullmatch(c) or is_gap(c) for c in top[i])]
    dates = [i for i in dates if i not in numbers]
    gaps = {i: {c for c in top[i][:60] if is_gap(c) and not RULE.match(c)} for i in numbers + dates}
    for i in dates:
        gaps[i] |= {"now", "today"}  # pandas would put the time of reading there
    decimal = decimal or decimal_mark(cell for i in numbers for cell in top[i])
    # Spare columns take a spreadsheet's empty cells, and catch cells that should not be there.
    start = lines[layout.start - 1 :]
    padded = max(len(cut(comment.sub("", line), separator)) for line in start)
    positions = range(max(padded, layout.width + 1))
    stream = _Body("".join(start), file, comment, layout.notes, len(positions) - 1, separator)
    try:
        with warnings.catch_warnings(action="ignore"):  # mixed columns are seen to later
            body = pd.read_csv(
                stream,
                sep=r"\s+" if separator == " " else separator,
                # Until a cell shows the decimal mark, 1.250 must stay text. But where a point
                # groups thousands, commas and spaces do not separate columns.
                decimal=decimal or ("." if separator in ", " and layout.width > 1 else UNUSED),
                names=positions,
                dtype={i: object for i in top if i not in numbers + dates}
                | dict.fromkeys(positions[layout.width :], "category"),  # a byte for each row
                parse_dates=dates,
                date_format="ISO8601",
                na_values={i: ["", *NA_WORDS, *gaps[i]] if i in gaps else "" for i in positions},
                keep_default_na=False,
                skip_blank_lines=False,
                skipinitialspace=True,
            )
    except pd.errors.ParserError as error:
        raise _explain(error, layout.start) from None
    body.index += layout.start
    if len(body) < stream.lines:
        body.index = _line_numbers(body, stream.lines)
    body = body[[i for i in positions if i < layout.width or body[i].notna().any()]]
    if stream.may_have_empty_lines:
        body = _without_empty_lines(body, file, separator, comment, layout.width)
    return body, layout, decimal


class _Body(io.TextIOBase):
    """The file from its first row of data on, with each comment moved to the notes."""

    def __init__(
        self,
        start: str,
        file: TextIO,
        comment: re.Pattern[str],
        notes: list[str],
        width: int,
        separator: str,
    ) -> None:
        self.start, self.file, self.comment, self.notes = start, file, comment, notes
        self.width, self.lines = width, 0
        self.padding, self.may_have_empty_lines = separator + ' \t"', False

    def read(self, size: int | None = -1) -> str:
        block, self.start = self.start + self.file.read(size or -1) + self.file.readline(), ""
        if block and not block.endswith("\n"):
            block += "\n"
        _refuse_nul(block)
        ends = np.frombuffer(block.encode(), np.uint8) == ord("\n")  # faster than str.count
        self.lines += int(np.count_nonzero(ends))
        if self.lines * self.width > MOST_CELLS:
            raise ValueError(f"The limit is {MOST_CELLS:,} cells. Save the part that you need.")
        if "#" in block:
            self.notes += map(str.strip, self.comment.findall(block))
            block = self.comment.sub("", block)
        self.may_have_empty_lines = (
            self.may_have_empty_lines
            or bool(
                any(sign in block for sign in self.padding)
                or block.startswith("\n")
                or len(block) != len(ends)  # a comment has gone, or there may be other spaces
                or (ends[1:] & ends[:-1]).any()
            )
        )
        return block


def _refuse_nul(text: str) -> None:
    if "\0" in text:
        raise ValueError(
            "The file has NUL characters, so it is damaged, or is not text, or needs "
            "encoding='utf-16-le'. Export the table again as 'CSV UTF-8'."
        )


def _without_empty_lines(
    body: pd.DataFrame, file: TextIO, separator: str, comment: re.Pattern[str], width: int
) -> pd.DataFrame:
    """To pandas, an empty line is like a row of NA, and a short one like a row that ends in NA."""
    doubtful = np.all([body[i].isna() for i in ([width - 1] if separator == " " else body)], axis=0)
    if not doubtful.any():
        return body
    lines = body.index[doubtful]
    wanted = np.zeros(lines[-1], bool)
    wanted[lines - 1] = True
    file.seek(0)
    texts = list(compress(file, wanted.tobytes()))
    cells = {text: cut(comment.sub("", text), separator) for text in dict.fromkeys(texts)}
    for text, row in cells.items():
        if len(row) < width and any(map(is_value, row)):
            raise ValueError(
                f"Line {lines[texts.index(text)]} has too few cells, and spaces do not show which "
                "is missing. Write NA in its place, or delete the line."
            )
    keep = np.ones(len(body), bool)
    keep[doubtful] = [any(cells[text]) for text in texts]
    return body[: keep.sum()] if keep[: keep.sum()].all() else body[keep]  # a slice is no copy


def _line_numbers(body: pd.DataFrame, count: int) -> pd.Index:
    """A quoted cell may span lines. But between two stray quotes, whole rows would vanish."""
    texts = [column.astype(str).str for _, column in body.select_dtypes(exclude="number").items()]
    breaks = np.nansum([text.count("\n") for text in texts], axis=0).astype(int)
    lines = body.index + breaks.cumsum() - breaks
    suspects = np.any([text.contains(ROW_INSIDE_CELL.pattern, na=False) for text in texts], axis=0)
    if suspects.any():
        raise open_quote(lines[suspects.argmax()])
    if len(body) + breaks.sum() < count:
        raise ValueError("A number in quotation marks has a line break in it. Delete the break.")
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
