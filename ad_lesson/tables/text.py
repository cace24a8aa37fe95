"""A text file: look at its top to find the table, then let pandas parse the body, once."""

import io
import re
import warnings
from itertools import compress, islice, zip_longest
from typing import Any, TextIO

import numpy as np
import pandas as pd

from . import serial_log
from .cells import NA_WORDS, RULE, decimal_mark, is_gap, is_value
from .layout import MOST_CELLS, TOP_LINES, Layout, find_layout, in_columns
from .question import Question
from .times import ISO_DATE
from .top_lines import comment_pattern, cut, find_separator, split_top

TOO_WIDE = (
    "Line {} has more cells than the table has names. Name every column, or delete the extra "
    "cells. If the numbers have decimal commas, put semicolons between the columns."
)


def read_text(
    file: TextIO, decimal: str | None, header_line: int | None
) -> tuple[pd.DataFrame, Layout, str | None]:
    """The rows of data, indexed by line number; the layout; and the decimal mark if it is known."""
    lines = list(islice(file, (header_line or 0) + TOP_LINES))
    if re.match("\N{BYTE ORDER MARK}|.*\0", "".join(lines[:1])):  # signs of the wrong encoding
        raise UnicodeError
    if form := serial_log.log_form(lines):
        file = serial_log.as_table(file, form)
        lines = list(islice(file, len(lines)))
        separator = serial_log.SEPARATOR
        decimal = decimal or "."  # an Arduino prints no other
        layout = _log_layout(lines, form, header_line)
    else:
        separator = find_separator(lines, decimal)
        layout = find_layout(*split_top(lines, separator), header_line)
    numbers = (cell for row in layout.top for cell in in_columns(row, layout.kinds, "numbers"))
    decimal = decimal or decimal_mark(numbers)
    widest = max(map(len, cut(lines[layout.start - 1 :], separator).values()))
    columns = _column_options(layout, widest, file)
    stream = _Body(file, separator, layout)
    return _without_empty_lines(_parse(stream, decimal, columns), stream), layout, decimal


def _log_layout(lines: list[str], form: serial_log.Form, header_line: int | None) -> Layout:
    if any(form.labels):  # they are the names, so no line need hold any
        header_line = header_line or 0
    layout = find_layout(*split_top(lines, serial_log.SEPARATOR), header_line)
    pairs = zip_longest(layout.names, form.names, fillvalue="")
    layout.names = [name or label for name, label in pairs]
    return layout


def _column_options(layout: Layout, widest: int, file: TextIO) -> dict[str, Any]:
    """pandas converts plain numbers and ISO dates, without making a string of each."""
    top = list(zip_longest(*(map(str, row) for row in layout.top[:60]), fillvalue=""))
    gaps = {cell for column in top for cell in column if is_gap(cell) and not RULE.match(cell)}
    times = [i for i in range(len(top)) if layout.kinds.get(i) == "times"]
    dates = [i for i in times if all(map(ISO_DATE.fullmatch, set(top[i]) - gaps))]
    dates = [] if dates and _mentions_now(file) else dates
    texts = [i for i, kind in layout.kinds.items() if kind != "numbers" and i not in dates]
    texts += layout.settings
    # Spare columns take a spreadsheet's empty cells, and catch cells that should not be there.
    spare = range(len(layout.names), max(widest, len(layout.names) + 1))
    return {
        "names": range(spare.stop),
        "dtype": dict.fromkeys(texts, object) | dict.fromkeys(spare, "category"),
        "parse_dates": dates,
        "na_values": {i: "" if i in texts else ["", *NA_WORDS, *gaps] for i in range(spare.stop)},
    }


def _mentions_now(file: TextIO) -> bool:
    """pandas would read "now" or "today" as the time of reading."""
    file.seek(0)
    blocks = iter(lambda: file.read(2**18) + file.readline(), "")
    return any("now" in block or "today" in block for block in blocks if "o" in block)


