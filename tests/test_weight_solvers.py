import itertools
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import softmax, xlogy

from ad_lesson import fit_weights, minimize_on_simplex, read_table
from tools.oracles import best_by_nnls


def assert_optimal(result, loss, best):
    lowest, equal = loss(best), loss(np.full(len(best), best.mean()))
    assert result.success, result.message
    assert loss(result.x) - lowest <= 1e-6 * abs(lowest) + 1e-12 * (equal - lowest) + 1e-300
    assert result.fun == pytest.approx(loss(result.x), rel=1e-6, abs=1e-12 * abs(equal))
    assert result.x.min() >= 0
    assert result.x.sum() == pytest.approx(best.sum(), rel=1e-13)


def columns(kind, rng, m, n):
    Z = rng.normal(size=(m, n))
    return {
        "independent": Z,
        "alike": rng.normal(size=(m, 1)) + 0.01 * Z,
        "bumps": np.exp(-100 * np.subtract.outer(np.linspace(0, 1, m), np.linspace(0, 1, n)) ** 2),
        "offset": Z + 1e4,
        "mixed units": Z * 10 ** rng.uniform(-3, 3, n),
        "repeated": Z[:, np.arange(n) // 2],
    }[kind]


KINDS = ["independent", "alike", "bumps", "offset", "mixed units", "repeated"]


@pytest.mark.parametrize(
    ("kind", "shape", "in_use", "noise"),
    list(itertools.product(KINDS, [(120, 30), (20, 60)], [3, 30], [0, 0.03])),
)
def test_least_squares_in_any_unit_from_a_corner(kind, shape, in_use, noise):
    rng = np.random.default_rng([KINDS.index(kind), in_use, *shape])
    X = columns(kind, rng, *shape) * 10.0 ** rng.choice([-9, 0, 9])
    y = X[:, rng.permutation(shape[1])[:in_use]] @ rng.dirichlet(np.ones(in_use))
    y += noise * y.std() * rng.normal(size=len(y))

    def loss(x):
        return np.mean((X @ x - y) ** 2)

    best = best_by_nnls(X, y)
    assert_optimal(fit_weights(X, y), loss, best)
    assert_optimal(minimize_on_simplex(loss, np.eye(shape[1])[0]), loss, best)


@given(st.integers(1, 12), st.integers(1, 12), st.sampled_from([1, 0.01, 70]), st.integers(0, 999))
def test_small_whole_number_problems_with_many_ties(m, n, total, seed):
    rng = np.random.default_rng(seed)
    X, y = rng.integers(-2, 3, (m, n)), rng.integers(-2, 3, m)
    result = fit_weights(X.tolist(), y.tolist(), total=total)
    assert result.success
    assert fit_weights(X, rng.integers(-2, 3, (m, 20)) / 2).success
    assert result.fun == pytest.approx(np.mean((X @ best_by_nnls(X, y, total) - y) ** 2), abs=1e-9)


@pytest.mark.parametrize("kind", ["independent", "bumps"])
def test_large_problems(kind):
    rng = np.random.default_rng(0)
    X = columns(kind, rng, 1500, 520)
    y = X @ rng.dirichlet(np.ones(520)) + 0.01 * rng.normal(size=1500)
    assert_optimal(fit_weights(X, y), lambda x: np.mean((X @ x - y) ** 2), best_by_nnls(X, y))


@pytest.mark.parametrize("n", [1, 3, 200])
@pytest.mark.parametrize("total", [1, 1e-9, 1e9])
def test_losses_with_known_answers(n, total):
    rng = np.random.default_rng(n)
    c, corner, inside = 10 ** rng.uniform(0, 6, n), np.eye(n)[0], rng.dirichlet(np.ones(n))
    z = 10 * rng.normal(size=n)
    for f, start, best in [
        (lambda p: -c @ np.log(p), inside, c / c.sum()),
        (lambda p: inside @ np.log(inside / p), c / c.sum(), inside),
        (lambda p: np.sum(c / p), inside, c**0.5 / np.sum(c**0.5)),
        (lambda p: -c @ np.sqrt(p), corner, c**2 / (c @ c)),
        (lambda p: z @ p, corner, np.eye(n)[z.argmin()]),
        (lambda p: np.sum((p - inside) ** 4), corner, inside),
        (lambda p: 1e6 + np.sum((p - inside) ** 2), corner, inside),
    ]:

        def loss(x, f=f):
            return f(x / total)

        result = minimize_on_simplex(loss, total * start)
        assert result.success, result.message
        assert_allclose(result.x / total, best, atol=1e-3)
        assert loss(result.x) <= f(best) + 1e-6 * abs(f(best)) + 1e-12


@pytest.mark.parametrize("seed", range(5))
def test_rounding_alone_does_not_deny_success(seed):
    rng = np.random.default_rng(seed)
    X = 100 + rng.normal(size=(50, 5)).cumsum(axis=0)
    result = fit_weights(X, X.mean(axis=1).round(6))
    assert result.success
    assert_allclose(result.x, 0.2, atol=1e-6)
    X = 1e7 + rng.normal(size=(40, 5))
    y = X @ rng.dirichlet(np.ones(5)) + 0.1 * rng.normal(size=40)

    def loss(x):
        return np.mean((X @ x - y) ** 2)

    assert_optimal(minimize_on_simplex(loss, np.full(5, 0.2)), loss, best_by_nnls(X, y))


def test_an_infinite_gradient_at_the_start():
    z = np.array([3.0, 0, -20, 1])
    result = minimize_on_simplex(
        lambda x: z @ x + xlogy(x, x).sum(), [1, 0, 0, 0], jac=lambda x: z + np.log(x) + 1
    )
    assert result.success
    assert_allclose(result.x, softmax(-z), atol=1e-7)


def test_the_false_minimum_is_left_and_zeros_are_exact():
    result = minimize_on_simplex(lambda x: np.sum((x - [0.8, -0.6, 0.2]) ** 2), [1, 0, 0])
    assert_allclose(result.x, [0.8, 0, 0.2], rtol=1e-6)


def test_a_non_convex_loss_ends_at_a_stationary_point():
    result = minimize_on_simplex(lambda x: -np.sum(x**2), [0.3, 0.5, 0.2])
    assert result.success
    assert_allclose(result.x, [0, 1, 0])


def test_100_000_weights_in_linear_memory():
    w = np.random.default_rng(0).dirichlet(np.ones(100_000))
    tracemalloc.start()
    result = minimize_on_simplex(lambda x: np.sum((x - w) ** 2), np.eye(1, len(w))[0])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_optimal(result, lambda x: np.sum((x - w) ** 2), w)
    assert peak < 100 * w.nbytes


def bowl(x):
    return np.sum([1, 10, 100] * (x - [0.2, 0.3, 0.5]) ** 2)


def stop(progress):
    raise StopIteration


@pytest.mark.parametrize(
    ("fun", "options", "reason"),
    [
        (bowl, dict(maxiter=2), "maxiter=2"),
        (bowl, dict(callback=stop), "callback"),
        (bowl, dict(jac=lambda x: [-1, 0, 1] - x), "jac"),
        (bowl, dict(jac=lambda x: np.nan * x), "NaN"),
        (lambda x: np.abs(x - [0.123, 0.3, 0.6]) @ [1, 2, 3], {}, "Not solved"),
    ],
)
def test_failure_is_never_called_success(fun, options, reason):
    result = minimize_on_simplex(fun, [0.6, 0.3, 0.1], **options)
    assert not result.success
    assert reason in result.message
    assert result.fun <= fun(np.array([0.6, 0.3, 0.1])) + 1e-12


def test_the_callback_sees_every_step():
    seen = []
    result = minimize_on_simplex(bowl, [1, 0, 0], callback=seen.append)
    assert [progress.nit for progress in seen] == list(range(1, result.nit + 1))


def test_args_reach_fun_and_jac_as_in_scipy():
    def distance(x, point, scale=1):
        return scale * np.sum((x - point) ** 2)

    def jac(x, point, scale=1):
        return 2 * scale * (x - point)

    point = np.array([0.8, -0.6, 0.2])
    for result, loss in [
        (minimize_on_simplex(distance, [1, 0, 0], (point, 10)), 3.6),
        (minimize_on_simplex(distance, [1, 0, 0], args=(point, 10), jac=jac), 3.6),
        (minimize_on_simplex(distance, [1, 0, 0], args=point, jac=jac), 0.36),
    ]:
        assert_allclose([*result.x, result.fun], [0.8, 0, 0.2, loss])


def test_pandas_names_label_the_weights():
    X = pd.DataFrame({"oats": [1, 0, 2], "rye": [0, 1, 2]})
    assert "rye   0.7500" in repr(fit_weights(X, X @ [0.25, 0.75]))
    assert "c  0.5000" in repr(minimize_on_simplex(bowl, pd.Series([1, 0, 0], index=list("abc"))))
    assert "and 10 more" in repr(fit_weights(np.eye(30), np.ones(30)))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: fit_weights([[1, np.nan]], [1]), r"X\[0, 1\] is NaN"),
        (lambda: fit_weights([[1, 2]], [1, 2]), "X.T"),
        (lambda: fit_weights([1, 2], [1, 2]), "table"),
        (lambda: fit_weights([[1, 2]], [1], total=0), "total"),
        (lambda: fit_weights(pd.DataFrame({"a": ["x"]}), [1]), "text"),
        (lambda: fit_weights(pd.DataFrame(np.eye(2)), pd.Series([1, 0], [1, 0])), "row labels"),
        (lambda: minimize_on_simplex(bowl, [1, -1, 1]), "negative"),
        (lambda: minimize_on_simplex(bowl, [0, 0, 0]), "total"),
        (lambda: minimize_on_simplex(lambda x: -np.log(x).sum(), [1, 0]), "loss at x0 is inf"),
        (lambda: minimize_on_simplex(bowl, [1, 0, 0], jac=lambda x: x[:2]), "each of the 3"),
        (lambda: minimize_on_simplex(lambda x: x, [1, 0], jac=lambda x: x), "one number"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        call()


def test_proposition_99(outside_data):
    table = read_table(outside_data / "california_prop99.csv")
    packs = table.pivot(index="Year", columns="State", values="PacksPerCapita").loc[:1988]
    X, y = packs.drop(columns="California"), packs["California"]
    states = ["Utah", "Montana", "Nevada", "Connecticut", "New Hampshire", "Colorado"]
    general = minimize_on_simplex(lambda x: np.mean((X.values @ x - y.values) ** 2), np.eye(38)[0])
    for result in fit_weights(X, y), general:
        weights = pd.Series(result.x, X.columns)[states]
        assert result.success
        assert_allclose(weights, [0.3939, 0.2318, 0.2049, 0.1091, 0.0454, 0.0148], atol=1e-4)
        assert result.fun**0.5 == pytest.approx(1.6564, abs=1e-4)


@pytest.mark.parametrize("kind", ["independent", "alike", "offset", "mixed units"])
@pytest.mark.parametrize("unit", [1e-30, 1, 1e30])  # single precision cannot hold their squares
@pytest.mark.parametrize("shape", [(700, 220), (210, 400), (30, 70)])
def test_every_first_guess_ends_at_the_same_weights_as_nnls(kind, unit, shape):
    rng = np.random.default_rng([KINDS.index(kind), *shape])
    X = columns(kind, rng, *shape)
    y = X @ rng.dirichlet(np.full(shape[1], 0.3))
    y += X.std(axis=1).mean() * rng.normal(size=len(y)) / 3
    result, best = fit_weights(unit * X, unit * y), best_by_nnls(X, y)
    assert result.success
    assert_allclose(result.x, best, atol=1e-8, rtol=0)
    assert np.array_equal(result.x == 0, best == 0)


@pytest.mark.parametrize("difference", [1e-2, 1e-4, 1e-6])
def test_descent_does_not_stop_short_between_two_nearly_equal_columns(difference):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(900, 200))
    X[:, 1] = X[:, 0] + difference * rng.normal(size=900)
    true = rng.dirichlet(np.full(200, 5))
    result = fit_weights(X, X @ true)
    assert result.success
    assert_allclose(result.x, true, atol=1e-8, rtol=0)


