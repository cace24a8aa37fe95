"""Lesson 02: the chain rule, one link at a time."""

import numpy as np

from ... import tuples
from ...figures.controls import slider
from ...figures.live import LiveFigure
from ...figures.style import SLOPE, VALUE, add_legend, moving_line, panels, tangent_line


def chain() -> LiveFigure:
    stages = [lambda I: tuples.mul(I, I), tuples.sin, tuples.exp]
    figure, row = panels(
        dict(title="u = x²", xlabel="x", xlim=(-2.2, 2.2), ylim=(-0.6, 5)),
        dict(title="v = sin u", xlabel="u", xlim=(-0.4, 4.6), ylim=(-1.4, 1.4)),
        dict(title="w = exp v", xlabel="v", xlim=(-1.2, 1.2), ylim=(0, 3.4)),
        height=3.2,
    )
    lines, dots = [], []
    for axes, stage in zip(row, stages):
        low, high = axes.get_xlim()
        inputs = np.linspace(low, high, 200)
        axes.plot(inputs, stage(tuples.variable(inputs))[0], color=VALUE, label="one link")
        lines.append(moving_line(axes, color=SLOPE, lw=2.5, label="its local slope"))
        dots.append(moving_line(axes, "o", color=VALUE))
    add_legend(figure)

    def update(x: float) -> str:
        pair = tuples.variable(x)
        local_slopes = []
        for axes, stage, line, dot in zip(row, stages, lines, dots):
            at = float(pair[0])
            value, slope = map(float, stage(tuples.variable(at)))
            line.set_data(*tangent_line(axes, at, value, slope))
            dot.set_data([at], [value])
            local_slopes.append(slope)
            pair = stage(pair)
        factors = " × ".join(f"{slope:z.3f}" for slope in local_slopes)
        return (
            f"Local slopes: {factors} = {np.prod(local_slopes):z.3f}\n"
            f"The pairs give ({pair[0]:.3f}, {pair[1]:z.3f})."
        )

    return LiveFigure(figure, update, x=slider("x", 1.5, -2, 2, 0.01))
