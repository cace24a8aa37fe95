"""Ctrl+S puts an edit on the disk at once, whatever the figures and the kernel are doing."""

import json
import os
import re
import time

import psutil
import pytest
from playwright.sync_api import expect

from ad_lesson.launcher.saving import WIDGET_VIEW
from tools.browser import CAPTION, CHROMIUM, FIGURE, run_all, start_lab
from tools.lessons import LESSONS

pytestmark = pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="no Chromium")
expect.set_options(timeout=30_000)

NOTEBOOK = "jupyterapp.shell.currentWidget"
LESSON = LESSONS["04_gradient_descent"].name
BUSY = json.dumps({"code": "while True: pass"})
PRICES = """from ad_lesson.figures.style import panels
figures.LiveFigure(panels({})[0], lambda: "<b>From $5 to $7")"""


def add_cell(page, source):
    cell = {"cell_type": "code", "source": source}
    page.evaluate(f"cell => void {NOTEBOOK}.model.sharedModel.addCell(cell)", cell)


def edit_and_save(page, file, words):
    """Wait for the disk, and return the step and the picture of the replay that it holds."""
    page.wait_for_timeout(500)  # JupyterLab ignores Ctrl+S until it has finished the last save
    add_cell(page, f"# {words}")
    page.keyboard.press("Control+s")
    deadline = time.monotonic() + 4  # ample for a save, and far too short to wait for the replay
    while not (words in (text := file.read_text("utf-8")) and text.endswith("}\n")):
        assert time.monotonic() < deadline
        page.wait_for_timeout(20)
    assert WIDGET_VIEW not in text and '"marker"' not in text
    cell = next(c for c in json.loads(text)["cells"] if "figures.descent(" in "".join(c["source"]))
    picture, caption = (output["data"] for output in cell["outputs"])
    shown, stated = re.fullmatch(
        r"Step (\d+):.*\nSliders: learning rate = 0.05\d*, first guess of ω = 2.7, step = (\d+)",
        "".join(caption["text/plain"]),
        re.DOTALL,
    ).groups()
    assert shown == stated
    return int(stated), picture["image/png"]


def test_a_save_during_a_replay_a_busy_cell_and_after_a_restart_outlives_the_server(tmp_path):
    file = tmp_path / "ad-lessons" / LESSON
    with start_lab(tmp_path) as lab, lab.open(LESSON) as page:
        add_cell(page, PRICES)
        run_all(page)
        figure = page.locator(FIGURE).last
        play = figure.locator(".widget-play button").first
        caption = figure.locator(CAPTION)

        play.click()
        expect(caption).to_have_text(re.compile(r"^Step \d\d?:"))
        _, last_picture = edit_and_save(page, file, "during a replay")
        assert not caption.inner_text().startswith("Step 200:")  # it did not wait for the end
        expect(caption).to_have_text(re.compile(r"^Step [2-9]\d:"))
        play.click()  # it is now the pause button

        # A pasted cell keeps its sliders, but JupyterLab sends it no more outputs.
        figure.locator("img").last.click()
        for command in "enter-command-mode", "cut-cell", "paste-cell-above":
            page.evaluate(f"jupyterapp.commands.execute('notebook:{command}').then(() => 0)")
        figure.locator(".noUi-handle").last.press("Home")
        expect(caption).to_have_text(re.compile("^Step 0:"))
        step = 0
        assert any(edit_and_save(page, file, f"try {n}")[0] == step for n in range(10))

        page.evaluate(f"void {NOTEBOOK}.sessionContext.session.kernel.requestExecute({BUSY})")
        page.wait_for_function(f"{NOTEBOOK}.sessionContext.session.kernel.status === 'busy'")
        figure.locator(".noUi-handle").last.press("ArrowRight")  # which the kernel cannot draw
        while_busy = edit_and_save(page, file, "during a busy cell")
        assert while_busy[0] == step and while_busy[1] != last_picture

        page.evaluate(f"{NOTEBOOK}.sessionContext.restartKernel()")
        assert edit_and_save(page, file, "after a restart") == while_busy
        page.evaluate(f"{NOTEBOOK}.sessionContext.shutdown()")
        psutil.Process(lab.pid).kill()  # with no time to finish anything

    with start_lab(tmp_path) as lab, lab.open(LESSON) as page:
        for words in "during a replay", "during a busy cell", "after a restart":
            expect(page.get_by_text(f"# {words}")).to_have_count(1)
        expect(page.get_by_text(f"first guess of ω = 2.7, step = {step}")).to_be_visible()
        expect(page.get_by_text("<b>From $5 to $7", exact=True)).to_be_visible()
        expect(page.get_by_text("model not found")).to_have_count(0)
