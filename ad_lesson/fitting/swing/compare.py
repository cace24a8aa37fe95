"""Which of two rhythms a person would mean, where that is beyond doubt."""

from typing import Any, NamedTuple

import numpy as np

from ...checks import Floats
from .result import OscillationFit
from .rhythm import FADE, SLACK, Rhythm, distance
from .samples import Clock
from .search import Signal

DWARF = 3  # a swing this many times as tall as another motion of the same body is the one meant
GIANT = 20  # as is one this many times as tall as anything else in its unit
WOBBLE = 2  # so many times is enough, if the swing fades and the other motion does not
SLOWER = 2.5  # a rhythm with so many times the period is no ripple on a hum
BRIEF = 0.25  # of a swing's duration: a lower rhythm that lasts less is a blip
DYING = 0.5  # the fall of a swing that dies away within the record
BARELY = 0.15  # that of a steady rhythm, if its last block reaches into rest
CLUMSY = 2.5  # a hand or a walk misses its forecasts this many times as widely as a swing
SAME = 0.01  # periods that differ by less than this share, and their errors, agree
LOCKED = 0.003  # and by less than this, if one motion causes both
ROUGHLY_SAME = 0.05  # the same, for rhythms that have no fit
AS_NEAR = 0.005  # the most that rounding moves a period which a question offers
OFF_SHIFT = 0.1  # the share by which a sideband's shift may miss the twist's frequency
INVISIBLE = 3  # a wave under noise of this many times its height does not show in a plot


class Column(NamedTuple):
    clock: Clock
    values: Floats
    clock_name: str = ""
    time_unit: str = ""
    unit: str = ""  # "" if unknown
    sensor: str = ""  # the same for the axes of one sensor
    is_magnitude: bool = False  # its name says that it has no sign

    def between(self, start: Any, end: Any) -> tuple[Clock, Floats]:
        """None is no limit."""
        is_kept = np.ones(len(self.clock), bool)
        if start is not None:
            is_kept &= self.clock >= start
        if end is not None:
            is_kept &= self.clock <= end
        return self.clock[is_kept], self.values[is_kept]


class Candidate(NamedTuple):
    name: str
    column: Column
    signal: Signal
    rhythm: Rhythm


def standing(candidates: list[Candidate], period: float | None) -> list[Candidate]:
    """Those that a person might mean."""
    left = [low for low in candidates if not any(dwarfs(tall, low) for tall in candidates)]
    left = [each for each in left if not _is_sideband(each, left)]
    columns = {each.name for each in candidates}
    for swing in left.copy():
        showing = {each.name for each in candidates if is_close(each, swing, ROUGHLY_SAME)}
        is_everywhere = len(showing) > len(columns) / 2 > 1
        left = [each for each in left if not outclasses(swing, each, is_everywhere)]
    sure = [each for each in left if each.rhythm.is_sure]
    if sure:
        left = [each for each in left if each.rhythm.is_sure or _rivals_the_sure(each, sure)]
    if period and left:
        misses = [distance(each.rhythm.period, period) for each in left]
        left = [each for each, miss in zip(left, misses) if miss <= 2 * min(misses) + AS_NEAR]
    return left


def _is_sideband(low: Candidate, candidates: list[Candidate]) -> bool:
    """A phone that twists mixes its axes, which shifts the swing's frequency by the twist's."""
    own = low.rhythm
    device = low.column.sensor, low.column.clock_name
    axes = [each for each in candidates if (each.column.sensor, each.column.clock_name) == device]
    others = [each.rhythm for each in axes if each.name != low.name and each.rhythm.overlaps(own)]
    twists = [each for each in others if each.period > SLOWER * own.period]
    shifts = [abs(each.omega - own.omega) for each in others if each.height > own.height]
    return any(abs(shift / twist.omega - 1) < OFF_SHIFT for twist in twists for shift in shifts)


def _rivals_the_sure(unsure: Candidate, sure: list[Candidate]) -> bool:
    """A faint swing that a sure rhythm doubles gets a question of its own, which says so."""
    return unsure.rhythm.miss < INVISIBLE and not any(is_double(fast, unsure) for fast in sure)


def is_close(one: Candidate, other: Candidate, within: float) -> bool:
    return distance(one.rhythm.period, other.rhythm.period) < within


