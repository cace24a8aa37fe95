"""Lesson 13's simulated record, and a learner's own in the units that a simulation needs.

A damped sine fits in any unit. A pendulum's equation does not, because it takes the sine of
the angle, and gravity is in metres per second squared.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..checks import Floats, Question
from .record import Record
from .swing_units import other_axes, seconds_per_tick, signal_unit, stated_unit
from .units import RADIANS

SIMULATED_WIDE_SWING = Path(__file__).with_name("simulated_wide_swing.csv")


@dataclass(frozen=True, repr=False, eq=False)
class Swing:
    t: Floats  # seconds from the start of the free swing
    y: Floats  # radians, or radians per second
    is_speed: bool
    period: float  # of the first swings, in seconds
    reading: str  # how the file's numbers were understood

    @property
    def first_guess(self) -> list[float]:
        """Length, friction, angle, speed and offset, from one sine through the first two swings."""
        omega = 2 * np.pi / self.period
        early = self.t <= 2 * self.period
        waves = np.cos(omega * self.t), np.sin(omega * self.t), np.ones(len(self.t))
        cosine, sine, offset = np.linalg.lstsq(np.transpose(waves)[early], self.y[early])[0]
        angle, speed = (-sine / omega, cosine) if self.is_speed else (cosine, sine * omega)
        widest = min(np.hypot(angle, speed / omega), 2.8)
        # A swing this wide takes about 1/√cos(widest/2) times as long as a narrow one.
        length = 9.81 / omega**2 * np.cos(widest / 2)
        return [length, 0, np.clip(angle, -widest, widest), speed, offset]

    def __repr__(self) -> str:
        return self.reading


def in_radians(
    record: Record, seconds: float, unit: str | None = None, time_unit: str | float | None = None
) -> Swing:
    """The first `seconds` of the free swing. A unit that is left out is read from the file."""
    t, y = record.swing()
    assert record.fit  # or swing() would have raised
    period = record.fit.drift[0] if record.fit.drift else record.fit.period
    tick = seconds_per_tick(record, time_unit, period)
    period = period * tick
    elapsed = (t - t[0]) * tick
    name = record.signal
    notes = []
    if unit is None and not stated_unit(record, name):
        notes.append("The file gives no unit, so that one is a guess. If it is wrong, set UNIT.")
    if time_unit is None and not stated_unit(record, record.time):
        notes.append(f"Taking {record.time!r} to be in seconds. If it is not, set TIME_UNIT.")
    unit = signal_unit(record, unit, np.ptp(y) / 2, period)
    if not isinstance(seconds, int | float | np.number):
        raise Question(f"SECONDS must be a number, with no quotes, but is {seconds!r}.")
    if not seconds >= 2 * period:
        raise Question(f"One swing takes {period:.3g} s. Raise SECONDS to cover two or more.")
    kept = elapsed <= seconds
    is_speed = unit.endswith("/s")
    t, y, elapsed = t[kept], y[kept], elapsed[kept]
    if is_speed and (others := other_axes(record, name)):
        y, tilt = _about_the_pivot(y, [np.interp(t, *record.samples(axis)) for axis in others])
        notes.append(f"That axis is {tilt:.0f}° off the pivot's, so {others} are mixed in.")
    y = y * RADIANS[unit]
    reading = (
        f"Reading {name!r} as {'a turning speed' if is_speed else 'an angle'} in {unit}. "
        f"It reaches {np.degrees(np.ptp(y) / 2):.0f}°{'/s' if is_speed else ''} to each side.\n"
        f"One swing takes about {period:.2g} s. Fitting {len(t)} samples, over {elapsed[-1]:.1f} s."
    )
    return Swing(elapsed, y, is_speed, period, "\n".join([reading, *notes]))


def _about_the_pivot(speeds: Floats, others: list[Floats]) -> tuple[Floats, float]:
    """The whole turning speed, of which each axis sees a share, and the first one's tilt in °."""
    axes = np.array([speeds, *others])
    shares = np.cov(axes)[0]  # a twist, or any motion out of step with the swing, averages out
    pivot = shares / np.linalg.norm(shares)
    return pivot @ axes, np.degrees(np.arccos(pivot[0]))
