"""An answer on one probe: what it did, and what it should have done."""

from collections.abc import Iterator
from typing import NamedTuple

from .answer_key import Truth, answer_key
from .exercise import Exercise, Function
from .running import Outcome, run
from .time_limit import StillRunning


class Trial(NamedTuple):
    outcome: Outcome
    truth: Truth
    passed: bool


def trials_of(function: Function, exercise: Exercise) -> Iterator[Trial]:
    """The chosen probes, and then the random ones. A loop that had to be stopped ends the list."""
    for truth in answer_key(exercise):
        outcome = run(exercise, function, truth.probe)
        yield Trial(outcome, truth, truth.accepts(outcome.numbers))
        if isinstance(outcome.error, StillRunning):
            return
