"""The web site's answer boxes, downloads and folds, in Chromium."""

import re
import zipfile

import nbformat
import pytest
from playwright.sync_api import expect

from ad_lesson.exercises import Feedback, check
from ad_lesson.exercises.course import known_exercises
from tools.lessons import LESSONS, cells_of, run_cell, run_lesson

from .test_book import address, browser, page, parsed, site
from .test_exercises import exercises_in, solved_run

# isort: split
from book import exercises, runtime  # only now: test_book skips if the site's tools are missing

START, PROJECT = "00_start_here", "16_project_build_an_engine"
RIGHT_CUBE = "def cube(x):\n    return x**3, 3 * x**2"
PATIENCE = 120_000  # milliseconds, for Python to load on a busy machine
# Type into each box and press Check, without the pauses that Playwright makes between actions.
CHECK_ALL = """async (answers) => {
    const verdicts = {};
    for (const box of document.querySelectorAll(".exercise")) {
        const area = box.querySelector("textarea");
        area.value = answers[box.dataset.name] ?? area.value;
        box.querySelector("[name=check]").click();
        while (box.matches(".busy")) await new Promise((wake) => setTimeout(wake, 5));
        const parts = [...box.querySelector(".verdict").children];
        verdicts[box.dataset.name] = parts.map((part) => part.textContent).join("\\n");
    }
    return verdicts;
}"""
# Move to another lesson's boxes but keep the worker, because Python takes seconds to start.
SWAP_LESSON = """async (lesson) => {
    const html = await (await fetch(`${lesson}.html`)).text();
    const other = new DOMParser().parseFromString(html, "text/html");
    boxes.splice(0, Infinity, ...other.querySelectorAll(".exercise"));
    document.querySelector("article").replaceChildren(...boxes);
    notebook.dataset.lesson = other.getElementById("notebook").dataset.lesson;
    boxes.forEach(setUp);
}"""


@pytest.fixture
def with_checker(site):
    if not (site / "python").exists():
        pytest.skip("Pyodide could not be fetched, which takes npm and a network")


def box_of(page, name):
    return page.locator(f".exercise[data-name={name}]")


def verdict_on(page, name, code=None):
    box = box_of(page, name)
    if code is not None:
        box.locator("textarea").fill(code)
    box.get_by_role("button", name="Check").click()
    expect(box).not_to_have_class(re.compile("busy"), timeout=PATIENCE)
    return box.locator(".verdict").inner_text()


def verdicts_in_cpython(lesson, with_boxes):
    """What the notebook says to each stub, and to each solution."""
    run = run_lesson(lesson)
    printed = {name: found for name, found in exercises_in(lesson).items() if name in with_boxes}
    stubs = {shown.exercise: shown for shown in run.shown if isinstance(shown, Feedback)}
    if any(known_exercises()[name].needs for name in printed):
        names = solved_run(lesson).names
    else:  # the same, without running the whole lesson again
        names = dict(run.names)
        for exercise in printed.values():
            run_cell(exercise.solution, names)
    return {name: (repr(stubs[name]), repr(check(names[name], name))) for name in printed}


def test_every_stub_and_solution_gets_the_verdict_that_it_gets_in_cpython(page, with_checker):
    page.goto(f"notebooks/{START}.html")
    for lesson in LESSONS:
        page.evaluate(SWAP_LESSON, lesson)
        solutions = {name: found.solution for name, found in exercises_in(lesson).items()}
        on_stubs, on_solutions = page.evaluate(CHECK_ALL, {}), page.evaluate(CHECK_ALL, solutions)
        verdicts = {name: (on_stubs[name], on_solutions[name]) for name in on_stubs}
        assert verdicts == verdicts_in_cpython(lesson, with_boxes=verdicts)


@pytest.mark.parametrize("lesson", LESSONS)
def test_every_exercise_has_a_box_unless_it_needs_a_large_library(site, lesson):
    article, printed = parsed(site / "notebooks" / f"{lesson}.html").article, exercises_in(lesson)
    places = article.select(".exercise, .notebook-exercise")
    assert [place["data-name"] for place in places] == list(printed)
    for place in article.select(".notebook-exercise"):
        at = printed[place["data-name"]].place
        text = "".join(cell.source for cell in cells_of(lesson)[at - 1 : at + 2])
        assert re.search("scipy|jax|jnp|torch", text, re.IGNORECASE)
    assert "This waits for" not in "".join(output.text for output in article.select(".output"))


