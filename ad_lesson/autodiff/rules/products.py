"""Products of arrays. Each is linear in every factor, so the product rule gives its derivative."""

import functools
import math

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from ..dispatch import RULES, Function, Value, rule_for
from ..mode import Linear, innermost
from ..reverse import sum_to_shape
from ..traced import as_operand, partner, plain


def bilinear(function: Function, vjp_a: Function, vjp_b: Function, a: Value, b: Value) -> Value:
    """function(a, b). Each VJP is given the adjoint and the other factor."""
    if (mode := innermost((a, b))) is None:
        return function(a, b)
    u, v = mode.saved(a), mode.saved(b)
    return mode.chain(
        function(u, v),
        (a, Linear(lambda t: function(t, v), lambda g: vjp_a(g, v))),
        (b, Linear(lambda t: function(u, t), lambda g: vjp_b(g, u))),
    )


@rule_for(np.matmul, np.linalg.matmul)
def matmul(x1: Value, x2: Value) -> Value:
    a, b = partner(x1), partner(x2)
    a_shape, b_shape = a.shape, b.shape

    def vjp_a(g: Value, v: Value) -> Value:
        if len(b_shape) == 1:
            return g * v if len(a_shape) == 1 else g[..., None] * v
        rows = g[..., None, :] if len(a_shape) == 1 else g
        return sum_to_shape(rows @ v.mT, a_shape)

    def vjp_b(g: Value, u: Value) -> Value:
        if len(a_shape) == 1:
            return g * u if len(b_shape) == 1 else u[:, None] * g[..., None, :]
        if len(b_shape) == 1:
            return g @ u if len(a_shape) == 2 else sum_to_shape(g[..., None, :] @ u, b_shape)
        return sum_to_shape(u.mT @ g, b_shape)

    return bilinear(np.matmul, vjp_a, vjp_b, a, b)


@rule_for(np.tensordot, np.linalg.tensordot)
def tensordot(a: Value, b: Value, axes: Value = 2) -> Value:
    a, b = as_operand(a), as_operand(b)
    if isinstance(axes, (int, np.integer)):
        axes = range(a.ndim - axes, a.ndim), range(axes)
    of_a, of_b = (normalize_axis_tuple(some, x.ndim) for some, x in zip(axes, (a, b)))
    a, b = np.moveaxis(a, of_a, range(-len(of_a), 0)), np.moveaxis(b, of_b, range(len(of_b)))
    left, summed, right = a.shape[: a.ndim - len(of_a)], b.shape[: len(of_b)], b.shape[len(of_b) :]
    if a.shape != left + summed:
        raise ValueError(f"Mismatched lengths: cannot sum {a.shape[len(left) :]} with {summed}.")
    rows, inner, columns = map(math.prod, (left, summed, right))
    return (a.reshape(rows, inner) @ b.reshape(inner, columns)).reshape(left + right)


@rule_for(np.dot)
def dot(a: Value, b: Value) -> Value:
    a, b = as_operand(a), as_operand(b)
    if a.ndim == 0 or b.ndim == 0:
        return a * b
    return a @ b if b.ndim <= 2 else tensordot(a, b, (-1, -2))


@rule_for(np.inner)
def inner(a: Value, b: Value) -> Value:
    a, b = as_operand(a), as_operand(b)
    return tensordot(a, b, (-1, -1)) if a.ndim and b.ndim else a * b


@rule_for(np.vecdot, np.linalg.vecdot)
def vecdot(x1: Value, x2: Value, *, axis: int = -1) -> Value:
    a, b = (np.moveaxis(as_operand(x), axis, -1) for x in (x1, x2))
    return (a[..., None, :] @ b[..., None])[..., 0, 0][()]


@rule_for(np.kron)
def kron(a: Value, b: Value) -> Value:
    a, b = as_operand(a), as_operand(b)
    ndim = max(a.ndim, b.ndim)
    of_a, of_b = ((1,) * (ndim - x.ndim) + x.shape for x in (a, b))
    blocks = a.reshape([n for length in of_a for n in (length, 1)])
    within = b.reshape([n for length in of_b for n in (1, length)])
    return (blocks * within).reshape([m * n for m, n in zip(of_a, of_b)])


@rule_for(np.cross, np.linalg.cross)
def cross(a: Value, b: Value, *, axis: int = -1) -> Value:
    a, b = (np.moveaxis(as_operand(x), axis, -1) for x in (a, b))
    if a.shape[-1] != 3 or b.shape[-1] != 3:
        raise ValueError("np.cross needs vectors of length 3. In a plane, write a0*b1 - a1*b0.")
    after = [1, 2, 0]
    last = [2, 0, 1]
    return np.moveaxis(a[..., after] * b[..., last] - a[..., last] * b[..., after], -1, axis)


@rule_for(np.linalg.matrix_power)
def matrix_power(a: Value, n: int) -> Value:
    if n < 0:
        return matrix_power(np.linalg.inv(a), -n)
    if n < 2:
        return a if n else np.linalg.matrix_power(plain(a), 0)
    half = matrix_power(a @ a, n // 2)
    return half @ a if n % 2 else half


def every_pair(ufunc: np.ufunc) -> Function:
    """np.subtract.outer and its kin."""
    return lambda a, b: ufunc(partner(a)[(..., *[None] * np.ndim(b))], b)


RULES[np.outer] = RULES[np.linalg.outer] = lambda a, b: (
    as_operand(a).reshape(-1, 1) * as_operand(b).reshape(-1)
)
RULES[np.vdot] = lambda a, b: as_operand(a).reshape(-1) @ as_operand(b).reshape(-1)
RULES[np.trace] = lambda a, offset=0, axis1=0, axis2=1: a.diagonal(offset, axis1, axis2).sum(-1)
RULES[np.linalg.trace] = lambda x, *, offset=0: x.trace(offset, -2, -1)
RULES[np.linalg.multi_dot] = lambda arrays: functools.reduce(dot, arrays)
for ufunc in np.add, np.subtract, np.multiply, np.divide, np.power, np.maximum, np.minimum:
    RULES[ufunc.outer] = every_pair(ufunc)


@rule_for(np.convolve)
def convolve(a: Value, v: Value, mode: str = "full") -> Value:
    short, long = sorted((np.atleast_1d(as_operand(x)) for x in (v, a)), key=len)
    k = len(short)
    margins = {"full": (k - 1, k - 1), "same": (k // 2, (k - 1) // 2), "valid": (0, 0)}
    if mode not in margins:
        raise ValueError(f"mode must be 'full', 'same' or 'valid', but is {mode!r}.")
    before, after = (np.zeros(width) for width in margins[mode])
    return bilinear(
        lambda x, kernel: np.convolve(x, kernel, "valid"),
        lambda g, kernel: np.convolve(g, kernel[::-1]),
        lambda g, x: np.convolve(x[::-1], g, "valid"),
        np.concatenate([before, long, after]),
        short,
    )


@rule_for(np.correlate)
def correlate(a: Value, v: Value, mode: str = "valid") -> Value:
    a, v = as_operand(a), as_operand(v)
    return convolve(a, v[::-1], mode) if len(a) >= len(v) else convolve(v, a[::-1], mode)[::-1]
