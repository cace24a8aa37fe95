"""Derivatives through a loop, and derivatives of derivatives: lesson 08."""

from collections.abc import Callable

import numpy as np

from ...autodiff import derivative
from ...checks import Floats
from ...figures.controls import replay_slider, slider
from ...figures.live import LiveFigure
from ...figures.style import METHODS, SLOPE, TRUTH, VALUE, add_legend, moving_line, panels
from ...figures.waves import SMOOTH_TIMES, rounded_error
from ...oscillation import position


def square_root_loop(heron: Callable[[Floats, int], Floats]) -> LiveFigure:
    x = np.linspace(0.25, 25, 200)
    figure, (left, right) = panels(
        dict(title="value", xlabel="x", xlim=(0, 25), ylim=(0, 13.5)),
        dict(title="slope", xlabel="x", xlim=(0, 25), ylim=(-0.04, 1.05)),
    )
    left.plot(x, np.sqrt(x), "--", color=TRUTH, lw=1, label="√x, and its slope 1/(2√x)")
    right.plot(x, 0.5 / np.sqrt(x), "--", color=TRUTH, lw=1)
    value = moving_line(left, color=VALUE, lw=2.5, alpha=0.8, label="the loop")
    slope = moving_line(right, color=SLOPE, lw=2.5, alpha=0.8, label="the loop's derivative")
    add_legend(figure)

    def update(rounds: int) -> str:
        values = heron(x, rounds) + 0 * x
        slopes = derivative(heron)(x, rounds)
        value.set_data(x, values)
        slope.set_data(x, slopes)
        errors = np.abs(values - np.sqrt(x)).max(), np.abs(slopes - 0.5 / np.sqrt(x)).max()
        return "Rounds: {}. Largest error in the value: {}; in the slope: {}.".format(
            rounds, *map(rounded_error, errors)
        )

    return LiveFigure(figure, update, rounds=replay_slider(7, value=1, label="rounds"))


def equation_of_motion() -> LiveFigure:
    figure, (axes,) = panels(dict(xlabel="time t", xlim=(0, 5), ylim=(-90, 90)))
    terms = [
        moving_line(axes, color=SLOPE, label="acceleration ÿ"),
        moving_line(axes, "--", color=METHODS[0], label="friction term −2aẏ"),
        moving_line(axes, color=VALUE, label="spring term (a² + ω²)y"),
    ]
    total = moving_line(axes, color=TRUTH, lw=2, label="their sum")
    add_legend(figure)

    def update(a: float, omega: float) -> str:
        y, dy, ddy = (derivative(position, k)(SMOOTH_TIMES, a=a, omega=omega) for k in range(3))
        parts = np.array([ddy, -2 * a * dy, (a**2 + omega**2) * y])
        for line, part in zip(terms, parts):
            line.set_data(SMOOTH_TIMES, part)
        total.set_data(SMOOTH_TIMES, parts.sum(axis=0))
        return (
            f"The terms reach {np.abs(parts).max():.1f}. "
            f"The size of their sum: {rounded_error(np.abs(parts.sum(axis=0)).max())}."
        )

    return LiveFigure(
        figure,
        update,
        a=slider("growth rate a", -0.4, -1.2, 0, 0.02),
        omega=slider("frequency ω", 3, 0.5, 4, 0.02),
    )
