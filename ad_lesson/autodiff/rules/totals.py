"""Sums, products, extremes and norms along an axis."""

import math
from operator import methodcaller

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from ..dispatch import RULES, Axes, Function, Shape, Value, refuse, rule_for
from ..mode import Linear
from ..traced import Traced, partner, plain


def spread(adjoint: Value, shape: Shape, axis: Axes) -> Value:
    """The way back through a sum: every term gets the adjoint of the total."""
    if axis is not None and shape:
        axes = normalize_axis_tuple(axis, len(shape))
        adjoint = adjoint.reshape([1 if i in axes else length for i, length in enumerate(shape)])
    if isinstance(adjoint, Traced) or math.prod(shape) > 10_000:
        return np.broadcast_to(adjoint, shape)
    terms = np.empty(shape)  # for few entries, this is faster than a view
    terms[...] = adjoint
    return terms[()]


@rule_for(np.sum)
def sum_(a: Traced, axis: Axes = None, *, keepdims: bool = False) -> Traced:
    shape = a.value.shape
    add_up = methodcaller("sum", axis, keepdims=keepdims)
    return a.mode.chain(add_up(a.value), (a, Linear(add_up, lambda g: spread(g, shape, axis))))


@rule_for(np.cumsum)
def cumsum(a: Traced, axis: int | None = None) -> Traced:
    if axis is None or not a.ndim:
        a = a.reshape(-1)
        axis = 0
    local = Linear(lambda t: t.cumsum(axis), lambda g: _cumsum_from_the_end(g, axis))
    return a.mode.chain(a.value.cumsum(axis), (a, local))


def _cumsum_from_the_end(values: Value, axis: int) -> Value:
    return np.flip(np.flip(values, axis).cumsum(axis), axis)


def extreme(pick: Function) -> Function:
    """The slope of a maximum is the mean slope of the entries that tie for it."""

    def rule(a: Traced, axis: Axes = None, *, keepdims: bool = False) -> Traced:
        shape = a.shape
        wins = plain(a) == pick(plain(a), axis, keepdims=True)
        ties = wins.sum(axis, keepdims=keepdims)
        local = Linear(
            jvp=lambda t: np.where(wins, t, 0.0).sum(axis, keepdims=keepdims) / ties,
            vjp=lambda g: np.where(wins, spread(g / ties, shape, axis), 0.0),
        )
        return a.mode.chain(pick(a.value, axis, keepdims=keepdims), (a, local))

    return rule


def running_extreme(accumulate: Function) -> Function:
    """Each result is the entry that set the record, most recently."""

    def rule(array: Traced, axis: int = 0) -> Value:
        x = np.moveaxis(plain(array), axis, -1)
        is_record = (x == accumulate(x, -1)) | np.isnan(x)
        holders = np.maximum.accumulate(is_record * np.arange(x.shape[-1]), -1)
        return np.take_along_axis(array, np.moveaxis(holders, -1, axis), axis)

    return rule


@rule_for(np.clip)
def clip(
    a: Value, a_min: Value = None, a_max: Value = None, *, min: Value = None, max: Value = None
) -> Value:
    low = min if a_min is None else a_min
    high = max if a_max is None else a_max
    return np.minimum(a if low is None else np.maximum(a, low), np.inf if high is None else high)


@rule_for(np.cumprod)
def cumprod(a: Traced, axis: int | None = None) -> Value:
    if axis is None or not a.ndim:
        a = a.reshape(-1)
        axis = 0
    x = a.value
    if not isinstance(x, Traced) and x.size:
        y = np.cumprod(x, axis)
        if np.abs(y).min() > 1e-75 and np.abs(y).max() < 1e75:
            # Relative changes add up along a product. This divides by x, so not near 0.
            local = Linear(
                jvp=lambda t: y * np.cumsum(t / x, axis),
                vjp=lambda g: _cumsum_from_the_end(g * y, axis) / x,
            )
            return a.mode.chain(y, (a, local))
    # By multiplication alone. Each round doubles the number of factors that an entry holds.
    products = +a.swapaxes(0, axis)
    held = 1
    while held < len(products):
        products = np.concatenate([products[:held], products[held:] * products[:-held]])
        held *= 2
    return products.swapaxes(0, axis)


