"""Two simulated pendulums: a phone's record of one, and the equation of another."""

from pathlib import Path

import numpy as np

from ...checks import Floats

SIMULATED_SWING = Path(__file__).with_name("simulated_swing.csv")


def pendulum(t: Floats, degrees: float) -> Floats:
    """The angle in degrees of a simulated pendulum, 1 m long, let go from rest at t = 0.

    It solves θ″ = −9.81·sin θ − 0.2·θ′ with Runge–Kutta steps, so t must be finely spaced.
    """

    def rates(state: complex) -> complex:  # one complex number holds the angle and its speed
        return complex(state.imag, -9.81 * np.sin(state.real) - 0.2 * state.imag)

    state = complex(np.radians(degrees))
    angles = []
    for h in np.diff(t, prepend=0).tolist():
        k1 = rates(state)
        k2 = rates(state + h / 2 * k1)
        k3 = rates(state + h / 2 * k2)
        k4 = rates(state + h * k3)
        state += h / 6 * (k1 + 2 * k2 + 2 * k3 + k4)
        angles.append(state.real)
    return np.degrees(angles)
