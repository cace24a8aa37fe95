"""What a function is given in place of a number or an array, while it is being differentiated.

Each operator computes the value, and names its parents with their local slopes, just as lesson
09's Node does. The mode then applies the chain rule: at once (forward.py) or later (reverse.py).
"""

from __future__ import annotations

import operator
import weakref
from collections.abc import Iterator
from numbers import Real
from typing import TYPE_CHECKING, NoReturn

import numpy as np

from .dispatch import RULES, Function, Shape, Value, call
from .errors import BUILD_INSTEAD, SHARED, refuse_conversion

if TYPE_CHECKING:
    from .mode import Mode

ONE = np.float64(1)  # the modes know this slope, and skip the multiplication


def method(function: Function) -> Function:
    """x.mean(0) means np.mean(x, 0)."""
    return lambda *args, **options: call(function, args, options)


def in_place(function: Function) -> Function:
    """As in NumPy, `x += y` changes an array under all of its names."""
    return lambda x, y: x.overwrite(function(x, y))


class Traced:
    """A `value`, and the `mode` that follows it.

    In forward mode it carries its `tangent`, which is the slope of lesson 08's Dual.
    In reverse mode it knows its `place` on the tape.
    """

    __slots__ = ("mode", "place", "tangent", "value")
    value: Value
    mode: Mode
    tangent: Value
    place: int

    def __add__(self, other: Value) -> Traced:
        other = partner(other)
        mode = self.mode_with(other)
        u, v = mode.value_of(self), mode.value_of(other)
        return mode.chain(u + v, (self, ONE), (other, ONE))

    def __mul__(self, other: Value) -> Traced:
        other = partner(other)
        mode = self.mode_with(other)
        u, v = mode.saved(self), mode.saved(other)
        return mode.chain(u * v, (self, v), (other, u))  # the product rule: u′v + v′u

    __radd__, __rmul__ = __add__, __mul__

    # The other operators look up their local slopes in slopes.py, as np.sin and its kin do.

    def __sub__(self, other: Value) -> Traced:
        return RULES[np.subtract](self, other)

    def __rsub__(self, other: Value) -> Traced:
        return RULES[np.subtract](other, self)

    def __truediv__(self, other: Value) -> Traced:
        return RULES[np.divide](self, other)

    def __rtruediv__(self, other: Value) -> Traced:
        return RULES[np.divide](other, self)

    def __pow__(self, other: Value) -> Traced:
        return RULES[np.power](self, other)

    def __rpow__(self, other: Value) -> Traced:
        return RULES[np.power](other, self)

    def __neg__(self) -> Traced:
        return RULES[np.negative](self)

    def __matmul__(self, other: Value) -> Traced:
        return RULES[np.matmul](self, other)

    def __rmatmul__(self, other: Value) -> Traced:
        return RULES[np.matmul](other, self)

    def __rmod__(self, other: Value) -> Traced:
        return RULES[np.remainder](other, self)

    def __rfloordiv__(self, other: Value) -> Value:
        return RULES[np.floor_divide](other, self)

    def __divmod__(self, other: Value) -> tuple[Value, Traced]:
        return self // other, self % other

    __pos__, __abs__ = method(np.positive), method(np.absolute)
    __mod__, __floordiv__ = method(np.remainder), method(np.floor_divide)
    __lt__, __le__ = method(np.less), method(np.less_equal)
    __gt__, __ge__ = method(np.greater), method(np.greater_equal)
    __eq__, __ne__ = method(np.equal), method(np.not_equal)

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __round__(self, digits: int | None = None) -> float:
        return round(plain(self), digits)

    # NumPy hands its functions to these two methods.

    def __array_ufunc__(self, ufunc: np.ufunc, way: str, *inputs: Value, **options: Value) -> Value:
        if "out" in options:
            raise TypeError(
                "NumPy cannot store a differentiated value through out=, which is also what += "
                f"does on a plain array. {BUILD_INSTEAD}"
            )
        return call(ufunc if way == "__call__" else getattr(ufunc, way), inputs, options)

    def __array_function__(
        self, function: Function, types: object, args: tuple[Value], options: dict[str, Value]
    ) -> Value:
        return call(function, args, options)

    # Whatever would lose the slope is refused.

    __float__ = __int__ = __complex__ = __reduce__ = item = refuse_conversion
    __hash__ = None  # type: ignore[assignment]  # a cache would answer with an earlier slope
    __pandas_priority__ = 5000  # above a DataFrame's, so that `column * x` comes to us

    def __setitem__(self, index: object, value: Value) -> NoReturn:
        raise TypeError(f"A differentiated array's entries cannot be assigned. {BUILD_INSTEAD}")

    # The rest makes it look like NumPy's own, also to isinstance and np.isscalar.

    __class__ = np.float64  # type: ignore[assignment]
    __iter__: Value = None  # or Python would try x[0], x[1], … and find nothing to add up
    dtype = np.dtype(float)
    shape = property(operator.attrgetter("value.shape"))
    ndim = property(operator.attrgetter("value.ndim"))
    size = property(operator.attrgetter("value.size"))
    T, mT = property(method(np.transpose)), property(method(np.matrix_transpose))
    real, conj, conjugate = property(method(np.real)), method(np.real), method(np.real)
    sum, mean, var, std = method(np.sum), method(np.mean), method(np.var), method(np.std)
    prod, cumsum, cumprod = method(np.prod), method(np.cumsum), method(np.cumprod)
    max, min, clip, round = method(np.max), method(np.min), method(np.clip), method(np.round)
    argmax, argmin, argsort = method(np.argmax), method(np.argmin), method(np.argsort)
    any, all, nonzero = method(np.any), method(np.all), method(np.nonzero)
    dot, trace, diagonal = method(np.dot), method(np.trace), method(np.diagonal)
    ravel, squeeze, swapaxes = method(np.ravel), method(np.squeeze), method(np.swapaxes)
    take, repeat, astype = method(np.take), method(np.repeat), method(np.astype)

    def __getitem__(self, index: object) -> Traced:
        return RULES[operator.getitem](self, index)

    def reshape(self, *shape: int | Shape, **options: Value) -> Traced:
        return call(np.reshape, (self, shape[0] if len(shape) == 1 else shape), options)

    def transpose(self, *axes: int | Shape | None) -> Traced:
        return RULES[np.transpose](self, axes[0] if len(axes) == 1 else axes or None)

    def flatten(self, order: str = "C") -> Traced:
        return self.ravel(order).copy()

    def tolist(self) -> Value:
        return [entry.tolist() for entry in self] if self.ndim else self

    def copy(self, ignored: object = None) -> Traced:
        return self.mode.chain(self.value, (self, ONE))

    __copy__ = __deepcopy__ = copy  # a copy of the mode would cut the link to the derivative

    def __repr__(self) -> str:
        return f"Traced({plain(self)})"

    def __format__(self, specification: str) -> str:
        return format(plain(self), specification) if specification else repr(self)

    def mode_with(self, other: Value) -> Mode:
        """`innermost` for two, without its loop: most of the time on small numbers goes here."""
        if isinstance(other, Traced) and other.mode.level > self.mode.level:
            return other.mode
        return self.mode


