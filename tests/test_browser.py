"""The course as a learner meets it: `ad-lesson`, JupyterLab and Chromium."""

import os
import re

import pytest
from playwright.sync_api import expect

from tools.browser import CAPTION, CHROMIUM, FIGURE, MOVING_LAYER, run_all, start_lab
from tools.lessons import LESSONS, run_lesson

pytestmark = pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="no Chromium")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    assert CHROMIUM, "CI must install Chromium"
    # The riskier of JupyterLab's two settings: slider moves arrive on a second thread.
    settings = {"apputils-extension/kernels-settings": {"commsOverSubshells": "perCommTarget"}}
    with start_lab(tmp_path_factory.mktemp("lab"), settings) as lab:
        yield lab


def caption_of(figure):
    return figure.locator(CAPTION)


def press(figure, key):
    layer = figure.locator(MOVING_LAYER)
    before = layer.get_attribute("src")
    figure.locator(".noUi-handle").first.press(key)
    expect(layer).not_to_have_attribute("src", before)


def test_it_opens_at_the_first_lesson_behind_a_token_and_unrun(lab):
    assert lab.url.startswith(("http://localhost:", "http://127.0.0.1:"))
    with lab.open(None) as page:
        assert (
            page.evaluate("jupyterapp.shell.currentWidget.title.label")
            == LESSONS["00_start_here"].name
        )
        expect(page.locator(".jp-CodeCell").first).to_be_visible()
        expect(page.locator(".jp-OutputArea-output")).to_have_count(0)
    stranger = lab.browser.new_context()
    assert stranger.request.get(f"{lab.url}api/contents").status == 403


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_slider_in_each_figure_changes_the_picture(lab, lesson):
    with lab.open(LESSONS[lesson].name) as page:
        run_all(page)
        expect(page.locator(FIGURE)).to_have_count(len(run_lesson(lesson).figures))
        for figure in page.locator(FIGURE).all():
            layer, handle = figure.locator(MOVING_LAYER), figure.locator(".noUi-handle").first
            before, size = layer.screenshot(), figure.bounding_box()["height"]
            at_the_top = handle.get_attribute("aria-valuenow") == handle.get_attribute(
                "aria-valuemax"
            )
            press(figure, "ArrowLeft" if at_the_top else "ArrowRight")
            assert layer.screenshot() != before
            assert figure.bounding_box()["height"] == size
        expect(page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)
        clipped = (
            "labels => labels.filter(l => l.scrollWidth > l.clientWidth).map(l => l.innerText)"
        )
        assert page.locator(".widget-label").evaluate_all(clipped) == []
        expect(page.locator("mjx-merror, .jp-RenderedMarkdown details[open]")).to_have_count(0)


SLOW_REPLAY = """
import time
from ad_lesson import figures

def slow(x, step):
    time.sleep(0.15)  # the Play button is quicker, so its steps queue up
    return step * x

figures.live_plot(slow, [0, 1], step=figures.replay_slider(200))
"""


def test_play_reset_and_the_caption_in_a_narrow_window(lab):
    with lab.open(LESSONS["00_start_here"].name, viewport={"width": 640, "height": 800}) as page:
        page.evaluate(
            "source => jupyterapp.shell.currentWidget.model.sharedModel"
            ".insertCell(0, {cell_type: 'code', source})",
            SLOW_REPLAY,
        )
        run_all(page)
        figure = page.locator(FIGURE).first
        caption = caption_of(figure)
        expect(caption).to_have_css("font-size", "14px")
        expect(figure.get_by_role("img", name="A plot: slow.")).to_have_count(1)
        for _ in range(2):
            figure.locator(".widget-play button").first.click()  # at the end, it starts again
            expect(caption).to_have_text(re.compile(r"^step = (?!200|[0-4]$)"))
            figure.get_by_role("button", name="Reset").click()
            expect(caption).to_have_text("step = 200")
            page.wait_for_timeout(700)
            assert caption.inner_text() == "step = 200"
            assert figure.locator(".widget-readout").inner_text() == "200"


def test_dragging_during_run_all_is_safe_and_ends_on_the_last_value(lab):
    figures = run_lesson("04_gradient_descent").figures
    with lab.open(LESSONS["04_gradient_descent"].name) as page:
        run_all(page, wait=False)
        figure = page.locator(FIGURE).first
        handle = figure.locator(".noUi-handle").first
        handle.hover()
        box = handle.bounding_box()
        page.mouse.down()
        for i in range(120):
            page.mouse.move(box["x"] + 60 * (i % 20 - 10) / 10, box["y"])
            page.wait_for_timeout(15)
        page.mouse.move(box["x"] + 400, box["y"])
        page.mouse.up()
        expect(page.locator(".jp-InputPrompt", has_text="*")).to_have_count(0)
        expect(page.locator(FIGURE)).to_have_count(len(figures))
        expect(page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)
        caption = figures[0].update(c=6, a=-0.2, omega=2, gamma=0)
        expect(caption_of(figure)).to_have_text(caption)
