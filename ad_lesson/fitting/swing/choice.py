"""Compare the rhythms of all columns, and answer only if they leave one answer."""

import numpy as np

from ..printing import significant
from .compare import (
    AS_NEAR,
    CLUMSY,
    ROUGHLY_SAME,
    Candidate,
    agree,
    is_close,
    is_double,
    plainest,
    standing,
)
from .doubt import Beats, Doubt, HalfSwing, NoOscillation, Request
from .finder import Finder
from .harmonics import MOST_OVERTONES, OFF_PITCH, is_in_tune
from .result import FREE_SWING, OscillationFit
from .rhythm import NEAR, SLACK, distance
from .suspicion import (
    ask_if_coupled,
    ask_if_half_a_swing,
    ask_if_handling,
    ask_if_hum,
    ask_if_larger_column,
    ask_if_slower_column,
    ask_if_turning,
    is_handling,
)
from .wave import OVERTONES

DIGITS = 3  # of a period that is offered
BEATING = 1 / 3  # periods that differ by a larger share are offered one by one
SEVERAL = "The record seems to hold more than one rhythm."
BROKEN = "The swing comes in stretches that no one fit describes, as after a push or a jolt."
OVERTONE = "The clearest rhythm may be only an overtone of a slower wave."
RUNG_ANEW = (
    "The signal rings anew after each edge or knock, as when a square wave drives a circuit. "
    "Only a stretch between two of them gives the ring's period and decay."
)
UNSURE = (
    "No oscillation stands out beyond doubt, because the record is short or noisy. "
    "Go on only if the plot shows one."
)


@np.errstate(all="ignore")  # a wave that is tried may overflow, and is then turned down
def only_answer(finder: Finder, request: Request) -> tuple[str, OscillationFit]:
    """The column and its fit. Raises Doubt unless there is just one."""
    found = finder.candidates(request)
    candidates = standing(found, request.period)
    if not candidates:
        raise NoOscillation
    _ask_if_rung_anew(finder, candidates, request)
    wholes = [each for each in candidates if not any(is_double(each, slow) for slow in candidates)]
    best = plainest(wholes)
    rivals = [each for each in candidates if not _is_same_swing(finder, each, best, request)]
    if not (request.period or any(each.rhythm.is_sure for each in candidates)):
        raise _which(UNSURE, [best, *rivals], request)
    if rivals:
        rivals += [each for each in found if is_double(best, each)]  # best may be only its half
        is_one = all(each.name == best.name and is_close(each, best, SLACK) for each in rivals)
        raise _which(BROKEN if is_one else SEVERAL, [best, *rivals], request)
    fit = finder.fit(best, request)
    is_overtone = any(each.omega == best.rhythm.omega for each in best.signal.fundamentals)
    if is_overtone and not request.period and not isinstance(fit, Beats):
        raise _which(OVERTONE, [best], request)
    is_open = request.period is None and request.signal is None
    if is_open and not isinstance(fit, Beats):
        ask_if_coupled(candidates, best)
    if isinstance(fit, Doubt):
        raise fit

    choice = _request_for(best, request)
    if request.period is None:
        ask_if_hum(best, fit, choice)
        ask_if_handling(best, fit, choice)
    if is_open:
        ask_if_slower_column(finder.columns, best, fit, choice)
        ask_if_larger_column(finder.columns, candidates, best, fit, choice)
        ask_if_half_a_swing(candidates, best, fit, choice)
        ask_if_turning(found, best, fit)
    return best.name, fit.not_free() if is_handling(best, fit) else fit


@np.errstate(all="ignore")
def half_swing(
    finder: Finder, asked: Request, offered: Request, fit: OscillationFit
) -> HalfSwing | None:
    """An offered line names its column, and so skips a check that the user still needs."""
    if asked.signal is not None or asked.period is not None:
        return None
    own = finder.candidates(offered)
    best = min(own, key=lambda each: distance(each.rhythm.period, fit.period))
    try:
        ask_if_slower_column(finder.columns, best, fit, offered)
        ask_if_half_a_swing(standing(finder.candidates(asked), None), best, fit, offered)
    except HalfSwing as doubt:
        return doubt
    return None


