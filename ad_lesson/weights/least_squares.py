"""The mix of a table's columns that comes closest to a target: lessons 07 and 11."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..checks import Floats, finite_array, positive_number, real_array
from .many_targets import in_batches
from .result import SimplexResult, SimplexResults, labels_of
from .squared_error import ROUNDING, best_mix
from .success import SOLVED

MOST_RANK = 10_000


def fit_weights(
    X: ArrayLike, y: ArrayLike, *, total: float = 1.0
) -> SimplexResult | SimplexResults:
    """The weights x ≥ 0, summing to `total`, with the least mean squared error of X @ x − y.

    The answer is a SimplexResult. If y has several columns, each is a problem of its own, and the
    answer is a SimplexResults whose x has a column for each.
    """
    table, targets = _checked(X, y)
    total = positive_number(total, "total")
    columns, targets = table.T, targets.T / total
    if len(targets) > 1:
        return _fit_many(columns, targets, total, labels_of(X), labels_of(y))
    return _fit_one(columns, targets[0], total, labels_of(X))


def _fit_one(
    columns: Floats, target: Floats, total: float, labels: list[str] | None = None
) -> SimplexResult:
    columns, target, unit = _recentred(columns, target, target)
    found, steps, message = best_mix(columns, target)
    loss, gap = (float(size) * (total * unit) * (total * unit) for size in (found.loss, found.gap))
    return SimplexResult(total * found.shares, loss, gap, message == SOLVED, message, steps, labels)


def _fit_many(
    columns: Floats,
    targets: Floats,
    total: float,
    labels: list[str] | None,
    names: list[str] | None,
) -> SimplexResults:
    count = len(targets)
    x, losses, gaps = np.empty((count, len(columns))), np.empty(count), np.empty(count)
    steps, solved = np.zeros(count, dtype=np.intp), np.zeros(count, dtype=bool)
    # For larger tables, the arithmetic costs more than the NumPy calls that a batch saves.
    if min(columns.shape) <= 100 and len(columns) <= 1000:
        smallest = targets[np.einsum("ij,ij->i", targets, targets).argmin()]
        edges, moved, unit = _recentred(columns, targets, smallest)
        for batch, found, rounds, is_solved in in_batches(edges, moved):
            x[batch], steps[batch], solved[batch] = total * found.shares, rounds, is_solved
            losses[batch], gaps[batch] = np.array([found.loss, found.gap]) * (total * unit) ** 2
    message = f"Solved: the optimality gap is closed for all {count:,} columns of y."
    for k in np.flatnonzero(~solved):
        one = _fit_one(columns, targets[k], total)
        x[k], losses[k], gaps[k], steps[k] = one.x, one.fun, one.gap, one.nit
        solved[k] = one.success
    if failed := np.flatnonzero(~solved).tolist():
        first = names[failed[0]] if names else f"y[:, {failed[0]}]"
        message = (
            f"{ROUNDING} This affects {len(failed):,} of the {count:,} columns of y, "
            f"starting with {first}. The result's .solved shows which."
        )
    return SimplexResults(x.T, losses, gaps, solved, message, steps, labels, names)


def _recentred(columns: Floats, targets: Floats, near: Floats) -> tuple[Floats, Floats, float]:
    """The same problem, measured from the column nearest to `near`, and its new unit.

    Shares sum to 1, so moving the origin changes no error. It removes whatever the columns have in
    common, which would otherwise use up digits in every product.
    """
    squares = np.einsum("ij,ij->i", columns, columns)
    largest = max(squares.max(), np.vdot(targets, targets))
    if not largest < 1e300:
        finite_array(columns.T, "X")  # checked only now, to save a pass over the table
        raise ValueError("The squared errors overflow. Put X and y in a larger unit.")
    if largest < 1e-100 and (unit := float(max(np.abs(columns).max(), np.abs(targets).max()))):
        columns, targets, _ = _recentred(columns / unit, targets / unit, near / unit)
        return columns, targets, unit  # in the old unit, the squares would underflow
    origin = columns[(squares - 2 * (columns @ near)).argmin()]
    return columns - origin, targets - origin, 1.0


def _checked(X: Any, y: Any) -> tuple[Floats, Floats]:
    """X and y as tables with the same rows."""
    table, targets = real_array(X, "X"), finite_array(y, "y")
    if table.ndim != 2 or table.size == 0:
        raise ValueError(
            "X must be a table with a row for each observation and a column for each weight, "
            f"but has shape {table.shape}."
        )
    if targets.ndim not in (1, 2) or targets.size == 0:
        raise ValueError(
            "y must be a list with a value for each row of X, or a table with a column for each "
            f"problem, but has shape {targets.shape}."
        )
    if len(table) != len(targets):
        hint = "Give one y for each row."
        if targets.shape[1:] == (len(table),):
            hint = "Each problem is a column of y: pass y.T?"
        elif table.shape[1] == len(targets):
            hint = "Pass X.T?"
        what = "values" if targets.ndim == 1 else "rows"
        raise ValueError(f"X has {len(table)} rows, but y has {len(targets)} {what}. {hint}")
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
    return table, targets.reshape(len(table), -1)
