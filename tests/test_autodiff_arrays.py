"""The rules for whole arrays, in both modes and to second order."""

import warnings

import numpy as np
import pytest
import scipy.special
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import ad_lesson
from ad_lesson import derivative, gradient, hessian, jacobian, value_and_gradient
from ad_lesson.autodiff.dispatch import RULES, name_of
from ad_lesson.autodiff.rules.flat import FLAT, NONZERO
from ad_lesson.autodiff.slopes import SLOPES

C = np.arange(1.0, 13).reshape(3, 4) / 7
X, DIRECTION = np.random.default_rng(3).uniform(-1, 1, (2, 3, 4))
# x is 3 × 4. A is square, S is symmetric and positive definite, and AA and SS are stacks of them.
MATRICES = {
    "A": "x[:, :3] + 2 * np.eye(3)",
    "S": "x @ x.T + np.eye(3)",
    "AA": "np.stack([x[:, :3], x[:, 1:] ** 2]) + 2 * np.eye(3)",
    "SS": "np.stack([x @ x.T, x[:, 1:] @ x[:, 1:].T]) + np.eye(3)",
}
ALSO_IN_JAX = """
    x.sum(0); np.sum(x, axis=(0, 1), keepdims=True); x.mean(-1); np.mean(x); x.var(1, ddof=1)
    np.std(x); x.prod(); np.prod(x, axis=0); np.prod(x, (1, 0), keepdims=True); np.cumsum(x)
    x.cumsum(1); np.cumprod(x); x.cumprod(0); np.cumprod(x * (C != C[0, 2]), -1); x.max(1)
    np.prod(x * (C != C[1, 1]), 1); np.min(x); np.amax(x, (0,), keepdims=True); np.amin(x, 1)
    np.clip(x, -0.3, 0.4); x.clip(max=x[0] + 0.1); np.where(x > 0, x[0], C * x)
    np.where(C > 1, 2, x[0, 0]); x[1:, ::-2]; x[[0, 0, 2], [1, 1, 3]]
    x[..., None] * x[:, None]; x[np.argsort(x[:, 0])]; x.T @ x; x @ C.T; C @ x[0]; x[:, 0] @ C
    x[0] @ x[1]; x @ x[0]; x[:, 0] @ x; np.stack([x, C]) @ x.T; np.stack([x, C]) @ x[0]
    x[:, 0] @ np.stack([x, C]); np.dot(x[0, 0], x); x.dot(C.T)
    np.outer(x[0], C[1]); la.norm(x); la.norm(x, 1, 0); la.norm(x, axis=1, keepdims=True)
    la.norm(x[0], np.inf); la.norm(x[0], 3); x.reshape(2, -1); x.ravel(); np.stack([x, C], -1)
    np.transpose(x.reshape(2, 3, 2), (2, 0, -2)); np.concatenate([x, C, x], 1); x.flatten("F")
    np.concatenate([x, C], None); np.hstack([x[0, 0], x[1]]); np.hstack([x, C]); np.copy(x)
    np.vstack([x, x[0]]); np.append(x, 1); np.diff(x, 2); np.flip(x, 1); x.reshape(6, 2, order="F")
    np.moveaxis(x[None], 0, -1); np.squeeze(x[:1]); np.expand_dims(x, 1); x[:, :1] - x[0]; 2**x
    np.broadcast_to(x[0], (2, 4)); sum(x); x % 0.37; np.floor(x) * x; -x + abs(x); np.real(x)
    np.roll(x, 2); np.roll(x, (1, -1), (0, 1)); np.tile(x, (2, 1, 2)); np.repeat(x, 2, axis=1)
    np.resize(x, (5, 5)); np.rot90(x); np.delete(x, 1, 1); x.take(np.array([0, 0, 2]), 1)
    np.take_along_axis(x, np.argsort(C[::-1], 0), 0); np.diag(x, 1); np.diag(x[0], -1)
    np.diagflat(x[:1]); AA.diagonal(0, 1, 2); la.diagonal(AA); np.tril(AA); np.triu(x, 1)
    np.fft.fftshift(x); np.fft.ifftshift(x, 0); np.pad(x, 1); np.pad(x, (2, 1), "edge")
    np.pad(x, ((1, 0), (0, 2)), constant_values=3.5); np.pad(x, 2, "reflect"); np.pad(x, 5, "wrap")
    np.swapaxes(AA, 0, 2); np.rollaxis(AA, 2); np.atleast_1d(x[0, 0]); np.atleast_2d(x[0])
    np.atleast_3d(x); np.split(x, 2, 1)[1]; np.array_split(x[0], 3)[0]; np.hsplit(x, [1, 3])[1]
    np.vsplit(x, 3)[2]; AA.mT; la.matrix_transpose(AA); np.flipud(x); np.fliplr(x); np.conj(x)
    np.dstack([x, C]); np.column_stack([x[:, 0], C, x]); np.block([[x, A], [C, S]])
    np.insert(x, 1, x[0, 0], axis=1); np.broadcast_arrays(x[0], x[:, :1])[1]; x.astype(float)
    np.stack(np.meshgrid(x[0], x[:, 1])); np.select([x > 0.5, x > 0], [x**2, 3 * x], x[0, 0])
    np.full_like(x, x[0, 1]); np.fmax(x, C - 1); np.fmin(x[0], x); np.add.reduce(x)
    np.multiply.reduce(x, axis=1); np.maximum.reduce(x); np.minimum.reduce(x, 1)
    np.add.accumulate(x); np.multiply.accumulate(x, 1); np.subtract.outer(x[0], x)
    np.add.outer(C[0], x[1]); np.multiply.outer(x[0], x[1]); np.maximum.outer(x[0], x[1])
    np.minimum.outer(x[0], x[1]); np.sinc(x); la.vector_norm(AA, axis=(0, 2), ord=3)
    la.norm(x, 2); la.norm(x, "nuc"); la.norm(AA, 1, (2, 1), True); la.matrix_norm(AA, ord=-np.inf)
    np.tensordot(x, C); np.tensordot(AA, x, (1, 0)); la.tensordot(AA, AA, axes=([2, 0], [1, 0]))
    np.tensordot(x[0], x[1], 0); np.inner(x, C); np.vdot(x, x**2); np.vecdot(x, x[0])
    la.vecdot(x, C, axis=0); la.trace(AA); np.kron(x, A); np.kron(x[0], AA); np.cross(A, x[0, 1:])
    la.cross(A, S, axis=0); la.matrix_power(AA, 5); la.matrix_power(A, -2); la.outer(x[0], x[1])
    la.multi_dot([A, x, x[0]]); la.matmul(AA, x); np.convolve(x[0], x[1, :2]); np.polyval(x[0], x)
    np.convolve(x[1, :2], x.ravel(), "same"); np.convolve(x.ravel(), x[0], "valid")
    np.correlate(x.ravel(), x[0]); np.correlate(x[0], x.ravel(), "same"); np.polyder(x[0], 2)
    np.einsum("ij,kj", x, x); np.einsum("bij,bjk->bki", AA, SS); np.einsum("ii", A)
    np.einsum("...ii->...i", AA); np.einsum("i,ij,j->", x[:, 0], x, C[0]); np.einsum("ij->j", x)
    np.einsum("...j,...j", AA, x[:1, 1:]); np.einsum("ij,k->ik", x, x[0]); np.einsum("ba", x)
    la.solve(A, x); la.solve(AA, x[0, 1:]); la.solve(S, AA); la.solve(A, C); la.inv(AA); la.det(AA)
    la.solve(np.eye(3) + 1, x); la.det(A); la.slogdet(-AA)[1]; la.cholesky(SS); la.eigvalsh(SS)
    la.cholesky(S, upper=True); la.eigh(S)[0]; la.eigh(SS)[1] ** 2; la.svdvals(AA); la.cond(AA)
    la.svd(x, compute_uv=False); la.svd(x, False)[0] ** 2; la.svd(x, False)[2] ** 2; la.cond(A, 1)
    la.svd(AA)[0] @ la.svd(AA)[2]; la.svd(x.T, False)[0] ** 2; la.qr(x.T)[0] ** 2; la.qr(AA)[1] ** 2
    la.pinv(x); la.pinv(AA); la.pinv(x.T); la.lstsq(x.T, x[0] ** 2)[0]; la.lstsq(x.T, C.T)[1]
    np.average(x); np.average(x, 1, x[0] + 2); np.average(C, weights=x + 2); np.cov(x); np.cov(x[0])
    np.cov(x, rowvar=False, bias=True); np.corrcoef(x[0], x[1]); np.sort(x); np.sort(x, None)
    np.partition(x[0], 2)[2]; np.median(x); np.median(AA, (0, 2), keepdims=True); np.median(x, 0)
    np.quantile(x, np.array([0.1, 0.7]), 1); np.percentile(x, 30); np.ptp(x, 0); np.nanprod(x)
    np.bincount(np.array([0, 2, 2, 1]), x[0]); np.nansum(x + np.where(C > 1, np.nan, 0), 0)
    np.nanmean(x + np.where(C > 1, np.nan, 0)); np.nan_to_num(x + np.where(C > 1, np.nan, 0))
    np.diff(x, axis=0, prepend=x[0, 0]); np.ediff1d(x); np.gradient(x, 0.3, axis=0)
    np.trapezoid(x); np.trapezoid(x, x[0]); np.trapezoid(C, dx=x[0, 0], axis=0); np.vander(x[0])
    np.linspace(x[0], 2, 5); np.linspace(0, x[0, 0], 4, False); np.logspace(x[0, 0], x[0, 1], 3)
    np.geomspace(x[0, 0] + 2, 9, 4); np.interp(x, np.sort(x[0]) * 0.9, x[1]); np.unwrap(9 * x)
    np.interp(C - 1, np.sort(x[0]), x[1], left=x[2, 0]); np.polyfit(x[0], x[1], 2)
    np.apply_along_axis(lambda v: np.outer(v, v), 0, x); logsumexp(x); logsumexp(x, 1, True)
    softmax(x, axis=-1); softmax(AA, axis=0); np.trace(x, 1); np.gradient(x)[1]
"""
ONLY_IN_NUMPY = """
    np.concatenate([x[0], [1, x[1, 1]]]); np.array([[x[0, 0], 1], [2, x[1, 1]]]) @ x[:2]; x[x > 0]
    np.sin(np.asarray(x)); x * [1, 2, 3, 4]; x[np.int64(1)] / x.max(); sphere.to_weights(x, 2)
    sphere.to_cartesian([x[0, 0], 1], 3 + x[0, 1]); oscillation.position(*x.T); la.eigvalsh(A)
    la.eigh(AA, "U")[0]; la.cholesky(A); la.det(x[:, :2] @ x[:2, 1:] + (x - X)[:, :3])
    np.maximum.accumulate(x, 1); np.minimum.accumulate(x); np.logaddexp.reduce(x, 1)
    np.divide.outer(x[0], C[0]); np.power.outer(C[0], x[0]); np.gradient(x[0], np.sort(x[1]))
    np.lib.stride_tricks.sliding_window_view(x, (2, 2)); np.block([[x[0, 0], 1], [2, x[1, 1]]])
    np.quantile(x, 0.4 + x[0, 0] / 9); np.split(x, [3, 1], 1)[2]; np.mean(x, 0, dtype=float)
    np.correlate(x[0, :2], x[1], "same"); np.concatenate([x, x], dtype=float); np.sum(a=x, axis=1)
    la.eigh(S, "U")[1]; la.eigh(SS)[1]; np.polyfit(x[0, :2], [1, 3], 2); la.cond(x, -2)
    np.logspace(0, 1, 3, base=x[0, 0] + 2); np.median(np.append(x, np.inf))
    np.tril(x[0], k=-1); np.triu(x[1], 2); np.diag(x, -1); np.diag(x.T, k=2); np.diag(x[0], 2)
    np.rot90(AA, 3, (2, 0)); np.rot90(x, k=-1); np.flip(AA); np.flip(AA, axis=(0, -1))
    np.roll(x, np.uint8(5), axis=-1); np.roll(AA, shift=[1, 2], axis=1); np.pad(x, (0, 3))
    np.pad(AA, [[1], [0], [2]]); np.diag(x, np.uint8(1)); np.diag(x) * np.diag(x)[::-1] + x[0, :3]
"""


