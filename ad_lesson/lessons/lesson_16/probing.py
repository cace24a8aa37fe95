"""Try one stage of a learner's engine. It needs only the stages' names, and `.value`."""

from typing import Any

import numpy as np

from ...checks import Floats
from ...exercises.exercise import Function, NotAsAsked
from .engine import ArrayFunction


def is_blank(stage: Function) -> bool:
    """A stub is known by its code, because calling it would take the stages before it."""
    code = getattr(stage, "__code__", None)
    return code is not None and ... in code.co_consts and not code.co_names


def part_of(stage: Function, name: str) -> Any:
    if name not in getattr(stage, "__globals__", {}):
        raise NotAsAsked(f"This stage needs {name}. Run the cells above this one.")
    return stage.__globals__[name]


def new_tensor(stage: Function, value: Floats, *links: Any) -> Any:
    try:
        tensor = part_of(stage, "Tensor")(value, *links)
    except TypeError as error:
        raise NotAsAsked(
            f"Both Tensor(value) and Tensor(value, links) must work, but: {error}. Give the class "
            "a method __init__(self, value, links=())."
        ) from None
    if not np.array_equal(getattr(tensor, "value", np.nan), value):
        raise NotAsAsked("A Tensor must keep the array that it is given, as its .value.")
    return tensor


def read_only(adjoint: Floats) -> Floats:
    """Two tensors may be handed the very same array, so neither may change it."""
    return np.broadcast_to(adjoint, np.shape(adjoint))


def value_and_adjoints(*tracked: int) -> Function:
    """Observe an operation whose arguments at these places are tensors."""

    def observe(operation: Function, *arguments: Any) -> object:
        if is_blank(operation):
            return ...
        inputs = {place: new_tensor(operation, arguments[place].copy()) for place in tracked}
        result = operation(*(inputs.get(place, given) for place, given in enumerate(arguments)))
        if result is None or result is ...:
            return result
        if not isinstance(result, part_of(operation, "Tensor")):
            raise NotAsAsked("Return a Tensor. A plain array has no links for the sweep to follow.")
        for parent, vjp in getattr(result, "links", ()):  # first, or the sweep would get the blame
            _check_vjp(vjp, read_only(_counting(result)), np.shape(parent.value))
        shown = result.value, *_swept(operation, result, [*inputs.values()])
        if not all(np.array_equal(inputs[place].value, arguments[place]) for place in tracked):
            raise NotAsAsked("That changes the value of a parent, which others may still need.")
        if len(arguments) == len(tracked) == 2 and arguments[0].shape == arguments[1].shape:
            _check_one_tensor_twice(operation, arguments[0])
        return shown

    return observe


def _counting(result: Any) -> Floats:
    """The adjoint that is sent back: 1, 2, 3, … in the result's shape."""
    return np.arange(1.0, np.size(result.value) + 1).reshape(np.shape(result.value))


def _swept(operation: Function, result: Any, inputs: list[Any]) -> list[Floats]:
    loss = new_tensor(operation, np.array(0.0), [(result, lambda seed: seed * _counting(result))])
    return checked_adjoints(part_of(operation, "backward")(loss, list(inputs)), inputs)


def _check_one_tensor_twice(operation: Function, value: Floats) -> None:
    a, b, both = (new_tensor(operation, value.copy()) for _ in range(3))
    to_a, to_b = _swept(operation, operation(a, b), [a, b])
    (to_both,) = _swept(operation, operation(both, both), [both])
    if not np.allclose(to_both, to_a + to_b, equal_nan=True):
        raise NotAsAsked("When a and b are the very same tensor, it must still get both shares.")


def _check_vjp(vjp: ArrayFunction, g: Floats, shape: tuple[int, ...]) -> None:
    """A sweep can hide these faults: it may broadcast a share, and it calls each VJP only once."""
    share = np.array(vjp(g))
    if share.shape != shape:
        is_unsummed = share.shape == g.shape and _stretches_to(shape, g.shape)
        raise NotAsAsked(
            f"{'A broadcast is not summed. ' * is_unsummed}A VJP must return its parent's shape, "
            f"{shape}, but this one returns {share.shape}."
        )
    if share.dtype.kind in "iu":
        raise NotAsAsked(
            "This VJP returns an array of whole numbers, which cuts off any fraction of g. "
            "np.zeros_like copies the type of its array, and np.zeros(shape) makes floats."
        )
    if not np.array_equal(share, vjp(g), equal_nan=True):
        raise NotAsAsked(
            "A second call of the VJP gives another result. Any array that it adds to must be "
            "made inside it."
        )


def _stretches_to(shape: tuple[int, ...], whole: tuple[int, ...]) -> bool:
    axes = zip(shape[::-1], whole[::-1])
    return len(shape) <= len(whole) and all(own in (1, length) for own, length in axes)


def checked_adjoints(returned: object, inputs: list[Any]) -> list[Floats]:
    if not isinstance(returned, list | tuple) or len(returned) != len(inputs):
        raise NotAsAsked("backward must return a list, with one array for each of the inputs.")
    for adjoint, tensor in zip(returned, inputs):
        has, wanted = np.asarray(adjoint).shape, np.shape(tensor.value)
        if np.asarray(adjoint).dtype.kind not in "iuf" or (has != wanted and not np.any(adjoint)):
            raise NotAsAsked(
                "Each adjoint must be an array of numbers, with the shape of its input. An input "
                "that the output does not use gets an array of zeros."
            )
        if has != wanted:
            raise NotAsAsked(f"An input of shape {wanted} got an adjoint of shape {has}.")
    return [np.array(adjoint, dtype=float) for adjoint in returned]