def test_a_solution_that_needs_scipy_is_sent_to_the_notebook(tmp_path):
    notebook = nbformat.read(LESSONS[START], as_version=4)
    for cell in notebook.cells:
        cell.source = cell.source.replace("    return x**3", "    import scipy\n    return x**3")
    nbformat.write(notebook, lesson := tmp_path / f"{START}.ipynb")
    exercises.add_answer_boxes(notebook, lesson, has_checker=True)
    text = "".join(cell.source for cell in notebook.cells)
    assert "This exercise needs SciPy" in text and "<textarea" not in text


def test_a_first_visit_from_the_keyboard(page, with_checker):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto("index.html")
    page.get_by_role("link", name="Start reading").click()
    page.wait_for_load_state()
    assert not page.workers and not [url for url in requests if "/python/" in url]

    area, verdict = page.locator("textarea"), page.locator(".verdict")
    area.press("Tab")  # passing through changes nothing
    expect(page.get_by_role("button", name="Check")).to_be_focused()
    area.press("ControlOrMeta+a")
    page.keyboard.type("def cube(x):\nreturn x**3, 3 * x**2")
    for key in ["Tab", "Shift+Tab", "Shift+Enter", "Escape", "Tab"]:
        page.keyboard.press(key)
    expect(page.get_by_role("button", name="Check")).to_be_focused()
    expect(verdict).to_contain_text("✓ Right", timeout=PATIENCE)

    page.reload()
    expect(area).to_have_value(RIGHT_CUBE)
    expect(verdict).to_contain_text("✓ Right")
    page.goto("index.html")
    expect(page.locator("[data-exercises=cube]")).to_have_text("✓ 1 of 1 solved")
    page.go_back()
    area.fill(RIGHT_CUBE + " + 1")  # the tick was for other code
    page.goto("index.html")
    expect(page.locator("[data-exercises=cube]")).to_have_text("0 of 1 solved")


def test_stages_build_on_each_other_and_survive_bad_answers(page, with_checker):
    solution = {name: found.solution for name, found in exercises_in(PROJECT).items()}
    page.goto(f"notebooks/{PROJECT}.html")
    assert "builds on tape_of" in verdict_on(page, "backward", solution["backward"])
    box_of(page, "tape_of").locator("textarea").fill(solution["tape_of"])
    assert "✓ Right" in verdict_on(page, "backward")

    said = verdict_on(page, "tape_of", "def tape_of(output)\n    return 1")
    assert "SyntaxError: expected ':'" in said and "def tape_of(output)" in said
    assert "Your tape_of, further up, could not be run" in verdict_on(page, "backward")
    assert "no function called backward" in verdict_on(page, "backward", "def back(): pass")
    assert "line 2: 1 / 0" in verdict_on(page, "backward", "x = 1\n1 / 0")
    markup = "<img src=x onerror=alert(1)>"
    code = f"print({markup!r})\ndef unbroadcast(g, shape):\n    print({markup!r})\n    return g"
    assert verdict_on(page, "unbroadcast", code).count(markup) == 2
    code = "def unbroadcast(g, shape):\n    return unbroadcast(g, shape)"
    assert "RecursionError" in verdict_on(page, "unbroadcast", code)

    box_of(page, "tape_of").locator("textarea").fill("while True: pass")  # never checked
    assert "✓ Right" in verdict_on(page, "unbroadcast", solution["unbroadcast"])
    page.clock.install()
    box_of(page, "backward").locator("textarea").fill("import time\ntime.sleep(1000)")
    box_of(page, "backward").get_by_role("button", name="Check").click()
    expect(box_of(page, "backward")).to_contain_text("Checking")
    page.clock.fast_forward(121_000)
    expect(box_of(page, "backward")).to_contain_text("so it was stopped")
    expect(box_of(page, "backward").locator("textarea")).to_have_value(re.compile("sleep"))
    assert "✓ Right" in verdict_on(page, "unbroadcast")


