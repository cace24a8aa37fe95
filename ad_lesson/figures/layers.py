"""Draw a matplotlib figure as a fixed layer and a moving layer, or as one still picture."""

import io
import textwrap
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import GraphicsContextBase
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.figure import Figure
from matplotlib.path import Path as Outline
from matplotlib.text import Text
from matplotlib.transforms import Bbox, IdentityTransform, Transform
from PIL import Image

from .fonts import add_fallback_fonts

PIXELS_PER_INCH = 96  # as browsers count them
SHARP_DPI = 2 * PIXELS_PER_INCH  # for screens of double density
SVG_DPI = 72  # SVG measures in points
CAPTION_COLUMNS = 100  # characters that fit under a figure
CAPTION_MARGIN = 0.08  # inches
PNG_EFFORT = 3  # zlib's level; higher ones take much longer, and save little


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
    return _as_png(Image.fromarray(np.asarray(canvas.buffer_rgba())))


class _DotsAsOnePath(RendererSVG):
    """Hundreds of separate markers are slow to write, and slower still for a browser to draw.

    But a solid dot is just a stroke of no length with round ends, and one path can hold them all.
    """

    def draw_markers(
        self,
        gc: GraphicsContextBase,
        marker_path: Outline,
        marker_trans: Transform,
        path: Outline,
        trans: Transform,
        rgbFace: Any = None,
    ) -> None:
        is_solid = np.array_equal(rgbFace, gc.get_rgb()) and rgbFace[3] == 1
        if not (is_solid and marker_path is Outline.unit_circle()):
            return super().draw_markers(gc, marker_path, marker_trans, path, trans, rgbFace)
        centres = trans.transform(path.vertices)
        centres = centres[np.isfinite(centres).all(axis=1)]
        codes = np.tile([Outline.MOVETO, Outline.LINETO], len(centres))
        strokes = Outline(np.repeat(centres, 2, axis=0), codes)
        strokes.should_simplify = False
        pen = self.new_gc()
        pen.copy_properties(gc)
        pen.set_capstyle("round")
        pen.set_linewidth(2 * marker_trans.get_matrix()[0, 0] + gc.get_linewidth())
        self.draw_path(pen, strokes, IdentityTransform())


def moving_layer(figure: Figure, moving: list[Artist]) -> bytes:
    """The moving artists alone, as an SVG."""
    figure.set_dpi(SVG_DPI)
    add_fallback_fonts(moving)
    svg = io.StringIO()
    renderer = _DotsAsOnePath(*figure.bbox.size, svg, metadata={"Date": None})
    for artist in moving:
        artist.draw(renderer)
    renderer.finalize()
    return svg.getvalue().encode()


def flattened(fixed: bytes, figure: Figure, moving: list[Artist]) -> bytes:
    """Both layers in one PNG. Reusing the fixed one is much quicker than drawing it again."""
    figure.set_dpi(SHARP_DPI)
    picture = Image.open(io.BytesIO(fixed)).convert("RGBA")
    renderer = RendererAgg(*picture.size, SHARP_DPI)
    for artist in moving:
        artist.draw(renderer)
    picture.alpha_composite(Image.fromarray(np.asarray(renderer.buffer_rgba())))
    return _as_png(picture)


def _as_png(picture: Image.Image) -> bytes:
    png = io.BytesIO()
    picture.convert("RGB").save(png, "png", compress_level=PNG_EFFORT)
    return png.getvalue()


def caption_under(figure: Figure, caption: str, colour: str) -> Text:
    lines = [textwrap.fill(line, CAPTION_COLUMNS) for line in caption.splitlines()]
    left, below = CAPTION_MARGIN / figure.get_size_inches()
    text = Text(left, -below, "\n".join(lines), color=colour, va="top")
    text.set(figure=figure, transform=figure.transFigure, parse_math=False, linespacing=1.4)
    add_fallback_fonts([text])
    return text


def save_still(figure: Figure, caption: Text, file: Path) -> None:
    """The whole figure and its caption. The file's suffix chooses the format."""
    under = caption.get_window_extent().transformed(figure.dpi_scale_trans.inverted())
    frame = Bbox.union([figure.bbox_inches, under.padded(CAPTION_MARGIN)])
    animated = figure.findobj(lambda artist: artist.get_animated())
    for artist in animated:
        artist.set_animated(False)  # or matplotlib would leave it out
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
            artist.set_animated(True)
