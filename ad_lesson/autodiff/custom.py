"""A derivative rule for a function of your own: lessons 08 and 15."""

import contextlib
import functools
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from .dispatch import Function, Value
from .mode import Linear, Mode, Parent, holds_traced, innermost
from .reverse import Reverse
from .structures import join
from .traced import Traced, as_operand

MOST_ROWS = 1000  # forward mode calls a VJP for each entry of the result, and each may be a solve


class Unrolling(Reverse):
    """Reverse mode that ignores these rules, and follows the functions' own steps."""


def with_derivative(
    *derivatives: Function | None, vjp: Function | None = None
) -> Callable[[Function], Function]:
    """Give a function its derivative, so that nothing inside it needs to be differentiated.

        @with_derivative(lambda x: 2 / np.sqrt(np.pi) * np.exp(-x**2))
        def erf(x):
            return math.erf(x)

    Give one derivative for each argument, or None for one that has none. Each takes the same
    arguments as the function. It returns the slope of each entry if the function is elementwise,
    and otherwise the gradient or Jacobian, in the shape (*outputs, *inputs).

    Where that Jacobian is too large, give `vjp` instead:

        @with_derivative(vjp=lambda adjoint, u, b: spsolve(A.T, adjoint))
        def solve(b):
            return spsolve(A, b)

    It takes the adjoint of the result, the result, and then the function's arguments. It returns
    the adjoint of the first argument, or a tuple with an adjoint or None for each argument.

    Write a rule in NumPy, and higher derivatives work too. `check_gradient` tests it.
    """
    if derivatives and vjp is not None:
        raise TypeError("Give with_derivative either the derivatives or vjp, but not both.")
    given = [rule for rule in (*derivatives, vjp) if rule is not None]
    if not given or not all(map(callable, given)):
        raise TypeError(
            "with_derivative needs a function for each argument: the derivative. Or give it one "
            "function for them all, as vjp=."
        )

    def decorate(function: Function) -> Function:
        name = getattr(function, "__name__", "the function")

        @functools.wraps(function)
        def wrapped(*args: Value, **kwargs: Value) -> Value:
            if _hides_traced([*args, kwargs]):
                raise TypeError(
                    f"{name} got a differentiated value by name or inside a dict, where its rule "
                    "cannot reach. Pass it by position, as an argument of its own."
                )
            args = tuple(as_operand(x) if holds_traced(x) else x for x in args)
            mode = innermost(args)
            if mode is None or isinstance(mode, Unrolling):
                return function(*args, **kwargs)
            call = RuledCall(name, mode, args, kwargs)
            y = call.checked(call.run(wrapped))
            parents = [call.by_vjp(vjp, y)] if vjp else call.by_slopes(derivatives, y)
            return mode.chain(y, *parents)

        return wrapped

    return decorate


