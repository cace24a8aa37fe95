"""Open a learner's picture."""

import os
import struct
import warnings
from math import ceil
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

from ...checks import Question

Picture = str | os.PathLike[str] | Image.Image

MOST_MEGAPIXELS = 65  # more than a phone saves
LEAST_SIDE = 128  # pixels: a smaller picture is enlarged, to give its strokes some width
MOST_SIDE = 640  # pixels: a larger one is shrunk, to save time

# For each EXIF orientation. Pillow's exif_transpose would fail on damage to any other tag.
TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def grey_picture(picture: Picture) -> Image.Image:
    """The picture the right way up, in shades of grey, and of a size that is quick to work on."""
    image = upright(picture if isinstance(picture, Image.Image) else load(picture))
    name = image.info.get("name", "The picture")
    if image.mode.startswith("I"):  # a scan with 16 bits, which `convert` would clip to 8
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    scale = np.clip(max(image.size), LEAST_SIDE, MOST_SIDE) / max(image.size)
    image = image.convert("LA").resize([ceil(scale * side) for side in image.size])
    grey, opacity = np.moveaxis(np.asarray(image) / 255, -1, 0)
    backdrop = np.sum((grey - 0.5) * opacity) < 0  # white behind dark ink, and black behind light
    grey = grey * opacity + backdrop * (1 - opacity)
    image = Image.fromarray(np.round(255 * grey).astype(np.uint8))
    image.info["name"] = name  # for messages
    return image


def upright(image: Image.Image) -> Image.Image:
    """Turned as its EXIF tag says. With a damaged tag it stays as stored, as a viewer shows it."""
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            turn = TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    except (SyntaxError, IndexError, struct.error):
        return image
    return image if turn is None else image.transpose(turn)


def load(file: str | os.PathLike[str]) -> Image.Image:
    if not (path := Path(file).expanduser()).is_file():
        raise Question(
            f"There is no file {path.resolve()}. Put it beside the notebook, or give its full path."
        )
    too_large = Question(f"{path.name} has over {MOST_MEGAPIXELS} megapixels. Save a smaller copy.")
    quietly = warnings.catch_warnings(action="ignore")  # of a large picture, or a damaged tag
    try:
        with quietly, Image.open(path) as image:
            if image.width * image.height > MOST_MEGAPIXELS * 1e6:
                raise too_large
            image.draft("L", (MOST_SIDE, MOST_SIDE))  # a JPEG is then decoded at a smaller size
            image.info["name"] = path.name
            return image.copy()
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, SyntaxError):  # Pillow raises the second for a broken PNG
        raise Question(
            f"{path.name} is not a whole PNG or JPEG picture. If it is a phone's HEIC photograph, "
            "or a PDF, export it as JPEG or take a screenshot of it."
        ) from None
