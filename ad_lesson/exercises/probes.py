"""Inputs and messages that the exercises of several lessons share."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import tuples
from ..checks import Floats
from .exercise import Function

USUAL_DIGITS = 6  # where a task names no digits, and is not about a rule for slopes
SOLVERS_DIGITS = 3  # any solver reaches these before its own rule stops it


@dataclass(frozen=True, repr=False)
class Named:
    """A function to use as an input, which feedback can print."""

    text: str
    function: Function

    def __call__(self, *inputs: object, **named: object) -> Any:
        return self.function(*inputs, **named)

    def __repr__(self) -> str:
        return self.text


def formula(text: str) -> Named:
    """A lambda from the course's own text, which may use NumPy and the rules for pairs."""
    return Named(text, eval(text, vars(tuples) | {"np": np}))


def on_pair(rule: Callable[[float, float], object]) -> Callable[[tuple[float, float]], object]:
    """Turn a function of u and du into a function of the pair (u, du)."""
    return lambda I: rule(*I)


# Probes have few digits, because the learner reads them and works them through by hand.


def numbers(count: int, seed: int = 0, size: int = 24) -> list[tuple[float, ...]]:
    """Probes of `count` numbers each, with both signs, and clear of 0."""
    draw = random.Random(seed).random
    return [
        tuple(round((0.3 + 2.7 * draw()) * (1 if draw() < 0.5 else -1), 2) for _ in range(count))
        for _ in range(size)
    ]


def extremes(*typical: float) -> list[tuple[float, ...]]:
    """Probes in which each number in turn is 0, small or large, while the others stay typical."""
    return [
        (*typical[:place], extreme, *typical[place + 1 :])
        for extreme in (0.0, 0.004, -0.03, 12.0, -25.0)
        for place in range(len(typical))
    ]


def arrays(*shapes: int | tuple[int, ...], seed: int = 0) -> list[tuple[Floats, ...]]:
    """Probes of one array for each shape."""
    rng = np.random.default_rng(seed)
    return [tuple(rng.normal(size=shape).round(1) for shape in shapes) for _ in range(4)]


def vectors(*lengths: int, seed: int = 0) -> list[Floats]:
    """For each length: mixed signs, one sign only, zeros and ties, small entries and large ones."""
    rng = np.random.default_rng(seed)
    found = []
    for length in lengths:
        sizes = rng.permutation(np.arange(1, 31 + length))[:length]  # all different
        mixed = rng.permutation(sizes * np.resize([1, -1], length))
        tied = rng.permutation(np.resize([7, 0, 7, -7, 0], length))
        found += [mixed / 10, sizes / 10, -sizes / 10, tied / 10, mixed / 1000, mixed * 10.0]
    return found


ONE_PAIR = [(pair,) for pair in [(2.0, 3.0), *numbers(2), *extremes(1.5, 2.0)]]
POSITIVE_PAIR = [((abs(u), du),) for u, du in [(9.0, 2.0), *numbers(2), *extremes(1.5, 2.0)] if u]

FORGOT_CHAIN = (
    "The chain rule is missing: that slope is right only when the derivative that comes in is 1. "
    "The slope must be multiplied by that derivative."
)
