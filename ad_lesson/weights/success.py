"""What "Solved" means, for both solvers.

At a minimum, the weights in use have equal slopes and no other weight has a lower one, so the
optimality gap is 0. A computed slope is never exact, so each gets an allowance. That is measured
at the answer, for each weight separately, and from the gradient alone. A constant added to the
loss, its scale and the size of another weight's column therefore have no say in it.
A flat direction has hardly any slope, so both solvers test for one as well.
"""

import numpy as np

from ..checks import Floats

TOLERANCE = 1e-7  # a slope may be off by the effect of this relative change in the weights
MOST_ROUNDING = 1e-4  # of the slopes' variation: with more, the weights have too few digits

SOLVED = "Solved: the optimality gap is closed."


def is_gap_closed(shares: Floats, slopes: Floats, allowance: Floats) -> bool:
    """Could the gap be 0, if each slope may be off by its allowance?"""
    lowest = np.min(slopes + allowance)
    rest = shares @ np.maximum(slopes - allowance - lowest, 0)
    return bool(rest <= TOLERANCE * allowance.min())  # not 0: a logarithm keeps shares above 0


def is_lost_in_rounding(
    shares: Floats, slopes: Floats, rounding: Floats, variation: Floats
) -> bool:
    """Equal slopes prove nothing if they are hardly different anywhere else.

    `variation` is how far each slope moves when the weights change by about their own size. If
    that is exactly 0, the loss is linear and a tie is a true one.
    """
    tied = (shares > 0) | (slopes - rounding <= np.min(slopes + rounding))
    typical = max(float(shares @ variation), lower_quartile(variation[tied]))
    return bool(tied.sum() > 1 and 0 < MOST_ROUNDING * typical < shares @ rounding)


def lower_quartile(sizes: Floats) -> float:
    """A typical size among those above 0, even if most are huge."""
    positive = sizes[sizes > 0]
    position = (len(positive) - 1) // 4
    return np.partition(positive, position)[position] if positive.size else 0.0
