"""`ad-lesson --progress`, on notebooks that hold the real checker's verdicts."""

import csv
import io
import itertools
import json
import linecache
import re
import shutil
import sys
import zipfile

import nbformat
import pytest
from IPython.core.formatters import DisplayFormatter
from nbformat.v4 import new_code_cell, new_notebook, new_output

from ad_lesson.exercises import check
from ad_lesson.exercises.course import course_exercises
from ad_lesson.launcher import command, notebooks
from ad_lesson.launcher.copies import copy_lessons
from ad_lesson.launcher.learners import read_learner
from tools.lessons import LESSONS, ROOT

RIGHT, WRONG, RAISES, BLANK = "x**3, 3 * x**2", "x**3, x", "1 / 0", "..."
CELL_NAMES = (f"cell-{number}" for number in itertools.count())


def source(answer):
    return f"def cube(x):\n    return {answer}\n\n\ncheck(cube)"


def result_of(code):
    """The output of a cell, which is run and displayed as IPython does it."""
    name, names = next(CELL_NAMES), {"check": check, "__name__": "__main__"}
    linecache.cache[name] = len(code), None, code.splitlines(keepends=True), name
    body, _, last = code.rpartition("\n")
    exec(compile(body, name, "exec"), names)
    data, metadata = DisplayFormatter().format(eval(last, names))
    return new_output("execute_result", data, metadata=metadata)


def verdict(answer):
    return result_of(source(answer)).data["text/plain"]


def cell(answer, last_run=None, code=None):
    """A cell that now holds `answer`, and was last run when it held `last_run`."""
    return new_code_cell(code or source(answer), outputs=[result_of(source(last_run or answer))])


def ran(code):
    return new_code_cell(code, outputs=[result_of(code)])


def older(code, words):
    """A cell with a verdict as 0.1.0 and 0.2.0 saved it."""
    return new_code_cell(code, outputs=[new_output("execute_result", {"text/plain": words})])


def save(folder, *cells, name="00_start_here.ipynb"):
    folder.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=list(cells)), folder / name)
    return str(folder)


def table_of(tmp_path, *paths):
    command.main([*map(str, paths), "--progress", "--csv", str(tmp_path / "table.csv")])
    rows = csv.DictReader((tmp_path / "table.csv").read_text("utf-8-sig").splitlines())
    return {row["learner"]: row for row in rows}


@pytest.mark.parametrize(
    ("old", "typed"), [(b"notes", b"notes,grade"), (b"Bo", b"Bo (late)"), (b"missing", b"solved")]
)
def test_the_csv_file_replaces_only_an_earlier_table_of_progress(tmp_path, capsys, old, typed):
    for name in "Ann", "Bo":
        folder = save(tmp_path / name, cell(RIGHT))
        assert list(table_of(tmp_path, folder)) == [name]
    edited = (tmp_path / "table.csv").read_bytes().replace(old, typed, 1)
    for name, content in ("table.csv", edited), ("grades.csv", b"name,grade\nAnn,17\n"):
        (tmp_path / name).write_bytes(content)
        with pytest.raises(SystemExit):
            command.main([folder, "--csv", str(tmp_path / name)])
        assert "so it stays). Choose another name" in capsys.readouterr().err
        assert (tmp_path / name).read_bytes() == content


