"""Call a function on one probe, and keep whatever happens from disturbing the notebook."""

import contextlib
import copy
import io
import warnings
from numbers import Number
from typing import Any, NamedTuple

import numpy as np

from ..checks import Floats
from .exercise import Exercise, Function, Probe
from .time_limit import StillRunning, call_within

SECONDS_ALLOWED = 15  # for one probe: time for some 50,000 steps of descent


class Numbers(NamedTuple):
    """A result, whether it came as a tuple, a list or an array."""

    shape: tuple[object, ...]  # as NumPy's, or the shapes of the parts if those differ
    entries: Floats  # in one row


class Outcome(NamedTuple):
    value: Any
    numbers: Numbers | None  # None if the value holds anything but real numbers
    error: BaseException | None
    printed: str
    inputs: Probe  # as the function left them


def run(exercise: Exercise, function: Function, probe: Probe, seconds: float = 0) -> Outcome:
    seconds = seconds or SECONDS_ALLOWED
    inputs = copy.deepcopy(probe)
    printed = io.StringIO()
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            with contextlib.redirect_stdout(printed):
                value = call_within(seconds, lambda: exercise.observe(function, *inputs))
        return Outcome(value, as_numbers(value), None, printed.getvalue(), inputs)
    except (Exception, SystemExit, StillRunning) as error:
        return Outcome(None, None, error, printed.getvalue(), inputs)


def as_numbers(value: object) -> Numbers | None:
    with contextlib.suppress(TypeError, ValueError, OverflowError):
        array = np.asarray(value)
        if array.dtype.kind in "biuf" or (
            array.dtype.kind == "O" and all(isinstance(entry, Number) for entry in array.flat)
        ):
            return Numbers(array.shape, array.astype(float).ravel())
    if isinstance(value, tuple | list):
        parts = [part for part in map(as_numbers, value) if part]
        if len(parts) == len(value):
            shapes, entries = zip(*parts)
            return Numbers(shapes, np.concatenate(entries))
    return None
