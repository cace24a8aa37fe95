"""The local slope of each elementwise function. Both modes use this one table.

An entry has one slope for each input. Each is given the result y, and then the inputs.
The slopes are NumPy code themselves, so they can be differentiated in turn.
"""

from typing import Any

import numpy as np

from .traced import ONE, Function, Traced, apply_unary, plain

LOG_2, LOG_10 = np.log(2), np.log(10)


def power_by_base(y: Any, x: Any, p: Any) -> Any:
    if p is not plain(p):
        return p * x ** (p - 1)
    if p.ndim == 0 and p == 2:
        return 2 * x
    return p * x ** (p - (p != 0))  # x⁰ is flat even at 0, where 0·x⁻¹ would be NaN


def power_by_exponent(y: Any, x: Any, p: Any) -> Any:
    if x is not plain(x):
        return y * np.log(x)
    return y * np.log(x + ((x == 0) & (plain(p) > 0)))  # 0ᵖ is flat, where 0·log 0 would be NaN


def share_of_maximum(a: Any, b: Any) -> Any:
    """1 where a wins, 0 where b wins, and half each at a tie."""
    a, b = plain(a), plain(b)
    return (a > b) + 0.5 * (a == b)


def logistic(x: Any) -> Any:
    """1/(1 + e⁻ˣ). It has a rule of its own so that its slopes stay accurate far from 0."""
    if isinstance(x, Traced):
        return apply_unary(logistic, lambda y, x: y * logistic(-x), x)
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-x))


def sech_squared(x: Any) -> Any:
    """The slope of tanh. The usual 1 − tanh² cancels to 0 beyond x = 19."""
    if isinstance(x, Traced):
        return apply_unary(sech_squared, lambda y, x: -2 * y * np.tanh(x), x)
    with np.errstate(over="ignore"):
        return 1 / np.cosh(x) ** 2


def one_less_square(x: Any) -> Any:
    """1 − x². The product keeps its digits near 1, and the rule keeps the slope's near 0."""
    if isinstance(x, Traced):
        return apply_unary(one_less_square, lambda y, x: -2 * x, x)
    return (1 - x) * (1 + x)


def over_hypot_squared(top: Any, a: Any, b: Any) -> Any:
    length = np.hypot(a, b)  # a² + b² can overflow where this does not
    return top / length / length


SLOPES: dict[np.ufunc, tuple[Function, ...]] = {
    np.add: (lambda y, a, b: ONE, lambda y, a, b: ONE),
    np.subtract: (lambda y, a, b: ONE, lambda y, a, b: -1.0),
    np.multiply: (lambda y, a, b: b, lambda y, a, b: a),
    np.divide: (lambda y, a, b: 1 / b, lambda y, a, b: -y / b),
    np.power: (power_by_base, power_by_exponent),
    np.float_power: (power_by_base, power_by_exponent),
    np.remainder: (lambda y, a, b: ONE, lambda y, a, b: -(plain(a) // plain(b))),
    np.positive: (lambda y, x: ONE,),
    np.negative: (lambda y, x: -1.0,),
    np.absolute: (lambda y, x: np.sign(plain(x)),),
    np.fabs: (lambda y, x: np.sign(plain(x)),),
    np.reciprocal: (lambda y, x: -y * y,),
    np.square: (lambda y, x: 2 * x,),
    np.sqrt: (lambda y, x: 0.5 / y,),
    np.cbrt: (lambda y, x: 1 / (3 * y * y),),
    np.exp: (lambda y, x: y,),
    np.exp2: (lambda y, x: y * LOG_2,),
    np.expm1: (lambda y, x: np.exp(x),),
    np.log: (lambda y, x: 1 / x,),
    np.log2: (lambda y, x: 1 / x / LOG_2,),
    np.log10: (lambda y, x: 1 / x / LOG_10,),
    np.log1p: (lambda y, x: 1 / (1 + x),),
    np.sin: (lambda y, x: np.cos(x),),
    np.cos: (lambda y, x: -np.sin(x),),
    np.tan: (lambda y, x: 1 + y * y,),
    np.arcsin: (lambda y, x: 1 / np.sqrt(one_less_square(x)),),
    np.arccos: (lambda y, x: -1 / np.sqrt(one_less_square(x)),),
    np.arctan: (lambda y, x: 1 / (1 + x * x),),
    np.sinh: (lambda y, x: np.cosh(x),),
    np.cosh: (lambda y, x: np.sinh(x),),
    np.tanh: (lambda y, x: sech_squared(x),),
    np.arcsinh: (lambda y, x: 1 / np.hypot(x, 1),),
    np.arccosh: (lambda y, x: 1 / np.sqrt(x - 1) / np.sqrt(x + 1),),
    np.arctanh: (lambda y, x: 1 / one_less_square(x),),
    np.radians: (lambda y, x: np.pi / 180,),
    np.deg2rad: (lambda y, x: np.pi / 180,),
    np.degrees: (lambda y, x: 180 / np.pi,),
    np.rad2deg: (lambda y, x: 180 / np.pi,),
    np.maximum: (lambda y, a, b: share_of_maximum(a, b), lambda y, a, b: share_of_maximum(b, a)),
    np.minimum: (lambda y, a, b: share_of_maximum(b, a), lambda y, a, b: share_of_maximum(a, b)),
    np.hypot: (lambda y, a, b: a / y, lambda y, a, b: b / y),
    np.arctan2: (
        lambda y, a, b: over_hypot_squared(b, a, b),
        lambda y, a, b: over_hypot_squared(-a, a, b),
    ),
    np.logaddexp: (lambda y, a, b: logistic(a - b), lambda y, a, b: logistic(b - a)),
    np.logaddexp2: (
        lambda y, a, b: logistic((a - b) * LOG_2),
        lambda y, a, b: logistic((b - a) * LOG_2),
    ),
}

# These are flat between their jumps, or ask only for a shape, so their results carry no slope.
FLAT: set[Function] = {
    *(np.less, np.less_equal, np.greater, np.greater_equal, np.isclose, np.allclose),
    *(np.isnan, np.isinf, np.isfinite, np.argmax, np.argmin, np.argsort),
    *(np.sign, np.floor, np.ceil, np.trunc, np.rint, np.round, np.floor_divide),
    *(np.shape, np.ndim, np.size, np.zeros_like, np.ones_like),
}
