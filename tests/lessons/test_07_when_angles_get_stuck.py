import numpy as np
import pytest
from numpy.testing import assert_allclose

from ad_lesson.figures import descents
from ad_lesson.figures.triangle import CORNERS
from tools.oracles import best_by_nnls

from .helpers import assert_same_as_package, curves, numbers, sweep, three_weights

LESSON = "07_when_angles_get_stuck"


def check_false_minimum(figure, names, theta_1, theta_2, rate, step):
    angles = names["descend_on_angles"](np.radians([theta_1, theta_2]), names["target"], rate, step)
    x = three_weights(*np.degrees(angles))
    g = 2 * (x - names["target"])
    assert_allclose(curves(figure)[-1].ravel(), x @ CORNERS, atol=1e-6)
    assert numbers(figure)[-1] == pytest.approx(x @ g - g.min(), abs=1e-4)


def check_race(figure, names, theta_1, theta_2, rate, pull, step):
    target = np.array([0.8, pull, 0.2])
    best, start = best_by_nnls(np.eye(3), target), three_weights(theta_1, theta_2)
    assert_allclose(curves(figure)[0].ravel(), best @ CORNERS, atol=1e-12)
    for method, (_, excess) in zip(
        ["sphere", "softmax", "exponentiated", "projected"], curves(figure)[7:]
    ):
        x = names[f"{method}_step"](start, 2 * (start - target), rate) if step else start
        expected = np.sum((x - target) ** 2 - (best - target) ** 2)
        assert excess[min(step, 1)] == pytest.approx(expected, abs=2e-10)


def test_the_figures_over_each_sliders_range():
    sweep(LESSON, check_false_minimum, check_race)


def test_what_the_cells_spell_out_agrees_with_the_package():
    for name in "sphere_step", "softmax_step", "exponentiated_step", "projected_step":
        assert_same_as_package(
            LESSON,
            getattr(descents, name),
            np.array([0.1, 0.2, 0.3, 0.4]),
            np.array([2.0, -1, 0.5, 3]),
            0.3,
        )
