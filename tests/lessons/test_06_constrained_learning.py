import numpy as np
from numpy.testing import assert_allclose

from ad_lesson import sphere

from .helpers import assert_same_as_package, curves, heights, sweep

LESSON = "06_constrained_learning"


def check_learner(figure, names, rate, total, step):
    path = np.array([weights for _, weights in curves(figure)[:4]]).T
    assert path.min() >= 0
    assert_allclose(path.sum(axis=1), np.full(step + 1, total))
    assert_allclose(heights(figure), path[-1])
    if step:
        angles = names["sphere"].to_angles(np.ones(4))
        g = names["weight_gradient"](names["D"], names["y"], path[0])
        angles -= rate * names["angle_gradient"](angles, g, total)
        assert_allclose(path[1], names["sphere"].to_weights(angles, total))
    if total == 1:
        assert ("Not converging" in repr(figure)) == (rate >= 1)


def check_two_runs(figure, names, percent):
    expected = np.r_[names["free"][100 * percent], names["constrained"][100 * percent]]
    assert_allclose([weights[-1] for _, weights in curves(figure)], expected)


def test_the_figures_over_each_sliders_range():
    sweep(LESSON, check_learner, check_two_runs)


def test_what_the_cells_spell_out_agrees_with_the_package():
    assert_same_as_package(
        LESSON, sphere.angle_gradient, [0.3, 2.0, -1.1], np.array([2.0, -1, 0.5, 3]), 3
    )
