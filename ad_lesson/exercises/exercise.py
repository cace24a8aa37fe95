"""What the checker needs to know about one exercise."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

Function = Callable[..., Any]  # each exercise has a signature of its own
Probe = tuple[Any, ...]  # the arguments of one call


def call(function: Function, *inputs: object) -> object:
    return function(*inputs)


class NotAsAsked(Exception):
    """Raised by an exercise's `observe`, to say why the answer is not of the form asked for."""


class Mistake(NamedTuple):
    """A wrong answer that learners give, and what to say to any answer that behaves like it.

    The checker sees results and not code, so the message must be true of the results.
    """

    function: Function
    message: str


@dataclass(frozen=True, eq=False)
class Exercise:
    """A right answer, the inputs on which to compare others with it, and the known wrong ones."""

    solution: Function
    probes: Sequence[Probe]  # feedback shows the first that fails, so the easiest comes first
    mistakes: Sequence[Mistake] = ()
    planted: Function | None = None  # in a bug hunt: how the code behaves as it is handed out
    observe: Function = call  # how to get a result from an answer and one probe
    pairs: bool = False  # whether the answer works on (value, derivative) pairs, for the tips
    symbols: Mapping[str, str] = field(default_factory=dict)  # a name in the task: how to get it
    alternatives: Sequence[Function] = ()  # other solutions, where the task leaves a choice
    tolerance: float = 1e-12  # room for any order of rounding, and none for a finite difference
    tips: Mapping[str, str] = field(default_factory=dict)  # a pattern in an error: what it means
    advice: str = ""  # for wrong numbers that are no known mistake, in place of the usual remark
    needs: Sequence[str] = ()  # earlier exercises, in order, whose answers this one calls
    draw: Function | None = None  # from Dice, a random probe, or None to be asked again
    draws: int = 40  # how many of those follow the chosen probes
    digits: int | None = None  # significant digits that are enough, where not all are needed
    parts: Mapping[str, str] = field(default_factory=dict)  # of a result: a hint if only it differs
