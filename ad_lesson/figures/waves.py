"""What the figures of the damped oscillation share."""

import numpy as np

from .controls import slider

SMOOTH_TIMES = np.linspace(0, 5, 250)  # enough to show as a curve
ROUNDING = 1e-13  # a smaller error comes from rounding alone


def wave_sliders(c: float, a: float, omega: float, gamma: float) -> dict[str, object]:
    return {
        "c": slider("amplitude c", c, 0.5, 6, 0.1),
        "a": slider("growth rate a", a, -1.5, 0, 0.02),
        "omega": slider("frequency ω", omega, 0.5, 5, 0.02),
        "gamma": slider("phase γ", gamma, -3.2, 3.2, 0.05),
    }


def rounded_error(error: float) -> str:
    """The digits of a rounding error differ from one computer to the next, so give its bound."""
    return f"below {ROUNDING:.0e}" if error < ROUNDING else f"{error:.1e}"
