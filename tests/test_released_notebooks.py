"""Learners keep their notebooks. `released` holds each release's, without the outputs."""

import re
from pathlib import Path

import nbformat
import pytest

from ad_lesson.exercises import Feedback
from tools.lessons import LESSONS, run_cells

RELEASED = sorted(Path(__file__).parent.glob("released/*/*.ipynb"))


def test_no_released_lesson_has_lost_its_name():
    assert {path.parent.name for path in RELEASED} == {"0.1.0", "0.2.0", "0.3.0"}
    assert {path.stem for path in RELEASED} <= set(LESSONS)


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_an_old_copy_runs_and_its_answers_pass(path):
    cells, sources, answers = nbformat.read(path, as_version=4).cells, [], 0
    for cell, following in zip(cells, cells[1:]):
        if cell.cell_type == "code":
            sources.append(cell.source)
            if call := re.search(r"^check\(\w+\)$", cell.source, re.MULTILINE):
                solution = re.search(r"```python\n(.*?)```", following.source, re.DOTALL)[1]
                sources.append(f"{solution}\n{call[0]}")
                answers += 1
    run = run_cells(sources)
    statuses = [shown.status for shown in run.shown if isinstance(shown, Feedback)]
    assert statuses == ["untried", "right"] * answers
    assert answers and [figure.error for figure in run.figures] == [None] * len(run.figures)
