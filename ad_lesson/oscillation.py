"""The damped oscillation y = c·exp(at)·sin(ωt + γ): lessons 03 and 04."""

from typing import Any

import numpy as np

from .autodiff import as_operand
from .tuples import Pair, add, exp, mul, sin


def position(t: Any, c: Any = 5.0, a: Any = -0.4, omega: Any = 3.0, gamma: Any = 1.0) -> Any:
    t = as_operand(t)
    return c * np.exp(a * t) * np.sin(omega * t + gamma)


def velocity(t: Any, c: Any = 5.0, a: Any = -0.4, omega: Any = 3.0, gamma: Any = 1.0) -> Any:
    """dy/dt, worked out by hand: the answer that automatic differentiation must match."""
    t = as_operand(t)
    phase = omega * t + gamma
    return c * np.exp(a * t) * (a * np.sin(phase) + omega * np.cos(phase))


def from_pairs(T: Pair, C: Pair, A: Pair, OMEGA: Pair, GAMMA: Pair) -> Pair:
    """y, and its derivative with respect to whichever of the five pairs is the variable."""
    envelope = mul(C, exp(mul(A, T)))
    wave = sin(add(mul(OMEGA, T), GAMMA))
    return mul(envelope, wave)
