"""with_derivative(vjp=...): a solver that carries adjoints backwards by a rule of its own."""

import autograd
import autograd.numpy as anp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import linalg, optimize, sparse
from scipy.sparse.linalg import splu, spsolve

from ad_lesson import derivative, gradient, hessian, jacobian, with_derivative

both_modes = pytest.mark.parametrize("mode", ["forward", "reverse"])
rng = np.random.default_rng(0)
A, B = rng.normal(size=(4, 4)) + 4 * np.eye(4), rng.normal(size=4)


def river(size):
    return sparse.diags([-0.3, 0.42, -0.1], [-1, 0, 1], shape=(size, size), format="csr")


def solver_for(matrix):
    return with_derivative(vjp=lambda g, u, b: spsolve(matrix.T, g))(lambda b: spsolve(matrix, b))


def solve_backwards(g, u, A, b):
    adjoint = solve(A.T, g)
    return -np.outer(adjoint, u), adjoint


@with_derivative(vjp=solve_backwards)
def solve(A, b):
    return linalg.solve(A, b)


@with_derivative(vjp=lambda g, u, p, power=3: g / (power * u ** (power - 1) + 1))
def root(p, power=3):
    return optimize.brentq(lambda u: u**power + u - p, -10, 10, xtol=1e-15)


@both_modes
@pytest.mark.parametrize("size", [3, 30])
def test_a_sparse_solver_joins_a_gradient_and_a_jacobian(size, mode):
    levels, inverse = solver_for(river(size)), np.linalg.inv(river(size).toarray())
    b = np.linspace(1, 2, size)
    slopes = gradient(lambda b: np.sum(levels(b**2) ** 2) + b[0], mode)(b)
    assert_allclose(slopes, autograd.grad(lambda b: anp.sum((inverse @ b**2) ** 2) + b[0])(b))
    assert_allclose(jacobian(levels)(b), inverse, atol=1e-12)
    assert_allclose(jacobian(lambda b: levels(b)[:2])(b), inverse[:2], atol=1e-12)


@both_modes
@pytest.mark.parametrize("argnums", [0, 1, (0, 1)])
def test_several_arguments(argnums, mode):
    ours = gradient(lambda A, b: np.sum(np.sin(solve(A, b))), mode, argnums=argnums)(A, B)
    theirs = autograd.grad(lambda A, b: anp.sum(anp.sin(anp.linalg.solve(A, b))), argnums)(A, B)
    for part, expected in zip(ours, theirs, strict=True):
        assert_allclose(part, expected)


def test_second_derivatives_follow_the_adjoint_the_result_and_the_arguments():
    def score(x, solve):
        return (solve(A + x * x[:, None], x) ** 3).sum()

    expected = autograd.hessian(score)(B, anp.linalg.solve)
    assert_allclose(hessian(score)(B, solve), expected)
    for mode in "forward", "reverse":
        assert_allclose(jacobian(gradient(score, mode))(B, solve), expected)


def test_one_number_with_an_option_to_any_order():
    assert derivative(root)(2) == gradient(root)(2, 3) == pytest.approx(1 / 4)
    assert gradient(root)(2, power=5) == pytest.approx(1 / 6)
    assert derivative(root, 2)(2) == hessian(root)(2) == pytest.approx(-6 / 4**3)


def test_one_call_of_the_rule_serves_every_argument_and_nothing_is_solved_again():
    calls = []

    @with_derivative(vjp=lambda g, y, a, name, b: calls.append("back") or (g * b, None, g * a))
    def product(a, name, b):
        calls.append("forward")
        return a * b

    assert gradient(product, argnums=(0, 2))(2, "label", 5) == (5, 2)
    assert calls == ["forward", "back"]


@both_modes
def test_changes_in_place_do_not_reach_the_rule_or_leave_it(mode):
    def backwards(g, y, x, scale):
        g *= y * scale
        y *= 0
        return g

    @with_derivative(vjp=backwards)
    def grow(x, scale):
        x *= scale
        return np.exp(x)

    def f(x):
        scale = np.array([1.0, 2.0])
        y = grow(x, scale)
        scale *= 0
        y += x
        return y

    x, slopes = np.array([0.5, 0.25]), np.exp(0.5) * np.array([1, 2]) + 1
    assert_allclose(gradient(lambda x: f(x).sum(), mode)(x), slopes)
    assert_allclose(jacobian(f)(x), np.diag(slopes))


@both_modes
@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        (lambda g, y, a, b: g * b, "no derivative: number 1.*in a tuple"),
        (lambda g, y, a, b: (None, g * a), "no derivative: number 0"),
        (lambda g, y, a, b: None, "no derivative: number 0"),
        (lambda g, y, a, b: (g, g, g), "returned 3 adjoints"),
        (lambda g, y, a, b: (g, 1.0), r"shape \(\) for argument 1.*\(2,\)"),
        (lambda g, y, a, b: (g[:, None], g), r"shape \(2, 1\) for argument 0"),
    ],
)
def test_a_missing_or_misshapen_adjoint_is_refused(rule, cause, mode):
    product = with_derivative(vjp=rule)(lambda a, b: a * b)
    with pytest.raises((TypeError, ValueError), match=cause):
        gradient(lambda x: product(x, x).sum(), mode)([1, 2])


@both_modes
@pytest.mark.parametrize(
    ("f", "cause"),
    [
        (lambda x: root(p=x), "by position"),
        (lambda x: root(1.0, power=[x]), "by position"),
        (lambda x: root({"p": x}), "inside a dict"),
        (lambda x: with_derivative(vjp=lambda g, y, a: g)(lambda a: a * x)(x), "not among"),
        (lambda x: with_derivative(vjp=lambda g, y, a: g * x)(np.sin)(x), "not among|has ended"),
        (lambda x: with_derivative(np.cos, vjp=np.cos), "not both"),
        (lambda x: with_derivative(vjp=(np.cos, np.cos)), "one function for them all"),
    ],
)
def test_a_path_that_the_rule_would_miss_is_refused(f, cause, mode):
    with pytest.raises(TypeError, match=cause):
        gradient(f, mode)(2.0)


def test_forward_mode_refuses_a_solve_for_each_of_thousands_of_results():
    with pytest.raises(ValueError, match="5,000 results. Use gradient"):
        jacobian(lambda s: solver_for(river(5000))(s * np.ones(5000)))(1.0)


@pytest.mark.parametrize(
    "library",
    [
        lambda g: spsolve(river(4).T, g),
        lambda g: splu(river(4).tocsc()).solve(g, "T"),
        lambda g: river(4).T @ g,
        lambda g: linalg.solve(A.T, g),
    ],
)
def test_a_second_derivative_through_a_library_names_the_fix(library):
    f = with_derivative(vjp=lambda g, y, x: library(g))(lambda x: x)
    with pytest.raises(TypeError, match="second derivative.*Write the vjp with NumPy"):
        hessian(lambda x: np.sum(f(x) ** 2))(B)
