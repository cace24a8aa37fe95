"""Read a saved notebook as plain JSON, which is quick and runs none of its code."""

import json
import zipfile
import zlib
from pathlib import Path
from typing import Any

Json = dict[str, Any]  # a notebook, a cell or an output

# What reading raises when a file is missing, cut short, locked, or JSON of some other shape.
DAMAGED = (
    OSError,
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    RuntimeError,
    EOFError,
    zipfile.BadZipFile,
    zlib.error,
)
MOST_MEGABYTES = 200  # a small zip file can unpack to more than the memory holds


def read_notebook(path: Path | zipfile.Path) -> Json:
    with path.open("rb") as file:
        content = file.read(MOST_MEGABYTES * 10**6)
        if file.read(1):
            raise OSError(0, f"larger than {MOST_MEGABYTES} MB")
    return json.loads(content)


def text_of(stored: str | list[str]) -> str:
    """A notebook may store a text whole, or as a list of its lines."""
    return "".join(stored)


def code_cells(notebook: Json) -> list[Json]:
    return [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]


def why_unreadable(error: Exception) -> str:
    return getattr(error, "strerror", None) or "damaged, or not a notebook"
