"""Before a file is read: is it there, and is it of a kind that holds a table?"""

import difflib
import os
import re
import zipfile
from pathlib import Path

from .question import Question

WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
TABLES = {".csv", ".tsv", ".txt", ".dat", *WORKBOOKS}  # the endings that are worth suggesting
NOT_TABLES = {
    "a picture": ".png .jpg .jpeg .heic .gif .bmp .tif .tiff .webp .svg",
    "a video or a sound": ".mp4 .mov .avi .wav .mp3 .m4a",
    "a document": ".pdf .doc .docx .odt .rtf .pptx .ipynb",
    "a program's own file": ".numbers .phyphox .trk .trz .cap .cmbl .mat .npy .npz",
}
MOST_SUGGESTIONS = 3


class MissingFile(Question, FileNotFoundError):
    """Shown without a traceback, and caught as any missing file is."""


def table_file(name: str | os.PathLike[str]) -> Path:
    """The path of a file that may hold a table. Anything else is refused, with what to do."""
    if not isinstance(name, str | os.PathLike):
        raise Question('Give the name of the file, in quotation marks: "mine.csv".')
    path = Path(os.path.expanduser(name))
    if os.path.isdir(path):
        inside = _such_as(_tables_in(path))
        raise MissingFile(f"{path} is a folder. Give the name of a table inside it{inside}.")
    if re.search(r"[\a-\r]", str(path)):  # as "\new" and "\test" become in a Windows path
        raise MissingFile(f"Python read the name as {str(path)!r}. Write / in place of each \\.")
    if not os.path.isfile(path):
        raise MissingFile(
            f"There is no file {path.absolute()}. Put it beside the notebook, or correct the "
            f"name.{_close_matches(path)}"
        )
    for kind, endings in NOT_TABLES.items():
        if path.suffix.lower() in endings.split():
            raise Question(f"{path.name} is {kind}, not a table. Export the numbers as CSV.")
    if path.suffix.lower() not in WORKBOOKS and zipfile.is_zipfile(path):
        raise Question(f"{path.name} is a zip archive. {_how_to_unpack(path)}")
    return path


def _tables_in(folder: Path) -> list[str]:
    return sorted(str(file) for file in folder.glob("*") if file.suffix.lower() in TABLES)


def _close_matches(path: Path) -> str:
    """Endings are left out of the comparison, as Windows hides them and most files share one."""
    files = _tables_in(path.parent) if os.path.isdir(path.parent) else []
    stems = {file: Path(file).name.lower().split(".")[0] for file in files}
    close = difflib.get_close_matches(path.stem.lower(), set(stems.values()), MOST_SUGGESTIONS)
    matches = [repr(file) for stem in close for file in files if stems[file] == stem]
    return f" Did you mean {' or '.join(matches)}?" if matches else ""


def _how_to_unpack(path: Path) -> str:
    """The largest tables come first, as the small ones in phyphox's export describe the phone."""
    with zipfile.ZipFile(path) as archive:
        parts = sorted(archive.infolist(), key=lambda part: (-part.file_size, part.filename))
    tables = [part.filename for part in parts if Path(part.filename).suffix.lower() in TABLES]
    if not tables:
        return "Unpack it, or end its name in .xlsx if it is a workbook."
    outermost = [name for name in tables if "/" not in name] or tables
    return f"Unpack it, and give the name of a table inside it{_such_as(outermost)}."


def _such_as(names: list[str]) -> str:
    return f", such as {' or '.join(map(repr, names[:MOST_SUGGESTIONS]))}" if names else ""
