import numpy as np
import pytest
from numpy.testing import assert_allclose

from .helpers import curves, numbers, sweep, wave

LESSON = "04_gradient_descent"


def check_by_hand(figure, names, **p):
    assert_allclose(numbers(figure), np.mean((wave(names["t"], **p) - names["y"]) ** 2), atol=6e-4)


def check_descent(figure, names, rate, omega, step):
    losses = curves(figure)[1][1]
    for steps in (0, 1) if rate > 0.1 else (0, 1, 20):
        reached = names["descend"]([4, -0.3, omega, 0.5], rate, steps)
        assert losses[steps] == pytest.approx(min(names["loss_and_gradient"](reached)[0], 100))
    if omega == 2.7 and not 0.02 < rate < 1:
        assert ("Diverged" if rate > 0.1 else "Crawling") in repr(figure)


def test_the_figures_over_each_sliders_range():
    sweep(LESSON, check_by_hand, check_descent)
