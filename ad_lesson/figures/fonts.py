"""Labels in any script. Unlike a browser, matplotlib tries only the fonts that it is given."""

import contextlib
from collections.abc import Iterable
from functools import cache

from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

BUNDLED = "DejaVu Sans"


def texts_of(figure: Figure) -> list[Text]:
    # Asking for the tick labels is what gives them their text.
    ticks = [t for axes in figure.axes for t in axes.get_xticklabels() + axes.get_yticklabels()]
    return ticks + figure.findobj(Text)


def add_fallback_fonts(artists: Iterable[Artist]) -> None:
    for text in artists:
        if isinstance(text, Text) and not text.get_text().isascii():
            missing = frozenset(filter(str.isprintable, text.get_text())) - _bundled_characters()
            families = [*text.get_fontfamily(), BUNDLED, *_families_with(missing)]
            text.set_fontfamily(list(dict.fromkeys(families)))


@cache
def _bundled_characters() -> frozenset[str]:
    return frozenset(map(chr, FT2Font(font_manager.findfont(BUNDLED)).get_charmap()))


@cache
def _families_with(characters: frozenset[str]) -> list[str]:
    """Installed fonts that have these characters between them."""
    if not characters:
        return []
    for path in _installed_fonts():
        font = FT2Font(path)
        if found := {c for c in characters if font.get_char_index(ord(c))}:
            font_manager.fontManager.addfont(path)  # it may be newer than matplotlib's own list
            return [font.family_name, *_families_with(characters - found)]
    return []


@cache
def _installed_fonts() -> list[str]:
    """The paths of the fonts that matplotlib can draw with, regular styles first."""
    styles = {}
    for path in sorted(font_manager.findSystemFonts()):
        with contextlib.suppress(OSError, RuntimeError):  # a file that FreeType cannot read
            font = FT2Font(path)
            # macOS's Last Resort font claims every character, and draws each as a box.
            if font.scalable and "LastResort" not in font.postscript_name:
                styles[path] = font.style_name
    return sorted(styles, key=lambda path: styles[path] != "Regular")
