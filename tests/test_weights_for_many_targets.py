import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from ad_lesson import fit_weights
from tools.oracles import best_by_mpmath, best_by_nnls


@pytest.mark.parametrize("noise", [0, 0.1])
@pytest.mark.parametrize("repeated", [False, True])
@pytest.mark.parametrize(
    ("rows", "n", "count"),
    [(30, 5, 60), (3, 5, 60), (1, 3, 20), (5, 1, 3), (40, 12, 30), (6, 40, 20), (130, 110, 2)],
)
def test_each_column_is_its_own_problem(rows, n, count, repeated, noise):
    rng = np.random.default_rng(n)
    X = rng.random((rows, n))[:, np.arange(n) // (1 + repeated)]
    Y = 7 * X @ rng.dirichlet(np.full(n, 0.3), count).T + noise * rng.normal(size=(rows, count))
    result = fit_weights(X, Y, total=7)
    assert result.success is True
    assert result.x.shape == np.linalg.lstsq(X, Y)[0].shape
    assert result.fun.shape == result.gap.shape == result.solved.shape == result.nit.shape
    assert result.x.min() >= 0
    assert_allclose(result.x.sum(axis=0), 7)
    best = np.column_stack([best_by_nnls(X, y, 7) for y in Y.T])
    assert_allclose(X @ result.x, X @ best, atol=1e-7)
    assert_allclose(result.fun, np.mean((X @ best - Y) ** 2, axis=0), atol=1e-12)


@pytest.mark.parametrize("seed", range(4))
def test_units_and_other_targets_change_nothing(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(10, 4))
    X[:, 1] = X[:, 0] + 10.0 ** (-2 * seed) * X[:, 1]
    Y = X @ rng.dirichlet(np.ones(4), 5).T + [0, 0, 1e-8, 0.1, 1] * rng.normal(size=(10, 5))
    X = np.column_stack([X, 1e12 * rng.normal(size=10)])
    Y[:, 0] = X[:, -1] * 0.9  # one target is far from all the others
    result = fit_weights(1e-120 * X, 1e-120 * Y)
    assert result.solved[1:].all()
    for x, y in zip(result.x.T[1:], Y.T[1:]):
        assert_allclose(x, best_by_mpmath(X, y), atol=1e-6)


def test_one_failure_is_named_and_spoils_no_other():
    X = np.random.default_rng(0).normal(size=(4, 3))
    y, away = X @ [0.2, 0.3, 0.5], np.linalg.svd(X)[0][:, -1]
    result = fit_weights(X, pd.DataFrame({"near": y, "far": y + 1e14 * away, "close": y + away}))
    assert not result.success
    assert result.solved.tolist() == [True, False, True]
    assert "rounding" in result.message
    assert "1 of the 3 columns of y, starting with far" in result.message
    assert_allclose(result.x[:, 2], [0.2, 0.3, 0.5])


def test_printing_has_both_sets_of_labels_and_stays_short():
    X = pd.DataFrame({"oats": [1, 0, 2], "rye": [0, 1, 2]})
    lines = repr(fit_weights(X, pd.DataFrame({"loaf": X @ [0.25, 0.75], "bun": X.oats})))
    table = [line.split() for line in lines.splitlines()]
    assert table[1] == ["loaf", "bun"]
    assert table[-1] == ["rye", "0.7500", "0"]
    long = repr(fit_weights(np.eye(30), np.ones((30, 50))))
    assert "10 more weights" in long
    assert "44 more columns" in long


def test_a_single_column_is_one_problem():
    assert fit_weights(np.eye(2), [[0.3], [0.7]]).x == pytest.approx([0.3, 0.7])


def test_memory_is_a_few_copies_of_the_data():
    rng = np.random.default_rng(0)
    X = rng.random((25, 20))
    Y = X @ rng.dirichlet(np.ones(20), 10_000).T + 0.01 * rng.normal(size=(25, 10_000))
    tracemalloc.start()
    assert fit_weights(X, Y).success
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * Y.nbytes


@pytest.mark.parametrize(
    ("y", "cause"),
    [
        (np.ones((5, 3)), r"pass y\.T"),
        (np.ones((3, 2, 2)), "a column for each problem"),
        (np.ones((3, 0)), "a column for each problem"),
        ([[1, 1], [1, np.nan], [1, 1]], r"y\[1, 1\] is NaN"),
    ],
)
def test_bad_targets_name_their_cause(y, cause):
    with pytest.raises(ValueError, match=cause):
        fit_weights(np.eye(3, 2), y)


@pytest.mark.parametrize("seed", [0, 1, 59])
def test_many_targets_tell_nearly_equal_columns_apart_in_a_wide_table(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(4, 8))
    X[3] = -abs(X[3]) - 1
    X[3, :2] = 0  # only the first two columns reach the height of the first ten targets
    X[:3, 1] = X[:3, 0] + 10.0 ** rng.uniform(-8, -5) * rng.normal(size=3)
    Y, truth = 3 * rng.normal(size=(4, 30)), rng.dirichlet([1, 1], 10).T
    Y[:, :10] = X[:, :2] @ truth
    Y[3, :10] = rng.choice([0, 0.1])
    result = fit_weights(X, Y)
    assert result.solved[:10].all()
    assert_allclose(result.x[:2, :10], truth, atol=1e-3)
