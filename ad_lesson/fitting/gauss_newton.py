"""Least squares for a nonlinear model, by damped Gauss–Newton steps: lesson 10."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..autodiff import jacobian
from ..checks import Floats

MOST_STEPS = 100


class Descent(NamedTuple):
    parameters: Floats
    residuals: Floats
    normal: Floats  # JᵀJ
    converged: bool


def gauss_newton(model: Callable[[Any], Any], y: Floats, parameters: Floats) -> Descent:
    """Damping (Levenberg and Marquardt's) shortens a step until it lowers the squared error."""
    residuals, damping = y - model(parameters), 1e-8
    for _ in range(MOST_STEPS):
        slopes = jacobian(model)(parameters)
        normal, pull = slopes.T @ slopes, residuals @ slopes
        units = np.sqrt(normal.diagonal())
        if not np.isfinite(normal / units / units[:, None]).all():
            break
        error = residuals @ residuals
        while True:
            damped = normal / units / units[:, None] + damping * np.eye(len(units))
            step = np.linalg.solve(damped, pull / units) / units
            if step @ pull <= 1e-10 * error / len(y) + 1e-14 * error + 1e-28 * len(y):
                return Descent(parameters, residuals, normal, True)  # nothing is left to gain
            trial = y - model(parameters + step)
            if trial @ trial < error:
                parameters, residuals, damping = parameters + step, trial, max(damping / 10, 1e-14)
                break
            damping = max(10 * damping, 1e-4)
    return Descent(parameters, residuals, normal, False)
