"""Compare the rhythms of all columns, and answer only if they leave one answer."""

import numpy as np

from ..printing import significant
from .compare import (
    ROUGHLY_SAME,
    Candidate,
    Column,
    agree,
    dwarfing_ratio,
    dwarfs,
    outclasses,
    plainest,
)
from .doubt import NO_OSCILLATION, Doubt, Request
from .harmonics import MOST_OVERTONES, OFF_PITCH, unseen_fundamentals
from .measure import Beats, measure
from .result import OscillationFit
from .rhythm import NEAR, distance
from .search import Signal
from .suspicion import ask_if_half_a_swing, ask_if_handling, ask_if_hum, slower_column
from .wave import OVERTONES

DIGITS = 3  # of a period that is offered
AS_NEAR = 0.005  # the most that rounding to those digits moves a period
BEATING = 1 / 3  # periods that differ by a larger share are offered one by one
UNSURE = (
    "No oscillation stands out beyond doubt, because the record is short or noisy. "
    "Go on only if the plot shows one."
)


class Finder:
    """Answers requests about some columns, and keeps what it has learned of each."""

    def __init__(self, columns: dict[str, Column]) -> None:
        self.columns = columns
        self._signals: dict[tuple[object, ...], Signal | ValueError] = {}
        self._fits: dict[tuple[object, ...], OscillationFit | Doubt] = {}

    @np.errstate(all="ignore")  # a wave that is tried may overflow, and is then turned down
    def find(self, request: Request) -> tuple[str, OscillationFit]:
        """The column and its fit. Raises Doubt unless there is just one."""
        signals = self.signals(request)
        candidates = self._candidates(signals, request.period)
        standing = _standing(candidates, request.period)
        best = _slowest(standing)
        rivals = [each for each in standing if not self._is_same_swing(each, best, request)]
        if rivals:
            raise self._which("The record holds more than one rhythm.", [best, *rivals], request)
        if not (best.rhythm.is_sure or request.period):
            raise self._which(UNSURE, [best], request)

        fit = self._fit(best, request)
        if isinstance(fit, Doubt):
            raise fit
        choice = _request_for(best, request)
        if not request.period:
            ask_if_hum(signals[best.name], best.rhythm, fit, choice)
            ask_if_handling(best.rhythm, fit, choice)
        if not request.period and request.signal is None:
            self._ask_if_another_column(best, fit, request)
            ask_if_half_a_swing(signals[best.name], best, fit, choice)
        return best.name, fit

    def signals(self, request: Request) -> dict[str, Signal]:
        """Those of the request's columns that can be searched. Raises if there are none."""
        names = list(self.columns) if request.signal is None else [request.signal]
        tried = {name: self._signal(name, request) for name in names}
        signals = {name: each for name, each in tried.items() if isinstance(each, Signal)}
        errors = [each for each in tried.values() if isinstance(each, ValueError)]
        doubts = [each for each in errors if isinstance(each, Doubt)]
        if not signals or (doubts and not any(each.rhythms for each in signals.values())):
            raise (doubts + errors)[0]
        return signals

    def _signal(self, name: str, request: Request) -> Signal | ValueError:
        key = name, request.start, request.end
        if key not in self._signals:
            try:
                self._signals[key] = Signal(*self.columns[name].between(request.start, request.end))
            except ValueError as error:
                self._signals[key] = error
        return self._signals[key]

    def _fit(self, candidate: Candidate, request: Request) -> OscillationFit | Doubt:
        key = *candidate.key, request.start, request.end, request.period
        if key not in self._fits:
            signal = self._signal(candidate.name, request)
            assert isinstance(signal, Signal)  # or it would have no candidate
            try:
                named = request._replace(signal=candidate.name)
                self._fits[key] = measure(signal, candidate.rhythm, named)
            except Doubt as doubt:
                self._fits[key] = doubt
        return self._fits[key]

    def _candidates(self, signals: dict[str, Signal], period: float | None) -> list[Candidate]:
        candidates = []
        for name, signal in signals.items():
            if period:
                rhythms = signal.rhythms_near(period)
            else:
                rhythms = signal.rhythms or signal.likely_rhythms
            candidates += [Candidate(name, self.columns[name], rhythm) for rhythm in rhythms]
        if not candidates:
            raise Doubt(NO_OSCILLATION)
        return candidates

    def _is_same_swing(self, other: Candidate, best: Candidate, request: Request) -> bool:
        """A magnitude, a height or a pull along the string shows the same swing twice as often."""
        if other is best:
            return True
        times = 2 if _is_double(other, best) else 1
        is_close = distance(best.rhythm.period, times * other.rhythm.period) < ROUGHLY_SAME
        fit = self._fit(best, request)
        if isinstance(fit, Doubt):
            return is_close or (isinstance(fit, Beats) and _is_close(other, best, BEATING))
        if other.name == best.name and self._is_part_of(fit, other, request):
            return True
        if not is_close and not _is_close(other, best, NEAR) and times == 1:
            return False
        others_fit = self._fit(other, request)
        if isinstance(others_fit, Doubt):
            is_alike = dwarfing_ratio(best.column, other.column) < np.inf
            return is_close and not (isinstance(others_fit, Beats) and is_alike and times == 1)
        return agree(fit, others_fit, times)

    def _is_part_of(self, fit: OscillationFit, other: Candidate, request: Request) -> bool:
        """The search may meet a swing again, at another of its periods or as an overtone."""
        signal = self._signal(other.name, request)
        assert isinstance(signal, Signal)
        times = signal.times[fit.used]
        is_inside = times.min() < (other.rhythm.start + other.rhythm.end) / 2 < times.max()
        periods = fit.drift or (fit.period,)
        multiple = round(fit.period / other.rhythm.period) if OVERTONES in fit.removed else 1
        period = multiple * other.rhythm.period
        is_among = min(periods) / (1 + OFF_PITCH) < period < max(periods) * (1 + OFF_PITCH)
        return is_inside and is_among and multiple <= MOST_OVERTONES

    def _ask_if_another_column(
        self, best: Candidate, fit: OscillationFit, request: Request
    ) -> None:
        """One that moves more but has no rhythm, or that swings half as often, may be meant."""
        choice = _request_for(best, request)
        if slower := slower_column(self.columns, best.name, fit):
            raise Doubt(
                f"{best.name!r} repeats twice while {slower!r} swings once. A magnitude, a height "
                "or a pull along a string does that, and so does a spring that also sways.",
                choice._replace(signal=slower, period=significant(2 * fit.period, DIGITS)),
                choice,
            )
        size = np.std(best.column.between(*fit.stretch)[1])
        for name, column in self.columns.items():
            signal = self._signal(name, request)
            has_rhythm = isinstance(signal, Signal) and signal.rhythms
            if has_rhythm or dwarfing_ratio(best.column, column) == np.inf:
                continue
            is_same_run = column.clock_name == best.column.clock_name
            values = column.between(*(fit.stretch if is_same_run else request[1:3]))[1]
            if len(values) and np.subtract(*np.quantile(values, [0.84, 0.16])) > 2 * size:
                raise Doubt(
                    f"{name!r} moves more than {best.name!r}, but could not be fitted. If it is "
                    f"the one that you mean, pass signal={name!r} to see why.",
                    choice,
                )

    def _which(self, reason: str, candidates: list[Candidate], request: Request) -> Doubt:
        for name in dict.fromkeys(each.name for each in candidates):
            own = [each.rhythm for each in candidates if each.name == name]
            for rhythm in unseen_fundamentals(own):
                candidates.append(Candidate(name, self.columns[name], rhythm))
        return Doubt(reason, *(_request_for(each, request) for each in candidates))


