"""Turn what a user passes into floats, or say what is wrong with it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
EPSILON = float(np.finfo(float).eps)  # the relative size of a rounding error


class Question(ValueError):
    """Input that only the user can settle or mend. The message says what to type, or to do."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of the traceback."""
        return [str(self)]


@contextmanager
def without_traceback() -> Iterator[None]:
    """For checks of a user's own measurements, where the message says all that is needed."""
    try:
        yield
    except (TypeError, ValueError) as error:
        raise Question(str(error)) from error


def real_array(values: ArrayLike, name: str) -> Floats:
    if np.ma.isMaskedArray(values) and np.ma.is_masked(values):
        raise ValueError(f"{name} has masked entries. Remove or fill them first.")
    try:
        array = np.asarray(values)
        if array.dtype.kind not in "biufO":
            kind = "text" if array.dtype.kind in "SU" else array.dtype.name
            raise TypeError(f"it holds {kind} values")
        return array.astype(float, copy=False)
    except (TypeError, ValueError) as error:
        raise TypeError(
            f"{name} must hold real numbers only, in rows of equal length ({error}). "
            "Leave out any column of text or dates."
        ) from None


def finite_array(values: ArrayLike, name: str) -> Floats:
    array = real_array(values, name)
    finite = np.isfinite(array)
    if not finite.all():
        index = np.argwhere(~finite)[0].tolist()
        what = "NaN" if np.isnan(array[tuple(index)]) else "infinite"
        raise ValueError(f"{name}{index or ''} is {what}. Remove it, or put a finite number there.")
    return array


def finite_vector(values: ArrayLike, name: str) -> Floats:
    array = finite_array(values, name)
    if array.ndim != 1 or array.size == 0:
        raise ValueError(
            f"{name} must be one flat list of numbers and not empty, but has shape {array.shape}."
        )
    return array


def positive_number(value: Any, name: str) -> float:
    number = real_array(value, name)
    if number.ndim != 0 or not 0 < number < np.inf:
        raise ValueError(f"{name} must be one positive, finite number, but is {value}.")
    return float(number)


def weight_array(values: ArrayLike, name: str) -> Floats:
    """Weights along the last axis: none is negative, and their total is positive."""
    weights = finite_array(values, name)
    if weights.ndim == 0 or weights.shape[-1] == 0:
        raise ValueError(f"{name} must be a list of at least one weight, such as [0.2, 0.8].")
    if (weights < 0).any():
        index = np.argwhere(weights < 0)[0].tolist()
        raise ValueError(
            f"{name}{index} is negative ({weights[tuple(index)]:g}). A weight must be 0 or more."
        )
    if not weights.any(axis=-1).all():
        raise ValueError(f"The total of {name} is 0. At least one weight must be positive.")
    return weights
