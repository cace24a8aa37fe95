"""Read a saved notebook as plain JSON, which is quick and runs none of its code."""

import json
from pathlib import Path
from typing import Any

Json = dict[str, Any]  # a notebook, a cell or an output

# What reading raises when a file is missing, cut short, or JSON of some other shape.
DAMAGED = (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError)


def read_notebook(path: Path) -> Json:
    return json.loads(path.read_bytes())


def text_of(stored: str | list[str]) -> str:
    """A notebook may store a text whole, or as a list of its lines."""
    return "".join(stored)


def code_cells(notebook: Json) -> list[Json]:
    return [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]


def why_unreadable(error: Exception) -> str:
    return str(error.strerror) if isinstance(error, OSError) else "damaged, or not a notebook"
