"""The local slope of each elementwise function. Both modes use this one table.

An entry has one slope for each input. Each is given the result y, and then the inputs.
The slopes are NumPy code themselves, so they can be differentiated in turn.
Sums and products are spelled out in traced.py.
"""

import operator

import numpy as np

from .dispatch import RULES, Function, Value
from .traced import ONE, Traced, partner, plain

LOG_2 = np.log(2)
LOG_10 = np.log(10)


def unary(function: Function, slope: Function) -> Function:
    """The rule for a function of one input. On a plain input, it is just the function."""

    def rule(x: Value) -> Value:
        if not isinstance(x, Traced):
            return function(x)
        y = rule(x.value)
        return x.mode.chain_one(y, x, slope(y, x.value))

    return rule


def binary(function: Function, slope_a: Function, slope_b: Function) -> Function:
    """The rule for a function of two inputs. No slope is computed for a constant."""

    def rule(a: Value, b: Value) -> Value:
        a, b = partner(a), partner(b)
        mode = a.mode_with(b) if isinstance(a, Traced) else b.mode
        u, v = mode.value_of(a), mode.value_of(b)
        y = function(u, v)
        if v is b:
            return mode.chain(y, (a, slope_a(y, u, v)))
        if u is a:
            return mode.chain(y, (b, slope_b(y, u, v)))
        return mode.chain(y, (a, slope_a(y, u, v)), (b, slope_b(y, u, v)))

    return rule


def base_slope(y: Value, x: Value, p: Value) -> Value:
    if isinstance(p, Traced):
        return p * x ** (p - 1)
    if p.ndim == 0 and p == 2:
        return 2 * x
    return p * x ** (p - (p != 0))  # x⁰ is flat even at 0, where 0·x⁻¹ would be NaN


def exponent_slope(y: Value, x: Value, p: Value) -> Value:
    if x is plain(x):
        x = x + ((x == 0) & (plain(p) > 0))  # 0ᵖ is flat, where 0·log 0 would be NaN
    return y * np.log(x)


def share_of_maximum(a: Value, b: Value) -> Value:
    """1 where a wins, 0 where b wins, and half each at a tie."""
    a, b = plain(a), plain(b)
    return (a > b) + 0.5 * (a == b)


def over_hypot_squared(top: Value, a: Value, b: Value) -> Value:
    length = np.hypot(a, b)  # a² + b² can overflow where this does not
    return top / length / length


# These three have rules of their own, so that their slopes keep all their digits everywhere.
# The usual slope of tanh, 1 − tanh², cancels to 0 beyond x = 19.
ignore_overflow = np.errstate(over="ignore")
logistic: Function = unary(
    ignore_overflow(lambda x: 1 / (1 + np.exp(-x))), lambda y, x: y * logistic(-x)
)
sech_squared = unary(
    ignore_overflow(lambda x: 1 / np.cosh(x) ** 2), lambda y, x: -2 * y * np.tanh(x)
)
one_less_square = unary(lambda x: (1 - x) * (1 + x), lambda y, x: -2 * x)

SLOPES: dict[np.ufunc, tuple[Function, ...]] = {
    np.subtract: (lambda y, a, b: ONE, lambda y, a, b: -1.0),
    np.divide: (lambda y, a, b: 1 / b, lambda y, a, b: y / -b),
    np.power: (base_slope, exponent_slope),
    np.float_power: (base_slope, exponent_slope),
    np.remainder: (lambda y, a, b: ONE, lambda y, a, b: -(plain(a) // plain(b))),
    np.fmod: (lambda y, a, b: ONE, lambda y, a, b: -np.rint(plain(a - y) / plain(b))),
    np.copysign: (lambda y, a, b: np.sign(plain(a) * np.sign(plain(y))), lambda y, a, b: 0.0),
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

# On single numbers, Python's operators are several times faster than NumPy's functions.
OPERATORS: dict[Function, Function] = {
    np.subtract: operator.sub,
    np.divide: operator.truediv,
    np.power: operator.pow,
    np.negative: operator.neg,
}
RULES[np.add] = lambda a, b: a + b if isinstance(a, Traced) else b + a
RULES[np.multiply] = lambda a, b: a * b if isinstance(a, Traced) else b * a
for ufunc, slopes in SLOPES.items():
    function = OPERATORS.get(ufunc, ufunc)
    RULES[ufunc] = unary(function, *slopes) if ufunc.nin == 1 else binary(function, *slopes)
    # On np.array([x, y]), NumPy looks for np.exp as a method of each entry.
    setattr(Traced, ufunc.__name__, RULES[ufunc])
