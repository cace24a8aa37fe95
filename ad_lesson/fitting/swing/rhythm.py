"""What the search knows of one oscillation, before it is fitted."""

from math import inf
from typing import NamedTuple

from .samples import TURN

SLACK = 0.03  # of its height: real swings miss a damped sine by about this much
FADE = 0.05  # a rhythm fades if its second half is lower than its first by this share
NEAR = 0.15  # closer rhythms at one time are one that drifts, or one that beats
HUM_CYCLES = 50  # a rhythm that keeps its height so long may be a hum


class Rhythm(NamedTuple):
    omega: float
    start: float
    end: float
    height: float = 0  # at its largest
    miss: float = 0  # of its forecasts or its fit, as a share of the height
    fall: float = 0  # the share by which its second half is lower than its first
    fall_error: float = 0  # the most that chance adds to that
    cycles: int = 0  # in each block that was forecast, or 0 if it was fitted whole
    a: float = 0
    fitted_until: float = -inf  # for one that was fitted whole, perhaps after it had died away
    harmonic: int = 1  # its cycles in one period of the whole signal
    is_sure: bool = True  # otherwise it is only good enough to ask about

    @property
    def period(self) -> float:
        return float(TURN * self.harmonic / self.omega)

    @property
    def block(self) -> float:
        return self.cycles * TURN / self.omega

    @property
    def duration(self) -> float:
        return self.end - self.start

    @property
    def area(self) -> float:
        return self.height * self.duration

    @property
    def roughness(self) -> float:
        return (self.miss**2 + SLACK**2) ** 0.5

    @property
    def fades(self) -> bool:
        """As a free swing does."""
        return self.fall > max(FADE, self.fall_error)

    @property
    def is_steady(self) -> bool:
        """As a hum or a motor is. In strong noise, a rhythm may be neither."""
        return abs(self.fall) < FADE and self.fall_error < 2 * FADE

    @property
    def is_hum(self) -> bool:
        return self.is_steady and self.duration > HUM_CYCLES * self.period

    def cut(self, start: float, end: float) -> "Rhythm":
        return self._replace(start=max(self.start, start), end=min(self.end, end))

    def overlaps(self, other: "Rhythm") -> bool:
        shared = min(self.end, other.end) - max(self.start, other.start)
        return shared > min(self.duration, other.duration) / 2


def distance(period: float, other: float) -> float:
    """The share by which the longer one is longer."""
    return max(period, other) / min(period, other) - 1
