"""An ordinary mistake gets a Question, which a notebook shows with no traceback."""

import re
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from ad_lesson import read_table, tables
from ad_lesson.tables import Question, read_panel


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "swing.csv", "sales.csv":
        Path(name).write_text("t,y\n0,1.5\n")


def test_no_refusal_is_a_plain_error():
    for file in Path(tables.__file__).parent.glob("*.py"):
        assert not re.search(r"raise \w+Error\(", file.read_text("utf-8")), file


@pytest.mark.parametrize("name", ["swnig.csv", "swing", "Swing.xlsx", "swing .csv"])
def test_a_mistyped_name_gets_its_close_matches(name):
    with pytest.raises(FileNotFoundError, match=r"Did you mean 'swing.csv'\?$") as refusal:
        read_table(name)
    assert refusal.value._render_traceback_() == [str(refusal.value)]


@pytest.mark.parametrize("name", ["zebra.csv", "nowhere/swing.csv", "a\0b.csv", "x" * 500])
def test_a_name_that_is_like_no_file(name):
    with pytest.raises(Question, match="There is no file .*correct the name.$"):
        read_table(name)


def test_a_folder_lists_its_tables():
    with pytest.raises(Question, match="is a folder.*'sales.csv' or 'swing.csv'"):
        read_table(".")


def test_phyphoxs_zip_names_the_table_inside():
    with zipfile.ZipFile("export.zip", "w") as archive:
        archive.writestr("meta/device.csv", "property,value\n" * 50)
        archive.writestr("Raw Data.csv", "t,y\n0,1.5\n")
    with pytest.raises(Question, match="Unpack it, .* such as 'Raw Data.csv'.$"):
        read_table("export.zip")


@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        ("graph.PNG", b"\x89PNG\r\n\x1a\n\0", "is a picture"),
        ("report.pdf", b"%PDF-1.4\n1 0 obj\n2 0 obj\n", "is a document"),
        ("swing.mp4", b"\0\0\0\x18ftyp", "is a video"),
        ("graph.csv", b"\x89PNG\r\n\x1a\n\0", "If graph.csv is text"),
        ("empty.csv", b"", "no rows"),
        ("empty.xlsx", b"", "not a workbook"),
        ("word.csv", b"t,y\n0,1\n1,oops\n2,3\n", "Line 3 has 'oops'"),
    ],
)
def test_a_file_that_holds_no_table(name, content, says):
    Path(name).write_bytes(content)
    with pytest.raises(Question, match=says):
        read_table(name)


def test_a_damaged_workbook():
    pd.DataFrame({"y": range(50)}).to_excel(book := Path("book.xlsx"))
    whole = book.read_bytes()
    for damaged in whole[:2000], whole[:60] + bytes(2000) + whole[2060:]:
        book.write_bytes(damaged)
        with pytest.raises(Question, match="book.xlsx"):
            read_table(book)


def test_a_file_that_another_program_has_locked(monkeypatch):
    def locked(*_, **__):
        raise PermissionError

    monkeypatch.setattr(Path, "open", locked)
    with pytest.raises(Question, match="Close it in other programs"):
        read_table("swing.csv")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("encoding", "ansi1"),
        ("decimal", ";"),
        ("clock", "24"),
        ("header_line", "1"),
        ("header_line", -1),
        ("header_line", 9),
        ("order", "newest"),
    ],
)
def test_a_wrong_argument_is_named(name, value):
    with pytest.raises(Question, match=name):
        read_panel("swing.csv", 1, **{name: value})


def test_something_that_is_no_name():
    with pytest.raises(Question, match="name of the file"):
        read_table(pd.DataFrame())


@pytest.mark.parametrize("text", ["t\n1\n2", "t,y\n1,2", "1\n2", "t,a,b,c\n1,2,3,4"])
def test_a_panel_that_is_too_small(text):
    Path("small.csv").write_text(text)
    with pytest.raises(Question, match="At least"):
        read_panel("small.csv", 1)


def test_a_backslash_that_python_has_swallowed():
    with pytest.raises(Question, match="Write / in place"):
        read_table("D:\new\test.csv")
