"""Reverse mode: record the local slopes on a tape, then multiply them from the output backwards.

The tape is also called a Wengert list. The derivative of the output with respect to a node is that
node's adjoint, and a whole sweep is a vector-Jacobian product (VJP).
"""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from .dispatch import Function, Shape, Value
from .mode import Linear, Mode, Parent
from .scatter import accumulate, dense
from .traced import ONE, Traced
from .traced_array import trace

# For each node, its parents: their places, each with a local slope or a function to apply.
Tape: TypeAlias = list[list[tuple[int, Value | Function]]]


def backward(tape: Tape, output: int, seed: Value) -> list[Value]:
    """Lesson 09's sweep. Returns the adjoints, which are None where no path leads."""
    adjoints: list[Value] = [None] * len(tape)
    adjoints[output] = seed
    for place in range(output, -1, -1):
        if tape[place] and adjoints[place] is not None:
            adjoint = dense(adjoints[place])
            adjoints[place] = None  # frees its memory in time
            for parent, local in tape[place]:
                share = local(adjoint) if callable(local) else adjoint * local
                so_far = adjoints[parent]
                adjoints[parent] = share if so_far is None else accumulate(so_far, share)
    return adjoints


class Reverse(Mode):
    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.tape: Tape = [[] for _ in range(inputs)]

    def chain(self, value: Value, *parents: Parent) -> Traced:
        """Add a node to the tape."""
        node = []
        for parent, local in parents:
            if isinstance(parent, Traced) and parent.mode is self:
                if type(local) is Linear:
                    local = local.vjp
                elif type(value) is not np.float64:
                    local = _for_arrays(local, parent.value.shape, value.shape)
                node.append((parent.place, local))
        self.tape.append(node)
        return trace(value, self, None, len(self.tape) - 1)

    def saved(self, thing: Value) -> Value:
        if isinstance(thing, Traced) and thing.mode is self:
            return thing.value
        # The function may change a constant array after using it, before the tape is read.
        return thing if type(thing) is np.float64 else thing.copy()


def _for_arrays(slope: Value, before: Shape, after: Shape) -> Value | Function:
    """Where NumPy stretched a parent to the shape of the result, the copies' shares add up."""
    if slope is ONE:
        return lambda adjoint: sum_to_shape(adjoint, before)
    return slope if before == after else lambda adjoint: sum_to_shape(adjoint * slope, before)


def sum_to_shape(adjoint: Value, shape: Shape) -> Value:
    """The way back through broadcasting."""
    if adjoint.shape == shape:
        return adjoint
    if not shape:
        return adjoint.sum()
    added = adjoint.ndim - len(shape)
    stretched = [added + axis for axis, length in enumerate(shape) if length == 1]
    return adjoint.sum((*range(added), *stretched)).reshape(shape)


def vjp(f: Function, inputs: Sequence[Value]) -> tuple[Value, Callable[[Value], list[Value]]]:
    """f(*inputs), and a function from the adjoint of that result to the adjoints of the inputs."""
    mode = Reverse(len(inputs))
    y = mode.run(f, *[trace(mode.saved(x), mode, None, place) for place, x in enumerate(inputs)])

    def sweep(seed: Value) -> list[Value]:
        adjoints = backward(mode.tape, y.place, seed) if mode.owns(y) else [None] * len(inputs)
        return [np.zeros(x.shape)[()] if g is None else dense(g) for x, g in zip(inputs, adjoints)]

    return mode.value_of(y), sweep
