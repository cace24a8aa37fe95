"""Least squares on the simplex, solved exactly by finding out which weights are not 0.

Once that set is known, the weights are the solution of a linear system. So guess the set, solve,
drop the weights that came out negative, admit those that would lower the loss, and repeat.

Both methods here look for the shares that bring `shares @ columns` nearest to `target`, where
`columns[j]` is the column of weight j. They return the shares and the number of rounds.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ..checks import EPSILON, Floats

Indices = NDArray[np.intp]
Solver = Callable[[Indices], Floats]  # the best values for these weights, of either sign
NEGLIGIBLE = 1e-13  # a part of the mix this small is a rounding error


def by_normal_equations(
    columns: Floats, target: Floats, guess: Floats | None = None
) -> tuple[Floats, int]:
    """Quick, but it loses digits if the columns are nearly parallel. Each round lowers the loss."""
    n, rank = len(columns), min(len(columns), len(target) + 1)
    squares, products = np.einsum("ij,ij->i", columns, columns), columns @ target
    lengths = safe_roots(squares)
    solve = _normal_equations(columns, lengths, products)
    distances = np.sqrt(np.abs(squares - 2 * products + target @ target)) + 1e-7 * lengths
    if guess is not None:
        likely = np.argsort(-guess)[: min(np.count_nonzero(guess), rank)]
    elif n > rank:  # too many to solve for, so begin with those nearest to the target
        likely = distances.argsort()[: rank // 2 + 1]
    else:
        likely = np.arange(n)
    shares = _drop_all_negative(n, likely, solve)
    residuals, batch, rounds = shares @ columns - target, n, 1
    while residuals @ residuals > 1e-24 * (shares @ lengths) ** 2:  # else the fit is exact
        slopes, in_use = columns @ residuals, shares.nonzero()[0]
        slopes = (slopes - shares @ slopes) / distances
        slopes[in_use] = 0
        downhill = np.count_nonzero(slopes < 0)
        if downhill == 0:
            break
        # More weights than the rank would make the system singular, and nearly as many, unstable.
        room = n if n == rank else (rank - len(in_use)) // 2 + 1
        entering = slopes.argsort()[: max(1, min(batch, downhill, room))]
        chosen = np.concatenate([in_use, entering])
        trial = _drop_all_negative(n, chosen, solve) if batch > 1 else _walk(shares, chosen, solve)
        trial_residuals, rounds = trial @ columns - target, rounds + 1
        # This is the change in the loss. Subtracting two large losses would lose it.
        if (trial_residuals - residuals) @ (trial_residuals + residuals) < 0:
            shares, residuals, batch = trial, trial_residuals, 2 * batch
        elif batch > 1:
            batch = max(1, len(entering) // 4)
        else:
            break  # a walk can fail only by rounding
    shares[shares * lengths < NEGLIGIBLE * (shares @ lengths)] = 0
    return shares / shares.sum(), rounds


def safe_roots(squares: Floats) -> Floats:
    """Lengths to divide by: one that is 0 counts as the shortest of the others."""
    if not squares.any():
        return squares + 1
    return np.sqrt(np.maximum(squares, squares[squares > 0].min()))


def lagrange_system(columns: Floats, lengths: Floats) -> Floats:
    """The normal equations for lengths · shares, with the sum constraint as the last of them."""
    n = len(columns)
    system = np.zeros((n + 1, n + 1))
    inverse = 1 / lengths
    system[:n, :n] = columns @ columns.T * inverse * inverse[:, None]
    system.flat[: -1 : n + 2] += 2e-15  # keeps duplicated columns solvable
    system[n, :n] = system[:n, n] = inverse
    return system


def _normal_equations(columns: Floats, lengths: Floats, products: Floats) -> Solver:
    n, right = len(columns), np.append(products / lengths, 1)
    last = np.array([n])
    is_wide = n > max(2 * columns.shape[1], 100)  # then most weights will never be chosen
    whole = None if is_wide else lagrange_system(columns, lengths)

    def solve(chosen: Indices) -> Floats:
        unknowns, units = np.concatenate([chosen, last]), lengths[chosen]
        if whole is None:
            system = lagrange_system(columns[chosen], units)
        else:
            system = whole.take(unknowns, 0).take(unknowns, 1)
        return np.linalg.solve(system, right[unknowns])[:-1] / units

    return solve


def by_qr(
    columns: Floats, target: Floats, guess: Floats, most_rounds: float = np.inf
) -> tuple[Floats, int]:
    """Slower, and as accurate as the data allow. It never compares two values of the loss."""
    order = np.argsort(-np.abs(columns).max(axis=0))  # QR is most accurate with large rows first
    columns, target = columns[:, order], target[order]
    shares, chosen = guess, guess.nonzero()[0]
    seen: set[bytes] = set()
    while True:
        # The largest share is 1 less the others, which removes the sum constraint.
        face = _Face(columns, target, shares)
        shares = _walk(shares, chosen, face.solve)
        in_use, slopes = shares.nonzero()[0], face.slopes()
        slopes[in_use] = 0
        downhill = np.count_nonzero(slopes < 0)
        # Only rounding can lead back to the same set.
        if downhill == 0 or in_use.tobytes() in seen or len(seen) + 1 >= most_rounds:
            break
        seen.add(in_use.tobytes())
        room = max(1, (len(target) + 1 - len(in_use)) // 2)
        entering = slopes.argsort()[: min(downhill, room, len(in_use))]
        chosen = np.concatenate([in_use, entering])
    parts = shares * np.linalg.norm(columns, axis=1)
    shares[(shares < 4 * EPSILON) & (parts <= 4 * EPSILON * parts.sum())] = 0  # rounding errors
    return shares / shares.sum(), len(seen) + 1


class _Face:
    """Least squares among chosen shares, of which the largest is written as 1 less the others."""

    def __init__(self, columns: Floats, target: Floats, shares: Floats) -> None:
        self.columns, self.target, self.shares = columns, target, shares

    def solve(self, chosen: Indices) -> Floats:
        largest = self.shares[chosen].argmax()
        self.origin = self.columns[chosen[largest]]
        edges = self.columns[np.delete(chosen, largest)] - self.origin
        lengths = safe_roots(np.vecdot(edges, edges))
        ridge = EPSILON * np.eye(len(edges))  # keeps duplicated columns solvable
        q, r = np.linalg.qr(np.vstack([edges.T / lengths, ridge]))
        self.basis = q[: len(self.target)]
        values = np.linalg.solve(r, (self.target - self.origin) @ self.basis) / lengths
        return np.insert(values, largest, 1 - values.sum())

    def slopes(self) -> Floats:
        """At the last solution, the slope towards each column.

        Only the part of a column that sticks out of the face counts. Leaving the rest out keeps
        its rounding errors out too, and measures the slope for each unit of that part.
        """
        edges = np.vstack([self.columns, self.target]) - self.origin
        outside = edges - edges @ self.basis @ self.basis.T
        outside -= outside @ self.basis @ self.basis.T  # the second pass removes the first's errors
        lengths = np.linalg.norm(outside, axis=1)
        is_new = lengths > 4 * EPSILON * np.linalg.norm(edges, axis=1)
        slopes = -outside[:-1] @ outside[-1] / np.where(is_new, lengths, np.inf)[:-1]
        return slopes * (lengths[-1] > 4 * EPSILON * np.linalg.norm(edges[-1]))


def _drop_all_negative(n: int, chosen: Indices, solve: Solver) -> Floats:
    """Drop all the negative weights at once. This usually lowers the loss, but may not."""
    values = solve(chosen)
    while np.count_nonzero(positive := values > 0) < len(values):
        chosen = chosen[positive]
        values = solve(chosen)
    u = np.zeros(n)
    u[chosen] = values
    return u


def _walk(u: Floats, chosen: Indices, solve: Solver) -> Floats:
    """Walk towards the solution, and drop a weight as it reaches 0 (Lawson and Hanson's rule)."""
    u = u.copy()
    values = solve(chosen)
    while (falling := np.flatnonzero(values < 0)).size:
        now = u[chosen]
        fractions = now[falling] / (now[falling] - values[falling])
        u[chosen] = np.maximum(now + fractions.min() * (values - now), 0)
        first = falling[fractions == fractions.min()]
        u[chosen[first]] = 0
        chosen = np.delete(chosen, first)
        values = solve(chosen)
    u[chosen] = values
    return u
