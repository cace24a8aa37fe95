"""Something always fits best, even in noise. These tests ask whether it is an oscillation."""

import numpy as np

from ..checks import Floats
from .first_guess import envelope
from .gauss_newton import Descent

NO_OSCILLATION = (
    "No oscillation stands out from the noise. Plot y against t, check that they are the right "
    "columns, and cut the record to the part that swings freely."
)


def neighbour_correlation(values: Floats) -> float:
    return float(values[1:] @ values[:-1] / (values @ values)) if values.any() else 0.0


def check_believable(fit: Descent, omega_error: float, t: Floats, y: Floats) -> None:
    """t runs from 0 to 1, and y has the mean 0."""
    _, a, omega, _, _ = np.abs(fit.parameters)
    left = float(fit.residuals @ fit.residuals)
    explained = y @ y - left
    cycles = omega / (2 * np.pi) * min(1, 5 / a)  # before the envelope falls below 1%
    stands_out = _beats_chance(left / float(y @ y), len(y)) and np.max(y**2) < 0.7 * explained
    if stands_out and neighbour_correlation(fit.residuals) > 3 / np.sqrt(len(y) + 10):
        # Noise that drifts looks like a slow wave, so the fit must beat that kind of noise too.
        beats_drift = _beats_chance(_surprise(fit.residuals) / _surprise(y), len(y))
        stands_out = (cycles > 4 or beats_drift) and explained > 40 * _nearby_noise(fit, t)
    if not stands_out:
        raise ValueError(NO_OSCILLATION)
    # A step or a hump can pass for a cycle or so, but never as a close fit.
    if cycles < (0.9 if left < explained / 30 else 1.5) or not omega_error < omega / 5:
        raise ValueError(
            "The data show too few clear cycles to fix a period. "
            "Record for longer, or sample more often."
        )
    if not fit.converged:
        raise ValueError("The fit did not settle. Cut the record to the part that swings freely.")


def _beats_chance(share_left: float, n: int) -> bool:
    """With some 100·n shapes to choose from, noise would fit so well once in 1,000 tries."""
    return bool(share_left ** ((n - 5) / 2) * 100 * n < 1e-3)


def _surprise(values: Floats) -> float:
    """What remains when each value is predicted from the one before it."""
    rest = values[1:] - neighbour_correlation(values) * values[:-1]
    return float(rest @ rest)


def _nearby_noise(fit: Descent, t: Floats) -> float:
    """How much of the residuals a wave at a neighbouring frequency explains, on average."""
    a, omega = fit.parameters[1], abs(fit.parameters[2])
    weights = envelope(t, a)
    others = omega + max(2 * np.pi, 2 * abs(a)) * np.r_[-6:0, 1:7]
    sums = [(weights * fit.residuals) @ np.exp(1j * other * t) for other in others[others > 3]]
    return float(2 * np.mean(np.abs(sums) ** 2) / (weights @ weights))
