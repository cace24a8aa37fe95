import numpy as np
from numpy.testing import assert_allclose

from ad_lesson import sphere
from ad_lesson.figures.triangle import CORNERS

from .helpers import assert_same_as_package, curves, heights, sweep, three_weights

LESSON = "05_sphere_coordinates"


def check_circle(figure, names, theta):
    areas = [abs(square.get_width() * square.get_height()) for square in figure.moving[:2]]
    assert_allclose([areas, heights(figure)[2:]], [three_weights(0, theta)[1:]] * 2, atol=1e-15)


def check_sphere(figure, names, theta_1, theta_2):
    assert_allclose(heights(figure), three_weights(theta_1, theta_2), atol=1e-15)
    assert_allclose(curves(figure)[-1].ravel(), heights(figure) @ CORNERS, atol=1e-15)


def test_the_figures_over_each_sliders_range():
    sweep(LESSON, check_circle, check_sphere)


def test_what_the_cells_spell_out_agrees_with_the_package():
    for name in "to_cartesian", "to_weights":
        assert_same_as_package(LESSON, getattr(sphere, name), [0.3, 2.0, -1.1], 3)
    assert_same_as_package(LESSON, sphere.to_angles, np.array([0.1, 0.2, 0.3, 0.4]))
