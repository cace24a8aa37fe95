"""What the checker needs to know about one exercise."""

import random
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

Function = Callable[..., Any]


def call(function: Function, *inputs: Any) -> Any:
    return function(*inputs)


class Mistake(NamedTuple):
    """A wrong answer that learners give, and what to say to any answer that behaves like it."""

    function: Function
    message: str


class Exercise(NamedTuple):
    solution: Function
    probes: Sequence[tuple[Any, ...]]  # the inputs to try; the easiest to follow comes first
    mistakes: Sequence[Mistake]
    planted: Function | None = None  # in a bug hunt: how the code behaves as it is handed out
    observe: Function = call  # how to get a result from an answer and one probe


class Named(NamedTuple):
    """A function to use as an input, which feedback can print."""

    text: str
    function: Function

    def __call__(self, *inputs: Any) -> Any:
        return self.function(*inputs)

    def __repr__(self) -> str:
        return self.text


def numbers(count: int, seed: int = 0, size: int = 24) -> list[tuple[float, ...]]:
    """Probes of `count` numbers each, with both signs, and clear of 0."""
    draw = random.Random(seed).random
    return [
        tuple(round((0.3 + 2.7 * draw()) * (1 if draw() < 0.5 else -1), 2) for _ in range(count))
        for _ in range(size)
    ]


def arrays(*shapes: Any, seed: int = 0) -> list[tuple[Any, ...]]:
    """Probes of one array for each shape."""
    rng = np.random.default_rng(seed)
    return [tuple(rng.normal(size=shape).round(1) for shape in shapes) for _ in range(4)]


ONE_PAIR = [((2.0, 3.0),), *((pair,) for pair in numbers(2)), ((1.5, 0.0),)]
POSITIVE_PAIR = [((4.0, 3.0),), *(((abs(u), du),) for u, du in numbers(2)), ((1e-7, 2.0),)]
WIDE_PAIR = [*ONE_PAIR, ((40.0, -2.0),), ((-1e6, 0.5),)]  # far out, a nudge loses its digits

FORGOT_CHAIN = (
    "The chain rule is missing: that is the local slope alone. Multiply it by the derivative "
    "that came in with the pair."
)
