"""Refuse a clock that would give a precise, wrong period: lessons 10 and 13."""

import numpy as np

from ..checks import Question
from .record import Record

LAG = 10  # rows. A stray time is out of order alone, and a restart puts this many out in a row


def check_clock(record: Record) -> None:
    times = record.columns[record.time]
    rows = np.flatnonzero(np.isfinite(times))
    moves = times[rows[LAG:]] - times[rows[:-LAG]]
    backwards = moves * np.sign(moves).sum() < 0
    if backwards.any() and (runs := np.convolve(backwards, np.ones(LAG))).max() == LAG:
        row = rows[runs.argmax() + 1]
        raise Question(
            f"{record.time!r} starts again after {row} rows, so the file holds more than one run. "
            f"Keep one, with read_table(FILE)[:{row}] or read_table(FILE)[{row}:]."
        )
    _, first, stamp = np.unique(record.t, return_index=True, return_inverse=True)
    if len(stamp) and np.var(record.y - record.y[first][stamp]) > np.var(record.y) / 2:
        raise Question(
            f"Rows with the same {record.time!r} differ as much as the swing does. Save finer "
            "times, and one sensor alone. Or, if the samples are evenly spaced, count the rows: "
            f"read_table(FILE).drop(columns={record.time!r})."
        )
