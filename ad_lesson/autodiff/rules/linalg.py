"""Linear algebra. Everything works on a stack of matrices too, in the last two axes.

Most formulas come from differentiating the equation that defines the result, such as A·A⁻¹ = I.
"""

import numpy as np

from ...checks import EPSILON
from ..dispatch import RULES, Function, Value, refuse, rule_for
from ..mode import Linear, innermost
from ..reverse import vjp
from ..traced import Traced, as_operand, plain

la: Value = np.linalg  # its own types know nothing of traced values
# Where two eigenvalues tie, the eigenvectors have no derivative. It is NaN, and may go unused.
quietly = np.errstate(divide="ignore", invalid="ignore")
TIE = 1e-10  # as a share of the largest value; over a smaller gap, rounding spoils the sixth digit


def from_jvp(value: Value, a: Traced, jvp: Function) -> Traced:
    """A JVP is linear, so reverse mode on the JVP itself gives the VJP. JAX works this way."""
    zeros = np.zeros(a.shape)
    jvp = quietly(jvp)
    return a.mode.chain(value, (a, Linear(jvp, quietly(lambda g: vjp(jvp, [zeros])[1](g)[0]))))


def from_gradient(value: Value, a: Traced, slopes: Value) -> Traced:
    """One number for each matrix, given its derivative with respect to each entry."""
    local = Linear(lambda t: (slopes * t).sum((-2, -1)), lambda g: slopes * g[..., None, None])
    return a.mode.chain(value, (a, local))


@rule_for(la.solve)
def solve(a: Value, b: Value) -> Value:
    a, b = as_operand(a), as_operand(b)
    if b.ndim == 1:
        return solve(a, b[:, None])[..., 0]
    if (mode := innermost((a, b))) is None:
        return la.solve(a, b)
    A = mode.saved(a)
    x = la.solve(A, mode.value_of(b))
    # From A·x = b follows A·dx = db − dA·x. The right side is the tangent of b − A·x, at fixed x.
    local = Linear(lambda t: la.solve(A, t), lambda g: la.solve(A.mT, g))
    return mode.chain(x, (b - a @ x, local))


@rule_for(la.inv)
def inv(a: Traced) -> Traced:
    y = la.inv(a.value)
    return a.mode.chain(y, (a, Linear(lambda t: -y @ t @ y, lambda g: -y.mT @ g @ y.mT)))


@rule_for(la.slogdet)
def slogdet(a: Traced) -> tuple[Value, Traced]:
    result = la.slogdet(a.value)
    slopes = la.inv(np.where(result.sign[..., None, None] == 0, np.nan, a.value)).mT
    return result._replace(logabsdet=from_gradient(result.logabsdet, a, slopes))


@rule_for(la.det)
def det(a: Traced) -> Traced:
    A = a.value
    n = a.shape[-1]
    y = la.det(A)
    # The slopes are the cofactors. The quick way to them loses the second derivative's digits
    # near a singular matrix, and fails at one.
    if isinstance(A, Traced):
        is_invertible = np.all(la.cond(plain(A)) < 1e6)
    else:
        is_invertible = np.all(y) or np.all(la.slogdet(A).sign)  # y may only have underflowed
    if is_invertible:
        return from_gradient(y, a, y[..., None, None] * la.inv(A).mT)
    others = np.array([np.delete(np.arange(n), i) for i in range(n)])
    minors = [la.det(A[..., rows[:, None], others[:, None, :]]) for rows in others]
    return from_gradient(y, a, np.stack(minors, -2) * (-1.0) ** np.add.outer(range(n), range(n)))


def symmetric(a: Value, upper: bool) -> Value:
    """The matrix that NumPy really factors: it reads one triangle, and mirrors it."""
    is_read = np.tri(a.shape[-1], dtype=bool)
    return np.where(is_read.T if upper else is_read, a, a.mT)


@rule_for(la.cholesky)
def cholesky(a: Traced, *, upper: bool = False) -> Traced:
    a = symmetric(a, upper)
    L = la.cholesky(a.value)
    undo = la.inv(L)
    lower_half = np.tri(a.shape[-1]) - np.eye(a.shape[-1]) / 2
    local = Linear(
        jvp=lambda t: L @ (undo @ t @ undo.mT * lower_half),
        vjp=lambda g: undo.mT @ (L.mT @ g * lower_half) @ undo,
    )
    factor = a.mode.chain(L, (a, local))
    return factor.mT if upper else factor


def _over_gaps(table: Value, values: Value) -> Value:
    """Entry (i, j) divided by values[j] − values[i], with 0 on the diagonal."""
    eye = np.eye(values.shape[-1])
    gaps = values[..., None, :] - values[..., :, None]
    is_tie = abs(plain(gaps)) < TIE * abs(plain(values)).max(-1, initial=0)[..., None, None]
    return _unless_tied(table * (1 - eye), is_tie & (eye == 0)) / (gaps + eye)


