import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

from ad_lesson import gradient
from tools.lessons import cells_of, run_cells, run_lesson

from .formulas import FORMULAS
from .helpers import moved, numbers, sweep

LESSON = "09_reverse_mode"


def check_tape(figure, names, step):
    shown = [float(artist.get_text()) for artist in figure.moving if hasattr(artist, "get_text")]
    slope = np.cos(6)
    received = [(3, 1), (0, 1), (2, slope), (0, 3 * slope), (1, 2 * slope)]  # place, and amount
    expected = [0, 0, 0, 0, 1]
    for place, amount in received[:step]:
        expected[place] += amount
    assert_allclose(shown, expected, rtol=3e-3)
    if step:
        assert numbers(figure)[-1] == pytest.approx(expected[place], rel=3e-3)


def check_costs(figure, names, n):
    assert numbers(figure) == [n, n * (5 * n - 7), 5 * n - 7, n]


def test_the_figures_over_each_sliders_range():
    sweep(LESSON, check_tape, check_costs)


@pytest.mark.parametrize("formula", [*FORMULAS, "x / y - y**x", "y - x * x / 2", "y"])
@pytest.mark.parametrize("point", [(0.7, 3), (2, 0.4)])
def test_the_miniature_agrees_with_the_package_in_both_modes(formula, point):
    f, names = eval(f"lambda x, y: {formula}"), run_lesson(LESSON).names
    tape, expected = names["record"](f, point), gradient(f, argnums=(0, 1))(*point)
    assert_allclose([names["backward"](tape)[node] for node in tape[:2]], expected)
    assert_allclose([names["forward"](tape, node) for node in tape[:2]], expected)


def test_the_changed_formula_of_the_third_suggestion():
    code = [cell.source for cell in cells_of(LESSON) if cell.cell_type == "code"]
    run = run_cells(
        [source.replace("np.sin(a * b) + a", "np.sin(a * b) * b + a") for source in code]
    )
    names, figure = run.names, run.figures[0]
    assert_allclose([names["adjoints"][node] for node in names["tape"][:2]], names["nudged"], 1e-5)
    receivers = []
    for step in range(1, figure.sliders["step"].max + 1):
        with moved(figure, step=step):
            receivers.append(re.search(r"back to (\w+)", repr(figure))[1])
    assert receivers.count("a") == receivers.count("b") == 2
