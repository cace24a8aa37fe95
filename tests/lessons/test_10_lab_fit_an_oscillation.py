import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import solve_ivp

from ad_lesson import data, fit_oscillation
from tools.lessons import run_lesson

from .helpers import curves, numbers, run_with_file, sweep

LESSON = "10_lab_fit_an_oscillation"


def check_gauss_newton(figure, names, omega, step):
    p = np.array([0.5, -0.1, omega, 0, 0])
    by_descent, by_newton = (
        p - 0.3 * names["gradient"](names["loss"])(p),
        names["gauss_newton_step"](p),
    )
    for (_, losses), reached in zip(curves(figure)[2:], [by_descent, by_newton]):
        assert losses[min(step, 1)] == pytest.approx(min(names["loss"](reached if step else p), 1))


def check_error_bars(figure, names, correlation):
    row = np.linalg.solve(names["J"].T @ names["J"], names["J"].T)[2]
    lags = np.abs(np.subtract.outer(np.arange(len(row)), np.arange(len(row))))
    expected = np.sqrt(row @ correlation**lags @ row / (row @ row))
    assert numbers(figure)[1] == pytest.approx(expected, rel=0.12)


def check_pendulum(figure, names, degrees):
    (t, measured), (_, fitted), (_, residuals) = curves(figure)
    exact = solve_ivp(
        lambda t, s: [s[1], -9.81 * np.sin(s[0]) - 0.2 * s[1]],
        (0, 20),
        [np.radians(degrees), 0],
        t_eval=t,
        rtol=1e-8,
    )
    assert_allclose(data.pendulum(t, degrees), np.degrees(exact.y[0]), atol=0.02)
    assert_allclose((measured - fitted) / np.sqrt(np.mean((measured - fitted) ** 2)), residuals)
    assert ("pattern" in repr(figure)) == (degrees > 22)


def test_the_figures_over_each_sliders_range():
    sweep(LESSON, check_gauss_newton, check_error_bars, lambda *_, **__: None, check_pendulum)


def test_the_error_bars_agree_with_the_package():
    lab = run_lesson(LESSON).names
    errors = list(fit_oscillation(lab["t"], lab["y"]).standard_errors.values())
    assert_allclose(lab["errors"], errors[:5], rtol=1e-5)


def test_a_learners_file_takes_one_changed_line(tmp_path):
    t, file = np.arange(400) / 50, tmp_path / "mine.csv"
    swing = pd.DataFrame({"Zeit": t, "x": np.cos(40 * t) / 100, "y": np.sin(5 * t)})
    swing.to_csv(file, sep=";", decimal=",", index=False)
    assert run_with_file(LESSON, f"FILE = {str(file)!r}")["my_fit"].omega == pytest.approx(5)
