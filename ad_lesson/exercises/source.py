"""What an answer's code shows, where its results alone would mislead."""

import ast
import dis
import inspect
import linecache
import re
from collections.abc import Iterator, Mapping
from types import CodeType

from .course import course_exercises
from .exercise import Function


def leftover_tip(function: Function, symbols: Mapping[str, str]) -> str:
    """A name from the task raises no NameError if an earlier cell happens to have made it."""
    function = inspect.unwrap(function)
    for name in global_names(function):
        if name in symbols and name in function.__globals__ and not _making(name, function):
            thing = function.__globals__[name]
            if not callable(thing) or thing.__module__ == function.__module__:  # not imported
                return f"The {name} here is left over from an earlier cell. {symbols[name]}"
    return ""


def global_names(function: Function) -> list[str]:
    """The names that the function takes from outside itself."""
    function = inspect.unwrap(function)
    return list(_global_names(function.__code__)) if inspect.isfunction(function) else []


def has_caret(function: Function) -> bool:
    """Between whole numbers, ^ raises no error, and is no power. Between two tests, it is meant."""
    definitions = _making(getattr(function, "__name__", ""), function)
    return any(re.search(r"\^ \(?-?\d", ast.unparse(part)) for part in definitions)


def makes_an_array(function: Function) -> bool:
    """Whether it is on purpose that the function returns an array."""
    names = function.__code__.co_names if inspect.isfunction(function) else ()
    return bool({"array", "asarray", "stack", "hstack", "zeros", "empty"} & set(names))


def is_edited(function: Function, name: str) -> bool:
    """Whether its code differs from the stub's. Comments and the names of variables are no edit."""
    if name not in course_exercises() or not inspect.isfunction(function):
        return False
    cell = compile(course_exercises()[name].stub, "stub", "exec")
    return _steps(function.__code__) not in map(_steps, cell.co_consts)


def _steps(code: object) -> object:
    if not isinstance(code, CodeType):
        return repr(code)
    return code.co_code, code.co_names, [*map(_steps, code.co_consts)]


def _global_names(code: CodeType) -> Iterator[str]:
    for step in dis.get_instructions(code):
        if step.opname == "LOAD_GLOBAL":
            yield step.argval
        elif isinstance(step.argval, CodeType):  # a function or a comprehension inside
            yield from _global_names(step.argval)


def _making(name: str, function: Function) -> list[ast.stmt]:
    """The statements in this function's cell that define the name."""
    try:
        cell = ast.parse("".join(linecache.getlines(function.__code__.co_filename)))
    except (AttributeError, SyntaxError):  # no plain function, or a cell with IPython's % lines
        return []
    return [statement for statement in cell.body if name in _names_made_by(statement)]


def _names_made_by(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.FunctionDef):
        return [statement.name]
    names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
    return [name.id for name in names if isinstance(name.ctx, ast.Store)]
