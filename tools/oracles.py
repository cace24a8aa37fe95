"""Independent answers that the tests and the benchmarks share."""

from typing import Any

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
