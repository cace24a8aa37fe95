"""Functions that only move, copy or drop entries.

Forward mode moves the tangents in the same way. Reverse mode sends each adjoint back to where its
entry came from.
"""

import copy
import math
import operator
from collections.abc import Sequence

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from ..dispatch import RULES, Function, Shape, Value, refuse, rule_for
from ..mode import Linear, innermost
from ..reverse import sum_to_shape
from ..scatter import Index, Pieces, is_simple, placing, scatter
from ..traced import Traced, as_operand, plain
from ..traced_array import TracedArray


def moved(x: Traced, function: Function, vjp: Function) -> Traced:
    """function(x). If NumPy made that a view, note it: `+=` needs to know."""
    y = x.mode.move(x, function, vjp)
    if type(x) is TracedArray and type(y) is TracedArray:
        if np.may_share_memory(plain(x), plain(y)):
            y.views = x.add_view(y)
    return y


def moving(function: Function, way_back: Function | None = None) -> Function:
    """The rule for any function that moves the entries of its first argument.

    `way_back` is given the adjoint, the shape of that argument, and the other arguments. Without
    one, we run the function on the numbers 1, 2, 3, …, which shows where each entry came from. A 0
    there is filling, as np.pad adds.
    """

    def rule(x: Value, *args: Value, **options: Value) -> Value:
        if innermost([*args, *options.values()]):
            refuse(f"np.{function.__name__}, except with respect to its first argument")
        shape = x.shape
        size = x.size
        args, options = copy.deepcopy((args, options))  # the caller may change them later

        def move(v: Value) -> Value:
            return function(v, *args, **options)

        def vjp(g: Value) -> Value:
            if way_back:
                return way_back(g, shape, *args, **options)
            origins = np.ravel(move(np.arange(1, size + 1).reshape(shape)))
            return scatter((size + 1,), [(origins, g.reshape(-1))])[1:].reshape(shape)

        return moved(x, move, vjp)

    return rule


def _back_from_diag(g: Value, shape: Shape, k: int = 0) -> Value:
    if len(shape) == 1:
        return np.diagonal(g, k)
    places = np.arange(len(g))
    return Pieces(shape, (places + max(-int(k), 0), places + max(int(k), 0)), g)


def _back_from_margins(g: Value, shape: Shape, pad_width: Value, mode: str) -> Value:
    ends = np.broadcast_to(pad_width, (len(shape), 2))
    return g[tuple(slice(before, before + n) for (before, _), n in zip(ends, shape))]


NUMBERED: list[Function] = [
    *(np.tile, np.repeat, np.resize, np.delete, np.take, np.take_along_axis),
    *(np.diagflat, np.diagonal, np.linalg.diagonal),
    *(np.fft.fftshift, np.fft.ifftshift, np.lib.stride_tricks.sliding_window_view),
]
# On a large array, these are several times quicker than numbering its entries.
WAYS_BACK: dict[Function, Function] = {
    np.flip: lambda g, shape, axis=None: np.flip(g, axis),
    np.flipud: lambda g, shape: np.flipud(g),
    np.fliplr: lambda g, shape: np.fliplr(g),
    np.roll: lambda g, shape, shift, axis=None: np.roll(g, -np.asarray(shift, dtype=int), axis),
    np.rot90: lambda g, shape, k=1, axes=(0, 1): np.rot90(g, k, axes[::-1]),
    np.tril: lambda g, shape, k=0: sum_to_shape(np.tril(g, k), shape),
    np.triu: lambda g, shape, k=0: sum_to_shape(np.triu(g, k), shape),
    np.diag: _back_from_diag,
}
RULES.update({f: moving(f, WAYS_BACK.get(f)) for f in [*NUMBERED, *WAYS_BACK]})


@rule_for(np.pad)
def pad(
    array: Traced, pad_width: Value, mode: str = "constant", *, constant_values: Value = 0
) -> Value:
    if mode not in ("constant", "edge", "reflect", "symmetric", "wrap"):
        refuse(f"np.pad with mode={mode!r}")
    is_plain = mode == "constant" and not isinstance(pad_width, dict)
    padded = moving(np.pad, _back_from_margins if is_plain else None)(array, pad_width, mode)
    if np.any(constant_values):
        return padded + np.pad(np.zeros(array.shape), pad_width, constant_values=constant_values)
    return padded


# The most common ones have a shorter way back.


@rule_for(operator.getitem)
def getitem(x: Traced, index: Index) -> Traced:
    shape = x.value.shape
    index = index if is_simple(index) else copy.deepcopy(index)
    return moved(x, lambda v: v[index], lambda g: Pieces(shape, index, g))


@rule_for(np.reshape)
def reshape(a: Traced, shape: int | Shape, order: str = "C") -> Traced:
    if order == "F":
        return a.T.reshape(tuple(np.atleast_1d(shape))[::-1]).T
    if order != "C":
        refuse(f"order={order!r}, which depends on the layout in memory")
    before = a.value.shape
    return moved(a, lambda v: v.reshape(shape), lambda g: g.reshape(before))


@rule_for(np.transpose)
def transpose(a: Traced, axes: Sequence[int] | None = None) -> Traced:
    order = None if axes is None else normalize_axis_tuple(axes, a.ndim)
    undo = None if order is None else sorted(range(len(order)), key=order.__getitem__)
    return moved(a, lambda v: v.transpose(order), lambda g: g.transpose(undo))


@rule_for(np.broadcast_to)
def broadcast_to(array: Traced, shape: int | Shape) -> Traced:
    before = array.shape
    return moved(array, lambda v: np.broadcast_to(v, shape), lambda g: sum_to_shape(g, before))


@rule_for(np.where)
def where(condition: Value, x: Value = None, y: Value = None) -> Value:
    # Selecting, unlike multiplying by 0, also discards a NaN in the branch that is not taken.
    chosen = np.array(condition != 0 if isinstance(condition, Traced) else condition, dtype=bool)
    if x is None and y is None:
        return np.where(chosen)
    x, y = as_operand(x), as_operand(y)
    if (mode := innermost((x, y))) is None:
        return np.where(chosen, x, y)

    def branch(part: Value, keep: Function) -> tuple[Value, Linear]:
        shape = part.shape
        return part, Linear(keep, lambda g: sum_to_shape(keep(g), shape))

    return mode.chain(
        np.where(chosen, mode.value_of(x), mode.value_of(y)),
        branch(x, lambda v: np.where(chosen, v, 0.0)),
        branch(y, lambda v: np.where(chosen, 0.0, v)),
    )


def joined(join: Function, parts: Sequence[Value], axis: int, places: Value) -> Value:
    """The parts, joined along an axis on which they take these places."""
    if (mode := innermost(parts)) is None:
        return join(parts, axis)
    value = join([mode.value_of(part) for part in parts], axis)
    before = (slice(None),) * normalize_axis_index(axis, value.ndim)
    return mode.chain(
        value, *[(part, placing(value.shape, (*before, at))) for part, at in zip(parts, places)]
    )


@rule_for(np.stack)
def stack(arrays: Sequence[Value], axis: int = 0) -> Value:
    return joined(np.stack, [as_operand(part) for part in arrays], axis, range(len(arrays)))


@rule_for(np.concatenate)
def concatenate(arrays: Sequence[Value], axis: int | None = 0) -> Value:
    parts = [as_operand(part) for part in arrays]
    if axis is None:
        parts = [part.reshape(-1) for part in parts]
        axis = 0
    ends = [0, *np.cumsum([math.prod(part.shape[axis:][:1]) for part in parts]).tolist()]
    return joined(np.concatenate, parts, axis, map(slice, ends, ends[1:]))
