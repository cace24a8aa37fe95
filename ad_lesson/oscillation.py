"""The damped oscillation y = c·exp(at)·sin(ωt + γ): lessons 03 and 04."""

import numpy as np

from .autodiff import as_operand
from .autodiff.dispatch import Value  # a number or an array, which may carry a derivative
from .tuples import Pair, add, exp, mul, sin


def position(
    t: Value, c: Value = 5.0, a: Value = -0.4, omega: Value = 3.0, gamma: Value = 1.0
) -> Value:
    t, c, a, omega, gamma = map(as_operand, (t, c, a, omega, gamma))
    return c * np.exp(a * t) * np.sin(omega * t + gamma)


def velocity(
    t: Value, c: Value = 5.0, a: Value = -0.4, omega: Value = 3.0, gamma: Value = 1.0
) -> Value:
    """dy/dt, worked out by hand: the answer that automatic differentiation must match."""
    t, c, a, omega, gamma = map(as_operand, (t, c, a, omega, gamma))
    phase = omega * t + gamma
    return c * np.exp(a * t) * (a * np.sin(phase) + omega * np.cos(phase))


def from_pairs(T: Pair, C: Pair, A: Pair, OMEGA: Pair, GAMMA: Pair) -> Pair:
    """y, and its derivative with respect to whichever of the five pairs is the variable."""
    envelope = mul(C, exp(mul(A, T)))
    wave = sin(add(mul(OMEGA, T), GAMMA))
    return mul(envelope, wave)
