"""Independent answers that the tests and the benchmarks share."""

from itertools import combinations
from typing import Any

import mpmath
import numpy as np
from scipy.optimize import nnls


def best_by_nnls(X: Any, y: Any, total: float = 1.0) -> Any:
    """The best weights by SciPy's `nnls`, on the problem rewritten without the sum constraint."""
    errors = total * X - y[:, None]
    errors = errors / (np.abs(errors).max() or 1)
    u = nnls(
        np.vstack([errors, np.ones(X.shape[1])]), np.eye(1, len(y) + 1, len(y))[0], maxiter=100_000
    )[0]
    return total * u / u.sum()


def best_by_mpmath(X: Any, y: Any) -> Any:
    """The best weights to all their digits, whatever the units. For a few weights only.

    It solves for every set of weights in use, and keeps the best answer with none negative.
    """
    with mpmath.workdps(120):
        errors = mpmath.matrix(X.tolist()) - mpmath.matrix(y.tolist()) * mpmath.ones(1, X.shape[1])
        gram, answers = errors.T * errors, []
        for size in range(1, min(X.shape[1], len(y) + 1) + 1):
            for chosen in combinations(range(X.shape[1]), size):
                system = [[gram[i, j] for j in chosen] + [1] for i in chosen] + [[1] * size + [0]]
                *weights, minus_loss = mpmath.lu_solve(system, [0] * size + [1])
                if min(weights) >= 0:
                    answers.append((-minus_loss, dict(zip(chosen, weights))))
    best = min(answers, key=lambda answer: answer[0])[1]
    return np.array([float(best.get(j, 0)) for j in range(X.shape[1])])
