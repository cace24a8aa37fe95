"""The active-set method for many targets at once: each NumPy call serves all of them."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ..checks import Floats
from .active_set import NEGLIGIBLE, Indices, lagrange_system, safe_roots
from .squared_error import Mix, is_clearly_solved, mix


def in_batches(
    columns: Floats, targets: Floats
) -> Iterator[tuple[slice, Mix, Indices, NDArray[np.bool_]]]:
    """For each batch of targets: the best mixes, their rounds, and which are clearly solved."""
    size = max(1, 500_000 // (min(columns.shape) ** 2 + sum(columns.shape)))  # bounds the memory
    for start in range(0, len(targets), size):
        batch = slice(start, start + size)
        shares, rounds = _by_shared_system(columns, targets[batch])
        found = mix(columns, targets[batch], shares)
        yield batch, found, rounds, is_clearly_solved(columns, found)


def _by_shared_system(columns: Floats, targets: Floats) -> tuple[Floats, Indices]:
    """A row of shares for each row of `targets`, and the rounds that each took.

    Inside, the arrays have a column for each target, which makes sums over the weights quicker.
    """
    n, count = len(columns), len(targets)
    # In the variables u = lengths · shares, all the columns have the same unit.
    lengths = safe_roots(np.vecdot(columns, columns))[:, None]
    system, products = lagrange_system(columns, lengths[:, 0]), columns @ targets.T / lengths
    if n <= columns.shape[1] + 1:
        chosen = np.ones((n, count), dtype=bool)
    else:  # the columns cannot all be independent, so start from the nearest one
        distances = (system.diagonal()[:n, None] * lengths - 2 * products) * lengths
        chosen = np.arange(n)[:, None] == distances.argmin(axis=0)
    shares, rounds = np.empty((count, n)), np.zeros(count, dtype=np.intp)
    u, left = np.zeros((n, count)), np.arange(count)
    for _ in range(20 + 5 * min(columns.shape)):  # only rounding can keep a target going longer
        answers = _solve(system, products, chosen)
        values = answers[:n]
        # Walk towards the solution until a weight reaches 0. From u = 0, that drops all negatives.
        falling = values < 0
        fractions = np.divide(u, u - values, out=np.ones_like(u), where=falling)
        fraction = fractions.min(axis=0)
        chosen &= ~(falling & (fractions == fraction))
        u = np.maximum(u + fraction * (values - u), 0) * chosen
        # Where nothing was in the way, admit the weight with the steepest slope downhill.
        slopes = (system[:n] @ answers - products) * ~chosen
        arrived = ~falling.any(axis=0)
        admits = arrived & (slopes.min(axis=0) < -NEGLIGIBLE * values.sum(axis=0))
        chosen[slopes[:, admits].argmin(axis=0), admits] = True
        kept = u > NEGLIGIBLE * u.sum(axis=0)
        shares[left], rounds[left] = (kept * u / lengths).T, rounds[left] + 1
        unfinished = admits | ~arrived
        if not unfinished.any():
            break
        left, u, chosen, products = (
            a.compress(unfinished, -1) for a in (left, u, chosen, products)
        )
    return shares / shares.sum(axis=1, keepdims=True), rounds


def _solve(system: Floats, products: Floats, chosen: NDArray[np.bool_]) -> Floats:
    """For each target, the best values of its chosen weights, and last the Lagrange multiplier."""
    n, count = chosen.shape
    right = np.vstack([products, np.ones(count)])
    unknowns = np.vstack([chosen, np.ones(count, dtype=bool)])
    answers = np.zeros_like(right)
    if 2**n < count or chosen.all():  # few sets of weights: one solve for all targets with a set
        sets = 2.0 ** np.arange(n) @ chosen
        for key in np.unique(sets):
            group = np.flatnonzero(sets == key)
            which = np.flatnonzero(unknowns[:, group[0]])[:, None]
            answers[which, group] = np.linalg.solve(system[which, which.T], right[which, group])
    else:  # NumPy solves a stack of different systems in one call, if they are of one size
        sizes = unknowns.sum(axis=0)
        for size in np.unique(sizes):
            group = np.flatnonzero(sizes == size)[:, None, None]
            which = unknowns.T[group.ravel()].nonzero()[1].reshape(-1, size, 1)
            answers[which, group] = np.linalg.solve(system[which, which.mT], right[which, group])
    return answers
