"""Recognise readings that go round, as from 359° to 0°, when nothing says that they are angles."""

import numpy as np

from ...checks import Floats

FEWEST_COUNTS = 256  # in a turn of an encoder
FEWEST_LEVELS = 3  # a square wave that is unwrapped has no more, unless it is noisy
JUMP = 0.75  # of a turn: a longer step has crossed the join
SMALL = 0.4  # and a shorter one has not


def full_turn(values: Floats) -> float | None:
    """The range after which they go round, or None if they do not."""
    if not len(values):
        return None
    counter = float(2 ** np.ceil(np.log2(np.ptp(values) + 1)))
    is_counted = counter >= FEWEST_COUNTS and not (values % 1).any()
    turns = [2 * np.pi, 360, counter] if is_counted else [2 * np.pi, 360]
    return next((turn for turn in turns if _wraps(values, turn)), None)


def _wraps(values: Floats, turn: float) -> bool:
    """A swing passes smoothly over the join, there and back. A square wave does not."""
    steps = np.diff(values)
    is_jump = abs(steps) > JUMP * turn
    jumps = steps[is_jump]
    reversals = np.sum(jumps[1:] * jumps[:-1] < 0)
    is_small = abs(steps) < SMALL * turn
    unclear = np.sum(~is_small & ~is_jump)  # noise and glitches take steps of every size
    if np.ptp(values) > 1.01 * turn or reversals <= 4 * unclear or not is_small.any():
        return False
    smooth = np.unwrap(values, period=turn)
    is_a_wave = np.std(np.diff(smooth)) < np.std(smooth) / 2  # and not merely noise
    is_seamless = np.median(turn - abs(jumps)) <= abs(steps[is_small]).max()
    return is_a_wave and is_seamless and len(np.unique(smooth)) > FEWEST_LEVELS
