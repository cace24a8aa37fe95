"""Functions that are flat between their jumps, or ask only for a shape. They carry no slope."""

import numpy as np

from ..dispatch import RULES, Function, Value
from ..traced import partner, plain

FLAT: list[Function] = [
    *(np.less, np.less_equal, np.greater, np.greater_equal, np.isclose, np.allclose),
    *(np.isnan, np.isinf, np.isfinite, np.signbit, np.isrealobj, np.iscomplexobj),
    *(np.argmax, np.argmin, np.argsort, np.argpartition, np.searchsorted, np.digitize),
    *(np.sign, np.floor, np.ceil, np.trunc, np.rint, np.round, np.around),
    *(np.floor_divide, np.shape, np.ndim, np.size, np.result_type, np.linalg.matrix_rank),
    *(np.zeros_like, np.ones_like, np.empty_like, np.imag),
    *(np.triu_indices_from, np.tril_indices_from, np.diag_indices_from),
]
NONZERO: list[Function] = [np.any, np.all, np.nonzero, np.flatnonzero, np.count_nonzero]


def on_values(function: Function) -> Function:
    return lambda *args, **options: function(
        *map(plain, args), **{name: plain(value) for name, value in options.items()}
    )


def unequal(a: Value, b: Value) -> Value:
    result = plain(partner(a)) != plain(partner(b))
    if not result.all():
        raise TypeError(
            "A differentiated value ties in == or != (or is 0 in an `if`). That branch holds "
            "at one point only, so it cannot tell the slope there. Use one formula for the "
            "whole neighbourhood, such as a series where abs(x) < 1e-4."
        )
    return result


def on_nonzero(function: Function) -> Function:
    return lambda a, *args, **options: function(unequal(a, 0), *args, **options)


RULES.update({function: on_values(function) for function in FLAT})
RULES.update({function: on_nonzero(function) for function in NONZERO})
RULES[np.not_equal] = unequal
RULES[np.equal] = lambda a, b: ~unequal(a, b)
