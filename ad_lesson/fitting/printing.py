"""Write a number with only the digits that its error supports."""

import numpy as np

LONGEST = 4  # a larger power of ten is written out, as in × 10^8
ROUNDING = 1e-13  # an error below this share of the value is only rounding


def power_of_ten(value: float) -> int:
    return int(np.floor(np.log10(value)))


def rounded(value: float, error: float) -> str:
    """The value, down to the second digit of its error."""
    if not 0 < error < np.inf:
        return f"{value:.6g}"
    places = 1 - power_of_ten(error)
    return f"{round(value, places):z.{max(places, 0)}f}"


def plus_minus(value: float, error: float) -> str:
    """As in a lab report: 0.001234 ± 0.000077, or (6.626 ± 0.012) × 10^-34."""
    size = max(abs(value), error) if error < np.inf else abs(value)
    power = power_of_ten(size or 1)
    if abs(power) > LONGEST:
        unit = 10.0**power
        return f"({plus_minus(value / unit, error / unit)}) × 10^{power}"
    if not error > ROUNDING * abs(value):
        error = 0
    return f"{rounded(value, error)} ± {rounded(error, error)}"


def significant(value: float, digits: int) -> float:
    """Rounded to so many significant digits, for a user to copy."""
    return float(f"{value:.{digits}g}")
