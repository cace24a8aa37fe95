"""Minimise a smooth loss over weights with a fixed total, and prove it by the gap: lesson 07."""

from collections.abc import Callable
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from ..checks import finite_vector, weight_array
from .loss import Loss, Point
from .result import SimplexResult, labels_of
from .search import Outcome, Progress, search
from .success import Status


def minimize_on_simplex(
    fun: Callable[..., ArrayLike],
    x0: ArrayLike,
    args: object = (),
    *,
    jac: Callable[..., ArrayLike] | None = None,
    maxiter: int = 20_000,
    callback: Callable[[SimplexResult], object] | None = None,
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
    labels = labels_of(x0)

    def result(outcome: Outcome) -> SimplexResult:
        status, here = outcome
        x = loss.total * here.shares
        steps = progress.steps
        message = status.value.format(gap=here.gap, steps=steps)
        return SimplexResult(x, here.value, here.gap, status.is_success, message, steps, labels)

    def report(here: Point) -> None:
        if callback is not None:
            callback(result(Outcome(Status.RUNNING, here)))

    # Trial steps may land where the loss is infinite. They are turned down, so no warning is due.
    with np.errstate(all="ignore"):
        start = loss.at(weights / loss.total)
        if not np.isfinite(start.value):
            raise ValueError(
                f"The loss at x0 is {start.value}. Start where it is finite, such as at "
                "weights that are all positive, and check the data for NaN."
            )
        progress = Progress(start, int(maxiter), report)
        return result(search(loss, start, progress))
