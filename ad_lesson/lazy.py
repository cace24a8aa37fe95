"""Public names that an editor can follow, and that cost nothing until they are used."""

import ast
import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path


def import_on_use(package: str) -> tuple[Callable[[str], object], Callable[[], list[str]]]:
    """A package's `__getattr__` and `__dir__`, for the imports under its `if TYPE_CHECKING:`.

    Editors read those imports, and Python skips them. This carries out each one when its name is
    first asked for, so that they need to be written only once.
    """
    module = sys.modules[package]

    @cache
    def homes() -> dict[str, str]:
        """For each name, the module that it comes from."""
        statements = ast.parse(Path(str(module.__file__)).read_bytes()).body
        (skipped,) = (statement for statement in statements if isinstance(statement, ast.If))
        return {
            alias.name: "." * line.level + (line.module or "")
            for line in skipped.body
            if isinstance(line, ast.ImportFrom)
            for alias in line.names
        }

    def find(name: str) -> object:
        if name not in homes():
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        if homes()[name] == ".":  # as in `from . import figures`
            return import_module(f".{name}", package)
        return getattr(import_module(homes()[name], package), name)

    def names() -> list[str]:
        return sorted({*vars(module), *homes()})

    return find, names
