"""Call a function on one probe, and keep whatever happens from disturbing the notebook."""

import contextlib
import copy
import io
import itertools
import os
import site
import sys
import time
import warnings
from collections.abc import Iterator
from numbers import Number
from types import FrameType
from typing import Any, NamedTuple

import numpy as np

from ..checks import Floats
from .exercise import Exercise, Function, Probe

SECONDS_ALLOWED = 3  # for one probe; the course's own solutions need milliseconds
LIBRARY_FOLDERS = (
    os.path.dirname(os.path.dirname(__file__)) + os.sep,
    os.path.dirname(os.path.dirname(np.__file__)) + os.sep,
    os.path.dirname(os.__file__) + os.sep,
    f"{site.getusersitepackages()}{os.sep}",  # where %pip puts JAX on a shared server
    "<frozen",
)


class StillRunning(BaseException):
    """Not an Exception, so that `except Exception` in an endless loop cannot swallow it."""


class Numbers(NamedTuple):
    """A result, whether it came as a tuple, a list or an array."""

    shape: tuple[object, ...]  # as NumPy's, or the shapes of the parts if those differ
    entries: Floats  # in one row


class Outcome(NamedTuple):
    value: object
    numbers: Numbers | None  # None if the value holds anything but real numbers
    error: BaseException | None
    printed: str
    inputs: Probe  # as the function left them


def run(exercise: Exercise, function: Function, probe: Probe) -> Outcome:
    inputs = copy.deepcopy(probe)
    printed = io.StringIO()
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            with contextlib.redirect_stdout(printed), _time_limit():
                value = exercise.observe(function, *inputs)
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


def is_learners(frame: FrameType) -> bool:
    file = frame.f_code.co_filename
    module = frame.f_globals.get("__name__", "__main__")
    if file == "<string>":  # made by exec, as the methods of a library's dataclasses are
        return module == "__main__"
    return not file.startswith(LIBRARY_FOLDERS)


@contextlib.contextmanager
def _time_limit() -> Iterator[None]:
    """Stop an endless loop. Unlike an alarm signal, tracing also works on Windows."""
    if sys.gettrace():  # a debugger is at work, and may pause for as long as it likes
        yield
        return
    deadline = time.monotonic() + SECONDS_ALLOWED
    steps = itertools.count(1)

    def at_each_step(*_: object) -> Any:
        # Only now and then, so that one slow line, such as an import, is not taken for a loop.
        if next(steps) % 5000 == 0 and time.monotonic() > deadline:
            raise StillRunning
        return at_each_step

    def at_each_call(frame: FrameType, *_: object) -> Any:
        if not is_learners(frame):
            return None
        frame.f_trace_opcodes = True  # `while True: pass` never reaches a new line
        return at_each_step

    sys.settrace(at_each_call)
    try:
        yield
    finally:
        sys.settrace(None)
