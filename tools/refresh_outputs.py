"""Run lessons and store their outputs: python tools/refresh_outputs.py [NOTEBOOK ...]"""

import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from ad_lesson.launcher.saving import keep_only_pictures


def refresh(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(
        notebook, timeout=60, record_timing=False, store_widget_state=False, coalesce_streams=True
    ).execute(cwd=path.parent)
    keep_only_pictures(notebook)
    notebook.metadata.pop("widgets", None)
    notebook.metadata.language_info = {"name": "python"}
    nbformat.write(notebook, path)


if __name__ == "__main__":
    lessons = (Path(__file__).parents[1] / "notebooks").glob("*.ipynb")
    for lesson in sorted(map(Path, sys.argv[1:])) or sorted(lessons):
        refresh(lesson)
        print(f"Refreshed {lesson.name}")
