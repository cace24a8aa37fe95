"""Reverse mode: record the local slopes on a tape, then multiply them from the output backwards.

Here the `link` of a traced value is its place on the tape. The tape lists, for each value, the
inputs that it came from and the way back to each: a local slope to multiply by, or a function.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from .linear import Placed, scatter, sum_to_shape
from .traced import ONE, Function, Mode


class Reverse(Mode):
    def __init__(self) -> None:
        super().__init__()
        self.tape: list[Sequence[tuple[int, Any]]] = []

    def record(self, value: Any, ways_back: Sequence[tuple[int, Any]]) -> Any:
        self.tape.append(ways_back)
        return self.wrap(value, len(self.tape) - 1)

    def keep(self, constant: Any) -> Any:
        # The function may change an array after using it, before the tape is read.
        return constant if type(constant) is np.float64 else constant.copy()

    def chain(self, value: Any, a: Any, by_a: Any, b: Any = None, by_b: Any = None) -> Any:
        if type(value) is not np.float64:
            by_a = undo_broadcast(by_a, a, value)
            by_b = None if b is None else undo_broadcast(by_b, b, value)
        if b is None:
            return self.record(value, ((a.link, by_a),))
        return self.record(value, ((a.link, by_a), (b.link, by_b)))

    def linear(self, value: Any, function: Function, transpose: Function, *inputs: Any) -> Any:
        ways_back = [
            (x.link, lambda g, i=i: transpose(g, i)) for i, x in enumerate(inputs) if self.owns(x)
        ]
        return self.record(value, ways_back)

    def product(self, function: Function, transposes: Sequence[Function], a: Any, b: Any) -> Any:
        u = a.value if self.owns(a) else self.keep(a)
        v = b.value if self.owns(b) else self.keep(b)
        ways_back = [(a, lambda g: transposes[0](g, v)), (b, lambda g: transposes[1](g, u))]
        return self.record(function(u, v), [(x.link, way) for x, way in ways_back if self.owns(x)])

    def backward(self, output: int, seed: Any) -> Any:
        """The slope by the input of the value at place `output`. None if there is no path."""
        slopes: list[Any] = [None] * output + [seed]
        # A loop over x[i] sends back n single entries. Each as a whole array would cost O(n²).
        pieces: dict[int, list[Placed]] = defaultdict(list)
        for place in range(output, -1, -1):
            if place in pieces:
                add_slope(slopes, place, scatter(pieces.pop(place)))
            ways_back = self.tape[place] if slopes[place] is not None else ()
            for edge in ways_back:
                source, way = edge
                if callable(way):
                    share = way(slopes[place])
                elif way is ONE:
                    share = slopes[place]
                else:  # NumPy multiplies in place when nothing else holds the array
                    share = (take(slopes, place) if edge is ways_back[-1] else slopes[place]) * way
                if type(share) is Placed:
                    pieces[source].append(share)
                else:
                    add_slope(slopes, source, share)
                del share  # for the same reason
            g = slopes.pop()
        return g


def take(slopes: list[Any], place: int) -> Any:
    slope, slopes[place] = slopes[place], None
    return slope


def add_slope(slopes: list[Any], place: int, share: Any) -> None:
    """A value that was used twice has two paths to the output, and they add."""
    slopes[place] = share if slopes[place] is None else take(slopes, place) + share


def undo_broadcast(slope: Any, x: Any, result: Any) -> Any:
    """Where NumPy stretched x to the shape of the result, the way back sums over the copies."""
    shape = x.value.shape
    if shape == result.shape:
        return slope
    return lambda g: sum_to_shape(g if slope is ONE else g * slope, shape)


def pull_back(f: Function, x: Any) -> tuple[Any, Function]:
    """f(x), and a function from the slopes by f's output to the slopes by x."""
    mode = Reverse()
    y = mode.run(f, mode.record(mode.keep(x), ()))

    def back(seed: Any) -> Any:
        slopes = mode.backward(y.link, seed) if mode.owns(y) else None
        return np.zeros(x.shape)[()] if slopes is None else slopes

    return mode.unwrap(y), back
