"""`ad-lesson`: the learner's copy, where it is kept, and how JupyterLab is started on it."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from jupyterlab.labapp import LabApp

from ad_lesson.launcher import command
from ad_lesson.launcher.lab import CourseKernels
from tools.lessons import LESSONS, ROOT, cells_of

NAMES = [lesson.name for lesson in LESSONS.values()]
ALL, MOST = len(NAMES), len(NAMES) // 2 + 1


@pytest.fixture
def started(tmp_path, monkeypatch):
    """The arguments that JupyterLab is given."""
    arguments = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", os.environ["PATH"])  # so that it is put back afterwards
    monkeypatch.delenv("JUPYTERHUB_SERVICE_PREFIX", raising=False)
    monkeypatch.setattr(LabApp, "launch_instance", arguments.extend)
    return arguments


def read(file):
    notebook = nbformat.read(file, as_version=4)
    nbformat.validate(notebook)
    return notebook


def test_copying_adds_what_is_missing_and_overwrites_nothing(tmp_path, started, capsys):
    command.main(["--copy-only"])
    folder = tmp_path / "ad-lessons"
    fresh = (folder / NAMES[2]).read_bytes()
    (folder / NAMES[1]).write_text("my work")
    (folder / NAMES[2]).unlink()
    command.main(["--copy-only"])
    assert sorted(path.name for path in folder.iterdir()) == NAMES
    assert (folder / NAMES[1]).read_text() == "my work"
    assert (folder / NAMES[2]).read_bytes() == fresh
    assert f"1 added, {len(NAMES) - 1} kept" in capsys.readouterr().out
    assert not started


def test_a_copy_is_the_whole_lesson_unrun(tmp_path):
    command.main([str(tmp_path), "--copy-only"])
    for lesson, file in LESSONS.items():
        cells = read(tmp_path / file.name).cells
        assert [cell.source for cell in cells] == [cell.source for cell in cells_of(lesson)]
        assert not any(cell.get("outputs") or cell.get("execution_count") for cell in cells)


def test_no_solutions_keeps_everything_else(tmp_path):
    command.main([str(tmp_path), "--copy-only", "--no-solutions"])
    for lesson, file in LESSONS.items():
        cells = read(tmp_path / file.name).cells
        for original, cell in zip(cells_of(lesson), cells, strict=True):
            before, found, _ = original.source.partition("<details>\n<summary>Solution")
            assert cell.source == (before.rstrip() if found else before)
            assert not found or "<summary>Hint" in cell.source
            assert "<summary>Solution" not in cell.source


def test_a_folder_without_solutions_stays_so(tmp_path):
    command.main([str(tmp_path), "--copy-only", "--no-solutions"])
    (tmp_path / NAMES[0]).write_text("damaged")
    (tmp_path / NAMES[3]).unlink()
    command.main([str(tmp_path), "--copy-only"])
    assert "<summary>Solution" not in (tmp_path / NAMES[3]).read_text("utf-8")


def test_no_solutions_fails_where_older_copies_have_them(tmp_path, capsys):
    command.main([str(tmp_path), "--copy-only"])
    (tmp_path / NAMES[3]).unlink()
    with pytest.raises(SystemExit):
        command.main([str(tmp_path), "--copy-only", "--no-solutions"])
    assert "still have their solutions" in capsys.readouterr().err
    assert not (tmp_path / NAMES[3]).exists()


@pytest.mark.parametrize(
    ("held", "typed_in", "used"),
    [
        ({"ad-lessons": ALL}, ".", "ad-lessons"),
        ({"ad-lessons": ALL}, "ad-lessons", "ad-lessons"),
        ({"mine": ALL}, "mine/data/raw", "mine"),
        ({"ad-lessons": ALL}, "docs", "ad-lessons"),
        ({"ad-lessons": ALL}, ".venv/bin", "ad-lessons"),
        ({"ad_lesson": 0}, ".venv/bin", "ad-lessons"),  # the first start, inside the repository
        ({"ad_lesson": 0, "notebooks": ALL, "ad-lessons": ALL}, "notebooks", "ad-lessons"),
        ({"ad_lesson": 0, "notebooks": ALL, "ad-lessons": ALL}, "notebooks/data", "ad-lessons"),
        ({"ad_lesson": 0, "notebooks": ALL}, "notebooks", "notebooks"),  # as on Binder
        ({"notebooks": ALL, "ad-lessons": ALL}, "notebooks", "notebooks"),  # the learner's own
        ({"mine": MOST, "mine/ad-lessons": ALL}, "mine", "mine"),  # 0.1.0 made the inner one
        ({"week 1": 4}, "week 1", "week 1"),
        ({".": 1}, ".", "ad-lessons"),  # stray downloads are not a course
        ({".": 2}, "project", "project/ad-lessons"),
        ({".": 2, "ad-lessons": ALL}, ".", "ad-lessons"),
    ],
)
def test_it_carries_on_where_the_lessons_are(tmp_path, started, monkeypatch, held, typed_in, used):
    for folder, count in (held | {typed_in: held.get(typed_in, 0)}).items():
        (tmp_path / folder).mkdir(parents=True, exist_ok=True)
        for name in NAMES[:count]:
            (tmp_path / folder / name).touch()
    monkeypatch.chdir(tmp_path / typed_in)
    command.main([])
    assert f"--ServerApp.root_dir={tmp_path.resolve() / used}" in started


def test_it_prints_a_command_that_works_from_any_folder(tmp_path, started, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [".venv/bin/ad-lesson"])
    command.main(["my work"])
    printed = capsys.readouterr().out
    assert "Shut Down" in printed
    last = [Path(word) for word in shlex.split(printed.strip().splitlines()[-1])]
    assert last == [tmp_path.resolve() / name for name in (".venv/bin/ad-lesson", "my work")]


@pytest.mark.parametrize(
    ("typed", "root", "first_page", "passed"),
    [
        ("", "ad-lessons", "", ""),
        ("--port 9999", "ad-lessons", "", "--port 9999"),
        ("--no-browser mine", "mine", "", "--no-browser"),
        ("--port=9999 mine --ip 127.0.0.1", "mine", "", "--port=9999 --ip 127.0.0.1"),
        ("--notebook-dir work", "work", "ad-lessons/", ""),
        ("work/a#1 --notebook-dir=work", "work", "a%231/", ""),
        ("mine --ServerApp.root_dir=work --preferred-dir elsewhere", "mine", "", ""),
    ],
)
def test_jupyters_options(tmp_path, started, typed, root, first_page, passed):
    command.main(typed.split())
    assert started[0] == f"--ServerApp.root_dir={tmp_path.resolve() / root}"
    last_of_ours = started.index(f"--LabApp.default_url=/lab/tree/{first_page}{NAMES[0]}")
    assert started[last_of_ours + 1 :] == passed.split()


def test_on_a_hub_it_starts_no_second_server(tmp_path, started, monkeypatch):
    monkeypatch.setenv("JUPYTERHUB_SERVICE_PREFIX", "/user/ann/")
    command.main([])
    assert (tmp_path / "ad-lessons" / NAMES[0]).exists() and not started


def test_a_setting_is_never_given_twice(started):
    command.main(["--LabApp.default_url=/lab"])
    assert [word for word in started if "default_url" in word] == ["--LabApp.default_url=/lab"]


def test_python3_is_this_python_and_other_kernels_are_left_alone(tmp_path):
    for name in ("python3", "other"):
        (tmp_path / name).mkdir()
        spec = {"argv": ["elsewhere"], "display_name": name, "language": "python"}
        (tmp_path / name / "kernel.json").write_text(json.dumps(spec))
    specs = CourseKernels(kernel_dirs=[str(tmp_path)]).get_all_specs()
    assert specs["python3"]["spec"]["argv"][0] == sys.executable
    assert specs["other"]["spec"]["argv"] == ["elsewhere"]


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("file --copy-only", "Name a folder"),
        ("my lessons", "put it in quotes"),
        ("--copy-only --port 9999", "leave out --port 9999"),
        ("--progress --no-solutions", "choose one"),
        ("--progress", "found no lessons"),
        ("typo --progress", "found no lessons in typo"),
        ("--progress --csv 01.ipynb", "ends in .csv"),
        ("--hand-in", "name a notebook"),
        ("typo.ipynb --hand-in", "typo.ipynb (No such file"),
    ],
)
def test_a_slip_is_explained_and_changes_nothing(tmp_path, started, capsys, typed, said):
    (tmp_path / "file").touch()
    with pytest.raises(SystemExit):
        command.main(typed.split())
    assert said in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["file"] and not started


def test_the_wheel_works_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), tmp_path / "site", "zip")
    script = (
        "from ad_lesson import data, read_table; from ad_lesson.launcher import command;"
        "command.main(['../mine', '--copy-only']); read_table(data.SIMULATED_SWING);"
        "from ad_lesson.launcher.hand_in import write_page;"
        "write_page(command.shipped_lessons()[0]); print(command.shipped_lessons()[0])"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path / "site", text=True
    )
    assert str(tmp_path.resolve() / "site") in printed
    assert sorted(path.name for path in (tmp_path / "mine").iterdir()) == NAMES
    assert list(tmp_path.glob("site/*.data/data/etc/jupyter/jupyter_server_config.d/*.json"))
