"""Forward mode: each value carries its slope, as the tuples of lesson 01 do.

Here the `link` of a traced value is that slope. While one number serves as the slope of a whole
array, it stays one number.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .traced import ONE, Function, Mode


class Forward(Mode):
    def chain(self, value: Any, a: Any, by_a: Any, b: Any = None, by_b: Any = None) -> Any:
        slope = a.link if by_a is ONE else a.link * by_a
        if b is not None:
            slope = slope + (b.link if by_b is ONE else b.link * by_b)
        return self.wrap(value, slope)

    def linear(self, value: Any, function: Function, transpose: Function, *inputs: Any) -> Any:
        # The slope of a sum is the sum of the slopes, and so it is for every linear function.
        return self.wrap(value, function(*map(self.slope_of, inputs)))

    def product(self, function: Function, transposes: Sequence[Function], a: Any, b: Any) -> Any:
        u, v = self.unwrap(a), self.unwrap(b)
        value = function(u, v)
        if not self.owns(b):
            return self.wrap(value, function(self.slope_of(a), v))
        if not self.owns(a):
            return self.wrap(value, function(u, self.slope_of(b)))
        return self.wrap(value, function(self.slope_of(a), v) + function(u, self.slope_of(b)))

    def slope_of(self, x: Any) -> Any:
        """One slope for each entry of x. Those of a constant are 0."""
        if not self.owns(x):
            return np.zeros(x.shape)[()]
        return x.link if x.link.shape == x.shape else x.link * np.ones(x.shape)


def push_forward(f: Function, x: Any, direction: Any) -> tuple[Any, Any]:
    """f(x), and the rate at which it changes as x moves in `direction`."""
    mode = Forward()
    y = mode.run(f, mode.wrap(x, direction))
    return mode.unwrap(y), mode.slope_of(y)
