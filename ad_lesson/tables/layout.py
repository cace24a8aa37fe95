"""Tell the column names from the titles above them and the units and data below."""

import re
from dataclasses import dataclass
from itertools import zip_longest

from .cells import MISSING, Cell, is_gap, is_value, is_word, kind_of
from .question import Question, ask
from .settings import settings_columns
from .units import all_have_units, has_unit, split_unit

Rows = dict[int, list[Cell]]  # the rows that are not empty, by line number
Kinds = dict[int, str]  # by position: "numbers", "times" or "text"

TOP_LINES = 1000  # in which to look for the names of the columns
MOST_CELLS = 50_000_000  # 400 MB, as numbers
BRACKETED = re.compile(r"^[(\[](.*)[)\]]$")


@dataclass
class Layout:
    kinds: Kinds
    start: int  # the line on which the data begin
    top: list[list[Cell]]  # the first rows of data
    names: list[str]  # "" for a column that has none
    units: dict[int, str]
    notes: list[str]
    with_units: list[int]  # the columns whose cells look like "0.68s"
    settings: list[int]  # the columns that hold an instrument's settings, and no data


def find_layout(rows: Rows, comments: Rows, header_line: int | None) -> Layout:
    """`comments` are kept apart from `rows`, but one of them may hold the names."""
    lines = dict(sorted((rows | comments).items()))
    if header_line and header_line not in lines:
        raise Question(f"Line {header_line} is empty. header_line counts from 1; 0 means none.")
    below = [n for n in rows if n > (header_line or 0)]
    sample = _sample_columns([rows[n] for n in below])
    with_units = [i for i, cells in sample.items() if all_have_units(cells)]
    if with_units:  # the layout is that of the bare numbers
        rows = {n: _bare(row, with_units) for n, row in rows.items()}
    kinds = {i: "numbers" if i in with_units else kind_of(cells) for i, cells in sample.items()}
    if not (first := next((n for n in below if _is_data(rows[n], kinds)), 0)):
        raise Question("Found no rows with a number in a cell of its own. Is it the right file?")
    header = _find_names(rows, comments, first, kinds) if header_line is None else header_line
    between = [n for n in rows if 0 < header < n < first]
    start = next((n for n in between if not _is_units(rows[n], kinds)), first)
    top = [row for n, row in rows.items() if n >= start]
    names = [" ".join(str(cell).split()) for cell in lines.get(header, [])]
    names[:1] = [name.lstrip("# ") for name in names[:1]]
    units = _units([rows[n] for n in between if n < start], kinds)
    notes = [_text(row) for n, row in lines.items() if n < start and n != header]
    names = names or [""] * max(map(len, top))
    settings = settings_columns(top, {*kinds, *(i for i, name in enumerate(names) if name)})
    return Layout(kinds, start, top, names, units, notes, with_units, settings)


def _sample_columns(rows: list[list[Cell]]) -> dict[int, tuple[Cell, ...]]:
    """Cells from well below any titles. A column that is empty there is left out."""
    sample = [row for row in rows[-80:] if any(map(is_value, row)) or any(map(has_unit, row))]
    columns = enumerate(zip_longest(*sample[len(sample) // 2 :], fillvalue=""))
    return {i: cells for i, cells in columns if not all(map(is_gap, cells))}


def _bare(row: list[Cell], with_units: list[int]) -> list[Cell]:
    return [split_unit(cell)[0] if i in with_units else cell for i, cell in enumerate(row)]


def in_columns(row: list[Cell], kinds: Kinds, *wanted: str) -> list[Cell]:
    """The row's filled cells in the columns of these kinds."""
    return [cell for i, cell in enumerate(row) if cell != "" and kinds.get(i) in wanted]


def _is_data(row: list[Cell], kinds: Kinds) -> bool:
    cells = in_columns(row, kinds, "numbers", "times")
    lone = len(row) == 1 < len(kinds)  # a title: 2024
    return any(map(is_value, cells)) and not any(map(is_word, cells)) and not lone


def _is_units(row: list[Cell], kinds: Kinds) -> bool:
    """Units have no value, no mark of a missing one, and no entry in a column of text."""
    missing = any(MISSING.fullmatch(str(c)) for c in row) and not any(map(is_word, row))
    entry = any(is_word(c) and not BRACKETED.match(str(c)) for c in in_columns(row, kinds, "text"))
    return not (missing or entry or any(map(is_value, in_columns(row, kinds, "numbers", "times"))))


def _find_names(rows: Rows, comments: Rows, first: int, kinds: Kinds) -> int:
    """The one line that can hold the names, or 0 if there is none. In any doubt, it asks."""
    above = [n for n in rows if n < first]
    top = list(map(str, rows[first]))
    if headings := _fullest_lines({n: rows[n] for n in above}, kinds, len(top)):
        choices = [headings[0], *(n for n in headings[1:] if _could_be_names(rows[n]))]
        if len(choices) == 1 and (headings[1:] or not any(map(is_value, rows[choices[0]]))):
            return choices[0]
    else:  # the names are a comment, or numbers such as "state,1970,1971" and "0,1,2", or absent
        choices = [*above, first]
        comment = comments.get(first - 1, [])
        if len(comment) == len(top) and not any(map(is_value, comment)):
            return first - 1
        numbered = top[0] == "" or top == [str(i) for i in range(max(len(top), 2))]
        only_titles = all(len(rows[n]) == 1 < len(top) for n in above)  # such as "Ready"
        if only_titles and not (numbered or "text" in kinds.values()):
            return 0
    meanings = {f"header_line={n}": repr(_text(rows[n])[:40]) for n in choices[-3:]}
    raise ask("Which line holds the column names?", {"header_line=0": "none"} | meanings)


def _fullest_lines(rows: Rows, kinds: Kinds, width: int) -> list[int]:
    """The lines of words that stand over the most columns. The first column may have no name."""
    counted = [i for i in kinds if 0 < i < width and kinds[i] != "text"] or [0]
    settings = [n for n, row in rows.items() if len(row) == 2 and is_value(row[1])]  # Rate,100
    lines = [n for n, row in rows.items() if any(map(is_word, row)) and n not in settings]
    counts = {n: sum(not is_gap(c) for i, c in enumerate(rows[n]) if i in counted) for n in lines}
    return [n for n in lines if counts[n] == max(counts.values()) > len(counted) / 2]


def _could_be_names(row: list[Cell]) -> bool:
    """Units show themselves by brackets, or by a repeat, as in "Second,Volt,Volt"."""
    return len(set(row)) == len(row) and not any(
        is_value(c) or BRACKETED.match(str(c)) for c in row
    )


def _units(lines: list[list[Cell]], kinds: Kinds) -> dict[int, str]:
    """From the last of the lines between the names and the data."""
    cells = enumerate(map(str, lines[-1] if lines else []))
    units = {i: unit for i, unit in cells if unit == "%" or not is_gap(unit)}
    return {
        i: BRACKETED.sub(r"\1", units[i].lstrip("#"))
        for i in units
        if kinds.get(i, "text") != "text"
    }


def _text(row: list[Cell]) -> str:
    return " ".join(str(cell) for cell in row if cell != "")
