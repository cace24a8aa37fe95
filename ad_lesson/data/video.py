"""The angle of a pendulum, from the x and y that a video tracker saves: lessons 10 and 13."""

import re

import numpy as np
import pandas as pd

from ..checks import Question
from .columns import TIME_NAME

ANGLE = "angle (rad)"
STRETCH = 0.25  # of the string's length: a video at a slant may make it seem to change so much


def video_angle(table: pd.DataFrame) -> pd.DataFrame:
    """The table's times, and the angle from straight down. The origin must be on the pivot."""
    x = _coordinate(table, "x")
    y = _coordinate(table, "y")
    shortest, length, longest = np.hypot(x, y).quantile([0.05, 0.5, 0.95])
    if not longest - shortest < STRETCH * length:
        raise Question(
            f"The bob's distance from the origin runs from {shortest:.3g} to {longest:.3g}, so the "
            "origin is not on the pivot. Move it there in your tracker, and export again. For the "
            "period alone, x will do: put the # back in front of the line with video_angle."
        )
    down = y * np.sign(y.median())  # a picture's rows count downwards, and a graph's upwards
    times = table[[name for name in table if TIME_NAME.search(str(name)) or name == "frame"]]
    return times.assign(**{ANGLE: np.arctan2(x, down)})


def _coordinate(table: pd.DataFrame, letter: str) -> pd.Series:
    """The one column of numbers with a name such as x, X (m) or pos_x."""
    pattern = re.compile(rf"(pos\w*[ _])?{letter}(?![a-z])", re.IGNORECASE)
    names = [name for name in table.select_dtypes("number") if pattern.match(str(name))]
    if len(names) != 1:
        raise Question(
            f"One column of numbers must be called {letter}, but the file has {list(table)}. "
            "Rename the bob's two columns to x and y in the file."
        )
    return table[names[0]]
