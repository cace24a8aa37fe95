"""Decide which valley of the error the user meant, and ask if that is unclear.

A start draws a curve. If the descent ends on a curve like that one, the user chose its valley, and
keeps it even if a lower one exists. Only a start that says nothing is replaced by another.
"""

from typing import Any

import numpy as np
from numpy.linalg import norm

from ..checks import Floats, Question
from .noise import CHANCE, correlation_limit, neighbour_correlation
from .printing import significant
from .restarts import Search, search
from .trust_region import Curve, Descent, descend, jacobian_columns

ALIKE = 0.5  # two curves with a higher correlation have the same shape
NEAR = 1 / 3  # of a curve's size: a start that misses it by less was drawn to match it
FAIRLY_NEAR = 0.7  # the same, once a search has shown no valley that explains it away
LARGE = 0.4  # of the closest fit's size: a smaller curve, such as an overtone, is no rival
STRAY = 2  # a parameter that changes by this factor has left its start behind
CLOSE = 0.005  # a fit that leaves under this share of y's variance has nothing left to find
FAIRLY_CLOSE = 0.05  # enough for the user's own fit, once a search has found none better
POOR = 0.25  # a fit that leaves more may have missed the main thing
FEWEST_FOR_NOISE = 30  # in fewer samples, a pattern can pass for noise
DIGITS = 6  # of a start that is offered: enough to stay in a narrow valley
LAGS = 1, 2  # a wave with four samples in each cycle shows only at the second
ANOTHER_START = "Your start led to no good fit, so this one comes from another start."
ADVICE = "Plot model(start, x) over the data. Check the start's signs and sizes, and the model."


def meant_fit(curve: Curve, x: Any, y: Floats, start: Floats, flat: Floats) -> tuple[Descent, str]:
    """The fit, and a note if it is from another start. `flat` is a flat line, weighted as y is."""
    data = _Data(curve, x, y, flat)
    first = descend(curve, y, start)
    drawn = data.shape(curve(start))
    found = data.shape_of(first)
    is_alike = drawn @ found > ALIKE * norm(drawn) * norm(found)
    is_chosen = is_alike and not first.failure and not data.lacks_the_ripples(first)
    has_moved = norm(drawn - found) > FAIRLY_NEAR * norm(found)
    if is_chosen and has_moved and data.is_closer_where_tall(curve(start), first):
        raise _slides_away(first)
    if is_chosen and first.is_firm and _is_beyond_doubt(data, start, drawn, first):
        return first, ""

    if data.is_final(first):
        others = Search(first, is_confirmed=True, is_alone=True, ends=[])
    else:
        others = search(curve, x, y, start, first, data.is_final)
    best = others.best
    is_false_valley = best is not first and data.is_final(best)
    if is_chosen and (_explains_some(found, best.residuals) or not is_false_valley):
        return _kept(data, start, drawn, first, others), ""
    lowest = _lowest(data, start, drawn, first, others)
    return lowest, "" if lowest is first else ANOTHER_START


def _is_beyond_doubt(data: "_Data", start: Floats, drawn: Floats, first: Descent) -> bool:
    """Whether the user's valley can be kept without a look at any other."""
    if data.is_flawed(start, first):
        return False
    found = data.shape_of(first)
    if norm(drawn - found) < NEAR * norm(found) or data.leaves_noise(first):
        return True
    # With two peaks in the model, one can collapse while the curve as a whole keeps its shape.
    if data.explains_most(first) and _has_strayed(start, first.parameters):
        return False
    start_helps = _explains_some(drawn, data.shape(data.y))
    return start_helps and data.beats_flat(first) and data.fits_locally(first)


def _kept(data: "_Data", start: Floats, drawn: Floats, first: Descent, others: Search) -> Descent:
    """The user's own valley, if there is something in the data that it describes."""
    best = others.best
    found = data.shape_of(first)
    is_own_part = _explains_some(found, best.residuals)  # as a second peak is
    if best.error < first.error / 2 and not is_own_part:
        raise _false_valley(data, first, best)
    if data.is_flawed(start, first) and not others.is_alone:
        raise _false_valley(data, first, best)
    miss = norm(drawn - found)
    if miss < FAIRLY_NEAR * norm(found) or (best is first and others.is_confirmed):
        return first
    # A faint fit is no surprise if the start was as faint. Otherwise the data reject the start.
    is_as_expected = miss**2 < data.luck(first) and data.share(first) < 1
    if data.fits_locally(first) and (data.beats_flat(first) or is_as_expected):
        return first
    raise _false_valley(data, first, best)


def _lowest(data: "_Data", start: Floats, drawn: Floats, first: Descent, others: Search) -> Descent:
    """The lowest valley, if it is surely the lowest and no other is credible."""
    best = others.best
    if data.is_credible(best) and data.is_left_over(drawn, best):
        raise _slides_away(best)
    for end in others.ends:
        shape = data.shape(data.curve(end))
        is_large = norm(shape) > LARGE * norm(data.shape_of(best))
        if best.is_firm and is_large and data.is_left_over(shape, best):
            doubt = "Two fits are credible, and each misses a part of the data. Plot both."
            raise _which(doubt, {"the closest fit": best.parameters, "the other": end})
    # A model with a parameter too many has no one bottom on which starts could agree.
    is_free_anyway = best is first and not others.ends and data.share(best) <= 1
    is_near_start = not _has_strayed(abs(start), abs(first.parameters))
    is_trusted = best is first and (is_near_start or len(data.y) < FEWEST_FOR_NOISE)
    most_left = FAIRLY_CLOSE if is_trusted else CLOSE
    leaves_nothing = data.share(best) < most_left or data.leaves_noise(best)
    # A poor fit may be only the widest valley, which catches most starts.
    is_confirmed = others.is_alone or (others.is_confirmed and data.share(best) < POOR)
    if not best.failure and (is_confirmed or leaves_nothing or is_free_anyway):
        return best
    raise _false_valley(data, first, best)


