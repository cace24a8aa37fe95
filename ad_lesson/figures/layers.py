"""Draw a matplotlib figure as a fixed layer and a moving layer, or as one still picture."""

import io
import textwrap
from pathlib import Path
from typing import BinaryIO

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.transforms import Bbox
from PIL import Image

from .fonts import add_fallback_fonts

PIXELS_PER_INCH = 96
SHARP_DPI = 2 * PIXELS_PER_INCH
SVG_DPI = 72  # SVG measures in points
CAPTION_COLUMNS, CAPTION_MARGIN = 100, 0.08  # characters, inches


def fixed_layer(figure: Figure, moving: list[Artist]) -> bytes:
    """Lay the figure out, and draw everything but the moving artists as a PNG."""
    figure.set_dpi(SHARP_DPI)
    canvas = FigureCanvasAgg(figure)
    # matplotlib leaves animated artists out, except for images.
    showing = [artist for artist in moving if artist.get_visible()]
    for artist in showing:
        artist.set_visible(False)
    canvas.draw()
    for artist in showing:
        artist.set_visible(True)
    png = io.BytesIO()
    picture = Image.fromarray(np.asarray(canvas.buffer_rgba()))
    picture.convert("RGB").save(png, "png", compress_level=3)
    return png.getvalue()


def moving_layer(figure: Figure, moving: list[Artist]) -> bytes:
    """The moving artists alone, as an SVG."""
    figure.set_dpi(SVG_DPI)
    add_fallback_fonts(moving)
    svg = io.StringIO()
    renderer = RendererSVG(*figure.bbox.size, svg, metadata={"Date": None})
    for artist in moving:
        artist.draw(renderer)
    renderer.finalize()
    return svg.getvalue().encode()


def caption_under(figure: Figure, caption: str, colour: str) -> Text:
    lines = [textwrap.fill(line, CAPTION_COLUMNS) for line in caption.splitlines()]
    left, below = CAPTION_MARGIN / figure.get_size_inches()
    text = Text(left, -below, "\n".join(lines), color=colour, va="top")
    text.set(figure=figure, transform=figure.transFigure, parse_math=False, linespacing=1.4)
    add_fallback_fonts([text])
    return text


def save_still(figure: Figure, moving: list[Artist], caption: Text, file: Path | BinaryIO) -> None:
    """The fixed artists, these moving ones and the caption. A path's suffix chooses the format."""
    under = caption.get_window_extent().transformed(figure.dpi_scale_trans.inverted())
    frame = Bbox.union([figure.bbox_inches, under.padded(CAPTION_MARGIN)])
    animated = figure.findobj(lambda artist: artist.get_animated() and artist.get_visible())
    for artist in animated:
        artist.set(animated=False, visible=artist in moving)
    figure.add_artist(caption)
    engine = figure.get_layout_engine()
    figure.set_layout_engine("none")  # the axes stay where the fixed layer has them
    try:
        with mpl.rc_context({"svg.fonttype": "path", "savefig.format": "png"}):
            figure.savefig(file, dpi=SHARP_DPI, bbox_inches=frame, transparent=False)
    finally:
        figure.set_layout_engine(engine)
        caption.remove()
        for artist in animated:
            artist.set(animated=True, visible=True)
