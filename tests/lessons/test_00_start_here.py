import numpy as np
import pytest

from tools.lessons import LESSONS, cells_of, run_cells

from .helpers import check_tangent, sweep

LESSON = "00_start_here"


def test_the_figures_over_each_sliders_range():
    sweep(LESSON, check_tangent(lambda x: x * np.sin(x), lambda x: np.sin(x) + x * np.cos(x)))


@pytest.mark.parametrize("lesson", [name for name in LESSONS if name < "08"])
def test_a_cell_shows_the_same_when_it_is_run_again_after_later_ones(lesson):
    code = [cell.source for cell in cells_of(lesson) if cell.cell_type == "code"]
    # Run the cells forwards and then backwards, and collect what each one prints and shows.
    start, end = "printed = []; print = lambda *words: printed.append(str(words))", "printed"
    cells = [[start, source, end] for source in code]
    shown = run_cells([source for cell in cells + cells[::-1] for source in cell]).shown
    texts = [repr(thing) for thing in shown]
    assert len(texts) > 2 * len(code)
    assert sorted(texts[: len(texts) // 2]) == sorted(texts[len(texts) // 2 :])
