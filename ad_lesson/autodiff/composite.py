"""Functions written in terms of the others, which gives them their derivatives."""

from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from .linear import rule_for, spread
from .traced import Function, Traced, as_operand, plain


@rule_for(np.mean)
def mean(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    total = a.sum(axis, keepdims=keepdims)
    return total / (a.size / max(total.size, 1))


@rule_for(np.var)
def var(a: Any, axis: Any = None, *, ddof: int = 0, keepdims: bool = False) -> Any:
    squares = np.sum((a - mean(a, axis, keepdims=True)) ** 2, axis, keepdims=keepdims)
    return squares / (a.size / squares.size - ddof)


@rule_for(np.std)
def std(a: Any, axis: Any = None, *, ddof: int = 0, keepdims: bool = False) -> Any:
    return np.sqrt(var(a, axis, ddof=ddof, keepdims=keepdims))


@rule_for(np.max, np.amax)
def max_(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    return _extreme(np.max, a, axis, keepdims)


@rule_for(np.min, np.amin)
def min_(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    return _extreme(np.min, a, axis, keepdims)


def _extreme(pick: Function, a: Any, axis: Any, keepdims: bool) -> Any:
    """The slope is the mean slope of the entries that tie for the win."""
    shape, wins = a.shape, plain(a) == pick(plain(a), axis, keepdims=True)
    ties = wins.sum(axis, keepdims=keepdims)
    return a.mode.linear(
        pick(a.value, axis, keepdims=keepdims),
        lambda slope: np.where(wins, slope, 0.0).sum(axis, keepdims=keepdims) / ties,
        lambda g, _: np.where(wins, spread(g / ties, shape, axis), 0.0),
        a,
    )


@rule_for(np.clip)
def clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    low, high = min if a_min is None else a_min, max if a_max is None else a_max
    return np.minimum(a if low is None else np.maximum(a, low), np.inf if high is None else high)


@rule_for(np.cumprod)
def cumprod(a: Any, axis: int | None = None) -> Any:
    if axis is None:
        a, axis = a.reshape(-1), 0
    x = a.value
    if not isinstance(x, Traced) and x.size:
        y = np.cumprod(x, axis)
        if np.abs(y).min() > 1e-75 and np.abs(y).max() < 1e75:
            # Relative changes add up along a product. This divides by x, so not near 0.
            return a.mode.linear(
                y,
                lambda slope: y * np.cumsum(slope / x, axis),
                lambda g, _: np.flip(np.cumsum(np.flip(g * y, axis), axis), axis) / x,
                a,
            )
    return np.swapaxes(_running_product(np.swapaxes(a, 0, axis)), 0, axis)


def _running_product(x: Any) -> Any:
    """cumprod along axis 0 by multiplication alone: pair up neighbours, and solve the half."""
    n = len(x)
    if n < 2:
        return +x
    odd = _running_product(x[: n - 1 : 2] * x[1::2])  # results 1, 3, 5, …
    even = np.concatenate([x[:1], odd[: (n - 1) // 2] * x[2::2]])  # results 0, 2, 4, …
    woven = np.stack([even[: n // 2], odd], axis=1).reshape(n - n % 2, *x.shape[1:])
    return np.concatenate([woven, even[n // 2 :]])


@rule_for(np.prod)
def prod(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    if a.size == 0:
        return np.prod(plain(a), axis, keepdims=keepdims)
    if axis is None and not keepdims:
        return cumprod(a)[-1]
    axes = normalize_axis_tuple(range(a.ndim) if axis is None else axis, a.ndim)
    for i in axes:
        a = cumprod(a, i)[(*(slice(None),) * i, slice(-1, None))]
    return a if keepdims else np.squeeze(a, axes)


@rule_for(np.linalg.norm)
def norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    is_matrix = (x.ndim if axis is None else np.size(axis)) > 1
    if ord is None or ord == ("fro" if is_matrix else 2):
        ord = 2
    elif is_matrix or isinstance(ord, str) or ord == 0:
        raise TypeError(f"This norm (ord={ord!r}) has no rule. Write it with np.abs and np.sum.")
    if ord in (np.inf, -np.inf):
        return (np.max if ord > 0 else np.min)(abs(x), axis, keepdims=keepdims)
    if ord == 1:
        return np.sum(abs(x), axis, keepdims=keepdims)
    # Work in units of the largest entry, so that no power overflows or underflows.
    largest = np.max(np.abs(plain(x)), axis, keepdims=True, initial=np.finfo(float).tiny)
    scaled = x / largest
    total = np.sum((scaled if ord % 2 == 0 else abs(scaled)) ** ord, axis, keepdims=keepdims)
    return total ** (1 / ord) * largest.reshape(total.shape)


@rule_for(np.dot)
def dot(a: Any, b: Any) -> Any:
    a, b = as_operand(a), as_operand(b)
    if a.ndim == 0 or b.ndim == 0:
        return a * b
    if b.ndim <= 2:
        return a @ b
    columns = np.moveaxis(b, -2, 0)
    return (a @ columns.reshape(len(columns), -1)).reshape(a.shape[:-1] + columns.shape[1:])


@rule_for(np.outer)
def outer(a: Any, b: Any) -> Any:
    return as_operand(a).reshape(-1, 1) * as_operand(b).reshape(-1)


@rule_for(np.diff)
def diff(a: Any, n: int = 1, axis: int = -1) -> Any:
    before = (slice(None),) * normalize_axis_index(axis, a.ndim)
    for _ in range(n):
        a = a[(*before, slice(1, None))] - a[(*before, slice(-1))]
    return a


@rule_for(np.flip)
def flip(m: Any, axis: Any = None) -> Any:
    axes = normalize_axis_tuple(range(m.ndim) if axis is None else axis, m.ndim)
    return m[tuple(slice(None, None, -1 if i in axes else 1) for i in range(m.ndim))]


@rule_for(np.swapaxes)
def swapaxes(a: Any, axis1: int, axis2: int) -> Any:
    order = list(range(a.ndim))
    order[axis1], order[axis2] = order[axis2], order[axis1]
    return a.transpose(order)


@rule_for(np.moveaxis)
def moveaxis(a: Any, source: Any, destination: Any) -> Any:
    # An empty array whose axis i has length i shows where NumPy sends each axis.
    return a.transpose(np.moveaxis(np.empty(range(a.ndim)), source, destination).shape)


@rule_for(np.hstack)
def hstack(tup: Any) -> Any:
    parts = [np.atleast_1d(as_operand(part)) for part in tup]
    return np.concatenate(parts, axis=0 if parts[0].ndim == 1 else 1)


@rule_for(np.vstack)
def vstack(tup: Any) -> Any:
    return np.concatenate([np.atleast_2d(as_operand(part)) for part in tup])


@rule_for(np.append)
def append(arr: Any, values: Any, axis: int | None = None) -> Any:
    return np.concatenate([as_operand(arr), as_operand(values)], axis)


def _reshaping(function: Function) -> Function:
    return lambda a, *args, **kwargs: a.reshape(function(plain(a), *args, **kwargs).shape)


for _function in (np.squeeze, np.expand_dims):
    rule_for(_function)(_reshaping(_function))
rule_for(np.atleast_1d)(lambda a: a if a.ndim else a.reshape(1))
rule_for(np.atleast_2d)(lambda a: a if a.ndim > 1 else a.reshape(1, -1))
rule_for(np.ravel)(lambda a: a.reshape(-1))
rule_for(np.copy)(lambda a: a.copy())
