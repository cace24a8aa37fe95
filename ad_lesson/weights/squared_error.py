"""The mean squared error of a mix of columns, and the methods that minimise it, quickest first."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..checks import EPSILON, Floats
from ..simplex import project
from .active_set import by_normal_equations, by_qr
from .success import SOLVED, TOLERANCE, is_gap_closed, is_lost_in_rounding

LARGE = 200  # from this many rows and weights, a few dozen gradients cost less than solving exactly
# A loss this small beside the sensitivity is an exact fit. Gradient steps only ever approach one.
EXACT, NEARLY_EXACT = 1e-22, 1e-15
ROUNDING = (
    "Not solved: rounding errors hide the best weights. The columns of X differ too little, "
    "compared with their distance from y."
)


class Mix(NamedTuple):
    """Shares, and the loss there. With many targets, every field has a row for each."""

    shares: Floats
    residuals: Floats
    loss: Floats
    slopes: Floats
    gap: Floats


def mix(columns: Floats, target: Floats, shares: Floats) -> Mix:
    residuals = shares @ columns - target
    loss = np.vecdot(residuals, residuals) / columns.shape[1]
    slopes = residuals @ columns.T * (2 / columns.shape[1])
    gap = np.vecdot(shares, slopes - slopes.min(axis=-1, keepdims=True))
    # No loss is below 0, so the loss bounds the possible gain too.
    return Mix(shares, residuals, loss, slopes, np.minimum(gap, loss))


def best_mix(columns: Floats, target: Floats) -> tuple[Mix, int, str]:
    """The best mix for one target, the steps that it took, and the verdict."""
    guess, steps = None, 0
    if min(columns.shape) >= LARGE:
        found, steps = _by_projected_gradient(columns, target)
        if is_clearly_solved(columns, found, NEARLY_EXACT, least_curvature=1e-4):
            return found, steps, SOLVED
        guess = found.shares
    shares, rounds = by_normal_equations(columns, target, guess)
    found = mix(columns, target, shares)
    if is_clearly_solved(columns, found):
        return found, steps + rounds, SOLVED
    # Among many nearly parallel columns, the last digits of the loss could take hundreds of rounds.
    is_close = found.gap <= 1e-11 * _sensitivity(columns, shares)
    shares, more_rounds = by_qr(columns, target, shares, most_rounds=4 if is_close else np.inf)
    found = mix(columns, target, shares)
    return found, steps + rounds + more_rounds, _verdict(columns, target, found)


def _verdict(columns: Floats, target: Floats, found: Mix) -> str:
    """The test of success.py, with the sensitivity and the rounding worked out from the data."""
    shares, origin = found.shares, columns[found.shares.argmax()]
    edges = columns - origin
    residuals, sizes = shares @ edges - (target - origin), np.abs(edges)
    sizes[shares.argmax()] = shares @ sizes  # the origin's slope is no more exact than the others
    sensitivity = sizes @ (shares @ sizes)
    rounding = 4 * EPSILON * sizes @ (np.abs(residuals) + np.abs(target) + shares @ np.abs(columns))
    variation = sizes @ sizes[shares > 0].max(axis=0)
    slopes = edges @ residuals
    closed = is_gap_closed(shares, slopes, TOLERANCE * sensitivity + rounding)
    lost = is_lost_in_rounding(shares, slopes, rounding, variation)
    return SOLVED if closed and not lost else ROUNDING


def is_clearly_solved(
    columns: Floats, found: Mix, exact: float = EXACT, least_curvature: float = 1e-9
) -> NDArray[np.bool_]:
    """A cheaper and stricter test than `_verdict`, which lets a quick method's answer stand.

    The error of the shares is that of the slopes over the least curvature, so both are tested.
    """
    n, m = columns.shape
    squares = np.einsum("ij,ij->i", columns, columns) / m
    sizes = np.sort(squares[squares > 0]) if squares.any() else np.ones(1)
    shortest, typical = sizes[0], sizes[len(sizes) // 4]
    is_tied = found.slopes <= np.vecdot(found.shares, found.slopes)[..., None] + 1e-7 * typical
    tied = (is_tied | (found.shares > 0)).reshape(-1, n).any(axis=0) & (squares > 0)
    may_be_unique = np.count_nonzero(tied) <= m  # with more, some direction is bound to be level
    solved = (found.gap <= 1e-14 * shortest) & may_be_unique
    if not solved.all():
        # Many ties mean an exact fit, and then any loss is a constant that must not excuse a gap.
        loss = found.loss * (is_tied.sum(axis=-1) <= m)
        solved |= found.gap <= _small_gap(loss, _sensitivity(columns, found.shares), exact)
    if may_be_unique and solved.any():
        floor = least_curvature * m * np.maximum(squares[tied], typical)
        # Every row adds curvature, so where there are plenty, some of them are proof enough.
        rows = columns.T[:: 2 if m > 4 * len(floor) >= LARGE else 1].compress(tied, axis=1)
        try:
            np.linalg.cholesky(rows.T @ rows - np.diag(floor))  # needs positive eigenvalues
        except np.linalg.LinAlgError:
            solved &= False
    elif solved.ndim and solved.any():
        # Each target may use few of the tied columns, so look at least for two that nearly agree.
        edges = np.vstack([columns[tied], np.zeros(m)])
        products = edges @ edges.T / m
        distances = products.diagonal()[:, None] + products.diagonal() - 2 * products
        solved &= np.count_nonzero(distances < least_curvature * typical) == len(edges)
    return solved & (found.loss <= 1e16 * shortest)  # from further away, the columns look alike


def _sensitivity(columns: Floats, shares: Floats) -> Floats:
    """The squared change in a typical row when the shares change by about their own size."""
    change = shares * np.sin(np.arange(shares.shape[-1]) ** 2.0)  # any irregular pattern will do
    change -= shares * change.sum(axis=-1, keepdims=True)
    squares, middle = (change @ columns) ** 2, (columns.shape[1] - 1) // 2
    squares.partition(middle)  # the median, so that a few rows in large units do not decide
    return squares[..., middle]


def _small_gap(loss: Floats, sensitivity: Floats, exact: float) -> Floats:
    """Nearly parallel columns have nearly equal slopes. A gap close to the loss betrays them."""
    return np.maximum(TOLERANCE * np.minimum(sensitivity, loss), exact * sensitivity)


def _by_projected_gradient(columns: Floats, target: Floats) -> tuple[Mix, int]:
    """Lesson 07's projected descent, with Barzilai and Borwein's learning rates.

    It stops when it is done or, as with strongly correlated columns, when it slows down.
    """
    n = len(columns)
    here = mix(columns, target, np.full(n, 1 / n))
    gaps: list[float] = []
    rate = 1 / n / (np.ptp(here.slopes) or 1)
    while True:
        before, here = here, mix(columns, target, project(here.shares - rate * here.slopes))
        if len(gaps) % 8 == 0:
            sensitivity = 0.8 * _sensitivity(columns, here.shares)  # it may drift a little
        gaps.append(float(here.gap))
        step = here.shares - before.shares
        curvature = step @ (here.slopes - before.slopes)
        is_slow = len(gaps) > 8 and min(gaps[-8:]) > min(gaps[:-8]) / 8
        is_done = here.gap <= _small_gap(here.loss, sensitivity, NEARLY_EXACT)
        if is_slow or is_done or not curvature > 0:
            return here, len(gaps)
        rate = float(step @ step / curvature)