def cases(text):
    return [code.strip() for code in text.strip().replace("\n", ";").split(";")]


def function_of(code, np=np, special=None):
    names = {"np": np, "la": np.linalg, "C": C, "X": X, **vars(ad_lesson)}
    if special:
        names["softmax"] = special.softmax
        names["logsumexp"] = lambda x, axis=None, keep=False: special.logsumexp(x, axis, None, keep)
    used = [name for name in MATRICES if name in compile(code, "", "eval").co_names]
    made = "".join(f"    {name} = {MATRICES[name]}\n" for name in used)
    exec(f"def f(x):\n{made}    return {code}", names)
    return names["f"]


@pytest.fixture(autouse=True)
def quiet():
    with warnings.catch_warnings(action="ignore", category=np.exceptions.RankWarning):
        yield


def loss_of(f, np=np):
    def loss(x):
        y = f(x)
        return np.sum(np.sin(y + np.arange(np.size(y)).reshape(np.shape(y))))

    return loss


def along(f, h=1e-4):
    values = [f(X + k * h * DIRECTION) for k in (-2, -1, 1, 2)]
    return np.tensordot([1, -8, 8, -1], values, 1) / 12 / h


@pytest.mark.parametrize("code", cases(ALSO_IN_JAX) + cases(ONLY_IN_NUMPY))
def test_against_high_order_differences_of_plain_numpy(code):
    f, plain = function_of(code), function_of(code, special=scipy.special)
    loss, close = loss_of(f), dict(rtol=1e-7, atol=1e-8)
    value, slopes = value_and_gradient(loss)(X)
    assert value == pytest.approx(loss_of(plain)(X), rel=1e-11, abs=1e-13)
    assert_allclose(np.tensordot(jacobian(f)(X), DIRECTION), along(plain), strict=True, **close)
    assert_allclose(slopes, gradient(loss, "forward")(X), rtol=1e-11, atol=1e-12)
    assert_allclose(np.sum(slopes * DIRECTION), along(loss_of(plain)), **close)

    def moved(s, x=X):
        return loss(x + s * DIRECTION)

    curvature = along(gradient(loss))
    assert_allclose(np.tensordot(hessian(loss)(X), DIRECTION), curvature, **close)
    assert_allclose(derivative(lambda s: gradient(loss)(X + s * DIRECTION))(0), curvature, **close)
    assert_allclose(gradient(lambda x: derivative(moved)(0, x))(X), curvature, **close)
    assert_allclose(derivative(moved, 2)(0), np.sum(curvature * DIRECTION), **close)


