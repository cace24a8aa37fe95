"""Functions that take a function and return its derivative, as another function.

The derivative is with respect to the first argument, unless `argnums` names another or a tuple of
them. An argument may be a number, an array, or nested dicts, lists and tuples of those.
"""

from collections.abc import Sequence
from numbers import Integral
from typing import TypeAlias

import numpy as np

from .dispatch import Function, Value
from .errors import MIXED_ENTRIES
from .forward import Forward, Seeds
from .reverse import vjp
from .structures import Rebuild, Structure, flatten, join, split
from .traced import ONE, PLAIN_NUMBERS, Traced, plain
from .traced_array import trace

Argnums: TypeAlias = int | Sequence[int]
MAX_JACOBIAN_ENTRIES = 200_000_000  # 1.6 GB
TANGENTS_PER_RUN = 12  # each takes as much memory as the values, so more inputs take more runs


def derivative(f: Function, order: int = 1, *, argnums: int = 0) -> Function:
    """The derivative of f, by forward mode.

    At an array, all entries move together, so an elementwise f gets its slope at every point.
    """
    if not isinstance(order, (int, Integral)) or order < 0:
        raise ValueError(f"order must be a whole number, 0 or more, but is {order!r}.")
    if not isinstance(argnums, (int, Integral)):
        raise TypeError("derivative takes one argument number. For several, use jacobian.")
    _check_function(f)
    if order == 0:
        return f
    lower = derivative(f, order - 1, argnums=argnums)

    def slope(*args: Structure, **kwargs: Structure) -> Value:
        mode = Forward()
        if len(args) == 1 and type(args[0]) in PLAIN_NUMBERS and not (argnums or kwargs):
            y = mode.run(lower, trace(np.float64(args[0]), mode, {0: ONE}))
        else:
            call = Call(lower, argnums, args, kwargs)
            y = mode.run(call, *[trace(x, mode, {0: ONE}) for x in call.inputs])
            looks_elementwise = y.size > 1 and [y.shape] == [x.shape for x in call.inputs]
            if looks_elementwise and mode.may_have_mixed and _mixes_entries(call):
                raise TypeError(MIXED_ENTRIES)
        return _finish(y, mode.tangent_of(y, 0))

    return slope


def value_and_gradient(f: Function, mode: str = "reverse", *, argnums: Argnums = 0) -> Function:
    """f and its gradient from one call. f must return one number."""
    if not isinstance(mode, str) or mode not in ("reverse", "forward"):
        raise ValueError(f"mode must be 'reverse' or 'forward', but is {mode!r}.")
    _check_function(f)

    def both(*args: Structure, **kwargs: Structure) -> tuple[Value, Structure]:
        call = Call(f, argnums, args, kwargs)
        if mode == "reverse":
            y, sweep = vjp(call, call.inputs)
            parts = sweep(_one_number(y))
        else:
            y, columns = value_and_jacobian(call.of_vector, join(call.inputs))
            _one_number(y)
            parts = list(split(join(columns), call.inputs))
        if len(parts) > 1:  # the sweep may hand the very same array to two inputs
            parts = [part.copy() for part in parts]
        slopes = call.rebuild(_finish(y, part) for part in parts)
        return y if isinstance(y, Traced) else float(y), slopes

    return both


def gradient(f: Function, mode: str = "reverse", *, argnums: Argnums = 0) -> Function:
    """The partial derivatives of f, in the structure of its input. f must return one number."""
    both = value_and_gradient(f, mode, argnums=argnums)
    return lambda *args, **kwargs: both(*args, **kwargs)[1]


def jacobian(f: Function, *, argnums: Argnums = 0) -> Function:
    """The derivative of every output with respect to every input: shape (*outputs, *inputs)."""
    _check_function(f)

    def tables(*args: Structure, **kwargs: Structure) -> Structure:
        call = Call(f, argnums, args, kwargs)
        return call.from_table(*_by_cheaper_mode(call.of_vector, join(call.inputs)))

    return tables


def hessian(f: Function, *, argnums: Argnums = 0) -> Function:
    """The second partial derivatives of f, which must return one number."""
    _check_function(f)

    def tables(*args: Structure, **kwargs: Structure) -> Structure:
        call = Call(f, argnums, args, kwargs)
        slopes, table = _by_sweeps(gradient(call.of_vector), join(call.inputs))
        rows = (np.moveaxis(part, 0, -1) for part in split(table.T, call.inputs))
        return call.rebuild(map(call.from_table, split(slopes, call.inputs), rows))

    return tables


def value_and_jacobian(f: Function, x: Value) -> tuple[Value, list[Value]]:
    """f(x) and the columns of its Jacobian, by forward mode, at a vector of floats.

    Column i has the shape of f(x). It may share memory with another, so do not change it.
    """
    columns = []
    for start in range(0, max(x.size, 1), TANGENTS_PER_RUN):
        batch = range(start, min(start + TANGENTS_PER_RUN, x.size))
        numbers = np.zeros(x.size, dtype=int)
        numbers[batch] = range(1, len(batch) + 1)
        mode = Forward()
        y = mode.run(f, trace(x, mode, Seeds(numbers)))
        _check_size(y.size, x.size)
        columns += [mode.tangent_of(y, i) for i in numbers[batch]]
    return mode.value_of(y), columns


