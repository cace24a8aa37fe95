"""Differentiation with plain (value, derivative) tuples: lessons 01 and 02.

Either entry of a pair may be an array, to work on many points at once.
"""

from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from .checks import Floats, real_array

Entry = float | Floats
Pair = tuple[Entry, Entry]  # other texts call the two entries the primal and the tangent


def variable(x: ArrayLike) -> Pair:
    """The input with respect to which we differentiate: dx/dx = 1."""
    return _seed(x, 1)


def constant(a: ArrayLike) -> Pair:
    """A quantity that stays put when the variable moves: da/dx = 0."""
    return _seed(a, 0)


def add(I: Pair, J: Pair) -> Pair:
    u, du, v, dv = _unpack(I, J)
    return u + v, du + dv


def sub(I: Pair, J: Pair) -> Pair:
    u, du, v, dv = _unpack(I, J)
    return u - v, du - dv


def mul(I: Pair, J: Pair) -> Pair:
    u, du, v, dv = _unpack(I, J)
    return u * v, du * v + u * dv


def div(I: Pair, J: Pair) -> Pair:
    u, du, v, dv = _unpack(I, J)
    q = u / v
    return q, (du - q * dv) / v  # the quotient rule without v², which can overflow


def sin(I: Pair) -> Pair:
    u, du = _unpack(I)
    return _plain(np.sin(u), du * np.cos(u))


def cos(I: Pair) -> Pair:
    u, du = _unpack(I)
    return _plain(np.cos(u), -du * np.sin(u))


def exp(I: Pair) -> Pair:
    u, du = _unpack(I)
    value = np.exp(u)
    return _plain(value, du * value)


def log(I: Pair) -> Pair:
    u, du = _unpack(I)
    if np.any(u <= 0):
        raise ValueError(f"log needs a positive value, but got {np.min(u)}.")
    return _plain(np.log(u), du / u)


def sqrt(I: Pair) -> Pair:
    u, du = _unpack(I)
    if np.any(u < 0):
        raise ValueError(f"sqrt needs a value of 0 or more, but got {np.min(u)}.")
    value = np.sqrt(u)
    return _plain(value, du / (2 * value))


# The mathematics ends here. The rest catches the slips that are easy to make with tuples.


def _seed(value: ArrayLike, slope: int) -> Pair:
    if isinstance(value, tuple):
        if len(value) == 2:
            raise TypeError(f"{value} is a pair already. Use it without variable or constant.")
        raise TypeError(f"{value} is a tuple. Pass a number, a list or an array.")
    entry = _entry(value)
    return entry, np.full(entry.shape, float(slope)) if isinstance(entry, np.ndarray) else slope


def _plain(value: Entry, slope: Entry) -> Pair:
    """Python floats in place of NumPy's scalars, which print as np.float64(...)."""
    return (value, slope) if isinstance(slope, np.ndarray) else (float(value), float(slope))


def _entry(entry: ArrayLike | None) -> Entry:
    if not (type(entry) is float or type(entry) is int and abs(entry) < 2**53):
        if isinstance(entry, tuple):
            raise TypeError(
                f"Found the tuple {entry} inside a pair. Each entry is a number or array."
            )
        if entry is None:
            raise TypeError("Found None inside a pair. Is a `return` missing?")
        if entry is ...:
            raise TypeError("Found ... inside a pair. Put your own formula in place of the dots.")
        entry = real_array(entry, "Each entry of a pair")  # as floats: small integers wrap around
        entry = entry if entry.ndim else float(entry)
    if np.isnan(entry).any() if isinstance(entry, np.ndarray) else entry != entry:
        raise ValueError("A pair holds NaN (not a number). Look for missing data, 0/0 or overflow.")
    return entry


def _unpack(*pairs: Pair) -> list[Entry]:
    entries: list[Entry] = []
    for pair in pairs:
        if not isinstance(pair, tuple) or len(pair) != 2:
            raise TypeError(f"Expected a (value, derivative) pair, but got {_not_a_pair(pair)}")
        entries += _entry(pair[0]), _entry(pair[1])
    shapes = [entry.shape for entry in entries if isinstance(entry, np.ndarray)]
    if shapes and len(set(shapes)) > 1:
        try:
            np.broadcast_shapes(*shapes)
        except ValueError:
            raise ValueError(f"Mismatched lengths: the arrays have shapes {shapes}.") from None
    return entries


def _not_a_pair(thing: object) -> str:
    if thing is None or thing is ...:
        return (
            f"{'None' if thing is None else '...'}. Does each of your functions return a pair yet?"
        )
    if isinstance(thing, Real):
        return f"the bare number {thing}. Write constant({thing}) or variable({thing})."
    if isinstance(thing, list | np.ndarray):
        return (
            "a list or an array. Make it a pair with constant(...) or variable(...). Note that "
            "rules such as sin(I) are for pairs, and NumPy's np.sin(x) is for plain numbers."
        )
    if isinstance(thing, tuple):
        return (
            f"a tuple of {len(thing)} entries. On tuples, + joins and * repeats: "
            "write add(I, J) and mul(I, J)."
        )
    return f"{thing!r}. Make pairs with constant(...) and variable(...)."
