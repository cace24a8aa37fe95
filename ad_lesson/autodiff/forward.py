"""Forward mode: each value carries its slope, as the dual numbers of lesson 08 do.

The usual name for that slope is the tangent, and a whole pass is a Jacobian-vector product (JVP).
"""

from collections.abc import Sequence

import numpy as np

from .dispatch import Function, Value
from .errors import refuse_leftover
from .mode import Linear, Mode, Parent
from .scatter import accumulate, dense
from .traced import ONE, Traced, trace


class Forward(Mode):
    def chain(self, value: Value, *parents: Parent) -> Traced:
        """Multiply each parent's tangent by its local slope, and add."""
        if not self.running:
            refuse_leftover()
        tangent = None
        for parent, local in parents:
            if isinstance(parent, Traced) and parent.mode is self:
                if type(local) is Linear:
                    term = local.jvp(self.tangent_of(parent))
                else:
                    term = parent.tangent if local is ONE else parent.tangent * local
                tangent = term if tangent is None else accumulate(tangent, term)
        return trace(value, self, dense(tangent))

    def tangent_of(self, x: Value) -> Value:
        """A tangent for each entry of x. Until it is asked for, one number may serve them all."""
        if not self.owns(x):
            return np.zeros(x.shape)[()]
        return x.tangent if x.tangent.shape == x.shape else x.tangent * np.ones(x.shape)


def jvp(f: Function, inputs: Sequence[Value], seeds: Sequence[Value]) -> tuple[Value, Value]:
    """f(*inputs), and the rate at which it changes as the inputs move at the rates `seeds`."""
    mode = Forward()
    y = mode.run(f, *[trace(x, mode, seed) for x, seed in zip(inputs, seeds)])
    return mode.value_of(y), mode.tangent_of(y)
