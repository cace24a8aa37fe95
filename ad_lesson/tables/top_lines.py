"""Cut the top lines of a text file into cells, so that the table can be found among them."""

import csv
import re

from .cells import SHEET_ERROR, Cell, is_value, is_word, trimmed
from .layout import Rows
from .question import DECIMAL_MARKS, ask

# A comma that cannot be a decimal mark, as in "t,y", "1,2,3" or "0.5,1".
SEPARATING_COMMA = re.compile(r"[^#]*(?:[^\d#],|,[^\d\n]|,\d+[,.]|\.(?!\d{3},)\d+,)")
# Ways to cut a line of names at spaces: wide gaps; any gaps; any but those before a (unit).
NAME_GAPS = [r"\s{2,}|\t", r"\s+", r"\s+(?![(\[])"]


def find_separator(lines: list[str], decimal: str | None) -> str:
    """The mark that most lines of data have, or else a space."""
    lines = [re.sub(r'"[^"]*"', '"0"', line) for line in lines if line.strip()]  # hide quoted marks
    data = [line for line in lines if re.match(r"(?! *#\D).*\d", line)]
    data = data[(len(data) - 1) // 2 :]  # well below any titles
    separator = max("\t;|,", key=lambda mark: sum(mark in line for line in data))
    if 2 * sum(separator in line for line in data) < max(len(data), 1):
        return " "
    header = next((i for i, line in enumerate(lines[1:]) if re.match(r"-?\d", line)), 0)
    if separator == "," and not any(map(SEPARATING_COMMA.match, lines[header:])):
        if decimal is None:
            raise ask(f"A comma in {data[0].strip()[:40]!r} may be a decimal mark.", DECIMAL_MARKS)
        return " " if decimal == "," else ","
    return separator


def comment_pattern(separator: str) -> re.Pattern[str]:
    """Matches "# 7,2" and "#end", but not the rows "#7,2" and "#N/A,2"."""
    rest = ".*" if separator == " " else f"(?: .*|[^{separator}\n]*)"
    return re.compile(rf"^ *\"?(?!{SHEET_ERROR})#{rest}$", re.MULTILINE)


def cut(lines: list[str], separator: str) -> Rows:
    """The cells of each row, by the line on which it begins. A quoted cell may span lines."""
    plain = (" ".join(line.split()) if separator == " " else line for line in lines)
    reader = csv.reader(plain, delimiter=separator, skipinitialspace=True)
    rows: Rows = {}
    line = 1
    for cells in reader:
        rows[line] = [cell.strip() for cell in cells]
        line = reader.line_num + 1
    return rows


def split_top(lines: list[str], separator: str) -> tuple[Rows, Rows]:
    """The rows and the comments, each cut into cells."""
    is_comment = comment_pattern(separator).match
    comments = {n: cut([text], separator)[1] for n, text in enumerate(lines, 1) if is_comment(text)}
    cells = cut(["" if is_comment(line) else line for line in lines], separator)
    rows = {n: row for n, row in cells.items() if trimmed(row)}
    if separator in " \t" and rows:
        numeric = (n for n in rows if is_value(rows[n][0]) and not any(map(is_word, rows[n])))
        first = next(numeric, 0) or min(rows, key=lambda n: sum(map(is_word, rows[n])))  # of data
        for top in rows, comments:
            for n in [n for n in top if n < first and (separator == " " or len(top[n]) == 1)]:
                top[n] = _names_between_spaces(lines[n - 1], len(rows[first]))
    return rows, comments


def _names_between_spaces(line: str, width: int) -> list[Cell]:
    """Spaces may separate names or lie inside them, so cut where that gives one to each column."""
    cuts = [re.split(gap, line.strip().lstrip("#% ")) for gap in NAME_GAPS]
    names = next((names for names in cuts if len(names) == width), [line.strip()])
    return [name.strip('",') for name in names]
