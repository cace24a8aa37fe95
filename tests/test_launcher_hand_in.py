"""The page that a learner hands in."""

import base64
import re

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from PIL import Image
from traitlets.config import Config

from ad_lesson.launcher import command
from ad_lesson.launcher.hand_in import HandInExporter, page
from tools.lessons import LESSONS, cells_of


def page_of(folder, *cells):
    return BeautifulSoup(page(new_notebook(cells=list(cells)), "<b>mine", folder), "html.parser")


def shown(**data):
    data = {kind.replace("_", "/"): content for kind, content in data.items()}
    return new_code_cell("x", execution_count=1, outputs=[new_output("display_data", data)])


def picture_bytes(image):
    return base64.b64decode(image["src"].partition("base64,")[2])


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_lesson_has_its_formulas_and_pictures_and_no_raw_markup(tmp_path, lesson):
    cells = cells_of(lesson)
    soup = page_of(tmp_path, *cells)
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    formulas = re.findall(r"\$\$.+?\$\$|\$.+?\$", re.sub(r"`+[^`]*`+|\\\$", "", prose), re.S)
    assert len(soup.select("math")) == len(formulas)
    assert len(soup.select("details > summary")) == prose.count("<summary>")
    outputs = [output.get("data", {}) for cell in cells for output in cell.get("outputs", [])]
    pictures = [base64.b64decode(data["image/png"]) for data in outputs if "image/png" in data]
    assert [picture_bytes(image) for image in soup.select(".output img")] == pictures
    assert not soup.select(
        ".faulty-tex, .notice, script, link, a[href$='.ipynb']:not([href^=http])"
    )
    for code in soup.select("style, pre, code"):
        code.decompose()
    assert not re.search(r"</?[a-z]+>|\\[a-z]+|&\w+;|\*\*", soup.body.get_text())


def test_formulas(tmp_path):
    source = r"$a<b$, `$c$`, $\nonsense{<i>}$ and" + "\n\n" + r"\begin{align}x&=\frac12\end{align}"
    soup = page_of(tmp_path, new_markdown_cell(source), shown(text_latex=r"$\sqrt{2}$"))
    assert soup.math.get_text() == "a<b"
    assert [code.get_text() for code in soup.select("code")] == ["$c$", r"\nonsense{<i>}"]
    assert soup.select("math[display=block] mtable mfrac") and soup.select(".output msqrt")
    assert page_of(tmp_path, new_markdown_cell("<div>$a<b$</div>")).div.math.get_text() == "a<b"


@pytest.mark.parametrize(
    ("tex", "drawn"),
    [
        (r"$$x \tag{3}$$", "x(3)"),
        (r"$$\begin{split}x&=1\end{split}\tag{a}\label{b}$$", "x=1(a)"),
        (r"\begin{align}x&=1\tag{1}\\y&=2\end{align}", "x=1(1)y=2"),
        (r"$\mbox{if}\boxed{x}$", "ifx"),
        (r"\begin{eqnarray}x&=&1\nonumber\\y&=&2\end{eqnarray}", "x=1y=2"),
        (r"$\newcommand{\R}{y}\DeclareMathOperator{\sgn}{sign}$ $\R$", "y"),
        (r"$$x_{\substack{i\\j}}$$", "xij"),
    ],
)
def test_tex_that_jupyterlab_draws(tmp_path, tex, drawn):
    soup = page_of(tmp_path, new_markdown_cell(tex))
    assert not soup.select(".faulty-tex") and soup.select("math")[-1].get_text() == drawn


@pytest.mark.parametrize(
    ("tag", "left"),
    [("remove-cell", ""), ("remove_input", "7"), ("remove-output", "x"), ("solution", "")],
)
def test_what_is_tagged_for_removal_stays_out(tag, left):
    cell = shown(text_plain="7")
    cell.metadata.tags = [tag]
    config = Config({"TagRemovePreprocessor": {"remove_cell_tags": {"solution"}}})
    written, _ = HandInExporter(config=config).from_notebook_node(new_notebook(cells=[cell]))
    assert BeautifulSoup(written, "html.parser").body.get_text().strip() == left


