"""An oscilloscope lists its settings beside the first rows of data, in columns with no names."""

from collections.abc import Collection

import pandas as pd

from .cells import Cell, is_value, is_word


def settings_columns(top: list[list[Cell]], taken: Collection[int]) -> list[int]:
    """The places of the settings' names, values and units, on the left of the data.

    `top` has the first rows of data. `taken` are the columns with a name, or with cells far down.
    """
    free = [i for i in range(max(taken)) if i not in taken]
    first = dict(enumerate(top[0]))
    names = [i for i in free if is_word(first.get(i, "")) and i + 1 in free]
    values = [i + 1 for i in names if first.get(i + 1, "") != ""]
    if not values:
        return []
    with_numbers = {i for row in top for i in free if i < len(row) and is_value(row[i])}
    return [i for i in free if i in values or i not in with_numbers]


def settings_as_notes(settings: pd.DataFrame) -> list[str]:
    rows = settings.dropna(how="all")
    return [" ".join(map(str, cells.dropna())) for _, cells in rows.iterrows()]
