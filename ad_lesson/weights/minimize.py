"""Minimise a smooth loss over weights with a fixed total, and prove it by the gap: lesson 07."""

from collections.abc import Callable
from itertools import islice
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from ..checks import finite_vector, weight_array
from .loss import Loss
from .result import SimplexResult, labels_of
from .search import Search
from .success import SOLVED

Callback = Callable[[SimplexResult], object]

OUT_OF_STEPS = (
    "Not solved: the gap is still {gap:.3g} after maxiter={steps} steps. "
    "Raise maxiter, or start again from this result's .x."
)
INTERRUPTED = "Not solved: the callback ended the run, with a gap of {gap:.3g}."


def minimize_on_simplex(
    fun: Callable[..., ArrayLike],
    x0: ArrayLike,
    args: object = (),
    *,
    jac: Callable[..., ArrayLike] | None = None,
    maxiter: int = 20_000,
    callback: Callback | None = None,
) -> SimplexResult:
    """The weights x ≥ 0, with the same total as x0, that make `fun(x, *args)` smallest.

    `jac(x, *args)` is the gradient; without it, reverse mode finds one. `callback` is given the
    result so far after every step, and may raise StopIteration to end the run.
    """
    weights = weight_array(finite_vector(x0, "x0"), "x0")
    if not isinstance(maxiter, Integral) or maxiter < 0:
        raise ValueError(f"maxiter must be a whole number, 0 or more, but is {maxiter!r}.")
    if not callable(fun) or not (jac is None or callable(jac)):
        raise TypeError("fun and jac must be functions of the weights: pass fun, not fun(x0).")
    extra = args if isinstance(args, tuple) else (args,)  # as in SciPy
    gradient = None if jac is None else lambda x: jac(x, *extra)
    loss = Loss(lambda x: fun(x, *extra), gradient, weights)
    # Trial steps may land where the loss is infinite. They are turned down, so no warning is due.
    with np.errstate(all="ignore"):
        start = loss.at(weights / loss.total)
        if not np.isfinite(start.value):
            raise ValueError(
                f"The loss at x0 is {start.value}. Start where it is finite, such as at "
                "weights that are all positive, and check the data for NaN."
            )
        return _run(Search(loss, start), int(maxiter), callback, labels_of(x0))


def _run(
    search: Search, maxiter: int, callback: Callback | None, labels: list[str] | None
) -> SimplexResult:
    def result(message: str) -> SimplexResult:
        x, here = search.loss.total * search.here.shares, search.here
        message = message.format(gap=here.gap, steps=steps)
        return SimplexResult(x, here.value, here.gap, message == SOLVED, message, steps, labels)

    steps = 0
    for _ in islice(search.steps(), maxiter):
        steps += 1
        try:
            if callback is not None:
                callback(result("Running."))
        except StopIteration:
            search.stop(INTERRUPTED)
            return result(search.verdict)
    if steps == maxiter:
        search.stop(OUT_OF_STEPS)
    return result(search.verdict)
