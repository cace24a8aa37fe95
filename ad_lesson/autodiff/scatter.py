"""Adding up derivatives that touch only a few entries of an array.

A loop over x[i] sends n single entries back to x. If each came as a whole array of zeros, adding
them would cost O(n²). So they wait as small pieces, and are put in their places all at once.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from .dispatch import Shape, Value
from .mode import Linear, innermost

Index: TypeAlias = Any  # whatever NumPy takes between square brackets
Piece: TypeAlias = tuple[Index, Value]


class Pieces:
    """The sum of some pieces, each at its index in an array of zeros, and of a whole array."""

    def __init__(self, shape: Shape, index: Index, entries: Value) -> None:
        self.shape = shape
        self.pieces = [(index, entries)]
        self.whole: Value = None


def accumulate(total: Value, term: Value) -> Value:
    """total + term, where either may be in pieces."""
    if type(total) is not Pieces:
        return accumulate(term, total) if type(term) is Pieces else total + term
    if type(term) is Pieces:
        total.pieces += term.pieces
    else:
        total.whole = term if total.whole is None else total.whole + term
    return total


def dense(total: Value) -> Value:
    if type(total) is not Pieces:
        return total
    array = scatter(total.shape, total.pieces)
    return array if total.whole is None else array + total.whole


def placing(shape: Shape, index: Index) -> Linear:
    """The derivative of putting entries at `index`. The way back is to pick them out again."""
    return Linear(jvp=lambda t: Pieces(shape, index, t), vjp=lambda g: g[index])


def scatter(shape: Shape, pieces: Sequence[Piece]) -> Value:
    if mode := innermost(entries for _, entries in pieces):  # on the way to a second derivative
        value = scatter(shape, [(index, mode.value_of(entries)) for index, entries in pieces])
        return mode.chain(value, *[(entries, placing(shape, index)) for index, entries in pieces])
    total = np.zeros(shape)
    for index, entries in pieces:
        if is_simple(index):
            total[index] += entries
        else:
            np.add.at(total, index, entries)
    return total[()]


def is_simple(index: Index) -> bool:
    """Numbers and slices can neither change later nor pick one entry twice."""
    if type(index) is tuple:
        return all(type(part) is not tuple and is_simple(part) for part in index)
    if type(index) is slice:
        return np.ndarray not in (type(index.start), type(index.stop), type(index.step))
    return isinstance(index, (int, np.integer)) or index is None or index is ...
