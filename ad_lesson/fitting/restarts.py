"""Look for a lower valley, from starts that are scattered around the user's."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ..checks import Floats
from .measurements import Measurements
from .trust_region import SMALL, Curve, Descent, descend, jacobian_columns

ROUNDS = 16  # each has one start near the user's, and one for each scatter
SCATTERS = 0.3, 1, 1.5  # in powers of ten
STEPS = 20  # for each start, which is enough to show where it leads
AGREEING = 10  # a valley is confirmed by so many far starts that end in it
STRAYING = 4  # if no more far starts than this end elsewhere, the model has just one valley
SAME = 0.05  # two ends are in one valley if no parameter differs by a larger share


class Search(NamedTuple):
    best: Descent
    is_confirmed: bool  # many starts ended in it
    is_alone: bool  # and few ended anywhere else
    ends: list[Floats]  # the parameters at the bottom of each valley that was met


def search(
    data: Measurements, start: Floats, first: Descent, is_final: Callable[..., bool]
) -> Search:
    """Try other starts, until `is_final` accepts the best fit or many starts agree on it."""
    best = first
    ends = [first.parameters] if first.is_firm else []
    agreeing = 0
    tried = 0
    for other_start, is_far in _other_starts(data.curve, start):
        rival = descend(data.curve, data.y, other_start, STEPS, SMALL)
        tried += is_far
        if data.is_alias(rival.parameters):
            continue
        if _is_better(rival, best):
            best = descend(data.curve, data.y, rival.parameters)
            agreeing = 0
            if is_final(best):
                break
        if rival.is_firm:
            ends.append(rival.parameters)
            agreeing += is_far and np.allclose(rival.parameters, best.parameters, SAME)
        if agreeing == AGREEING:
            break
    is_confirmed = agreeing == AGREEING
    return Search(best, is_confirmed, is_confirmed and tried <= AGREEING + STRAYING, ends)


def _other_starts(curve: Curve, start: Floats) -> Iterator[tuple[Floats, bool]]:
    """Each one, and whether it is far from the user's."""
    # A peak's place, or a frequency, changes the whole curve long before it has doubled.
    effects = np.linalg.norm(jacobian_columns(curve, start), axis=1)
    reach = np.linalg.norm(curve(start) - curve(start).mean()) / effects
    sizes = np.where(start, start, 1)
    reach = np.fmin(reach, abs(sizes) / 2)
    rng = np.random.default_rng(0)
    for _ in range(ROUNDS):
        yield start + rng.normal(0, reach), False
        for decades in SCATTERS:
            yield sizes * 10 ** rng.normal(0, decades, len(start)), True


def _is_better(rival: Descent, best: Descent) -> bool:
    """Errors within two standard errors of each other tie. Then a firm fit wins, or the earlier."""
    margin = 1 + 4 / len(best.residuals)
    if rival.is_firm and not best.is_firm:
        return rival.error < best.error * margin
    return rival.error < best.error / margin