def _standing(candidates: list[Candidate], period: float | None) -> list[Candidate]:
    """Those that a person might mean."""
    left = [low for low in candidates if not any(dwarfs(tall, low) for tall in candidates)]
    columns = {each.name for each in candidates}
    for swing in left.copy():
        showing = {each.name for each in candidates if _is_close(each, swing, ROUGHLY_SAME)}
        is_everywhere = len(showing) > len(columns) / 2 > 1
        left = [each for each in left if not outclasses(swing, each, is_everywhere)]
    # A faint swing that a sure rhythm doubles gets a question of its own, which says so.
    sure = [each for each in left if each.rhythm.is_sure]
    left = [
        each
        for each in left
        if each.rhythm.is_sure or not any(_is_double(fast, each) for fast in sure)
    ]
    if period:
        nearest = min(distance(each.rhythm.period, period) for each in left)
        left = [c for c in left if distance(c.rhythm.period, period) <= 2 * nearest + AS_NEAR]
    return left


def _slowest(standing: list[Candidate]) -> Candidate:
    """The plainest, or the plainest of those that it doubles."""
    wholes = [each for each in standing if not any(_is_double(each, slow) for slow in standing)]
    return plainest(wholes)


def _is_double(fast: Candidate, slow: Candidate) -> bool:
    is_twice = distance(slow.rhythm.period, 2 * fast.rhythm.period) < ROUGHLY_SAME
    is_same_run = fast.column.clock_name == slow.column.clock_name
    return is_twice and is_same_run and fast.name != slow.name


def _is_close(one: Candidate, other: Candidate, within: float) -> bool:
    return distance(one.rhythm.period, other.rhythm.period) < within


def _request_for(candidate: Candidate, request: Request) -> Request:
    period = significant(candidate.rhythm.period, DIGITS)
    return request._replace(signal=candidate.name, period=period)
