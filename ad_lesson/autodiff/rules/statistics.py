"""Means, spreads and order statistics."""

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from ..dispatch import RULES, Axes, Function, Value, rule_for
from ..scatter import scatter
from ..traced import Traced, as_operand, plain


@rule_for(np.mean)
def mean(a: Value, axis: Axes = None, *, keepdims: bool = False) -> Value:
    total = a.sum(axis, keepdims=keepdims)
    return total / (a.size / max(total.size, 1))


@rule_for(np.var)
def var(a: Value, axis: Axes = None, *, ddof: float = 0, keepdims: bool = False) -> Value:
    squares = ((a - mean(a, axis, keepdims=True)) ** 2).sum(axis, keepdims=keepdims)
    count = a.size / max(squares.size, 1) - ddof
    return squares / (count if count > 0 else np.nan)


@rule_for(np.std)
def std(a: Value, axis: Axes = None, *, ddof: float = 0, keepdims: bool = False) -> Value:
    return np.sqrt(var(a, axis, ddof=ddof, keepdims=keepdims))


@rule_for(np.average)
def average(a: Value, axis: Axes = None, weights: Value = None, *, keepdims: bool = False) -> Value:
    a = as_operand(a)
    if weights is None:
        return mean(a, axis, keepdims=keepdims)
    weights = as_operand(weights)
    np.average(plain(a), axis, plain(weights))  # for NumPy's own errors
    if axis is not None and weights.shape != a.shape:
        padded = weights.reshape(weights.shape + (1,) * (a.ndim - weights.ndim))
        weights = np.moveaxis(padded, range(weights.ndim), axis)
    return (a * weights).sum(axis, keepdims=keepdims) / weights.sum(axis, keepdims=keepdims)


@rule_for(np.cov)
def cov(
    m: Value, y: Value = None, rowvar: bool = True, bias: bool = False, ddof: int | None = None
) -> Value:
    tables = [as_operand(table) for table in (m, y) if table is not None]
    rows = np.vstack([table if rowvar else table.T for table in tables])
    centred = rows - mean(rows, 1, keepdims=True)
    count = rows.shape[1] - (int(not bias) if ddof is None else ddof)
    return (centred @ centred.T / (count if count > 0 else np.nan)).squeeze()


@rule_for(np.corrcoef)
def corrcoef(x: Value, y: Value = None, rowvar: bool = True) -> Value:
    table = np.atleast_2d(cov(x, y, rowvar))
    sizes = np.sqrt(table.diagonal())
    return (table / sizes[:, None] / sizes).squeeze()


@rule_for(np.sort)
def sort(a: Value, axis: int | None = -1, kind: str | None = None) -> Value:
    return np.take_along_axis(a, np.argsort(a, axis), axis)


@rule_for(np.partition)
def partition(a: Value, kth: Value, axis: int | None = -1) -> Value:
    return np.take_along_axis(a, np.argpartition(a, kth, axis), axis)


@rule_for(np.quantile)
def quantile(a: Value, q: Value, axis: Axes = None, *, keepdims: bool = False) -> Value:
    """A straight line between the two sorted entries on either side."""
    a, q = as_operand(a), as_operand(q)
    if not np.all((q >= 0) & (q <= 1)):
        raise ValueError("A quantile must be between 0 and 1, and a percentile at most 100.")
    has_nan = np.isnan(a).any(axis, keepdims=keepdims)
    if not a.size:
        return np.full(q.shape + has_nan.shape, np.nan)[()]
    axes = normalize_axis_tuple(range(a.ndim) if axis is None else axis, a.ndim)
    columns = np.moveaxis(a, axes, range(len(axes))).reshape(-1, has_nan.size)
    rank = q.reshape(-1, 1) * (len(columns) - 1)
    low = np.floor(plain(rank)).astype(int).ravel()
    # A rank that is being differentiated needs the next entry even when it sits on one.
    high = np.minimum(
        low + (isinstance(rank, Traced) or plain(rank).ravel() > low), len(columns) - 1
    )
    order = np.argpartition(plain(columns), np.union1d(low, high), axis=0)
    below, above = (np.take_along_axis(columns, order[at], 0) for at in (low, high))
    result = below + (rank - low[:, None]) * (above - below)
    return result.reshape(q.shape + has_nan.shape) + np.where(has_nan, np.nan, 0)


@rule_for(np.bincount)
def bincount(x: Value, weights: Value = None, minlength: int = 0) -> Value:
    return scatter(np.bincount(x, plain(weights), minlength).shape, [(np.array(x), weights)])


@rule_for(np.nan_to_num)
def nan_to_num(x: Value, *, nan: float = 0.0, posinf: Value = None, neginf: Value = None) -> Value:
    fillers = np.nan_to_num(plain(x), nan=nan, posinf=posinf, neginf=neginf)
    return np.where(np.isfinite(x), x, fillers)


@rule_for(np.nanmean)
def nanmean(a: Value, axis: Axes = None, *, keepdims: bool = False) -> Value:
    return np.nansum(a, axis, keepdims=keepdims) / np.sum(~np.isnan(a), axis, keepdims=keepdims)


def without_nan(function: Function, filler: float) -> Function:
    return lambda a, axis=None, *, keepdims=False: function(
        np.where(np.isnan(a), filler, a), axis, keepdims=keepdims
    )


RULES[np.nansum] = without_nan(np.sum, 0)
RULES[np.nanprod] = without_nan(np.prod, 1)
RULES[np.median] = lambda a, axis=None, *, keepdims=False: quantile(a, 0.5, axis, keepdims=keepdims)
RULES[np.percentile] = lambda a, q, axis=None, *, keepdims=False: quantile(
    a, as_operand(q) / 100, axis, keepdims=keepdims
)
RULES[np.ptp] = lambda a, axis=None, *, keepdims=False: (
    a.max(axis, keepdims=keepdims) - a.min(axis, keepdims=keepdims)
)
