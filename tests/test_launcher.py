import shutil
import subprocess
import sys

import pytest

from ad_lesson.launcher import command
from tools.lessons import LESSONS, ROOT

NAMES = [lesson.name for lesson in LESSONS.values()]


def test_copying_adds_what_is_missing_and_overwrites_nothing(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    command.main(["--copy-only"])
    folder = tmp_path / "ad-lessons"
    (folder / NAMES[1]).write_text("my work")
    (folder / NAMES[2]).unlink()
    command.main(["--copy-only"])
    assert sorted(path.name for path in folder.iterdir()) == NAMES
    assert (folder / NAMES[1]).read_text() == "my work"
    assert (folder / NAMES[2]).read_bytes() == LESSONS["02_chain_rule"].read_bytes()
    assert "1 added, 11 kept" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("typed", "folder", "passed"),
    [
        ("", "ad-lessons", []),
        ("--port 9999", "ad-lessons", ["--port", "9999"]),
        ("--no-browser mine", "mine", ["--no-browser"]),
        ("--port=9999 mine --ip 127.0.0.1", "mine", ["--port=9999", "--ip", "127.0.0.1"]),
    ],
)
def test_jupyters_options_pass_through(tmp_path, monkeypatch, typed, folder, passed):
    started = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(command.LabApp, "launch_instance", started.extend)
    command.main(typed.split())
    assert started[0] == f"--ServerApp.root_dir={tmp_path.resolve() / folder}"
    assert started[2:] == passed


def test_a_folder_that_cannot_be_made(tmp_path, capsys):
    (tmp_path / "file").touch()
    with pytest.raises(SystemExit):
        command.main([str(tmp_path / "file"), "--copy-only"])
    assert "Name a folder" in capsys.readouterr().err


def test_the_wheel_works_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), tmp_path / "site", "zip")
    script = (
        "from ad_lesson import data, read_table; from ad_lesson.launcher import command;"
        "command.main(['../mine', '--copy-only']); read_table(data.SIMULATED_SWING);"
        "print(command.shipped_lessons()[0])"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path / "site", text=True
    )
    assert str(tmp_path.resolve() / "site") in printed
    assert sorted(path.name for path in (tmp_path / "mine").iterdir()) == NAMES
