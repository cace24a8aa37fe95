"""The stand-in for a number or an array while a function is being differentiated."""

import itertools
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any

import numpy as np

Function = Callable[..., Any]

ONE = np.float64(1)  # the local slope of a sum; the modes know it, and skip the multiplication
FOREIGN = re.compile("Traced|ufunc|'(float|int|numpy.float64)' object has no attribute")
ADVICE = (
    "This happened to a differentiated value. Use NumPy's functions on it, and keep it in one "
    "array: write np.stack([x, y]) for np.array([x, y]), A @ x for A.dot(x), and table.to_numpy() "
    "for a pandas table."
)
_levels = itertools.count(1)


class Mode(ABC):
    """One call of `derivative` or `gradient`, from its start to its end.

    Calls nest, so each has a level. The innermost call that an operation touches handles it, and
    treats the traced values of all other calls as constants. That keeps their slopes apart.
    """

    def __init__(self) -> None:
        self.level = next(_levels)
        self.running = True

    def run(self, f: Function, x: Any) -> Any:
        try:
            y = as_operand(f(x))
            return y if self.owns(y) else y.copy()  # a value left from an ended call refuses this
        except (TypeError, AttributeError) as error:
            if FOREIGN.search(str(error)) and not hasattr(error, "__notes__"):
                error.add_note(ADVICE)  # NumPy's and pandas's own messages name no cure
            raise
        finally:
            self.running = False

    def wrap(self, value: Any, link: Any) -> Any:
        if not self.running:
            raise TypeError(
                "This value was stored during a derivative call that has ended, so its slope means "
                "nothing now. Return it from the function; do not keep it in a list or a cache."
            )
        is_number = type(value) is np.float64 or value.ndim == 0
        traced = Traced() if is_number else TracedArray()
        traced.value, traced.link, traced.mode = value, link, self
        return traced

    def owns(self, thing: Any) -> bool:
        return isinstance(thing, Traced) and thing.mode is self

    def unwrap(self, thing: Any) -> Any:
        return thing.value if self.owns(thing) else thing

    def keep(self, constant: Any) -> Any:
        """A constant that is safe to use for as long as this mode needs it."""
        return constant

    @abstractmethod
    def chain(self, value: Any, a: Any, by_a: Any, b: Any = None, by_b: Any = None) -> Any:
        """The result of an elementwise function, given its local slope by a, and perhaps by b."""

    @abstractmethod
    def linear(self, value: Any, function: Function, transpose: Function, *inputs: Any) -> Any:
        """The result of a function that acts on slopes as the linear `function` does."""

    @abstractmethod
    def product(self, function: Function, transposes: Sequence[Function], a: Any, b: Any) -> Any:
        """The result of a function that is linear in a and linear in b."""


class Traced:
    """A `value`, the `mode` that follows it, and that mode's `link` to the derivative.

    dispatch.py adds the operators and NumPy's methods.
    """

    __slots__ = ("link", "mode", "value")
    value: Any
    link: Any
    mode: Mode

    @property
    def shape(self) -> tuple[int, ...]:
        return self.value.shape

    @property
    def ndim(self) -> int:
        return self.value.ndim

    @property
    def size(self) -> int:
        return self.value.size

    def copy(self) -> Any:
        return self.mode.wrap(self.value, self.link)

    def __deepcopy__(self, memo: object) -> Any:
        return self.copy()  # a copy of the mode would cut the link to the derivative

    __copy__ = copy

    def __repr__(self) -> str:
        return f"Traced({plain(self)})"

    def __format__(self, specification: str) -> str:
        return format(plain(self), specification) if specification else repr(self)


class TracedArray(Traced):
    """Only arrays can be indexed: NumPy takes whatever can be indexed for a sequence."""

    __slots__ = ("__weakref__", "views")
    views: list[Any]  # weak references to the arrays that share this one's entries, if any do


def plain(thing: Any) -> Any:
    """The bare number or array inside, without any derivative."""
    while isinstance(thing, Traced):
        thing = thing.value
    return thing


def innermost(things: Sequence[Any]) -> Mode:
    return max((t.mode for t in things if isinstance(t, Traced)), key=lambda mode: mode.level)


def as_operand(thing: Any) -> Any:
    """Floats, or a traced value. A list that holds traced values becomes one traced array."""
    if isinstance(thing, Traced):
        return thing
    if isinstance(thing, (float, int)):
        return np.float64(thing)
    if isinstance(thing, np.ndarray) and type(thing).__name__ in ("MaskedArray", "matrix"):
        raise TypeError(f"A {type(thing).__name__} has arithmetic of its own. Pass a plain array.")
    if isinstance(thing, (list, tuple)) and any(isinstance(t, Traced) for t in thing):
        return np.stack([as_operand(entry) for entry in thing])
    array = np.asarray(thing)
    if array.dtype.kind in "biuf":
        return array.astype(float, copy=False) if array.ndim else np.float64(array)
    if array.dtype == object and all(isinstance(t, (Traced, Real)) for t in array.flat):
        entries: Any = [t if isinstance(t, Traced) else np.float64(t) for t in array.flat]
        return np.reshape(np.stack(entries), array.shape)
    raise TypeError(
        f"Expected real numbers, but got {thing!r:.60} ({type(thing).__name__}). "
        "Use a number, or a list or array of numbers."
    )


def apply_unary(function: Function, slope: Function, x: Traced) -> Any:
    u = x.value
    y = function(u)
    return x.mode.chain(y, x, slope(y, u))


def apply_binary(function: Function, by_a: Function, by_b: Function, a: Any, b: Any) -> Any:
    """Both a and b are operands, and at least one is traced."""
    a_level = a.mode.level if isinstance(a, Traced) else 0
    b_level = b.mode.level if isinstance(b, Traced) else 0
    if a_level == b_level:
        u, v = a.value, b.value
        y = function(u, v)
        return a.mode.chain(y, a, by_a(y, u, v), b, by_b(y, u, v))
    if a_level > b_level:
        x, constant, u = a, b, a.value
        y = function(u, b)
        slope = by_a(y, u, b)
    else:
        x, constant, v = b, a, b.value
        y = function(a, v)
        slope = by_b(y, a, v)
    return x.mode.chain(y, x, x.mode.keep(slope) if slope is constant else slope)
