"""logsumexp and softmax, and the local slopes of SciPy's special functions.

We never import SciPy. If one of its functions arrives here, the user has imported it already.
"""

import math
import sys

import numpy as np
from numpy.typing import ArrayLike

from ..dispatch import RULES, Axes, Function, Value, refuse
from ..slopes import SLOPES, binary, logistic, unary
from ..traced import Traced, as_operand, plain
from .totals import along_first_axis


def logsumexp(x: ArrayLike, axis: Axes = None, keepdims: bool = False) -> Value:
    """log(sum(exp(x))), without overflow. It is a smooth maximum."""
    shifted, largest = _less_the_largest(as_operand(x), axis)
    total = np.exp(shifted).sum(axis, keepdims=keepdims)
    return np.log(total) + largest.reshape(total.shape)


def softmax(x: ArrayLike, axis: Axes = -1) -> Value:
    """exp(x), divided by its sum along the axis, without overflow: weights that sum to 1."""
    grown = np.exp(_less_the_largest(as_operand(x), axis)[0])
    return grown / grown.sum(axis, keepdims=True)


def _less_the_largest(x: Value, axis: Axes) -> tuple[Value, Value]:
    """Any shift cancels on paper, so it counts as a constant."""
    largest = plain(x).max(axis, keepdims=True, initial=-np.inf)
    largest = np.where(np.isfinite(largest), largest, 0)
    return x - largest, largest


RULES[np.logaddexp.reduce] = along_first_axis(logsumexp)


def sinc_slope(y: Value, x: Value) -> Value:
    """Near 0, (cos πx − sinc x)/x cancels its own digits, so there use the series."""
    is_small = abs(plain(x)) < 0.1
    near = np.pi * np.where(is_small, x, 0)
    far = np.where(is_small, 1, x)
    series = [(-1) ** k * 2 * k / math.factorial(2 * k + 1) for k in range(9, 0, -1)]
    by_series = np.pi * near * np.polyval(series, near * near)
    return np.where(is_small, by_series, (np.cos(np.pi * far) - y) / far)[()]


RULES[np.sinc] = unary(np.sinc, sinc_slope)


def scipy(name: str) -> Function:
    return lambda *inputs: getattr(sys.modules["scipy.special"], name)(*inputs)


def polygamma(order: int) -> Function:
    """Each is the derivative of the one before, starting from psi."""
    return unary(lambda x: scipy("polygamma")(order, x)[()], lambda y, x: polygamma(order + 1)(x))


def bell(x: Value) -> Value:
    return 2 / np.sqrt(np.pi) * np.exp(-x * x)


def normal_density(x: Value) -> Value:
    return np.exp(-x * x / 2) / np.sqrt(2 * np.pi)


def density_over_probability(x: Value) -> Value:
    """Far to the left both underflow, so there take their ratio from erfcx."""
    left, right = np.where(x < 0, x, 0), np.where(x < 0, 0, x)
    from_the_left = np.sqrt(2 / np.pi) / scipy("erfcx")(-left / np.sqrt(2))
    return np.where(x < 0, from_the_left, normal_density(right) / scipy("ndtr")(right))[()]


def ratio(x: Value, y: Value) -> Value:
    """x/y, which is 0 wherever a constant x is 0, as x·log y is."""
    return x / (y if isinstance(x, Traced) else np.where(x == 0, 1, y))


def bessel(name: str, sign: int) -> tuple[Function, Function]:
    return (
        lambda y, v, x: refuse(f"scipy.special.{name} with respect to its first argument"),
        lambda y, v, x: (scipy(name)(v - 1, x) + sign * scipy(name)(v + 1, x)) / 2,
    )


psi = scipy("psi")
jv = scipy("jv")
iv = scipy("iv")
SCIPY_SLOPES: dict[str, tuple[Function, ...]] = {
    **{ufunc.__name__: SLOPES[ufunc] for ufunc in (np.expm1, np.log1p, np.exp2, np.cbrt)},
    "expit": (lambda y, x: y * logistic(-x),),
    "log_expit": (lambda y, x: logistic(-x),),
    "logit": (lambda y, x: 1 / (x * (1 - x)),),
    "erf": (lambda y, x: bell(x),),
    "erfc": (lambda y, x: -bell(x),),
    "erfcx": (lambda y, x: 2 * x * y - 2 / np.sqrt(np.pi),),
    "erfinv": (lambda y, x: 1 / bell(y),),
    "erfcinv": (lambda y, x: -1 / bell(y),),
    "ndtr": (lambda y, x: normal_density(x),),
    "log_ndtr": (lambda y, x: density_over_probability(x),),
    "ndtri": (lambda y, x: 1 / normal_density(y),),
    "gamma": (lambda y, x: y * psi(x),),
    "gammaln": (lambda y, x: psi(x),),
    "loggamma": (lambda y, x: psi(x),),
    "psi": (lambda y, x: polygamma(1)(x),),
    "beta": (lambda y, a, b: y * (psi(a) - psi(a + b)), lambda y, a, b: y * (psi(b) - psi(a + b))),
    "betaln": (lambda y, a, b: psi(a) - psi(a + b), lambda y, a, b: psi(b) - psi(a + b)),
    "xlogy": (lambda y, a, b: np.log(b), lambda y, a, b: ratio(a, b)),
    "xlog1py": (lambda y, a, b: np.log1p(b), lambda y, a, b: ratio(a, 1 + b)),
    "entr": (lambda y, x: -1 - np.log(x),),
    "rel_entr": (lambda y, a, b: 1 + np.log(a / b), lambda y, a, b: -ratio(a, b)),
    "jv": bessel("jv", -1),
    "iv": bessel("iv", 1),
    "j0": (lambda y, x: -jv(1, x),),
    "j1": (lambda y, x: (jv(0, x) - jv(2, x)) / 2,),
    "i0": (lambda y, x: iv(1, x),),
    "i1": (lambda y, x: (iv(0, x) + iv(2, x)) / 2,),
}
for name, slopes in SCIPY_SLOPES.items():
    make: Function = unary if len(slopes) == 1 else binary
    RULES[f"scipy.special.{name}"] = make(scipy(name), *slopes)
