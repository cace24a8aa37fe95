"""The attributes and methods that let a traced value pass for NumPy's own. None holds a rule."""

import operator

import numpy as np

from .dispatch import RULES, Function, Shape, Value, call


def method(function: Function) -> Function:
    """x.mean(0) means np.mean(x, 0)."""
    return lambda *args, **options: call(function, args, options)


class Lookalike:
    __slots__ = ()
    # isinstance and np.isscalar read this. Without it, code that asks would take the wrong branch.
    __class__ = np.float64  # type: ignore[assignment]
    __pandas_priority__ = 5000  # above a DataFrame's, so that `column * x` comes to us
    __iter__: Value = None  # or Python would try x[0], x[1], … and find nothing to add up
    dtype = np.dtype(float)
    shape = property(operator.attrgetter("value.shape"))
    ndim = property(operator.attrgetter("value.ndim"))
    size = property(operator.attrgetter("value.size"))
    T, mT = property(method(np.transpose)), property(method(np.matrix_transpose))
    real = property(method(np.real))
    conj = method(np.real)
    conjugate = method(np.real)
    sum, mean, var, std = method(np.sum), method(np.mean), method(np.var), method(np.std)
    prod, cumsum, cumprod = method(np.prod), method(np.cumsum), method(np.cumprod)
    max, min, clip, round = method(np.max), method(np.min), method(np.clip), method(np.round)
    argmax, argmin, argsort = method(np.argmax), method(np.argmin), method(np.argsort)
    any, all, nonzero = method(np.any), method(np.all), method(np.nonzero)
    dot, trace, diagonal = method(np.dot), method(np.trace), method(np.diagonal)
    ravel, squeeze, swapaxes = method(np.ravel), method(np.squeeze), method(np.swapaxes)
    take, repeat, astype = method(np.take), method(np.repeat), method(np.astype)

    def __getitem__(self, index: object) -> Value:
        return RULES[operator.getitem](self, index)

    def reshape(self, *shape: int | Shape, **options: Value) -> Value:
        return call(np.reshape, (self, shape[0] if len(shape) == 1 else shape), options)

    def transpose(self, *axes: int | Shape | None) -> Value:
        return RULES[np.transpose](self, axes[0] if len(axes) == 1 else axes or None)

    def flatten(self, order: str = "C") -> Value:
        return self.ravel(order).copy()

    def tolist(self) -> Value:
        return [entry.tolist() for entry in self] if self.ndim else self

    def copy(self, ignored: object = None) -> Value:
        return RULES[np.copy](self)

    __copy__ = __deepcopy__ = copy  # a copy of the mode would cut the link to the derivative