TICK = "✓ Right. {} gave the true answer for all 9 inputs."
CROSS = "✗ Not right yet. The slope is off.\ninput:     cube(2.0)\nyours:     (8, 2)"
UNTRIED = "○ Not yet tried. Make cube return your answer, then run this cell again."
SECOND_TRY = f'def second_try(x):\n    return {RIGHT}\n\ncheck(second_try, "cube")'
CRASH = new_output("error", ename="NameError", evalue="check", traceback=[])
PRINTED = new_output("stream", text=f"trying\n{verdict(RIGHT)}\n")
CASES = {
    "right": ([cell(RIGHT)], "solved"),
    "wrong": ([cell(WRONG)], "not right yet"),
    "raises": ([cell(RAISES)], "raised an error"),
    "the cell itself fails": ([new_code_cell(source(RIGHT), outputs=[CRASH])], "raised an error"),
    "stub": ([cell(BLANK)], "not tried"),
    "typed but not run": ([cell(RIGHT, last_run=BLANK)], "not checked"),
    "cleared": ([new_code_cell(source(RIGHT))], "not checked"),
    "answer deleted": ([cell(BLANK, last_run=RIGHT)], "not tried"),
    "duplicated": ([cell(BLANK), cell(RIGHT), cell(WRONG)], "solved"),
    "below the stub": ([cell(RIGHT, code=f"{source(BLANK)}\n{source(RIGHT)}")], "solved"),
    "checked in another cell": (
        [new_code_cell(source(RIGHT)), cell(RIGHT, code="check( cube )  # again")],
        "solved",
    ),
    "printed": ([new_code_cell("print(check(cube))", outputs=[PRINTED])], "solved"),
    "commented out": ([new_code_cell("# check(cube)")], "missing"),
    "edited after its tick": ([cell(WRONG, last_run=RIGHT)], "not checked"),
    "lengthened after its tick": ([cell(f"{RIGHT} + 1", last_run=RIGHT)], "not checked"),
    "edited in another cell": (
        [new_code_cell(source(WRONG)), cell(RIGHT, code="check(cube)")],
        "not checked",
    ),
    "only tidied": ([cell("x ** 3, 3*x**2  # the power rule", last_run=RIGHT)], "solved"),
    "under another name": ([ran(SECOND_TRY)], "solved"),
    "under another name, unrun": ([new_code_cell(SECOND_TRY)], "not checked"),
    "a lambda": ([ran(f"cube = lambda x: ({RIGHT})\ncheck(cube)")], "solved"),
    "from a library": ([ran("import math\ncheck(math.frexp, name='cube')")], "not right yet"),
    "older, right": ([older(source(RIGHT), TICK.format("cube"))], "solved"),
    "older, wrong": ([older(source(WRONG), CROSS)], "not right yet"),
    "older, under another name": ([older(SECOND_TRY, TICK.format("cube"))], "solved"),
    "older, typed but not run": ([older(source(RIGHT), UNTRIED)], "not checked"),
    "older, answer deleted": ([older(source(BLANK), TICK.format("cube"))], "not tried"),
}


@pytest.mark.parametrize(("cells", "state"), CASES.values(), ids=CASES)
def test_the_state_of_an_exercise(tmp_path, cells, state):
    save(tmp_path, *cells, name="renamed.ipynb")
    assert read_learner(tmp_path).states == ({} if state == "missing" else {"cube": state})


def test_every_exercise_is_known_and_a_fresh_or_stored_lesson_has_tried_none(tmp_path):
    text = "".join(lesson.read_text("utf-8") for lesson in LESSONS.values())
    numbers = [exercise.number for exercise in course_exercises().values()]
    assert numbers == re.findall(r"# Exercise ([\d.]+)", text)
    copy_lessons(tmp_path)
    for folder in (tmp_path, ROOT / "notebooks"):
        assert set(map(read_learner(folder).state, course_exercises())) == {"not tried"}


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_a_released_copy_has_tried_nothing_and_its_ticks_count(tmp_path, release):
    """Its stubs may differ from today's."""
    lessons = ROOT.glob(f"tests/released/{release}/*.ipynb")
    cells = [each for lesson in lessons for each in nbformat.read(lesson, as_version=4).cells]
    found = [(re.search(r"\ncheck\((\w+)\)$", each.source), each.source) for each in cells]
    stubs = {checked[1]: stub for checked, stub in found if checked}
    save(tmp_path, *(older(stubs[name], UNTRIED.replace("cube", name)) for name in stubs))
    assert stubs and read_learner(tmp_path).states == dict.fromkeys(stubs, "not tried")
    save(tmp_path, *(older(f"check({name})", TICK.format(name)) for name in stubs))
    assert read_learner(tmp_path).states == dict.fromkeys(stubs, "solved")


