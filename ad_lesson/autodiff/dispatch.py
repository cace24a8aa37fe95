"""The table from NumPy's functions to their rules. A function with no rule is refused."""

import inspect
import sys
from collections.abc import Callable
from typing import Any, NoReturn, TypeAlias

import numpy as np

# A number, an array, or a Traced that acts as one. NumPy's own types have no name for that.
Value: TypeAlias = Any
Function: TypeAlias = Callable[..., Value]
Shape: TypeAlias = tuple[int, ...]
Axes: TypeAlias = int | tuple[int, ...] | None

# SciPy's functions are listed by name, so that we need not import SciPy.
RULES: dict[Function | str, Function] = {}


def rule_for(*functions: Function | str) -> Callable[[Function], Function]:
    def register(rule: Function) -> Function:
        RULES.update(dict.fromkeys(functions, rule))
        return rule

    return register


def call(function: Function, args: tuple[Value, ...], options: dict[str, Value]) -> Value:
    rule = RULES.get(function) or RULES.get(name_of(function)) or refuse(name_of(function))
    try:
        return rule(*args, **options)
    except TypeError as error:
        if error.__traceback__ and error.__traceback__.tb_next:  # the rule did take the arguments
            raise
    if "dtype" in options and np.dtype(options.pop("dtype")) == float:  # which it is anyway
        return call(function, args, options)
    raise TypeError(
        f"On differentiated values, {name_of(function)} takes only these arguments: "
        f"{', '.join(inspect.signature(rule).parameters)}."
    )


def name_of(function: Function) -> str:
    name = function.__name__
    owner = getattr(function, "__self__", None)
    if isinstance(owner, np.ufunc):
        return f"{name_of(owner)}.{name}"
    for prefix, module in ("np", np), ("scipy.special", sys.modules.get("scipy.special")):
        if getattr(module, name, None) is function:
            return f"{prefix}.{name}"
    return f"{getattr(function, '__module__', None) or ''}.{name}".lstrip(".")


def refuse(name: str) -> NoReturn:
    raise TypeError(
        f"There is no derivative rule for {name}. Write it with operators and other NumPy "
        "functions, or wrap it in a function with a rule of your own: see help(with_derivative)."
    )
