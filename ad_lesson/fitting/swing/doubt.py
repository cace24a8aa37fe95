"""What a user may ask of the swing finder, and what it raises when that leaves a doubt."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from ...checks import Question

NO_OSCILLATION = (
    "No oscillation stands out from the noise. A fit needs two clean cycles (more if noisy), and "
    "over two samples in each. Check the columns. If the plot shows a few cycles among other "
    "motion, cut the record to them."
)
COARSE_CLOCK = (
    "Rows with the same time differ as much as the swing does, so the times cannot place them. "
    "Save finer times, and one sensor alone."
)


class Request(NamedTuple):
    """None leaves a choice to the finder."""

    signal: str | None = None
    start: Any = None
    end: Any = None
    period: float | None = None


class Doubt(Question):
    """The reason, and the requests that may settle it. questions.py puts those into words."""

    def __init__(
        self,
        reason: str,
        *requests: Request,
        code: Iterable[str] = (),
        free_near: float = 0,
    ) -> None:
        super().__init__(reason)
        self.requests = requests
        self.free_near = free_near  # if not 0, the requests seek a free swing with this period
        self.code = list(code)  # lines that fit the first request's samples by another model


class Beats(Doubt):
    """Its `code` fits two modes."""


class HalfSwing(Doubt):
    """The column may repeat twice in every swing."""


class NoOscillation(Doubt):
    def __init__(self) -> None:
        super().__init__(NO_OSCILLATION)


class CoarseClock(Doubt):
    """A table can get round it, by counting its rows."""

    def __init__(self) -> None:
        super().__init__(COARSE_CLOCK)
