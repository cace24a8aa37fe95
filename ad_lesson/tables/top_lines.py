"""Cut the top lines of a text file into cells, so that the table can be found among them."""

import csv
import re
from itertools import pairwise

from .cells import Cell, is_value, is_word
from .layout import Rows

NO_SEPARATOR = "\x1f"  # a character that tables do not contain
ROW_INSIDE_CELL = re.compile(r"\n.*(?:\d[,;|\t]|[,;|\t]-?\d)")
PAIR = re.compile(r"(-?\d+),\d+\s*")
# Ways to cut a line of names at spaces: wide gaps; any gaps; any but those before a (unit).
NAME_GAPS = [r"\s{2,}|\t", r"\s+", r"\s+(?![(\[])"]


def cut(line: str, separator: str) -> list[Cell]:
    if separator == " ":
        line = " ".join(line.split())
    cells = next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def find_separator(lines: list[str], decimal: str | None) -> str:
    """The one that leaves most digits in cells that are values."""
    filled = [line for line in lines if line.strip() and not line.lstrip().startswith("#")]
    sample = [line for line in filled if re.search(r"\d", line)]
    sample = sample[len(sample) // 2 :]
    sample = sample[:: len(sample) // 12 + 1]

    def digits(separator: str) -> int:
        rows = [cut(line, separator) for line in sample]
        if separator == " " and "," in "".join(sample):  # "Week 11,1108" is cut at its comma
            rows = [row for row in rows if not any(map(is_word, row))]
        cells = [str(cell) for row in rows for cell in row if is_value(cell)]
        return sum(map(str.isdigit, "".join(cells)))

    present = [mark for mark in "\t;|," if 2 * sum(mark in line for line in sample) > len(sample)]
    separator = max([*present, NO_SEPARATOR, " "], key=digits)
    if separator == "," and all(PAIR.fullmatch(line) for line in sample):
        return "," if _are_pairs(lines, decimal) else NO_SEPARATOR
    return separator


def _are_pairs(lines: list[str], decimal: str | None) -> bool:
    """Whether lines such as 1,5 hold two numbers each, and not one with a decimal comma."""
    start = next(i for i, line in enumerate(lines) if PAIR.fullmatch(line))
    above = "".join(lines[:start]).strip()
    if "," in above.rpartition("\n")[2]:  # two names
        return True
    if decimal:
        return decimal == "."
    firsts = [int(pair[1]) for pair in map(PAIR.fullmatch, lines) if pair]
    if not above and len(firsts) > 12 and all(a < b for a, b in pairwise(firsts)):  # a clock
        return True
    raise ValueError(
        f"Line {start + 1} has {lines[start].strip()!r}. If that is one number, pass "
        "decimal=','. If it is two, pass decimal='.'."
    )


def split_top(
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
                raise open_quote(line)
            row: list[Cell] = [cell.strip() for cell in cells]
            while row and row[-1] == "":
                row.pop()
            if row:
                rows[line] = row
            line = reader.line_num + 1
    except csv.Error:
        raise open_quote(line) from None
    comments: Rows = {n: cut(text, separator) for n, text in remarks.items()}
    if separator in " \t" and rows:
        _cut_names_at_spaces(rows, comments, lines, separator, header_line)
    return rows, comments


def _cut_names_at_spaces(
    rows: Rows, comments: Rows, lines: list[str], separator: str, header_line: int | None
) -> None:
    """Spaces may separate names or lie inside them, so cut where that gives one to each column."""
    widths = [len(row) for row in rows.values() if is_value(row[-1])] or [0]
    width = max(sorted(set(widths), reverse=True), key=widths.count)
    first = next((n for n, row in rows.items() if not any(map(is_word, row))), 0)
    first = first or next((n for n, row in rows.items() if any(map(is_value, row))), 0)
    if separator == "\t" and any(len(row) > 1 for n, row in rows.items() if n < first):
        return
    for group in rows, comments:
        for n in [n for n in group if n < first or n == header_line]:
            text = lines[n - 1].strip()
            cuts = [re.split(gap, text.lstrip("#% ")) for gap in NAME_GAPS]
            names = next((names for names in cuts if len(names) == width), [text])
            group[n] = [name.strip('"') for name in names]


def open_quote(line: int) -> ValueError:
    return ValueError(
        f'A " on line {line} is left open, and takes in the rows below it. Close it or delete it.'
    )