class _Body(io.TextIOBase):
    """The file from its first row of data on, with each comment moved to the notes."""

    def __init__(self, file: TextIO, separator: str, layout: Layout) -> None:
        self.file = file
        self.separator = separator
        self.layout = layout
        self.lines = 0
        self.may_have_empty_lines = False
        file.seek(0)
        list(islice(file, layout.start - 1))

    def read(self, size: int | None = -1) -> str:
        block = self.file.read(size or -1) + self.file.readline()
        if "\0" in block:
            raise Question("The file has NUL characters, so it is damaged. Export it again.")
        if "#" in block:
            self.layout.notes += map(str.strip, comment_pattern(self.separator).findall(block))
            block = comment_pattern(self.separator).sub("", block)
        ends = np.frombuffer(block.encode(), np.uint8) == ord("\n")  # faster than str.count
        self.lines += int(np.count_nonzero(ends[:-1])) + bool(block)
        if self.lines * len(self.layout.names) > MOST_CELLS:
            raise Question(f"The limit is {MOST_CELLS:,} cells. Save the part that you need.")
        padded = block.startswith("\n") or any(sign in block for sign in self.separator + ' \t"')
        self.may_have_empty_lines |= padded or bool((ends[1:] & ends[:-1]).any())
        return block


def _parse(stream: _Body, decimal: str | None, columns: dict[str, Any]) -> pd.DataFrame:
    # Until a cell shows the decimal mark, 1.250 must stay text. But where a point groups
    # thousands, commas and spaces do not separate columns.
    point_is_decimal = stream.separator in ", " and len(stream.layout.names) > 1
    try:
        with warnings.catch_warnings(action="ignore"):  # mixed columns are seen to later
            body = pd.read_csv(
                stream,
                sep=r"\s+" if stream.separator == " " else stream.separator,
                decimal=decimal or ("." if point_is_decimal else "\N{RECORD SEPARATOR}"),
                keep_default_na=False,
                skip_blank_lines=False,
                skipinitialspace=True,
                **columns,
            )
        body.index += stream.layout.start
        if len(body) >= stream.lines:
            return body
        if len(body) + (breaks := _line_breaks(body)).sum() >= stream.lines:
            return body.set_axis(body.index + breaks.cumsum() - breaks)
    except pd.errors.ParserError as error:  # pandas counts from the first row of data
        if found := re.search(r"in line (\d+)", str(error)):
            raise Question(TOO_WIDE.format(stream.layout.start + int(found[1]) - 1)) from None
    stream.file.seek(0)
    odd = (n for n, text in enumerate(stream.file, 1) if text.count('"') % 2)
    line = next((n for n in odd if n >= stream.layout.start), "?")
    raise Question(f'A " on line {line} is left open. Close it, or delete the line break.')


def _line_breaks(body: pd.DataFrame) -> Any:
    """Those in each row's cells, but for any before what looks like a row between stray quotes."""
    texts = [column.astype(str).str for _, column in body.items()]
    counts = [text.count(r"\n(?!.*\d[,;\t|]|.*[,;\t|]-?\d)") for text in texts]
    return np.nansum(counts, axis=0).astype(int)


def _without_empty_lines(body: pd.DataFrame, stream: _Body) -> pd.DataFrame:
    """To pandas, an empty line is like a row of NA, and a short one like a row that ends in NA."""
    separator = stream.separator
    width = len(stream.layout.names)
    body = body[[i for i in body if i < width or body[i].notna().any()]]  # no empty spare column
    doubtful = np.all([body[i].isna() for i in ([width - 1] if separator == " " else body)], axis=0)
    if not (stream.may_have_empty_lines and doubtful.any()):
        return body
    lines = body.index[doubtful]
    comment = comment_pattern(separator)
    wanted = np.bincount(lines - 1).astype(bool)
    stream.file.seek(0)
    texts = list(compress(stream.file, wanted.tobytes()))
    rows = {text: cut([comment.sub("", text)], separator)[1] for text in dict.fromkeys(texts)}
    for text, row in rows.items():
        if len(row) < width and any(map(is_value, row)):
            line = lines[texts.index(text)]
            raise Question(f"Line {line} has too few cells. Write NA where one is missing.")
    keep = ~doubtful
    keep[doubtful] = [any(rows[text]) for text in texts]
    return body[: keep.sum()] if keep[: keep.sum()].all() else body[keep]  # a slice is no copy
