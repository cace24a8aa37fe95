"""Parameters in nested dicts, lists and tuples. JAX calls such a structure a pytree."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from .dispatch import Shape, Value
from .traced import Traced, partner

Structure: TypeAlias = Any  # a Value, or a dict, list or tuple of structures
Rebuild: TypeAlias = Callable[[Iterator[Value]], Structure]


def flatten(structure: Structure, leaves: list[Value]) -> Rebuild:
    """Append its arrays to `leaves`. Returns the function that puts others in their places."""
    if isinstance(structure, (list, tuple)) and not _is_array(structure):
        parts, kind = [flatten(part, leaves) for part in structure], type(structure)
        make = getattr(kind, "_make", kind)  # a named tuple has _make
        return lambda new: make([part(new) for part in parts])
    if not isinstance(structure, (float, np.ndarray)) and isinstance(structure, Mapping):
        named = {key: flatten(part, leaves) for key, part in structure.items()}
        return lambda new: {key: part(new) for key, part in named.items()}
    leaf = partner(structure)
    leaves.append(leaf.copy() if isinstance(leaf, Traced) else leaf)
    return next


def _is_array(sequence: Sequence[Structure]) -> bool:
    """Whether it holds nothing but single numbers, in rows of equal length."""
    if hasattr(sequence, "_fields"):
        return False
    kinds = set(map(type, sequence))
    if kinds and kinds <= {list, tuple}:
        return all(map(_is_array, sequence)) and len(set(map(_shape, sequence))) == 1
    return kinds <= {float, int} or all(
        not isinstance(part, (list, tuple, Mapping)) and np.ndim(part) == 0 for part in sequence
    )


def _shape(rows: Structure) -> Shape:
    if not isinstance(rows, (list, tuple)):
        return ()
    return (len(rows), *_shape(rows[0])) if rows else (0,)


def join(leaves: Iterable[Value]) -> Value:
    """All their entries in one vector."""
    return np.concatenate([np.zeros(0), *leaves], axis=None)


def split(joined: Value, leaves: Iterable[Value]) -> Iterator[Value]:
    """Undo `join` along the last axis."""
    start = 0
    for leaf in leaves:
        yield joined[..., start : start + leaf.size].reshape(joined.shape[:-1] + leaf.shape)[()]
        start += leaf.size
