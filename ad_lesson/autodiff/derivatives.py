"""Functions that take a function and return its derivative, as another function.

The derivative is by the first argument. Any other arguments pass through.
"""

from numbers import Integral
from typing import Any

import numpy as np

from .forward import push_forward
from .reverse import pull_back
from .traced import ONE, Function, Traced, as_operand, plain

MAX_JACOBIAN_ENTRIES = 200_000_000


def derivative(f: Function, order: int = 1) -> Function:
    """The derivative of f, by forward mode.

    At an array, all entries move together: an elementwise f gets its slope at every point.
    """
    if not isinstance(order, (int, Integral)) or order < 0:
        raise ValueError(f"order must be a whole number, 0 or more, but is {order!r}.")
    _check_function(f)
    if order == 0:
        return f
    lower = derivative(f, order - 1)

    def slope(x: Any, /, *args: Any, **kwargs: Any) -> Any:
        return _finish(*push_forward(_of_x(lower, args, kwargs), as_operand(x), ONE))

    return slope


def value_and_gradient(f: Function, mode: str = "reverse") -> Function:
    """f and its gradient from one call. f must return one number."""
    if mode not in ("reverse", "forward"):
        raise ValueError(f"mode must be 'reverse' or 'forward', but is {mode!r}.")
    _check_function(f)

    def both(x: Any, /, *args: Any, **kwargs: Any) -> tuple[Any, Any]:
        g, x = _of_x(f, args, kwargs), as_operand(x)
        if mode == "reverse" or x.size == 0:
            y, back = pull_back(g, x)
            _check_one_number(y)
            slopes = back(ONE)
        else:
            y, first = push_forward(g, x, _unit(x.shape, 0))
            _check_one_number(y)
            slopes = _by_columns(g, x, first)
        return y if isinstance(y, Traced) else float(y), _finish(y, slopes)

    return both


def gradient(f: Function, mode: str = "reverse") -> Function:
    """The partial derivatives of f, in the shape of its input. f must return one number."""
    both = value_and_gradient(f, mode)
    return lambda x, /, *args, **kwargs: both(x, *args, **kwargs)[1]


def jacobian(f: Function) -> Function:
    """Every output's derivative by every input, in the shape (*outputs, *inputs)."""
    _check_function(f)
    return lambda x, /, *args, **kwargs: _table(_of_x(f, args, kwargs), as_operand(x))


def hessian(f: Function) -> Function:
    """The second partial derivatives of f, which must return one number."""
    slopes = gradient(f)
    return lambda x, /, *args, **kwargs: _table(_of_x(slopes, args, kwargs), as_operand(x), True)


def _table(f: Function, x: Any, by_rows: bool = False) -> Any:
    """Forward mode takes a pass for each input, and reverse mode one for each output."""
    if not by_rows:
        y, first = push_forward(f, x, _unit(x.shape, 0))
        by_rows = y.size < x.size
    if by_rows:
        y, back = pull_back(f, x)
    if x.size * y.size > MAX_JACOBIAN_ENTRIES:
        raise ValueError(
            f"{y.size:,} outputs by {x.size:,} inputs is past the limit of "
            f"{MAX_JACOBIAN_ENTRIES:,} entries. For an elementwise function, use derivative."
        )
    if x.size * y.size == 0:
        return np.zeros(y.shape + x.shape)
    if by_rows:
        rows = [back(_unit(y.shape, i)) for i in range(y.size)]
        slopes = np.reshape(np.stack(rows), y.shape + x.shape)
    else:
        slopes = _by_columns(f, x, first)
    return _finish(np.reshape(plain(y), y.shape + (1,) * x.ndim), slopes)


def _of_x(f: Function, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Function:
    return (lambda x: f(x, *args, **kwargs)) if args or kwargs else f


def _unit(shape: tuple[int, ...], i: int) -> Any:
    """The seed for entry i: 1 there, and 0 elsewhere."""
    seed = np.zeros(shape)
    seed.reshape(-1)[i : i + 1] = 1
    return seed[()]


def _by_columns(f: Function, x: Any, first: Any) -> Any:
    others = [push_forward(f, x, _unit(x.shape, i))[1] for i in range(1, x.size)]
    return np.reshape(np.stack([first, *others], axis=-1), first.shape + x.shape)


def _finish(y: Any, slopes: Any) -> Any:
    """Where the function is NaN it has no slope, though 1/x would offer one for log(−1)."""
    if type(y) is np.float64 and type(slopes) is np.float64:
        return float(slopes if y == y else y)
    undefined = np.isnan(plain(y))
    if undefined.any():
        slopes = slopes * np.where(undefined, np.nan, 1.0)
    if isinstance(slopes, Traced):
        return slopes.copy()
    return np.require(slopes, requirements="W") if slopes.ndim else float(slopes)


def _check_function(f: Any) -> None:
    if not callable(f):
        raise TypeError(
            f"Expected a function, but got {f!r:.40}. Write derivative(f)(x), not f(x)."
        )


def _check_one_number(y: Any) -> None:
    if y.ndim:
        raise TypeError(
            f"A gradient needs a function that returns one number, but this one returns shape "
            f"{y.shape}. Sum the result, or use jacobian (derivative, if it acts elementwise)."
        )