class RuledCall:
    """One call of such a function, of which `mode` follows the `chosen` arguments."""

    def __init__(self, name: str, mode: Mode, args: Sequence[Value], kwargs: Value) -> None:
        self.name = name
        self.mode = mode
        self.chosen = {i: x for i, x in enumerate(args) if mode.owns(x)}
        # A VJP runs later, when the caller may have changed the arguments.
        self.values = [_copied(mode.value_of(x)) for x in args]
        self.options = {key: _copied(x) for key, x in kwargs.items()}

    def run(self, f: Function, *first: Value) -> Value:
        """Call the user's code on copies, because it may change its inputs."""
        options = {key: _copied(x) for key, x in self.options.items()}
        return f(*map(_copied, [*first, *self.values]), **options)

    def checked(self, result: Value) -> Value:
        result = as_operand(result).copy()  # the user's code may reuse its result
        if isinstance(result, Traced) and result.mode.level >= self.mode.level:
            raise TypeError(
                f"{self.name} uses a differentiated value that is not among its arguments, so "
                "its rule would miss that path. Make the value an argument of its own."
            )
        return result

    def by_slopes(self, rules: Sequence[Function | None], y: Value) -> list[Parent]:
        fix = "Give with_derivative one function for each argument."
        return [
            (self.chosen[i], _local(self.checked(self.run(rule)), self.chosen[i], y, self.name))
            for i, rule in self._for_chosen(rules, fix).items()
        ]

    def by_vjp(self, rule: Function, y: Value) -> Parent:
        """The chosen arguments are joined into one parent, so one call of the rule serves all."""
        y = y.copy()

        def back(adjoint: Value) -> Value:
            return join(self._adjoints(rule, adjoint, y))

        @functools.cache
        def table() -> Value:
            if y.size > MOST_ROWS:
                raise ValueError(
                    f"Forward mode would call the vjp of {self.name} for each of its {y.size:,} "
                    "results. Use gradient, in reverse mode, on each number whose slopes you need."
                )
            return np.stack([back(row.reshape(y.shape)[()]) for row in np.eye(y.size)])

        local = Linear(jvp=lambda t: (table() @ t).reshape(y.shape)[()], vjp=back)
        return join(self.chosen.values()), local

    def _adjoints(self, rule: Function, adjoint: Value, y: Value) -> list[Value]:
        returned = self._run_vjp(rule, adjoint, y)
        shares = returned if isinstance(returned, tuple) else (returned,)
        fix = "Its vjp must return an adjoint for it: in a tuple, if there are several arguments."
        wanted = self._for_chosen(shares, fix)
        for i, (share, x) in enumerate(zip(shares, self.values)):
            if share is not None and np.shape(share) != np.shape(x):
                raise ValueError(
                    f"The vjp of {self.name} returned shape {np.shape(share)} for argument {i}. "
                    f"Return that argument's own shape, {np.shape(x)}, as an array or a number."
                )
        if len(shares) > len(self.values):
            raise ValueError(
                f"The vjp of {self.name} returned {len(shares)} adjoints. Return one for each "
                f"argument that is passed by position: here, {len(self.values)}."
            )
        return [self.checked(share) for share in wanted.values()]

    def _run_vjp(self, rule: Function, adjoint: Value, y: Value) -> Value:
        try:
            return self.run(rule, adjoint, y)
        except Exception as error:
            if not holds_traced([adjoint, y, *self.values]):
                raise
            cause = f"{type(error).__name__}: {error}"
        # Raised out here, or the library's complaint would be explained in its place.
        raise TypeError(
            f"A second derivative must differentiate the vjp of {self.name}, and that failed. "
            "Write the vjp with NumPy, and with functions that have their own with_derivative. "
            f"({cause})"
        )

    def _for_chosen(self, things: Sequence[Value], fix: str) -> dict[int, Value]:
        """Of one thing for each argument, those of the chosen arguments. None may be missing."""
        for i in self.chosen:
            if i >= len(things) or things[i] is None:
                raise TypeError(
                    f"{self.name} got a differentiated value for an argument with no derivative: "
                    f"number {i}, counting from 0. {fix}"
                )
        return {i: things[i] for i in self.chosen}


def _copied(thing: Value) -> Value:
    """Arrays, sparse ones too, and lists can be changed in place."""
    is_data = isinstance(thing, list) or (hasattr(thing, "shape") and hasattr(thing, "copy"))
    return thing.copy() if is_data else thing


def _hides_traced(thing: Value) -> bool:
    """Whether a differentiated value lies in a dict, at any depth."""
    if isinstance(thing, Mapping):
        return any(holds_traced(part) or _hides_traced(part) for part in thing.values())
    return isinstance(thing, (list, tuple)) and any(map(_hides_traced, thing))


def _local(slopes: Value, x: Value, y: Value, name: str) -> Value | Linear:
    inputs, outputs = x.ndim, y.ndim
    if inputs and slopes.shape == y.shape + x.shape:
        return Linear(
            jvp=lambda t: np.tensordot(slopes, t, inputs),
            vjp=lambda g: np.tensordot(g, slopes, outputs),
        )
    with contextlib.suppress(ValueError):  # the shapes do not broadcast
        if np.broadcast_shapes(x.shape, slopes.shape, y.shape) == y.shape:
            return slopes
    raise ValueError(
        f"{name} turned shape {x.shape} into {y.shape}, but its derivative has shape "
        f"{slopes.shape}. Return the shape {y.shape + x.shape}, or a slope for each entry of the "
        "result if the function is elementwise."
    )
