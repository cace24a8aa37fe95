"""check_gradient through solvers, whose answers are a little off."""

import math
import re

import numpy as np
import pytest
from scipy import integrate
from scipy.sparse.linalg import cg

from ad_lesson import check_gradient, with_derivative

from .solvers import SOLVERS, bfgs_by_differences, logistic_growth, loop_to_a_tolerance


def verdict(f, x, claim):
    return repr(check_gradient(f, x, jac=lambda x: claim))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("problem", SOLVERS)
def test_a_right_gradient_is_not_wrong_a_slip_has_no_tick_and_a_gross_error_is_wrong(problem, seed):
    f, x, right = problem(np.random.default_rng(seed))
    assert verdict(f, x, right)[0] in "✓≈"
    for factor in 0.9999, 1.0001, 1.01:
        assert not check_gradient(f, x, jac=lambda x, factor=factor: factor * right).passed
    assert verdict(f, x, -right)[0] == "✗"


@pytest.mark.parametrize(
    ("problem", "seed"), [(bfgs_by_differences, 1067), (loop_to_a_tolerance, 1086)]
)
def test_smooth_noise_and_a_short_loop_do_not_make_a_right_gradient_wrong(problem, seed):
    assert verdict(*problem(np.random.default_rng(seed)))[0] != "✗"


@pytest.mark.parametrize("seed", [147, 183, 271])
def test_a_slope_that_solve_ivp_moves_by_a_tenth_is_not_called_wrong(seed):
    assert verdict(*logistic_growth(np.random.default_rng(seed)))[0] in "≈?"


def test_a_tighter_tolerance_gains_digits_only_for_the_right_gradient():
    def digits(tolerance, factor):
        def f(rate):
            settings = dict(rtol=tolerance, atol=tolerance)
            return integrate.solve_ivp(lambda t, u: -rate * u, (0, 2), [1], **settings).y[0, -1]

        said = verdict(f, 1, factor * -2 * np.exp(-2))
        return np.inf if said[0] == "✓" else int(re.match(r"≈.* only (\d) digit", said)[1])

    assert digits(1e-3, 1) < digits(1e-6, 1) <= digits(1e-10, 1) == np.inf
    assert digits(1e-8, 1.0002) == digits(1e-10, 1.0002) == 3


@pytest.mark.parametrize("size", [10, 200])
def test_many_slopes_through_a_solver_and_one_gross_error_among_them(size):
    A = 2.5 * np.eye(size) - np.eye(size, k=1) - np.eye(size, k=-1)
    b, right = np.random.default_rng(0).normal(size=size), np.linalg.inv(A)[3]

    def f(b):
        return cg(A, b)[0][3]

    assert verdict(f, b, right)[0] != "✗"
    wrong = np.where(np.arange(size) == 5, -right, right)
    assert verdict(f, b, wrong).startswith("✗ The gradient with respect to x[5]")


def test_a_wrong_sign_is_not_hidden_by_another_entrys_units():
    def f(x):
        return math.sin(x[0] * 1e9) + math.sin(x[1] / 1e3)

    right = np.cos(1) * np.array([1e9, 1e-3])
    assert verdict(f, [1e-9, 1e3], right)[0] == "✓"
    assert verdict(f, [1e-9, 1e3], right * [1, -1])[0] == "✗"


@pytest.mark.parametrize("slip", [1e-4, 2e-6, 5e-7])
def test_a_slip_in_a_formula_is_wrong_and_the_two_numbers_differ(slip):
    said = verdict(np.exp, 0.1, np.exp(0.1) * (1 + slip))
    ours, theirs = re.match(r"✗.* is (\S+), but .* give (\S+)\.$", said).groups()
    assert ours != theirs


def test_a_formula_is_known_for_one_inside_its_own_rule():
    assert repr(check_gradient(with_derivative(lambda x: 1.0001 * np.cos(x))(np.sin), 1))[0] == "✗"


@pytest.mark.parametrize("x", [0, 1, np.pi, 1e-9, 1000])
def test_an_exact_function_that_ad_cannot_follow_gets_its_tick(x):
    assert verdict(math.cos, x, -math.sin(x))[0] == "✓"


def test_a_slip_below_the_rounding_of_a_formula_has_no_tick():
    def f(x):
        return 1e9 + np.sin(x)

    assert check_gradient(f, 1).passed
    assert not check_gradient(f, 1, jac=lambda x: 1.0001 * np.cos(x)).passed


def test_a_solver_may_give_up_at_a_long_step():
    def f(x):
        if abs(x - 2) > 0.01:
            raise RuntimeError("did not settle")
        return x**2

    assert check_gradient(f, 2).passed
