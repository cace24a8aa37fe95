"""A log from Arduino's serial monitor, with labels or time stamps, rewritten as a plain table.

10:15:02.120 -> t:20 angle:3.5      becomes      10:15:02.120;20;3.5
"""

import io
import re
from collections import Counter
from typing import NamedTuple, TextIO

from .cells import is_number
from .question import Question
from .times import is_time
from .units import UNIT, has_unit

SEPARATOR = ";"  # of the rewritten table
SAMPLE = 80  # lines, which are enough to tell a log from a table
STAMP = re.compile(r" *(\d\d:\d\d:\d\d[.:\d]*) -?>")

_LABEL = r"[^\W\d][^:=,;|\t]*?"
_LAST_WORD = rf" ?(?:{UNIT}|%)(?= *(?:[,;|\t]|$)|  +\w)"  # "Z: 9.8 m/s^2, ..."
_SHORT_WORD = r" [^\s\d:=,;|]{1,3}(?= [^\W\d])"  # "ms" in "t: 20 ms y: 3", but not "Gyro"
_VALUE = rf"[^\s,;|]+(?:{_LAST_WORD}|{_SHORT_WORD})?"
READING = re.compile(rf"(?P<label>{_LABEL})\s*[:=]\s*(?P<value>{_VALUE})[\s,;|]*")


class Form(NamedTuple):
    """What all the rows of a log have in common."""

    is_stamped: bool
    labels: tuple[str, ...]  # one for each reading, and "" if the log has none
    separator: str | None  # between readings with no labels; None stands for spaces

    @property
    def names(self) -> list[str]:
        return ["clock", *self.labels] if self.is_stamped else list(self.labels)


class Line(NamedTuple):
    form: Form
    stamp: list[str]  # one cell, or none
    values: list[str]

    @property
    def has_numbers(self) -> bool:
        return any(is_number(value) or has_unit(value) for value in self.values)


def log_form(top: list[str]) -> Form | None:
    """The form of a usual line, if these are the top lines of a log."""
    data = [text for text in top[-SAMPLE:] if re.search(r"\d", text)]
    data = data[(len(data) - 1) // 2 :]  # well below any greeting
    logged = [_cut(text) for text in data if STAMP.match(text) or _readings(text.strip())]
    usual = Counter(line.form for line in logged if line.has_numbers).most_common(1)
    return usual[0][0] if usual and 2 * len(logged) > len(data) else None


def as_table(log: TextIO, form: Form) -> TextIO:
    """Line for line, so that the lines keep their numbers. Messages become comments."""
    log.seek(0)
    texts = log.read().rstrip().split("\n")
    table = io.StringIO()
    has_begun = False
    for number, text in enumerate(texts, 1):
        line = _cut(text)
        message = STAMP.sub("", text).strip()
        is_inside = has_begun and number < len(texts)  # the last line is often cut short
        could_be_names = line.form._replace(is_stamped=True) == form and not any(form.labels)
        if line.form == form and (line.has_numbers or any(form.labels)):
            has_begun = True
            print(*line.stamp, *line.values, sep=SEPARATOR, file=table)
        elif could_be_names and not has_begun and not line.has_numbers:
            print("clock", *line.values, sep=SEPARATOR, file=table)
        elif is_inside and re.search(r"\d", message):
            raise Question(
                f"Line {number} has {message[:60]!r}, which is not like the other lines of the "
                "log. Correct it or delete it. Each line must have the same readings, in one order."
            )
        else:
            print(f"# {message}" if message else "", file=table)
    table.seek(0)
    return table


def _cut(text: str) -> Line:
    match = STAMP.match(text)
    stamp = [match[1]] if match else []
    text = text[match.end() if match else 0 :].strip().rstrip(",;|")
    if readings := _readings(text):
        labels, values = zip(*readings)
        return Line(Form(bool(stamp), labels, None), stamp, list(values))
    separator = next((mark for mark in "\t;|," if mark in text), None)
    cells = [text] if has_unit(text) else [cell.strip() for cell in text.split(separator)]
    return Line(Form(bool(stamp), ("",) * len(cells), separator), stamp, cells)


def _readings(text: str) -> list[tuple[str, str]]:
    """The label and the value of each reading, if the text holds nothing else."""
    readings = []
    end = 0
    while match := READING.match(text, end):
        readings.append((match["label"], match["value"]))
        end = match.end()
    return readings if end == len(text) and not is_time(text) else []
