"""Test a gradient against finite differences: lessons 03, 08 and 15.

A solver that stops early computes a slightly different function from the one that was meant, and
finite differences measure that one. Its values cannot tell this from a small slip in the gradient.
So a small difference is called wrong only if f is plainly a formula, and otherwise "close".
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from ..checks import Floats
from .custom import Unrolling
from .derivatives import Call, gradient
from .differences import estimate
from .dispatch import Function, Value
from .errors import ONLY_PLAIN_NUMBERS
from .reverse import backward
from .scatter import dense
from .structures import Structure, flatten, join
from .traced import ONE
from .traced_array import trace

RIGHT, CLOSE, UNKNOWN, WRONG = "✓≈?✗"
GROUPS = 24  # more entries than this are nudged in groups, so the cost does not grow with them
TICK = 1e-5  # the most relative doubt under a tick: well below a slip of 0.01%
CLEAR = 5e-3  # with a larger relative error, finite differences say nothing
STOPPING = 3e-2  # how far a loop that stops early may move a slope
LIBRARY_STOPPING = 0.25  # and a library's solver: solve_ivp's default tolerance costs up to 15%
FLAT = 1e-3  # a slope below this share of the nearby ones is about 0, and has no digits to count
NEGLIGIBLE = 1e-6  # and so is one below this share of the gradient's largest entry
SHARED = 1e-2  # the share of the largest entry's stopping error that may spill into the others
LONGEST_FORMULA = 100  # in operations; a longer run may be a loop that has not settled
OTHER_POINTS = 8  # enough for a loop that stops on a test to take another number of rounds
WHY_NAN = (
    " NaN often comes from a division by 0 or a root of 0, even in an entry that np.where or an "
    "index leaves out: reverse mode multiplies its slope by 0, and 0·∞ is NaN. Replace the bad "
    "input before using it, as in np.sqrt(np.where(used, x, 1))."
)
WHY_CLOSE = (
    " If f runs a solver, make its tolerance far tighter: a right gradient then gains digits, and "
    "one with a slip does not."
)


@dataclass(frozen=True, repr=False)
class GradientCheck:
    passed: bool
    message: str

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return self.message


class Finding(NamedTuple):
    mark: str
    entries: Value
    claim: float
    slope: float
    doubt: float  # how far the claim may be off, as a share of the slope


class Unrolled(NamedTuple):
    """The gradient of the steps that f takes, and their number. NaN if AD cannot follow them."""

    slopes: Floats
    length: float
    stopping: float = STOPPING


def check_gradient(
    f: Function, x: Structure, *args: Structure, jac: Function | None = None
) -> GradientCheck:
    """Compare the gradient of f(x, *args) with central differences. See `.passed`, or print it.

    `jac(x, *args)` is the gradient to test; without it, that is `gradient(f)`. If f returns an
    array, sum it first. The verdict is ✓ (right), ✗ (wrong), ≈ (close, as through a solver that
    stops early) or ? (cannot tell). Only ✓ passes.
    """
    call = Call(f, 0, (x, *args), {})
    parts: list[Floats] = []
    point = join(call.inputs)
    flatten((jac or gradient(f))(call.rebuild(part.copy() for part in call.inputs), *args), parts)
    if [part.shape for part in parts] != [part.shape for part in call.inputs]:
        raise ValueError("jac must return one derivative for each entry of x, in the same shape.")
    value = call.of_vector(point.copy())
    if not np.isfinite(value):
        return GradientCheck(False, "? f is not finite here. Try another point.")
    finding = Comparison(call.of_vector, point, join(parts), isinstance(value, np.float32)).worst()
    if finding is None:
        return GradientCheck(True, "✓ The gradient agrees with finite differences.")
    names = _names(call.rebuild(iter(call.inputs)), "x")
    return GradientCheck(False, _in_words(finding, next(islice(names, finding.entries[0], None))))


class Comparison:
    """The `claimed` gradient of f at a point, beside finite differences."""

    def __init__(self, f: Function, point: Floats, claimed: Floats, is_single: bool) -> None:
        self.f = f
        self.point = point
        self.claimed = claimed
        self.sizes = np.where(np.isfinite(point) & (point != 0), abs(point), 1)
        # No two entries get the same nudge, so that equal or opposite errors cannot cancel.
        random = np.random.default_rng(0)
        self.nudges = random.uniform(0.5, 1, len(point)) * random.choice([-1, 1], len(point))
        self.grain = estimate(f, point, self.nudges, 0).grain
        self.largest = abs(claimed[np.isfinite(claimed)]).max(initial=0)
        self.is_single = is_single  # single precision cannot meet TICK

    def worst(self) -> Finding | None:
        # Slopes of like size share a group, so that a large one cannot hide a small one's error.
        count = len(self.point)
        order = np.argsort(abs(self.claimed)) if count > GROUPS else np.arange(count)
        close = []
        for finding in self.faults(order):
            if finding.mark != CLOSE:
                return finding
            close.append(finding)
        return max(close, key=lambda finding: finding.doubt, default=None)

    def faults(self, entries: Value) -> Iterator[Finding]:
        """Test these entries in groups, and look inside any group that is not even close."""
        for group in np.array_split(entries, min(GROUPS, len(entries)) or 1):
            finding = self.judge(group)
            if finding.mark in (UNKNOWN, WRONG) and len(group) > 1:
                yield from self.faults(group)
            elif finding.mark != RIGHT:
                yield finding

    def judge(self, group: Value) -> Finding:
        direction = np.zeros(len(self.point))
        direction[group] = self.nudges[group] if len(group) > 1 else 1
        claim = float(self.claimed[group] @ direction[group])
        found = estimate(self.f, self.point, direction, self.grain)
        others = self.largest_beside(group)
        size = max(abs(found.slope), FLAT * found.rise, NEGLIGIBLE * others)
        miss = abs(claim - found.slope)
        allowed = 4 * found.error + 1e-7 * abs(found.slope)
        floor = (1 if self.grain else NEGLIGIBLE) * self.largest  # few digits: demand less
        is_clear = found.error <= CLEAR * max(found.steepest, floor)

        def is_unrolled_near(number: float, within: float) -> bool:
            return bool(abs(self.unrolled.slopes[group] @ direction[group] - number) <= within)

        if claim == found.steepest == 0 and miss <= allowed:
            mark = RIGHT
        elif not is_clear:
            mark = UNKNOWN
        elif miss <= allowed:
            is_precise = miss + found.error <= TICK * size or self.is_single
            mark = RIGHT if is_precise or is_unrolled_near(claim, TICK * size) else CLOSE
        elif is_unrolled_near(found.slope, allowed) and self.is_formula:
            mark = WRONG
        elif miss <= allowed + self.unrolled.stopping * max(size, found.rise, SHARED * others):
            mark = CLOSE
        else:  # a solver's noise can fake a slope at tiny steps, but not at two longer ones
            agreeing = np.sum(abs(found.longer - claim) < STOPPING * abs(claim))
            mark = UNKNOWN if agreeing >= 2 else WRONG
        doubt = (miss + found.error) / size if size else np.inf
        return Finding(mark, group, claim, found.slope, doubt)

    def largest_beside(self, group: Value) -> float:
        """The gradient's largest entry, but no credit for being large only by its units."""
        effects = abs(self.claimed * self.sizes)[np.isfinite(self.claimed)]
        return min(self.largest, effects.max(initial=0) / self.sizes[group].max(initial=1e-300))

    @cached_property
    def unrolled(self) -> Unrolled:
        return _unroll(self.f, self.point)

    @cached_property
    def is_formula(self) -> bool:
        """Whether f is a short run of NumPy, of the same length at other points."""
        length = self.unrolled.length
        moves = np.random.default_rng(0).uniform(-1, 1, (OTHER_POINTS, len(self.point)))
        others = (_unroll(self.f, self.point + move * self.sizes).length for move in moves)
        return length <= LONGEST_FORMULA and all(other == length for other in others)


