"""Try one stage of a learner's engine. It needs only the stages' names, and `.value`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...checks import Floats
from ...exercises.exercise import Function, NotAsAsked
from ...exercises.probes import Named
from .engine import ArrayFunction

X = [1.0, 2.0]
Y = [3.0, 4.0]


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


class Graph:
    """Builds a calculation from the learner's tensors, before they have any operation."""

    def __init__(self, stage: Function) -> None:
        self.stage = stage
        self.calls = 0
        self.edges: list[tuple[Any, Any]] = []  # a parent, and its child
        self.x, self.y = (new_tensor(stage, np.array(value)) for value in (X, Y))

    def plus(self, a: Any, b: Any) -> Any:
        return self._made(a.value + b.value, (a, lambda g: g), (b, lambda g: g))

    def times(self, a: Any, b: Any) -> Any:
        return self._made(a.value * b.value, (a, lambda g: g * b.value), (b, lambda g: g * a.value))

    def total(self, a: Any) -> Any:
        return self._made(np.array(a.value.sum()), (a, lambda g: g * np.ones(len(a.value))))

    def _made(self, value: Floats, *links: tuple[Any, ArrayFunction]) -> Any:
        watched = [(parent, self._watched(vjp)) for parent, vjp in links]
        child = new_tensor(self.stage, value, watched)
        self.edges += [(parent, child) for parent, _ in links]
        return child

    def _watched(self, vjp: ArrayFunction) -> ArrayFunction:
        def watched(g: Floats) -> Floats:
            self.calls += 1
            share = vjp(g)
            return np.broadcast_to(share, np.shape(share))  # read-only: it may be another's too

        return watched


def shared_middle(graph: Graph) -> Any:
    u = graph.times(graph.x, graph.y)
    return graph.plus(u, graph.times(graph.times(u, graph.x), u))


def doubled_ten_times(graph: Graph) -> Any:
    u = graph.x
    for _ in range(10):
        u = graph.plus(u, u)
    return u


CALCULATIONS: dict[str, Callable[[Graph], Any]] = {
    "x * y": lambda graph: graph.times(graph.x, graph.y),
    "x * y + x": lambda graph: graph.plus(graph.times(graph.x, graph.y), graph.x),
    "x + y + x": lambda graph: graph.plus(graph.plus(graph.x, graph.y), graph.x),
    "x * x": lambda graph: graph.times(graph.x, graph.x),
    "u + u * x * u, where u = x * y": shared_middle,
    "u + u, where u is x doubled nine times in that way": doubled_ten_times,
}


def calculations(more: str = "") -> list[tuple[Named]]:
    return [(Named(f"total({text}){more}", build),) for text, build in CALCULATIONS.items()]


def tape_is_in_order(tape_of: Function, build: Named) -> object:
    if is_blank(tape_of):
        return ...
    graph = Graph(tape_of)
    output = graph.total(build(graph))
    tape = tape_of(output)
    if "Operators" in tape_of.__globals__ and not hasattr(output, "__rmatmul__"):
        raise NotAsAsked("Your tensors have no operators. Begin with: class Tensor(Operators):")
    if any(isinstance(kept, list | set | dict) and kept for kept in tape_of.__defaults__ or ()):
        raise NotAsAsked(
            "Python makes a default such as tape=[] only once, so this tape would grow with every "
            "call. Make the list inside the function."
        )
    if not isinstance(tape, list | tuple):
        raise NotAsAsked("Return the tape as a list of tensors.")
    places = {id(tensor): place for place, tensor in enumerate(tape)}
    if any(id(tensor) not in places for edge in graph.edges for tensor in edge):
        raise NotAsAsked(
            "A tensor is missing. The tape holds the output, its parents, their parents and so on, "
            "back to the inputs. It holds the tensors themselves, and not their values or links."
        )
    if len(places) < len(tape):
        raise NotAsAsked(
            "A tensor is on the tape twice, so a sweep would pass its adjoint on twice. Remember "
            "which ones you have seen."
        )
    if any(places[id(parent)] > places[id(child)] for parent, child in graph.edges):
        raise NotAsAsked(
            "A tensor comes before one of its parents. Put it on the tape only when all of its "
            "parents are there."
        )
    return True


def adjoints_by(backward: Function, build: Named) -> object:
    if is_blank(backward):
        return ...
    graph = Graph(backward)
    inputs = [graph.x, graph.y]
    first = _adjoints(backward(graph.total(build(graph)), list(inputs)), inputs)
    if graph.calls > 10 * len(graph.edges):
        raise NotAsAsked(
            f"That calls the VJPs {graph.calls} times, for {len(graph.edges)} links. Following "
            "each path by itself doubles the work at every fork. Go along the tape once."
        )
    again = _adjoints(backward(graph.total(build(graph)), list(inputs)), inputs)
    if not all(map(np.array_equal, first, again)):
        raise NotAsAsked(
            "A second sweep with the same x and y gives other slopes, so adjoints are left over "
            "from the first. Begin each sweep afresh."
        )
    return first


def value_and_adjoints(*tracked: int) -> Function:
    """Observe an operation whose arguments at these places are tensors."""

    def observe(operation: Function, *arguments: Any) -> object:
        if is_blank(operation):
            return ...
        inputs = {place: new_tensor(operation, arguments[place]) for place in tracked}
        result = operation(*(inputs.get(place, given) for place, given in enumerate(arguments)))
        if result is None or result is ...:
            return result
        if not isinstance(result, part_of(operation, "Tensor")):
            raise NotAsAsked("Return a Tensor. A plain array has no links for the sweep to follow.")
        g = np.arange(1.0, np.size(result.value) + 1).reshape(np.shape(result.value))
        loss = new_tensor(operation, np.array(0.0), [(result, lambda seed: seed * g)])
        adjoints = part_of(operation, "backward")(loss, [*inputs.values()])
        shown = result.value, *_adjoints(adjoints, [*inputs.values()])
        for parent, vjp in getattr(result, "links", ()):
            _check_vjp(vjp, g, np.shape(parent.value))
        return shown

    return observe


def _check_vjp(vjp: ArrayFunction, g: Floats, shape: tuple[int, ...]) -> None:
    """A sweep can hide these faults: it may broadcast a share, and it calls each VJP only once."""
    share = np.array(vjp(g))
    if share.shape != shape:
        raise NotAsAsked(
            f"A VJP must return its parent's shape, {shape}, but this one returns {share.shape}."
        )
    if not np.array_equal(share, vjp(g), equal_nan=True):
        raise NotAsAsked("A second call of the VJP gives another result. Make its zeros inside it.")


def _adjoints(returned: object, inputs: list[Any]) -> list[Floats]:
    if not isinstance(returned, list | tuple) or len(returned) != len(inputs):
        raise NotAsAsked("backward must return a list, with one array for each of the inputs.")
    for adjoint, tensor in zip(returned, inputs):
        has, wanted = np.shape(adjoint), np.shape(tensor.value)
        if np.asarray(adjoint).dtype.kind not in "iuf" or (has != wanted and not np.any(adjoint)):
            raise NotAsAsked(
                "Each adjoint must be an array of numbers, with the shape of its input. An input "
                "that the output does not use gets an array of zeros."
            )
        if has != wanted:
            cause = "A broadcast is not summed" if np.size(adjoint) > np.prod(wanted) else ""
            raise NotAsAsked(
                f"{cause or 'A shape is wrong'}: an input of shape {wanted} got an adjoint of "
                f"shape {has}. Every VJP must return its own parent's shape."
            )
    return [np.array(adjoint, dtype=float) for adjoint in returned]
