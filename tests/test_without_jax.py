"""Lesson 17 is the only one that needs JAX, and some computers cannot have it."""

import os
import subprocess
import sys

import pytest

from tools.lessons import LESSONS, ROOT, cells_of

LESSON = "17_jax_and_pytorch"
A_LEARNER = """
from IPython.core.interactiveshell import InteractiveShell

shell = InteractiveShell(ipython_dir=sys.argv[1])
for cell in sys.argv[2:]:
    assert not shell.run_cell(cell).success  # an error is what stops a Run All
"""
EXERCISES = """
def momentum_step(s, g):
    return (w := s[0] - 0.09 * s[1] - 0.1 * g, 0.9 * s[1] + g), w

print(check(momentum_step).status)
check(abs, "roughness")
"""


def run_without(library, script, *arguments):
    hidden = f"import sys; sys.modules[{library!r}] = None\n{script}"
    command = [sys.executable, "-c", hidden, *map(os.fspath, arguments)]
    return subprocess.check_output(command, cwd=ROOT, text=True)


@pytest.mark.parametrize("library", ["jax", "jaxlib"])
def test_without_jax_one_exercise_works_and_the_first_cell_stops_with_two_lines(tmp_path, library):
    cells = cells_of(LESSON)[1].source, EXERCISES
    lines = run_without(library, A_LEARNER, tmp_path, *cells).splitlines()
    advice = lines[:2]
    assert advice[0].endswith("%pip install jax jaxlib")
    assert lines == [*advice, "right", *advice]


def test_without_jax_nbval_skips_that_lesson_and_no_other():
    script = "import pytest; sys.exit(pytest.main(['--nbval', *sys.argv[1:]]))"
    report = run_without("jax", script, LESSONS["00_start_here"], LESSONS[LESSON])
    passed, skipped = (
        sum(cell.cell_type == "code" for cell in cells_of(lesson))
        for lesson in ("00_start_here", LESSON)
    )
    assert f"{passed} passed, {skipped} skipped" in report
