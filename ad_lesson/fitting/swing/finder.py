"""Search and fit the columns of a record, once each, however many requests are tried."""

from .compare import Candidate, Column
from .doubt import Doubt, Request
from .measure import measure
from .result import OscillationFit
from .search import Signal


class Finder:
    def __init__(self, columns: dict[str, Column]) -> None:
        self.columns = columns
        self._signals: dict[tuple[object, ...], Signal | ValueError] = {}
        self._fits: dict[tuple[object, ...], OscillationFit | Doubt] = {}

    def candidates(self, request: Request) -> list[Candidate]:
        """The rhythms of the column that was named, or of all."""
        candidates = []
        for name, signal in self._searchable(request).items():
            if request.period:
                rhythms = signal.rhythms_near(request.period)
            else:
                rhythms = signal.rhythms or signal.likely_rhythms
            candidates += [Candidate(name, self.columns[name], signal, each) for each in rhythms]
        return candidates

    def fit(self, candidate: Candidate, request: Request) -> OscillationFit | Doubt:
        request = request._replace(signal=candidate.name)
        key = request, candidate.rhythm
        if key not in self._fits:
            try:
                self._fits[key] = measure(candidate.signal, candidate.rhythm, request)
            except Doubt as doubt:
                self._fits[key] = doubt
        return self._fits[key]

    def _searchable(self, request: Request) -> dict[str, Signal]:
        """A column that cannot be searched is passed over, unless no other has a rhythm."""
        names = list(self.columns) if request.signal is None else [request.signal]
        tried = {name: self._signal(name, request) for name in names}
        signals = {name: each for name, each in tried.items() if isinstance(each, Signal)}
        errors = [each for each in tried.values() if isinstance(each, ValueError)]
        doubts = [each for each in errors if isinstance(each, Doubt)]
        if doubts and not any(each.rhythms for each in signals.values()):
            raise doubts[0]
        if not signals:
            raise errors[0]
        return signals

    def _signal(self, name: str, request: Request) -> Signal | ValueError:
        key = name, request.start, request.end
        if key not in self._signals:
            try:
                signal = Signal(*self.columns[name].between(request.start, request.end))
                self._signals[key] = signal.within_range()
            except ValueError as error:
                self._signals[key] = error
        return self._signals[key]
