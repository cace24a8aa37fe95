"""The units of a learner's columns: from the file or from the learner, but never in conflict."""

import re
from numbers import Real

import numpy as np

from ..checks import Question
from .columns import sensor_of
from .record import Record
from .units import ANGLE_NAME, RADIANS, SECONDS, spelled_plainly

SPEED_NAME = re.compile(r"speed|veloc|(?<![a-z])rate|gyr|dot|geschw|omega|ω", re.IGNORECASE)
ACCELERATION_NAME = re.compile(r"acc|^gF|^a_?[xyz]$", re.IGNORECASE)
PENDULUM_PERIODS = 0.2, 20  # in seconds: from 1 cm long to 100 m
TIME_UNITS = (
    '"s", "ms", "us", "ns" or "min", or to the seconds in one unit, such as 1 / 30 for frames.'
)
OTHER_WAYS = (
    "Choose a signal that holds an angle or a turning speed. "
    "For a video's x and y, use the line in the cell that reads the file."
)


def stated_unit(record: Record, name: str) -> str:
    return spelled_plainly(record.unit(name)).replace(" ", "")


def other_axes(record: Record, name: str) -> list[str]:
    """The columns whose names differ from this one only in an x, y or z."""
    alike = [other for other in record.signals if sensor_of(other) == sensor_of(name)]
    return [other for other in alike if other != name]


def signal_unit(record: Record, given: str | None, reach: float, period: float) -> str:
    """`reach` is how far the signal swings to each side, and `period` is in seconds."""
    name = record.signal
    stated = stated_unit(record, record.signal)
    says_angle, says_speed = ANGLE_NAME.search(name), SPEED_NAME.search(name)
    if stated in ("rad", "deg") and says_speed and not says_angle:
        stated += "/s"  # as in gyro_deg
    if stated not in ["", *RADIANS] or (not stated and ACCELERATION_NAME.search(name)):
        what = f"in {record.unit(name)}" if stated else "an acceleration"
        raise Question(f"{name!r} is {what}, which no UNIT can change. {OTHER_WAYS}")
    guess = ("rad" if reach <= np.pi else "deg") if says_angle and not says_speed else ""
    unit = (stated or guess) if given is None else spelled_plainly(given)
    if unit not in RADIANS:
        cause = f"The file gives no unit for {name!r}" if given is None else f"UNIT is {given!r}"
        raise Question(
            f'{cause}. Set UNIT to "rad" or "deg" for an angle, or to "rad/s" or "deg/s" for a '
            f"turning speed. Is it neither? {OTHER_WAYS}"
        )
    if stated and unit != stated:
        raise Question(f"UNIT is {given!r}, but {name!r} is in {stated}. Set it to None.")
    is_speed = unit.endswith("/s")
    if not (stated or is_speed or says_angle) and (says_speed or other_axes(record, name)):
        raise Question(f"UNIT is {given!r}, but {name!r} is not named as an angle. {OTHER_WAYS}")
    # A narrow swing's speed is ω times its angle. Near the top, it is up to twice that.
    width = reach * RADIANS[unit] * (period / (2 * np.pi) if is_speed else 1)
    reading = f"Read in {unit}, {name!r} swings {reach:.3g} {unit} to each side."
    if width > (2 * np.pi if is_speed else np.pi):
        raise Question(
            f"{reading} A pendulum would go over the top. Check UNIT, and turn a sensor's raw "
            "counts into angles first."
        )
    if not stated and "deg" in unit and np.degrees(width) <= np.pi:
        raise Question(
            f"{reading} That is so little that the numbers may be radians. If they are degrees, "
            f"add ({unit}) to the column's name in the file."
        )
    return unit


def given_tick(record: Record, given: str | float) -> float:
    """The seconds in one unit of the time column, as the learner states them."""
    if isinstance(given, Real):
        tick = float(given)
    else:
        tick = SECONDS.get(spelled_plainly(given), 0)
    if not 0 < tick < np.inf:
        raise Question(f"TIME_UNIT is {given!r}. Set it to {TIME_UNITS}")
    stated = SECONDS.get(stated_unit(record, record.time))
    unit = record.unit(record.time)
    if unit and not stated and isinstance(given, str):
        raise Question(f"{record.time!r} counts in {unit}. Set TIME_UNIT to the seconds in one.")
    if stated and not np.isclose(tick, stated, atol=0):
        raise Question(f"TIME_UNIT is {given!r}, but {record.time!r} is in {unit}. Set it to None.")
    return tick


def seconds_per_tick(record: Record, given: str | float | None, period: float) -> float:
    """The same, or from the file, if it suits a pendulum. `period` is in the column's units."""
    if given is not None:
        tick = given_tick(record, given)
    elif record.unit(record.time):
        tick = SECONDS.get(stated_unit(record, record.time), 0)
    else:
        tick = 1 if (record.t % 1).any() else 0  # whole numbers may count frames, or ms
    shortest, longest = PENDULUM_PERIODS
    if not shortest <= period * tick <= longest:
        raise Question(
            f"One swing takes {period:.3g} units of {record.time!r}. A pendulum takes {shortest} "
            f"to {longest} s. If the file gives no unit, set TIME_UNIT to {TIME_UNITS}"
        )
    return tick
