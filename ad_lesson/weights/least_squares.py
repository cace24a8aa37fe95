"""The mix of a table's columns that comes closest to a target: lessons 07 and 11."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..checks import Floats, finite_array, finite_vector, positive_number
from ..simplex import optimality_gap, project
from .active_set import shortest_mixes
from .result import SOLVED, SimplexResult, labels_of, promised_gap

# From this many rows and weights, a few dozen gradients cost less than solving exactly.
LARGE = 200
MOST_RANK = 10_000
EPSILON = float(np.finfo(float).eps)


def fit_weights(X: ArrayLike, y: ArrayLike, *, total: float = 1.0) -> SimplexResult:
    """The weights x ≥ 0, summing to `total`, with the least mean squared error of X @ x − y."""
    table, target = _checked(X, y)
    total = positive_number(total, "total")
    fit = Fit(table, target, total)
    steps = 0
    for shares, rounds in fit.attempts():
        loss, g, gap = fit.measure(shares)
        steps += rounds
        if fit.is_on_target(loss, gap):
            break
    solved = gap <= fit.promise(loss) or fit.is_level_to_rounding(shares, g)
    message = SOLVED if solved else f"Not solved: rounding errors hold the gap at {gap:.3g}."
    return SimplexResult(total * shares, loss, gap, solved, message, steps, labels_of(X))


class Fit:
    def __init__(self, table: Floats, target: Floats, total: float) -> None:
        # Row j is the error when column j has all the weight. A mix has the same mix of errors.
        self.errors = (table if total == 1 else total * table).T - target
        self.rounding = (4 * EPSILON) ** 2 * float(target @ target) / len(target)
        equal = np.full(len(self.errors), 1 / len(self.errors)) @ self.errors
        self.equal_loss = float(equal @ equal) / len(target)
        if not self.equal_loss < 1e300:
            raise ValueError("The squared errors overflow. Put X and y in a larger unit.")

    def attempts(self) -> Iterator[tuple[Floats, int]]:
        """Shares, and the steps that they took, by ever more careful methods."""
        guess = None
        if min(self.errors.shape) >= LARGE:
            guess, steps = self.projected_steps()
            yield guess, steps
        yield from shortest_mixes(self.errors, guess)

    def measure(self, shares: Floats) -> tuple[float, Floats, float]:
        """The loss, its gradient and the gap. No loss is below 0, so that bounds the gap too."""
        error = shares @ self.errors
        loss, g = float(error @ error / len(error)), self.errors @ error * (2 / len(error))
        return loss, g, min(optimality_gap(shares, g), loss)

    def promise(self, loss: float) -> float:
        return promised_gap(loss, self.equal_loss) + self.rounding

    def is_on_target(self, loss: float, gap: float) -> bool:
        """Aim below the promise."""
        return 10 * gap <= self.promise(loss)

    def is_level_to_rounding(self, shares: Floats, g: Floats) -> bool:
        """A tiny loss can ask for a smaller gap than the digits of the gradient can show."""
        lengths = np.linalg.norm(self.errors, axis=1)
        size = shares @ lengths
        return bool(
            np.all(shares @ g - g <= 16 * EPSILON * size * (lengths + size) / self.errors.shape[1])
        )

    def projected_steps(self) -> tuple[Floats, int]:
        """Lesson 07's projected descent, with Barzilai and Borwein's learning rates.

        It stops when it is done or, as with strongly correlated columns, when it slows down.
        """
        n = len(self.errors)
        shares = np.full(n, 1 / n)
        g, gaps = self.measure(shares)[1], []
        rate = 1 / n / (np.ptp(g) or 1)
        while True:
            step = project(shares - rate * g) - shares
            shares, before = shares + step, g
            loss, g, gap = self.measure(shares)
            gaps.append(gap)
            bend = step @ (g - before)
            is_slow = len(gaps) > 8 and min(gaps[-8:]) > min(gaps[:-8]) / 8
            if is_slow or not bend > 0 or self.is_on_target(loss, gap):
                return shares, len(gaps)
            rate = step @ step / bend


def _checked(X: Any, y: Any) -> tuple[Floats, Floats]:
    table = finite_array(X, "X")
    target = finite_vector(np.ravel(y) if np.shape(y)[1:] == (1,) else y, "y")
    if table.ndim != 2 or table.size == 0:
        raise ValueError(
            "X must be a table with a row for each observation and a column for each weight, "
            f"but has shape {table.shape}."
        )
    if len(table) != len(target):
        hint = "Pass X.T?" if table.shape[1] == len(target) else "Give one y for each row."
        raise ValueError(f"X has {len(table)} rows, but y has {len(target)} values. {hint}")
    if hasattr(X, "iloc") and hasattr(y, "iloc") and not X.index.equals(y.index):
        raise ValueError(
            "X and y have different row labels. Line them up with y.loc[X.index], or pass "
            "y.to_numpy() if the rows are in the same order already."
        )
    if min(table.shape) > MOST_RANK:
        raise ValueError(
            f"X has more than {MOST_RANK:,} rows and as many columns, which is the limit. "
            "Give the squared error to minimize_on_simplex instead."
        )
    return table, target