@pytest.mark.parametrize("shape", [(900, 200), (30, 70)])
@pytest.mark.parametrize("in_use", [1, 5])
def test_an_exact_mix_of_few_columns_gets_exact_zeros(shape, in_use):
    X = np.random.default_rng(0).normal(size=shape)
    result = fit_weights(X, X[:, :in_use].mean(axis=1))
    assert result.success
    assert np.flatnonzero(result.x).tolist() == list(range(in_use))


def assert_as_good_as_nnls(X, y):
    result = fit_weights(X, y)
    ours, best = (np.linalg.norm(X @ x - y) for x in (result.x, best_by_nnls(X, y)))
    assert result.success
    assert ours <= best * (1 + 1e-7) + 1e-11 * np.linalg.norm(y)


@pytest.mark.parametrize("first_row", [1, 1e3, 1e5])
def test_columns_that_repeat_or_that_others_can_make(first_row):
    for seed in range(30):
        rng = np.random.default_rng(seed)
        for X in np.eye(10)[:, rng.integers(10, size=40)], 1.0 * (rng.random((15, 300)) < 0.05):
            X[0] *= first_row
            assert_as_good_as_nnls(X, X @ rng.dirichlet(np.ones(X.shape[1])))


def test_a_large_table_of_repeated_steps():
    X = 1.0 * (np.linspace(0, 1, 200)[:, None] > np.linspace(0, 1, 500))
    assert_as_good_as_nnls(X, 1.01 * X @ np.random.default_rng(5).dirichlet(np.ones(500)))


