"""Least squares on the simplex, solved exactly by finding out which weights are not 0.

Once that set is known, the weights are the solution of a linear system. So guess the set, solve,
drop the weights that came out negative, admit those that would lower the loss, and repeat.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..checks import Floats

Indices = NDArray[np.intp]
Solver = Callable[[Indices], Any]


def shortest_mixes(errors: Floats, guess: Floats | None = None) -> Iterator[tuple[Floats, int]]:
    """The weights p, summing to 1, that make `p @ errors` shortest, and the rounds it took.

    The first answer is quick, but loses digits when rows are nearly parallel. The second, for
    whoever asks for it, carries on from there with slower and more accurate arithmetic.
    """
    lengths = np.sqrt(np.einsum("ij,ij->i", errors, errors))
    u = np.zeros(len(errors))
    if lengths.min() == 0:
        u[lengths.argmin()] = 1
        yield u, 0
        return
    # Minimise |u @ errors|² + c²(Σu − 1)² over u ≥ 0, and u/Σu is the answer whatever c is.
    # That removes the sum constraint. Rows of equal length then remove the units.
    rows = np.empty_like(errors, shape=(len(errors), errors.shape[1] + 1))
    np.divide(errors, lengths[:, None], out=rows[:, :-1])
    rows[:, -1] = lengths.min() / lengths
    solve = _by_normal_equations(rows)
    if guess is not None:
        likely = np.argsort(-guess)[: min(np.count_nonzero(guess), *errors.shape)]
        u = _drop_boldly(len(u), likely, solve)
    u, rounds = _improve(rows, u, solve)
    yield u / lengths / np.sum(u / lengths), rounds
    solve = partial(_by_qr, rows)
    u, rounds = _improve(rows, _drop_carefully(u, u.nonzero()[0], solve), solve)
    yield u / lengths / np.sum(u / lengths), rounds


def _improve(rows: Floats, u: Floats, solve: Solver) -> tuple[Floats, int]:
    """Bring u @ rows as near to (0, …, 0, 1) as u ≥ 0 allows. Every round lowers the loss."""
    n, rank = len(rows), min(rows.shape)
    miss = _miss(rows, u)
    batch, rounds = n if n == rank else rank // 2 + 1, 0
    while miss @ miss > 1e-29:
        pull = rows @ miss
        active = u.nonzero()[0]
        pull[active] = 0
        wanting = np.count_nonzero(pull > 0)
        if wanting == 0:
            break
        # More rows than the rank would make the linear system singular, and nearly as many, wild.
        room = n if n == rank else (rank - len(active)) // 2 + 1
        entering = np.argsort(-pull)[: max(1, min(batch, wanting, room))]
        chosen = np.concatenate([active, entering])
        trial = _drop_boldly(n, chosen, solve) if batch > 1 else _drop_carefully(u, chosen, solve)
        trial_miss = _miss(rows, trial)
        rounds += 1
        if trial_miss @ trial_miss < miss @ miss:
            u, miss, batch = trial, trial_miss, 2 * batch
        elif batch > 1:
            batch = max(1, len(entering) // 4)
        else:
            break  # a careful round can fail only by rounding
    return u, rounds


def _miss(rows: Floats, u: Floats) -> Floats:
    miss = -u @ rows
    miss[-1] += 1
    return miss


def _drop_boldly(n: int, chosen: Indices, solve: Solver) -> Floats:
    """Drop all the negative weights at once. This usually lowers the loss, but may not."""
    values = solve(chosen)
    while not (positive := values > 0).all():
        chosen = chosen[positive]
        values = solve(chosen)
    u = np.zeros(n)
    u[chosen] = values
    return u


def _drop_carefully(u: Floats, chosen: Indices, solve: Solver) -> Floats:
    """Walk towards the solution, and drop a weight as it reaches 0 (Lawson and Hanson's rule)."""
    u = u.copy()
    values = solve(chosen)
    while (falling := np.flatnonzero(values < 0)).size:
        now = u[chosen]
        reach = now[falling] / (now[falling] - values[falling])
        u[chosen] = np.maximum(now + reach.min() * (values - now), 0)
        first = falling[reach.argmin()]
        u[chosen[first]] = 0
        chosen = np.delete(chosen, first)
        values = solve(chosen)
    u[chosen] = values
    return u


def _by_normal_equations(rows: Floats) -> Solver:
    def products(some: Floats) -> Floats:
        table = some @ some.T
        table.flat[:: len(table) + 1] += 2e-15  # keeps duplicated rows solvable
        return table

    target = rows[:, -1]
    if len(rows) > max(2 * rows.shape[1], 100):  # most rows will never be chosen
        return lambda chosen: np.linalg.solve(products(rows[chosen]), target[chosen])
    table = products(rows)
    return lambda chosen: np.linalg.solve(table.take(chosen, 0).take(chosen, 1), target[chosen])


def _by_qr(rows: Floats, chosen: Indices) -> Any:
    k, length = len(chosen), rows.shape[1]
    system = np.zeros((length + k, k + 1))
    system[:length, :k], system[length - 1, k] = rows[chosen].T, 1
    np.fill_diagonal(system[length:], 1e-15)  # keeps duplicated rows solvable
    triangle: Any = np.linalg.qr(system, mode="r")
    return np.linalg.solve(triangle[:k, :k], triangle[:k, k])
