"""What the learner sees: a verdict, a message, and evidence that can be checked by hand."""

import contextlib
import html
import inspect
import os
import zlib
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from .exercise import Function, Probe

Status = Literal["untried", "error", "wrong", "right"]
LOOKS = {
    "untried": ("○ Not yet tried", "#8C8C8C"),
    "error": ("! Raised an error", "#E69F00"),
    "wrong": ("✗ Not right yet", "#D55E00"),
    "right": ("✓ Right", "#009E73"),
}
MOST_ENTRIES = 100  # of one list; nobody checks more by hand
MOST_LINES = 12  # of what an answer prints


@dataclass(frozen=True, repr=False)
class Feedback:
    status: Status
    message: str
    evidence: str = ""
    exercise: str = ""  # its name
    answer: str = ""  # the fingerprint of the code that was judged

    def about(self, exercise: str, answer: Function) -> "Feedback":
        return replace(self, exercise=exercise, answer=fingerprint(_typed_source(answer)))

    @property
    def passed(self) -> bool:
        return self.status == "right"

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"{LOOKS[self.status][0]}. {self.message}\n{self.evidence}".strip()

    def _repr_html_(self) -> str:
        title, colour = LOOKS[self.status]
        style = "margin: 0.5em 0 0; white-space: pre-wrap"
        evidence = f'<pre style="{style}">{html.escape(self.evidence)}</pre>'
        return (
            f'<div style="border-left: 5px solid {colour}; padding: 0.4em 0.8em">'
            f"<b>{title}.</b> {html.escape(self.message)}{evidence if self.evidence else ''}</div>"
        )

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        """A notebook saves this beside the text, and `ad-lesson --progress` reads it."""
        return {}, {"ad_lesson": {"exercise": self.exercise, "answer": self.answer}}


def fingerprint(source: str) -> str:
    """A checksum for each line of code, so a function's fingerprint is a part of its cell's."""
    lines = ("".join(line.partition("#")[0].split()) for line in source.splitlines())
    return " ".join(f"{zlib.crc32(line.encode()):08x}" for line in lines if line)


def _typed_source(answer: Function) -> str:
    """The answer's source, if it was typed in a cell and not imported from a file."""
    with contextlib.suppress(OSError, TypeError):  # Python keeps no source for some callables
        if not os.path.exists(inspect.getfile(inspect.unwrap(answer))):
            return inspect.getsource(answer)
    return ""


def evidence(name: str, probe: Probe, printed: str, yours: str = "", true: str = "") -> str:
    """The call, with every digit so that it can be copied into a cell, and what came of it."""
    lines = printed.split("\n", MOST_LINES)
    if len(lines) > MOST_LINES and lines[-1]:  # how a loop ends says as much as how it starts
        half = MOST_LINES // 2
        lines = [*lines[:half], "…", *printed.rstrip().rsplit("\n", half)[-half:]]
    rows = {
        "input:": f"{name}({', '.join(map(show, probe))})",
        "printed:": ("\n" + " " * 11).join(map(shorten, lines)).rstrip(),
        "yours:": yours,
        "should be:": true,
    }
    return "\n".join(f"{label:<11}{text}" for label, text in rows.items() if text)


def show(thing: Any, digits: int | None = None) -> str:
    """As Python code, or else for reading, with floats rounded to `digits`."""
    if isinstance(thing, np.ndarray | np.generic):
        text = show(thing.tolist(), digits)
        return f"np.array({text})" if thing.ndim and not digits else text
    if type(thing) in (tuple, list):
        inside = ", ".join(show(part, digits) for part in thing[:MOST_ENTRIES])
        inside += ", …" if len(thing) > MOST_ENTRIES else ""
        if type(thing) is list:
            return f"[{inside}]"
        return f"({inside},)" if len(thing) == 1 else f"({inside})"
    if isinstance(thing, float) and digits:
        return f"{thing:z.{digits}g}"
    if callable(thing) and hasattr(thing, "__name__") and not digits:
        return thing.__name__
    return shorten(repr(thing))


def shorten(text: str, length: int = 200) -> str:
    return text if len(text) <= length else f"{text[:length]}…"
