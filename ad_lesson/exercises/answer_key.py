"""The true answers to an exercise, and how near to them a result must be."""

import itertools
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ..checks import Floats
from .dice import Dice
from .exercise import Exercise, Probe
from .feedback import show
from .running import Numbers, Outcome, run

SMALL = 0.01  # an entry below this share of the largest needs no more decimals than one that size
LAST_DRAWS = 0.85  # from this share of the way on, the units are at their extremes
MOST_TRIES = 1000  # at one random probe; an exercise's `draw` may turn most of them down
LAST_DIGITS = 2e-15  # about ten roundings
JUMP = 1e-6  # a larger change is no rounding: the probe sits on the edge between two cases


class Truth(NamedTuple):
    """What the solution gives on one probe."""

    probe: Probe
    outcome: Outcome
    numbers: Numbers
    alternatives: list[Numbers]
    tolerance: float
    scale: float  # the size of a typical answer, against which to judge an entry near 0
    rounding: float  # how far rounding the inputs can move the answer
    last_digit: float  # half a unit of the last digit that is needed, relative; 0 if all are

    def accepts(self, yours: Numbers | None) -> bool:
        return any(self.agree(yours, true) for true in [self.numbers, *self.alternatives])

    def agree(self, yours: Numbers | None, other: Numbers, at_least: float = 0) -> bool:
        if yours is None or yours.shape != other.shape:
            return False
        return bool(self.near(yours.entries, other.entries, at_least).all())

    def near(self, yours: Floats, other: Floats, at_least: float = 0) -> np.ndarray:
        """Entry by entry, whether two rows are equal within the tolerance, or within `at_least`."""
        allowed = max(self.tolerance, at_least) * (np.abs(other) + self.scale)
        if self.last_digit:
            largest = np.abs(self.numbers.entries).max(initial=self.scale)
            allowed += self.last_digit * np.maximum(np.abs(other), SMALL * largest)
        with np.errstate(invalid="ignore"):
            close = np.abs(yours - other) <= allowed + self.rounding
        # A known mistake may overflow. Whether that ends in NaN or in infinity is an accident.
        return np.where(np.isfinite(other), close, ~np.isfinite(yours))


def answer_key(exercise: Exercise) -> Iterator[Truth]:
    """The random probes are solved only for an answer that gets as far as them."""
    yield from _chosen(exercise)
    yield from _drawn(exercise)


def forget_answer_keys() -> None:
    _chosen.cache_clear()
    _drawn.cache_clear()


def random_probes(exercise: Exercise, seed: int = 0) -> Iterator[Probe]:
    if not exercise.draw:
        return
    dice = Dice(seed)
    for place, growth in enumerate(np.linspace(0, 1, exercise.draws).tolist()):
        dice.growth = growth
        dice.end = (-1) ** place if growth > LAST_DRAWS else 0
        tries = map(exercise.draw, itertools.repeat(dice, MOST_TRIES))
        with np.errstate(all="ignore"):  # those that are turned down may overflow
            probe = next((probe for probe in tries if isinstance(probe, tuple)), None)
        if probe is None:
            raise ValueError(f"draw gave no probe in {MOST_TRIES} tries. It must return a tuple.")
        yield probe


@lru_cache(maxsize=100)
def _chosen(exercise: Exercise) -> list[Truth]:
    solved = [(probe, *_solve(exercise, probe)) for probe in exercise.probes]
    sizes = [np.abs(numbers.entries).max() for *_, numbers in solved if numbers.entries.any()]
    scale = sorted(sizes)[len(sizes) // 2] if sizes else 1.0
    return [_truth(exercise, scale, *solution) for solution in solved]


@lru_cache(maxsize=100)
def _drawn(exercise: Exercise) -> list[Truth]:
    scale = _chosen(exercise)[0].scale
    probes = random_probes(exercise)
    return [_truth(exercise, scale, probe, *_solve(exercise, probe)) for probe in probes]


def _truth(
    exercise: Exercise, scale: float, probe: Probe, outcome: Outcome, true: Numbers
) -> Truth:
    others = [run(exercise, other, probe).numbers for other in exercise.alternatives]
    alternatives = [other for other in others if other]
    last_digit = 5 * 10.0**-exercise.digits if exercise.digits else 0
    rounding = 0 if exercise.digits else _rounding(exercise, probe, true, scale)
    return Truth(
        probe, outcome, true, alternatives, exercise.tolerance, scale, rounding, last_digit
    )


def _solve(exercise: Exercise, probe: Probe) -> tuple[Outcome, Numbers]:
    outcome = run(exercise, exercise.solution, probe)
    if isinstance(outcome.error, ImportError):  # a missing library is no fault of the probe's
        raise outcome.error
    if outcome.error:
        raise ValueError(
            f"The solution raises {outcome.error!r} on the probe {show(probe)}. A probe is the "
            "tuple of all the arguments, so a function of one pair takes ((0.5, 2.0),)."
        ) from outcome.error
    if outcome.numbers is None or not np.isfinite(outcome.numbers.entries).all():
        raise ValueError(
            f"The solution returns {show(outcome.value)} on the probe {show(probe)}. It must "
            "return finite numbers or truth values, alone or in tuples, lists or arrays."
        )
    return outcome, outcome.numbers


def _rounding(exercise: Exercise, probe: Probe, true: Numbers, scale: float) -> float:
    """A right answer may round its inputs, as u + π/2 does. Measure what that can cost."""
    moved = run(exercise, exercise.solution, _nudged(probe)).numbers
    if moved is None or moved.shape != true.shape:
        return 0.0
    change = np.abs(moved.entries - true.entries)
    return float(change[change < JUMP * (np.abs(true.entries) + scale)].max(initial=0))


def _nudged(thing: Any) -> Any:
    if type(thing) in (tuple, list):
        return type(thing)(map(_nudged, thing))
    if isinstance(thing, float) or isinstance(thing, np.ndarray) and thing.dtype == float:
        return thing * (1 + LAST_DIGITS)
    return thing
