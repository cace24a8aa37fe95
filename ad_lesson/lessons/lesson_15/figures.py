"""Lesson 15: a river, a plate, an unrolled loop, a held-out error, and weights that move."""

from functools import cache, partial

import numpy as np
from matplotlib.colors import LinearSegmentedColormap

from ...autodiff import gradient
from ...autodiff.dispatch import Function, Value
from ...checks import Floats
from ...figures.controls import count_slider, slider
from ...figures.live import Alert, LiveFigure
from ...figures.style import (
    DATA,
    SLOPE,
    TRUTH,
    VALUE,
    WEIGHT_NAMES,
    WEIGHTS,
    add_legend,
    listed,
    moving_line,
    panels,
    tangent_line,
)
from ...simplex import project

BEACH = 20  # the pond that the lesson scores
HOURS = range(20, 361, 20)
ZERO = 1e-6  # a smaller weight is not in use, and a smaller margin is closed


def one_drain(levels_from: Function, count: int) -> LiveFigure:
    """The level in each of `count` ponds, which is `levels_from(drain)` if one drain is open."""
    ponds = np.arange(count)
    table = np.array([levels_from(drain) for drain in ponds])
    top = table.max()
    figure, (axes,) = panels(
        dict(xlabel="pond (the river flows to the right)", ylabel="level of dirt")
        | dict(xlim=(-1, count), ylim=(-0.1 * top, 1.1 * top))
    )
    axes.axvline(BEACH, color=TRUTH, ls="--", lw=1, label="beach")
    curve = moving_line(axes, ".-", color=VALUE, label="settled level")
    opening = moving_line(axes, "^", color=DATA, ms=9, label="open drain")
    add_legend(figure)

    def update(drain: float) -> str:
        levels = table[round(drain)]
        curve.set_data(ponds, levels)
        opening.set_data([drain], [-0.05 * top])
        return f"With only drain {drain:.0f} open, the level at the beach is {levels[BEACH]:.2f}."

    return LiveFigure(figure, update, drain=count_slider("open drain", 5, 0, count - 1))


def heated_plate(temperatures: Floats, slopes: Floats) -> LiveFigure:
    """Two numbers for each cell of a square plate, listed row by row."""
    side = round(np.sqrt(len(slopes)))
    figure, row = panels(
        dict(title="Forwards: the temperature", xlabel="column", ylabel="row"),
        dict(title="Backwards: the slope of the score", xlabel="column", ylabel="row"),
        height=3.8,
    )
    for axes, values, colour in zip(row, (temperatures, slopes), (VALUE, SLOPE)):
        square = np.reshape(values, (side, side))
        shades = LinearSegmentedColormap.from_list("shades", ["white", colour])
        figure.colorbar(axes.imshow(square, shades, origin="lower"), ax=axes)
        axes.contour(square, 12, colors=TRUTH, linewidths=0.4)
        axes.spines[:].set_visible(True)
    steepest = np.argmax(np.abs(slopes))
    caption = (
        f"{len(slopes):,} slopes. Heat matters most in row {steepest // side}, "
        f"column {steepest % side}, where the slope is {slopes[steepest]:.2f}."
    )
    return LiveFigure(figure, lambda: caption)


def gradient_and_tape_length(function: Function, x: Floats) -> tuple[Floats, int]:
    lengths = []

    def measured(traced: Value) -> Value:
        result = function(traced)
        lengths.append(len(traced.mode.tape))
        return result

    return gradient(measured)(x), lengths[0]


def unrolling(looped: Function, settled: Function, inflow: Floats) -> LiveFigure:
    """The gradient of `looped(inflow, hours)` beside that of `settled(inflow)`."""
    true, short_tape = gradient_and_tape_length(settled, inflow)

    @cache
    def unrolled(hours: int) -> tuple[Floats, int, float]:
        slopes, length = gradient_and_tape_length(partial(looped, hours=hours), inflow)
        return slopes, length, np.abs(slopes - true).max()

    _, lengths, errors = zip(*map(unrolled, HOURS))
    figure, (left, right) = panels(
        dict(xlabel="drain", ylabel="slope of the level at the beach"),
        dict(xlabel="nodes on the tape", ylabel="largest error in a slope", yscale="log"),
    )
    left.plot(true, "o", color=TRUTH, mfc="white", label="by the adjoint")
    so_far = moving_line(left, ".-", color=SLOPE, label="by unrolling")
    right.plot(lengths, errors, color=DATA)
    now = moving_line(right, "o", color=SLOPE)
    add_legend(figure)

    def update(hours: float) -> str:
        slopes, length, error = unrolled(round(hours))
        so_far.set_data(np.arange(len(slopes)), slopes)
        now.set_data([length], [error])
        return (
            f"Unrolling: {length} nodes on the tape, and the largest error is {error:.2g}.\n"
            f"The adjoint method: {short_tape} nodes."
        )

    return LiveFigure(figure, update, hours=slider("hours", 40, HOURS[0], HOURS[-1], 10))