@pytest.mark.parametrize("code", cases(ALSO_IN_JAX))
def test_against_jax(code, request):
    if not request.config.getoption("--jax"):
        pytest.skip("JAX compiles each case, which takes minutes: pass --jax")
    import jax.scipy.special

    jax.config.update("jax_enable_x64", True)
    theirs = loss_of(function_of(code, jax.numpy, jax.scipy.special), jax.numpy)
    ours = loss_of(function_of(code))
    slopes, curvature = jax.jvp(jax.grad(theirs), (X,), (DIRECTION,))
    assert_allclose(gradient(ours)(X), slopes, rtol=1e-9, atol=1e-11)
    assert_allclose(np.tensordot(hessian(ours)(X), DIRECTION), curvature, rtol=1e-9, atol=1e-10)


def test_every_rule_is_among_those_cases(monkeypatch):
    elsewhere = {*SLOPES, *FLAT, *NONZERO, np.equal, np.not_equal}
    untried = {key for key in RULES if key not in elsewhere and not isinstance(key, str)}
    assert len(untried) > 100
    for key in list(untried):

        def watched(*args, key=key, rule=RULES[key], **options):
            untried.discard(key)
            return rule(*args, **options)

        monkeypatch.setitem(RULES, key, watched)
    for code in cases(ALSO_IN_JAX) + cases(ONLY_IN_NUMPY):
        if "dtype" not in code:  # these need the rule's own signature
            gradient(loss_of(function_of(code)))(X)
    assert sorted(map(name_of, untried)) == []


