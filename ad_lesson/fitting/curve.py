"""Fit any model to measurements, from a first guess: lesson 10."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..checks import Floats, Question, finite_array, finite_vector, without_traceback
from .error_bars import covariance
from .printing import plus_minus
from .trust_region import SMALL, descend
from .valleys import meant_fit

Model = Callable[[Floats, Any], Any]  # model(p, x), where x is whatever the model can use
USAGE = (
    "Check that the model takes (p, x) in that order, not SciPy's, and returns its values. "
    "Use NumPy's functions, write a power with **, and give each p[j] a start."
)


@dataclass(repr=False, eq=False)
class CurveFit:
    model: Model
    parameters: Floats
    standard_errors: Floats
    covariance: Floats
    residuals: Floats  # y less the fit
    rms: float
    assumption: str  # what the error bars rest on
    note: str  # that the fit comes from another start, or ""

    def predict(self, x: object) -> Floats:
        values = self.model(self.parameters.copy(), _as_input(x))
        return np.asarray(values)[()]  # one x gives a number, and not an array

    def __repr__(self) -> str:
        lines = [self.note] if self.note else []
        for j, error in enumerate(self.standard_errors):
            lines.append(f"p[{j}] = {plus_minus(self.parameters[j], error)}")
        lines.append(f"RMS residual: {self.rms:.3g}")
        lines.append(self.assumption)
        return "\n".join(lines)


@np.errstate(all="ignore")  # a careless start may overflow
def fit_curve(
    model: Model, x: object, y: ArrayLike, start: ArrayLike, sigma: ArrayLike | None = None
) -> CurveFit:
    """The parameters p, found from `start`, that bring model(p, x) nearest to y in least squares.

    `sigma` is each y's standard deviation, if known. Raises ValueError if the fit does not settle,
    or if it is unclear which of two fits is meant.

    >>> fit = fit_curve(lambda p, x: p[0] * np.exp(p[1] * x), [0, 1, 2], [3, 6, 12], [1, 1])
    >>> print(f"{fit.predict(3):.1f}")
    24.0
    """
    x = _as_input(x)
    y, start, noise = _checked(y, start, 1 if sigma is None else sigma)
    _check_model(model, _as_input(x), y, start)

    def weighted(values: Any) -> Floats:
        return np.ravel(values if sigma is None else values / noise)

    def curve(p: Floats, x: Any = x) -> Floats:
        try:
            values = model(p.copy(), _as_input(x))  # copies, which the model may change
        except (ArithmeticError, np.linalg.LinAlgError):  # as bad as an overflow to inf
            values = np.full(y.shape, np.inf)
        return weighted(np.stack(values) if isinstance(values, list | tuple) else values)

    best, note = meant_fit(curve, x, weighted(y), start, flat=weighted(np.ones(y.shape)))
    residuals = best.residuals.reshape(y.shape) * noise
    matrix, assumption = covariance(best, np.ravel(y - residuals), has_sigma=sigma is not None)
    return CurveFit(
        model=model,
        parameters=best.parameters,
        standard_errors=np.sqrt(np.diag(matrix)),
        covariance=matrix,
        residuals=residuals,
        rms=float(np.sqrt(np.mean(residuals**2))),
        assumption=assumption,
        note=note,
    )


def _checked(y: ArrayLike, start: ArrayLike, sigma: ArrayLike) -> tuple[Floats, Floats, Floats]:
    with without_traceback():
        y = finite_array(y, "y")
        start = finite_vector(start, "start").copy()
        sigma = finite_array(sigma, "sigma")
    if sigma.shape not in [(), y.shape] or not sigma.min() > 0:
        raise Question("sigma must be one number above 0, or one such number for each y.")
    if y.size < start.size:
        raise Question(f"{y.size} values of y cannot fix {start.size} parameters. Measure more.")
    return y, start, sigma


def _check_model(model: Callable[..., Any], x: object, y: Floats, start: Floats) -> None:
    try:
        shape = np.shape(model(start.copy(), x))
    except (TypeError, IndexError, ValueError) as error:
        raise Question(f"model(start, x) failed: {error}. {USAGE}") from error
    if shape != y.shape and isinstance(x, np.ndarray) and shape == x.shape:
        raise Question(
            f"x and the model have shape {shape}, but y has shape {y.shape}. Give one y for each "
            'x, and take a column of a table as table["name"].'
        )
    if shape != y.shape:
        raise Question(f"model(start, x) has shape {shape}, not one value for each y. {USAGE}")
    if _fits_better_swapped(model, x, y, start):
        raise Question(f"The model fits better with its two arguments swapped. {USAGE}")


def _fits_better_swapped(model: Callable[..., Any], x: object, y: Floats, start: Floats) -> bool:
    """One bare parameter, as in x / tau, suits both orders, so only a fit can tell them apart."""
    with suppress(Exception):
        model(start.item(), x)  # any other model fails here, at no cost
        as_given = descend(lambda p: model(p, x), y, start)
        swapped = descend(lambda p: model(x, p), y, start)
        return as_given.error > swapped.error + SMALL * np.sum(y**2)
    return False


def _as_input(x: object) -> object:
    """Lists and pandas columns of numbers become new arrays of floats. The rest passes through."""
    if isinstance(x, tuple) or hasattr(x, "columns"):
        return x
    with suppress(ValueError):  # rows of different lengths
        array = np.asarray(x)
        if array.dtype.kind in "iuf" and array.ndim > 0:
            return array.astype(float)
    return x
