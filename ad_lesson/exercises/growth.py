"""What exercises 8.2 and 17.2 share: both write (eˣ − 1)/x, with a branch near 0."""

from .dice import Dice, tidy
from .exercise import Probe

DECADES = range(-17, 2)  # from where 1 + x rounds to 1, to where eˣ is huge
EDGES = 0.9, 0.09, -0.009, 0.0009  # a series is at its worst just inside the edge of its branch
VALUE_AND_SLOPE = {"value": "", "slope": ""}
LOSES_DIGITS = "Near 0, eˣ − 1 subtracts two almost equal numbers, and loses digits. Keep expm1."


def draw_near_zero_or_far(dice: Dice) -> Probe:
    """Every decade in turn, so that no edge of a branch is passed over."""
    decade = DECADES[-1 - round(dice.growth * (len(DECADES) - 1))]
    return (tidy(dice.nonzero(decades=0) * 10.0**decade),)
