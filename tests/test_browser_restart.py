"""The second day: save, stop the server, start it again, and hand the work in."""

import html
import json
import os

import pytest
from playwright.sync_api import expect

from ad_lesson.exercises.feedback import fingerprint
from ad_lesson.launcher.learners import read_learner
from ad_lesson.launcher.saving import WIDGET_VIEW
from tools.browser import CAPTION, CHROMIUM, FIGURE, run_all, start_lab

pytestmark = pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="no Chromium")
expect.set_options(timeout=30_000)

NOTEBOOK = "jupyterapp.shell.currentWidget"
OWN_CELLS = ["import ipywidgets\nipywidgets.Button()"]
OWN_CELLS += ["def cube(x):\n    return x**3, 3 * x**2\n\ncheck(cube)"]
OWN_SETTINGS = """
def sign(model, **details):
    model["content"]["metadata"]["signed"] = True

c.ContentsManager.pre_save_hook = sign
c.ServerApp.root_dir = c.ContentsManager.root_dir = {elsewhere!r}
c.ServerApp.preferred_dir = c.FileContentsManager.preferred_dir = {elsewhere!r}
"""


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A user who has Jupyter settings, a save hook and a "python3" kernel of their own."""
    kernel = {"argv": ["no-such-python"], "display_name": "Mine", "language": "python"}
    files = {
        "JUPYTER_CONFIG_DIR/jupyter_server_config.py": OWN_SETTINGS.format(elsewhere=str(tmp_path)),
        "JUPYTER_DATA_DIR/kernels/python3/kernel.json": json.dumps(kernel),
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setenv("JUPYTER_PREFER_ENV_PATH", "0")
    return tmp_path


def widgets_in(file):
    return file.read_text("utf-8").count(WIDGET_VIEW)


def caption_after(page, presses):
    """Move the slider, and read the caption once there is a new picture to save."""
    page.evaluate(f"{NOTEBOOK}.context.save()")
    caption = page.locator(FIGURE).locator(CAPTION)
    before = caption.inner_text()
    for _ in range(presses):
        page.locator(".noUi-handle").first.press("ArrowRight")
    expect(caption).not_to_have_text(before)
    page.wait_for_function(f"{NOTEBOOK}.model.dirty")
    page.wait_for_timeout(1000)  # for any later move
    return caption.inner_text().splitlines()[0]


def test_a_saved_lesson_reopens_with_its_pictures(home):
    lesson, older = home / "ad-lessons/00_start_here.ipynb", home / "ad-lessons/older.ipynb"
    with start_lab(home) as lab, lab.open(None) as page:
        expect(page.locator(".jp-OutputArea-output")).to_have_count(0)
        for source in OWN_CELLS:
            cell = {"cell_type": "code", "source": source}
            page.evaluate(f"cell => void {NOTEBOOK}.model.sharedModel.addCell(cell)", cell)
        run_all(page)
        expect(page.locator(FIGURE)).to_have_count(1)

        # Exporting saves first only if something has changed, and a move must count as a change.
        exported = caption_after(page, presses=1)
        page.get_by_role("menuitem", name="File", exact=True).click()
        page.locator(".lm-Menu-item", has_text="Save and Export Notebook").click()
        with page.expect_download() as download:
            page.locator(".lm-Menu-item", has_text="Report").click()
        handed_in = home / download.value.suggested_filename
        download.value.save_as(handed_in)

        saved = caption_after(page, presses=3)
        page.evaluate(f"{NOTEBOOK}.context.save()")
        as_on_the_page = json.loads(page.evaluate(f"{NOTEBOOK}.model.toString()"))

    assert exported in html.unescape(handed_in.read_text("utf-8"))
    assert saved != exported and saved in lesson.read_text("utf-8")
    assert widgets_in(lesson) == 1  # the learner's own button
    assert json.loads(lesson.read_bytes())["metadata"]["signed"]
    assert read_learner(lesson).state("cube") == "solved"
    assert fingerprint(OWN_CELLS[1].partition("check")[0]) in lesson.read_text("utf-8")

    # Version 0.1.0 saved the page as it was, and did not mark its figures.
    for cell in as_on_the_page["cells"]:
        if figure := [o for o in cell.get("outputs", []) if "ad_lesson" in o.get("metadata", {})]:
            if WIDGET_VIEW in figure[-1]["data"]:
                _, picture, caption = figure
                picture["data"]["text/plain"] = caption["data"]["text/plain"]
                cell["outputs"] = [picture | {"metadata": {"image/png": {"width": 768}}}]
    older.write_text(json.dumps(as_on_the_page))

    with start_lab(home) as lab:
        for file in (lesson, older):
            with lab.open(file.name) as page:
                expect(page.locator(".jp-RenderedImage img")).to_be_visible()
                expect(page.get_by_text("✓ Right")).to_be_visible()

        page, requests = lab.browser.new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(handed_in.as_uri())
        expect(page.get_by_text("✓ Right")).to_be_visible()
        expect(page.locator("math").first).to_be_visible()
        assert page.locator("img").evaluate("image => image.naturalWidth") > 0
        assert [url for url in requests if not url.startswith("data:")] == [handed_in.as_uri()]
    assert widgets_in(older) == 2  # opening changes no file
