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


def problem(kind: str, n: int) -> tuple[Any, Any]:
    rng = np.random.default_rng(n)
    X = rng.normal(size=(n // 2 if kind == "wide" else 3 * n, n))
    if kind == "ill":  # each column is correlated with its neighbour at 0.99
        for j in range(1, n):
            X[:, j] = 0.99 * X[:, j - 1] + 0.141 * X[:, j]
    return X, X @ rng.dirichlet(np.full(n, 0.3)) + 0.05 * rng.normal(size=len(X))


def compare(kind: str, n: int, quick: bool) -> None:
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
    for peer in by_slsqp, by_clarabel, by_pymanopt:  # each at the loosest setting that is accurate
        for tolerance in TOLERANCES:
            if loss(peer(X, y, tolerance)) <= allowed:
                contenders[peer.__name__] = partial(peer, X, y, tolerance)
                break
    times = race(contenders, quick)
    peers = [ratio(times, peer) for peer in ("by_slsqp", "by_clarabel", "by_pymanopt", "nnls")]
    row(kind, f"{len(X)} × {n}", duration(times["ours"]), *peers, duration(times["general"]))


def run(quick: bool) -> None:
    warnings.filterwarnings("ignore", module="cvxpy|pymanopt")
    headings = "SLSQP", "Clarabel", "pymanopt", "nnls", "minimize_on_simplex"
    table("Weights", "Problem", "Size", "fit_weights", *headings)
    for n in (40, 100) if quick else (40, 100, 300, 1000):
        for kind in "well", "ill", "wide":
            compare(kind, n, quick)

    table("A cheap loss", "n", "minimize_on_simplex, with no jac")
    for n in (10, 10_000) if quick else (10, 10_000, 100_000, 1_000_000):
        z = np.random.default_rng(0).normal(1, 1, n) / n

        def solve(z: Any = z) -> Any:
            return minimize_on_simplex(lambda x: np.sum((x - z) ** 2), np.eye(1, len(z))[0]).x

        assert_agree({"ours": solve, "projection": partial(simplex.project, z)}, 1e-3)
        row(f"{n:,}", duration(race({"ours": solve}, quick)["ours"]))
