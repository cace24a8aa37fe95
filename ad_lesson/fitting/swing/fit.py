"""Fit a damped oscillation to measurements, with no first guess: lesson 10."""

import numpy as np
from numpy.typing import ArrayLike

from ...checks import Floats, Question, positive_number
from .compare import Column
from .doubt import Request
from .finder import Finder
from .questions import Dialect, answer
from .repair import restarts
from .result import OscillationFit
from .samples import Clock, checked, elapsed, is_dated
from .wraps import full_turn

SMOOTHER = 0.75  # two passes over one signal have smaller squared steps when merged, by this factor


def fit_oscillation(t: ArrayLike, y: ArrayLike, period: float | None = None) -> OscillationFit:
    """Find the stretch that swings freely, and fit it by least squares.

    Raises ValueError if the data show no oscillation, or leave a doubt. The message then lists the
    calls that settle it. A rough `period` says which rhythm is meant.
    """
    clock, values = checked(t, y)
    _refuse_two_runs(clock, values)
    _refuse_wrapped(values)
    request = Request("", period=None if period is None else positive_number(period, "period"))
    finder = Finder({"": Column(clock, values)})
    return answer(finder, request, Dialect(_call, _samples))[1]


def _refuse_two_runs(clock: Clock, values: Floats) -> None:
    if not (rows := restarts(elapsed(clock, clock[0]))):
        return
    merged = values[np.argsort(clock, kind="stable")]
    if np.sum(np.diff(merged) ** 2) > SMOOTHER * np.sum(np.diff(values) ** 2):
        row = rows[0]
        raise Question(
            f"t starts again after {row} samples, as when a record holds several runs. "
            f"For the first:\nfit_oscillation(t[:{row}], y[:{row}])"
        )


def _refuse_wrapped(values: Floats) -> None:
    if turn := full_turn(values):
        raise Question(
            f"y jumps by {turn:.5g} and back, as an angle does when it passes a full turn. "
            f"To join it up:\ny = np.unwrap(y, period={turn!r})"
        )


def _rows(request: Request) -> str:
    """As an index, such as [t >= 5]."""
    tests = []
    if request.start is not None:
        tests.append(f"t >= {request.start!r}")
    if request.end is not None:
        tests.append(f"t <= {request.end!r}")
    if len(tests) == 2:
        return f"[({tests[0]}) & ({tests[1]})]"
    return f"[{tests[0]}]" if tests else ""


def _call(request: Request) -> str:
    period = f", period={request.period!r}" if request.period else ""
    return f"fit_oscillation(t{_rows(request)}, y{_rows(request)}{period})"


def _samples(request: Request) -> list[str]:
    second = ' / np.timedelta64(1, "s")' if is_dated(np.asarray(request.start)) else ""
    rows = _rows(request)
    return [f"my_t, my_y = t{rows}, y{rows}", f"my_t = (my_t - my_t.min()){second}"]