def test_the_command_replaces_only_a_page_that_it_wrote(tmp_path, capsys):
    notebook, written = tmp_path / "lab.ipynb", tmp_path / "lab.html"
    for words in "Monday", "Tuesday":
        nbformat.write(new_notebook(cells=[new_markdown_cell(words)]), notebook)
        command.main([str(tmp_path / "*.ipynb"), "--hand-in"])
        assert words in written.read_text("utf-8")
    written.write_bytes(b"<!DOCTYPE html>\xff my own")
    with pytest.raises(SystemExit):
        command.main([str(notebook), "--hand-in"])
    assert "lab.html is not a Report" in capsys.readouterr().err
    assert written.read_bytes().endswith(b"my own")


def test_nothing_runs_or_fetches_and_text_stays_text(tmp_path):
    html = """<script>alert(1)</script><iframe src="http://localhost/"></iframe>
        <meta http-equiv="refresh" content="0; url=http://localhost/">
        <img src="http://localhost/a.png" onerror="alert(1)"><a href="javascript:alert(1)">a</a>
        <div style="background: url(http://localhost/b.png)"><details><table><tr><td>7""".replace(
        "  ", ""
    )
    printed = [new_output("stream", text="<b>\x1b[31mred\x1b[0m")]
    cells = [
        new_markdown_cell(html),
        shown(text_html=html),
        new_code_cell("'<b>'", outputs=printed),
    ]
    soup = page_of(tmp_path, *cells)
    assert not re.search("localhost|alert", str(soup)) and not soup.select("b")
    assert len(soup.select("body > section")) == 3  # an open tag does not swallow the next cell
    assert (soup.title.string, soup.select("pre")[-1].string) == ("<b>mine", "<b>red")


@pytest.mark.parametrize(
    "words",
    [
        "The <mean> is 1.5 s",
        "<mean> is 1.5 s",
        "<mean>\nis 1.5 s",
        "<mean>1.5</mean> s",
        "The <MEAN value=2> is 1.5 s",
        "My <title> and <script> and <style> and <time> and <select> stay",
        "If x<y and z>2, a List<int> of <T, U> holds",
        "We need 0<p and p>1, and if a<b and c=0 then d>0",
        "An open <!-- comment, and <? too",
        'A slip: <span style="color:blue>in the quotes',
    ],
)
def test_words_in_angle_brackets_stay_text(tmp_path, words):
    for source in words, f"<div>{words}</div>":
        cells = new_markdown_cell(f"{source}\n\n<b>a</b><br>"), shown(text_markdown=source)
        written, output = page_of(tmp_path, *cells).select("section")
        assert written.get_text().split() == [*words.split(), "a"]
        assert written.b and written.br
        assert output.select_one(".output").get_text().split() == words.split()


def test_pictures_travel_with_the_page_but_only_from_its_folder(tmp_path):
    (tmp_path / "work").mkdir()
    for file in ("work/my rig.png", "private.png"):
        Image.new("RGB", (2, 2)).save(tmp_path / file)
    content = (tmp_path / "private.png").read_bytes()
    cell = new_markdown_cell(
        '![a](my%20rig.png) <img src="my rig.png"> ![b](attachment:p.png) ![c](../private.png)',
        attachments={"p.png": {"image/png": base64.b64encode(content).decode()}},
    )
    *inside, outside = map(picture_bytes, page_of(tmp_path / "work", cell).select("img"))
    assert inside == [content] * 3
    assert b"not in the notebook's folder: ../private.png" in outside


def test_an_output_that_needs_a_script_falls_back_to_its_words(tmp_path):
    soup = page_of(tmp_path, shown(text_html="<script>draw()</script>", text_plain="a chart"))
    assert soup.select_one(".output").get_text() == "a chart"


def test_the_command_runs_no_code_and_carries_on_past_a_damaged_file(tmp_path, capsys):
    cell = new_code_cell(f"open({str(tmp_path / 'ran')!r}, 'w')")
    nbformat.write(new_notebook(cells=[cell]), tmp_path / "lab.v2.ipynb")
    (tmp_path / "cut.ipynb").write_text('{"cells": [')
    with pytest.raises(SystemExit):
        command.main(["--hand-in", *(str(tmp_path / f"{n}.ipynb") for n in ("cut", "lab.v2"))])
    assert "cut.ipynb (damaged" in capsys.readouterr().err
    assert {file.name for file in tmp_path.iterdir()} == {
        "cut.ipynb",
        "lab.v2.ipynb",
        "lab.v2.html",
    }
    assert "Run All Cells" in (tmp_path / "lab.v2.html").read_text("utf-8")
