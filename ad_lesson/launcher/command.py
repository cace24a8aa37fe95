"""The `ad-lesson` command: open the course, report progress, or make a page to hand in."""

import argparse
import glob
import io
import os
import shlex
import subprocess
import sys
from pathlib import Path

from .. import __version__
from ..exercises.course import shipped_lessons
from .copies import DEFAULT_FOLDER, copy_lessons, find_course, holds_solutions
from .learners import may_hold_work, read_learner
from .notebooks import DAMAGED, why_unreadable
from .reports import class_table, personal_report, write_csv

USAGE = """ad-lesson [FOLDER] [--copy-only] [--no-solutions] [JupyterLab's options]
       ad-lesson [FOLDER...] --progress [--csv FILE]
       ad-lesson NOTEBOOK... --hand-in"""
FLAGS = {
    "--copy-only": "copy the lessons, and do not open JupyterLab",
    "--no-solutions": "copy the lessons with their hints, and without their solutions",
    "--progress": "show which exercises are solved, with each FOLDER as one learner",
    "--hand-in": "write each saved NOTEBOOK as one HTML file that reads offline",
}
# JupyterLab's names for the folder that it serves, and for the one that it shows first.
ROOT = ["--notebook-dir", "--ServerApp.root_dir", "--ServerApp.notebook_dir"]
ROOT += ["--NotebookApp.notebook_dir", "--FileContentsManager.root_dir"]
PREFERRED = ["--preferred-dir", "--ServerApp.preferred_dir", "--FileContentsManager.preferred_dir"]


class UsageError(Exception):
    """Something that the user can put right, in words that say how."""


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="ad-lesson",
        usage=USAGE,
        description="Copy the lessons to FOLDER and open them in JupyterLab. "
        "Lessons that are already there are never overwritten.",
        epilog="Other options, such as --port 9999 or --no-browser, go to JupyterLab.",
    )
    where = f"default: this folder if it holds the lessons, or else {DEFAULT_FOLDER} inside it"
    parser.add_argument("paths", metavar="FOLDER", nargs="*", type=_path, help=where)
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    for flag, meaning in FLAGS.items():
        parser.add_argument(flag, action="store_true", help=meaning)
    parser.add_argument("--csv", metavar="FILE", type=_path, help="save the progress as a table")
    parser.add_argument(*ROOT, dest="root", type=_path, help=argparse.SUPPRESS)
    parser.add_argument(*PREFERRED, help=argparse.SUPPRESS)  # the lessons are always shown first
    return parser


def split_arguments(arguments: list[str]) -> tuple[list[str], list[str]]:
    """Separate our arguments from Jupyter's, so that 9999 in `--port 9999` is not a folder."""
    ours: list[str] = []
    jupyters: list[str] = []
    our_options = [*FLAGS, *ROOT, *PREFERRED, "--csv", "--version", "--help", "-h"]
    value_is_next = False
    for word in arguments:
        if word.startswith("-") and word.partition("=")[0] not in our_options:
            from .lab import takes_a_value  # JupyterLab is slow to import

            jupyters.append(word)
            value_is_next = "=" not in word and takes_a_value(word)
        else:
            (jupyters if value_is_next and not word.startswith("-") else ours).append(word)
            value_is_next = False
    return ours, jupyters


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack a letter of a name
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = make_parser()
    ours, jupyters = split_arguments(sys.argv[1:] if arguments is None else arguments)
    options = parser.parse_intermixed_args(ours)
    progress = options.progress or options.csv is not None
    try:
        if progress + options.hand_in + (options.copy_only or options.no_solutions) > 1:
            raise UsageError("copying, --progress and --hand-in are separate jobs: choose one")
        if jupyters and (progress or options.hand_in or options.copy_only):
            raise UsageError(f"this starts no JupyterLab, so leave out {' '.join(jupyters)}")
        if progress:
            show_progress(_expanded(options.paths) or [_usual_folder(options.root)], options.csv)
        elif options.hand_in:
            hand_in(_expanded(options.paths))
        elif len(options.paths) > 1:
            raise UsageError("name one FOLDER. If its name has a space, put it in quotes")
        else:
            folder = (options.paths[0] if options.paths else _usual_folder(options.root)).resolve()
            copy(folder, solutions=not options.no_solutions)
            if "JUPYTERHUB_SERVICE_PREFIX" in os.environ and not jupyters:
                # On a hub or Binder, the learner's browser could not reach a second server.
                print("JupyterLab is running already. Open that folder in its file list.")
            elif not options.copy_only:
                start(folder, (options.root or folder).resolve(), jupyters)
    except UsageError as error:
        parser.exit(2, f"{parser.prog}: error: {error}\n")


