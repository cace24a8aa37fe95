"""A traced array can change in place, as NumPy's can, so it must know which others overlap it."""

import operator
import weakref
from collections.abc import Iterator

import numpy as np

from .dispatch import RULES, Function, Value
from .errors import SHARED, refuse_conversion
from .mode import Mode
from .traced import Traced, plain


def in_place(function: Function) -> Function:
    """As in NumPy, `x += y` changes an array under all of its names."""
    return lambda x, y: x.overwrite(function(x, y))


class TracedArray(Traced):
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
        self.value = new.value
        self.mode = new.mode
        self.views = None
        self.tangents = new.tangents
        self.place = new.place
        return self


def trace(value: Value, mode: Mode, tangents: Value, place: int = 0) -> Traced:
    """A new traced number or array."""
    if not mode.running:
        raise TypeError(
            "This value was stored during a derivative call that has ended, so its slope means "
            "nothing now. Return it from the function; do not keep it in a list or a cache."
        )
    if not value.ndim:
        x = Traced()
    else:
        x = TracedArray()
        x.views = None
    x.value = value
    x.mode = mode
    x.tangents = tangents
    x.place = place
    return x


RULES[np.copy] = lambda a: trace(a.value, a.mode, a.tangents, a.place)
