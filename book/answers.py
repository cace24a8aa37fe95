"""Inside the reader's browser: run one answer after the cells above it, and check it."""

import ast
import contextlib
import io
import linecache
import re
import traceback
from functools import cache
from types import CodeType
from typing import Any

from ad_lesson.exercises import Exercise, Feedback, check
from ad_lesson.exercises.course import LAST_LINE, shipped_lessons
from ad_lesson.exercises.feedback import LOOKS, shorten
from ad_lesson.exercises.running import run
from ad_lesson.exercises.time_limit import StillRunning
from ad_lesson.launcher.notebooks import code_cells, read_notebook, text_of

Names = dict[str, Any]
MAGIC_LINE = re.compile(r"^%.*", re.MULTILINE)
MOST_PRINTED = 3000  # characters
SECONDS_TO_DEFINE = 3  # for an earlier answer, which has only to define its functions
NO_DATA = (
    "On this page the cells above are run for you, but only for their imports, functions and "
    "classes. Their data and figures need the notebook."
)
ENDLESS: set[str] = set()  # earlier answers that had to be stopped, and are not waited for again


def check_answer(lesson: str, name: str, answers: dict[str, str]) -> dict[str, str]:
    """Judge `answers[name]`. Each check starts afresh, so no deleted code lingers."""
    names: Names = {"__name__": "__main__"}
    broken = _run_cells_above(lesson, name, answers, names)
    with contextlib.redirect_stdout(io.StringIO()) as printed, contextlib.redirect_stderr(printed):
        feedback = _judge(name, answers[name], names)
    notes = [f"Your {earlier}, further up, could not be run." for earlier in broken]
    if feedback.message.startswith("NameError"):
        notes.append(NO_DATA)
    return {
        "status": feedback.status,
        "title": f"{LOOKS[feedback.status][0]}.",
        "message": feedback.message,
        "evidence": feedback.evidence,
        "printed": shorten(printed.getvalue(), MOST_PRINTED),
        "note": "" if feedback.passed else " ".join(notes),
    }


def without_check(source: str) -> str:
    """The Check button stands for a stub's last line."""
    return LAST_LINE.sub("", source.rstrip()).rstrip()


def _run_cells_above(lesson: str, name: str, answers: dict[str, str], names: Names) -> list[str]:
    """Run the lesson's definitions and the reader's answers. Return the answers that failed."""
    broken = []
    for place, source in enumerate(_sources(lesson)):
        exercise = LAST_LINE.search(source)
        if not exercise:
            for statement in _definitions(source, f"{lesson}, cell {place}"):
                with contextlib.suppress(Exception):  # it needs data, or a library that is absent
                    exec(statement, names)
        elif exercise[1] == name:
            break
        elif exercise[1] in answers and not _runs(exercise[1], answers[exercise[1]], names):
            broken.append(exercise[1])
    return broken


@cache
def _sources(lesson: str) -> list[str]:
    [file] = (file for file in shipped_lessons() if file.stem == lesson)
    return [text_of(cell["source"]) for cell in code_cells(read_notebook(file))]


@cache
def _definitions(source: str, file: str) -> list[CodeType]:
    """A cell's imports, functions and classes, compiled one by one. The rest may be slow."""
    kept = []
    for statement in _parse(MAGIC_LINE.sub("", source), file):
        if isinstance(statement, ast.ImportFrom):  # one name that is absent must not stop the rest
            parts = [ast.ImportFrom(statement.module, [alias], 0) for alias in statement.names]
            kept += [ast.copy_location(part, statement) for part in parts]
        elif isinstance(statement, ast.Import | ast.FunctionDef | ast.ClassDef):
            kept.append(statement)
    return [_compile([statement], file) for statement in kept]


def _runs(name: str, source: str, names: Names) -> bool:
    """Run an earlier answer as the checker runs one: in silence, and for a limited time."""

    def define() -> None:
        exec(_compile(_parse(without_check(source), name), name), names)

    if source in ENDLESS:
        return False
    error = run(Exercise(define, probes=[]), define, (), SECONDS_TO_DEFINE).error
    if isinstance(error, StillRunning):
        ENDLESS.add(source)
    return error is None


def _judge(name: str, source: str, names: Names) -> Feedback:
    try:
        statements = _parse(without_check(source), name)
        last = statements.pop() if statements and isinstance(statements[-1], ast.Expr) else None
        exec(_compile(statements, name), names)
        value = last and eval(compile(ast.Expression(last.value), name, "eval"), names)
        if value is not None:  # a notebook shows the value that a cell ends on
            print(repr(value))
        if not callable(names.get(name)):
            return Feedback("error", f"There is no function called {name}. Keep that name.")
        return check(names[name], name)
    except BaseException as error:  # exit() too
        message = f"{type(error).__name__}: {shorten(str(error), 600)}"
        return Feedback("error", message, _place_of(error, name))


def _place_of(error: BaseException, file: str) -> str:
    if isinstance(error, SyntaxError) and error.text:
        return "".join(traceback.format_exception_only(error)[1:-1]).rstrip()  # the line, and a ^
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame[0] == file]
    return f"line {frames[-1].lineno}: {frames[-1].line}" if frames else ""


def _parse(source: str, file: str) -> list[ast.stmt]:
    """The checker reads an answer's source from linecache, where IPython would have put it."""
    linecache.cache[file] = len(source), None, (source + "\n").splitlines(keepends=True), file
    return ast.parse(source, file).body


def _compile(statements: list[ast.stmt], file: str) -> CodeType:
    return compile(ast.Module(statements, []), file, "exec")
