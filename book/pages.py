"""Gather the book's sources: the lessons, freshly run, the docs, and a front page."""

import json
import os
import re
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote

import nbformat
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient import NotebookClient
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from ad_lesson.launcher.copies import fresh_copy
from ad_lesson.lessons.lesson_17.optional import LESSON as NEEDS_JAX
from ad_lesson.lessons.lesson_17.optional import has_jax
from tools.lessons import LESSONS, ROOT

from .exercises import add_answer_boxes, answerable
from .templates import render

NEIGHBOURS = re.compile(r"\A---\s+(Previous|Next)\b.*\Z")  # the theme has links of its own
# After the title: the question in bold, or else the first sentence.
OPENING_WORDS = re.compile(r"#.*\s*(\*\*.*?\*\*|.*?[.?!](?=\s)|)")
LOCAL_LINK = re.compile(r"\]\(([\w./-]+)")
FRONT_FIGURE = """\
from ad_lesson import figures, tuples
figures.tangent(lambda X: tuples.mul(X, tuples.sin(X)), 0, 10)"""


def write_sources(sources: Path, frames: int, repository: str | None, has_checker: bool) -> None:
    (sources / "files").mkdir(parents=True)
    for page in [ROOT / "README.md", ROOT / "CHANGELOG.md", *ROOT.glob("docs/*.md")]:
        _copy(page, sources)
        _copy_linked_files(page, sources)
    notebooks = {Path("index.ipynb"): _front_page()}
    for lesson in LESSONS.values():
        notebooks[lesson.relative_to(ROOT)] = _lesson_page(lesson, repository, has_checker)
        _copy_linked_files(lesson, sources)
        (sources / "files" / lesson.name).write_text(json.dumps(fresh_copy(lesson), indent=1))
    (sources / "notebooks").mkdir(exist_ok=True)
    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:  # each waits on a kernel
        runs = [pool.submit(_run, *item, sources, frames) for item in notebooks.items()]
        for run in runs:
            print(run.result(), flush=True)


def write_install_page(sources: Path, wheel: Path, has_checker: bool) -> None:
    megabytes = round(wheel.stat().st_size / 1e6)
    page = render("install.md", wheel=wheel.name, megabytes=megabytes, has_checker=has_checker)
    (sources / "install.md").write_text(page, "utf-8")


def _copy(file: Path, sources: Path) -> None:
    copy = sources / file.relative_to(ROOT)
    copy.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(file, copy)


def _copy_linked_files(page: Path, sources: Path) -> None:
    """Pictures, and other files of the repository, which Sphinx then offers as downloads."""
    for link in LOCAL_LINK.findall(page.read_text("utf-8")):
        file = Path(os.path.normpath(page.parent / link))
        if file.is_file() and file.is_relative_to(ROOT) and file.suffix not in (".md", ".ipynb"):
            _copy(file, sources)


def _front_page() -> NotebookNode:
    lessons = []
    for name, lesson in LESSONS.items():
        opening = nbformat.read(lesson, as_version=4).cells[0].source
        lessons.append((name, OPENING_WORDS.match(opening)[1].strip("*"), answerable(lesson)))
    above, below = render("front.md", lessons=lessons).split("<!-- figure -->")
    figure = new_code_cell(FRONT_FIGURE, metadata={"tags": ["remove-input"]})
    return new_notebook(cells=[new_markdown_cell(above), figure, new_markdown_cell(below)])


def _lesson_page(lesson: Path, repository: str | None, has_checker: bool) -> NotebookNode:
    notebook = nbformat.read(lesson, as_version=4)
    add_answer_boxes(notebook, lesson, has_checker)
    title, opening = notebook.cells[0].source.split("\n", 1)
    binder = repository and binder_link(repository, lesson)
    buttons = render("buttons.html", notebook=lesson.name, binder=binder)
    notebook.cells[0].source = "\n\n".join([title, buttons, opening])
    notebook.cells = [cell for cell in notebook.cells if not NEIGHBOURS.match(cell.source.strip())]
    return notebook


def binder_link(repository: str, lesson: Path) -> str:
    on_github = repository.removeprefix("https://github.com/")
    place = f"gh/{on_github}" if on_github != repository else f"git/{quote(repository, safe='')}"
    return f"https://mybinder.org/v2/{place}/HEAD?urlpath=lab/tree/notebooks/{lesson.name}"


def _run(page: Path, notebook: NotebookNode, sources: Path, frames: int) -> str:
    """Run a notebook in a kernel that shows each figure as HTML, and draws its frames."""
    if page.stem == NEEDS_JAX and not has_jax():
        nbformat.write(notebook, sources / page)
        return f"JAX is not installed, so {page} shows its stored results, with no sliders"
    address = "../" * (len(page.parts) - 1) + "files/"
    setup = (
        f"import sys; sys.path.insert(0, {str(ROOT)!r}); import book.frames; "
        f"book.frames.show_figures_as_html({str(sources / 'files')!r}, {address!r}, {frames})"
    )
    notebook.cells.insert(0, new_code_cell(setup))
    # With no folders to search, "python3" is this Python, and never a kernel of the user's.
    kernel = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    with tempfile.TemporaryDirectory() as folder:
        if os.name == "posix":  # so that the kernel opens no network port, and does not warn of it
            kernel.transport, kernel.ip = "ipc", f"{folder}/kernel"
        client = NotebookClient(notebook, kernel, timeout=900, store_widget_state=False)
        client.execute(cwd=folder, cleanup_kc=True)
    del notebook.cells[0]
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            if output.output_type == "error":  # IPython only prints an error in showing a value
                raise SystemExit("\n".join([f"{page} failed:", *output.traceback]))
    nbformat.write(notebook, sources / page)
    return f"Ran {page}"
