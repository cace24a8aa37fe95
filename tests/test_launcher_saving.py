"""Which widgets a saved notebook loses. test_browser_restart.py does it with a real server."""

import asyncio
import copy
import json
import os
from pathlib import Path
from types import SimpleNamespace

import nbformat
import pytest
from jupyter_server.services.contents.largefilemanager import AsyncLargeFileManager
from nbformat.sign import MemorySignatureStore, NotebookNotary
from nbformat.v4 import new_code_cell, new_notebook, new_output
from tornado.ioloop import IOLoop

from ad_lesson.launcher import saving
from ad_lesson.launcher.saving import MARKER, PICTURES, WIDGET_VIEW, keep_only_pictures

WIDGET = {WIDGET_VIEW: {"model_id": "1"}, "text/plain": "words"}
BOTH = WIDGET | {"image/png": "AAAA"}
MARK, WIDTH = {"ad_lesson": {"figure": True}}, {"image/png": {"width": 768}}


@pytest.mark.parametrize(
    ("source", "data", "metadata", "is_dropped"),
    [
        ("from helpers import *", BOTH, MARK | WIDTH, True),
        ("from ad_lesson import figures", BOTH, WIDTH, True),  # saved by version 0.1.0
        ("import ad_lesson", WIDGET | {"text/html": "A caption."}, MARK, True),
        ("import another_course", BOTH, WIDTH, False),
        ("load_lesson(3)", BOTH, WIDTH, False),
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


def live_notebook():
    outputs = [new_output("display_data", metadata=MARKER)]
    outputs += [new_output("display_data", copy.deepcopy(BOTH), metadata=MARK)]
    outputs += [new_output("display_data", {"text/html": "<b>needs trust</b>"})]
    return new_notebook(cells=[new_code_cell("f()", outputs=outputs)])


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """Load the extension, and then replace the contents manager, as jupytext does."""
    monkeypatch.setenv(PICTURES, "")  # so that it is put back afterwards
    server = SimpleNamespace(contents_manager=None)

    async def start():
        server.io_loop = IOLoop.current()
        saving._load_jupyter_server_extension(server)
        notary = NotebookNotary(secret=b"test", store_factory=MemorySignatureStore)
        server.contents_manager = AsyncLargeFileManager(root_dir=str(tmp_path), notary=notary)
        await asyncio.sleep(0)
        return server.contents_manager

    yield start
    server.pictures.cleanup()


def test_a_request_to_trust_a_notebook_with_a_widget_holds(tmp_path, serve):
    async def trust():
        files = await serve()
        assert not (await files.get("a.ipynb"))["content"].cells[0].metadata.trusted
        await files.trust_notebook("a.ipynb")
        (cell,) = (await files.get("a.ipynb"))["content"].cells
        assert cell.metadata.trusted and WIDGET_VIEW not in cell.outputs[0].data

    nbformat.write(live_notebook(), tmp_path / "a.ipynb")
    asyncio.run(trust())


@pytest.mark.parametrize(("left", "words"), [("1.json", "moved"), ("1", "words")])
def test_a_save_takes_a_finished_picture_and_waits_for_no_other(tmp_path, serve, left, words):
    async def save():
        files = await serve()
        picture = {"data": {"image/png": "BBBB", "text/plain": "moved"}}
        Path(os.environ[PICTURES], left).write_text(json.dumps(picture))
        await files.save({"type": "notebook", "content": live_notebook()}, "a.ipynb")

    asyncio.run(save())
    figure, _ = nbformat.read(tmp_path / "a.ipynb", as_version=4).cells[0].outputs
    assert figure.data["text/plain"] == words and WIDGET_VIEW not in figure.data


def test_a_figure_that_cannot_be_understood_does_not_stop_a_save(tmp_path, serve):
    async def save():
        files = await serve()
        notebook = live_notebook()
        notebook.cells[0].outputs[1].metadata.ad_lesson = 7
        await files.save({"type": "notebook", "content": notebook}, "a.ipynb")

    asyncio.run(save())
    assert nbformat.read(tmp_path / "a.ipynb", as_version=4).cells[0].source == "f()"
