"""Read a learner's own file. pandas decodes and parses it; this finds the table inside."""

import contextlib
import os
from pathlib import Path

import numpy as np
import pandas as pd

from .cells import check_file, read_cells
from .columns import convert_columns
from .header import split_header

__all__ = ["read_table"]

SMALL_BYTES, FIRST_LINES = 200_000, 300


def read_table(
    path: str | os.PathLike[str],
    *,
    encoding: str = "utf-8",
    decimal: str | None = None,
    dayfirst: bool | None = None,
    header_line: int | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """The table in a text or .xlsx file, with numbers as floats and empty cells as NaN.

    A file that could be read in two ways raises a ValueError, which names the argument that
    settles it. Title and comment lines are kept in the result's `.attrs["notes"]`.
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', but is {decimal!r}.")
    file = Path(path).expanduser()
    check_file(file)

    def read(lines: int | None = None) -> tuple[pd.DataFrame, pd.DataFrame, str]:
        cells, separator = read_cells(file, encoding, sheet, lines)
        body, notes = split_header(cells, header_line)
        table = convert_columns(body, separator, decimal, dayfirst).reset_index(drop=True)
        table.attrs["notes"] = notes
        return table, body, separator

    if file.suffix.lower() != ".xlsx" and file.stat().st_size > SMALL_BYTES:
        with contextlib.suppress(ValueError):  # a closer look then reads it, or names the fault
            return _continue_as_numbers(file, encoding, *read(lines=FIRST_LINES))
    return read()[0]


def _continue_as_numbers(
    file: Path, encoding: str, top: pd.DataFrame, body: pd.DataFrame, separator: str
) -> pd.DataFrame:
    """The quick way for a long record: if it goes on as it began, pandas needs no more help."""
    marks = set("".join(body.to_numpy().flat)) & set(".,")
    (decimal,) = marks  # none or both: the top does not show which one the file uses
    table = pd.read_csv(
        file,
        encoding=encoding,
        sep=r"\s+" if separator == " " else separator,
        decimal=decimal,
        skiprows=body.index[0] - 1,
        header=None,
        dtype=float,
        na_filter=False,
    ).set_axis(top.columns, axis=1)
    if not np.allclose(table[: len(top)], top.astype(float), rtol=1e-14, atol=0):
        raise ValueError("The two readings differ.")
    table.attrs = top.attrs
    return table
