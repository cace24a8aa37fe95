"""Send Python's operators and NumPy's functions to their rules, and refuse what has none.

Whatever would turn a traced value back into a bare number raises, because it would lose the slope.
"""

import inspect
import operator
from typing import Any, NoReturn

import numpy as np

from .linear import ARRAY_RULES, add_view, getitem
from .slopes import FLAT, SLOPES
from .traced import Function, Traced, TracedArray, apply_binary, apply_unary, as_operand, plain

BUILD_INSTEAD = (
    "Build a new array instead: with np.stack([...]), np.concatenate or np.where, "
    "or with `a = a + x` in place of `a += x`."
)
ARITHMETIC: dict[str, np.ufunc] = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "truediv": np.divide,
    "pow": np.power,
    "mod": np.remainder,
}
# On single numbers, Python's operators are several times as quick as the ufuncs.
OPERATORS = {ufunc: getattr(operator, name) for name, ufunc in ARITHMETIC.items()}


def partner(thing: Any) -> Any:
    """The other side of an operation with a traced value."""
    if isinstance(thing, Traced):
        return thing
    if type(thing) in (float, int):
        return np.float64(thing)
    if hasattr(thing, "iloc"):  # without its labels, it would line up and average differently
        raise TypeError("A pandas object cannot carry a slope. Write its .to_numpy() in its place.")
    return as_operand(thing)


