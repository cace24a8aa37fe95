"""The weight solvers beside SciPy, cvxpy and pymanopt, at equal accuracy."""

import warnings
from functools import partial
from typing import Any

import cvxpy
import numpy as np
import pymanopt
from scipy import optimize

from ad_lesson import fit_weights, minimize_on_simplex, simplex
from tools.oracles import best_by_nnls

from .timing import assert_agree, duration, race, ratio, row, table

REST = 0.2  # seconds; SciPy's threads spin on after a call, and would slow whoever comes next
TOLERANCES = [1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-10, 1e-12]


def squared_error(X: Any, y: Any) -> Any:
    """The loss and its gradient, from the n × n table of products where that is quicker."""
    if X.shape[0] < X.shape[1]:
        return lambda x: np.mean((X @ x - y) ** 2), lambda x: 2 * (X @ x - y) @ X / len(y)
    G, b, c = X.T @ X / len(y), y @ X / len(y), y @ y / len(y)
    return lambda x: x @ (G @ x - 2 * b) + c, lambda x: 2 * (G @ x - b)


def by_slsqp(X: Any, y: Any, tolerance: float) -> Any:
    (loss, slopes), n = squared_error(X, y), X.shape[1]
    return optimize.minimize(
        loss,
        np.full(n, 1 / n),
        jac=slopes,
        method="SLSQP",
        bounds=optimize.Bounds(0, np.inf),
        constraints=optimize.LinearConstraint(np.ones(n), 1, 1),
        options={"ftol": tolerance / 1e5, "maxiter": 1000},
    ).x


def by_clarabel(X: Any, y: Any, tolerance: float) -> Any:
    x = cvxpy.Variable(X.shape[1], nonneg=True)
    if X.shape[0] < X.shape[1]:
        loss = cvxpy.sum_squares(X @ x - y)
    else:
        loss = cvxpy.quad_form(x, cvxpy.psd_wrap(X.T @ X)) - 2 * (y @ X) @ x
    problem = cvxpy.Problem(cvxpy.Minimize(loss), [cvxpy.sum(x) == 1])
    problem.solve("CLARABEL", tol_gap_abs=tolerance / 1e4, tol_gap_rel=tolerance / 1e4)
    return x.value


def by_pymanopt(X: Any, y: Any, tolerance: float) -> Any:
    (loss, slopes), n = squared_error(X, y), X.shape[1]
    sphere = pymanopt.manifolds.Sphere(n)
    on_sphere = pymanopt.function.numpy(sphere)
    problem = pymanopt.Problem(
        sphere,
        on_sphere(lambda z: loss(z * z)),
        euclidean_gradient=on_sphere(lambda z: 2 * z * slopes(z * z)),
    )
    optimizer = pymanopt.optimizers.ConjugateGradient(
        min_gradient_norm=tolerance, min_step_size=1e-14, max_iterations=5000, verbosity=0
    )
    return optimizer.run(problem, initial_point=np.full(n, n**-0.5)).point ** 2


PEERS = {"SLSQP": by_slsqp, "Clarabel": by_clarabel, "pymanopt": by_pymanopt}


def problem(kind: str, n: int) -> tuple[Any, Any]:
    rng = np.random.default_rng(n)
    X = rng.normal(size=(n // 2 if kind == "wide" else 3 * n, n))
    if kind == "ill":  # each column is correlated with its neighbour at 0.99
        for j in range(1, n):
            X[:, j] = 0.99 * X[:, j - 1] + 0.141 * X[:, j]
    return X, X @ rng.dirichlet(np.full(n, 0.3)) + 0.05 * rng.normal(size=len(X))


def compare(name: str, kind: str, n: int, quick: bool) -> None:
    X, y = problem(kind, n)

    def loss(x: Any) -> float:
        x = np.maximum(x, 0)
        return np.mean((X @ (x / x.sum()) - y) ** 2)

    def general() -> Any:
        fun, jac = squared_error(X, y)
        return minimize_on_simplex(fun, np.full(n, 1 / n), jac=jac).x

    best = loss(best_by_nnls(X, y))
    allowed = best + 1e-6 * best + 1e-12 * (loss(np.ones(n)) - best)
    contenders = {"ours": lambda: fit_weights(X, y).x, "general": general}
    assert all(loss(solve()) <= allowed for solve in contenders.values())
    contenders["nnls"] = partial(best_by_nnls, X, y)
    for peer_name, peer in PEERS.items():  # each at the loosest setting that is accurate
        for tolerance in TOLERANCES:
            if loss(peer(X, y, tolerance)) <= allowed:
                contenders[peer_name] = partial(peer, X, y, tolerance)
                break
    times = race(contenders, quick, REST)
    quickest = min(PEERS, key=lambda peer_name: times.get(peer_name, np.inf))
    row(
        f"{name}, {len(X):,} × {n:,}",
        duration(times["ours"]),
        f"{ratio(times, quickest)} ({quickest})",
        ratio(times, "nnls"),
        duration(times["general"]),
    )


def compare_mixtures(count: int, parts: int, rows: int, quick: bool) -> None:
    rng = np.random.default_rng(0)
    X = rng.random((rows, parts))
    Y = X @ rng.dirichlet(np.full(parts, 0.5), count).T + 0.02 * rng.normal(size=(rows, count))

    def by_loop() -> Any:
        """The quickest way to use nnls here: one heavy row holds the sum, for every target."""
        heavy = np.vstack([X, np.full(parts, 1e5)])
        targets = np.column_stack([Y.T, np.full(count, 1e5)])
        return X @ np.transpose([optimize.nnls(heavy, target)[0] for target in targets])

    contenders = {"ours": lambda: X @ fit_weights(X, Y).x, "nnls": by_loop}
    assert_agree(contenders, 1e-6)
    times = race(contenders, quick)
    name = f"{count:,} mixtures of {parts} parts, {rows} rows"
    row(name, duration(times["ours"]), ratio(times, "nnls"))


def time_distance(n: int, quick: bool) -> None:
    def distance(x: Any, point: Any) -> Any:
        return np.sum((x - point) ** 2)

    point, corner = np.random.default_rng(0).normal(1, 1, n) / n, np.eye(1, n)[0]
    ours = {"ours": lambda: minimize_on_simplex(distance, corner, args=(point,)).x}
    assert_agree({**ours, "projection": partial(simplex.project, point)}, 1e-6)
    row(f"{n:,}", duration(race(ours, quick)["ours"]))


def run(quick: bool) -> None:
    warnings.filterwarnings("ignore", module="cvxpy|pymanopt")
    headings = "fit_weights", "Quickest general solver", "nnls", "minimize_on_simplex"
    table("Least squares on the simplex", "Columns of X", *headings)
    for name, kind in ("Independent", "well"), ("Correlated", "ill"), ("More than rows", "wide"):
        sizes = [40, 100, 1000] if kind == "wide" else [100, 1000]
        for n in sizes[:-1] if quick else sizes:
            compare(name, kind, n, quick)

    table("Many targets at once", "Problem", "fit_weights", "A loop over nnls")
    for count, parts, rows in (5000, 5, 30), (5000, 5, 3), (500, 40, 200):
        compare_mixtures(count, parts, rows, quick)

    table("The distance to a point, with no jac", "Weights", "minimize_on_simplex")
    for n in (10, 10_000) if quick else (10, 10_000, 1_000_000):
        time_distance(n, quick)
