import numpy as np
from numpy.testing import assert_allclose

from ad_lesson import oscillation
from tools.lessons import run_lesson

from .helpers import assert_same_as_package, curves, sweep, wave

LESSON = "03_damped_oscillation"


def check_oscillation(figure, names, **p):
    position, _, _, formula, dots = curves(figure)
    for (t, drawn), order in (position, 0), (formula, 1), (dots, 1):
        assert_allclose(drawn, wave(t, **p, order=order), atol=1e-12)
    assert "below 1e-13" in repr(figure)


def check_differences(figure, names, h):
    forward, central = curves(figure)[1][1]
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