def array_ufunc(self: Traced, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
    if "out" in options:
        raise TypeError(f"A plain array cannot store a differentiated value. {BUILD_INSTEAD}")
    if method != "__call__" or options:
        refuse(f"{ufunc.__name__}.{method}" if not options else f"{ufunc.__name__} with {options}")
    slopes = SLOPES.get(ufunc)
    if slopes is None:
        return array_function(self, ufunc, (), [partner(thing) for thing in inputs], {})
    if len(inputs) == 1:
        return apply_unary(ufunc, slopes[0], self)
    a, b = inputs
    function = OPERATORS.get(ufunc, ufunc)
    return apply_binary(function, slopes[0], slopes[1], partner(a), partner(b))


def array_function(self: Traced, function: Any, types: Any, args: Any, options: Any) -> Any:
    rule = ARRAY_RULES.get(function)
    if rule is not None:
        try:
            return rule(*args, **options)
        except TypeError:
            check_arguments(function, rule, args, options)
            raise
    if function in FLAT:
        return function(*map(plain, args), **{k: plain(v) for k, v in options.items()})
    if function in (np.equal, np.not_equal):
        a, b = (plain(as_operand(side)) for side in args)
        if np.any(a == b):
            raise TypeError(
                "A differentiated value ties in == or != (or is 0 in an `if`). That branch holds "
                "at one point only, so it cannot tell the slope there. Use one formula for the "
                "whole neighbourhood, such as a series where abs(x) < 1e-4."
            )
        return function(a, b)
    refuse(function.__name__)


def check_arguments(function: Function, rule: Function, args: Any, options: Any) -> None:
    signature = inspect.signature(rule)
    try:
        signature.bind(*args, **options)
    except TypeError as error:
        raise TypeError(
            f"On differentiated values, write np.{function.__name__} with only these arguments: "
            f"{', '.join(signature.parameters)} ({error})."
        ) from None


def refuse(name: str) -> NoReturn:
    raise TypeError(
        f"There is no derivative rule for {name}. Write it with operators and the NumPy functions "
        "that have one, such as np.exp, np.sum, np.where and indexing (see docs/reference.md)."
    )


def refuse_conversion(self: Traced, *ignored: Any) -> NoReturn:
    raise TypeError(
        "Turning a differentiated value into a bare number would drop its slope. Write np.sin(x) "
        f"for math.sin(x), and x for float(x). Are you storing it in a plain array? {BUILD_INSTEAD}"
    )


def refuse_assignment(self: Traced, index: Any, value: Any) -> NoReturn:
    raise TypeError(f"The entries of a differentiated array cannot be assigned. {BUILD_INSTEAD}")


def as_object_array(self: Any, dtype: Any = None, copy: Any = None) -> Any:
    """np.array(x) gives an array of traced numbers, which is slow but keeps every slope."""
    if dtype is not None and np.dtype(dtype).kind != "O":
        refuse_conversion(self)
    entries = np.empty(self.shape, dtype=object)
    for index in np.ndindex(self.shape):
        entries[index] = self[index]
    if not copy:  # np.asarray promises the same memory, so neither side may change on its own
        entries.flags.writeable = False
        add_view(self, entries)
    return entries


def arithmetic(ufunc: np.ufunc) -> tuple[Function, Function]:
    """The methods for `x + other` and for `other + x`."""
    function, (by_a, by_b) = OPERATORS[ufunc], SLOPES[ufunc]
    return (
        lambda x, other: apply_binary(function, by_a, by_b, x, partner(other)),
        lambda x, other: apply_binary(function, by_a, by_b, partner(other), x),
    )


def in_place(function: Function) -> Function:
    """`x += other` changes an array under all of its names, as it does in NumPy."""

    def method(x: Any, other: Any) -> Any:
        if any(view() is not None and view() is not x for view in getattr(x, "views", ())):
            raise TypeError(f"This array shares its entries with another one. {BUILD_INSTEAD}")
        y = function(x, other)
        if not isinstance(y, Traced):
            y = 0 * x + y
        if y.shape != x.shape:
            raise ValueError(f"A result of shape {y.shape} does not fit in shape {x.shape}.")
        x.value, x.link, x.mode = y.value, y.link, y.mode
        return x

    return method


def as_method(function: Function) -> Function:
    return lambda *args, **options: function(*args, **options)


def unpacked(arguments: tuple[Any, ...]) -> Any:
    """x.reshape(2, 3) means the same as x.reshape((2, 3))."""
    return arguments[0] if len(arguments) == 1 else arguments


NUMBER_METHODS: dict[str, Any] = {
    "__array_ufunc__": array_ufunc,
    "__array_function__": array_function,
    "__pandas_priority__": 5000,  # above a DataFrame's, so that `column * x` is refused here
    "__hash__": None,  # a cache would answer with the slope of an earlier call
    "__neg__": lambda x: apply_unary(operator.neg, SLOPES[np.negative][0], x),
    "__bool__": lambda x: bool(x != 0),
    "__round__": lambda x, digits=None: round(plain(x), digits),
    "__rfloordiv__": lambda x, other: np.floor_divide(other, x),
    "__divmod__": lambda x, other: (x // other, x % other),
    "__rmatmul__": lambda x, other: np.matmul(other, x),
    "T": property(np.transpose),
    "reshape": lambda x, *shape, **options: np.reshape(x, unpacked(shape), **options),
    "transpose": lambda x, *axes: np.transpose(x, unpacked(axes) if axes else None),
    "flatten": lambda x, *order, **options: np.ravel(x, *order, **options).copy(),
    "astype": lambda x, dtype: x.copy() if np.dtype(dtype) == float else refuse_conversion(x),
    "conjugate": lambda x: x,
    "sum": ARRAY_RULES[np.sum],
    "clip": ARRAY_RULES[np.clip],
    **dict.fromkeys(
        ["__float__", "__int__", "__complex__", "__reduce__", "item"], refuse_conversion
    ),
}
ARRAY_METHODS: dict[str, Any] = {
    "__array__": as_object_array,
    "__getitem__": getitem,
    "__setitem__": refuse_assignment,
    "__len__": lambda x: x.shape[0],
    "__iter__": lambda x: (x[i] for i in range(len(x))),
    "__imatmul__": in_place(operator.matmul),
    "__ifloordiv__": in_place(operator.floordiv),
    "dtype": np.dtype(float),
    "tolist": lambda x: [entry.tolist() if entry.ndim else entry for entry in x],
}
for _name, _ufunc in ARITHMETIC.items():
    NUMBER_METHODS[f"__{_name}__"], NUMBER_METHODS[f"__r{_name}__"] = arithmetic(_ufunc)
    ARRAY_METHODS[f"__i{_name}__"] = in_place(OPERATORS[_ufunc])
for _name, _numpy_name in {
    **{"lt": "less", "le": "less_equal", "gt": "greater", "ge": "greater_equal"},
    **{"eq": "equal", "ne": "not_equal", "floordiv": "floor_divide"},
    **{"pos": "positive", "abs": "absolute", "matmul": "matmul"},
}.items():
    NUMBER_METHODS[f"__{_name}__"] = as_method(getattr(np, _numpy_name))
# x.mean() and its kin. On np.array([x, y]), NumPy also looks for np.exp as a method of each entry.
for _name in [
    *"mean var std prod cumsum cumprod max min argmax argmin argsort".split(),
    *"dot ravel squeeze swapaxes round".split(),
    *(ufunc.__name__ for ufunc in SLOPES),
]:
    NUMBER_METHODS[_name] = as_method(getattr(np, _name))
for _class, _methods in (Traced, NUMBER_METHODS), (TracedArray, ARRAY_METHODS):
    for _name, _method in _methods.items():
        setattr(_class, _name, _method)