class TracedArray(Traced):
    """An array has entries to loop over, and can change in place."""

    __slots__ = ("__weakref__", "views")
    __class__ = np.ndarray  # type: ignore[assignment]
    views: list[weakref.ref[Value]] | None  # the arrays that share memory with this one

    __iadd__, __isub__ = in_place(operator.add), in_place(operator.sub)
    __imul__, __itruediv__ = in_place(operator.mul), in_place(operator.truediv)
    __ipow__, __imatmul__ = in_place(operator.pow), in_place(operator.matmul)
    __imod__, __ifloordiv__ = in_place(operator.mod), in_place(operator.floordiv)

    def __len__(self) -> int:
        return len(self.value)

    def __iter__(self) -> Iterator[Traced]:
        return (self[i] for i in range(len(self)))

    def __array__(self, dtype: Value = None, copy: bool | None = None) -> Value:
        """np.array(x) gives an array of traced numbers, which is slow but keeps every slope."""
        if dtype is not None and np.dtype(dtype).kind != "O":
            refuse_conversion()
        entries = np.empty(self.shape, dtype=object)
        for index in np.ndindex(self.shape):
            entries[index] = self[index]
        if not copy:  # np.asarray promises the same memory, so neither side may change on its own
            entries.flags.writeable = False
            self.add_view(entries)
        return entries

    def add_view(self, view: Value) -> list[weakref.ref[Value]]:
        """Note that `view` shares memory with this array. Returns the list of all that do."""
        self.views = self.views or [weakref.ref(self)]
        self.views.append(weakref.ref(view))
        return self.views

    def overwrite(self, new: Value) -> Traced:
        """Become `new`. NumPy would change the overlapping arrays too, so they lose their value."""
        new = new if isinstance(new, Traced) else 0 * self + new
        if new.shape != self.shape:
            raise ValueError(f"A result of shape {new.shape} does not fit in shape {self.shape}.")
        if self.views:
            others = [ref() for ref in self.views if ref() is not None and ref() is not self]
            self.views.clear()
            for other in others:
                if not isinstance(other, Traced):  # the result of np.asarray
                    raise TypeError(SHARED)
                if np.shares_memory(plain(other), plain(self)):
                    del other.value
                else:
                    self.views.append(weakref.ref(other))
        self.value, self.mode, self.views = new.value, new.mode, None
        self.tangent, self.place = new.tangent, new.place
        return self


