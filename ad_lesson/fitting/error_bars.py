"""Standard errors, and the test of whether the noise is independent: lesson 10."""

import numpy as np

from ..checks import Floats


def standard_errors(triangle: Floats, residuals: Floats) -> Floats:
    """For independent noise. Infinite for a parameter that the data leave free."""
    samples, count = len(residuals), len(triangle)
    units = np.linalg.norm(triangle, axis=0)
    # With no sample to spare, the fit passes through them all, and hides the noise.
    if samples == count or not (np.isfinite(units) & (units > 0)).all():
        return np.full(count, np.inf)
    _, singular, directions = np.linalg.svd(triangle / units)
    fixed = singular > 1e-13
    spreads = np.linalg.norm(directions[fixed].T / singular[fixed], axis=1) / units
    is_free = np.linalg.norm(directions[~fixed], axis=0) > 1e-6
    return np.where(is_free, np.inf, spreads * np.sqrt(residuals @ residuals / (samples - count)))


def neighbour_correlation(values: Floats) -> float:
    return float(values[1:] @ values[:-1] / (values @ values)) if values.any() else 0.0


def correlation_limit(samples: int) -> float:
    """Independent noise nearly always has a neighbour correlation nearer to 0 than this."""
    return float(3 / np.sqrt(samples))


def rounded(value: float, error: float) -> str:
    """The value, down to the second digit of its error."""
    if not (value and 0 < error < np.inf):
        return f"{value:.6g}"
    digits = 2 + np.floor(np.log10(abs(value))) - np.floor(np.log10(error))
    return f"{value:#.{int(np.clip(digits, 1, 12))}g}".rstrip(".")