def _slides_away(fit: Descent) -> Question:
    return _which(
        "Your start matches something in the data, but the fit slides away from it. To fit "
        "that part, keep only the x near it, or add the rest of the data to the model.",
        {"the closest fit": fit.parameters},
    )


def _false_valley(data: "_Data", first: Descent, best: Descent) -> Question:
    choices = {}
    if first.failure:
        doubt = f"The fit did not settle. At p = {_listed(first.parameters)}, {first.failure}."
    else:
        misses = f"{data.share(first):.1%}" if data.explains_most(first) else "most"
        doubt = f"The fit misses {misses} of y's variance, and may lie in a false valley."
        if not data.does_harm(first) and (first.is_firm or data.beats_flat(first)):
            choices["the fit that your start led to, if a plot bears it out"] = first.parameters
    if best is not first and data.is_credible(best):
        choices["a closer fit, if a plot bears it out"] = best.parameters
    return _which(f"{doubt} {ADVICE}", choices)


class _Data:
    """The measurements, and what a fit makes of them."""

    def __init__(self, curve: Curve, x: Any, y: Floats, flat: Floats) -> None:
        self.curve = curve
        self.x = x
        self.y = y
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
        if len(self.y) < FEWEST_FOR_NOISE or not self.beats_flat(fit):
            return False
        residuals = self._in_order(fit.residuals)
        correlations = [abs(neighbour_correlation(residuals, lag)) for lag in LAGS]
        return max(correlations) < correlation_limit(len(residuals))

    def is_final(self, fit: Descent) -> bool:
        """Whether no other valley can be much lower."""
        if not fit.is_firm:
            return False
        return self.share(fit) < CLOSE or (self.explains_most(fit) and self.leaves_noise(fit))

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
        slopes = np.diff(self._in_order(self.shape_of(fit)))
        misses = np.diff(self._in_order(fit.residuals))
        harm = norm(misses) ** 2 - norm(misses + slopes) ** 2
        luck = CHANCE * 2 * misses.std() * norm(np.diff(slopes, prepend=0, append=0))
        return len(self.y) >= FEWEST_FOR_NOISE and harm > luck

    def is_flawed(self, start: Floats, fit: Descent) -> bool:
        """Whether it is unlikely to be meant, however well it matches the start as a whole."""
        return self.does_harm(fit) or self._has_lost_a_part(start, fit)

    def _has_lost_a_part(self, start: Floats, fit: Descent) -> bool:
        """Whether one of several peaks or waves fits only noise, while the data hold more."""
        sizes = abs(fit.parameters) * norm(fit.triangle, axis=0)
        faint = np.flatnonzero(sizes**2 < self.luck(fit)).tolist()
        if not faint or len(self.y) < FEWEST_FOR_NOISE:
            return False
        if not self.explains_most(fit) or self.leaves_noise(fit):
            return False
        return any(self._is_lost(start, fit.parameters, index) for index in faint)

    def _is_lost(self, start: Floats, end: Floats, index: int) -> bool:
        """Whether this is the height of a part, and that part is not as the start drew it."""
        is_kept = np.arange(len(start)) != index
        effects = norm(jacobian_columns(self.curve, end * is_kept), axis=1)
        is_height = not effects.all()  # without its height, a part's place has no effect
        drawn = self.curve(start) - self.curve(start * is_kept)
        found = self.curve(end) - self.curve(end * is_kept)
        return is_height and norm(drawn - found) > NEAR * norm(found)

    def is_left_over(self, shape: Floats, fit: Descent) -> bool:
        """Whether the residuals clearly still hold this curve."""
        return fit.error - norm(fit.residuals - shape) ** 2 > self.luck(fit)

    def _in_order(self, values: Floats) -> Floats:
        """In order of x where it has one, so that shuffled rows cannot hide a pattern."""
        if isinstance(self.x, np.ndarray) and self.x.shape == values.shape:
            return values[np.argsort(self.x, kind="stable")]
        return values


def _has_strayed(start: Floats, end: Floats) -> bool:
    changes = end[start != 0] / start[start != 0]
    return not all((1 / STRAY < changes) & (changes < STRAY))


def _is_tall(shape: Floats) -> np.ndarray:
    return abs(shape) >= abs(shape).max() / 2


def _explains_some(shape: Floats, values: Floats) -> bool:
    """Whether taking the curve away leaves less."""
    return norm(values - shape) < norm(values)


def _listed(parameters: Floats) -> list[float]:
    return [significant(value, DIGITS) for value in parameters]


def _which(doubt: str, starts: dict[str, Floats]) -> Question:
    lines = [f"For {meaning}, pass start={_listed(start)}" for meaning, start in starts.items()]
    return Question("\n".join([doubt, *lines]))
