"""A unit in every cell is taken off. Labels, and mixed units, stay text."""

import pandas as pd
import pytest
from numpy import nan
from numpy.testing import assert_array_equal

from ad_lesson import read_table
from ad_lesson.tables import Question

from .test_read_table import advice


@pytest.mark.parametrize(
    "unit", ["s", " EUR", "\xa0kg", " m/s²", " m/s^2", "°C", " µT", " kr.", "A"]
)
@pytest.mark.parametrize(("separator", "decimal"), [(",", "."), (";", ","), ("\t", ".")])
def test_a_unit_in_every_cell_goes_to_the_units(read, unit, separator, decimal):
    text = f"n,y\n1,0.68{unit}\n2,\n3,-1108{unit}\n4,NA\n5,2e-3{unit}"
    marks = str.maketrans(",.", separator + decimal)
    table = read(unit.join(part.translate(marks) for part in text.split(unit)))
    assert_array_equal(table["y"], [0.68, nan, -1108, nan, 0.002])
    assert table.attrs["units"] == {"y": unit.strip()}


@pytest.mark.parametrize("top", ["", "t,y\n", "Swing test\nt,y\n"])
def test_every_column_may_have_a_unit(read, top):
    table = read(top + "0.5s,1.5 V\n1s,2 V\n1.5s,3 V\nSource: a logger")
    assert_array_equal(table, [[0.5, 1.5], [1, 2], [1.5, 3]])
    assert list(table.attrs["units"].values()) == ["s", "V"]


def test_units_in_a_workbooks_cells(tmp_path):
    pd.DataFrame({"y": ["1108 EUR", "9.5 EUR"]}).to_excel(tmp_path / "book.xlsx", index=False)
    assert read_table(tmp_path / "book.xlsx")["y"].tolist() == [1108, 9.5]


@pytest.mark.parametrize(
    "cells",
    [
        ["Week 27", "Week 28"],
        ["3Q22", "4Q22"],
        ["3Q", "4Q"],
        ["1st", "2nd"],
        ["4th", "5th"],
        ["12A", "12B"],
        ["3 May", "4 May"],
        ["9 am", "10 am"],
        ["1980s", "1990s"],
        ["0.68s", "700ms"],
        ["1 mW", "1 MW"],
        ["950", "1.2k", "1.3k"],
        ["700ms", *["0.68s"] * 2000],
        [*["0.68s"] * 2000, "700ms"],
    ],
    ids=lambda cells: f"{cells[0]} {cells[-1]}",
)
def test_labels_and_mixed_units_stay_text(read, cells):
    table = read("x,y\n" + "".join(f"{cell},1\n" for cell in cells))
    assert (table["x"].tolist(), table.attrs["units"]) == (cells, {})


def test_a_name_may_look_like_a_number_with_a_unit(read):
    assert list(read("t,3M,5V\n1,2,3\n2,3,4")) == ["t", "3M", "5V"]


def test_a_number_with_a_unit_raises_the_same_questions(read):
    text = "n;y\n1;1.108 EUR\n2;936 EUR"
    assert [read(text, **choice)["y"][0] for choice in advice(read, text)] == [1108, 1.108]
    with pytest.raises(Question, match="Line 3 has '5 kg'"):
        read("n,y\n1,4\n2,5 kg\n3,6\n4,7")
