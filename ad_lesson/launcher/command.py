"""Copy the lessons to a folder of the learner's own, and open them in JupyterLab."""

import argparse
import os
import shutil
import sys
from pathlib import Path

from jupyterlab.labapp import LabApp

from .. import __version__

FIRST_LESSON = "00_start_here.ipynb"


def shipped_lessons() -> list[Path]:
    """The notebooks: beside this file in a wheel, at the top of a checkout otherwise."""
    here = Path(__file__).resolve()
    in_wheel = here.parent / "lessons"
    return sorted(
        (in_wheel if in_wheel.is_dir() else here.parents[2] / "notebooks").glob("*.ipynb")
    )


def copy_lessons(folder: Path) -> list[Path]:
    """Add the lessons that `folder` lacks, and return them. No existing file is touched."""
    folder.mkdir(parents=True, exist_ok=True)
    missing = [lesson for lesson in shipped_lessons() if not os.path.lexists(folder / lesson.name)]
    for lesson in missing:
        # A full disk must not leave half a lesson that the next run takes for the learner's work.
        partial = folder / f".{lesson.name}.partial"
        shutil.copyfile(lesson, partial)
        partial.rename(folder / lesson.name)
    return missing


def split_arguments(arguments: list[str]) -> tuple[list[str], list[str]]:
    """Separate our arguments from Jupyter's, so that 9999 in `--port 9999` is not a folder."""
    ours: list[str] = []
    jupyters: list[str] = []
    value_is_next = False
    for word in arguments:
        is_option = word.startswith("-")
        is_ours = word in ("--copy-only", "--version", "--help", "-h") or not (
            is_option or value_is_next
        )
        (ours if is_ours else jupyters).append(word)
        value_is_next = (
            is_option and not is_ours and "=" not in word and word.lstrip("-") not in LabApp.flags
        )
    return ours, jupyters


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog="ad-lesson",
        description="Copy the lessons to FOLDER and open them in JupyterLab. "
        "Files that are already there are never overwritten.",
        epilog="Other options, such as --port 9999 or --no-browser, go to JupyterLab.",
    )
    parser.add_argument(
        "folder", metavar="FOLDER", nargs="?", default="ad-lessons", help="default: %(default)s"
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    parser.add_argument("--copy-only", action="store_true", help="copy, and do not open JupyterLab")
    ours, jupyters = split_arguments(sys.argv[1:] if arguments is None else arguments)
    options = parser.parse_args(ours)
    if options.copy_only and jupyters:
        parser.error(f"--copy-only starts no JupyterLab, so leave out {' '.join(jupyters)}")

    folder = Path(options.folder).expanduser().resolve()
    try:
        added = copy_lessons(folder)
    except OSError as error:
        parser.error(
            f"cannot put the lessons in {folder} ({error.strerror}). "
            "Name a folder that you can write to: ad-lesson FOLDER"
        )
    kept = len(shipped_lessons()) - len(added)
    print(f"Lessons in {folder}: {len(added)} added, {kept} kept as they were.", flush=True)
    if not options.copy_only:
        LabApp.launch_instance(
            [
                f"--ServerApp.root_dir={folder}",
                f"--LabApp.default_url=/lab/tree/{FIRST_LESSON}",
                *jupyters,
            ]
        )
