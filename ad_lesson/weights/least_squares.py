"""The mix of a table's columns that comes closest to a target: lessons 07 and 11."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..checks import Floats, finite_array, positive_number, real_array
from .active_set import BOLD_ROUNDS, QR, Indices, Mask, NormalEquations, best_shares
from .descent import descend
from .result import SimplexResult, SimplexResults, labels_of
from .splitting import guess_by_splitting
from .success import ROUNDING, TOLERANCE, Status, is_gap_closed, is_lost_in_rounding

MOST_RANK = 10_000  # the normal equations then take 800 MB
LARGE = 200  # from this many rows and columns, a few dozen gradients cost less than a solve
LEAST_RANK_TO_GUESS = 8  # with fewer rows, a guess costs more than the solves that it saves
BATCH_ENTRIES = 250_000  # bounds the memory for many targets
SMALLEST_SQUARE = 1e-100  # below this, products underflow
LARGEST_SQUARE = 1e300  # above this, they overflow


class Answers(NamedTuple):
    """Each has a row for each target."""

    shares: Floats
    steps: Indices
    solved: Mask


def fit_weights(
    X: ArrayLike, y: ArrayLike, *, total: float = 1.0
) -> SimplexResult | SimplexResults:
    """The weights x ≥ 0, summing to `total`, with the least mean squared error of X @ x − y.

    The answer is a SimplexResult. If y has several columns, each is a problem of its own, and the
    answer is a SimplexResults whose x has a column for each.
    """
    table, targets = _checked(X, y)
    total = positive_number(total, "total")
    columns, targets, unit = _recentred(table.T, targets.T / total)
    shares, nit, solved = _solve_all(columns, targets)

    residuals = shares @ columns - targets
    gradient = residuals @ columns.T * (2 / len(table))
    loss = np.vecdot(residuals, residuals) / len(table)
    gap = np.vecdot(shares, gradient - gradient.min(axis=1, keepdims=True))
    gap = np.minimum(gap, loss)  # no loss is below 0, so the loss bounds the possible gain too
    loss, gap = np.array([loss, gap]) * (total * unit) * (total * unit)

    x = total * shares
    message = _message(solved, labels_of(y))
    names = labels_of(X)
    if len(targets) > 1:
        return SimplexResults(x.T, loss, gap, solved, message, nit, names, labels_of(y))
    return SimplexResult(x[0], loss.item(), gap.item(), solved.item(), message, nit.item(), names)


def _solve_all(columns: Floats, targets: Floats) -> Answers:
    """The quick methods for all the targets, then the accurate one wherever there is doubt."""
    if len(targets) == 1 and min(columns.shape) >= LARGE:
        shares, steps, solved = _solve_large(columns, targets)
    else:
        shares, steps, solved = _solve_in_batches(columns, targets)
    for k in np.flatnonzero(~solved):
        shares[[k]], rounds = best_shares(QR(columns), targets[[k]], shares[[k]], bold_rounds=0)
        steps[k] += rounds[0]
        solved[k] = _is_solved(columns, targets[k], shares[k])
    return Answers(shares, steps, solved)


def _solve_large(columns: Floats, targets: Floats) -> Answers:
    descent = descend(columns, targets[0])
    if descent.is_solved:
        return Answers(descent.shares[None], np.array([descent.steps]), np.array([True]))
    equations = NormalEquations(columns)
    shares, rounds = best_shares(equations, targets, _largest(descent.shares, equations.rank))
    return Answers(shares, descent.steps + rounds, equations.is_accurate(shares, targets))


def _solve_in_batches(columns: Floats, targets: Floats) -> Answers:
    equations = NormalEquations(columns)
    if len(targets) == 1 and LEAST_RANK_TO_GUESS <= equations.rank < len(columns):
        shares = _largest(guess_by_splitting(columns, targets[0]), equations.rank)
        bold_rounds = 0  # they would throw the guess away
    else:
        shares = np.zeros((len(targets), len(columns)))
        shares[:, : equations.rank] = 1 / equations.rank  # as many as can be independent
        bold_rounds = BOLD_ROUNDS
    steps = np.empty(len(targets), dtype=np.intp)
    solved = np.empty(len(targets), dtype=bool)
    size = max(1, BATCH_ENTRIES // (equations.rank**2 + sum(columns.shape)))
    for start in range(0, len(targets), size):
        k = slice(start, start + size)
        shares[k], steps[k] = best_shares(equations, targets[k], shares[k], bold_rounds)
        solved[k] = equations.is_accurate(shares[k], targets[k])
    return Answers(shares, steps, solved)


def _largest(guess: Floats, rank: int) -> Floats:
    """Shares for one target, from as many of the guess's largest weights as can be independent."""
    kept = guess.copy()
    kept[np.argsort(-guess)[rank:]] = 0
    return kept[None] / kept.sum()


