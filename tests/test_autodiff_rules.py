"""Every rule, in both modes and to second order, against answers that share no code with it."""

import autograd
import autograd.numpy as anp
import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from ad_lesson import derivative, gradient, hessian, jacobian, oscillation, sphere
from ad_lesson.autodiff.slopes import SLOPES

EXACT = {
    **dict(add=mpmath.fadd, subtract=mpmath.fsub, multiply=mpmath.fmul, divide=mpmath.fdiv),
    **dict(float_power=mpmath.power, remainder=mpmath.fmod, absolute=abs, maximum=max, minimum=min),
    **dict(deg2rad=mpmath.radians, rad2deg=mpmath.degrees),
    "positive": lambda x: x,
    "negative": lambda x: -x,
    "reciprocal": lambda x: 1 / x,
    "square": lambda x: x * x,
    "exp2": lambda x: 2**x,
    "log2": lambda x: mpmath.log(x, 2),
    "logaddexp": lambda a, b: mpmath.log(mpmath.exp(a) + mpmath.exp(b)),
    "logaddexp2": lambda a, b: mpmath.log(2**a + 2**b, 2),
}


def exact(name):
    return EXACT.get(name) or getattr(mpmath, name.replace("arc", "a"))


@pytest.mark.parametrize("ufunc", SLOPES, ids=lambda ufunc: ufunc.__name__)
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


C = np.arange(1.0, 13).reshape(3, 4) / 7
ARRAY_CODE = """
    x.sum(0); np.sum(x, axis=(0, 1), keepdims=True); x.mean(-1); np.mean(x); x.var(1, ddof=1)
    np.std(x); x.prod(); np.prod(x, axis=0); np.prod(x, (1, 0), keepdims=True); np.cumsum(x)
    x.cumsum(1); np.cumprod(x); x.cumprod(0); np.cumprod(x * (C != C[0, 2]), -1); x.max(1)
    np.prod(x * (C != C[1, 1]), 1); np.min(x); np.amax(x, (0,), keepdims=True)
    np.clip(x, -0.3, 0.4); x.clip(max=x[0] + 0.1); np.where(x > 0, x[0], C * x)
    np.where(C > 1, 2, x[0, 0]); x[1:, ::-2]; x[[0, 0, 2], [1, 1, 3]]; x[x > 0]
    x[..., None] * x[:, None]; x[np.argsort(x[:, 0])]; x.T @ x; x @ C.T; C @ x[0]; x[:, 0] @ C
    x[0] @ x[1]; x @ x[0]; x[:, 0] @ x; np.stack([x, C]) @ x.T; np.stack([x, C]) @ x[0]
    x[:, 0] @ np.stack([x, C]); np.dot(x[0, 0], x); x.dot(C.T); np.dot(x, np.stack([x.T, C.T]))
    np.outer(x[0], C[1]); np.linalg.norm(x); np.linalg.norm(x, 1, 0)
    np.linalg.norm(x, axis=1, keepdims=True); np.linalg.norm(x[0], np.inf)
    np.linalg.norm(x[0], 3); x.reshape(2, -1); np.transpose(x.reshape(2, 3, 2), (2, 0, -2))
    x.ravel(); np.stack([x, C], -1); np.concatenate([x, C, x], 1)
    np.concatenate([x[0], [1, x[1, 1]]]); np.concatenate([x, C], None); np.hstack([x[0, 0], x[1]])
    np.vstack([x, x[0]]); np.append(x, 1); np.diff(x, 2); np.flip(x, 1)
    np.moveaxis(x[None], 0, -1); np.squeeze(x[:1]); np.expand_dims(x, 1); x[:, :1] - x[0]; 2**x
    np.broadcast_to(x[0], (2, 4)); np.array([[x[0, 0], 1], [2, x[1, 1]]]) @ x[:2]; sum(x)
    x % 0.37; np.sin(np.asarray(x)); x * [1, 2, 3, 4]; np.floor(x) * x; x[np.int64(1)] / x.max()
    -x + abs(x); sphere.to_weights(x, 2); sphere.to_cartesian([x[0, 0], 1], 3 + x[0, 1])
    oscillation.position(*x.T)
"""


@pytest.mark.parametrize(
    "code", [c.strip() for c in ARRAY_CODE.strip().replace("\n", ";").split(";")]
)
def test_array_rules_match_high_order_differences_of_plain_numpy(code):
    f = eval(f"lambda x: {code}", {"np": np, "C": C, "sphere": sphere, "oscillation": oscillation})
    x, direction = np.random.default_rng(3).uniform(-1, 1, (2, 3, 4))

    def loss(x):
        return np.sum(np.sin(f(x) + np.arange(np.size(f(x))).reshape(np.shape(f(x)))))

    def along(g, h=1e-4):
        return (
            np.dot(
                np.moveaxis([g(x + k * h * direction) for k in (-2, -1, 1, 2)], 0, -1),
                [1, -8, 8, -1],
            )
            / 12
            / h
        )

    close = dict(rtol=1e-7, atol=1e-8)
    assert_allclose(np.tensordot(jacobian(f)(x), direction), along(f), **close)
    assert_allclose(gradient(loss)(x), gradient(loss, "forward")(x), rtol=1e-12, atol=1e-13)
    assert_allclose(np.sum(gradient(loss)(x) * direction), along(loss), **close)
    bend = along(gradient(loss))
    assert_allclose(np.tensordot(hessian(loss)(x), direction), bend, **close)
    assert_allclose(gradient(lambda x: np.sum(gradient(loss)(x) * direction))(x), bend, **close)
    sideways = gradient(lambda x: derivative(lambda s: loss(x + s * direction))(0))
    assert_allclose(sideways(x), bend, **close)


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
