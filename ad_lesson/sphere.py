"""Angles on a sphere as coordinates for weights with a fixed total: lessons 05 and 06.

n − 1 angles, in radians, give n weights. Every function works along the last axis, in O(n).
"""

import numpy as np
from numpy.typing import ArrayLike

from .autodiff import as_operand, plain
from .autodiff.dispatch import Value
from .checks import Floats, finite_array, positive_number, weight_array


def to_cartesian(angles: ArrayLike, radius: float = 1.0) -> Floats:
    """The point y with yⱼ = r·cos θ₁ ⋯ cos θⱼ₋₁·sin θⱼ. The last coordinate has no sine."""
    theta = _angles(angles)
    positive_number(plain(radius), "radius")
    one = np.ones((*theta.shape[:-1], 1))
    cosines_before = np.cumprod(np.concatenate([one, np.cos(theta)], axis=-1), axis=-1)
    return radius * cosines_before * np.concatenate([np.sin(theta), one], axis=-1)


def to_weights(angles: ArrayLike, total: float = 1.0) -> Floats:
    """The squared coordinates: never negative, and by Pythagoras they sum to `total`."""
    positive_number(plain(total), "total")
    squares = to_cartesian(angles) ** 2
    # Their sum is 1 on paper. Dividing by it removes the rounding of a long product of cosines.
    return squares * (total / np.sum(squares, axis=-1, keepdims=True))


def to_angles(weights: ArrayLike) -> Floats:
    """The angles, between 0 and π/2, that give these weights. Their total is their sum."""
    x = weight_array(weights, "weights")
    return np.arctan2(np.sqrt(x[..., :-1]), np.sqrt(_sum_after(x)))


def angle_gradient(angles: ArrayLike, weight_gradient: ArrayLike, total: float = 1.0) -> Floats:
    """∂E/∂θ, given the gradient g = ∂E/∂x at the weights x = to_weights(angles, total)."""
    theta = _angles(finite_array(angles, "angles"))
    g = finite_array(weight_gradient, "weight_gradient")
    if g.shape[-1:] != (theta.shape[-1] + 1,):
        raise ValueError(
            f"Mismatched lengths: {theta.shape[-1]} angles give {theta.shape[-1] + 1} weights, "
            f"but weight_gradient has shape {g.shape}. Pass one entry per weight."
        )
    x = to_weights(theta, total)
    # Turning θᵢ up takes weight from all later entries and gives it to entry i. Written this way,
    # nothing is divided by tan θᵢ at 0°. At 90°, tan is about 1e16 and the sums are about 1e-33.
    return 2 * np.tan(theta) * (g[..., :-1] * _sum_after(x) - _sum_after(x * g))


def _sum_after(values: Floats) -> Floats:
    """Entry i is values[i + 1] + … + values[n − 1]: one running sum, from the far end."""
    return np.cumsum(values[..., :0:-1], axis=-1)[..., ::-1]


def _angles(angles: ArrayLike) -> Value:
    theta = as_operand(angles)  # an array, or one that carries a derivative (lesson 08)
    finite_array(plain(theta), "angles")
    return theta if np.ndim(theta) else np.reshape(theta, 1)