def _is_solved(columns: Floats, target: Floats, shares: Floats) -> bool:
    """The tests of success.py, with the sensitivity and the rounding worked out from the data."""
    largest = shares.argmax()
    origin = columns[largest]
    edges = columns - origin
    residuals = shares @ edges - (target - origin)
    sizes = np.abs(edges)
    errors = ROUNDING * (np.abs(residuals) + np.abs(target) + shares @ np.abs(columns))
    slopes = edges @ residuals
    sizes[largest] = shares @ sizes  # the origin's slope is no more exact than the others
    sensitivity = sizes @ (shares @ sizes)
    is_closed = is_gap_closed(shares, slopes, TOLERANCE * sensitivity + sizes @ errors)
    if not sizes[largest].any():  # at a corner, judge the rounding by a typical way out of it
        sizes[largest] = sizes[np.argsort(sizes.sum(axis=1))[len(sizes) // 2]]
    variation = sizes @ sizes[shares > 0].max(axis=0)
    return is_closed and not is_lost_in_rounding(shares, slopes, sizes @ errors, variation)


def _message(solved: Mask, names: list[str] | None) -> str:
    if len(solved) == 1:
        return (Status.SOLVED if solved[0] else Status.COLUMNS_ALIKE).value
    if solved.all():
        return f"Solved: the optimality gap is closed for all {len(solved):,} columns of y."
    failed = np.flatnonzero(~solved)
    first = names[failed[0]] if names else f"y[:, {failed[0]}]"
    return (
        f"{Status.COLUMNS_ALIKE.value} This affects {len(failed):,} of the {len(solved):,} "
        f"columns of y, starting with {first}. The result's .solved shows which."
    )


def _recentred(columns: Floats, targets: Floats) -> tuple[Floats, Floats, float]:
    """The same problem, measured from the column nearest to the smallest target, and its new unit.

    Shares sum to 1, so moving the origin changes no error. It removes whatever the columns have in
    common, which would otherwise use up digits in every product.
    """
    squares, target_squares = (np.einsum("ij,ij->i", a, a) for a in (columns, targets))
    largest = max(squares.max(), target_squares.max())
    if not largest < LARGEST_SQUARE:
        finite_array(columns.T, "X")  # checked only now, which saves a pass over a large table
        raise ValueError("The squared errors overflow. Put X and y in a larger unit.")
    if largest < SMALLEST_SQUARE and (unit := max(np.abs(columns).max(), np.abs(targets).max())):
        return *_recentred(columns / unit, targets / unit)[:2], unit
    # Each column's squared distance from that target, less the squared distance of 0.
    distances = squares - 2 * (columns @ targets[target_squares.argmin()])
    if min(columns.shape) >= LARGE and distances.min() > 0:
        return columns, targets, 1.0  # 0 is nearer than any column, so save the time of a copy
    origin = columns[distances.argmin()]
    return columns - origin, targets - origin, 1.0


def _checked(X: Any, y: Any) -> tuple[Floats, Floats]:
    """X and y as tables with the same rows."""
    table = real_array(X, "X")
    targets = finite_array(y, "y")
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
