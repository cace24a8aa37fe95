"""A picture of one digit, as the 64 pixels that lab 12's network reads."""

import numpy as np
from scipy import ndimage

from ...checks import Floats, Question
from .ink import Mask, find_digit
from .pictures import Picture, grey_picture

# The training digits are much alike in these ways. Each is a share of the frame.
SPREAD = 0.15  # the standard deviation of the ink, from left to right
INK_SHARE = 0.27  # how much of the frame is ink

MOST_WIDENING = 1.3  # or a 1 would become a blot
FINE = 8  # each of the 8 × 8 pixels is worked out on a grid of this many points a side


def read_digit(picture: Picture) -> Floats:
    """The 64 pixels, from 0 for paper to 1 for ink, of a PNG or JPEG file or a Pillow image."""
    image = grey_picture(picture)
    try:
        digit = find_digit(np.asarray(image) / 255)
    except Question as problem:
        raise Question(f"{image.info['name']} {problem}") from None
    return like_training_digits(digit)


def like_training_digits(digit: Mask) -> Floats:
    """Upright, centred and bold, and then exactly as tall as the frame."""
    margin = np.quantile(distance_to_ink(digit, height=1), INK_SHARE)
    distance = distance_to_ink(digit, height=1 - 2 * margin)
    bold = distance <= np.quantile(distance, INK_SHARE)
    return bold.reshape(8, FINE, 8, FINE).mean(axis=(1, 3)).ravel()


def distance_to_ink(digit: Mask, height: float) -> Floats:
    """From each point of a frame of side 1, in which the digit stands at this height."""
    rows, columns = np.nonzero(digit)
    scale = height / (np.ptp(rows) + 1)
    down = scale * (rows - (rows.min() + rows.max()) / 2)
    across = scale * columns
    across -= np.polyval(np.polyfit(down, across, 1), down)  # takes away the slant, and centres
    across /= max(across.std() / SPREAD, 1 / MOST_WIDENING)
    counts, *_ = np.histogram2d(down, across, bins=8 * FINE, range=[(-0.5, 0.5)] * 2)
    return ndimage.distance_transform_edt(counts == 0, sampling=1 / (8 * FINE))
