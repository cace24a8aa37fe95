"""A Jupyter Server extension that saves each figure as a picture and a caption.

JupyterLab prefers an output's widget even when its kernel has ended, and then shows "model not
found". So the saved file keeps only the plain forms, while the open page keeps its sliders.
figures/outputs.py leaves newer ones in a folder. A save takes what is there, and never waits.
Installing the package turns this on, through saving.json.
"""

import contextlib
import json
import os
import re
import tempfile
from pathlib import Path
from typing import Any

from .notebooks import DAMAGED, Json, code_cells, text_of

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
FIGURE_MARK = {"ad_lesson": {"figure": True}}  # in the metadata of a picture or a caption
MARKER = {"ad_lesson": {"marker": True}}  # the metadata of the empty output above a figure
PICTURES = "AD_LESSON_PICTURES"  # the environment variable that names the folder


def keep_only_pictures(notebook: Json, folder: Path | None = None) -> None:
    """Put each figure's latest picture and caption in place of its widgets. Other widgets stay."""
    cells = code_cells(notebook)
    uses_the_course = any(re.search(r"\bad_lesson\b", text_of(cell["source"])) for cell in cells)
    latest = {file.stem: file for file in folder.glob("*.json")} if folder else {}
    for cell in cells:
        cell["outputs"] = [output for output in cell["outputs"] if output.get("metadata") != MARKER]
        for output in cell["outputs"]:
            if _is_live_figure(output) or (uses_the_course and _is_unmarked_figure(output)):
                view = output["data"].pop(WIDGET_VIEW)
                if file := latest.get(view["model_id"]):
                    output.update(json.loads(file.read_bytes()))


def _is_live_figure(output: Json) -> bool:
    data = output.get("data", {})
    has_plain_form = "image/png" in data or "text/html" in data
    is_marked = "figure" in output.get("metadata", {}).get("ad_lesson", {})
    return is_marked and WIDGET_VIEW in data and has_plain_form


def _is_unmarked_figure(output: Json) -> bool:
    """Version 0.1.0 marked nothing, but its figures all have this form."""
    kinds = set(output.get("data", {}))
    about_the_picture = set(output.get("metadata", {}).get("image/png", {}))
    return kinds == {WIDGET_VIEW, "image/png", "text/plain"} and about_the_picture == {"width"}


def _attach_to(files: Any, folder: Path) -> None:
    mark_trusted_cells = files.mark_trusted_cells

    def before_saving(model: Json, **details: object) -> None:
        if model.get("type") == "notebook":
            keep_only_pictures(model["content"], folder)

    # A lesson may have been saved without this extension. Jupyter has no hook for opening, but it
    # passes each notebook that it opens to this method. The file stays as it is until it is saved.
    def after_reading(nb: Json, path: str = "") -> None:
        is_signed = files.notary.check_signature(nb)
        with contextlib.suppress(*DAMAGED):  # whatever opens without us must open with us
            keep_only_pictures(nb)
        if is_signed:
            files.notary.mark_cells(nb, True)
        else:  # a request to trust the file signs the notebook as it is now
            mark_trusted_cells(nb, path)

    files.register_pre_save_hook(before_saving)  # beside the user's own hook, not in its place
    files.mark_trusted_cells = after_reading


def _load_jupyter_server_extension(server: Any) -> None:
    # The server holds the folder, which is deleted when the server ends. Kernels inherit its name.
    server.pictures = tempfile.TemporaryDirectory(prefix="ad-lesson-")
    os.environ[PICTURES] = folder = server.pictures.name
    # Once every extension has loaded, because jupytext replaces the contents manager.
    server.io_loop.add_callback(lambda: _attach_to(server.contents_manager, Path(folder)))


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]