def trace(value: Value, mode: Mode, tangent: Value = None, place: int = 0) -> Traced:
    if type(value) is np.float64 or not value.ndim:
        x = Traced()
    else:
        x = TracedArray()
        x.views = None
    x.value, x.mode = value, mode
    x.tangent, x.place = tangent, place
    return x


def plain(thing: Value) -> Value:
    """The number or array inside, without any derivative."""
    while isinstance(thing, Traced):
        thing = thing.value
    return thing


def as_operand(thing: Value) -> Value:
    """Floats, or a traced value. A list that holds traced values becomes one traced array."""
    if isinstance(thing, Traced):
        return thing
    if isinstance(thing, (float, int)):
        return np.float64(thing)
    if isinstance(thing, np.ndarray) and type(thing).__name__ in ("MaskedArray", "matrix"):
        raise TypeError(f"A {type(thing).__name__} has arithmetic of its own. Pass a plain array.")
    if isinstance(thing, (list, tuple)) and {Traced, TracedArray} & set(map(type, thing)):
        return RULES[np.stack](thing)
    array = np.asarray(thing)
    if array.dtype.kind in "biuf":
        return array.astype(float, copy=False) if array.ndim else np.float64(array)
    if array.dtype == object and all(isinstance(t, (Traced, Real)) for t in array.flat):
        entries = [t if isinstance(t, Traced) else np.float64(t) for t in array.flat]
        return as_operand(entries).reshape(array.shape)
    raise TypeError(
        f"Expected real numbers, but got {thing!r:.60} ({type(thing).__name__}). "
        "Use a number, or a list or array of numbers."
    )


def partner(thing: Value) -> Value:
    """As `as_operand`, for arithmetic, in which pandas would keep its labels and its own rules."""
    if isinstance(thing, Traced) or type(thing) is np.float64:
        return thing
    if type(thing) is float or type(thing) is int:
        return np.float64(thing)
    if hasattr(thing, "iloc"):
        raise TypeError("A pandas object cannot carry a slope. Write its .to_numpy() in its place.")
    return as_operand(thing)