def test_huge_columns_in_use_do_not_hide_the_slopes_of_the_others():
    for seed in range(30):
        rng = np.random.default_rng(seed)
        X = 1.0 * (rng.random((40, 120)) < 0.2)
        X[:, :3] *= 3e8
        assert_as_good_as_nnls(X, X @ rng.dirichlet(np.ones(120)) + 0.3 * rng.normal(size=40))


def test_a_far_target_and_repeated_rows():
    for seed in range(30):
        X = np.repeat(100 + np.random.default_rng(seed).normal(size=(2, 100)), 5, axis=0)
        assert_as_good_as_nnls(X, np.full(10, 110.0))


def test_normal_equations_that_rounding_makes_singular(monkeypatch):
    monkeypatch.setattr("ad_lesson.weights.active_set.RIDGE", 0)
    X = np.random.default_rng(0).integers(5, size=(12, 3))[:, [0, 0, 1, 1, 2, 2]]
    assert_as_good_as_nnls(X, X.mean(axis=1))


def test_a_corner_among_columns_that_are_equal_to_within_rounding():
    X = np.exp(-np.linspace(0, 1, 5)[:, None] * np.logspace(-1, 3, 30))
    assert_as_good_as_nnls(X, np.array([1, -0.01, 0, 0, 0]))


@pytest.mark.parametrize("common", [1, 1e2, 1e4])
def test_a_large_table_with_a_common_part_that_the_target_lacks(common):
    rng = np.random.default_rng(0)
    Z = rng.normal(size=(600, 200))
    shared = np.linalg.svd(Z)[0][:, -1:]  # at right angles to Z, so the best weights stay
    y = Z @ (true := rng.dirichlet(np.ones(200)))
    result = fit_weights(Z + 25 * common * shared, y)
    assert result.success
    assert_allclose(result.x, true, atol=1e-7, rtol=0)
