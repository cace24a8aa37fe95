"""Forward mode: each value carries its slope, as the dual numbers of lesson 08 do.

The usual name for that slope is the tangent, and a whole pass is a Jacobian-vector product (JVP).
Here a value carries a tangent for each input that it depends on. So a single run, which computes
each local slope once, gives many columns of the Jacobian.
"""

import numpy as np

from .dispatch import Function, Value
from .mode import Linear, Mode, Parent
from .scatter import accumulate, dense
from .traced import ONE, Tangents, Traced
from .traced_array import trace


class Forward(Mode):
    may_have_mixed = False  # whether any operation so far was other than elementwise

    def chain_one(self, value: Value, parent: Traced, slope: Value) -> Traced:
        """Multiply each of the parent's tangents by the local slope."""
        tangents = {}
        for i, tangent in parent.tangents.items():
            tangents[i] = tangent if slope is ONE else tangent * slope
        return trace(value, self, tangents)

    def chain(self, value: Value, *parents: Parent) -> Traced:
        """Do that for every parent, and add the terms that belong to the same input."""
        total: Tangents = {}
        for parent, local in parents:
            if isinstance(parent, Traced) and parent.mode is self:
                for i, tangent in parent.tangents.items():
                    if type(local) is Linear:
                        term = local.jvp(self.tangent_of(parent, i))
                        self.may_have_mixed = True
                    else:
                        term = tangent if local is ONE else tangent * local
                    total[i] = accumulate(total[i], term) if i in total else term
        if self.may_have_mixed:  # then some terms may have come in pieces
            total = {i: dense(tangent) for i, tangent in total.items()}
        return trace(value, self, total)

    def move(self, x: Traced, function: Function, vjp: Function) -> Traced:
        """p[0] takes only its own seed along. The others would be zeros, carried to the end."""
        if isinstance(x.tangents, Seeds):
            return trace(function(x.value), self, Seeds(function(x.tangents.numbers)))
        return super().move(x, function, vjp)

    def tangent_of(self, x: Value, i: int) -> Value:
        """Tangent i, in the shape of x. Until it is asked for, one number may serve every entry."""
        if not self.owns(x) or i not in x.tangents:
            return np.zeros(x.shape)[()]
        tangent = x.tangents[i]
        shape = x.value.shape
        return tangent if tangent.shape == shape else tangent + np.zeros(shape)


class Seeds(Tangents):
    """The tangents of an array whose entries are inputs, with these `numbers`. 0 is a constant."""

    def __init__(self, numbers: Value) -> None:
        self.numbers = numbers
        for i in set(numbers[numbers > 0].tolist()):
            self[i] = (numbers == i).astype(float) if numbers.ndim else ONE