def _unless_tied(table: Value, is_tie: Value) -> Value:
    """NaN where a tie is used. The vectors of the other values keep their slopes."""
    if not isinstance(table, Traced):
        return np.where(is_tie & (table != 0), np.nan, table)
    local = Linear(lambda t: _unless_tied(t, is_tie), lambda g: _unless_tied(g, is_tie))
    return table.mode.chain(_unless_tied(table.value, is_tie), (table, local))


def _scale_factors(values: Value, a: Traced, left: Value, right: Value) -> Traced:
    """Eigenvalues or singular values: each changes by uᵀ·dA·v, for its own two vectors."""
    local = Linear(
        jvp=lambda t: (left * (t @ right)).sum(-2),
        vjp=lambda g: left * g[..., None, :] @ right.mT,
    )
    return a.mode.chain(values, (a, local))


@rule_for(la.eigh)
def eigh(a: Traced, UPLO: str = "L") -> tuple[Value, Value]:
    w, V = result = la.eigh(a.value, UPLO)
    a = symmetric(a, UPLO.upper() == "U")
    vectors = from_jvp(V, a, lambda t: V @ _over_gaps(V.mT @ t @ V, w))
    return result._make([_scale_factors(w, a, V, V), vectors])


@rule_for(la.svd)
def svd(a: Traced, full_matrices: bool = True, compute_uv: bool = True) -> Value:
    if compute_uv and full_matrices and a.shape[-1] != a.shape[-2]:
        raise TypeError(
            "The extra singular vectors of a matrix that is not square are arbitrary, and have no "
            "derivative. Give np.linalg.svd full_matrices=False, or compute_uv=False."
        )
    U, s, Vh = result = la.svd(a.value, full_matrices=False)
    values = _scale_factors(s, a, U, Vh.mT)
    if not compute_uv:
        return values

    def turn(U: Value, V: Value, t: Value) -> Value:
        moved = t @ V
        within = U.mT @ moved * s[..., None, :]
        sums = s[..., None, :] + s[..., :, None] + np.eye(s.shape[-1])  # the 1s only avoid 0/0
        tangent = U @ _over_gaps((within + within.mT) / sums, s)
        if U.shape[-2] == U.shape[-1]:
            return tangent
        return tangent + (moved - U @ (U.mT @ moved)) / s[..., None, :]

    left = from_jvp(U, a, lambda t: turn(U, Vh.mT, t))
    return result._make([left, values, from_jvp(Vh, a, lambda t: turn(Vh.mT, U, t.mT).mT)])


@rule_for(la.qr)
def qr(a: Traced, mode: str = "reduced") -> tuple[Value, Value]:
    if mode != "reduced" or a.shape[-2] < a.shape[-1]:
        refuse("np.linalg.qr of a wide matrix, or with a mode other than 'reduced'")
    Q, R = result = la.qr(a.value)
    undo = la.inv(R)
    below = np.tri(R.shape[-1], k=-1)

    def growth(t: Value) -> Value:
        """dR·R⁻¹, the upper triangular part of the change. The rest turns Q."""
        change = Q.mT @ t @ undo
        return change - change * below + (change * below).mT

    turned = from_jvp(Q, a, lambda t: t @ undo - Q @ growth(t))
    return result._make([turned, from_jvp(R, a, lambda t: growth(t) @ R)])


@rule_for(la.pinv)
def pinv(a: Traced, rcond: Value = None) -> Traced:
    """Golub and Pereyra's formula. It holds while the rank stays the same."""
    if a.shape[-2] < a.shape[-1]:
        return pinv(a.mT, rcond).mT  # so that no product below is larger than the matrix
    A = a.value
    if rcond is not None and np.any(
        la.matrix_rank(plain(A), rtol=rcond) < la.matrix_rank(plain(A))
    ):
        refuse("pinv or lstsq with an rcond that cuts off more than rounding errors")
    P = la.pinv(A, rcond)

    def jvp(t: Value) -> Value:
        rows = P @ P.mT @ t.mT
        columns = t.mT @ P.mT
        return rows + (columns - P @ A @ columns - rows @ A - P @ t) @ P

    return from_jvp(P, a, jvp)


@rule_for(la.lstsq)
def lstsq(a: Value, b: Value, rcond: Value = None) -> tuple[Value, Value, int, Value]:
    a, b = as_operand(a), as_operand(b)
    _, squares, rank, _ = la.lstsq(plain(a), plain(b), rcond)
    x = la.pinv(a, EPSILON * max(a.shape) if rcond is None else max(rcond, EPSILON)) @ b
    if squares.size:
        squares = ((b - a @ x) ** 2).sum(0).reshape(-1)
    return x, squares, int(rank), la.svd(a, compute_uv=False)


@rule_for(la.cond)
def cond(x: Value, p: Value = None) -> Value:
    if p in (None, 2, -2):
        s = la.svdvals(x)
        return s[..., -1] / s[..., 0] if p == -2 else s[..., 0] / s[..., -1]
    return la.matrix_norm(x, ord=p) * la.matrix_norm(la.inv(x), ord=p)


RULES[la.eigvalsh] = lambda a, UPLO="L": eigh(a, UPLO)[0]
RULES[la.svdvals] = lambda x: svd(x, compute_uv=False)
