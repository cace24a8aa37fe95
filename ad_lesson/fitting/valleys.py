"""Decide which valley of the error the user meant, and ask if that is unclear.

A start draws a curve. If the descent ends on a curve like that one, the user chose its valley, and
keeps it even if a lower one exists. Only a start that says nothing is replaced by another.
"""

from typing import Any

from numpy.linalg import norm

from ..checks import Floats, Question
from .likeness import NEAR, has_strayed, is_alike
from .measurements import CLOSE, FEWEST_FOR_NOISE, POOR, Measurements
from .printing import significant
from .restarts import Search, search
from .trust_region import Curve, Descent, descend

FAIRLY_NEAR = 0.7  # in place of NEAR, once a search has shown no valley that explains it away
LARGE = 0.4  # of the closest fit's size: a smaller curve, such as an overtone, is no rival
FAIRLY_CLOSE = 0.05  # in place of CLOSE, for the user's own fit, if a search finds none better
DIGITS = 6  # of a start that is offered: enough to stay in a narrow valley
ANOTHER_START = "Your start led to no good fit, so this one comes from another start."
STRAY_PART = (
    "A part of the model has ended far from its start, and the data do not clearly bear it out. "
    "Plot model(start, x) over the data, and start each part near its own."
)
ALIAS = (
    "Your start led to a curve that changes faster than the samples can show. A wave with under "
    "two samples in a cycle only mimics a slower one, so start from the period in the plot."
)
MERGED = (
    "Your start led to a fit in which some parameters only act together, as when two peaks or "
    "waves start alike. Plot model(start, x) over the data, and start each part near its own."
)
CLOSER = "a closer fit, if a plot bears it out"
ADVICE = "Plot model(start, x) over the data. Check the start's signs and sizes, and the model."


def meant_fit(curve: Curve, x: Any, y: Floats, start: Floats, flat: Floats) -> tuple[Descent, str]:
    """The fit, and a note if it is from another start. `flat` is a flat line, weighted as y is."""
    data = Measurements(curve, x, y, flat)
    first = descend(curve, y, start)
    drawn = data.shape(curve(start))
    found = data.shape_of(first)
    is_chosen = is_alike(drawn, found) and not first.failure and not data.lacks_the_ripples(first)
    has_moved = norm(drawn - found) > FAIRLY_NEAR * norm(found)
    if is_chosen and has_moved and data.is_closer_where_tall(curve(start), first):
        raise _slides_away(first)
    if is_chosen and first.is_firm and _is_beyond_doubt(data, start, drawn, first):
        return first, ""

    def ends_the_search(fit: Descent) -> bool:
        """A part that the start did not place may have settled on the wrong feature."""
        return data.is_final(fit) and not data.has_a_stray_part(start, fit)

    if ends_the_search(first):
        others = Search(first, is_confirmed=True, is_alone=True, ends=[])
    else:
        others = search(data, start, first, ends_the_search)
    best = others.best
    is_false_valley = best is not first and data.is_final(best)
    if is_chosen and (_explains_some(found, best.residuals) or not is_false_valley):
        return _kept(data, start, drawn, first, others), ""
    lowest = _lowest(data, start, drawn, first, others)
    if data.is_alias(lowest.parameters):
        raise _which(ALIAS, {"this fit, if you know that it is so fast": lowest.parameters})
    return lowest, "" if lowest is first else ANOTHER_START


def _is_beyond_doubt(data: Measurements, start: Floats, drawn: Floats, first: Descent) -> bool:
    """Whether the user's valley can be kept without a look at any other."""
    if data.is_flawed(start, first) or data.has_a_stray_part(start, first):
        return False
    found = data.shape_of(first)
    if norm(drawn - found) < NEAR * norm(found) or data.leaves_noise(first):
        return True
    # With two peaks in the model, one can collapse while the curve as a whole keeps its shape.
    if data.explains_most(first) and has_strayed(start, first.parameters):
        return False
    start_helps = _explains_some(drawn, data.shape(data.y))
    return start_helps and data.beats_flat(first) and data.fits_locally(first)


