"""Simulated tables on which it is easy to report a wrong period, for tests and benchmarks."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d

from ad_lesson import data
from ad_lesson.checks import Floats
from ad_lesson.fitting import OscillationFit

Rng = np.random.Generator
TURN = 2 * np.pi
PERIOD = 1.5


class Case(NamedTuple):
    columns: dict[str, Floats]
    periods: tuple[float, ...] = (PERIOD,)  # those that may be given with no question
    decay: float | None = None  # the true a, where a wrong stretch would spoil it
    others: tuple[float, ...] = ()  # further periods that a question may offer


def swing(rng: Rng, t: Floats, a: float, period: float = PERIOD) -> Floats:
    """It is at rest before t = 0."""
    return np.where(t >= 0, np.exp(a * t) * np.sin(TURN * (t / period + rng.random())), 0)


def noisy(rng: Rng, y: Floats, size: float = 0.01) -> Floats:
    return y + rng.normal(0, size, len(y))


def hand(rng: Rng, count: int, width: float) -> Floats:
    shake = gaussian_filter1d(rng.normal(size=count), width)
    return shake / shake.std()


def video_with_blank_frames(rng: Rng) -> Case:
    t = np.arange(0, 10, 1 / 30)
    angle = 0.4 * swing(rng, t, -0.05)
    x = noisy(rng, np.sin(angle), 0.002)
    y = noisy(rng, -np.cos(angle), 0.002)
    first = rng.integers(20, 230)
    x[first : first + 50] = y[first : first + 50] = np.nan
    return Case({"t": t, "x": x, "y": y})


def readings_set_to_zero(rng: Rng) -> Case:
    t = np.arange(0, rng.choice([6, 20]), 1 / 30)
    y = noisy(rng, 3 + swing(rng, t, -1 / 15))
    first = rng.integers(len(t) - 6)
    y[first : first + rng.choice([1, 1, 2, 5])] = 0
    return Case({"t": t, "y": y}, decay=-1 / 15)


def stray_time(rng: Rng) -> Case:
    t = np.arange(0, 15, 0.02)
    y = noisy(rng, swing(rng, t, -0.1))
    t[rng.integers(len(t))] = rng.choice([0, 1e6, -50])
    return Case({"t": t, "y": y}, decay=-0.1)


def whole_second_stamps(rng: Rng) -> Case:
    t = np.arange(0, 60, 0.05)
    period = rng.uniform(0.6, 2.5)
    columns = {"t": np.floor(t), "y": noisy(rng, swing(rng, t, -0.02, period))}
    return Case(columns, (period,), others=(20 * period,))  # in rows


def clock_that_restarts(rng: Rng) -> Case:
    t = np.arange(0, 12, 0.02)
    y = np.r_[swing(rng, t, -0.05), swing(rng, t, -0.05, 1.6)]
    return Case({"t": np.r_[t, t], "y": noisy(rng, y)}, (), others=(PERIOD, 1.6))


def swing_under_a_hum(rng: Rng) -> Case:
    t = np.arange(0, 20, 0.002)
    slow = rng.uniform(0.03, 0.3) * swing(rng, t, rng.choice([-0.01, -0.1, -0.5]))
    return Case({"t": t, "y": noisy(rng, slow + np.sin(TURN * 50 * t), 0.005)}, others=(0.02,))


def magnitude_alone(rng: Rng) -> Case:
    t = np.arange(0, 20, 0.02)
    y = swing(rng, t, rng.uniform(-0.2, -0.02))
    return Case({"t": t, "y": noisy(rng, abs(y) ** rng.choice([1, 2]))}, others=(PERIOD / 2,))


def beats(rng: Rng) -> Case:
    t = np.arange(0, 60, 0.05)
    second = PERIOD * (1 + rng.uniform(0.03, 0.3))
    a = rng.uniform(-0.04, -0.005)
    y = swing(rng, t, a) + rng.uniform(0.4, 1) * swing(rng, t, a, second)
    return Case({"t": t, "y": noisy(rng, y)}, (), others=(PERIOD, second))


def driven_at_first(rng: Rng) -> Case:
    t = np.arange(0, 80, 0.05)
    end = rng.uniform(12, 45)
    a = rng.uniform(-0.1, -0.02)
    rise = 1 - rng.choice([0, 1]) * np.exp(a * np.minimum(t, end))
    y = rise * np.exp(a * np.maximum(t - end, 0)) * np.sin(TURN * t / PERIOD)
    return Case({"t": t, "y": noisy(rng, y)}, decay=a)


def pushed_again(rng: Rng) -> Case:
    t = np.arange(0, 60, 0.05)
    push = rng.uniform(15, 40)
    height = np.exp(-0.04 * t) + rng.uniform(0.3, 1) * (t > push) * np.exp(-0.04 * (t - push))
    return Case({"t": t, "y": noisy(rng, height * np.sin(TURN * t / PERIOD))}, decay=-0.04)


def two_lengths(rng: Rng) -> Case:
    t = np.arange(0, 60, 0.02)
    second = PERIOD * (1 + rng.choice([-1, 1]) * rng.uniform(0.04, 0.4))
    y = np.where(t < 25, swing(rng, t, -0.05), swing(rng, t - 30, -0.05, second))
    y = np.where((t > 25) & (t < 30), hand(rng, len(t), 8), y)
    return Case({"t": t, "y": noisy(rng, y)}, (), others=(PERIOD, second))


def two_pendulums(rng: Rng) -> Case:
    t = np.arange(0, 30, 0.02)
    second = PERIOD * (1 + rng.uniform(0.03, 0.6))
    other = rng.uniform(0.1, 5) * swing(rng, t, -0.05, second)
    columns = {"t": t, "one": noisy(rng, swing(rng, t, -0.05)), "two": noisy(rng, other)}
    return Case(columns, (), others=(PERIOD, second))


def stops_dead(rng: Rng) -> Case:
    t = np.arange(0, 30, 0.02)
    height = np.maximum(1 - (t - 5) / (PERIOD * rng.uniform(3.5, 10)), 0) * (t > 5)
    y = np.where(t < 24, height * np.sin(TURN * (t - 5) / PERIOD), 0.2 * hand(rng, len(t), 8))
    return Case({"t": t, "y (rad/s)": noisy(rng, y, 0.003), "Absolute (rad/s)": abs(y)})


def long_gap(rng: Rng) -> Case:
    t = np.arange(0, 40, 0.05)
    t = t[abs(t - 20) > rng.uniform(5, 17)]
    return Case({"t": t, "y": noisy(rng, swing(rng, t, -0.02), rng.choice([0.02, 0.2]))})


AWKWARD: dict[str, Callable[[Rng], Case]] = {
    "A video with blank frames": video_with_blank_frames,
    "Readings set to zero": readings_set_to_zero,
    "A stray time": stray_time,
    "A long gap": long_gap,
    "It stops dead": stops_dead,
    "Whole-second stamps": whole_second_stamps,
    "A clock that restarts": clock_that_restarts,
    "A swing under a hum": swing_under_a_hum,
    "A magnitude alone": magnitude_alone,
    "Beats": beats,
    "Driven at first": driven_at_first,
    "Pushed again": pushed_again,
    "Two lengths in turn": two_lengths,
    "Two pendulums": two_pendulums,
}


def verdict(case: Case) -> str:
    """ "right", "asks" or "wrong". A question that offers a wrong line is wrong too."""
    table = pd.DataFrame(case.columns)
    record = data.Record(table)
    if record.fit:
        return "right" if _is_right(record.fit, case.periods, case.decay) else "wrong"
    for line in re.findall(r"(?m)^record = (.*)", record.problem):
        fit = eval(line, {"data": data, "my_table": table}).fit
        if not (fit and _is_right(fit, case.periods + case.others, case.decay)):
            return "wrong"
    return "asks"


def _is_right(fit: OscillationFit, periods: tuple[float, ...], decay: float | None) -> bool:
    """To 1% in the period and 10% in the decay, or within three standard errors."""
    errors = fit.standard_errors
    if decay and abs(fit.a - decay) > max(0.1 * abs(decay), 3 * errors["a"]):
        return False
    return any(abs(fit.period - each) < max(0.01 * each, 3 * errors["period"]) for each in periods)
