"""Derivatives of ordinary NumPy code: lessons 08 and 09 at full size.

Read these first:

traced.py        a number with operators of its own, like lesson 08's Dual and lesson 09's Node
forward.py       forward mode: multiply the local slopes as the function runs
reverse.py       reverse mode: write them on a tape, and multiply them backwards
slopes.py        the local slope of each elementwise function
derivatives.py   derivative, gradient, jacobian and hessian

Then, as you need them:

mode.py          what the two modes share, and how nested calls stay apart
rules/           functions of whole arrays: indexing, sums, products, linear algebra
custom.py        a rule for a function of your own
checking.py      a gradient against finite differences
differences.py   the best step for those
lookalike.py     the methods that a traced value shares with NumPy's arrays
traced_array.py  `+=` on arrays that overlap
dispatch.py      how a NumPy function finds its rule
scatter.py       adding up derivatives that touch only a few entries
structures.py    parameters in dicts, lists and tuples
errors.py        what to say when a function cannot be differentiated
"""

from . import rules, slopes  # noqa: F401  (importing them registers their rules)
from .checking import check_gradient
from .custom import with_derivative
from .derivatives import derivative, gradient, hessian, jacobian, value_and_gradient
from .rules.special import logsumexp, softmax
from .traced import as_operand, plain

__all__ = [
    "as_operand",
    "check_gradient",
    "derivative",
    "gradient",
    "hessian",
    "jacobian",
    "logsumexp",
    "plain",
    "softmax",
    "value_and_gradient",
    "with_derivative",
]
