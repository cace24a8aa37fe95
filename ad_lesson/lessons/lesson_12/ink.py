"""Find the strokes of one digit in a grey picture, whose values run from 0 to 1."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from ...checks import Floats, Question

Mask = NDArray[np.bool_]

FAINTEST = 0.1  # ink takes away at least this share of the paper's light
PLAIN = 0.05  # a plain background varies by less than this share of the picture's range
INK_LEVEL = 0.45  # as a share of the darkest ink
FADED_LEVEL = 0.15  # of the darkest ink: a ballpoint's stroke may fade to this, and still go on
HALO = 9  # pixels: the width of a window that holds a stroke's blurred edge and its darker side
CLEARANCE = 1.15  # ink is this many times as dark as the paper's lines, or more
SMALLEST = 16  # pixels of height
WIDEST = 2  # as a multiple of the height
MOST_CROSSINGS = 2.5  # of strokes by a level line, on average: a 0 has two, and a page has many
SLASHED_CROSSINGS = 3.1  # the same for one narrow mark: a 0 with a slash has three
NARROW = 0.9  # of its height: two digits that touch are wider
GAP = 0.2  # strokes that are nearer than this share of the digit's size belong to it
SPECK = 0.4  # of its height: a shorter mark beside it is only a speck
TALL = 0.7  # of its height: only one stroke of a digit is taller

NO_DIGIT = "shows no digit that can be read. Write one with a dark pen, and take it from close by."
SEVERAL = "seems to show several digits, or other marks or shadows. Crop it to one upright digit."
AT_THE_EDGE = "shows no digit clear of its edges, and darker than any lines. Leave paper all round."


def find_digit(grey: Floats) -> Mask:
    if min(grey.shape) < SMALLEST or np.ptp(grey) == 0:
        raise Question(NO_DIGIT)
    grey = ndimage.gaussian_filter(grey, 0.7)  # against the camera's noise
    dark = darkness(1 - grey if is_light_on_dark(grey) else grey)
    peak = np.quantile(dark, 1 - SMALLEST / dark.size)  # one speck must not set the scale
    if peak < FAINTEST:
        raise Question(NO_DIGIT)
    # Ruled lines and the grain of a table reach the edges, so there we see how dark they are.
    edges = CLEARANCE * np.array([np.rot90(dark, turns)[:3].max() for turns in range(4)])
    clutter = edges[CLEARANCE * edges < peak]
    if len(clutter) < 3:  # the digit itself may touch one edge
        raise Question(AT_THE_EDGE)
    return one_digit(strokes(dark, peak, clutter.max()))


def strokes(dark: Floats, peak: float, clutter: float) -> Mask:
    """The clear ink, and the faded strokes that lead on from it."""
    clear = dark > max(INK_LEVEL * peak, clutter)
    faded = dark > max(FADED_LEVEL * peak, clutter)
    joined = ndimage.binary_propagation(clear, np.ones((3, 3)), mask=faded)
    return joined & (clear | (dark > INK_LEVEL * ndimage.maximum_filter(dark, HALO)))


def is_light_on_dark(grey: Floats) -> bool:
    """Whether ridges of light outweigh valleys of dark, over strokes of every width."""
    for background in grey.min(), grey.max():  # a drawing or a scan, whose strokes may be very fat
        if np.mean(np.abs(grey - background) < PLAIN * np.ptp(grey)) > 3 / 4:
            return bool(background < grey.mean())
    balance, pixel_area = 0.0, 1
    while min(grey.shape) >= SMALLEST:
        curvature = ndimage.gaussian_laplace(grey, 1, mode="nearest")
        slope = ndimage.gaussian_gradient_magnitude(grey, 1, mode="nearest")
        # The middle of a stroke is curved and level. The edge of a shadow or a sheet slopes.
        strength = np.maximum(np.abs(curvature) - 2 * slope, 0)
        balance += pixel_area * np.sum(np.sign(curvature) * strength**3)
        grey = ndimage.gaussian_filter(grey, 1)[::2, ::2]
        pixel_area = 4 * pixel_area
    return balance < 0


def darkness(grey: Floats) -> Floats:
    """The share of the paper's light that each pixel lacks, in sun or in shadow."""
    rough = darkness_within(grey, min(grey.shape) // 3)
    # The corner of a shadow passes for ink too, until the window is only a few strokes wide.
    stroke = 2 * ndimage.distance_transform_edt(rough > 0.75 * rough.max()).max()
    return darkness_within(grey, min(round(4 * stroke) + 3, min(grey.shape) // 3))


def darkness_within(grey: Floats, window: int) -> Floats:
    """A closing paints over every dark mark that is narrower than its window, and leaves paper."""
    padded = np.pad(grey, window, mode="edge")
    paper = ndimage.grey_closing(padded, window)[window:-window, window:-window]
    return (paper - grey) / np.maximum(paper, paper.max() / 2)  # a dark table has no ink to show


def one_digit(ink: Mask) -> Mask:
    """The largest mark and the strokes that lie near it, without the specks."""
    marks, _ = ndimage.label(ink, np.ones((3, 3)))
    shapes = np.array([ink[box].shape for box in ndimage.find_objects(marks)])
    largest = shapes.max(axis=1).argmax()
    near = ndimage.distance_transform_edt(~ink) <= GAP / 2 * shapes.max()
    groups, _ = ndimage.label(near)
    digit = ink & (groups == groups[marks == largest + 1][0])
    height, width = np.ptp(np.nonzero(digit), axis=1) + 1
    if height < SMALLEST or ndimage.distance_transform_edt(digit).max() > height / 3:
        raise Question(NO_DIGIT)
    others = shapes[np.unique(marks[ink & ~digit]) - 1]
    side_by_side = np.sum(shapes[:, 0] > TALL * height) > 1 or width > WIDEST * height
    crossings = np.sum(digit[:, 1:] & ~digit[:, :-1]) / height
    is_one_narrow_mark = shapes[largest, 0] > TALL * height and width < NARROW * height
    most_crossings = SLASHED_CROSSINGS if is_one_narrow_mark else MOST_CROSSINGS
    cluttered = crossings > most_crossings or digit.sum() < ink.sum() / 2
    if side_by_side or cluttered or (others > SPECK * height).any():
        raise Question(SEVERAL)
    return digit
