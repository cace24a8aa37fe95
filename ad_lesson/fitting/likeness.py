"""Whether a fit is like its start: as a whole, and in each part, such as a peak or a wave."""

import numpy as np
from numpy.linalg import norm

from ..checks import Floats
from .trust_region import Curve, jacobian_columns

ALIKE = 0.5  # two curves with a higher correlation have the same shape
NEAR = 1 / 3  # of a curve's size: a start that misses it by less was drawn to match it
STRAY = 2  # a parameter that changes by this factor has left its start behind
FEWEST_FOR_PARTS = 4  # parameters: a height and a place for each of two parts


def is_alike(shape: Floats, other: Floats) -> bool:
    return shape @ other > ALIKE * norm(shape) * norm(other)


def has_strayed(start: Floats, end: Floats) -> bool:
    changes = end[start != 0] / start[start != 0]
    return not all((1 / STRAY < changes) & (changes < STRAY))


def is_lost(curve: Curve, start: Floats, end: Floats, index: int) -> bool:
    """Whether this is the height of a part, and that part is not as the start drew it."""
    drawn = _part(curve, start, index)
    found = _part(curve, end, index)
    return norm(drawn - found) > NEAR * norm(found) and _is_height(curve, end, index)


def has_a_stray_part(curve: Curve, start: Floats, end: Floats) -> bool:
    """Whether the model has several parts, and one is nothing like the start's."""
    if len(start) < FEWEST_FOR_PARTS:
        return False
    found = {index: _part(curve, end, index) for index in range(len(end))}
    unlike = [index for index in found if not is_alike(_part(curve, start, index), found[index])]
    if not any(_is_height(curve, end, index) for index in unlike):
        return False
    return sum(_is_height(curve, end, index) for index in found) > 1


def _part(curve: Curve, parameters: Floats, index: int) -> Floats:
    """What the curve loses if this parameter is 0."""
    return curve(parameters) - curve(_without(parameters, index))


def _is_height(curve: Curve, parameters: Floats, index: int) -> bool:
    """Without its height, the place of a peak or a wave has no effect."""
    effects = norm(jacobian_columns(curve, _without(parameters, index)), axis=1)
    return bool(np.isfinite(effects).all() and effects[index] and not effects.all())


def _without(parameters: Floats, index: int) -> Floats:
    return parameters * (np.arange(len(parameters)) != index)
