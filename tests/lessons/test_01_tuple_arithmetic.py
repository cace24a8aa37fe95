import numpy as np
import pytest
from numpy.testing import assert_allclose

from ad_lesson import tuples
from tools.lessons import run_lesson

from .helpers import assert_same_as_package, check_tangent, numbers, solved, stops_of, sweep

LESSON = "01_tuple_arithmetic"


def check_rectangle(figure, names, h):
    areas = [patch.get_width() * patch.get_height() for patch in figure.moving]
    assert_allclose(areas, [4 * h, 3 * h, 2 * h * h])
    assert numbers(figure)[0] == pytest.approx(7 + 2 * h, abs=0.006)


def test_the_figures_over_each_sliders_range():
    sweep(
        LESSON,
        check_rectangle,
        check_tangent(lambda x: x / (1 + x * x), lambda x: (1 - x * x) / (1 + x * x) ** 2),
    )


def test_what_the_cells_spell_out_agrees_with_the_package():
    for name in "variable", "constant":
        assert_same_as_package(LESSON, getattr(tuples, name), 3.5)
    for name in "add", "sub", "mul":
        assert_same_as_package(LESSON, getattr(tuples, name), (1.3, -0.7), (-2.1, 0.4))


def test_what_you_should_see_on_the_tangent():
    run = run_lesson(LESSON)
    x = np.array(stops_of(run.figures[1].sliders["x"]))
    X = tuples.variable(x)
    slopes = run.names["f"](X)[1]
    assert x[slopes == 0].tolist() == [-1, 1]
    assert (x[np.abs(slopes).argmax()], slopes.max()) == (0, 1)
    errors = np.abs(tuples.div(X, tuples.add(tuples.variable(1), tuples.mul(X, X)))[1] - slopes)
    assert x[errors == 0].tolist() == [0]
    assert abs(x[errors.argmax()]) == 0.6


def test_the_remarks_under_the_solutions():
    assert solved(LESSON, "power")["power"]((2, 1), 10) == (1024, 5120)
    guesses, newton_step = [1], solved(LESSON, "newton_step")["newton_step"]
    for _ in range(3):
        guesses.append(newton_step(lambda X: (X[0] ** 2 - 2, 2 * X[0]), guesses[-1]))
    assert np.round(guesses, 4).tolist() == [1, 1.5, 1.4167, 1.4142]
