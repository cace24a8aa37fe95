"""The elementwise rules, in both modes and to second order, against mpmath and autograd."""

import autograd
import autograd.numpy as anp
import mpmath
import numpy as np
import pytest
import scipy.special
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from ad_lesson import derivative, gradient, hessian
from ad_lesson.autodiff.rules.special import SCIPY_SLOPES
from ad_lesson.autodiff.slopes import SLOPES

EXACT = {
    **dict(add=mpmath.fadd, subtract=mpmath.fsub, multiply=mpmath.fmul, divide=mpmath.fdiv),
    **dict(float_power=mpmath.power, remainder=mpmath.fmod, absolute=abs, maximum=max, minimum=min),
    **dict(deg2rad=mpmath.radians, rad2deg=mpmath.degrees),
    "copysign": lambda a, b: abs(a) * mpmath.sign(b),
    "positive": lambda x: x,
    "negative": lambda x: -x,
    "reciprocal": lambda x: 1 / x,
    "square": lambda x: x * x,
    "exp2": lambda x: 2**x,
    "log2": lambda x: mpmath.log(x, 2),
    "logaddexp": lambda a, b: mpmath.log(mpmath.exp(a) + mpmath.exp(b)),
    "logaddexp2": lambda a, b: mpmath.log(2**a + 2**b, 2),
    # SciPy's
    **dict(expit=mpmath.sigmoid, ndtr=mpmath.ncdf, gammaln=mpmath.loggamma, psi=mpmath.digamma),
    "log_expit": lambda x: mpmath.log(mpmath.sigmoid(x)),
    "logit": lambda x: mpmath.log(x / (1 - x)),
    "erfcx": lambda x: mpmath.exp(x * x) * mpmath.erfc(x),
    "erfcinv": lambda x: mpmath.erfinv(1 - x),
    "log_ndtr": lambda x: mpmath.log(mpmath.ncdf(x)),
    "ndtri": lambda x: mpmath.sqrt(2) * mpmath.erfinv(2 * x - 1),
    "betaln": lambda a, b: mpmath.log(mpmath.beta(a, b)),
    "xlogy": lambda a, b: a * mpmath.log(b),
    "xlog1py": lambda a, b: a * mpmath.log1p(b),
    "entr": lambda x: -x * mpmath.log(x),
    "rel_entr": lambda a, b: a * mpmath.log(a / b),
    "i0": lambda x: mpmath.besseli(0, x),
    "i1": lambda x: mpmath.besseli(1, x),
}


def exact(name):
    return EXACT.get(name) or getattr(mpmath, name.replace("arc", "a"))


SPECIAL = [getattr(scipy.special, name) for name in SCIPY_SLOPES if name not in ("jv", "iv")]


@pytest.mark.parametrize(
    "ufunc", [*SLOPES, np.add, np.multiply, *SPECIAL], ids=lambda ufunc: ufunc.__name__
)
@pytest.mark.parametrize("point", [(0.7, 0.3), (0.2, 1.9)])
def test_elementwise_rules_match_mpmath(ufunc, point):
    x = np.array(point[: ufunc.nin]) + (ufunc is np.arccosh)
    unit = np.eye(len(x), dtype=int)
    with mpmath.workdps(40):

        def partial(orders):
            return float(mpmath.diff(exact(ufunc.__name__), x.tolist(), orders.tolist()))

        first, second = [partial(i) for i in unit], [[partial(i + j) for j in unit] for i in unit]
    for mode in "forward", "reverse":
        assert_allclose(gradient(lambda v: ufunc(*v), mode)(x), first, rtol=1e-13)
    assert_allclose(hessian(lambda v: ufunc(*v))(x), second, rtol=1e-12, atol=1e-20)


@pytest.mark.parametrize(
    ("name", "x"),
    [
        ("tanh", 0),
        ("tanh", -30),
        ("expm1", -50),
        ("arcsinh", 1e100),
        ("arcsin", 1 - 1e-12),
        ("arctanh", 1e-20),
    ],
)
@pytest.mark.parametrize("order", [1, 2, 3])
def test_slopes_keep_their_digits_in_the_tails(name, x, order):
    with mpmath.workdps(400):
        expected = float(mpmath.diff(exact(name), x, order))
    assert_allclose(derivative(getattr(np, name), order)(x), expected, rtol=1e-12, atol=1e-320)


@pytest.mark.parametrize("x", [0, 1e-9, 0.09, 0.11, -2.5])
@pytest.mark.parametrize(
    ("f", "reference"),
    [
        (np.sinc, mpmath.sincpi),
        (lambda x: scipy.special.jv(2, x), lambda x: mpmath.besselj(2, x)),
        (lambda x: scipy.special.iv(3, x), lambda x: mpmath.besseli(3, x)),
        (lambda x: scipy.special.gammaln(x + 3), lambda x: mpmath.loggamma(x + 3)),
    ],
)
def test_special_functions_to_fourth_order(f, reference, x):
    with mpmath.workdps(60):
        expected = [float(mpmath.diff(reference, x, order, h=1e-12)) for order in range(1, 5)]
    assert_allclose([derivative(f, order)(x) for order in range(1, 5)], expected, 1e-10, 1e-15)


def combine(inner):
    unary = ["np.sin({})", "np.tanh({})", "np.exp(np.cos({}))", "({})**2", "np.sqrt(1 + ({})**2)"]
    unary += ["np.sum({} + x)", "np.cumsum({} * x)", "({} - x)[::-1]", "np.arctan({})"]
    binary = [
        "({} + {})",
        "({} - {})",
        "({} * {})",
        "({} / (2 + np.sin({})))",
        "np.logaddexp({}, {})",
    ]
    return st.builds(str.format, st.sampled_from(unary), inner) | st.builds(
        str.format, st.sampled_from(binary), inner, inner
    )


@given(
    st.recursive(st.sampled_from(["x", "x[0]", "x[2]", "0.7"]), combine, max_leaves=8),
    st.lists(st.floats(-1.5, 1.5), min_size=3, max_size=3).map(np.array),
)
def test_random_expressions_match_autograd_in_both_modes(code, x):
    ours, theirs = (eval(f"lambda x: np.sum({code} * x)", {"np": module}) for module in (np, anp))
    expected = autograd.grad(theirs)(x)
    close = dict(rtol=1e-9, atol=1e-11 * (1 + np.abs(expected).max()))
    assert_allclose(gradient(ours)(x), expected, **close)
    assert_allclose(gradient(ours, mode="forward")(x), expected, **close)