def _unroll(f: Function, point: Floats) -> Unrolled:
    mode = Unrolling(1)
    try:
        with np.errstate(all="ignore"):
            y = mode.run(f, trace(point.copy(), mode, None, 0))
            slopes = dense(backward(mode.tape, y.place, ONE)[0]) if mode.owns(y) else 0 * point
    except Exception as error:  # f was written for plain numbers, and may refuse others in any way
        stopping = LIBRARY_STOPPING if ONLY_PLAIN_NUMBERS in str(error) else STOPPING
        return Unrolled(np.full(len(point), np.nan), np.nan, stopping)
    return Unrolled(slopes, len(mode.tape))


def _in_words(finding: Finding, name: str) -> str:
    mark, entries, claim, slope, doubt = finding
    hint = WHY_NAN if np.isnan(claim) else ""
    if mark == WRONG:
        shown = next(n for n in range(6, 18) if f"{claim:z.{n}g}" != f"{slope:z.{n}g}")
        return (
            f"✗ The gradient with respect to {name} is {claim:z.{shown}g}, "
            f"but finite differences give {slope:z.{shown}g}.{hint}"
        )
    if mark == UNKNOWN:
        return (
            f"? Finite differences cannot find the slope with respect to {name}: "
            f"f is too noisy there, or not smooth. Try another point.{hint}"
        )
    where = name if len(entries) == 1 else f"a group of entries with {name}"
    if doubt > 0.1:
        return f"? Finite differences confirm no digit of the slope for {where}.{WHY_CLOSE}"
    digits = int(-np.log10(doubt))
    return (
        f"≈ Finite differences confirm only {digits} digit{'s' * (digits > 1)} of the gradient "
        f"with respect to {where}.{WHY_CLOSE}"
    )


def _names(structure: Structure, path: str) -> Iterator[str]:
    """A name for each entry, such as x['W'][2, 0]."""
    if isinstance(structure, (dict, list, tuple)):
        for key, part in structure.items() if isinstance(structure, dict) else enumerate(structure):
            yield from _names(part, f"{path}[{key!r}]")
    else:
        yield from (f"{path}{list(index) or ''}" for index in np.ndindex(structure.shape))
