"""Tell the column names from the titles above them and the units and data below.

Only the shape of the top rows decides: which columns hold values, and which rows have words there.
"""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from .cells import NA_WORDS, SHEET_ERROR, Cell, is_gap, is_value, is_word

Rows = dict[int, list[Cell]]  # the rows that are not empty, by line number

ROWS_INSPECTED = 40
BRACKETED = re.compile(r"[(\[].*[)\]]")


@dataclass
class Layout:
    start: int  # the line on which the data begin
    width: int
    values: set[int]  # the positions of the columns that hold numbers or times
    margin: int = 0  # empty columns of a sheet, to the left of position 0
    names: list[str] = field(default_factory=list)
    units: dict[int, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def find_layout(rows: Rows, comments: Rows, header_line: int | None) -> Layout:
    """`comments` are kept apart from `rows`, but one of them may hold the names."""
    below = {line: row for line, row in rows.items() if line > (header_line or 0)}
    values, texts = _column_kinds(list(below.values()))
    first = next((line for line, row in below.items() if _is_data(row, values, texts)), None)
    if first is None:
        raise ValueError(
            "Found no rows of numbers. Check that it is the right file, that each number has a "
            "cell to itself, and that commas, semicolons, tabs or spaces separate the columns."
        )
    chosen = header_line is not None
    if header_line is None:
        header_line = _find_header(rows, comments, first, values, texts)
    lines = dict(sorted((rows | comments).items()))
    if header_line and header_line not in lines:
        raise ValueError(f"Line {header_line} is empty. header_line counts from 1; 0 means none.")

    under = [line for line in rows if header_line < line < first]
    if header_line:
        start = next((line for line in under if not _is_units(rows[line], values, texts)), first)
    else:
        start = next((line for line in under if not _is_title(rows[line], values)), first)
    if not chosen:
        _refuse_second_header([item for item in rows.items() if item[0] >= start], values, texts)
    layout = Layout(start, max(values | texts) + 1, values)
    layout.notes = [_text(row) for n, row in lines.items() if n < start and n != header_line]
    if not header_line:
        layout.width = max(len(row) for line, row in rows.items() if line >= start)
        return layout
    layout.names = [" ".join(str(cell).split()) for cell in lines[header_line]]
    layout.names[0] = layout.names[0].lstrip("# ")
    layout.width = len(layout.names)
    under = [line for line in under if line < start]
    if len(under) > 1 and len(rows[under[-1]]) == 1:  # where pandas puts the name of an index
        layout.names[0] = str(rows[under[-1]][0])
    elif under:
        units = enumerate(map(str, rows[under[-1]]))
        layout.units = {
            i: unit[1:-1] if BRACKETED.fullmatch(unit) else unit
            for i, unit in units
            if i in values and (unit == "%" or not is_gap(unit))
        }
    return layout


def _text(row: list[Cell]) -> str:
    return " ".join(str(cell) for cell in row if cell != "")


def _at(row: list[Cell], positions: set[int]) -> list[Cell]:
    return [row[i] for i in sorted(positions) if i < len(row) and row[i] != ""]


def _column_kinds(rows: list[list[Cell]]) -> tuple[set[int], set[int]]:
    """The positions of the columns of values and of text, judged well below any titles."""
    sample: list[list[Cell]] = []
    for row in reversed(rows):
        if len(sample) < 2 * ROWS_INSPECTED and any(map(is_value, row)):
            sample.append(row)
    sample = sample[: (len(sample) + 1) // 2]
    values, texts = set[int](), set[int]()
    for i in range(max(map(len, sample), default=0)):
        if cells := [row[i] for row in sample if i < len(row) and not is_gap(row[i])]:
            (values if 2 * sum(map(is_value, cells)) >= len(cells) else texts).add(i)
    return values, texts


def _is_data(row: list[Cell], values: set[int], texts: set[int]) -> bool:
    cells = _at(row, values)
    lone = len(_at(row, values | texts)) < min(2, len(values | texts))  # a title such as 2024
    return any(map(is_value, cells)) and not any(map(is_word, cells)) and not lone


def _is_title(row: list[Cell], values: set[int]) -> bool:
    return 0 in values and is_word(row[0])


def _is_setting(row: list[Cell]) -> bool:
    return is_word(row[0]) and any(map(is_value, row[1:2]))  # such as "Sample rate,100"


def _is_units(row: list[Cell], values: set[int], texts: set[int]) -> bool:
    """A row of units has no value, no mark of a missing one, and no entry in a column of text."""
    missing = any(c in NA_WORDS or re.fullmatch(SHEET_ERROR, str(c)) for c in _at(row, values))
    entry = any(not is_gap(c) and not BRACKETED.fullmatch(str(c)) for c in _at(row, texts))
    if missing and not any(map(is_word, row)):
        return False
    return not entry and not any(map(is_value, _at(row, values)))


def _find_header(rows: Rows, comments: Rows, first: int, values: set[int], texts: set[int]) -> int:
    """The line with the column names, or 0 if there is clearly none."""
    width = max(values | texts) + 1
    named = values - {0} or values  # the first column often has no name

    def words(line: int) -> int:
        return sum(not is_gap(cell) for cell in _at(rows[line], named))

    above = [line for line in rows if line < first and len(rows[line]) >= min(2, width)]
    above = [line for line in above if any(map(is_word, rows[line]))]
    most = max(map(words, above), default=0)
    full = [line for line in above if most and words(line) == most]
    if not any(any(map(is_word, _at(rows[line], named))) for line in full):
        doubts = [n for n in rows if n < first and (rows[n][1:] or not _is_title(rows[n], values))]
        remarks = [n for n, row in comments.items() if n < first and len(row) == width]
        if remarks and not doubts and not any(map(is_value, comments[remarks[-1]])):
            return remarks[-1]
        if doubts or texts or _could_be_names(rows, first):
            raise _question(rows, [n for n in doubts if len(rows[n]) >= width] or [first])
        return 0

    if not texts:  # names and units stand together, at the spacing of the data
        spacing = next((line - first for line in rows if line > first), 1)
        top = len(full) - 1
        while top and full[top] - full[top - 1] <= spacing and not _is_setting(rows[full[top]]):
            top -= 1
        full = full[top:]

    def merit(line: int) -> tuple[bool, ...]:
        row = [str(cell) for cell in rows[line]]
        fits = len(row) <= width and not row[0].endswith(":")
        if texts:  # a lower line could be a row of data, so none may win by its looks
            return (fits,)
        has_units = any(re.fullmatch(r"\w.* [(\[].*[)\]]", cell) for cell in row)
        return len(set(row)) == len(row), not any(map(is_value, row)), fits, has_units

    best = max(full, key=merit)  # the first of equals, since units come below names
    # Lines such as "Device,phone" have the very shape of a narrow table's names.
    if not texts and width <= 2 and len(full) > width and best != full[-1]:
        raise _question(rows, [best, full[-1]])
    if best == full[-1] and any(map(is_value, _at(rows[best], values))):  # or is it damaged data?
        raise _question(rows, sorted({above[0], best}))
    return best


def _refuse_second_header(
    body: list[tuple[int, list[Cell]]], values: set[int], texts: set[int]
) -> None:
    for (line, row), (_, following) in pairwise(body[:ROWS_INSPECTED]):
        cells = _at(row, values)
        is_names = len(cells) == len(values) and all(map(is_word, cells))
        if is_names and _is_data(following, values, texts):
            raise ValueError(
                f"Line {line} has {cells[0]!r} where the next line has a value. If it holds the "
                f"column names, pass header_line={line}. If not, correct or delete the line."
            )


def _could_be_names(rows: Rows, first: int) -> bool:
    """Whether a row of values is like ",2020,2021" or "0,1,2", which pandas writes as names."""
    top, *others = (row for line, row in rows.items() if line >= first)

    def counts_up(row: list[Cell]) -> bool:
        start = int(row[0]) if str(row[0]).isdecimal() else 0
        return len(row) > 1 and list(map(str, row)) == [str(start + i) for i in range(len(row))]

    return top[0] == "" or (counts_up(top) and not any(map(counts_up, others[:1])))


def _question(rows: Rows, lines: list[int]) -> ValueError:
    choices = [f"header_line={line} for {_text(rows[line])[:40]!r}" for line in lines[-3:]]
    return ValueError(
        f"Cannot tell which line holds the column names. Pass {', or '.join(choices)}, or the "
        "number of another line. Pass header_line=0 if the columns have no names."
    )
