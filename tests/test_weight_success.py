"""A solver says "Solved" at the right weights, and nowhere else."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime
from scipy.special import expit, softmax, xlogy

from ad_lesson import fit_weights, minimize_on_simplex, simplex
from tools.oracles import best_by_mpmath, best_by_nnls

EQUAL, BEST = np.full(3, 1 / 3), np.array([0.7, 0.2, 0.1])


def assert_solved(result, best, atol=1e-6):
    assert result.success, result.message
    assert_allclose(result.x, best, rtol=0, atol=atol)


def any_start(rng, n):
    return [np.full(n, 1 / n), rng.permutation(np.eye(n))[0], rng.dirichlet(np.ones(n))][
        rng.integers(3)
    ]


def by_descent(X, y, start, constant=0, scale=1):
    return minimize_on_simplex(
        lambda x: scale * (constant + np.sum((X @ x - y) ** 2)),
        start,
        jac=lambda x: scale * 2 * (X @ x - y) @ X,
    )


def bowl(x):
    return np.sum((x - BEST) ** 2)


@pytest.mark.parametrize("seed", range(40))
def test_a_constant_a_scale_and_a_large_column_change_nothing(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(12, 1)) + rng.choice([1, 1e-3]) * rng.normal(size=(12, 4))
    y = X @ rng.dirichlet(np.ones(4)) + rng.choice([0, 1e-8, 0.3]) * rng.normal(size=12)
    X = np.insert(X, rng.integers(5), 10.0 ** rng.integers(13) * rng.normal(size=12), axis=1)
    constant, scale = rng.choice([0, 1e6, -1e14]), 10.0 ** rng.choice([-100, -9, 0, 9, 100])
    best = best_by_mpmath(X, y)
    start = any_start(rng, 5)
    result = by_descent(X, y, start, constant, scale)
    if constant == -1e14 and "jac cannot be checked" in result.message:
        assert_allclose(result.x, best, rtol=0, atol=1e-6)
        result = minimize_on_simplex(lambda x: scale * (constant + np.sum((X @ x - y) ** 2)), start)
    assert_solved(result, best)
    # A row that no weight can change adds a constant to the squared error.
    X, y = np.vstack([X, np.zeros(5)]), np.append(y, constant)
    assert_solved(fit_weights(scale * X, scale * y), best)


@pytest.mark.parametrize("size", [1e4, 1e8, 1e12])
@pytest.mark.parametrize("shape", [(300, 200), (19, 38)])
def test_a_useless_column_among_many(shape, size):
    rng = np.random.default_rng(0)
    X = rng.normal(size=shape)
    y = X @ rng.dirichlet(np.ones(shape[1])) + rng.normal(size=shape[0])
    best = best_by_nnls(X, y)
    X = np.column_stack([X, y + size * (X @ best - y)])  # any of this only enlarges the errors
    assert_solved(fit_weights(X, y), [*best, 0])
    assert_solved(by_descent(X, y, np.full(len(X.T), 1 / len(X.T))), [*best, 0])


@pytest.mark.parametrize("size", [1e2, 1e8, 1e12])
@pytest.mark.parametrize("start", [EQUAL, [0.5, 0.5, 0], [0, 0, 1]])
def test_a_useless_weight_in_other_losses(size, start):
    X, y = np.array([[1, 0, size], [0, 1, size]]), np.array([0.9, 0.1])
    for loss in [
        lambda x: np.sum((X @ x - y) ** 2),
        lambda x: np.sum(np.logaddexp(0, X @ x) - expit(y) * (X @ x)),
        lambda x: np.sum((np.tanh(X @ x) - np.tanh(y)) ** 2),
        lambda x: size * x[2] + np.sum((x[:2] - y) ** 2),
        lambda x: np.exp(100 * x[2]) + np.sum((x[:2] - y) ** 2),
    ]:
        assert_solved(minimize_on_simplex(loss, start), [0.9, 0.1, 0])


@pytest.mark.parametrize("seed", range(12))
def test_one_direction_far_steeper_than_the_rest(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(9, 5))
    y = X @ rng.dirichlet(np.ones(5)) + rng.choice([0, 0.1]) * rng.normal(size=9)
    X[0], y[0] = 1e4 * X[0], 1e4 * y[0]
    best = best_by_mpmath(X, y)
    assert_solved(by_descent(X, y, any_start(rng, 5), constant=1e9 * (seed % 2)), best)
    cut_short = minimize_on_simplex(lambda x: np.sum((X @ x - y) ** 2), np.eye(5)[0], maxiter=6)
    assert not cut_short.success
    X[0], y[0] = 1e4 * X[0], 1e4 * y[0]
    assert_solved(fit_weights(X, y), best_by_mpmath(X, y))


def penalised(rng, n, rank, penalty, constant):
    best, A = rng.dirichlet(np.ones(n)), rng.normal(size=(rank, n))
    return best, minimize_on_simplex(
        lambda x: constant + penalty * np.sum((A @ (x - best)) ** 2) + np.sum((x - best) ** 2),
        any_start(rng, n),
        jac=lambda x: 2 * penalty * (A @ (x - best)) @ A + 2 * (x - best),
    )


@pytest.mark.parametrize("constant", [0, 1e9])
@pytest.mark.parametrize("power", [9, 12, 14, 16, 18, 22, 24])
def test_a_huge_penalty_gives_the_right_weights_or_is_named(power, constant):
    best, result = penalised(np.random.default_rng(power), 6, 2, 10.0**power, constant)
    if result.success or power <= 12:
        assert_solved(result, best, atol=1e-5)
    else:
        assert "huge penalty" in result.message


def test_a_constant_does_not_hide_many_flat_directions():
    best, result = penalised(np.random.default_rng(0), 200, 100, 1e10, constant=1e9)
    assert_solved(result, best)


@pytest.mark.parametrize("difference", [1e-4, 1e-7, 1e-9])
@pytest.mark.parametrize("n", [12, 210])
def test_nearly_equal_columns_beside_a_constant(n, difference):
    rng = np.random.default_rng(n)
    X, best = rng.normal(size=(2 * n, n)), rng.dirichlet(np.full(n, 3))
    X[:, 1] = X[:, 0] + difference * X[:, 1]
    X, y = np.vstack([X, np.zeros(n)]), np.append(X @ best, 1e3)
    assert_solved(fit_weights(X, y), best)
    assert_solved(fit_weights(X, np.column_stack([y, y])), np.column_stack([best, best]))


@pytest.mark.parametrize("seed", range(6))
def test_nearly_equal_columns_in_a_wide_table(seed):
    rng = np.random.default_rng(seed)
    X, best = rng.normal(size=(20, 30)), np.append(rng.dirichlet(np.full(4, 3)), np.zeros(26))
    X[:, 1] = X[:, 0] + 1e-7 * X[:, 1]
    assert_solved(fit_weights(np.vstack([X, np.zeros(30)]), np.append(X @ best, 1e3)), best)


@pytest.mark.parametrize("rows", [2, 30])
@pytest.mark.parametrize("seed", range(3))
def test_equally_good_answers_are_solved(seed, rows):
    rng = np.random.default_rng(seed)
    X, best = rng.normal(size=(rows, 8)), rng.dirichlet(np.ones(8))
    X[:, 1] = X[:, 0]
    y, start = X @ best, any_start(rng, 8)
    for result in [
        fit_weights(X, y),
        by_descent(X, y, start, constant=1e9),
        minimize_on_simplex(lambda x: np.sum(np.logaddexp(0, X @ x) - expit(y) * (X @ x)), start),
    ]:
        assert result.success, result.message
        assert_allclose(X @ result.x, y, atol=1e-6)


@pytest.mark.parametrize("seed", range(30))
def test_a_baseline_that_leaves_the_gradient_no_digits(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(10, 3))
    X, y = X + 8e15, X @ BEST + 8e15
    result = by_descent(X, y, any_start(rng, 3))
    if result.success:
        assert_solved(result, best_by_mpmath(X, y), atol=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_equal_weights_under_very_little_noise(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(30, 5))
    y = X.mean(axis=1) + 1e-8 * rng.normal(size=30)
    for result in fit_weights(X, y), by_descent(X, y, np.full(5, 0.2)):
        assert_solved(result, best_by_mpmath(X, y), atol=1e-13)


@pytest.mark.parametrize("power", [2, 5, 8, 11, 13, 15])
def test_rounding_gives_the_right_weights_or_is_named(power):
    rng = np.random.default_rng(power)
    X = rng.normal(size=(10, 3))
    away = np.linalg.svd(X)[0][:, -1]
    size = 10.0**power
    for table, y in (X, X @ BEST + size * away), (X + size, X @ BEST + size):
        for result in fit_weights(table, y), by_descent(table, y, EQUAL):
            if power == 8 and "jac cannot be checked" in result.message:  # the loss is 1e16
                assert_allclose(result.x, best_by_mpmath(table, y), rtol=0, atol=1e-4)
            elif result.success or power < 9:
                assert_solved(result, best_by_mpmath(table, y), atol=1e-4)
            else:
                assert "rounding" in result.message


@pytest.mark.parametrize("power", [13, 15, 17])
def test_a_target_that_is_far_away_ends_every_run_and_gives_no_false_corner(power):
    for seed in range(15):
        rng = np.random.default_rng(power + 100 * seed)
        X = rng.normal(size=(10, 3))
        y = X @ BEST + 10.0**power * np.linalg.svd(X)[0][:, -1]
        for result in fit_weights(X, y), by_descent(X, y, EQUAL):
            assert result.x.sum() == pytest.approx(1)
            if result.success:
                assert_solved(result, best_by_mpmath(X, y), atol=1e-4)


@pytest.mark.parametrize("constant", [0, 1e6, 1e12])
@pytest.mark.parametrize("n", [3, 30])
def test_a_maximum_or_saddle_point_is_left(n, constant):
    equal, corner, edge = np.full(n, 1 / n), np.eye(n)[0], np.eye(n)[:2].mean(axis=0)

    def across(x):  # 0 on the line from equal weights towards the first corner
        return np.sum((x[1:] - np.mean(x[1:])) ** 2)

    for f, start in [
        (lambda x: -np.sum(x**2), equal),
        (lambda x: -np.sum(x**2), edge),
        (lambda x: across(x) - 0.01 * (x[0] - 1 / n) ** 2, equal),
        (lambda x: across(x) + (x[0] - 1 / n) ** 3, equal),
        (lambda x: across(x) - (x[0] - 1 / n) ** 3, equal),
        (lambda x: across(x) - (x[0] - 1 / n) ** 4, equal),
        (lambda x: np.sum(x[1:] ** 2) - 2.2 * x[1] * x[2], corner),
        (lambda x: np.sum(x[2:] ** 2) + 5 * x[1] * x[2] - x[1] ** 3, corner),
        (lambda x: (x[0] - x[1]) ** 2 - x[2] ** 4, edge),
    ]:
        result = minimize_on_simplex(lambda x, f=f: constant + f(x), start)
        assert result.success, result.message
        assert f(result.x) < f(start) - 1e-5
    assert not minimize_on_simplex(lambda x: -np.sum(x**2), equal, maxiter=0).success


def test_a_start_at_a_minimum_is_kept():
    assert_solved(minimize_on_simplex(lambda x: (x[0] - 0.7) ** 2, BEST), BEST, atol=1e-15)
    assert_solved(minimize_on_simplex(bowl, BEST, maxiter=0), BEST, atol=1e-15)

    def narrow_well(x):
        return x[2] ** 2 - np.exp(-1e8 * bowl(x))

    assert_solved(minimize_on_simplex(narrow_well, BEST), BEST)


@pytest.mark.parametrize("constant", [0, 1e6])
@pytest.mark.parametrize("n", [3, 40])
@pytest.mark.parametrize("slip", ["sign", "zero", "order", "factor", "one entry"])
def test_a_wrong_jac_is_named(slip, n, constant):
    rng = np.random.default_rng(n)
    z = rng.dirichlet(np.ones(n)) + 0.2 * rng.normal(size=n) / n
    jac = {
        "sign": lambda x: 2 * (z - x),
        "zero": np.zeros_like,
        "order": lambda x: 2 * (x - z[::-1]),
        "factor": lambda x: 2 * x - z,
        "one entry": lambda x: 2 * (x - z) + 5 * (z == z.max()),
    }[slip]
    result = minimize_on_simplex(
        lambda x: constant + np.sum((x - z) ** 2), any_start(rng, n), jac=jac
    )
    assert not result.success
    assert "jac is probably not its gradient" in result.message


def test_a_jac_that_is_right_but_rough_is_not_blamed():
    for fun, jac in [
        (bowl, lambda x: approx_fprime(x, bowl)),
        (lambda x: np.float32(1 + bowl(x)), lambda x: 2 * (x - BEST).astype(np.float32)),
        (lambda x: (1e9 + bowl(x)) - 1e9, lambda x: 2 * (x - BEST)),
    ]:
        assert_solved(minimize_on_simplex(fun, EQUAL, jac=jac), BEST)
    A = np.random.default_rng(0).normal(size=(20, 3))
    kinked = minimize_on_simplex(
        lambda x: np.abs(A @ x).sum(), EQUAL, jac=lambda x: np.sign(A @ x) @ A
    )
    assert not kinked.success
    assert "smooth" in kinked.message


@pytest.mark.parametrize("constant", [1e12, 1e14, 1e20])
@pytest.mark.parametrize("steep", [0, 1e6])
def test_a_constant_does_not_hide_a_wrong_jac(constant, steep):
    best, cost = np.append(BEST, 0), np.array([0, 0, 0, steep])

    def loss(x):
        return constant + cost @ x + np.sum((x - best) ** 2)

    for wrong in best[[2, 1, 0, 3]], best / 2:
        result = minimize_on_simplex(loss, [0.25] * 4, jac=lambda x, z=wrong: cost + 2 * (x - z))
        assert not result.success
    assert_solved(minimize_on_simplex(loss, [0.25] * 4), best)  # as the message advises


@pytest.mark.parametrize("seed", range(8))
def test_an_error_rate_has_no_slope(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rng.choice([16, 2000]), 3))
    labels = np.sign(X @ BEST)

    def error_rate(x):
        return np.mean(np.abs(np.sign(X @ x[:3]) - labels)) / 2

    for result in [
        minimize_on_simplex(error_rate, any_start(rng, 3)),
        minimize_on_simplex(error_rate, EQUAL, jac=np.zeros_like),
    ]:
        assert not result.success
        assert "no slope to follow" in result.message
    assert not minimize_on_simplex(lambda x: error_rate(x) + (x[3] - 0.2) ** 2, [0.25] * 4).success


def test_other_losses_with_a_gradient_of_zero_get_a_true_message():
    constant = minimize_on_simplex(lambda x: 3 + 0 * x[0], BEST)
    assert "same value at every point tried" in constant.message
    assert_allclose(constant.x, BEST)
    assert minimize_on_simplex(bowl, BEST).message == "Solved: the optimality gap is closed."
    assert_solved(minimize_on_simplex(lambda x: 3.0, [2], jac=np.zeros_like), [2])
    for floor in 0, 5:
        hinge = minimize_on_simplex(lambda x, c=floor: c + np.maximum(x[0] - 0.3, 0) ** 2, BEST)
        assert (hinge.success, hinge.fun) == (True, pytest.approx(floor))
        assert "Other weights are as good" in hinge.message
    cost = np.array([1, 1, 1, 1, 2.0])
    assert minimize_on_simplex(lambda x: cost @ x, [0.2] * 5, jac=lambda x: cost).success


@pytest.mark.parametrize("difference", [1e-9, 1e-10, 1e-11])
def test_a_nearly_level_direction_is_not_taken_for_a_level_one(difference):
    rng = np.random.default_rng(0)
    X, best = rng.normal(size=(12, 5)), rng.dirichlet(np.full(5, 3))
    X[:, 1] = X[:, 0] + difference * X[:, 1]
    result = by_descent(X, X @ best, np.full(5, 0.2))
    if result.success:
        assert_solved(result, best, atol=1e-5)
    else:
        assert "near duplicate" in result.message


def test_weights_far_below_the_rounding_of_the_others():
    z = np.array([0, 1, 40, 100, 300.0])
    result = minimize_on_simplex(
        lambda x: z @ x + xlogy(x, x).sum(), np.full(5, 0.2), jac=lambda x: z + np.log(x) + 1
    )
    assert_solved(result, softmax(-z))


@pytest.mark.parametrize(
    ("weights", "gradient", "cause"),
    [
        ([2, -1], [1, 2], r"weights\[1\] is negative"),
        ([0, 0], [1, 2], "total"),
        ([0.5, 0.5], [1, 2, 3], "one entry for each weight"),
        ([[0.5, 0.5]], [[1, 2]], "flat"),
        (1, 2, "flat"),
    ],
)
def test_the_gap_is_only_for_feasible_weights(weights, gradient, cause):
    with pytest.raises(ValueError, match=cause):
        simplex.optimality_gap(weights, gradient)
