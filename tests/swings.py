"""Follow the lines that the swing finder's questions offer, as a learner would."""

import contextlib
import io
import re

import numpy as np
import pytest

from ad_lesson import data, fit_curve, fit_oscillation
from ad_lesson.checks import Question


def question(t, y, match="", **arguments):
    with pytest.raises(Question, match=match or None) as asked:
        fit_oscillation(t, y, **arguments)
    return str(asked.value)


def offered_fits(t, y, match="", **arguments):
    """The fit that each line of the question gives."""
    lines = re.findall(r"(?m)^fit_oscillation.*", question(t, y, match, **arguments))
    names = {"fit_oscillation": fit_oscillation, "np": np, "t": t, "y": y}
    return [eval(line, names) for line in lines]


def fit_or_only_offer(t, y):
    try:
        return fit_oscillation(t, y)
    except Question:
        (fit,) = offered_fits(t, y)
        return fit


def offered_records(table, match="", **arguments):
    """The record that each line of the question gives."""
    record = data.Record(table, **arguments)
    assert record.fit is None and re.search(match, record.problem), record
    lines = re.findall(r"(?m)^record = (.*)", record.problem)
    return [eval(line, {"data": data, "my_table": table}) for line in lines]


def periods_of_two_modes(message, **names):
    """Run the code that a question about beats ends with."""
    code = message.split("\n\n")[1]
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(code, {"np": np, "fit_curve": fit_curve, **names})
    return sorted(float(text) for text in re.findall(r"p\[[26]\] = (\S+)", printed.getvalue()))