def _kept(
    data: Measurements, start: Floats, drawn: Floats, first: Descent, others: Search
) -> Descent:
    """The user's own valley, if there is something in the data that it describes."""
    best = others.best
    if not first.is_firm and others.ends:  # other starts fix every parameter
        closer = {CLOSER: best.parameters} if data.is_credible(best) else {}
        raise _which(MERGED, closer)
    found = data.shape_of(first)
    is_own_part = _explains_some(found, best.residuals)  # as a second peak is
    if best.error < first.error / 2 and not is_own_part:
        raise _false_valley(data, first, best)
    if data.is_flawed(start, first) and not others.is_alone:
        raise _false_valley(data, first, best)
    _ask_if_a_part_strayed(data, start, first, others)
    miss = norm(drawn - found)
    if miss < FAIRLY_NEAR * norm(found) or (best is first and others.is_confirmed):
        return first
    # A faint fit is no surprise if the start was as faint. Otherwise the data reject the start.
    is_as_expected = miss**2 < data.luck(first) and data.share(first) < 1
    if data.fits_locally(first) and (data.beats_flat(first) or is_as_expected):
        return first
    raise _false_valley(data, first, best)


def _lowest(
    data: Measurements, start: Floats, drawn: Floats, first: Descent, others: Search
) -> Descent:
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
    _ask_if_a_part_strayed(data, start, best, others)
    # A model with a parameter too many has no one bottom on which starts could agree.
    is_free_anyway = best is first and not others.ends and data.share(best) <= 1
    is_near_start = not has_strayed(abs(start), abs(first.parameters))
    is_trusted = best is first and (is_near_start or len(data.y) < FEWEST_FOR_NOISE)
    most_left = FAIRLY_CLOSE if is_trusted else CLOSE
    leaves_nothing = data.share(best) < most_left or data.leaves_noise(best)
    # A poor fit may be only the widest valley, which catches most starts.
    is_confirmed = others.is_alone or (others.is_confirmed and data.share(best) < POOR)
    if not best.failure and (is_confirmed or leaves_nothing or is_free_anyway):
        return best
    raise _false_valley(data, first, best)


def _ask_if_a_part_strayed(data: Measurements, start: Floats, fit: Descent, others: Search) -> None:
    if fit.is_firm and not others.is_alone and data.has_a_stray_part(start, fit):
        if data.is_loose(fit) or data.leaves_a_pattern(fit):
            raise _which(STRAY_PART, {"this fit, if a plot bears it out": fit.parameters})


def _slides_away(fit: Descent) -> Question:
    return _which(
        "Your start matches something in the data, but the fit slides away from it. To fit "
        "that part, keep only the x near it, or add the rest of the data to the model.",
        {"the closest fit": fit.parameters},
    )


def _false_valley(data: Measurements, first: Descent, best: Descent) -> Question:
    choices = {}
    if first.failure:
        reached = _listed(first.parameters)
        doubt = f"The fit did not settle from your start. At p = {reached}, {first.failure}."
    else:
        misses = f"{data.share(first):.1%}" if data.explains_most(first) else "most"
        doubt = f"The fit misses {misses} of y's variance, and may lie in a false valley."
        if not data.does_harm(first) and (first.is_firm or data.beats_flat(first)):
            choices["the fit that your start led to, if a plot bears it out"] = first.parameters
    if best is not first and data.is_credible(best):
        choices[CLOSER] = best.parameters
    return _which(f"{doubt} {ADVICE}", choices)


def _explains_some(shape: Floats, values: Floats) -> bool:
    """Whether taking the curve away leaves less."""
    return norm(values - shape) < norm(values)


def _listed(parameters: Floats) -> list[float]:
    return [significant(value, DIGITS) for value in parameters]


def _which(doubt: str, starts: dict[str, Floats]) -> Question:
    lines = [f"For {meaning}, pass start={_listed(start)}" for meaning, start in starts.items()]
    return Question("\n".join([doubt, *lines]))
