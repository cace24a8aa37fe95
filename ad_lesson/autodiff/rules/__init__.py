"""The rules for functions of whole arrays.

Few have a derivative of their own, as a `Linear`. The rest are written in terms of those, which
gives them their derivatives in both modes and to any order.
"""

from . import calculus, einsum, flat, linalg, moving, products, shapes, special, statistics, totals  # noqa: F401
