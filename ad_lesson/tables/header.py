"""Tell the column names from the titles above them and the data below."""

import re

import pandas as pd

from .columns import DATE, MISSING, UNIT, is_number

ROWS_INSPECTED = 200


def split_header(cells: pd.DataFrame, header_line: int | None) -> tuple[pd.DataFrame, list[str]]:
    """The data under its column names, and the text of every other line."""
    is_comment = cells[0].str.startswith("#")
    for line in cells.index[is_comment]:  # a row that starts with #N/A or #7 is data
        others = [cell for cell in cells.loc[line].iloc[1:] if cell]
        is_comment[line] = not (others and all(map(_is_value, others))) and not _is_row(
            cells.loc[line], cells.tail(1)
        )
    if header_line is None:
        header_line = _find_header(cells, is_comment)
    if header_line != 0 and header_line not in cells.index:
        raise ValueError(f"Line {header_line} is empty. header_line counts from 1; 0 means none.")

    is_data = (cells.index > header_line) & ~is_comment
    if header_line and is_data.any() and _is_units(cells.loc[is_data.idxmax()]):
        is_data[is_data.idxmax()] = False
    notes = [
        " ".join(filter(None, row))
        for row in cells[~is_data].drop(header_line, errors="ignore").values
    ]
    body = cells[is_data]
    if body.empty:
        raise ValueError(f"There are no data below the column names on line {header_line}.")
    names = cells.loc[header_line].tolist() if header_line else [""] * cells.shape[1]
    if header_line and is_comment[header_line]:
        names[0] = names[0].lstrip("# ")
        if not names[0] and (body.iloc[:, -1] == "").all():  # "# t y", split at its spaces
            names = [*names[1:], ""]
    return _name_columns(body, names), notes


def _is_units(row: pd.Series) -> bool:
    filled = [cell for cell in row if cell not in ("", "-")]
    return bool(filled) and all(re.fullmatch(rf"\(.*\)|\[.*\]|{UNIT}", cell) for cell in filled)


def _is_value(cell: str) -> bool:
    return is_number(cell) or DATE.fullmatch(cell) is not None


def _is_row(row: pd.Series, others: pd.DataFrame) -> bool:
    """Whether the row has values, or marks for missing ones, just where the other rows do."""
    there = row[others.map(_is_value).any()]
    return len(there) > 0 and all(
        _is_value(cell) or cell.lower() in MISSING - {""} for cell in there
    )


def _find_header(cells: pd.DataFrame, is_comment: pd.Series) -> int:
    """Of the lines above the first row of values, the last with the most names over them."""
    tail = cells[~is_comment].tail(ROWS_INSPECTED)
    tail = tail.iloc[len(tail) // 2 :]
    values, blank = tail.map(_is_value), tail.map(lambda cell: cell.lower() in MISSING)
    with_values = values.any() & (2 * values.sum() >= (~blank).sum())
    if not with_values.any():
        raise ValueError(
            "Found no column of numbers. Keep units such as kg or % out of the cells, "
            "and separate the columns with commas, semicolons or tabs."
        )
    header, suspect, best = 0, 0, (False, 0)
    for line, row in cells.head(5 * ROWS_INSPECTED).iterrows():
        filled = [cell for cell in row[with_values] if cell.lower() not in MISSING]
        words = [cell for cell in filled if not _is_value(cell)]
        if filled and not words and not is_comment[line]:
            break
        if len(words) < len(filled):
            suspect = line if len(filled) > 1 and not is_comment[line] else suspect
        elif len(words) >= (with_values.sum() if is_comment[line] else 1):
            rank = (not is_comment[line], len(words))
            if rank >= best and not (header and _is_units(row)):
                header, best = line, rank
    has_text = (~blank.all() & ~with_values).any()
    if not header and (suspect or has_text):
        raise ValueError(
            f"Cannot tell whether line {suspect or line} holds column names or data. Pass "
            f"header_line={suspect or line} (or whichever line has the names), or 0 for none."
        )
    return header


def _name_columns(body: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    filled = body != ""
    last_named = max((i for i, name in enumerate(names) if name), default=len(names))
    if (extra := filled.iloc[:, last_named + 1 :].any(axis=1)).any():
        raise ValueError(
            f"Line {extra.idxmax()} has more cells than there are column names. Name every column, "
            "or pass header_line=0 if there are no names. "
            "If the numbers have decimal commas, save the file with semicolons between the columns."
        )
    kept = [i for i, name in enumerate(names) if name or filled[i].any()]
    labels = pd.Index([names[i] or f"column {i + 1}" for i in kept])
    if labels.has_duplicates:
        raise ValueError(
            f"Two columns are named {labels[labels.duplicated()][0]!r}. Rename one of them, "
            "or pass header_line= if the names are on another line."
        )
    return body[kept].set_axis(labels, axis=1)
