import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose

from ad_lesson import oscillation
from tools.lessons import run_lesson

from .helpers import assert_same_as_package, caption_at, curves, solved, stops_of, sweep, wave

LESSON = "03_damped_oscillation"


def check_oscillation(figure, names, **p):
    position, _, _, formula, dots = curves(figure)
    for (t, drawn), order in (position, 0), (formula, 1), (dots, 1):
        assert_allclose(drawn, wave(t, **p, order=order), atol=1e-12)
    assert "below 1e-13" in repr(figure)


def check_differences(figure, names, h):
    forward, central = (mark[1, 0] for mark in curves(figure)[1:])
    if h > 1e-4:
        t = names["t"]
        before, now, after = (wave(t + k * h, 5, -0.4, 3, 1) for k in (-1, 0, 1))
        estimates = np.array([(after - now) / h, (after - before) / (2 * h)])
        expected = np.abs(estimates - wave(t, 5, -0.4, 3, 1, order=1)).max(axis=1)
        assert_allclose([forward, central], expected, rtol=1e-3)
    assert min(forward, central) > max(1e-10, 1e-17 / h)


def check_own_function(figure, names, second_omega, strength):
    ((t, y),) = curves(figure)
    assert_allclose(y, np.sin(6 * t) + strength * np.sin(second_omega * t))


def test_the_figures_over_each_sliders_range():
    sweep(LESSON, check_oscillation, check_differences, check_own_function)


def test_what_the_cells_spell_out_agrees_with_the_package():
    for name in "position", "velocity":
        assert_same_as_package(LESSON, getattr(oscillation, name), 0.7)
    pairs = [(1.3, -0.7), (-2.1, 0.4), (1.3, -0.7), (-2.1, 0.4), (1.3, -0.7)]
    assert run_lesson(LESSON).names["oscillation"](*pairs) == oscillation.from_pairs(*pairs)


def test_no_setting_shakes_the_dots_off_the_line():
    figure, rng = run_lesson(LESSON).figures[0], np.random.default_rng(0)
    for _ in range(200):
        setting = {name: rng.choice(stops_of(slider)) for name, slider in figure.sliders.items()}
        assert "below 1e-13" in caption_at(figure, **setting)


@mpmath.workdps(40)
def truncation_error(h):
    """The forward difference's largest error with no rounding. It is near the first peak."""

    def y(t):
        return 5 * mpmath.exp(-0.4 * t) * mpmath.sin(3 * t + 1)

    times = map(mpmath.mpf, np.linspace(0, 5, 50)[:4])
    return float(max(abs((y(t + h) - y(t)) / h - mpmath.diff(y, t)) for t in times))


def test_the_caption_names_the_larger_error_and_the_vs_end_where_the_text_says():
    figure = run_lesson(LESSON).figures[1]
    steps, errors = np.array(stops_of(figure.sliders["h"])), []
    for h in steps:
        caption = caption_at(figure, h=h)
        errors.append([mark[1, 0] for mark in curves(figure)[1:]])
        share = truncation_error(h) / errors[-1][0]
        if "mostly from the curve bending" in caption:
            assert share > 0.5
        elif "mostly from rounding" in caption:
            assert share < 0.5
        else:
            assert 0.03 < share < 0.99 and errors[-1][0] < 2e-6
    assert_allclose(np.log10(steps[np.argmin(errors, axis=0)]), [-8, -5.5], atol=0.5)
    assert_allclose(np.log10(np.min(errors, axis=0)), [-6.5, -9.5], atol=0.5)


def test_a_tiny_step_loses_every_digit_of_the_acceleration():
    names = solved(LESSON, "second_difference")
    assert wave(1, 5, -0.4, 3, 1, order=2) == pytest.approx(27.7, abs=0.05)
    assert abs(names["second_difference"](names["position"], 1, 1e-8) - 27.7) > 1


@pytest.mark.parametrize("name", ["t", "c", "a", "omega", "gamma"])
def test_any_input_of_the_oscillation_may_be_a_list(name):
    given = dict(t=1, c=5, a=-0.4, omega=3, gamma=1)
    for order, function in enumerate([oscillation.position, oscillation.velocity]):
        expected = [wave(**given | {name: value}, order=order) for value in (1, 2)]
        assert_allclose(function(**given | {name: [1, 2]}), expected)


def test_each_error_has_its_own_colour_and_the_dots_are_in_the_legend():
    figure = run_lesson(LESSON).figures[1].figure
    (legend,) = figure.legends
    colours = {line.get_label(): line.get_color() for line in legend.get_lines()}
    assert len({colour for label, colour in colours.items() if "error" in label}) == 3
    assert all(line.get_label() in colours for line in figure.axes[0].lines)
