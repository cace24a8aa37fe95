"""Tell a table's clocks from its signals, and unwrap its angles: lessons 10 and 13."""

import re

import numpy as np
import pandas as pd

from ..checks import Floats
from ..fitting.swing.repair import is_glitch, restarts
from ..fitting.swing.wraps import JUMP, full_turn

TIME_NAME = re.compile(
    r"time|zeit|temps|tiempo|tempo\b|second|millis|micros|elapsed|stamp|^clock$|^t\b", re.IGNORECASE
)
MAGNITUDE_NAME = re.compile(r"absolut|magnitude|betrag|^TgF$", re.IGNORECASE)
ONE_WAY = 0.8  # of a clock's steps, the forward ones outnumber the backward ones by this share
FEWEST_STEPS = 5  # with fewer, any column might run one way
BURST = 10  # rows
END_TO_END = 0.9  # of its range: an unnamed clock covers this from its first row to its last
LOOKED_AT = 1000  # cells, at the top of a column of text
# An arctangent wraps at half a turn, and a counter at 2¹⁶.
WRAPS = np.pi, 2 * np.pi, 180, 360, 2**16


def is_clock(name: str, values: Floats) -> bool:
    """It runs one way from end to end, with few steps back. A column named as a time needs less."""
    values = values[np.isfinite(values)]
    # Stamps that arrive in bursts may jitter backwards, so look further ahead in a named time.
    lag = BURST if TIME_NAME.search(name) and len(values) > BURST**2 else 1
    directions = np.sign(values[lag:] - values[:-lag])
    steps = np.count_nonzero(directions)
    if steps <= FEWEST_STEPS or abs(directions.sum()) <= ONE_WAY * steps:
        return False
    if TIME_NAME.search(name):
        return True
    values = values[~is_glitch(values)]
    return abs(values[-1] - values[0]) > END_TO_END * np.ptp(values)


def is_reset_clock(values: Floats) -> bool:
    """As when an Arduino restarts during a log: it starts again, and its longest run is a clock."""
    rows = restarts(values)
    return bool(rows) and is_clock("", max(np.split(values, rows), key=len))


def likeliest(clocks: dict[str, Floats]) -> list[str]:
    """Those that are named as times. Failing that, those that do not merely count the rows."""
    named = [name for name in clocks if TIME_NAME.search(name)]
    measured = [name for name, values in clocks.items() if np.nanmedian(np.diff(values)) != 1]
    return named or measured or list(clocks)


def is_spoilt(column: pd.Series) -> bool:
    """Whether it is text that holds mostly readings, as one word among "2.5 cm" makes it."""
    if column.dtype.kind != "O":
        return False
    cells = column.dropna().head(LOOKED_AT).astype(str)
    return cells.nunique() > FEWEST_STEPS and cells.str.match(r"\s*[-+]?\.?\d").mean() > 1 / 2


def sensor_of(name: str) -> str:
    """The same for columns whose names differ only in an x, y or z."""
    return re.sub("[xyz]", "x", name.lower())


def unwrapped(angles: Floats) -> Floats:
    """Without the jumps, as from 359° to 0°, that cross most of its range again and again."""
    for wrap in WRAPS:
        jumps = np.sum(abs(np.diff(angles)) > JUMP * wrap)
        if jumps > 2 and np.ptp(angles) < 1.01 * wrap:
            return np.unwrap(angles, period=wrap)
    return unwrapped_unnamed(angles)


def unwrapped_unnamed(values: Floats) -> Floats:
    """The same for a column that is not called an angle, so its jumps must prove themselves."""
    turn = full_turn(values)
    return values if turn is None else np.unwrap(values, period=turn)