def test_one_learner_is_told_what_to_do_next(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    copy_lessons(tmp_path / "ad-lessons")
    save(tmp_path / "ad-lessons", cell(WRONG))
    command.main(["--progress"])
    assert "Next: exercise 0.1 (cube) in 00_start_here.ipynb" in capsys.readouterr().out
    save(tmp_path / "ad-lessons", cell(RIGHT))
    command.main(["--progress"])
    printed = capsys.readouterr().out
    assert f"Next: exercise {list(course_exercises().values())[1].number}" in printed
    assert f"Solved: 1/{len(course_exercises())}" in printed and "not proof" in printed


DAMAGE = [b"", b'{"cells": [', b"[]", b'{"cells": [1]}', b"\xff\x00\xfe", b"[" * 100_000]
DAMAGE += [json.dumps({"cells": [{"cell_type": "code", "source": 5, "outputs": []}]}).encode()]


@pytest.mark.parametrize("shell_expands", [True, False])
def test_a_class(tmp_path, capsys, shell_expands):
    folder = tmp_path / "class [2]"
    save(folder / "ann/week 1", cell(RIGHT))
    save(folder / "ann/week 2", older("check(power)", TICK.format("power")), name="04.IPYNB")
    save(folder / "ann/backup", cell(WRONG))
    save(folder / "bo/ad-lessons", cell(WRONG), name="03.ipynb.json")
    save(folder / "bo/ad-lessons/.ipynb_checkpoints", cell(RIGHT))
    (folder / "bo/circle").symlink_to(folder)
    (folder / "bo/more.rar").touch()
    save(folder / "cy", cell(RIGHT))
    shutil.make_archive(folder / "dan", "zip", folder, "cy")
    for number, content in enumerate(DAMAGE):
        (folder / f"cy/{number}.ipynb").write_bytes(content)
    (folder / "eve").mkdir()
    (folder / "fay.zip").write_text("cut short")
    (folder / "list.txt").touch()
    rows = table_of(tmp_path, *(sorted(folder.iterdir()) if shell_expands else [folder / "*"]))
    assert {name: (row["solved"], row["exercise 0.1 (cube)"]) for name, row in rows.items()} == {
        "ann": ("2", "solved"),
        "bo": ("0", "not right yet"),
        "cy": ("1", "solved"),
        "dan.zip": ("1", "solved"),
        "eve": ("0", "missing"),
        "fay.zip": ("0", "missing"),
    }
    printed = capsys.readouterr().out
    assert all(f"cy: Could not read {n}.ipynb" in printed for n in range(len(DAMAGE)))
    assert re.search(r"^ann +1/\d+ ", printed, re.M) and "eve: No lessons found" in printed
    assert "ann: Took the best of several copies: backup/00_start_here.ipynb, week 1/" in printed
    assert "bo: Found no exercises in: circle, more.rar" in printed
    assert "Could not read fay.zip" in printed and "Left out 'list.txt'" in printed


@pytest.mark.parametrize("names", [["alice.ipynb", "bob.ipynb"], ["alice/0.ipynb", "bob/0.ipynb"]])
def test_several_learners_in_one_folder_are_named_and_can_be_told_apart(tmp_path, capsys, names):
    for name, answer in zip(names, [RIGHT, BLANK]):
        file = tmp_path / "class" / name
        save(file.parent, cell(answer), name=file.name)
    assert ", ".join(names) in table_of(tmp_path, tmp_path / "class")["class"]["notes"]
    assert '"FOLDER/*"' in capsys.readouterr().out
    rows = table_of(tmp_path, tmp_path / "class/*").values()
    assert [(row["solved"], row["notes"]) for row in rows] == [("1", ""), ("0", "")]


def test_a_teachers_own_exercise_has_a_state_and_a_mistyped_name_has_no_column(tmp_path):
    code = "def tan(I):\n    return {}\n\ncheck(tan)"
    save(tmp_path / "ann", older(code.format("I"), TICK.format("tan")))
    save(tmp_path / "bo", new_code_cell(code.format("I")))
    save(tmp_path / "cy", new_code_cell(code.format("(I"), outputs=[CRASH]))
    save(tmp_path / "di", new_code_cell(code.format("...")), new_code_cell("check(cueb)"))
    rows = table_of(tmp_path, tmp_path / "*")
    states = [row["exercise tan"] for row in rows.values()]
    assert states == ["solved", "not checked", "raised an error", "not tried"]
    assert "exercise cueb" not in rows["di"] and "cueb" in rows["di"]["notes"]


def test_a_zip_that_unpacks_to_too_much_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(notebooks, "MOST_MEGABYTES", 1)
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("big.ipynb", " " * 2_000_000)
    assert read_learner(tmp_path).unreadable == ["a.zip/big.ipynb: larger than 1 MB"]


def test_a_name_that_the_outputs_encoding_lacks(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252"))
    folders = [save(tmp_path / name, cell(RIGHT)) for name in ("Łukasz", "Zoë")]
    assert list(table_of(tmp_path, *folders)) == ["Łukasz", "Zoë"]


def test_names_stay_text(tmp_path, capsys):
    risky = ["=1+1", "+1", "-1", "@SUM(1)", "007", "1-2", "Mar-24", "TRUE", " =1"]
    names = {name: f"'{name}" for name in risky} | {"a;=1": "a,=1", "a\x1b[2J\n": "a?[2J?"}
    names |= {name: name for name in ["Zoë", "山田", 'Ng, "Al"', "student07", "Mark"]}
    folders = [save(tmp_path / name, cell(RIGHT)) for name in names]
    command.main([*folders, "--progress", "--csv", str(tmp_path / "p.csv")])
    _, *rows = csv.reader((tmp_path / "p.csv").read_text("utf-8-sig").splitlines())
    assert [row[0] for row in rows] == list(names.values())
    assert "\x1b" not in capsys.readouterr().out