@pytest.mark.parametrize("file", ["checker.js", "pyodide.asm.wasm", "numpy.zip"])
def test_a_failed_download_is_named_and_the_answer_is_kept(browser, address, with_checker, file):
    page = browser.new_page(base_url=address)  # one that may meet errors
    page.context.route(f"**/{file}", lambda route: route.abort())
    page.goto(f"notebooks/{START}.html")
    assert "Python could not be loaded" in verdict_on(page, "cube", RIGHT_CUBE)
    page.reload()
    expect(page.locator("textarea")).to_have_value(RIGHT_CUBE)
    page.close()


def test_from_a_disk_check_says_why_it_cannot_and_the_download_holds_the_answer(page, site):
    page.goto((site / "notebooks" / f"{START}.html").as_uri())
    reason = "opened from a disk" if (site / "python").exists() else "built without its checker"
    answer = RIGHT_CUBE + '  # ẏ "</script>"'
    assert reason in verdict_on(page, "cube", answer)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the notebook").click()
    assert download.value.suggested_filename == f"{START}.ipynb"
    notebook = nbformat.read(download.value.path(), as_version=4)
    nbformat.validate(notebook)
    expected = [cell.source for cell in cells_of(START)]
    expected[exercises_in(START)["cube"].place] = f"{answer}\n\n\ncheck(cube)"
    assert [cell.source for cell in notebook.cells] == expected


def test_the_site_offers_the_wheel_that_its_line_installs(page):
    page.goto("index.html")
    page.locator("a.button", has_text="Install the course").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the course").click()
    expect(page.locator("pre").first).to_contain_text(f" {download.value.suggested_filename} ")
    with zipfile.ZipFile(download.value.path()) as wheel:
        assert f"ad_lesson/launcher/lessons/{START}.ipynb" in wheel.namelist()


def test_a_build_without_npm_says_what_to_do(monkeypatch, tmp_path):
    monkeypatch.setattr(runtime, "CACHE", tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    (tmp_path / runtime.PYODIDE.file).write_text("cut short")
    with pytest.raises(runtime.Unavailable, match="needs npm, which comes with Node.js"):
        runtime.fetch_runtime()


def test_no_lesson_tells_a_reader_of_the_site_to_do_what_only_jupyter_can(site):
    lessons = "".join(cell.source for lesson in LESSONS for cell in cells_of(lesson))
    assert [words for words in exercises.REWORDED if words not in lessons] == []
    for lesson in LESSONS:
        for paragraph in parsed(site / "notebooks" / f"{lesson}.html").article("p"):
            if re.search(r"Shift\+Enter|▸|[Rr]un the cell", paragraph.text):
                heading = paragraph.find_previous("h2").text
                assert paragraph.select(".notebook-step") or "installed" in heading, paragraph


def test_a_reload_keeps_the_folds_and_the_place(page):
    page.goto("notebooks/04_gradient_descent.html")
    for summary in page.locator("details.answer > summary").all():
        summary.click()
    hint = page.get_by_text("Hint", exact=True).last
    hint.click()
    opened, top = page.locator("details[open]").count(), hint.bounding_box()["y"]
    page.reload()
    expect(page.locator("details[open]")).to_have_count(opened)
    expect(hint).to_be_in_viewport()
    assert hint.bounding_box()["y"] == pytest.approx(top, abs=100)


def test_search_opens_the_folds_that_hold_a_match_but_gives_nothing_away(page):
    page.goto("search.html?q=adjoint")
    page.locator(".search a", has_text="build an engine").first.click()
    holding = page.locator("details:has(.highlighted)")
    expect(holding.filter(has_text=re.compile(r"^\s*Hint")).first).to_have_attribute("open", "")
    shut = holding.locator("> summary").filter(has_text=re.compile("Solution|prediction")).all()
    assert {summary.text_content()[:4] for summary in shut} == {"Solu", "Make"}
    for summary in shut:
        assert not summary.evaluate("summary => summary.parentNode.open")
        mark = summary.evaluate("summary => getComputedStyle(summary, '::after').content")
        assert "holds a match" in mark
