"""Fit a lesson to a web page: an answer box for each exercise, and words for a page's reader."""

import multiprocessing
import re
import sys
from functools import cache
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from ad_lesson.exercises.course import LAST_LINE
from ad_lesson.launcher.copies import fresh_copy
from ad_lesson.launcher.notebooks import code_cells, read_notebook, text_of

from .answers import check_answer, without_check
from .templates import render

SOLUTION = re.compile(r"<summary>Solution.*?```python\n(.*?)```", re.DOTALL)
IMPORT = re.compile(r"^ *(?:import|from) (\w+)", re.MULTILINE)
LARGE_LIBRARIES = {"scipy": "SciPy", "jax": "JAX", "torch": "PyTorch"}  # the site has none
REWORDED = {
    "Click the cell below and press **Shift+Enter** to run it. A picture appears, with a slider.": (
        "The code below draws a picture with a slider."
    ),
    "before you run the cell or read on": "before you read on",
    "Then run the cell. Try a wrong": "Then press **Check**. Try a wrong",
    "solution into its cell, run it, and go on": "solution into its box, and go on",
    "## Good to know": "## Good to know, once you have installed the course",
}
# A line that has the reader change a cell, run one, or use JupyterLab's menus.
NOTEBOOK_STEP = re.compile(
    r"^(?![#|]).*(▸|JupyterLab|\?\?`|new (cell|notebook)|(in|into|add) a cell|Write any function"
    r"|function of your own|change the formula|\*\* (Use|Add) a |Try each `|In the last line"
    r"|beside this notebook|[Ii]n the (next cell|cell below)|\b[Rr]un (that|the)( [\w']+)? cell).*",
    re.MULTILINE,
)
NOTEBOOK_MARK = ' <small class="notebook-step">To edit or run a cell, use the notebook.</small>'
FROM_SOLUTIONS = (
    '<p class="notebook-step">That result comes from the printed solutions. To see your own, '
    "download the notebook, which takes your answers with it, and run it.</p>"
)


def add_answer_boxes(notebook: NotebookNode, lesson: Path, has_checker: bool) -> None:
    """Show a box in place of each stub. The solution runs unseen, for cells that build on it."""
    solutions, cells = _solutions(lesson), []
    for cell in notebook.cells:
        cells.append(cell)
        if cell.cell_type == "markdown":
            cell.source = _reword(cell.source)
        elif line := LAST_LINE.search(cell.source):
            name, stub = line[1], without_check(cell.source)
            needs = "" if name in answerable(lesson) else _large_libraries(lesson)
            box = render("exercise.html", name=name, stub=stub, needs=needs, checker=has_checker)
            cells.append(_html_cell(box))
            cell.source, cell.metadata["tags"] = solutions[name], ["remove-cell"]
        elif any(re.search(rf"\bcheck\b.*\b{name}\b", cell.source) for name in solutions):
            cells.append(new_markdown_cell(FROM_SOLUTIONS))
    unrun = render("notebook.html", lesson=lesson.stem, notebook=fresh_copy(lesson))
    notebook.cells = [*cells, _html_cell(unrun)]


@cache
def answerable(lesson: Path) -> list[str]:
    """The exercises whose solutions pass in a process that cannot import the large libraries."""
    solutions = _solutions(lesson)
    if not _large_libraries(lesson):
        return list(solutions)
    checks = [(lesson.stem, name, solutions) for name in solutions]
    with multiprocessing.get_context("spawn").Pool(1, _hide_large_libraries) as process:
        verdicts = process.starmap(check_answer, checks)
    return [name for name, verdict in zip(solutions, verdicts) if verdict["status"] == "right"]


def _solutions(lesson: Path) -> dict[str, str]:
    """Each is folded in the cell after its stub."""
    cells = [text_of(cell["source"]) for cell in read_notebook(lesson)["cells"]]
    return {
        line[1]: SOLUTION.search(folded)[1]
        for stub, folded in zip(cells, cells[1:])
        if (line := LAST_LINE.search(stub))
    }


def _large_libraries(lesson: Path) -> str:
    """Those that the lesson's code or its solutions import, in words."""
    code = [text_of(cell["source"]) for cell in code_cells(read_notebook(lesson))]
    imported = IMPORT.findall("\n".join([*code, *_solutions(lesson).values()]))
    return " or ".join(title for name, title in LARGE_LIBRARIES.items() if name in imported)


def _hide_large_libraries() -> None:
    sys.modules.update(dict.fromkeys(LARGE_LIBRARIES))


def _reword(text: str) -> str:
    for in_jupyter, on_the_site in REWORDED.items():
        text = text.replace(in_jupyter, on_the_site)
    if "## Good to know" in text:  # its advice is under a heading that says whom it is for
        return text
    return NOTEBOOK_STEP.sub(lambda line: line[0] + NOTEBOOK_MARK, text)


def _html_cell(html: str) -> NotebookNode:
    return new_markdown_cell(f"````{{raw}} html\n{html}\n````")
