"""Tests of whether residuals look like independent noise of one size: lesson 10."""

import numpy as np

from ..checks import Floats

CHANCE = 2.6  # chance goes beyond this many standard deviations about once in a hundred
ENOUGH_TO_COMPARE = 1000  # so many samples show whether the size of the noise changes


def neighbour_correlation(values: Floats, lag: int = 1) -> float:
    if not values.any():
        return 0.0
    return float(values[lag:] @ values[:-lag] / (values @ values))


def correlation_limit(samples: int) -> float:
    """Independent noise nearly always has a neighbour correlation nearer to 0 than this."""
    return float(3 / np.sqrt(samples))


def is_correlated(residuals: Floats, parameters: int) -> bool:
    samples = len(residuals)
    hidden = parameters / samples  # a fit bends towards the noise, which lowers the correlation
    return neighbour_correlation(residuals) + hidden > CHANCE / np.sqrt(samples)


def changes_size(residuals: Floats, fitted: Floats) -> bool:
    """Whether the size of the residuals follows that of the fitted values, or their rank."""
    stride = len(fitted) // ENOUGH_TO_COMPARE + 1
    sizes = abs(residuals[::stride])
    heights = abs(fitted[::stride])
    ranks = np.searchsorted(np.sort(heights), heights)
    links = np.corrcoef([sizes, heights, ranks])[0, 1:]
    return abs(links).max() > CHANCE / np.sqrt(len(sizes))
