"""Gauss–Newton steps inside a trust region: the method of Levenberg and Marquardt.

Lesson 10's step trusts a straight-line picture of the model at any distance. Here a step may
be no longer than a radius, which grows while the picture holds and shrinks when it does not.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..autodiff import jacobian
from ..checks import EPSILON, Floats


class Descent(NamedTuple):
    parameters: Floats
    residuals: Floats
    triangle: Floats  # R, where the Jacobian is QR: all that the error bars need of it
    failure: str  # why it did not settle, or "" if it did


@np.errstate(all="ignore")  # a trial step may overflow, and is then turned down
def descend(
    model: Callable[[Floats], Floats],
    y: Floats,
    start: Floats,
    most_steps: int = 1000,
    tolerance: float = 1e-15,
) -> Descent:
    """Lower the sum of the squares of y − model(parameters), with one Jacobian for each step.

    It has settled when a step could take off no more than the share `tolerance`.
    """
    parameters, residuals = start, y - model(start)
    units, radius = np.zeros(len(start)), 0.0
    rounding = (4 * EPSILON) ** 2 * (y @ y)  # the squared error that a perfect fit still has

    def outcome(failure: str = "") -> Descent:
        return Descent(parameters, residuals, triangle, failure)

    for _ in range(most_steps):
        slopes, error = jacobian(model)(parameters), residuals @ residuals
        # J = QR turns the m equations Jδ ≈ r into one for each parameter, with the same solution.
        reduced = np.asarray(np.linalg.qr(np.vstack([slopes.T, residuals]).T, mode="r"))
        triangle, target = reduced[: len(start), :-1], reduced[: len(start), -1]
        effects = np.linalg.norm(triangle, axis=0)
        if not np.isfinite(effects).all():
            return outcome("the model's derivatives are not finite there")
        # Measure each parameter by the most that it has moved the model, so its unit is no matter.
        units = np.maximum(units, effects)
        scale = np.where(units > 0, units, 1)
        left, singular, right = np.linalg.svd(triangle / scale)
        usable = singular > 1e-14 * singular[0]
        singular, right, wanted = singular[usable], right[usable], (target @ left)[usable]

        gain = wanted @ wanted  # what a full Gauss–Newton step promises to take off the error
        full_step = (wanted / singular) @ right / scale
        settled = gain <= tolerance * error + rounding or all(
            abs(full_step) <= 1e-9 * abs(parameters)
        )
        if not radius:  # at first, trust a change as large as the start, unless that is near 0
            size = float(np.linalg.norm(units * parameters))
            radius = size if size**2 > 1e-8 * gain else np.inf
        while not settled:
            step = _step_within(radius, singular, wanted)
            promised = (singular * step) @ (2 * wanted - singular * step)
            if not promised > EPSILON * error:
                # Rounding or a kink hides the rest. It is harmless within one standard error.
                if gain > error / len(y) + 1e6 * rounding:
                    return outcome("no step lowers the error, though the derivatives promise one")
                settled = True
                break
            trial = parameters + step @ right / scale
            missed = _residuals(model, y, trial)
            achieved = (error - missed @ missed) / promised
            if not achieved > 0.25:
                radius = float(np.linalg.norm(step)) / 2
            elif achieved > 0.75:
                radius = max(radius, 2 * float(np.linalg.norm(step)))
            if achieved > 1e-4:
                parameters, residuals = trial, missed
                break
        if settled:
            idle = np.flatnonzero(effects <= EPSILON * units)  # level ground, but no valley
            return outcome(f"p[{idle[0]}] has no effect on the model there" if idle.size else "")
    return outcome(f"it was still moving after {most_steps} steps")


def _residuals(model: Callable[[Floats], Floats], y: Floats, trial: Floats) -> Floats:
    try:
        return y - model(trial)
    except (ArithmeticError, np.linalg.LinAlgError):  # Python's floats raise where NumPy's give inf
        return np.full(len(y), np.inf)


def _step_within(radius: float, singular: Floats, wanted: Floats) -> Floats:
    """The best step of about this length at most, along the Jacobian's singular directions.

    Damping shortens the step. Newton's method on 1/length finds how much is needed.
    """
    damping = 0.0
    while True:
        step = singular * wanted / (singular**2 + damping)
        length = np.linalg.norm(step)
        if not length > 1.1 * radius:
            return step
        damping += (length / radius - 1) / np.sum((step / length) ** 2 / (singular**2 + damping))
