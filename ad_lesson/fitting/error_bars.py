"""The covariance of a fit's parameters, for the kind of noise that it leaves: lesson 10."""

import numpy as np

from ..checks import Floats
from .noise import CHANCE, changes_size, is_correlated, neighbour_correlation
from .trust_region import SINGULAR, SMALL, Descent

FEWEST_SPARE = 25  # with fewer samples to spare, residuals cannot show what kind of noise they are
BLOCKS = 16  # that the jackknife leaves out in turn
KEPT = 0.01  # the weight that a block keeps when it is left out, so that the fit stays possible
MOST_ALIKE = 0.9  # the highest correlation between blocks that is allowed for


def covariance(fit: Descent, fitted: Floats, has_sigma: bool) -> tuple[Floats, str]:
    """The covariance of the parameters, and a sentence on what it assumes."""
    spare = len(fit.residuals) - len(fit.parameters)
    spread, is_free = _spread(fit.triangle)
    variance = fit.error / max(spare, 1)
    believes_sigma = has_sigma and not _is_clearly_over_one(variance, spare)
    if believes_sigma:
        variance = 1
        noise = "of size sigma"
    elif has_sigma:
        noise = f"{variance**0.5:.1f} times sigma"
    else:
        noise = "of one size.\nIf its size varies, as for counts, give sigma"
    assumption = f"The error bars assume the right model, and independent noise {noise}."

    if spare >= FEWEST_SPARE and (pattern := _pattern(fit, fitted, believes_sigma)):
        moves = _jackknife(np.transpose(fit.columns) @ spread, fit.residuals)
        sizes, directions = np.linalg.eigh(moves.T @ moves)
        spread = spread @ directions
        variance = np.maximum(sizes, variance)  # never narrower than the usual errors
        assumption = f"The error bars assume the right model. They allow for {pattern}."
        if has_sigma and not believes_sigma:
            assumption += f"\nThe residuals are {noise}, so check the model and the start."

    if spare == 0 and not has_sigma:  # a fit through every sample hides the noise
        is_free[:] = True
    if is_free.any():
        assumption = "± inf: the data cannot fix so many parameters. Use fewer, or measure more."
    matrix = (spread * variance) @ spread.T
    return matrix + np.diag(np.where(is_free, np.inf, 0)), assumption


def _spread(triangle: Floats) -> tuple[Floats, np.ndarray]:
    """S, where noise of size 1 gives the covariance SSᵀ. And which parameters are left free."""
    units = np.linalg.norm(triangle, axis=0) + np.finfo(float).tiny
    _, strengths, directions = np.linalg.svd(np.nan_to_num(triangle / units))
    is_fixed = strengths > SINGULAR
    spread = (directions[is_fixed] / units).T / strengths[is_fixed]
    is_free = np.linalg.norm(directions[~is_fixed], axis=0) > SMALL
    return spread, is_free


def _is_clearly_over_one(variance: float, spare: int) -> bool:
    """The chi-square test. A size that is measured on n samples is off by about 1/√(2n)."""
    return spare > 0 and np.sqrt(variance) > 1 + CHANCE / np.sqrt(2 * spare)


def _pattern(fit: Descent, fitted: Floats, believes_sigma: bool) -> str:
    """How the residuals differ from independent noise of one size, or "" if they do not."""
    if fit.error <= SINGULAR**2 * (fitted @ fitted):  # they are only rounding
        return ""
    if is_correlated(fit.residuals, len(fit.parameters)):
        return f"correlated residuals ({neighbour_correlation(fit.residuals):.2f})"
    if not believes_sigma and changes_size(fit.residuals, fitted):
        return "noise that varies with the fitted value"
    return ""


def _jackknife(basis: Floats, residuals: Floats) -> Floats:
    """How the fit moves when each block is left out. `basis` is J, with orthonormal columns."""
    samples, count = basis.shape
    # Blocks have equal leverage, not equal length, so that no one block holds all of a narrow peak.
    leverage = np.cumsum(np.sum(basis**2, axis=1)) / count
    cuts = np.unique(np.searchsorted(leverage, np.arange(1, BLOCKS) / BLOCKS) + 1)
    moves = []
    for rows, misses in zip(np.split(basis, cuts), np.split(residuals, cuts)):
        without_block = (1 + KEPT) * np.eye(count) - rows.T @ rows
        moves.append(np.linalg.solve(without_block, rows.T @ misses))

    # Short blocks resemble their neighbours, so together they move the fit further.
    hidden = 2 * (count + 1) / samples  # the fit has soaked up some of the correlation
    correlation = np.clip(neighbour_correlation(residuals) + hidden, 0, 1)
    length = 1 / np.mean(1 / np.diff(cuts, prepend=0))  # a mean in which short blocks count most
    alike = min(correlation**length, MOST_ALIKE)
    return np.array(moves) * np.sqrt((1 + alike) / (1 - alike))