def penalty_slope(error_at: Function, slope_at: Function) -> LiveFigure:
    low, high = -7, 3
    places = np.linspace(low, high, 41)
    figure, (axes,) = panels(
        dict(xlabel="p, the logarithm of the penalty", ylabel="held-out error")
    )
    axes.plot(places, [error_at(p) for p in places], color=VALUE, label="error of the fit")
    axes.set(xlim=axes.get_xlim(), ylim=(0, axes.get_ylim()[1]))
    tangent = moving_line(axes, color=SLOPE, lw=2.5, label="line with the computed slope")
    dot = moving_line(axes, "o", color=VALUE)
    add_legend(figure)

    def update(p: float) -> str:
        error = error_at(p)
        slope = slope_at(p)
        tangent.set_data(*tangent_line(axes, p, error, slope))
        dot.set_data([p], [error])
        return (
            f"The penalty is {np.exp(p):.2g}. The error is {error:.3f}, and its slope {slope:z.3f}."
        )

    return LiveFigure(figure, update, p=slider("p", -3, low, high, 0.1))


def moving_weights(weights_and_rates: Function) -> LiveFigure:
    """Lesson 07's nearest weights, as the target for the second one moves."""
    low, high = -0.8, 1.2
    figure, (left, right) = panels(
        dict(xlabel="target for x₂", ylabel="best weight", xlim=(low - 0.05, high + 0.05))
        | dict(xticks=np.linspace(low, high, 6), ylim=(-0.1, 1)),
        dict(ylabel="slope of the loss", xlim=(-0.5, 2.5), ylim=(-1.2, 1.8))
        | dict(xlabel="weight", xticks=range(3), xticklabels=WEIGHT_NAMES[:3]),
        width_ratios=[2, 1],
    )

    @cache
    def solved(second: float) -> tuple[Floats, Floats | None, Floats]:
        """The weights, their rates (a kink has none), and the loss's slope for each."""
        target = np.array([0.8, second, 0.2])
        x = project(target)
        g = 2 * (x - target)
        if np.any((x < ZERO) & (g - g.min() < ZERO)):
            return x, None, g
        x, table = weights_and_rates(target)
        return x, table[:, 1], 2 * (x - target)

    seconds = np.linspace(low, high, 11)  # these include both kinks
    curves = np.transpose([solved(second)[0] for second in seconds])
    shared = moving_line(right, "--", color=TRUTH, lw=1, label="shared slope")
    tangents, dots, marks = [], [], []
    for curve, colour, name, marker in zip(curves, WEIGHTS, WEIGHT_NAMES, "os^"):
        left.plot(seconds, curve, color=colour)
        tangents.append(moving_line(left, color=SLOPE, lw=2.5, label="computed rate"))
        dots.append(moving_line(left, marker, color=colour, label=name))
        marks.append(moving_line(right, marker, color=colour, ms=9))
    add_legend(figure)

    def update(target: float) -> str:
        x, rates, g = solved(target)
        unused = x < ZERO
        margins = g - g.min()
        shared.set_data([-0.5, 2.5], [g.min(), g.min()])
        for j in range(3):
            rate = np.nan if rates is None else rates[j]
            tangents[j].set_data(*tangent_line(left, target, x[j], rate))
            dots[j].set_data([target], [x[j]])
            marks[j].set_data([j], [g[j]])
        if rates is None:
            return Alert(f"x = {listed(x, '.2f')}\nA kink: a weight is 0, and has no margin.")
        held = [
            f"{WEIGHT_NAMES[j]} stays at 0: its slope is {margins[j]:.2f} above the shared one."
            for j in np.flatnonzero(unused)
        ]
        state = f"x = {listed(x, '.2f')}, moving at the rates {listed(rates, '.2f')}."
        return f"{state}\n{' '.join(held) or 'All three are in use, and share one slope.'}"

    return LiveFigure(figure, update, target=slider("target for x₂", -0.6, low, high, 0.05))