def _ask_if_rung_anew(finder: Finder, candidates: list[Candidate], request: Request) -> None:
    """The other rhythms near such a ring are only the drive's harmonics, so none is offered."""
    for candidate in candidates:
        name, _, signal, _ = candidate
        ring = signal.ring
        if ring is None or (request.period and distance(request.period, ring.period) > BEATING):
            continue
        fit = finder.fit(candidate, request)
        is_free = not isinstance(fit, Doubt) and fit.kind == FREE_SWING
        is_the_ring = distance(candidate.rhythm.period, ring.period) < ROUGHLY_SAME
        if isinstance(fit, Beats) and is_the_ring:  # the lulls lie between its swells
            continue
        if is_free and (is_the_ring or not candidate.rhythm.overlaps(ring)):  # or another pluck
            continue
        start = signal.moment(ring.start, ring.period)
        end = signal.moment(ring.end, ring.period)
        slower = [each for each in candidates if each.rhythm.period > ring.duration]
        drives = [each for each in slower if not each.rhythm.fades]
        swings = [each for each in candidates if each.rhythm.fades and each.name != name]
        others = [_request_for(each, request) for each in drives + swings]
        raise Doubt(RUNG_ANEW, Request(name, start, end), *others)


def _is_same_swing(finder: Finder, other: Candidate, best: Candidate, request: Request) -> bool:
    """Another axis, run or release may show it again. A magnitude shows it twice as often."""
    if other is best:
        return True
    times = 2 if is_double(other, best) else 1
    is_alike = distance(best.rhythm.period, times * other.rhythm.period) < ROUGHLY_SAME
    at_same_time = other.rhythm.overlaps(best.rhythm)

    fit = finder.fit(best, request)
    if isinstance(fit, Doubt):  # which will be raised, unless there is more to offer
        is_alike |= isinstance(fit, Beats) and is_close(other, best, BEATING)
        if is_alike and other.name == best.name and not at_same_time:
            return isinstance(finder.fit(other, request), Doubt)
        return is_alike
    if other.name == best.name and (_is_part_of(fit, other) or _is_accounted_for(fit, other)):
        return True
    # A speed that is worked out from a clipped column has false overtones, and false heights.
    is_distorted = best.signal.is_clipped and at_same_time
    if times == 1 and not is_close(other, best, NEAR):
        return is_distorted and is_in_tune(other.rhythm, best.rhythm, OFF_PITCH)

    others_fit = finder.fit(other, request)
    if not isinstance(others_fit, Doubt):
        return agree(fit, others_fit, times)
    is_as_clear = other.rhythm.roughness < CLUMSY * best.rhythm.roughness
    is_witness = times == 1 and at_same_time and is_as_clear and not is_distorted
    if isinstance(others_fit, Beats) and is_witness:
        raise others_fit  # the best one's column then holds a part of the same beat
    return is_alike


def _is_part_of(fit: OscillationFit, other: Candidate) -> bool:
    """The search may meet a swing again, at another of its periods or as an overtone."""
    times = other.signal.times[fit.used]
    middle = (other.rhythm.start + other.rhythm.end) / 2
    multiple = round(fit.period / other.rhythm.period)
    if not times.min() < middle < times.max() or multiple > MOST_OVERTONES:
        return False
    if multiple > 1 and not (OVERTONES in fit.removed or other.signal.is_clipped):
        return False
    periods = fit.drift or [fit.period]
    shortest = min(periods) / (1 + OFF_PITCH)
    longest = max(periods) * (1 + OFF_PITCH)
    return shortest < multiple * other.rhythm.period < longest


def _is_accounted_for(fit: OscillationFit, other: Candidate) -> bool:
    """Scraps of a swing between gaps may fit another period. But the fit leaves no room for it."""
    times = other.signal.times
    during = (times >= other.rhythm.start) & (times <= other.rhythm.end)
    return abs(fit.residuals[during]).max() < other.rhythm.height / 2 and fit.lead is None


def _which(reason: str, candidates: list[Candidate], request: Request) -> Doubt:
    """A column's rhythms may also be harmonics, so their fundamental is offered last."""
    offered = list(candidates)
    for member in {each.name: each for each in candidates}.values():
        offered += [member._replace(rhythm=rhythm) for rhythm in member.signal.fundamentals]
    requests = []
    for each in offered:
        choice = _request_for(each, request)
        fellows = [other for other in offered if other.name == each.name and other is not each]
        if any(is_close(each, other, 2 * AS_NEAR) for other in fellows):  # only the time can tell
            start = each.signal.moment(each.rhythm.start, each.rhythm.period)
            end = each.signal.moment(each.rhythm.end, each.rhythm.period)
            choice = choice._replace(start=start, end=end)
        requests.append(choice)
    return Doubt(reason, *requests)


def _request_for(candidate: Candidate, request: Request) -> Request:
    period = significant(candidate.rhythm.period, DIGITS)
    return request._replace(signal=candidate.name, period=period)
