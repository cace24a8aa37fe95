"""Try a learner's tape and sweep. Each message reports something that was seen to happen."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from ...checks import Floats
from ...exercises.exercise import Function, NotAsAsked
from . import engine
from .calculations import Calculation
from .engine import Tensor
from .graph import Graph, edges_of
from .probing import checked_adjoints, is_blank

MOST_CALLS = 10  # of each VJP, on average; following every path takes hundreds
TOO_EARLY = (
    "A tensor passed its adjoint on before all of its own shares had arrived. Go along the tape "
    "from its end: that puts each tensor after all those that use it."
)
UNUSED = "An input that the output does not use is not on the tape. It gets an array of zeros."
AFRESH = "Begin each sweep afresh, with no adjoint left over and no link or tensor taken away."


def tape_is_in_order(tape_of: Function, calculation: Calculation) -> object:
    if is_blank(tape_of):
        return ...
    graph = Graph(tape_of)
    reference = graph.copy(calculation(*graph.inputs))
    output = graph.copies[reference]
    edges = [(graph.copies[child], graph.copies[parent]) for child, parent in edges_of(reference)]
    tape = tape_of(output)
    if "Operators" in tape_of.__globals__ and not hasattr(output, "__rmatmul__"):
        raise NotAsAsked("Your tensors have no operators. Begin with: class Tensor(Operators):")
    if any(isinstance(kept, list | set | dict) and kept for kept in tape_of.__defaults__ or ()):
        raise NotAsAsked(
            "Python makes a default such as tape=[] only once, so this tape would grow with every "
            "call. Make the list inside the function."
        )
    _check_tape(tape, edges)
    try:
        _check_tape(tape_of(output), edges)
    except NotAsAsked as fault:
        raise NotAsAsked(f"The first call is right, but a second one is not. {fault}") from None
    return True


def _check_tape(tape: Any, edges: list[tuple[Any, Any]]) -> None:
    if not isinstance(tape, list | tuple):
        raise NotAsAsked("Return the tape as a list of tensors.")
    places = {id(tensor): place for place, tensor in enumerate(tape)}
    if any(id(tensor) not in places for edge in edges for tensor in edge):
        raise NotAsAsked(
            "A tensor is missing. The tape holds the output, its parents, their parents and so on, "
            "back to the inputs. It holds the tensors themselves, and not their values or links."
        )
    if len(places) > len({id(tensor) for edge in edges for tensor in edge}):
        raise NotAsAsked("The tape holds something that the output was not made from.")
    if len(places) < len(tape):
        raise NotAsAsked(
            "A tensor is on the tape twice, so a sweep would pass its adjoint on twice. Remember "
            "which ones you have seen."
        )
    if any(places[id(parent)] > places[id(child)] for child, parent in edges):
        raise NotAsAsked(
            "A tensor comes before one of its parents. Put it on the tape only when all of its "
            "parents are there."
        )


def adjoints_by(backward: Function, calculation: Calculation) -> object:
    if is_blank(backward):
        return ...
    graph = Graph(backward)
    output = graph.copy(calculation(*graph.inputs))
    try:
        adjoints = _sweep(graph, output, graph.inputs)
    except KeyError as error:
        unused = [graph.copies[x] for x in graph.inputs if x not in engine.tape_of(output)]
        if any(key is x or key == id(x) for key in error.args for x in unused):
            raise NotAsAsked(UNUSED) from None
        raise
    links = len(edges_of(output))
    if len(graph.calls) > MOST_CALLS * links:
        raise NotAsAsked(
            f"That calls the VJPs {len(graph.calls)} times, for {links} links. Following each "
            "path by itself doubles the work at every fork. Go along the tape once."
        )
    if _are_true(adjoints, output, graph.inputs):
        _check_later_sweeps(graph, calculation, output)
    elif _paid_too_early(graph, output):
        raise NotAsAsked(TOO_EARLY)
    return adjoints


def _sweep(graph: Graph, output: Tensor, inputs: list[Tensor]) -> list[Floats]:
    copies = [graph.copies[tensor] for tensor in inputs]
    return checked_adjoints(graph.stage(graph.copies[output], list(copies)), copies)


def _are_true(adjoints: list[Floats], output: Tensor, inputs: list[Tensor]) -> bool:
    return all(map(np.allclose, adjoints, engine.backward(output, inputs)))


def _paid_too_early(graph: Graph, output: Tensor) -> bool:
    if not graph.calls or graph.calls[0][0] is not output:  # it did not even begin at the end
        return False
    awaited = Counter(parent for _, parent in edges_of(output))
    for tensor, parent in graph.calls:
        if awaited[tensor] > 0:
            return True
        awaited[parent] -= 1
    return False


def _check_later_sweeps(graph: Graph, calculation: Calculation, output: Tensor) -> None:
    """Training sweeps again and again, so one sweep must not disturb the next."""
    if not _holds(graph, output, graph.inputs):
        raise NotAsAsked(f"The first sweep is right, but a second one is not. {AFRESH}")
    if not _holds(graph, output, engine.tape_of(output)):
        raise NotAsAsked(
            "Right for x and y, but not if the list also holds the tensors on the way from them "
            "to the output. Those have adjoints too."
        )
    later_outputs: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
        "this output times total(y)": lambda earlier, y: earlier * engine.total(y),
        "total(y)": lambda earlier, y: engine.total(y),
    }
    for words, later in later_outputs.items():
        if _holds(graph, graph.copy(later(output, graph.inputs[1])), graph.inputs):
            continue
        fresh = Graph(graph.stage)
        alone = fresh.copy(later(calculation(*fresh.inputs), fresh.inputs[1]))
        if _holds(fresh, alone, fresh.inputs):  # or else the earlier sweep is not the cause
            raise NotAsAsked(
                f"This sweep is right, but it spoils a later one, from {words}. {AFRESH}"
            )


def _holds(graph: Graph, output: Tensor, inputs: list[Tensor]) -> bool:
    try:
        return _are_true(_sweep(graph, output, inputs), output, inputs)
    except Exception:  # the first sweep raised none, so this is one more way to be wrong
        return False
