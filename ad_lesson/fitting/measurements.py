"""What a fit makes of the measurements: how much it explains, and what it leaves."""

from contextlib import suppress
from typing import Any

import numpy as np
from numpy.linalg import norm

from ..checks import Floats
from .likeness import has_a_stray_part, has_strayed, is_lost
from .noise import CHANCE, correlation_limit, neighbour_correlation
from .trust_region import SMALL, Curve, Descent

CLOSE = 0.005  # a fit that leaves under this share of y's variance has nothing left to find
POOR = 0.25  # a fit that leaves more may have missed the main thing
LOOSE = 0.2  # of the data: a parameter whose error alone moves the curve so far is barely fixed
FEWEST_FOR_NOISE = 30  # in fewer samples, a pattern can pass for noise
NUDGE = 0.01  # of the gap between samples: over so little, a wave moves in a straight line
LAGS = 1, 2  # a wave with four samples in each cycle shows only at the second


class Measurements:
    def __init__(self, curve: Curve, x: Any, y: Floats, flat: Floats) -> None:
        self.curve = curve
        self.x = x
        self.y = y
        self.has_order = isinstance(x, np.ndarray) and x.shape == y.shape
        self.flat = flat / norm(flat)
        self.flat_error = float(norm(self.shape(y))) ** 2

    def shape(self, values: Floats) -> Floats:
        """The values less their best flat line, since a level says nothing about a valley."""
        return values - self.flat * (self.flat @ values)

    def shape_of(self, fit: Descent) -> Floats:
        return self.shape(self.y - fit.residuals)

    def share(self, fit: Descent) -> float:
        """Of y's variance, that the fit leaves."""
        return np.divide(fit.error, self.flat_error)

    def luck(self, fit: Descent) -> float:
        """The most that a fit takes off the error by luck, if it may try every sample's place."""
        samples = len(self.y)
        count = len(fit.parameters)
        variance = fit.error / max(samples - count, 1)
        return variance * (2 * np.log(samples) + 3 * count)

    def beats_flat(self, fit: Descent) -> bool:
        return self.flat_error - fit.error > self.luck(fit)

    def does_harm(self, fit: Descent) -> bool:
        """Whether its shape is far worse than none, as when it has a pole between two samples."""
        return norm(self.shape(fit.residuals)) ** 2 > 2 * self.flat_error

    def explains_most(self, fit: Descent) -> bool:
        return self.share(fit) < 1 / 2

    def leaves_noise(self, fit: Descent) -> bool:
        """Whether the fit has found something, and the residuals show nothing more."""
        is_long = len(self.y) >= FEWEST_FOR_NOISE
        return is_long and self.beats_flat(fit) and not self.leaves_a_pattern(fit)

    def leaves_a_pattern(self, fit: Descent) -> bool:
        if len(self.y) < FEWEST_FOR_NOISE or self.share(fit) < SMALL:  # too few, or only rounding
            return False
        residuals = self._in_order(fit.residuals)
        correlations = [abs(neighbour_correlation(residuals, lag)) for lag in LAGS]
        return max(correlations) >= correlation_limit(len(residuals))

    def is_final(self, fit: Descent) -> bool:
        """Whether no other valley can be much lower."""
        if not fit.is_firm:
            return False
        return self.share(fit) < CLOSE or (self.explains_most(fit) and self.leaves_noise(fit))

    def is_loose(self, fit: Descent) -> bool:
        """As when two huge parts nearly cancel, which lets them mimic most shapes."""
        variance = fit.error / max(len(self.y) - len(fit.parameters), 1)
        errors = np.sqrt(variance) * norm(np.linalg.pinv(fit.triangle), axis=1)
        largest_doubt = max(errors * norm(fit.triangle, axis=0))
        return largest_doubt > LOOSE * norm(self.y)

    def is_credible(self, fit: Descent) -> bool:
        return fit.is_firm and (self.explains_most(fit) or self.leaves_noise(fit))

    def fits_locally(self, fit: Descent) -> bool:
        """Where the curve stands out most, it is larger than any pattern in the residuals.

        That holds for one peak among others, but not for a wave of the wrong frequency.
        """
        shape = self._in_order(self.shape_of(fit))
        residuals = self._in_order(fit.residuals)
        is_tall = _is_tall(shape)
        patterns = [abs(residuals[is_tall] @ np.roll(residuals, lag)[is_tall]) for lag in LAGS]
        return max(patterns) < shape[is_tall] @ shape[is_tall]

    def is_closer_where_tall(self, values: Floats, fit: Descent) -> bool:
        """Where this curve stands out most, it is near the data, and the fit is clearly not."""
        is_tall = _is_tall(self.shape(values))
        own_error = norm((self.y - values)[is_tall]) ** 2
        return norm(fit.residuals[is_tall]) ** 2 > 2 * own_error + self.luck(fit)

    def lacks_the_ripples(self, fit: Descent) -> bool:
        """Whether its slopes are clearly not the data's, as for fringes of the wrong spacing."""
        slopes = np.diff(self._at_each_x(self.shape_of(fit)))
        misses = np.diff(self._at_each_x(fit.residuals))
        if len(slopes) + 1 < FEWEST_FOR_NOISE:
            return False
        lacking = -misses @ slopes  # 0 if the data have these slopes, and their square if none
        luck = CHANCE * misses.std() * norm(np.diff(slopes, prepend=0, append=0))
        return bool(lacking > max(luck, slopes @ slopes / 2))

    def is_alias(self, parameters: Floats) -> bool:
        """Whether it is a wave that only seems to fit, with under two samples in each cycle."""
        with suppress(Exception):  # x need not be numbers
            gap = np.diff(np.unique(self.x)).min()
            values = self.curve(parameters) / self.flat  # without the weights, which bend it
            nudged = self.curve(parameters, self.x + NUDGE * gap) / self.flat
            return np.std(nudged - values) > np.pi * NUDGE * np.std(values)
        return False

    def is_flawed(self, start: Floats, fit: Descent) -> bool:
        """Whether it is unlikely to be meant, however well it matches the start as a whole."""
        if self.share(fit) > POOR and self.is_alias(fit.parameters):
            return True
        return self.does_harm(fit) or self._has_lost_a_part(start, fit)

    def has_a_stray_part(self, start: Floats, fit: Descent) -> bool:
        """A good fit near its start is spared the test, which takes as long as the fit."""
        is_suspect = has_strayed(start, fit.parameters) or self.share(fit) > POOR
        return is_suspect and has_a_stray_part(self.curve, start, fit.parameters)

    def _has_lost_a_part(self, start: Floats, fit: Descent) -> bool:
        """Whether one of several peaks or waves fits only noise, while the data hold more."""
        sizes = abs(fit.parameters) * norm(fit.triangle, axis=0)
        faint = np.flatnonzero(sizes**2 < self.luck(fit)).tolist()
        if not faint or len(self.y) < FEWEST_FOR_NOISE:
            return False
        if not self.explains_most(fit) or self.leaves_noise(fit):
            return False
        return any(is_lost(self.curve, start, fit.parameters, index) for index in faint)

    def is_left_over(self, shape: Floats, fit: Descent) -> bool:
        """Whether the residuals clearly still hold this curve."""
        return fit.error - norm(fit.residuals - shape) ** 2 > self.luck(fit)

    def _in_order(self, values: Floats) -> Floats:
        """In order of x where it has one, so that shuffled rows cannot hide a pattern."""
        return values[np.argsort(self.x, kind="stable")] if self.has_order else values

    def _at_each_x(self, values: Floats) -> Floats:
        """The same, with one mean for the rows that share an x, as when times were rounded."""
        if not self.has_order:
            return values
        _, places, counts = np.unique(self.x, return_inverse=True, return_counts=True)
        return np.bincount(places, values) / counts


def _is_tall(shape: Floats) -> np.ndarray:
    return abs(shape) >= abs(shape).max() / 2
