"""Derivatives of ordinary NumPy code: lessons 08 and 09. Read the files in this order.

slopes.py        the local slope of each elementwise function
forward.py       forward mode: multiply the local slopes as the function runs
reverse.py       reverse mode: write them on a tape, and multiply them backwards
derivatives.py   derivative, gradient, jacobian and hessian
traced.py        the stand-in for a number, which hands each operation to its mode
dispatch.py      how Python's operators and NumPy's functions reach that stand-in
linear.py        functions that move or add entries, each with its transpose
composite.py     functions written in terms of all the others
"""

from . import composite, dispatch, linear  # noqa: F401  (importing them registers their rules)
from .derivatives import derivative, gradient, hessian, jacobian, value_and_gradient
from .traced import as_operand, plain

__all__ = [
    "as_operand",
    "derivative",
    "gradient",
    "hessian",
    "jacobian",
    "plain",
    "value_and_gradient",
]
