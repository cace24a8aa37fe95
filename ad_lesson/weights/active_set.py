"""Least squares on the simplex, solved exactly by finding out which weights are not 0.

Once that set is known, the weights are the solution of a linear system. So guess the set, solve,
drop the weights that came out negative, admit those that would lower the loss, and repeat.

`columns[j]` is the column of weight j. Every other array has a row for each target, so that one
NumPy call serves them all.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ..checks import EPSILON, Floats
from .success import ROUNDING, TOLERANCE

Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

NEGLIGIBLE = 1e-13  # in the normal equations, this part of the mix is a rounding error
EXACT = 1e-12  # a fit that misses no row by more than this part is exact
QUICK_ERROR = 1e-8  # a quick answer stands if its shares are estimated to be this accurate
BOLD_ROUNDS = 8  # these drop all negative weights at once, which is quick but may go in circles
ROUNDS_PER_WEIGHT = 5  # only rounding can make the method need more
RIDGE = 2e-15  # keeps duplicated columns solvable


class NormalEquations:
    """Quick, but it loses digits if columns are nearly parallel. So it estimates its own error."""

    def __init__(self, columns: Floats) -> None:
        n, rows = columns.shape
        self.columns = columns
        self.lengths = _lengths(columns)
        self.rank = min(n, rows + 1)
        self._whole_system: Floats | None = None

    def solve(self, chosen: Mask, near: Floats, targets: Floats) -> Floats:
        shares = self._solve(chosen, targets @ self.columns.T / self.lengths, total=1)
        parts = np.abs(shares) * self.lengths
        shares[parts < NEGLIGIBLE * parts.sum(axis=1, keepdims=True)] = 0
        totals = shares.sum(axis=1, keepdims=True)
        return shares / np.where(totals > 0, totals, 1)  # huge shares can round their total away

    def slopes(self, shares: Floats, targets: Floats) -> Floats:
        """Towards each column, for each unit of length. One that may be a rounding error is 0.

        They start from the shortest column in use, because its gradient has the least error.
        """
        gradient = (shares @ self.columns - targets) @ self.columns.T
        start = np.where(shares > 0, self.lengths, np.inf).argmin(axis=1, keepdims=True)
        rises = gradient - gradient[np.arange(len(shares))[:, None], start]
        slopes = rises / np.maximum(self.lengths, self.lengths[start])
        return slopes * (np.abs(slopes) > NEGLIGIBLE * (shares @ self.lengths)[:, None])

    def is_accurate(self, shares: Floats, targets: Floats) -> Mask:
        """The error of the shares is that of the slopes, divided by the least curvature."""
        slopes = self.slopes(shares, targets)
        size = shares @ self.lengths + np.sqrt(np.vecdot(targets, targets))
        slope_error = NEGLIGIBLE * size + np.where(shares > 0, np.abs(slopes), -slopes).max(axis=1)
        tied = (shares > 0) | (slopes < TOLERANCE * size[:, None])
        # More weights can only be flatter, so one estimate for them all settles most targets.
        accurate = slope_error * self._flatness(tied.any(axis=0)[None]) <= QUICK_ERROR
        if len(targets) > 1 and not accurate.all():
            accurate |= slope_error * self._flatness(tied) <= QUICK_ERROR
        if not accurate.all():
            # If too many weights are tied, only an exact fit proves that none would do better.
            misses = np.abs(shares @ self.columns - targets)
            is_exact = np.all(misses <= EXACT * (shares @ np.abs(self.columns)), axis=1)
            accurate |= is_exact & (tied.sum(axis=1) > self.rank)
        return accurate

    def _flatness(self, chosen: Mask) -> Floats:
        """1 / the least curvature: a random push moves the answer furthest in that direction."""
        flatness = np.full(len(chosen), np.inf)
        is_unique = chosen.sum(axis=1) <= self.rank
        if is_unique.any():
            response = self._response(chosen[is_unique], _random_push(len(self.columns)))
            flatness[is_unique] = np.abs(response).max(axis=1)
        return flatness

    def _response(self, chosen: Mask, push: Floats) -> Floats:
        """How the chosen shares move when `push` is taken off their slopes."""
        return self._solve(chosen, push, total=0)

    def _solve(self, chosen: Mask, right: Floats, total: float) -> Floats:
        """The unknowns are shares · lengths, and a Lagrange multiplier that holds their total."""
        unknowns = np.ones((len(chosen), len(self.columns) + 1), dtype=bool)
        unknowns[:, :-1] = chosen
        sides = np.full(unknowns.shape, float(total))
        sides[:, :-1] = right
        answers = np.zeros(unknowns.shape)
        for group, which in _stacks(unknowns):
            systems = self._systems(which)
            try:
                answers[group, which] = np.linalg.solve(systems, sides[group, which])
            except np.linalg.LinAlgError:  # rounding has cancelled the ridge
                answers[group, which] = np.linalg.pinv(systems) @ sides[group, which]
        return answers[:, :-1] / self.lengths

    def _systems(self, which: Indices) -> Floats:
        """The equations of these unknowns: cut out of the whole system, once that pays."""
        n = len(self.columns)
        if self._whole_system is None:
            is_wide = n > 2 * self.rank  # most weights are never chosen, and it might not fit
            if is_wide or 2 * which.size < n:
                weights = which[:, :-1, 0]
                return _lagrange_system(self.columns[weights], self.lengths[weights])
            self._whole_system = _lagrange_system(self.columns, self.lengths)
        return self._whole_system.take(which * (n + 1) + which.mT)


@lru_cache(maxsize=1)
def _random_push(n: int) -> Floats:
    return np.random.default_rng(0).normal(size=n)


def _lagrange_system(columns: Floats, lengths: Floats) -> Floats:
    """The normal equations with the sum constraint last, for a table or for a stack of tables."""
    n = lengths.shape[-1]
    scales = 1 / lengths
    system = np.zeros((*lengths.shape[:-1], n + 1, n + 1))
    products = columns @ columns.mT
    products *= scales[..., None]
    np.multiply(products, scales[..., None, :], out=system[..., :n, :n])
    diagonal = np.arange(n)
    system[..., diagonal, diagonal] += RIDGE
    system[..., n, :n] = system[..., :n, n] = scales
    return system


def _stacks(unknowns: Mask) -> list[tuple[Indices, Indices]]:
    """Pairs of targets and their unknowns, each for one call of np.linalg.solve."""
    # The three axes are the systems in a stack, their unknowns, and the targets that share one.
    count, n = unknowns.shape
    if count == 1 or (unknowns == unknowns[0]).all():
        return [(np.arange(count), unknowns[0].nonzero()[0].reshape(1, -1, 1))]
    if 2**n < count:  # few systems are possible, so each serves many targets
        codes = unknowns @ 2.0 ** np.arange(n)
        groups = [np.flatnonzero(codes == code) for code in np.unique(codes)]
        return [(k, unknowns[k[0]].nonzero()[0].reshape(1, -1, 1)) for k in groups]
    sizes = unknowns.sum(axis=1)  # a system for each target, in stacks of one size
    groups = [np.flatnonzero(sizes == size) for size in np.unique(sizes)]
    return [(k[:, None, None], unknowns[k].nonzero()[1].reshape(len(k), -1, 1)) for k in groups]


class QR:
    """Slower, for one target at a time, and as accurate as the data allow."""

    def __init__(self, columns: Floats) -> None:
        self.rank = min(len(columns), columns.shape[1] + 1)
        self.order = np.argsort(-np.abs(columns).max(axis=0))  # large rows first, for accuracy
        self.columns = columns[:, self.order]

    def solve(self, chosen: Mask, near: Floats, targets: Floats) -> Floats:
        """The largest share is 1 less the others, which removes the sum constraint."""
        largest = np.where(chosen, near, -1).argmax()
        others = chosen[0].copy()
        others[largest] = False
        self.origin = self.columns[largest]
        edges = self.columns[others] - self.origin
        lengths = _lengths(edges)
        ridge = EPSILON * np.eye(len(edges))  # keeps duplicated columns solvable
        q, r = np.linalg.qr(np.vstack([edges.T / lengths, ridge]))
        self.basis = q[: len(self.order)]
        shares = np.zeros(len(others))
        shares[others] = np.linalg.solve(r, (targets[0, self.order] - self.origin) @ self.basis)
        shares[others] /= lengths
        shares[largest] = 1 - shares.sum()
        parts = np.abs(shares) * np.linalg.norm(self.columns, axis=1)
        shares[(np.abs(shares) < ROUNDING) & (parts <= ROUNDING * parts.sum())] = 0
        return shares[None]

    def slopes(self, shares: Floats, targets: Floats) -> Floats:
        """At the last solution, the slope towards each column.

        Only the part of a column that the chosen ones cannot make counts. Leaving the rest out
        keeps its rounding errors out too, and measures the slope for each unit of that part.
        """
        edges = np.vstack([self.columns, targets[:, self.order]]) - self.origin
        outside = edges - edges @ self.basis @ self.basis.T
        outside -= outside @ self.basis @ self.basis.T  # the second pass removes the first's errors
        lengths = np.linalg.norm(outside, axis=1)
        is_new = lengths > ROUNDING * np.linalg.norm(edges, axis=1)
        return -outside[-1:] @ outside[:-1].T / np.where(is_new, lengths, np.inf)[:-1] * is_new[-1]


def best_shares(
    solver: NormalEquations | QR, targets: Floats, guess: Floats, bold_rounds: int = BOLD_ROUNDS
) -> tuple[Floats, Indices]:
    """The shares that bring the mix nearest to each target, and the rounds that they took."""
    shares = guess.copy()
    chosen = guess > 0
    bold_rounds = min(bold_rounds, solver.rank // 4)  # among few weights, they save nothing
    rounds = np.zeros(len(targets), dtype=np.intp)
    stalls = np.zeros(len(targets), dtype=np.intp)
    left = np.arange(len(targets))
    for done in range(bold_rounds + ROUNDS_PER_WEIGHT * solver.rank):
        old = shares[left]
        new = _walk(solver, targets[left], old.copy(), chosen, is_bold=done < bold_rounds)
        shares[left] = new
        rounds[left] = done + 1
        slopes = np.where(new > 0, 0, solver.slopes(new, targets[left]))
        # Weights that enter together may push each other out. One alone fails only by rounding.
        is_same = (done > bold_rounds) & np.all((new > 0) == (old > 0), axis=1)
        stalls[left] = np.where(is_same, stalls[left] + 1, 0)
        goes_on = (slopes < 0).any(axis=1) & (stalls[left] < 2)
        if not goes_on.any():
            break
        left = left[goes_on]
        chosen = _widened(new[goes_on] > 0, slopes[goes_on], solver.rank, stalls[left] > 0)
    return shares, rounds


def _widened(in_use: Mask, slopes: Floats, rank: int, only_one: Mask) -> Mask:
    """The weights in use, and the unused ones with the steepest slopes downhill."""
    # More weights than the rank would make the system singular, and nearly as many, unstable.
    room = (rank - in_use.sum(axis=1, keepdims=True)) // 2 + 1
    room[only_one] = 1
    places = slopes.argsort(axis=1).argsort(axis=1)
    return in_use | (slopes < 0) & (places < room)


def _walk(
    solver: NormalEquations | QR, targets: Floats, shares: Floats, chosen: Mask, is_bold: bool
) -> Floats:
    """Walk towards the solution, and drop a weight as it reaches 0 (Lawson and Hanson's rule)."""
    values = solver.solve(chosen, shares, targets)
    while (k := np.flatnonzero((values < 0).any(axis=1))).size:
        now = shares[k]
        falling = values[k] < 0
        fractions = np.divide(now, now - values[k], out=np.ones_like(now), where=falling)
        first = fractions.min(axis=1, keepdims=True)
        is_later = fractions > first  # never true of a NaN, so every pass drops a weight
        chosen[k] &= ~falling if is_bold else ~falling | is_later
        shares[k] = np.maximum(now + first * (values[k] - now), 0) * chosen[k]
        values[k] = solver.solve(chosen[k], shares[k], targets[k])
    return values


def _lengths(columns: Floats) -> Floats:
    """Lengths to divide by: one that is 0 counts as the shortest of the others."""
    lengths = np.sqrt(np.einsum("ij,ij->i", columns, columns))
    return np.maximum(lengths, lengths[lengths > 0].min()) if lengths.any() else lengths + 1
