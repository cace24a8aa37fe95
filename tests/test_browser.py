"""The course as a learner meets it: `ad-lesson`, JupyterLab and Chromium."""

import os
import re

import pytest
from playwright.sync_api import expect

from tools.browser import CHROMIUM, FIGURE, MOVING_LAYER, run_all, start_lab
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


def picture_text(figure):
    return figure.locator(MOVING_LAYER).evaluate("async image => (await fetch(image.src)).text()")


def press(figure, key):
    layer = figure.locator(MOVING_LAYER)
    before = layer.get_attribute("src")
    figure.locator(".noUi-handle").first.press(key)
    expect(layer).not_to_have_attribute("src", before)


def test_it_opens_at_the_first_lesson_behind_a_token_and_shows_pictures_unrun(lab):
    assert lab.url.startswith(("http://localhost:", "http://127.0.0.1:"))
    with lab.open(None) as page:
        assert (
            page.evaluate("jupyterapp.shell.currentWidget.title.label")
            == LESSONS["00_start_here"].name
        )
        expect(page.locator(".jp-RenderedImage img")).to_be_visible()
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


def test_play_and_reset(lab):
    with lab.open(LESSONS["09_reverse_mode"].name) as page:
        run_all(page)
        figure = page.locator(FIGURE).first
        figure.locator(".widget-play button").first.click()
        expect(figure.locator(".widget-readout")).to_have_text("5")
        figure.get_by_role("button", name="Reset").click()
        expect(figure.locator(".widget-readout")).to_have_text("0")


def test_play_at_the_last_step_starts_again(lab):
    with lab.open(LESSONS["07_when_angles_get_stuck"].name) as page:
        run_all(page)
        figure = page.locator(FIGURE).first
        figure.locator(".widget-play button").first.click()
        expect(figure.locator(".widget-readout").last).to_have_text(
            re.compile(r"^[1-4]?\d$"), timeout=5000
        )


def test_dragging_during_run_all_is_safe_and_ends_on_the_last_value(lab):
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
        expect(page.locator(FIGURE)).to_have_count(2)
        expect(page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)
        caption = run_lesson("04_gradient_descent").figures[0].update(c=6, a=-0.2, omega=2, gamma=0)
        for _ in range(100):
            if caption in picture_text(figure):
                break
            page.wait_for_timeout(100)
        assert caption in picture_text(figure)
