"""Fit any model to measurements, from a first guess: lesson 10."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..checks import Floats, finite_array, finite_vector
from .error_bars import correlation_limit, neighbour_correlation, rounded, standard_errors
from .trust_region import descend

Model = Callable[[Floats, Any], Any]  # model(p, x), where x is whatever the model can use


@dataclass(repr=False, eq=False)
class CurveFit:
    model: Model
    parameters: Floats
    standard_errors: Floats  # for independent noise of one size, and a right model
    residuals: Floats  # y less the fit

    @property
    def rms(self) -> float:
        return float(np.sqrt(np.mean(self.residuals**2)))

    def predict(self, x: object) -> Floats:
        return np.asarray(self.model(self.parameters.copy(), _as_input(x)))[()]

    def __repr__(self) -> str:
        lines = [
            f"p[{j}] {rounded(value, error):>14} ± {error:#.2g}"
            for j, (value, error) in enumerate(zip(self.parameters, self.standard_errors))
        ]
        lines.append(f"RMS residual: {self.rms:.3g}")
        correlation = neighbour_correlation(self.residuals.ravel(order="F"))
        if correlation > correlation_limit(self.residuals.size):
            lines.append(
                f"Neighbouring residuals are correlated ({correlation:.2f}), "
                "so the real errors may be much larger."
            )
        return "\n".join(lines)


def fit_curve(model: Model, x: object, y: ArrayLike, start: ArrayLike) -> CurveFit:
    """The parameters p, found from `start`, that bring model(p, x) nearest to y in least squares.

    Write the model with NumPy; it may contain loops. Raises ValueError if the fit does not settle.

    >>> fit = fit_curve(lambda p, x: p[0] * np.exp(p[1] * x), [0, 1, 2], [3, 6, 12], [1, 1])
    >>> print(f"{fit.predict(3):.1f}")
    24.0
    """
    if not callable(model):
        raise TypeError(
            "model must be a function, model(p, x). Write fit_curve(model, x, y, start)."
        )
    x, y, start = _as_input(x), finite_array(y, "y"), finite_vector(start, "start").copy()
    if y.size < start.size:
        raise ValueError(
            f"{y.size} values of y cannot fix {start.size} parameters. Give more measurements."
        )
    with np.errstate(all="ignore"):
        first = model(start.copy(), x)
    if np.shape(first) != y.shape:
        raise ValueError(
            f"model(start, x) has shape {np.shape(first)} but y has {y.shape}. "
            "The model must return one value for each y."
        )
    if not np.isfinite(first).all():
        raise ValueError(
            f"model(start, x){np.argwhere(~np.isfinite(first))[0].tolist()} is not finite. "
            "Check x for gaps, and choose a start at which the model has a value."
        )

    def flat_model(p: Floats) -> Floats:
        values = model(p.copy(), x)
        return np.ravel(np.stack(values) if isinstance(values, list | tuple) else values)

    best = descend(flat_model, y.ravel(), start)
    if best.failure:
        reached = ", ".join(f"{value:.4g}" for value in best.parameters)
        raise ValueError(
            f"The fit did not settle. It reached p = [{reached}], and {best.failure}. "
            "Plot model(start, x) over the data, and choose a start that comes nearer."
        )
    errors = standard_errors(best.triangle, best.residuals)
    return CurveFit(model, best.parameters, errors, best.residuals.reshape(y.shape))


def _as_input(x: object) -> object:
    """Lists and pandas columns of numbers become arrays of floats. The rest passes through."""
    try:
        array = np.asarray(x)
    except ValueError:  # parts of different lengths
        return x
    is_numbers = array.dtype.kind in "iuf" and array.ndim > 0
    has_parts = hasattr(x, "columns") or isinstance(x, tuple)
    return array.astype(float, copy=False) if is_numbers and not has_parts else x
