"""The backward pass on a graph, and the cost of the two modes: lesson 09."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .controls import count_slider, replay_slider
from .live import LiveFigure
from .style import DATA, METHODS, SLOPE, VALUE, add_legend, moving_line, panels

__all__ = ["backward_pass", "cost_of_modes"]

MOST_NODES = 10
ARC = np.linspace(0, np.pi, 40)


def backward_pass(tape: Sequence[Any]) -> LiveFigure:
    """Replay lesson 09's `backward`. A node has .name, .value and .parents: (node, local slope)."""
    tape = list(tape)  # later cells may go on recording
    edges = [(node, *parent) for node in reversed(tape) for parent in node.parents]
    if not edges or len(tape) > MOST_NODES:
        raise ValueError(
            f"The picture needs one operation, and has room for {MOST_NODES} nodes; this tape has "
            f"{len(tape)}. Record a shorter formula."
        )
    figure, (axes,) = panels(dict(xlim=(-0.5, len(tape) - 0.5), ylim=(-0.5, 1.1)))
    axes.set_axis_off()
    centred = dict(ha="center", va="center", parse_math=False)
    tags = {}
    for place, node in enumerate(tape):
        box = dict(boxstyle="round,pad=0.4", fc="white", ec=VALUE)
        axes.text(place, -0.15, f"{node.name}\n{node.value:.3g}", color=VALUE, bbox=box, **centred)
        tag = dict(boxstyle="round,pad=0.3", fc=SLOPE, ec="none")
        tags[node] = axes.text(place, -0.41, "", bbox=tag, animated=True, **centred)
    arcs = _arcs([(tape.index(parent), tape.index(node)) for node, parent, _ in edges])
    for (across, up), (_, _, local) in zip(arcs, edges):
        axes.plot(across, up, color=DATA, marker="v", markevery=[-1])
        axes.text(across.mean(), up.max(), f"× {local:.3g}", backgroundcolor="white", **centred)
    glow = moving_line(axes, color=SLOPE, lw=12, alpha=0.35)
    axes.plot([], [], "s", mfc="white", mec=VALUE, ms=10, label="value")
    axes.plot([], [], color=DATA, label="local slope")
    axes.plot([], [], "s", color=SLOPE, ms=10, label="adjoint, so far")
    add_legend(figure)

    def update(step: int) -> str:
        adjoints = dict.fromkeys(tape, 0.0) | {tape[-1]: 1.0}
        caption = "Start: the adjoint of the output is 1. All the others begin at 0."
        glow.set_data([], [])
        for (node, parent, local), arc in zip(edges[:step], arcs):
            before = adjoints[parent]
            adjoints[parent] += adjoints[node] * local
            glow.set_data(*arc)
            caption = (
                f"From {node.name} back to {parent.name}: "
                f"{before:.3g} + {adjoints[node]:.3g} × {local:.3g} = {adjoints[parent]:.3g}"
            )
        for node, label in tags.items():
            label.set_text(f"{adjoints[node]:.3g}")
        return caption

    return LiveFigure(figure, update, step=replay_slider(len(edges), value=0))


def _arcs(spans: list[tuple[int, int]]) -> list[tuple[Any, Any]]:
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
