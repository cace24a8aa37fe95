"""The backward pass on a graph, and the cost of the two modes: lesson 09."""

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from ...checks import Floats
from ...figures.controls import count_slider, replay_slider
from ...figures.live import LiveFigure
from ...figures.style import DATA, METHODS, SLOPE, VALUE, add_legend, moving_line, panels

MOST_NODES = 10  # more would not fit in the picture
ARC = np.linspace(0, np.pi, 40)


class Node(Protocol):
    name: str
    value: float
    parents: Sequence[tuple["Node", float]]  # each with its local slope


def backward_pass(tape: Sequence[Node]) -> LiveFigure:
    """Replay lesson 09's `backward`."""
    tape = list(tape)  # later cells may go on recording
    edges = [(node, *parent) for node in reversed(tape) for parent in node.parents]
    if not edges:
        raise ValueError("This tape holds no operation to replay. Record a formula of its inputs.")
    if len(tape) > MOST_NODES:
        raise ValueError(
            f"The picture has room for {MOST_NODES} nodes, and this tape has {len(tape)}. "
            "Record a shorter formula."
        )
    names = _numbered_names(tape)
    figure, (axes,) = panels(dict(xlim=(-0.5, len(tape) - 0.5), ylim=(-0.5, 1.1)))
    axes.set_axis_off()
    centred = dict(ha="center", va="center", parse_math=False)
    tags = {}
    for place, node in enumerate(tape):
        box = dict(boxstyle="round,pad=0.4", fc="white", ec=VALUE)
        axes.text(
            place, -0.15, f"{names[node]}\n{node.value:.3g}", color=VALUE, bbox=box, **centred
        )
        tag = dict(boxstyle="round,pad=0.3", fc=SLOPE, ec="none")
        tags[node] = axes.text(place, -0.41, "", bbox=tag, animated=True, **centred)
    places = {node: place for place, node in enumerate(tape)}
    arcs = _arcs([(places[parent], places[node]) for node, parent, _ in edges])
    for (across, up), (_, _, local) in zip(arcs, edges):
        axes.plot(across, up, color=DATA, marker="v", markevery=[-1])
        axes.text(across.mean(), up.max(), f"× {local:.3g}", backgroundcolor="white", **centred)
    glow = moving_line(axes, color=SLOPE, lw=12, alpha=0.35)
    head = moving_line(axes, "v", color=SLOPE, ms=13)  # the adjoint travels against the arrow
    axes.plot([], [], "s", mfc="white", mec=VALUE, ms=10, label="value")
    axes.plot([], [], color=DATA, label="local slope")
    axes.plot([], [], "s", color=SLOPE, ms=10, label="adjoint, so far")
    add_legend(figure)

    def update(step: int) -> str:
        adjoints = dict.fromkeys(tape, 0.0) | {tape[-1]: 1.0}
        caption = "Start: the adjoint of the output is 1. All the others begin at 0."
        glow.set_data([], [])
        head.set_data([], [])
        for (node, parent, local), arc in zip(edges[:step], arcs):
            before = adjoints[parent]
            adjoints[parent] += adjoints[node] * local
            glow.set_data(*arc)
            head.set_data(arc[0][:1], arc[1][:1])
            caption = (
                f"From {names[node]} back to {names[parent]}: "
                f"{before:.3g} + {adjoints[node]:.3g} × {local:.3g} = {adjoints[parent]:.3g}"
            )
        for node, label in tags.items():
            label.set_text(f"{adjoints[node]:.3g}")
        return caption

    return LiveFigure(figure, update, step=replay_slider(len(edges), value=0))


def _numbered_names(tape: Sequence[Node]) -> dict[Node, str]:
    """Two products become "product 1" and "product 2"."""
    names = [node.name for node in tape]
    return {
        node: name if names.count(name) == 1 else f"{name} {names[: i + 1].count(name)}"
        for i, (node, name) in enumerate(zip(tape, names))
    }


def _arcs(spans: list[tuple[int, int]]) -> list[tuple[Floats, Floats]]:
    """A half ellipse over each span of the tape. Longer spans pass above shorter ones."""
    sizes = [
        end - start + 0.7 * spans[:i].count((start, end)) for i, (start, end) in enumerate(spans)
    ]
    arcs = []
    for (start, end), size in zip(spans, sizes):
        radius = (end - start) / 2 - 0.2 / size
        arcs.append(
            ((start + end) / 2 - radius * np.cos(ARC), 0.03 + size / max(sizes) * np.sin(ARC))
        )
    return arcs


def cost_of_modes(count: Callable[[int], tuple[int, int]], most: int = 40) -> LiveFigure:
    """`count(n)` gives the multiplications that a gradient costs, forwards and in reverse."""
    sizes = np.arange(2, most + 1)
    costs = np.array([count(n) for n in sizes.tolist()])
    figure, (axes,) = panels(
        dict(xlabel="number of inputs n", ylabel="multiplications by a local slope")
        | dict(xlim=(0, most + 1), ylim=(-0.03 * costs.max(), 1.06 * costs.max())),
    )
    axes.plot(sizes, costs[:, 0], color=METHODS[0], label="forward mode")
    axes.plot(sizes, costs[:, 1], "--", color=METHODS[1], label="reverse mode")
    marks = moving_line(axes, ":o", color="black", lw=1)
    add_legend(figure)

    def update(n: int) -> str:
        forward, reverse = costs[n - sizes[0]]
        marks.set_data([n, n], [forward, reverse])
        return (
            f"n = {n}: forward {forward}, reverse {reverse}. The ratio is {forward / reverse:.0f}."
        )

    return LiveFigure(figure, update, n=count_slider("inputs n", 10, 2, most))
