"""Put a doubt into words. A line is offered only after it has been tried, and has given a fit."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ...checks import Question
from ..printing import power_of_ten, significant
from .choice import UNSURE, half_swing, only_answer
from .compare import agree
from .doubt import CoarseClock, Doubt, HalfSwing, NoOscillation, Request
from .finder import Finder
from .result import FADED, FREE_SWING, SAGGED, OscillationFit
from .rhythm import NEAR, distance
from .samples import is_dated

MOST_OFFERED = 6  # lines; more would not be read
MOST_TRIED = 16  # requests, to bound the time
SAME_DECAY = 0.15  # the share by which two stretches of one swing may differ in their decay
IF_LEFT_ALONE = ", if nothing drove or touched it then"
DEPTH = 3  # doubts in a row that are followed, as from the column to the stretch


class Dialect(NamedTuple):
    """How the user would write a request."""

    call: Callable[[Request], str]  # the line that makes it
    samples: Callable[[Request], list[str]]  # lines that put its samples in my_t and my_y, from 0


class Offer(NamedTuple):
    request: Request
    fit: OscillationFit | None  # None if it only leads to a doubt
    doubt: Doubt | None = None
    is_part: bool = False  # of a run in which something other than friction acted


def answer(finder: Finder, request: Request, dialect: Dialect) -> tuple[str, OscillationFit]:
    """The column and its fit. Raises a Question that lists the ways to go on."""
    try:
        return only_answer(finder, request)
    except CoarseClock:
        raise
    except Doubt as doubt:
        if request.period and isinstance(doubt, NoOscillation):
            doubt = _other_periods(finder, request)
        raise Question(_in_words(finder, request, doubt, dialect)) from None


def _other_periods(finder: Finder, request: Request) -> Doubt:
    reason = f"No oscillation stands out with a period near {request.period:g}."
    try:
        name, fit = only_answer(finder, request._replace(period=None))
    except Doubt as doubt:
        return doubt if doubt.code else Doubt(f"{reason} {doubt}", *doubt.requests)
    return Doubt(reason, request._replace(signal=name, period=significant(fit.period, 3)))


def _in_words(finder: Finder, asked: Request, doubt: Doubt, dialect: Dialect) -> str:
    if doubt.code:
        code = [*dialect.samples(doubt.requests[0]), *doubt.code]
        return "\n".join([str(doubt), "", *code])
    offers = _distinct(_offers(finder, doubt, DEPTH))
    lines = [str(doubt)]
    if not isinstance(doubt, HalfSwing) and (half := _first_half(finder, asked, offers)):
        lines.append(str(half))
        named = {each.request.signal for each in offers if each.fit}
        wholes = [each for each in _offers(finder, half, 1) if each.request.signal not in named]
        offers = [each for each in wholes if each.fit] + offers
    beats = [offer.doubt for offer in offers if offer.doubt and offer.doubt.code]
    fitted = [offer for offer in offers if offer.fit]
    if beats and not fitted:
        return _in_words(finder, asked, beats[0], dialect)
    if not fitted and str(doubt) == UNSURE:  # there is no way to go on
        return str(NoOscillation())
    parts = [offer.fit for offer in fitted if offer.fit and offer.is_part]
    asides = []
    for request, fit, _, is_part in fitted[:MOST_OFFERED]:
        assert fit
        if is_part and fit.kind == FREE_SWING and _is_contradicted(fit, parts):
            asides.append(
                f"From {rounded_time(fit.t0, fit.period)} it fades at another rate, as when a hand "
                f"slows or feeds it. Only if it was left alone then, use {dialect.call(request)}"
            )
        else:
            condition = IF_LEFT_ALONE if fit.kind == FREE_SWING else ""
            lines.append(f"For {_described(finder, request, fit)}{condition}:")
            lines.append(dialect.call(request))
    lines += asides
    if len(fitted) > MOST_OFFERED or len(doubt.requests) > MOST_TRIED:
        lines.append("There are more. Name the column, or cut the record, to see them.")
    if beats:
        lines.append(_in_words(finder, asked, beats[0], dialect))
    for request, _, failure, _ in offers:
        if failure and not failure.code and len(doubt.requests) > 1 and request.period:
            place = f" in {request.signal!r}" if request.signal else ""
            lines.append(
                f"Something{place} seems to repeat about every {request.period:g}, but has no "
                "sound fit. Unless the plot shows it, it is only noise or handling."
            )
    return "\n".join(lines)


def _offers(finder: Finder, doubt: Doubt, depth: int) -> list[Offer]:
    offers = []
    for request in list(dict.fromkeys(doubt.requests))[:MOST_TRIED]:
        try:
            offers.append(Offer(request, only_answer(finder, request)[1]))
        except Doubt as next_doubt:
            may_follow = depth > 1 and not next_doubt.code
            further = _offers(finder, next_doubt, depth - 1) if may_follow else []
            offers += [each for each in further if each.fit] or [Offer(request, None, next_doubt)]
        except ValueError:  # the cut has left too few samples
            continue
    return _free_swings(offers, doubt.free_near) if doubt.free_near else offers


def _first_half(finder: Finder, asked: Request, offers: list[Offer]) -> HalfSwing | None:
    listed = offers[:MOST_OFFERED]
    listed = [each for each in listed if each.fit and each.fit.kind == FREE_SWING] or listed
    halves = (half_swing(finder, asked, each.request, each.fit) for each in listed if each.fit)
    return next(filter(None, halves), None)


def _free_swings(offers: list[Offer], period: float) -> list[Offer]:
    """With the longest first. If none clearly fades, the longest stretch still gives the period."""
    by_fit = {offer.fit: offer for offer in offers if offer.fit}
    fits = [fit for fit in by_fit if distance(fit.period, period) < NEAR]
    visible = [fit for fit in fits if fit.c > fit.standard_errors["c"]]
    longest = sorted(visible, key=lambda fit: fit.used.sum())[-1:]
    fits = [fit for fit in fits if fit.kind == FREE_SWING and fit.share_left() < SAGGED] or longest
    # A drive that is off resonance sags a little as it settles. Its period gives it away.
    faded = [fit for fit in fits if fit.share_left() < FADED]
    fits = [fit for fit in fits if fit in faded or all(agree(fit, each, 1) for each in faded)]
    fits.sort(key=lambda fit: fit.used.sum(), reverse=True)
    return [by_fit[fit]._replace(is_part=True) for fit in fits]


def _distinct(offers: list[Offer]) -> list[Offer]:
    """Of the axes or the runs that show one swing, only the first is listed."""
    kept: list[Offer] = []
    for offer in offers:
        fits = [each.fit for each in kept if each.fit and each.request[1:3] == offer.request[1:3]]
        if not (offer.fit and any(agree(offer.fit, fit, times=1) for fit in fits)):
            kept.append(offer)
    return kept


def _is_contradicted(fit: OscillationFit, parts: list[OscillationFit]) -> bool:
    """Whether the tallest free stretch of the run, where a touch shows best, fades otherwise."""
    tallest = max(parts, key=lambda each: each.c)
    error = np.hypot(fit.standard_errors["a"], tallest.standard_errors["a"])
    return abs(fit.a - tallest.a) > max(SAME_DECAY * abs(tallest.a), 3 * error)


def _described(finder: Finder, request: Request, fit: OscillationFit) -> str:
    place = f" in {request.signal!r}" if request.signal else ""
    start, end = (rounded_time(moment, fit.period) for moment in fit.stretch)
    period = significant(fit.period, 3)
    unit = finder.columns[request.signal or ""].time_unit
    size = f"{period:g} {unit}".strip()
    overtones = " and stronger overtones" if fit.harmonic > 1 else ""
    label = f"the {fit.kind}{place} from {start} to {end}, with a period near {size}{overtones}"
    if fit.kind != FREE_SWING:
        return label
    loss = significant(100 - 100 * np.exp(fit.a * fit.period), 2)
    return f"{label}, which loses {loss:g}% a cycle"


def rounded_time(moment: Any, period: float) -> str:
    """To about a tenth of a period."""
    if is_dated(np.asarray(moment)):
        return str(moment)
    return np.format_float_positional(round(moment, 1 - power_of_ten(period)) + 0.0, trim="-")