def copy(folder: Path, solutions: bool) -> None:
    if not solutions and holds_solutions(folder):
        raise UsageError(
            f"the lessons in {folder} still have their solutions, because no "
            "lesson is ever overwritten. Name a new folder, or leave out --no-solutions"
        )
    try:
        added = copy_lessons(folder, solutions)
    except OSError as error:
        raise UsageError(
            f"cannot put the lessons in {folder} ({error.strerror}). "
            "Name a folder that you can write to: ad-lesson FOLDER"
        ) from None
    kept = len(shipped_lessons()) - len(added)
    print(f"Lessons in {folder}: {len(added)} added, {kept} kept as they were.", flush=True)


def start(folder: Path, root: Path, jupyters: list[str]) -> None:
    from .lab import open_lab

    if not folder.is_relative_to(root):
        print(f"The lessons are not inside {root}, so JupyterLab shows their own folder.")
        root = folder
    quoted = subprocess.list2cmdline if os.name == "nt" else shlex.join
    command = quoted([os.path.abspath(sys.argv[0]), str(folder)])
    come_back = f"To carry on another day, from any folder:\n\n    {command}\n"
    print("To stop, save your work and choose File > Shut Down, or press Ctrl+C here twice.")
    print(come_back, flush=True)
    open_lab(folder, root, jupyters)
    print(f"\n{come_back}")  # by now, JupyterLab's log has pushed it off the screen


def show_progress(paths: list[Path], csv_file: Path | None) -> None:
    if csv_file and csv_file.suffix.lower() != ".csv":
        raise UsageError(f"--csv needs a name that ends in .csv, such as progress.csv: {csv_file}")
    learners = [read_learner(path) for path in paths if may_hold_work(path)]
    if not any(learner.states or learner.unreadable for learner in learners):
        raise UsageError(f"found no lessons in {paths[0]}. Name the folder that holds them")
    for path in paths:
        if not may_hold_work(path):  # class/* also matches the class list, and last week's table
            print(f"Left out {path.name!r}, which is not a notebook, a folder or a zip file.")
    print(personal_report(learners[0]) if len(learners) == 1 else class_table(learners))
    if csv_file:
        try:
            write_csv(learners, csv_file)
        except OSError as error:
            close = "" if isinstance(error, FileExistsError) else ", or close it"
            raise UsageError(
                f"cannot write {csv_file} ({error.strerror}). Choose another name{close}"
            ) from None
        print(f"Saved {csv_file}, with a column for each exercise.")


def hand_in(notebooks: list[Path]) -> None:
    from .hand_in import write_page  # nbconvert is slow to import

    if not notebooks or any(notebook.suffix.lower() != ".ipynb" for notebook in notebooks):
        raise UsageError("name a notebook: ad-lesson 10_lab_fit_an_oscillation.ipynb --hand-in")
    failures = []
    for notebook in notebooks:
        try:
            print(f"Wrote {write_page(notebook)}, from the notebook as it was last saved.")
        except DAMAGED as error:
            failures.append(f"no page for {notebook} ({why_unreadable(error)})")
    if failures:
        raise UsageError("; ".join(failures))


def _usual_folder(root: Path | None) -> Path:
    start = (root or Path()).resolve()
    # Wherever in the repository the command is typed, a first copy goes at its top.
    top = next((folder for folder in start.parents if (folder / "ad_lesson").is_dir()), start)
    return find_course(start) or find_course(Path.cwd()) or (root or top).resolve() / DEFAULT_FOLDER


def _expanded(paths: list[Path]) -> list[Path]:
    """Windows leaves a pattern such as class/* to the program. A bracket is only a bracket."""
    matches = [sorted(glob.glob(str(path).replace("[", "[[]"))) or [str(path)] for path in paths]
    return [Path(match) for each in matches for match in each]


def _path(typed: str) -> Path:
    return Path(os.path.expanduser(typed))
