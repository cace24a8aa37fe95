"""One neuron, a hidden layer, and how they are trained: lesson 12.

Every figure runs the functions from the lesson's cells, so that a learner's edits show.
"""

from collections.abc import Callable
from functools import lru_cache
from itertools import takewhile

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from numpy.typing import NDArray

from ...autodiff import softmax
from ...checks import Floats
from ...figures.controls import count_slider, log_slider, replay_slider, slider
from ...figures.descending import RECENT, recent_rises
from ...figures.live import Alert, LiveFigure
from ...figures.style import DATA, TRUTH, VALUE, WEIGHTS, add_legend, moving_line, panels

Labels = NDArray[np.integer]
Network = dict[str, Floats]

REACH = 2.4  # from the origin to the edge of the plane
STEPS = 200  # in a replay
EPOCHS = 4  # few, so that a slider can train afresh
RUNAWAY = 1000  # a loss from which a run does not come back; guessing scores under 3
TICKS = np.linspace(-REACH, REACH, 61)
GRID = np.stack(np.meshgrid(TICKS, TICKS), axis=-1).reshape(-1, 2)
PLANE = dict(xlabel="x₁", ylabel="x₂", xlim=(-REACH, REACH), ylim=(-REACH, REACH))
CLASSES = [("ring", "^", WEIGHTS[1]), ("island", "o", WEIGHTS[0])]


def class_map(axes: Axes, points: Floats, labels: Labels) -> Callable[[Floats], None]:
    """Draws the points. The result shades the plane, given a vote from −1 to 1 at each of GRID."""
    colours = LinearSegmentedColormap.from_list("classes", ["#EFD3E3", "white", "#BFE7DC"])
    extent = (-REACH, REACH, -REACH, REACH)
    shade = axes.imshow([[0]], colours, vmin=-1, vmax=1, extent=extent, origin="lower")
    shade.set(interpolation="none", animated=True)
    boundary = PathPatch(Path([(0, 0)]), fill=False, color=TRUTH, lw=1.5, zorder=3, animated=True)
    axes.add_patch(boundary)
    for label, (name, marker, colour) in enumerate(CLASSES):
        dots = moving_line(axes, marker, color=colour, ms=4, label=name)
        dots.set_data(*points[labels == label].T)

    def show(votes: Floats) -> None:
        votes = votes.reshape(len(TICKS), -1)
        shade.set_data(votes)
        contour = axes.contour(TICKS, TICKS, votes, levels=[0])
        boundary.set_path(contour.get_paths()[0])
        contour.remove()

    return show


def one_neuron(neuron: Callable[..., Floats], points: Floats, labels: Labels) -> LiveFigure:
    """`neuron(inputs, weights, bias)` is positive where it answers with the label 1."""
    figure, (plane, curve) = panels(
        PLANE, dict(xlabel="the mix, w₁x₁ + w₂x₂ + b", ylabel="output", xlim=(-7, 7)), height=3.9
    )
    show = class_map(plane, points, labels)
    mixes = np.linspace(-7, 7, 141)
    bend = neuron(mixes[:, None], np.ones(1), 0)
    curve.plot(mixes, bend, color=DATA, lw=1)
    curve.axhline(0, color=TRUTH, lw=1.5, label="decision boundary")
    curve.set_ylim(curve.get_ylim())
    dots = [moving_line(curve, marker, color=colour, ms=4) for _, marker, colour in CLASSES]
    add_legend(figure)

    def update(w1: float, w2: float, bias: float) -> str:
        weights = np.array([w1, w2])
        show(neuron(GRID, weights, bias))
        outputs = neuron(points, weights, bias)
        for label, line in enumerate(dots):
            line.set_data(points[labels == label] @ weights + bias, outputs[labels == label])
        return f"{np.sum((outputs > 0) == labels)} of {len(labels)} points are right."

    return LiveFigure(
        figure,
        update,
        w1=slider("weight w₁", 1, -1.5, 1.5, 0.05),
        w2=slider("weight w₂", 0.5, -1.5, 1.5, 0.05),
        bias=slider("bias b", 0, -2, 2, 0.05),
    )


