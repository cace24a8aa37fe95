"""A notebook's Markdown, TeX and HTML, as HTML that needs no script and no server."""

import base64
import contextlib
import html
import mimetypes
import re
from pathlib import Path
from urllib.parse import unquote

import nh3
from math_core import LatexError, LatexToMathML
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath

from .notebooks import Json, text_of

# None of these can fetch anything, or move a thing out of its cell.
STYLES = {"background-color", "border-left", "color", "font-style", "font-weight", "text-align"}
STYLES |= {"margin", "padding", "white-space"}
VALUE = r"""(?:"[^"]*"|'[^']*'|[^\s"'<>]+)"""
ATTRIBUTE = rf"\s+(?:[\w:-]+\s*=\s*{VALUE}|open|checked|disabled|controls|allowfullscreen)"
TAG = rf"<(?P<slash>/?)(?P<name>\w+)(?P<attributes>(?:{ATTRIBUTE})*)\s*/?>"
COMMENT = r"(?P<comment><!--(?:(?!<!--).)*?-->)"
BRACKET = re.compile(f"{COMMENT}|{TAG}|<", re.IGNORECASE | re.DOTALL)
HTML_NAMES = nh3.ALLOWED_TAGS | {"audio", "big", "button", "font", "iframe", "input", "label"}
HTML_NAMES |= {"link", "math", "meta", "script", "section", "style", "svg", "tfoot", "video"}
OFTEN_LEFT_OPEN = {"br", "center", "details", "div", "hr", "li", "p", "table", "td", "th", "tr"}
OFTEN_LEFT_OPEN |= {"b", "em", "strong", "h1", "h2", "h3", "h4"}
FORMULA = re.compile(r'<span class="tex-(inline|block)">([^<]*)</span>')
DOLLARS = re.compile(r"(?<!\\)(\$\$?)([^$]+)\1")
PICTURE = re.compile(r"image/(png|jpeg|gif|webp|svg\+xml)")
# TeX that JupyterLab draws and math-core lacks, in terms that it has.
MACROS = {"mbox": r"\text", "hbox": r"\text", "pmb": r"\boldsymbol", "cr": r"\\", "smash": "#1"}
MACROS |= {"substack": r"\begin{subarray}{c}#1\end{subarray}", "small": "", "large": ""}
RESPELLINGS = {
    r"\\begin\{eqnarray\*?\}": r"\\begin{darray}{rcl}",
    r"\\end\{eqnarray\*?\}": r"\\end{darray}",
    r"\\(begin|end)\{split\}": r"\\\1{aligned}",
    r"\\(?:re)?newcommand\{(\\\w+)\}(?=\{)": r"\\def\1",  # which may replace a command
    r"\\DeclareMathOperator\{(\\\w+)\}(\{.*?\})": r"\\def\1{\\operatorname\2}",
    r"\\(begin|end)\{(align|equation|gather)\}": r"\\\1{\2*}",  # JupyterLab numbers only a \tag
    r"\\require\{\w+\}": "",
}


def mathml(tex: str, block: bool, converter: LatexToMathML | None = None) -> str:
    """A formula as MathML, which browsers draw by themselves. Faulty TeX is shown as typed."""
    converter = converter or _converter()
    respelled = tex
    for pattern, replacement in RESPELLINGS.items():
        respelled = re.sub(pattern, replacement, respelled)
    # math-core takes \tag and \label only inside an equation.
    for attempt in respelled, rf"\begin{{equation*}}{respelled}\end{{equation*}}":
        with contextlib.suppress(LatexError):
            return converter.convert_with_global_state(attempt, displaystyle=block)
    return f'<code class="faulty-tex">{html.escape(tex)}</code>'


def _converter() -> LatexToMathML:
    return LatexToMathML(allow_unreliable_rendering=True, global_group=True, macros=MACROS)