@rule_for(np.prod)
def prod(a: Traced, axis: Axes = None, *, keepdims: bool = False) -> Value:
    if a.size == 0:
        return np.prod(plain(a), axis, keepdims=keepdims)
    if not a.ndim or (axis is None and not keepdims):
        return cumprod(a)[-1]
    axes = normalize_axis_tuple(range(a.ndim) if axis is None else axis, a.ndim)
    for i in axes:
        a = cumprod(a, i)[(*(slice(None),) * i, slice(-1, None))]
    return +a if keepdims else +a.squeeze(axes)


@rule_for(np.linalg.norm)
def norm(x: Value, ord: Value = None, axis: Axes = None, keepdims: bool = False) -> Value:
    axes = normalize_axis_tuple(range(x.ndim) if axis is None else axis, x.ndim)
    if ord is None or (ord == "fro" and len(axes) == 2):
        return vector_norm(x, axis=axis, keepdims=keepdims)
    if len(axes) == 1 and not isinstance(ord, str):
        return vector_norm(x, axis=axis, keepdims=keepdims, ord=ord)
    shape = np.shape(np.linalg.norm(plain(x), ord, axis, keepdims))  # and NumPy's own errors
    matrices = np.moveaxis(x, axes, (-2, -1))
    if ord in ("nuc", 2, -2):
        sizes = np.linalg.svd(matrices, compute_uv=False)
    else:
        sizes = abs(matrices).sum(-2 if abs(ord) == 1 else -1)
    return (np.sum if ord == "nuc" else np.max if ord > 0 else np.min)(sizes, -1).reshape(shape)


@rule_for(np.linalg.vector_norm)
def vector_norm(x: Value, *, axis: Axes = None, keepdims: bool = False, ord: Value = 2) -> Value:
    if isinstance(ord, Traced) or ord == 0:
        refuse(f"a norm with ord={ord}")
    if ord in (np.inf, -np.inf):
        return (np.max if ord > 0 else np.min)(abs(x), axis, keepdims=keepdims)
    if ord == 2:
        with np.errstate(over="ignore"):
            squares = np.square(x).sum(axis, keepdims=keepdims)
        if np.all((squares > 1e-200) & (squares < 1e200)):
            return np.sqrt(squares)
    # Work in units of the largest entry, so that no power overflows or underflows.
    largest = np.max(np.abs(plain(x)), axis, keepdims=True, initial=np.finfo(float).tiny)
    scaled = x / largest
    total = np.sum((scaled if ord % 2 == 0 else abs(scaled)) ** ord, axis, keepdims=keepdims)
    return total ** (1 / ord) * largest.reshape(total.shape)


def along_first_axis(rule: Function) -> Function:
    """np.add.reduce and its kin work along axis 0 unless told otherwise."""
    return lambda array, axis=0, **options: rule(array, axis, **options)


@rule_for(np.fmax)
def fmax(a: Value, b: Value) -> Value:
    a, b = partner(a), partner(b)
    return np.maximum(np.where(np.isnan(a), b, a), np.where(np.isnan(b), a, b))


RULES.update({pick: extreme(pick) for pick in (np.max, np.amax, np.min, np.amin)})
RULES[np.fmin] = lambda a, b: -fmax(-partner(a), -partner(b))
RULES[np.linalg.matrix_norm] = lambda x, *, keepdims=False, ord="fro": norm(
    x, ord, (-2, -1), keepdims
)
for ufunc, total, running in [
    (np.add, np.sum, cumsum),
    (np.multiply, np.prod, cumprod),
    (np.maximum, np.max, running_extreme(np.maximum.accumulate)),
    (np.minimum, np.min, running_extreme(np.minimum.accumulate)),
]:
    RULES[ufunc.reduce] = along_first_axis(total)  # type: ignore[arg-type]
    RULES[ufunc.accumulate] = along_first_axis(running)
