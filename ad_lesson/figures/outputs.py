"""What a notebook shows of a figure, and what it saves.

A figure is two outputs: its picture, and its caption. Each holds a widget for a running notebook,
and a plain form for a saved one. Changing those outputs would rebuild a slider in mid-drag. So
newer plain forms go to a folder, where launcher/saving.py finds them by their widgets' ids.
"""

import contextlib
import json
import os
from asyncio import AbstractEventLoop, TimerHandle
from collections.abc import Callable
from pathlib import Path
from typing import Any

from IPython.display import display

from ..launcher.notebooks import Json
from ..launcher.saving import MARKER, PICTURES, WIDGET_VIEW

REST = 0.25  # seconds without a move; drawing the plain picture sooner would slow a drag


class Outputs:
    """`plain_forms()` gives each output's data and metadata. Without sliders, none has a widget."""

    def __init__(
        self,
        plain_forms: Callable[[], list[Json]],
        widgets: list[Any],
        loop: AbstractEventLoop | None,
    ) -> None:
        self.plain_forms = plain_forms
        self.model_ids = [widget.model_id for widget in widgets]
        self.loop = loop
        self._has_marker = False
        self._timer: TimerHandle | None = None

    def show(self) -> None:
        outputs = self.plain_forms()
        for output, model_id in zip(outputs, self.model_ids):
            # Spelled out, because Colab's ipywidgets 7 has no method that gives it.
            view = {"version_major": 2, "version_minor": 0, "model_id": model_id}
            output["data"][WIDGET_VIEW] = view
        if self.model_ids and PICTURES in os.environ:  # any other server would save the marker
            self._has_marker = True
            self._send_marker(update=False)
        for output in outputs:
            display(output["data"], metadata=output["metadata"], raw=True)

    def update_after_a_rest(self) -> None:
        if self._timer:
            self._timer.cancel()
        if self._has_marker and self.loop:
            self._timer = self.loop.call_later(REST, self._update)

    def _update(self) -> None:
        with contextlib.suppress(OSError):  # sliders must work even where nothing can be written
            for model_id, output in zip(self.model_ids, self.plain_forms()):
                partial = Path(os.environ[PICTURES], model_id)
                partial.write_text(json.dumps(output))
                partial.replace(partial.with_suffix(".json"))  # so that no save reads half of it
            self._send_marker(update=True)

    def _send_marker(self, update: bool) -> None:
        """An empty output. Updating it is what tells JupyterLab that there is something to save."""
        display({}, metadata=MARKER, raw=True, display_id=self.model_ids[0], update=update)
