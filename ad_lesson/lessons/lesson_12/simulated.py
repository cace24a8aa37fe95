"""Simulated photographs of digits, for a learner who has none."""

import numpy as np
from PIL import Image
from scipy import interpolate, ndimage

# The points that the pen passes through. Each is two figures: across, and then down.
STROKES = [
    ["50 12 05 28 59 87 93 71 40"],
    ["50 54 59"],
    ["12 40 81 74 19 19 58 99"],
    ["11 50 82 44 44 86 68 39 08"],
    ["30 13 05 05 55 95", "71 75 79"],
    ["20 12 14 14 54 86 68 39 08", "20 50 90"],
    ["70 32 16 39 78 86 55 17"],
    ["00 50 90 90 64 39"],
    ["81 50 11 34 76 78 49 18 26 63 81"],
    ["81 50 11 13 44 81 81 75 69"],
]


def simulated_digits(count: int = 100, seed: int = 0) -> tuple[list[Image.Image], np.ndarray]:
    """Simulated photographs of the digits 0 to 9 in turn, in thin pen, and those digits."""
    rng = np.random.default_rng(seed)
    digits = np.arange(count) % 10
    return [simulated_photo(digit, rng) for digit in digits.tolist()], digits


def simulated_photo(digit: int, rng: np.random.Generator) -> Image.Image:
    height, width, slant, tilt = rng.uniform([55, 0.45, -0.2, -0.3], [85, 0.75, 0.5, 0.2])
    placing = height / 9 * np.array([[width, tilt], [-slant, 1]])
    middle = rng.uniform(54, 74, size=2)
    wobble = rng.normal(0, 0.35, size=(10, 10, 2))  # one for each point, so strokes still meet
    blank = np.ones((128, 128), dtype=bool)
    for stroke in STROKES[digit]:
        points = np.array([divmod(int(point), 10) for point in stroke.split()])
        points = (points + wobble[*points.T] - 4.5) @ placing + middle
        curve = interpolate.CubicSpline(np.linspace(0, 1, len(points)), points)
        columns, rows = curve(np.linspace(0, 1, 500)).round().astype(int).clip(0, 127).T
        blank[rows, columns] = False
    ink = np.clip(rng.uniform(1.3, 1.9) - ndimage.distance_transform_edt(blank), 0, 1)
    light = np.linspace(rng.uniform(170, 240), rng.uniform(170, 240), 128)
    grey = (light + rng.normal(0, 3, size=ink.shape)) * (1 - 0.8 * ink)
    return Image.fromarray(grey.clip(0, 255).astype(np.uint8))
