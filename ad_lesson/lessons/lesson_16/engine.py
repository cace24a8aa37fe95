"""One finished engine, whose results the checker compares with the learner's."""

from collections.abc import Callable, Sequence
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...checks import Floats

ArrayFunction = Callable[[Floats], Floats]
TICKETS = count()


class Tensor:
    def __init__(
        self, value: ArrayLike, links: Sequence[tuple["Tensor", ArrayFunction]] = ()
    ) -> None:
        self.value = np.asarray(value, float)
        self.links = links
        self.ticket = next(TICKETS)

    def __add__(self, other: "Tensor | float") -> "Tensor":
        return add(self, other if isinstance(other, Tensor) else Tensor(other))

    def __mul__(self, other: "Tensor | float") -> "Tensor":
        return multiply(self, other if isinstance(other, Tensor) else Tensor(other))

    __radd__, __rmul__ = __add__, __mul__


def tape_of(output: Tensor) -> list[Tensor]:
    found = {output}
    waiting = [output]
    while waiting:
        parents = {parent for parent, _ in waiting.pop().links} - found
        found |= parents
        waiting += parents
    return sorted(found, key=lambda tensor: tensor.ticket)  # a parent is made before its child


def sweep(
    output: Tensor,
    inputs: list[Tensor],
    update: Callable[[Floats, Floats], Floats] = np.add,
    order: Callable[[list[Tensor]], Any] = reversed,
) -> list[Floats]:
    tape = tape_of(output)
    adjoints = {tensor: np.zeros_like(tensor.value) for tensor in tape + inputs}
    adjoints[output] = np.array(1.0)
    for tensor in order(tape):
        for parent, vjp in tensor.links:
            adjoints[parent] = update(adjoints[parent], vjp(adjoints[tensor]))
    return [adjoints[tensor] for tensor in inputs]


def backward(output: Tensor, inputs: list[Tensor]) -> list[Floats]:
    return sweep(output, inputs)


def unbroadcast(g: Floats, shape: tuple[int, ...]) -> Floats:
    padded = (1,) * (np.ndim(g) - len(shape)) + shape
    return np.sum(g, tuple(axis for axis, size in enumerate(padded) if size == 1)).reshape(shape)


def add(a: Tensor, b: Tensor) -> Tensor:
    return broadcasting(a.value + b.value, (a, 1.0), (b, 1.0))


def multiply(a: Tensor, b: Tensor) -> Tensor:
    return broadcasting(a.value * b.value, (a, b.value), (b, a.value))


def broadcasting(value: Floats, *parents: tuple[Tensor, Floats | float]) -> Tensor:
    """A result that has these parents, each with its local slope entry by entry."""

    def link(parent: Tensor, slope: Floats | float) -> tuple[Tensor, ArrayFunction]:
        return parent, lambda g: unbroadcast(g * slope, parent.value.shape)

    return Tensor(value, [link(*parent) for parent in parents])


def matmul(a: Tensor, b: Tensor) -> Tensor:
    return Tensor(a.value @ b.value, [(a, lambda g: g @ b.value.T), (b, lambda g: a.value.T @ g)])


def elementwise(function: ArrayFunction, local_slope: ArrayFunction, x: Tensor) -> Tensor:
    return broadcasting(function(x.value), (x, local_slope(x.value)))


def total(x: Tensor, axis: int | None = None) -> Tensor:
    kept = x.value.sum(axis, keepdims=True).shape
    return Tensor(x.value.sum(axis), [(x, lambda g: g.reshape(kept) * np.ones(x.value.shape))])


def pick(x: Tensor, index: Any) -> Tensor:
    places = np.ravel(np.arange(x.value.size).reshape(x.value.shape)[index])

    def vjp(g: Floats) -> Floats:
        return np.bincount(places, np.ravel(g), x.value.size).reshape(x.value.shape).astype(float)

    return Tensor(x.value[index], [(x, vjp)])