def is_double(fast: Candidate, slow: Candidate) -> bool:
    """As a magnitude, a height or a pull along the string is, beside a column with a sign."""
    is_twice = distance(slow.rhythm.period, 2 * fast.rhythm.period) < ROUGHLY_SAME
    is_same_run = fast.column.clock_name == slow.column.clock_name
    return is_twice and is_same_run and fast.name != slow.name


def dwarfing_ratio(one: Column, other: Column) -> float:
    """How much taller a motion in one must be, to make one in the other a side effect."""
    if one.sensor == other.sensor and one.clock_name == other.clock_name:
        return DWARF
    return GIANT if one.unit and one.unit == other.unit else np.inf


def dwarfs(first: Candidate, second: Candidate) -> bool:
    """Whether the first is so much taller that the second is only a side effect."""
    tall = first.rhythm
    low = second.rhythm
    is_during = low.start < tall.end + tall.duration and tall.start < low.end
    if first.name == second.name and tall.fades and not low.fades and is_during:
        return tall.height > (1 if low.is_hum else WOBBLE) * low.height
    if not tall.height > dwarfing_ratio(first.column, second.column) * low.height:
        return False
    if tall.is_steady and low.period > SLOWER * tall.period:  # a hum over the swing
        return False
    may_be_leak = first.name == second.name and tall.height > GIANT * low.height
    if tall.is_steady and low.fades and not may_be_leak:  # a motor, and the swing that it starts
        return False
    if low.fades and low.area > tall.area:  # a knock that rings briefly, over the swing
        return False
    if not tall.is_sure:
        return not low.is_sure
    is_blip = low.duration < (2 * tall.period if low.fades else BRIEF * tall.duration)
    return tall.overlaps(low) or is_blip or tall.height > GIANT * low.height


def outclasses(swing: Candidate, other: Candidate, is_everywhere: bool) -> bool:
    """Whether the other is handling, which is far rougher than a swing.

    It comes at another time and does not fade. Or it is brief, and most columns show the swing.
    """
    is_same_run = swing.column.clock_name == other.column.clock_name
    if not (is_same_run and other.rhythm.roughness > CLUMSY * swing.rhythm.roughness):
        return False
    is_brief = other.rhythm.duration < BRIEF * swing.rhythm.duration
    if is_brief and is_everywhere and swing.rhythm.fades:
        return True
    is_convincing = swing.rhythm.fades or swing.rhythm.roughness < CLUMSY * SLACK
    return is_convincing and not swing.rhythm.overlaps(other.rhythm) and not other.rhythm.fades


def plainest(candidates: list[Candidate]) -> Candidate:
    """Of those that show one swing, in the file's order: the one that shows most of it."""
    candidates = [each for each in candidates if each.rhythm.is_sure] or candidates
    candidates = [each for each in candidates if not each.rhythm.is_steady] or candidates
    candidates = [each for each in candidates if each.rhythm.fall > -FADE] or candidates  # not fed
    # A column that stays level while another dies away is the drive.
    if dying := {each.name for each in candidates if each.rhythm.fall > DYING}:
        candidates = [
            each for each in candidates if each.name in dying or each.rhythm.fall > BARELY
        ]
    smoothest = min(each.rhythm.roughness for each in candidates)
    sensors = {
        each.column.sensor for each in candidates if each.rhythm.roughness < CLUMSY * smoothest
    }
    if candidates[0].signal.is_clipped:  # a speed that is worked out from it cannot be repaired
        sensors.add(candidates[0].column.sensor)
    candidates = [each for each in candidates if each.column.sensor in sensors]
    # Heights in different units cannot be compared, and files put the measured column first.
    first = candidates[0].column
    alike = [
        each
        for each in candidates
        if (each.column.clock_name, each.column.unit) == (first.clock_name, first.unit)
    ]
    fullest = max(alike, key=lambda each: each.rhythm.area)
    swing = fullest.rhythm
    axes = [each for each in alike if each.name != fullest.name and each.rhythm.overlaps(swing)]

    def height_at_start(axis: Candidate) -> float:
        """Its run may begin later, when the swing is lower."""
        halves = 2 * (axis.rhythm.start - swing.start) / swing.duration
        return axis.rhythm.height / (1 - swing.fall) ** halves

    return max([fullest, *axes], key=height_at_start)


def agree(one: OscillationFit, other: OscillationFit, times: int) -> bool:
    """Whether one's period is so many times the other's."""
    error = np.hypot(one.standard_errors["period"], times * other.standard_errors["period"])
    allowed = (SAME if times == 1 else LOCKED) + 3 * error / one.period
    return distance(one.period, times * other.period) < allowed
