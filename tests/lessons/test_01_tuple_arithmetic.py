import pytest
from numpy.testing import assert_allclose

from ad_lesson import tuples

from .helpers import assert_same_as_package, check_tangent, numbers, sweep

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
