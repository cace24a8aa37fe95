"""A Jupyter Server extension that lets a saved lesson reopen with its pictures.

A figure's output holds a live widget and a picture. JupyterLab prefers the widget even when its
kernel has ended, and then shows "model not found". So the saved file keeps only the picture,
while the open page keeps its sliders. Installing the package turns this on, through saving.json.
"""

import contextlib
from typing import TYPE_CHECKING

from .notebooks import DAMAGED, Json, code_cells, text_of

if TYPE_CHECKING:
    from jupyter_server.serverapp import ServerApp

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


def keep_only_pictures(notebook: Json) -> None:
    """Drop the widget from each of the course's figures, and from no other output."""
    cells = code_cells(notebook)
    uses_the_course = any("ad_lesson" in text_of(cell["source"]) for cell in cells)
    for output in (output for cell in cells for output in cell["outputs"]):
        data, metadata = output.get("data", {}), output.get("metadata", {})
        is_marked = metadata.get("ad_lesson", {}).get("figure")
        # Version 0.1.0 marked nothing, but its figures all have this form.
        is_unmarked = (
            uses_the_course
            and set(data) == {WIDGET_VIEW, "image/png", "text/plain"}
            and set(metadata.get("image/png", {})) == {"width"}
        )
        if "image/png" in data and (is_marked or is_unmarked):
            data.pop(WIDGET_VIEW, None)


def _before_saving(model: Json, **details: object) -> None:
    if model.get("type") == "notebook":
        keep_only_pictures(model["content"])


def _load_jupyter_server_extension(server: "ServerApp") -> None:
    files = server.contents_manager
    files.register_pre_save_hook(_before_saving)  # beside the user's own hook, not in its place

    # A lesson may have been saved without this extension. Jupyter has no hook for opening, but it
    # passes each notebook that it opens to this method. The file stays as it is until it is saved.
    mark_trusted_cells = files.mark_trusted_cells

    def after_reading(nb: Json, path: str = "") -> None:
        mark_trusted_cells(nb, path)
        with contextlib.suppress(*DAMAGED):  # whatever opens without us must open with us
            keep_only_pictures(nb)

    files.mark_trusted_cells = after_reading  # type: ignore[method-assign]


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]
