import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from ad_lesson import read_table

CLEAN = "t,y\n0,1.5\n0.25,-2000.125\n0.5,3e-05\n"
NUMBERS = [[0, 1.5], [0.25, -2000.125], [0.5, 3e-5]]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def read(text, saved_as="utf-8", **options):
        (tmp_path / "table.csv").write_bytes(text.encode(saved_as))
        return read_table(tmp_path / "table.csv", **options)

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        "# " + CLEAN.replace(",", " "),
        "# " + CLEAN,
        GERMAN,
        GERMAN.replace(";", "\t"),
        GERMAN.replace("-2000", "−2.000"),
        CLEAN.replace("-2000.125", '"-2,000.125"'),
        't,y\n"0","1,5"\n"0,25","-2000,125"\n"0,5","3e-05"',
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\n", "\n\n,\n"),
        CLEAN.replace("1.5", "１．５"),
        "Swing test\n\n" + CLEAN,
        "Swing test, run 3; by the door, 2 Jan\n" + CLEAN,
        "Sample rate,100\nDevice,phone\n\n" + CLEAN,
        "sep=;\n" + GERMAN,
        "# made by, a logger\n" + CLEAN.replace("0.25", "# paused, then resumed\n0.25") + "# end",
        CLEAN.replace("y\n", "y\n(s),(m)\n"),
        CLEAN.replace("y\n", "y\ns,m/s\n"),
        CLEAN.replace("y\n", "y\n# first, second\n"),
    ],
)
def test_every_way_of_saving_gives_the_same_table(read, text):
    table = read(text)
    assert list(table.columns) == ["t", "y"]
    assert_array_equal(table.to_numpy(), NUMBERS)


def test_other_encodings_are_named_and_not_guessed(read):
    text = CLEAN.replace("t,y", "時間,角速度")
    for encoding in "cp932", "utf-16":
        assert read(text, encoding, encoding=encoding).equals(read(text))
        with pytest.raises(ValueError, match="encoding="):
            read(text, encoding)
    assert list(read(text).columns) == ["時間", "角速度"]


def test_nothing_is_dropped(read):
    assert_array_equal(read(CLEAN.removeprefix("t,y\n")), NUMBERS)
    assert read("Swing test\n" + CLEAN + "# end").attrs["notes"] == ["Swing test", "# end"]
    gaps = read("t,y\n0,\n#N/A,2\n2,NA\n3,4\n")
    assert_array_equal(gaps, [[0, np.nan], [np.nan, 2], [2, np.nan], [3, 4]])
    assert read("name,y\n#1,2\nNA,3\nZoë,4\n")["name"].tolist() == ["#1", "NA", "Zoë"]


@pytest.mark.parametrize(
    "dates",
    ["2024-01-02 2024-01-31", "2024/1/2 2024/1/31", "02.01.2024 31.01.2024", "1/2/24 1/31/24"]
    + ["2-Jan-2024 31-JAN-2024"],
)
def test_date_spellings(read, dates):
    table = read("day,y\n{},1\n{},2\n".format(*dates.split()))
    assert table["day"].tolist() == [pd.Timestamp("2024-01-02"), pd.Timestamp("2024-01-31")]


@pytest.mark.parametrize(
    ("text", "option", "last_cell"),
    [
        ("t;y\n1;1,250\n2;2,500\n", {"decimal": ","}, 2.5),
        ("t;y\n1;1.250\n2;2.500\n", {"decimal": ","}, 2500),
        ("y,day\n1,01/02/2024\n", {"dayfirst": True}, pd.Timestamp("2024-02-01")),
        ("state,1970,1971\nUtah,1,2\nIowa,3,4\n", {"header_line": 1}, 4),
    ],
)
def test_an_ambiguous_file_names_the_argument_that_settles_it(read, text, option, last_cell):
    with pytest.raises(ValueError, match=f"{next(iter(option))}="):
        read(text)
    assert read(text, **option).iloc[-1, -1] == last_cell


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no rows"),
        (CLEAN + "0.75,oops\n1,2\n", "Line 5 has 'oops'"),
        (CLEAN + "Total,7\n", "Line 5 has 'Total'"),
        (CLEAN + "1,2,3\n", "Line 5 has more cells"),
        ("t,y\n0,5,1,5\n0,6,1,7\n", "decimal commas"),
        ("y\n1,5\n2,5\n", "decimal"),
        ("t;y\n0.5;1,5\n", "decimal mark"),
        ('n,y\n"a,1\nb,2\nc",3\nd,4\n', "left open"),
        (CLEAN + '"1,2\n', "left open"),
    ],
)
def test_a_damaged_file_names_its_cause(read, text, cause):
    with pytest.raises(ValueError, match=cause):
        read(text)


@pytest.mark.parametrize("style", [str, lambda text: text.replace(",", ";").replace(".", ",")])
def test_a_long_record_is_read_as_carefully_as_a_short_one(read, style):
    rows = [[i / 8, -i] for i in range(30_000)]
    text = "\ufeffSwing test\n\nt,y\n" + "".join(f"{t},{y}\n" for t, y in rows)
    for ending in "", ",\n", "# end\n":
        table = read(style(text + ending))
        assert_array_equal(table, rows)
        assert (list(table.columns), table.attrs["notes"][0]) == (["t", "y"], "Swing test")
    assert np.isnan(read(style(text + "1\n")).iloc[-1, -1])
    for ending in "1,oops", "1,2,3":
        with pytest.raises(ValueError, match="Line 30004"):
            read(style(text + ending))


def test_workbooks(tmp_path):
    path, table = tmp_path / "TABLE.XLSX", pd.DataFrame(NUMBERS, columns=["t", "y"])
    with pd.ExcelWriter(path, engine="openpyxl") as book:
        table.to_excel(book, sheet_name="run", index=False, startrow=2, startcol=1)
        book.sheets["run"]["A1"] = "Swing test"
    assert read_table(path).equals(table)
    with pd.ExcelWriter(path, engine="openpyxl", mode="a") as book:
        (2 * table).to_excel(book, sheet_name="again", index=False)
    with pytest.raises(ValueError, match="sheet="):
        read_table(path)
    assert read_table(path, sheet="again").equals(2 * table)


def test_missing_foreign_and_huge_files(tmp_path):
    with pytest.raises(FileNotFoundError, match="beside the notebook"):
        read_table(tmp_path / "absent.csv")
    (tmp_path / "fake.xlsx").write_text(CLEAN)
    with pytest.raises(ValueError, match="not a workbook"):
        read_table(tmp_path / "fake.xlsx")
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(201_000_000)
    with pytest.raises(ValueError, match="limit is 200 MB"):
        read_table(tmp_path / "huge.csv")
