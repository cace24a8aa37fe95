"""Which widgets a saved notebook loses. test_browser_restart.py does it with a real server."""

import copy

import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

from ad_lesson.launcher.saving import WIDGET_VIEW, keep_only_pictures

WIDGET = {WIDGET_VIEW: {"model_id": "1"}, "text/plain": "words"}
BOTH = WIDGET | {"image/png": "AAAA"}
MARK, WIDTH = {"ad_lesson": {"figure": True}}, {"image/png": {"width": 768}}


@pytest.mark.parametrize(
    ("source", "data", "metadata", "is_dropped"),
    [
        ("from helpers import *", BOTH, MARK | WIDTH, True),
        ("from ad_lesson import figures", BOTH, WIDTH, True),  # saved by version 0.1.0
        ("import another_course", BOTH, WIDTH, False),
        ("import ad_lesson, ipywidgets", WIDGET, {}, False),
        ("import ad_lesson, ipympl", BOTH | {"text/html": "<img>"}, {}, False),
        ("import ad_lesson", WIDGET, MARK, False),  # there is no picture to fall back on
    ],
)
def test_only_the_courses_figures_lose_their_widget(source, data, metadata, is_dropped):
    outputs = [new_output("stream"), new_output("display_data", data, metadata=metadata)]
    notebook = new_notebook(cells=[new_code_cell(source), new_code_cell("f()", outputs=outputs)])
    expected = copy.deepcopy(notebook)
    if is_dropped:
        del expected.cells[1].outputs[1].data[WIDGET_VIEW]
    keep_only_pictures(notebook)
    assert notebook == expected
