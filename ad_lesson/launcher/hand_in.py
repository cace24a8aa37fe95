"""A saved notebook as one HTML file that reads offline. None of the notebook's code is run."""

import html
from pathlib import Path
from typing import Any

from nbconvert.exporters import Exporter
from nbconvert.filters import strip_ansi
from nbconvert.preprocessors import TagRemovePreprocessor
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from .markup import from_html, from_markdown, stored_picture, with_formulas
from .notebooks import Json, read_notebook, text_of

PAGE = Path(__file__).with_suffix(".html").read_text("utf-8")
OUR_OPENING = PAGE.partition("<title>")[0]  # by which a Report of any version is known


class HandInExporter(Exporter):
    """JupyterLab lists this under File ▸ Save and Export Notebook As ▸ Report."""

    export_from_notebook = "Report"
    output_mimetype = "text/html"

    def from_notebook_node(
        self, nb: Json, resources: Json | None = None, **options: Any
    ) -> tuple[Any, Json]:
        resources = {**(resources or {}), "output_extension": ".html"}
        about = resources.get("metadata", {})
        nb, _ = TagRemovePreprocessor(parent=self).preprocess(nb, {})  # the user's own tags
        return page(nb, about.get("name", "Notebook"), Path(about.get("path", ""))), resources


def write_page(notebook: Path) -> Path:
    """Write the page beside the notebook, and return its path."""
    file = notebook.with_suffix(".html")
    if file.exists() and not file.read_text("utf-8", "replace").startswith(OUR_OPENING):
        raise FileExistsError(0, f"{file.name} is not a Report, so it stays: rename it")
    file.write_text(page(read_notebook(notebook), notebook.stem, notebook.parent), "utf-8")
    return file


def page(notebook: Json, title: str, folder: Path) -> str:
    """The whole page. Pictures that the notebook links to are looked for in `folder`."""
    cells = [cell for cell in notebook["cells"] if not _is_tagged(cell, "remove-cell")]
    parts = [f"<section>{_cell(cell, folder)}</section>" for cell in cells]
    if unrun := sum(_is_unrun(cell) for cell in cells if cell["cell_type"] == "code"):
        notice = (
            f"Not every cell had been run when this notebook was saved: {unrun} had not. "
            "For all the results, choose Run ▸ Run All Cells. That resets the sliders, so set "
            "them as you want them shown, and then export it again."
        )
        parts.insert(0, f'<p class="notice">{notice}</p>')
    style = Path(__file__).with_suffix(".css").read_text("utf-8")
    style += HtmlFormatter().get_style_defs(".highlight")
    return PAGE.format(title=html.escape(title), style=style, body=with_formulas("\n".join(parts)))


def _is_tagged(cell: Json, tag: str) -> bool:
    return not {tag, tag.replace("-", "_")}.isdisjoint(cell.get("metadata", {}).get("tags", []))


def _is_unrun(cell: Json) -> bool:
    ran = cell.get("execution_count") or cell.get("outputs")
    return bool(text_of(cell["source"]).strip()) and not ran


def _cell(cell: Json, folder: Path) -> str:
    source = text_of(cell["source"])
    is_removed = cell.get("metadata", {}).get("transient", {}).get("remove_source")
    if is_removed or _is_tagged(cell, "remove-input") or not source.strip():
        shown = ""
    elif cell["cell_type"] == "markdown":
        shown = from_markdown(source, folder, cell.get("attachments", {}))
    elif cell["cell_type"] == "code":
        shown = highlight(source, PythonLexer(), HtmlFormatter())
    else:
        shown = _plain(source)
    outputs = [] if _is_tagged(cell, "remove-output") else cell.get("outputs", [])
    return shown + "".join(f'<div class="output">{_output(each, folder)}</div>' for each in outputs)


def _output(output: Json, folder: Path) -> str:
    if output["output_type"] == "stream":
        return _plain(text_of(output["text"]))
    if output["output_type"] == "error":
        return _plain("\n".join(output["traceback"]) or f"{output['ename']}: {output['evalue']}")
    data = output["data"]
    words = text_of(data.get("text/plain", ""))
    if picture := stored_picture(data):
        about = output.get("metadata", {}).get("image/png", {})
        # A picture drawn at double density says how wide to show it.
        size = f' width="{html.escape(str(about["width"]))}"' if "width" in about else ""
        return f'<img src="{picture}" alt="{html.escape(about.get("alt", words))}"{size}>'
    rich = from_html(text_of(data.get("text/html", "")), folder, {}).strip()
    prose = text_of(data.get("text/markdown") or data.get("text/latex", ""))
    return rich or from_markdown(prose, folder, {}) or _plain(words)


def _plain(text: str) -> str:
    return f"<pre>{html.escape(strip_ansi(text))}</pre>"
