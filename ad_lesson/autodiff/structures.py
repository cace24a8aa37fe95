"""Parameters in nested dicts, lists and tuples. JAX calls such a structure a pytree."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np

from .dispatch import Shape, Value
from .traced import Traced, partner

Structure: TypeAlias = Any  # a Value, or a dict, list or tuple of structures
Rebuild: TypeAlias = Callable[[Iterator[Value]], Structure]


def flatten(structure: Structure, leaves: list[Value]) -> Rebuild:
    """Append its arrays to `leaves`. Returns the function that puts others in their places."""
    if isinstance(structure, (list, tuple)) and _shape(structure) is None:
        parts = [flatten(part, leaves) for part in structure]
        kind = type(structure)
        make = getattr(kind, "_make", kind)  # a named tuple has _make
        return lambda new: make([part(new) for part in parts])
    if not isinstance(structure, (float, np.ndarray)) and isinstance(structure, Mapping):
        named = {key: flatten(part, leaves) for key, part in structure.items()}
        return lambda new: {key: part(new) for key, part in named.items()}
    leaf = partner(structure)
    leaves.append(leaf.copy() if isinstance(leaf, Traced) else leaf)
    return next


def _shape(thing: Structure) -> Shape | None:
    """The shape of a number, or of numbers in rows of equal length. Anything else has none."""
    if not isinstance(thing, (list, tuple)) or hasattr(thing, "_fields"):
        return () if isinstance(thing, (float, int)) or getattr(thing, "ndim", 1) == 0 else None
    first, *others = set(map(_shape, thing)) or {()}
    return None if first is None or others else (len(thing), *first)


def join(leaves: Iterable[Value]) -> Value:
    """All their entries in one vector."""
    return np.concatenate([np.zeros(0), *leaves], axis=None)


def split(joined: Value, leaves: Iterable[Value]) -> Iterator[Value]:
    """Undo `join` along the last axis."""
    start = 0
    for leaf in leaves:
        yield joined[..., start : start + leaf.size].reshape(joined.shape[:-1] + leaf.shape)[()]
        start += leaf.size
