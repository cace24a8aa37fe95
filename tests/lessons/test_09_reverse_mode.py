import numpy as np
from numpy.testing import assert_allclose

from ad_lesson import gradient
from tools.lessons import run_lesson

from .helpers import numbers, sweep

LESSON = "09_reverse_mode"


def check_tape(figure, names, step):
    shown = [float(artist.get_text()) for artist in figure.moving if hasattr(artist, "get_text")]
    if step in (0, 5):
        slope = np.cos(6)
        expected = [3 * slope + 1, 2 * slope, slope, 1, 1] if step else [0, 0, 0, 0, 1]
        assert_allclose(shown, expected, rtol=3e-3)


def check_costs(figure, names, n):
    assert numbers(figure) == [n, n * (5 * n - 7), 5 * n - 7, n]


def test_the_figures_over_each_sliders_range():
    sweep(LESSON, check_tape, check_costs)


def test_the_miniature_agrees_with_the_package():
    names = run_lesson(LESSON).names
    expected = gradient(lambda x: np.sin(x[0] * x[1]) + x[0])([2, 3])
    assert_allclose([names["slopes"][names[name]] for name in "ab"], expected)
