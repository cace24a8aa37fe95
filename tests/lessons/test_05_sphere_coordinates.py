import numpy as np
from numpy.testing import assert_allclose

from ad_lesson import sphere
from ad_lesson.figures.triangle import CORNERS
from tools.lessons import run_lesson

from .helpers import (
    assert_same_as_package,
    caption_at,
    curves,
    heights,
    stops_of,
    sweep,
    three_weights,
)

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


def test_what_you_should_see():
    circle, ball = run_lesson(LESSON).figures
    captions = {
        theta: caption_at(circle, theta=theta) for theta in stops_of(circle.sliders["theta"])
    }
    assert [theta for theta in captions if "[0.500, 0.500]" in captions[theta]] == [
        45,
        135,
        225,
        315,
    ]
    for theta in range(0, 361, 90):
        caption_at(circle, theta=theta)
        assert_allclose(sorted(heights(circle)[2:]), [0, 1], atol=1e-15)
    caption_at(ball, theta_1=35, theta_2=45)
    assert_allclose(heights(ball), 1 / 3, atol=0.005)
    for theta_2 in range(-180, 181, 15):
        assert "x = [1.000, 0.000, 0.000]" in caption_at(ball, theta_1=90, theta_2=theta_2)


def test_the_far_side_is_drawn_hollow_and_faint():
    figure = run_lesson(LESSON).figures[1]
    far, near, radius = (line for line in figure.figure.axes[0].lines if line.get_animated())
    for theta_1, theta_2, hidden in (
        (10, -150, True),
        (30, 60, False),
        (90, 0, False),
        (-90, 0, True),
    ):
        caption_at(figure, theta_1=theta_1, theta_2=theta_2)
        assert (radius.get_markerfacecolor() == "white") == hidden
    caption_at(figure, theta_1=0)  # seen from above, the back of the equator is its upper half
    assert np.nanmax(near.get_ydata()) < 1e-9 and np.nanmin(far.get_ydata()) > -1e-9
    assert far.get_alpha() < 0.5
