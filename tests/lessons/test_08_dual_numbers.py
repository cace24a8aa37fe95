import numpy as np
import pytest
from numpy.testing import assert_allclose

from ad_lesson import derivative
from tools.lessons import run_lesson

from .helpers import curves, sweep, wave

LESSON = "08_dual_numbers"


def check_heron(figure, names, rounds):
    (x, values), (_, slopes) = curves(figure)
    by_complex_step = names["heron"](x + 1e-30j, rounds)
    assert_allclose([values, slopes], [by_complex_step.real, by_complex_step.imag * 1e30])


def check_motion(figure, names, a, omega):
    (t, acceleration), *_, (_, total) = curves(figure)
    assert_allclose(acceleration, wave(t, 5, a, omega, 1, order=2), atol=1e-12)
    assert_allclose(total, 0, atol=1e-12)


def test_the_figures_over_each_sliders_range():
    sweep(LESSON, check_heron, check_motion)


def test_the_miniature_agrees_with_the_package():
    def f(x):
        return np.exp(np.sin(x * x)) / (2 + 3 * x)

    assert run_lesson(LESSON).names["slope_of"](f)(0.7) == pytest.approx(derivative(f)(0.7))
