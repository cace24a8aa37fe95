import numpy as np
import pytest
from numpy.testing import assert_allclose

from ad_lesson import tuples
from tools.lessons import run_lesson

from .helpers import assert_same_as_package, caption_at, numbers, numbers_in, stops_of, sweep

LESSON = "02_chain_rule"


def check_chain(figure, names, x):
    local = [2 * x, np.cos(x * x), np.exp(np.sin(x * x))]
    assert_allclose(numbers(figure), [*local, np.prod(local), local[2], np.prod(local)], atol=6e-4)


def test_the_figures_over_each_sliders_range():
    sweep(LESSON, check_chain)


def test_what_the_cells_spell_out_agrees_with_the_package():
    for name in "sin", "exp":
        assert_same_as_package(LESSON, getattr(tuples, name), (1.3, -0.7))


def test_where_each_link_is_flat():
    (figure,) = run_lesson(LESSON).figures
    x = np.array([stop for stop in stops_of(figure.sliders["x"]) if stop >= 0])
    local = np.abs([numbers_in(caption_at(figure, x=stop))[:3] for stop in x])
    assert [x[link < 0.01].tolist() for link in local.T] == [[0], [1.25], []]


@pytest.mark.parametrize(
    ("slip", "advice"),
    [
        (..., "return a pair yet"),
        ((..., 1), "in place of the dots"),
        (np.sin((2, 1)), "such as sin"),
    ],
)
def test_a_slip_in_an_inner_function_is_explained(slip, advice):
    with pytest.raises(TypeError, match=advice):
        tuples.exp(slip)
