"""Gauss–Newton steps inside a trust region: the method of Levenberg and Marquardt.

A step may be no longer than a radius, which grows only while the model acts like a straight line.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.linalg import norm

from ..autodiff.derivatives import value_and_jacobian
from ..checks import EPSILON, Floats

Curve = Callable[..., Floats]  # from the parameters to a value for each sample

TAKEN = 1e-4  # a step that achieves this share of its promise is taken
POOR = 0.25  # with less than this share, the radius shrinks
GOOD = 0.75  # with more, it grows
SMALL = EPSILON**0.5  # a relative change that leaves half of the digits alone
ENOUGH = 1e-7  # a relative change that leaves six digits alone
SINGULAR = 1e-13  # a direction with this share of the strongest one's effect counts as having none
LAG = 1e6  # how far a parameter's unit may lag behind its fading effect
PILED_UP = 1e6  # how far squared rounding errors may pile up in a model
RUNAWAY = 10  # a last step of this many times a parameter's size shows that nothing holds it
ROWS = 4096  # QR is quickest on pieces that fit in the processor's cache


class Descent(NamedTuple):
    parameters: Floats
    residuals: Floats
    error: float  # the sum of their squares
    columns: list[Floats]  # of the Jacobian
    triangle: Floats  # R, where the Jacobian is QR
    failure: str  # why it did not settle, or "" if it did
    is_firm: bool  # it settled, and the data fix every parameter


@np.errstate(all="ignore")  # a trial step may overflow, and is then turned down
def descend(
    model: Curve, y: Floats, start: Floats, most_steps: int = 1000, tolerance: float = 1e-15
) -> Descent:
    """Lower the squared error of y − model(p), until a step promises under `tolerance` of it."""
    walk = _Walk(model, y, start)
    for _ in range(most_steps):
        if not walk.look_around():
            worst = np.argmax(walk.residuals**2)
            return walk.outcome(f"the model is not finite at or near y[{worst}]")
        if walk.promise <= tolerance * walk.error + walk.rounding or not walk.step():
            return walk.outcome(walk.why_unsettled())
    return walk.outcome(f"it was still moving after {most_steps} steps")


class _Walk:
    """Where a descent stands, and what it has learned of the ground."""

    def __init__(self, model: Curve, y: Floats, start: Floats) -> None:
        self.model = model
        self.y = y
        self.parameters = start
        self.residuals = y - model(start)
        self.rounding = (4 * EPSILON) ** 2 * (y @ y)  # the error that a perfect fit still has
        self.units = np.zeros(len(start))
        self.radius = 0.0  # until the first step
        self.most_directions = 0
        self.last_promise = 0.0

    def look_around(self) -> bool:
        """Find the directions in which the parameters move the model. False if it is not finite."""
        self.error = self.residuals @ self.residuals
        self.columns = jacobian_columns(self.model, self.parameters)
        self.triangle, target = _fewer_equations(self.columns, self.residuals)
        self.effects = norm(self.triangle, axis=0)
        if not np.isfinite(self.error + self.effects.sum()):
            return False
        # Measure each parameter by the most that it has moved the model, so its unit is no matter.
        self.units = np.minimum(np.maximum(self.units, self.effects), LAG * self.effects)
        scale = np.where(self.units > 0, self.units, 1)
        left, strengths, right = np.linalg.svd(self.triangle / scale)
        rank = int(np.count_nonzero(strengths > SINGULAR * strengths[0]))
        self.most_directions = max(self.most_directions, rank)
        self.directions = right[:rank] / scale
        self.strengths = strengths[:rank]  # how far the model moves, for a step of 1 in each
        self.wanted = (target @ left)[:rank]  # how far the residuals would like it to move
        self.promise = self.wanted @ self.wanted  # what a full step should take off the error
        return True

    def step(self) -> bool:
        """Shorten the step until it lowers the error. False if no later step is worth taking."""
        self.radius = self.radius or self._first_radius()
        while True:
            step = _step_within(self.radius, self.strengths, self.wanted)
            move = self.strengths * step
            promised = move @ (2 * self.wanted - move)
            if not promised > EPSILON * self.error:  # rounding would hide what it achieves
                return False
            change = step @ self.directions
            residuals = self.y - self.model(self.parameters + change)
            achieved = (self.error - residuals @ residuals) / promised
            if not achieved > POOR:
                self.radius = float(norm(step)) / 2
            elif achieved > GOOD:
                self.radius = max(self.radius, 2 * float(norm(step)))
            if achieved > TAKEN:
                break
        self.parameters = self.parameters + change
        self.residuals = residuals
        # Near the bottom, each change is a steady share of the one before.
        next_change = abs(change) * np.sqrt(self.promise / self.last_promise)
        self.last_promise = self.promise
        if self.promise > SMALL * self.error:
            return True
        return not all(next_change < ENOUGH * abs(self.parameters))

    def _first_radius(self) -> float:
        """Trust a change as large as the start itself, unless that is near 0."""
        size = float(norm(self.units * self.parameters))
        return size if size**2 > SMALL * self.promise else np.inf

    def why_unsettled(self) -> str:
        """Once it has stopped: why this is not the bottom of a valley, or "" if it is."""
        if not self.effects.all():
            return f"p[{np.argmin(self.effects)}] has no effect on the model"
        is_stuck = self.promise > SMALL * self.error + PILED_UP * self.rounding
        full_step = (self.wanted / self.strengths) @ self.directions
        runs_away = is_stuck and any(abs(full_step) > RUNAWAY * abs(self.parameters))
        if runs_away or len(self.directions) < self.most_directions:
            return "the data cannot fix every parameter"
        if is_stuck and self.promise > self.error / len(self.y):  # less is within a standard error
            return "no step lowers the error, though the derivatives promise one"
        return ""

    def outcome(self, failure: str) -> Descent:
        error = float(np.fmin(self.residuals @ self.residuals, np.inf))  # NaN counts as infinite
        is_firm = not failure and len(self.directions) == len(self.parameters)
        return Descent(
            self.parameters, self.residuals, error, self.columns, self.triangle, failure, is_firm
        )


def jacobian_columns(model: Curve, parameters: Floats) -> list[Floats]:
    """Where the chain rule meets 0·∞, as for √(x/p) at x = 0, a nudge decides."""
    values, columns = value_and_jacobian(model, parameters)
    for j, column in enumerate(columns):
        if not column @ column < np.inf:
            nudge = np.zeros(len(parameters))
            nudge[j] = SMALL * (parameters[j] or 1)
            secants = (model(parameters + nudge) - values) / nudge[j]
            columns[j] = np.where(np.isfinite(column), column, secants)
    return columns


def _fewer_equations(columns: list[Floats], residuals: Floats) -> tuple[Floats, Floats]:
    """J = QR turns the equations Jδ ≈ r into one for each parameter, with the same solution."""
    rows = np.array([*columns, residuals]).T
    if cuts := range(ROWS, len(rows), ROWS):
        rows = np.vstack([np.linalg.qr(part, "r") for part in np.split(rows, cuts)])
    reduced: Any = np.linalg.qr(rows, "r")[: len(columns)]
    return reduced[:, :-1], reduced[:, -1]


def _step_within(radius: float, strengths: Floats, wanted: Floats) -> Floats:
    """The best step of about this length at most. Newton's method on 1/length finds its damping."""
    damping = 0.0
    while True:
        stiffness = strengths**2 + damping
        step = strengths * wanted / stiffness
        length = norm(step)
        if not length > 1.1 * radius:
            return step
        damping += (length / radius - 1) / np.sum((step / length) ** 2 / stiffness)
