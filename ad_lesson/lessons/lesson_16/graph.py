"""A calculation in the learner's tensors, with VJPs that note when they are called."""

from typing import Any

import numpy as np

from ...checks import Floats
from ...exercises.exercise import Function, NotAsAsked
from . import engine
from .engine import ArrayFunction, Tensor
from .probing import new_tensor, read_only

X = [1.0, 2.0]
Y = [3, 4]  # whole numbers, as a learner's own arrays often hold
PLAIN_SEED = (
    "A VJP was given a plain Python number, which has no .shape or .sum for it to use. Every "
    "adjoint is an array, the output's too: start from np.array(1.0)."
)


class Graph:
    """The finished engine works each calculation out, and the learner's tensors copy it."""

    def __init__(self, stage: Function) -> None:
        self.stage = stage
        self.inputs = [Tensor(X), Tensor(Y)]
        arrays = np.array(X), np.array(Y)
        self.copies = {x: new_tensor(stage, array) for x, array in zip(self.inputs, arrays)}
        self.arrays: dict[str, Floats] = {}  # two tensors may hold the very same one
        self.calls: list[tuple[Tensor, Tensor]] = []  # a tensor, and the parent that it paid

    def copy(self, output: Tensor) -> Tensor:
        """Give the learner's engine a tensor for each on this output's tape."""
        for tensor in engine.tape_of(output):
            if tensor not in self.copies:
                links = [self._link(tensor, parent, vjp) for parent, vjp in tensor.links]
                array = self.arrays.setdefault(repr(tensor.value.tolist()), tensor.value.copy())
                self.copies[tensor] = new_tensor(self.stage, array, links or ())
        return output

    def _link(self, tensor: Tensor, parent: Tensor, vjp: ArrayFunction) -> tuple[Any, Function]:
        def watched(g: Floats) -> Floats:
            if type(g) in (int, float) and len(tensor.links) == 2:  # it would be unbroadcast
                raise NotAsAsked(PLAIN_SEED)
            self.calls.append((tensor, parent))
            return read_only(vjp(np.asarray(g)))

        return self.copies[parent], watched


def edges_of(output: Tensor) -> list[tuple[Tensor, Tensor]]:
    """Each link, as a tensor and its parent."""
    return [(tensor, parent) for tensor in engine.tape_of(output) for parent, _ in tensor.links]