def with_formulas(body: str) -> str:
    """Draw a whole page's formulas in order, so that one can define a command for the rest."""
    converter = _converter()
    return FORMULA.sub(lambda f: mathml(html.unescape(f[2]), f[1] == "block", converter), body)


class _Renderer(IPythonRenderer):
    """Jupyter's Markdown. Formulas and pictures are dealt with during and after the cleaning."""

    def inline_math(self, body: str) -> str:
        return f'<span class="tex-inline">{html.escape(body)}</span>'

    def block_math(self, body: str) -> str:
        return f'<span class="tex-block">{html.escape(body)}</span>'

    def latex_environment(self, name: str, body: str) -> str:
        return self.block_math(rf"\begin{{{name}}}{body}\end{{{name}}}")

    def block_html(self, source: str) -> str:
        """JupyterLab finds formulas inside HTML too."""
        return DOLLARS.sub(
            lambda tex: (self.block_math if tex[1] == "$$" else self.inline_math)(tex[2]), source
        )

    def image(self, text: str, url: str, title: str | None = None) -> str:
        return f'<img src="{html.escape(url)}" alt="{html.escape(nh3.clean(text, tags=set()))}">'


def from_markdown(source: str, folder: Path, attachments: Json) -> str:
    marked = MarkdownWithMath(_Renderer(escape=False, exclude_anchor_links=True)).render(source)
    return from_html(_with_words_escaped(marked), folder, attachments)


def _with_words_escaped(source: str) -> str:
    """In "the <mean> is" or "a<b and c>d", a bracket is text. As a tag, it would swallow words."""
    closed = {found["name"].lower() for found in BRACKET.finditer(source) if found["slash"]}

    def escaped(found: re.Match[str]) -> str:
        name = (found["name"] or "").lower()
        looks_meant = found["attributes"] or name in closed or name in OFTEN_LEFT_OPEN
        is_markup = found["comment"] or (name in HTML_NAMES and looks_meant)
        return found[0] if is_markup else html.escape(found[0], quote=False)

    return BRACKET.sub(escaped, source)


def from_html(source: str, folder: Path, attachments: Json) -> str:
    """Close every tag, drop whatever runs or fetches, and put the pictures inside."""

    def offline(tag: str, attribute: str, value: str) -> str | None:
        if attribute == "src":
            return _picture_url(value, folder, attachments)
        if attribute == "href" and not value.startswith(("https://", "http://", "mailto:")):
            return None  # the other lessons do not travel with the page
        return value

    return nh3.clean(
        source,
        attributes=nh3.ALLOWED_ATTRIBUTES | {"*": {"class", "style"}, "details": {"open"}},
        attribute_filter=offline,
        filter_style_properties=STYLES,
        url_schemes={"attachment", "data", "http", "https", "mailto"},
    )


def stored_picture(data: Json) -> str | None:
    """The picture in an output or an attachment, as a data URL."""
    for kind in filter(PICTURE.fullmatch, data):
        stored = text_of(data[kind])
        return _data_url(kind, stored.encode() if "svg" in kind else base64.b64decode(stored))
    return None


def _picture_url(address: str, folder: Path, attachments: Json) -> str:
    if address.startswith("data:image/"):
        return address
    name = unquote(address)
    if attached := stored_picture(attachments.get(name.removeprefix("attachment:"), {})):
        return attached
    # Only from the notebook's own folder: a teacher may be converting someone else's file.
    file = (folder / name).resolve()
    kind = mimetypes.guess_type(name)[0] or ""
    if PICTURE.fullmatch(kind) and file.is_relative_to(folder.resolve()) and file.is_file():
        return _data_url(kind, file.read_bytes())
    notice = (
        '<svg xmlns="http://www.w3.org/2000/svg" width="700" height="24"><text y="17">'
        f"Picture not in the notebook's folder: {html.escape(name)}</text></svg>"
    )
    return _data_url("image/svg+xml", notice.encode())


def _data_url(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
