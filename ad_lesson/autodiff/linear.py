"""Functions that move, copy or add entries.

Such a function is linear, so forward mode applies it to the slopes just as it is. Reverse mode
needs its transpose, which sends each slope back to where the entry came from.
"""

import copy
import math
import weakref
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from .traced import Function, Traced, TracedArray, as_operand, innermost, plain

ARRAY_RULES: dict[Function, Function] = {}


def rule_for(*numpy_functions: Function) -> Function:
    def register(rule: Function) -> Function:
        ARRAY_RULES.update(dict.fromkeys(numpy_functions, rule))
        return rule

    return register


def apply_linear(function: Function, transpose: Function, *inputs: Any) -> Any:
    """`transpose(g, i)` turns the slopes g by the result into those by input number i."""
    if len(inputs) == 1:
        (x,) = inputs
        return x.mode.linear(function(x.value), function, transpose, x)
    mode = innermost(inputs)
    return mode.linear(function(*map(mode.unwrap, inputs)), function, transpose, *inputs)


def apply_view(function: Function, transpose: Function, x: Any) -> Any:
    """As apply_linear, and note who shares memory with whom, which `+=` needs to know."""
    y = apply_linear(function, transpose, x)
    if type(x) is type(y) is TracedArray and np.may_share_memory(plain(x), plain(y)):
        y.views = add_view(x, y)
    return y


def add_view(x: TracedArray, view: Any) -> list[Any]:
    x.views = getattr(x, "views", None) or [weakref.ref(x)]
    x.views.append(weakref.ref(view))
    return x.views


class Placed(NamedTuple):
    """An array of this shape that is 0 everywhere, except for `entries` at `index`."""

    shape: tuple[int, ...]
    where: Any
    entries: Any


def is_simple(index: Any) -> bool:
    """Numbers and slices can neither change later nor pick one entry twice."""
    parts = index if isinstance(index, tuple) else (index,)
    return all(isinstance(i, (int, slice, np.integer)) or i is None or i is ... for i in parts)


def getitem(x: Any, index: Any) -> Any:
    shape, index = x.shape, index if is_simple(index) else copy.deepcopy(index)
    return apply_view(lambda v: v[index], lambda g, _: Placed(shape, index, g), x)


def scatter(pieces: Sequence[Placed]) -> Any:
    """The sum of the pieces, as one array: the transpose of indexing."""
    shape, indices = pieces[0].shape, [piece.where for piece in pieces]

    def add_up(*parts: Any) -> Any:
        if any(isinstance(part, Traced) for part in parts):
            return apply_linear(add_up, lambda g, i: g[indices[i]], *parts)
        total = np.zeros(shape)
        for index, part in zip(indices, parts):
            if is_simple(index):
                total[index] += part
            else:
                np.add.at(total, index, part)
        return total

    return add_up(*(piece.entries for piece in pieces))


def sum_to_shape(g: Any, shape: tuple[int, ...]) -> Any:
    """The transpose of broadcasting."""
    if g.shape == shape:
        return g
    if not shape:
        return g.sum()
    added = g.ndim - len(shape)
    stretched = [added + axis for axis, length in enumerate(shape) if length == 1]
    return g.sum(axis=(*range(added), *stretched)).reshape(shape)


def spread(g: Any, shape: tuple[int, ...], axis: Any) -> Any:
    """The transpose of a sum: every term gets the slope of the total."""
    if axis is not None:
        axes = normalize_axis_tuple(axis, len(shape))
        g = g.reshape([1 if i in axes else length for i, length in enumerate(shape)])
    if type(g) is np.float64 and math.prod(shape) < 10_000:
        return np.full(shape, g)[()]  # for few entries, quicker than a view
    return np.broadcast_to(g, shape)


@rule_for(np.sum)
def sum_(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    shape = a.shape
    return apply_linear(
        lambda v: v.sum(axis, keepdims=keepdims), lambda g, _: spread(g, shape, axis), a
    )


@rule_for(np.cumsum)
def cumsum(a: Any, axis: int | None = None) -> Any:
    if axis is None:
        a, axis = a.reshape(-1), 0
    return apply_linear(
        lambda v: v.cumsum(axis), lambda g, _: np.flip(np.flip(g, axis).cumsum(axis), axis), a
    )


@rule_for(np.broadcast_to)
def broadcast_to(array: Any, shape: Any) -> Any:
    before = array.shape
    return apply_view(
        lambda v: np.broadcast_to(v, shape), lambda g, _: sum_to_shape(g, before), array
    )


@rule_for(np.reshape)
def reshape(a: Any, shape: Any) -> Any:
    before = a.shape
    return apply_view(lambda v: v.reshape(shape), lambda g, _: g.reshape(before), a)


@rule_for(np.transpose)
def transpose(a: Any, axes: Any = None) -> Any:
    undo = None if axes is None else np.argsort(normalize_axis_tuple(axes, a.ndim))
    return apply_view(lambda v: v.transpose(axes), lambda g, _: g.transpose(undo), a)


@rule_for(np.concatenate)
def concatenate(arrays: Any, axis: int | None = 0) -> Any:
    parts = [as_operand(part) for part in arrays]
    if axis is None:
        parts, axis = [part.reshape(-1) for part in parts], 0
    axis = normalize_axis_index(axis, parts[0].ndim)
    edges = np.cumsum([0] + [part.shape[axis] if part.ndim > axis else 0 for part in parts])
    before = (slice(None),) * axis
    return apply_linear(
        lambda *v: np.concatenate(v, axis),
        lambda g, i: g[(*before, slice(edges[i], edges[i + 1]))],
        *parts,
    )


@rule_for(np.stack)
def stack(arrays: Any, axis: int = 0) -> Any:
    parts = [as_operand(part) for part in arrays]
    before = (slice(None),) * normalize_axis_index(axis, parts[0].ndim + 1)
    return apply_linear(lambda *v: np.stack(v, axis), lambda g, i: g[(*before, i)], *parts)


@rule_for(np.where)
def where(condition: Any, x: Any, y: Any) -> Any:
    # Selecting, unlike multiplying by 0, also discards a NaN in the branch that is not taken.
    chosen, x, y = np.asarray(as_operand(condition) != 0), as_operand(x), as_operand(y)
    if not isinstance(x, Traced) and not isinstance(y, Traced):
        return np.where(chosen, x, y)
    shapes = x.shape, y.shape
    return apply_linear(
        lambda u, v: np.where(chosen, u, v),
        lambda g, i: sum_to_shape(np.where(~chosen if i else chosen, g, 0.0), shapes[i]),
        x,
        y,
    )


@rule_for(np.matmul)
def matmul(a: Any, b: Any) -> Any:
    a, b = as_operand(a), as_operand(b)
    a_shape, b_shape = a.shape, b.shape

    def to_a(g: Any, v: Any) -> Any:
        if len(b_shape) == 1:
            return g * v if len(a_shape) == 1 else g[..., None] * v
        rows = g[..., None, :] if len(a_shape) == 1 else g
        return sum_to_shape(rows @ np.swapaxes(v, -1, -2), a_shape)

    def to_b(g: Any, u: Any) -> Any:
        if len(a_shape) == 1:
            return g * u if len(b_shape) == 1 else u[:, None] * g[..., None, :]
        if len(b_shape) == 1:
            return g @ u if len(a_shape) == 2 else sum_to_shape(g[..., None, :] @ u, b_shape)
        return sum_to_shape(np.swapaxes(u, -1, -2) @ g, b_shape)

    return innermost((a, b)).product(np.matmul, (to_a, to_b), a, b)
