"""Quasi-Newton steps on the sphere itself: the shares are y², for a point y at distance 1.

There are no angles, so no share comes before another. Time and memory per step are O(n).
"""

from collections.abc import Iterator
from math import sqrt
from typing import NamedTuple

import numpy as np

from ..checks import Floats
from .lbfgs import InverseHessian
from .loss import Loss, Point
from .sensitivity import stiffness

SMALLEST_Y = 1e-30  # a coordinate at exactly 0 would have no gradient, and could never grow


class OnSphere(NamedTuple):
    y: Floats
    gradient: Floats  # with respect to y
    point: Point


class SphereSteps:
    def __init__(self, loss: Loss, start: Point) -> None:
        n = len(start.shares)
        self.loss, self.stiff, self.y = loss, stiffness(loss, start), np.ones(n)
        self.inverse_hessian = InverseHessian(n, capacity=min(max(50_000 // n, 8), 100))
        self.curvature = np.full(n, start.gap)
        self.turn = 100 + min(n, 1000)  # the most steps before Newton's method has a turn

    def steps(self, start: Point) -> Iterator[Point]:
        """Ever better points, until none can be found. A second run uses what the first learnt."""
        y, memory = np.copysign(np.sqrt(start.shares), self.y), self.inverse_hessian
        here, power, steps = _evaluate(self.loss, y), 0, 0
        while here.point.is_finite:
            # The second derivative with respect to y has two terms: the loss curves, as does y².
            diagonal = 4 * self.curvature * here.point.shares + 2 * np.abs(here.point.slopes)
            there = _line_search(self.loss, here, -memory.times(here.gradient, diagonal))
            if there is not None:
                memory.remember(there.y - here.y, there.gradient - here.gradient)
                powers = (0, 1, 2) if steps < 4 or steps % 4 == 0 else (power,)  # it seldom changes
                self.curvature, power = _estimate_curvature(
                    here.point, there.point, self.curvature, self.stiff, powers
                )
                here, self.y, steps = there, there.y, steps + 1
                yield here.point
            elif memory.count:
                memory.forget()
            else:
                return


def _evaluate(loss: Loss, y: Floats) -> OnSphere:
    y = np.copysign(np.maximum(np.abs(y) / sqrt(y @ y), SMALLEST_Y), y)
    point = loss.at(y * y)
    return OnSphere(y, 2 * y * point.slopes, point)


def _line_search(loss: Loss, here: OnSphere, direction: Floats) -> OnSphere | None:
    """Lengthen the step while the ground stays steep, and shorten it while it overshoots."""
    first_slope = float(direction @ here.gradient)
    if not first_slope < 0:
        return None
    length, found, overshot = 1 / max(1, sqrt(direction @ direction)), None, False
    for _ in range(30):
        there = _evaluate(loss, here.y + length * direction)
        slope = float(direction @ there.gradient)
        fall = loss.fall(here.point, there.point)
        if there.point.is_finite and fall > -1e-4 * length * first_slope:
            found = there
            if overshot or slope > 0.9 * first_slope:
                break
            length *= 4
        elif found is not None:
            break
        else:
            overshot = True
            length *= min(0.5, max(0.1, first_slope / (first_slope - slope))) if slope > 0 else 0.3
    return found


def _estimate_curvature(
    old: Point, new: Point, curvature: Floats, stiff: Floats, powers: tuple[int, ...]
) -> tuple[Floats, int]:
    """The second derivative with respect to each share, modelled as a constant over shareᵖ, and p.

    p is 0 for least squares, 1 for an entropy and 2 for a logarithm. The last step tells which.
    """
    step, change = new.shares - old.shares, new.slopes - old.slopes
    product = step @ change
    if not product > 0:
        return curvature, powers[0]
    change /= product  # keeps its square from overflowing
    middle = (old.shares + new.shares) / 2
    free = middle / (middle + np.abs(new.slopes) / (2 * curvature))  # near 0 for a share held at 0
    fits = []
    for power in powers:
        scale = (middle**power if power else 1) / stiff
        weight = scale * free
        variance = weight @ (change - weight @ change / weight.sum()) ** 2
        fits.append((variance * (step @ (step / scale)), variance, power))
    _, variance, power = min(fits)
    if not variance > 0:
        return curvature, power
    return stiff * (variance * product) / (new.shares**power if power else 1), power
