"""What "Solved" means for both solvers, and every other way in which a run can end.

At a minimum, the weights in use have equal slopes and no other weight has a lower one, so the
optimality gap is 0. A computed slope is never exact, so each gets an allowance. That is measured
at the answer, for each weight separately, and from the gradient alone. A constant added to the
loss, its scale and the size of another weight's column therefore have no say in it.
"""

from enum import Enum

import numpy as np

from ..checks import EPSILON, Floats

TOLERANCE = 1e-7  # a slope may be off by the effect of this relative change in the weights
ROUNDING = 4 * EPSILON  # the relative error of a short calculation
MOST_ROUNDING = 1e-4  # of the slopes' variation: with more, the weights have too few digits


class Status(Enum):
    SOLVED = "Solved: the optimality gap is closed."
    LEVEL = "Solved: the optimality gap is closed. Other weights are as good, to within rounding."
    RUNNING = "Running."
    INTERRUPTED = "Not solved: the callback ended the run, with a gap of {gap:.3g}."
    OUT_OF_STEPS = (
        "Not solved: the gap is still {gap:.3g} after maxiter={steps} steps. "
        "Raise maxiter, or start again from this result's .x."
    )
    STALLED = (
        "Not solved: no step lowers the loss, though the gap is {gap:.3g}. Check that the loss is "
        "smooth (no abs or max) and finite nearby, and that rounding errors do not swamp it."
    )
    ROUGH = (
        "Not solved: the gradient is too rough to show where the minimum is. Either rounding "
        "errors swamp it (subtract any large common part from the data), or the loss is not smooth."
    )
    ILL_CONDITIONED = (
        "Not solved: some combination of the weights changes the loss so little, beside the "
        "others, that rounding errors hide its best value. Reduce any huge penalty, or drop a near "
        "duplicate."
    )
    COLUMNS_ALIKE = (
        "Not solved: rounding errors hide the best weights. The columns of X differ too little, "
        "compared with their distance from y."
    )
    NO_SLOPE = (
        "Not solved: the loss has no slope to follow. It is level here and jumps elsewhere, as an "
        "error rate does. Use a smooth loss, such as the squared error or the cross-entropy. "
        "If it is smooth on paper, rounding is the cause: subtract any large common part from the "
        "data."
    )
    CONSTANT = (
        "Not solved: the loss has no slope, and had the same value at every point tried. If it "
        "really does not depend on the weights, then any weights will do."
    )
    WRONG_JAC = (
        "Not solved: the loss does not change as jac predicts, so jac is probably not its "
        "gradient. Check jac, or leave it out to use automatic differentiation."
    )
    UNCHECKED_JAC = (
        "Not solved: the loss changes by little more than its rounding error, so jac cannot be "
        "checked. Remove any large constant from the loss, or leave jac out."
    )
    NOT_FINITE = "Not solved: the gradient is NaN or infinite at and near x0. Check jac."

    @property
    def is_success(self) -> bool:
        return self in (Status.SOLVED, Status.LEVEL)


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
