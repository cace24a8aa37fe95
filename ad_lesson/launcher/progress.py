"""Which exercises a saved notebook has solved, going by the checker's verdicts in it."""

import re
from collections.abc import Iterator

from ..exercises.course import course_exercises
from ..exercises.feedback import LOOKS, fingerprint
from .notebooks import Json, code_cells, text_of

# From best to worst. Where several cells check one exercise, the best of them counts.
STATES = ["solved", "not right yet", "raised an error", "not checked", "not tried", "missing"]
STATUSES = dict(right="solved", wrong="not right yet", error="raised an error", untried="not tried")
TITLES = {LOOKS[status][0]: state for status, state in STATUSES.items()}
VERDICT = re.compile(f"^({'|'.join(TITLES)})", re.MULTILINE)
# A printed verdict has no metadata, nor has one from 0.1.0 or 0.2.0. Its words give the name.
NAMED = re.compile(r"(?:\A\. |\A\. Make |^input: +)(\w+)(?: gave | return |\()", re.MULTILINE)
CHECK = re.compile(r"""\bcheck\(\s*(?:[^()]*,[^()"']*["'])?(\w+)["']?\s*\)""")


def states_in(notebook: Json) -> Iterator[tuple[str, str]]:
    """The name and the state of each exercise that a cell checks."""
    cells = code_cells(notebook)
    code = fingerprint("\n".join(text_of(cell["source"]) for cell in cells))
    for cell in cells:
        source = text_of(cell["source"])
        verdicts = dict(_verdicts(cell))
        crashed = any(output["output_type"] == "error" for output in cell["outputs"])
        for name in {*verdicts, *_checked_names(source)}:
            state, answer = verdicts.get(
                name, ("raised an error" if crashed else "not checked", "")
            )
            stub = course_exercises()[name].stub if name in course_exercises() else ""
            if answer and answer in code:
                yield name, state
            elif _is_unanswered(name, source, stub):
                yield name, "not tried"  # any other verdict is about code that has gone
            elif answer or (state == "not tried" and "..." in stub):
                yield name, "not checked"  # it was edited after its last run
            else:
                yield name, state


def _verdicts(cell: Json) -> Iterator[tuple[str, tuple[str, str]]]:
    """Each verdict's exercise, with its state and, if it was saved, the answer's fingerprint."""
    for output in cell["outputs"]:
        saved = output.get("metadata", {}).get("ad_lesson", {})
        text = text_of(output.get("text") or output.get("data", {}).get("text/plain", ""))
        _, *parts = VERDICT.split(text)
        for title, words in zip(parts[::2], parts[1::2]):
            named = NAMED.search(words)
            if name := saved.get("exercise") or (named and named[1]):
                yield str(name), (TITLES[title], saved.get("answer", ""))


def _checked_names(source: str) -> list[str]:
    return CHECK.findall(_without_comments(source))


def _is_unanswered(name: str, source: str, stub: str) -> bool:
    code = _without_comments(source)
    # Another version of the lesson may have another stub, which is known by its three dots.
    is_blank = code.count("return") == 1 and "return ..." in code and f"def {name}(" in code
    return is_blank or fingerprint(source) == fingerprint(stub)


def _without_comments(source: str) -> str:
    return re.sub("#.*", "", source)