def decision_boundary(
    new_network: Callable[[int, int, int], Network],
    descend: Callable[..., list[tuple[Network, float]]],
    scores: Callable[[Network, Floats], Floats],
    points: Floats,
    labels: Labels,
) -> LiveFigure:
    """`descend(network, points, labels, rate, steps)` lists each network with its loss."""
    figure, (plane, chart) = panels(
        PLANE,
        dict(xlabel="step", ylabel="loss E", yscale="log", xlim=(0, STEPS), ylim=(0.003, 30)),
        height=3.9,
    )
    show = class_map(plane, points, labels)
    chart.yaxis.set_major_formatter("{x:g}")
    fences = moving_line(plane, "--", color=DATA, lw=1, label="hidden neurons")
    curve = moving_line(chart, color=VALUE, lw=1.2)
    add_legend(figure)

    @lru_cache(maxsize=16)
    def run(width: int, rate: float) -> list[tuple[Network, float]]:
        history = descend(new_network(2, width, 2), points, labels, rate, STEPS)
        return list(takewhile(lambda entry: entry[1] < RUNAWAY, history))

    def update(width: int, rate: float, step: int) -> str:
        networks, losses = zip(*run(width, rate)[: step + 1])
        network = networks[-1]
        show(softmax(scores(network, GRID)) @ [-1, 1])
        fences.set_data(*zero_lines(network["W1"], network["b1"]).T)
        curve.set_data(np.arange(len(losses)), np.clip(losses, *chart.get_ylim()))
        if len(losses) <= step:
            return diverged(f"at step {len(losses)}")
        right = np.sum(scores(network, points).argmax(axis=1) == labels)
        state = f"Step {step}: loss {losses[-1]:.3f}, {right} of {len(labels)} points are right."
        return with_trend(state, np.array(losses))

    return LiveFigure(
        figure,
        update,
        width=count_slider("width", 2, 1, 8),
        rate=log_slider("learning rate", 1, 0.01, 10**1.3, 0.1),
        step=replay_slider(STEPS),
    )


def with_trend(state: str, losses: Floats) -> str:
    if len(losses) == 1:
        return f"{state}\nUntrained: the weights are random."
    recent = losses[-RECENT - 1 :]
    steps = "the last step" if len(recent) == 2 else f"the last {len(recent) - 1} steps"
    if recent_rises(losses):
        return Alert(f"{state}\nOvershooting: the loss has risen within {steps}.")
    fall = 1 - recent[-1] / recent[0]
    if round(fall, 3) > 0:
        return f"{state}\nThe loss fell by {fall:.1%} in {steps}."
    return f"{state}\nThe loss has not fallen in {steps}."


def diverged(when: str) -> Alert:
    return Alert(f"Diverged: the loss passed {RUNAWAY} {when}.\nLower the learning rate.")


def zero_lines(weights: Floats, biases: Floats) -> Floats:
    """For each neuron, the ends of the line in view on which its mix is 0, and then a gap."""
    ends = []
    for (w1, w2), b in zip(weights.T, biases):
        for edge in -REACH, REACH:
            crossings = (edge, -(b + w1 * edge) / w2), (-(b + w2 * edge) / w1, edge)
            ends += [point for point in crossings if np.abs(point).max() <= REACH]
        ends.append((np.nan, np.nan))
    return np.array(ends)


def minibatch_training(
    train: Callable[..., tuple[Network, list[float]]],
    loss: Callable[[Network, Floats, Labels], float],
    network: Network,
    inputs: Floats,
    labels: Labels,
) -> LiveFigure:
    """`train(loss, network, inputs, labels, epochs, ...)` returns a network and its losses."""
    figure, (axes,) = panels(
        dict(xlabel="epochs", ylabel="loss E", yscale="log", xticks=range(EPOCHS + 1))
        | dict(xlim=(0, EPOCHS * 1.02), ylim=(0.01, 10))
    )
    axes.yaxis.set_major_formatter("{x:g}")
    axes.axhline(np.log(10), color=TRUTH, ls=":", lw=1, label="guessing")
    curve = moving_line(axes, color=VALUE, lw=1, drawstyle="steps-post", label="on each minibatch")
    end = moving_line(axes, "o", color=TRUTH, label="on all rows, at the end")
    add_legend(figure)

    @lru_cache(maxsize=256)
    def run(**settings: float) -> tuple[float, list[float]]:
        trained, losses = train(loss, network, inputs, labels, EPOCHS, **settings)
        return loss(trained, inputs, labels), losses

    def update(batch_size: float, momentum: float, rate: float) -> str:
        final, losses = run(batch_size=round(batch_size), momentum=momentum, rate=rate)
        heights = np.clip([*losses, losses[-1], final], *axes.get_ylim())
        curve.set_data(np.linspace(0, EPOCHS, len(losses) + 1), heights[:-1])
        end.set_data([EPOCHS], heights[-1:])
        if not final < RUNAWAY:
            return diverged(f"within {len(losses)} steps")
        state = f"{len(losses)} steps of {batch_size:.0f} rows. Final loss on all rows: {final:.3f}"
        return state if final < np.log(10) else Alert(f"{state}\nThat is no better than guessing.")

    batch_size = log_slider("batch size", 32, 16, 1024, step=np.log10(2))
    batch_size.readout_format = ".0f"
    return LiveFigure(
        figure,
        update,
        batch_size=batch_size,
        momentum=slider("momentum β", 0, 0, 0.99, 0.01),
        rate=log_slider("learning rate", 0.1, 0.01, 10**0.5, 0.1),
    )