class Call:
    """One call of f, as a function of the arrays to differentiate with respect to: its `inputs`."""

    def __init__(
        self, f: Function, argnums: Argnums, args: Sequence[Structure], kwargs: dict[str, Structure]
    ) -> None:
        self.f = f
        self.args = args
        self.kwargs = kwargs
        self.inputs: list[Value] = []
        self.is_single = not isinstance(argnums, (tuple, list, range))
        chosen: Value = [argnums] if self.is_single else argnums
        self.builders: dict[int, Rebuild] = {}
        for number in chosen:
            if number not in range(len(args)) or number in self.builders:
                raise TypeError(
                    f"argnums is {argnums}, but f was given {len(args)} arguments without a name. "
                    "Count those from 0, list each once, and pass them by position."
                )
            self.builders[number] = flatten(args[number], self.inputs)

    def __call__(self, *inputs: Value) -> Value:
        args = list(self.args)
        new = iter(inputs)
        for number, build in self.builders.items():
            args[number] = build(new)
        return self.f(*args, **self.kwargs)

    def of_vector(self, vector: Value) -> Value:
        """The same call, with all the inputs joined in one vector."""
        if len(self.inputs) == 1 and self.inputs[0].ndim == 1:
            return self(vector)
        return self(*split(vector, self.inputs))

    def rebuild(self, parts: Value) -> Structure:
        """Give one part for each input the structure of the chosen arguments."""
        results = [build(parts) for build in self.builders.values()]
        return results[0] if self.is_single else tuple(results)

    def from_table(self, y: Value, table: Value) -> Structure:
        """The same, for a table of derivatives whose last axis runs over the joined inputs."""
        return self.rebuild(
            _finish(np.reshape(plain(y), y.shape + (1,) * x.ndim), part)
            for x, part in zip(self.inputs, split(table, self.inputs))
        )


def _mixes_entries(call: Call) -> np.bool_:
    """Whether some entry of the result depends on more than one entry of the input.

    Move each at its own speed, a power of two. A slope that has only one source keeps its binary
    digits, which frexp gives.
    """
    mode = Forward()
    x = join(call.inputs)
    speeds = 32.0 ** -(np.random.default_rng(0).permutation(x.size) % 16)
    y = mode.run(call.of_vector, trace(x, mode, {0: ONE, 1: speeds}))
    together, apart = (plain(mode.tangent_of(y, i)) for i in (0, 1))
    differs = ~np.isclose(np.frexp(together)[0], np.frexp(apart)[0], rtol=1e-9, atol=0)
    return np.any(differs & (abs(together) + abs(apart) > 1e-250))  # smaller ones may underflow


def _by_cheaper_mode(f: Function, x: Value) -> tuple[Value, Value]:
    """f(x) and its Jacobian, at a vector x.

    Forward mode carries a tangent for each input, and reverse mode takes a sweep for each output.
    """
    if x.size > TANGENTS_PER_RUN:
        mode = Forward()
        if mode.run(f, trace(x, mode, {})).size < x.size:  # a run with no tangents costs little
            return _by_sweeps(f, x)
    y, columns = value_and_jacobian(f, x)
    table = join(columns).reshape(x.shape + y.shape)
    return y, table.transpose(*range(1, table.ndim), 0)


def _by_sweeps(f: Function, x: Value) -> tuple[Value, Value]:
    y, sweep = vjp(f, [x])
    _check_size(y.size, x.size)
    rows = []
    for index in np.ndindex(y.shape):
        seed = np.zeros(y.shape)
        seed[index] = 1
        rows += sweep(seed[()])
    return y, join(rows).reshape(y.shape + x.shape)


def _finish(y: Value, slopes: Value) -> Value:
    """Where the function is NaN it has no slope, though 1/x would offer one for log(−1)."""
    undefined = plain(y) != plain(y)
    if undefined.any() if undefined.ndim else undefined:
        slopes = slopes * np.where(undefined, np.nan, 1.0)
    if isinstance(slopes, Traced):
        return slopes.copy()
    if not slopes.ndim:
        return float(slopes)
    return slopes if slopes.flags.writeable else slopes.copy()


def _check_size(outputs: int, inputs: int) -> None:
    if outputs * inputs > MAX_JACOBIAN_ENTRIES:
        raise ValueError(
            f"{outputs:,} outputs by {inputs:,} inputs is past the limit of "
            f"{MAX_JACOBIAN_ENTRIES:,} entries. For an elementwise function, use derivative."
        )


def _check_function(f: object) -> None:
    if not callable(f):
        raise TypeError(f"Expected a function, not {f!r:.40}. Write derivative(f)(x), not f(x).")


def _one_number(y: Value) -> Value:
    """The seed for the output of a function that has a gradient."""
    if y.ndim:
        raise TypeError(
            f"A gradient needs a function that returns one number, but this one returns shape "
            f"{y.shape}. Sum the result, or use jacobian (derivative, if it acts elementwise)."
        )
    return ONE