@given(st.lists(st.text("ijk", max_size=3), min_size=1, max_size=3), st.data())
def test_any_einsum(terms, data):
    letters = data.draw(st.permutations(sorted(set("".join(terms)))))
    output = "".join(letters[: data.draw(st.integers(0, len(letters)))])
    subscripts, rng = f"{','.join(terms)}->{output}", np.random.default_rng(0)
    lengths = [
        {c: data.draw(st.sampled_from([n, n, 1])) for n, c in enumerate("ijk", 2)} for _ in terms
    ]
    arrays = [rng.normal(size=[of[c] for c in term]) for term, of in zip(terms, lengths)]
    loss = loss_of(lambda arrays: np.einsum(subscripts, *arrays))
    slopes = gradient(lambda *arrays: loss(arrays), argnums=range(len(arrays)))(*arrays)
    for i, array in enumerate(arrays):  # against a complex step, which has no rounding error
        direction = rng.normal(size=array.shape)
        stepped = loss([*arrays[:i], array + 1e-30j * direction, *arrays[i + 1 :]])
        assert np.sum(slopes[i] * direction) == pytest.approx(stepped.imag * 1e30, abs=1e-9)


def test_dot_with_a_stack_of_matrices():
    """NumPy 2.6 deprecates this for plain arrays, so the reference is tensordot."""
    stack = np.stack([C.T, X.T])
    units = np.eye(12).reshape(3, 4, 3, 4)
    expected = np.moveaxis(np.tensordot(units, stack, (-1, -2)), (0, 1), (-2, -1))
    assert_allclose(jacobian(lambda x: np.dot(x, stack))(X), expected)


@given(st.lists(st.integers(0, 3), min_size=1, max_size=5).map(sorted))
def test_interp_with_repeated_knots(knots):
    at, heights = np.arange(-1, 4, 0.5), np.arange(len(knots)) ** 2 + 1.0
    columns = [np.interp(at, knots, unit) for unit in np.eye(len(knots))]
    assert_allclose(jacobian(np.interp, argnums=2)(at, knots, heights).T, columns, atol=1e-15)
    total = value_and_gradient(lambda x: np.interp(x, knots, heights).sum())(at)[0]
    assert total == pytest.approx(np.interp(at, knots, heights).sum())


@given(st.integers(1, 7), st.integers(1, 7), st.sampled_from(["full", "same", "valid"]))
def test_any_convolution(n, k, mode):
    a, v = np.split(np.random.default_rng(0).normal(size=n + k), [n])
    for function in np.convolve, np.correlate:
        by_a, by_v = jacobian(function, argnums=(0, 1))(a, v, mode)
        assert_allclose(by_a.T, [function(unit, v, mode) for unit in np.eye(n)], atol=1e-15)
        assert_allclose(by_v.T, [function(a, unit, mode) for unit in np.eye(k)], atol=1e-15)
