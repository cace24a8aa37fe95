"""Lesson 03: the damped oscillation, and finite differences on it."""

import numpy as np

from ...figures.controls import log_slider
from ...figures.live import LiveFigure
from ...figures.style import DATA, METHODS, SLOPE, TRUTH, VALUE, add_legend, moving_line, panels
from ...figures.waves import SMOOTH_TIMES, rounded_error, wave_sliders
from ...oscillation import from_pairs, position, velocity
from ...tuples import constant, variable

TIMES = np.linspace(0, 5, 50)  # few enough to show as dots


def oscillation() -> LiveFigure:
    figure, (left, right) = panels(
        dict(title="position y", xlabel="time t", xlim=(0, 5), ylim=(-6.3, 6.3)),
        dict(title="velocity ẏ", xlabel="time t", xlim=(0, 5), ylim=(-32, 32)),
    )
    wave = moving_line(left, color=VALUE, label="y")
    envelopes = [moving_line(left, ":", color=DATA, label="envelope ±c·exp(at)") for _ in "+-"]
    formula = moving_line(right, color=TRUTH, lw=1, label="ẏ by the formula")
    dots = moving_line(right, "o", color=SLOPE, ms=4, label="ẏ by pairs")
    add_legend(figure)

    def update(c: float, a: float, omega: float, gamma: float) -> str:
        wave.set_data(SMOOTH_TIMES, position(SMOOTH_TIMES, c, a, omega, gamma))
        for side, envelope in zip((1, -1), envelopes):
            envelope.set_data(TIMES, side * c * np.exp(a * TIMES))
        formula.set_data(SMOOTH_TIMES, velocity(SMOOTH_TIMES, c, a, omega, gamma))
        _, slopes = from_pairs(variable(TIMES), *map(constant, (c, a, omega, gamma)))
        dots.set_data(TIMES, slopes)
        error = np.abs(slopes - velocity(TIMES, c, a, omega, gamma)).max()
        sign = "−" if gamma < -0.001 else "+"
        return (
            f"y = {c:.1f}·exp({a:z.2f} t)·sin({omega:.2f} t {sign} {abs(gamma):.2f})\n"
            f"Largest difference between dots and formula: {rounded_error(error)}"
        )

    return LiveFigure(figure, update, **wave_sliders(5, -0.4, 3, 1))


def cause_of_error(h: float) -> str:
    """Bending costs about 20·h here, and rounding about 2e-15/h. They meet at h = 1e-8."""
    if h > 3e-8:
        return "The forward error comes mostly from the curve bending within the step."
    if h < 3e-9:
        return "The forward error comes mostly from rounding: the step is too small."
    return "Bending and rounding both matter: this is about the best step for the forward one."


def finite_differences() -> LiveFigure:
    exact = velocity(TIMES)

    def estimates(h: float) -> tuple[np.ndarray, np.ndarray]:
        ahead = position(TIMES + h)
        return (ahead - position(TIMES)) / h, (ahead - position(TIMES - h)) / (2 * h)

    def errors(h: float) -> list[float]:
        return [np.abs(estimate - exact).max() for estimate in estimates(h)]

    figure, (left, right) = panels(
        dict(title="velocity ẏ", xlabel="time t", xlim=(0, 5), ylim=(-30, 30)),
        dict(title="largest error", xlabel="step h", xscale="log", yscale="log")
        | dict(xlim=(5e-17, 2), ylim=(1e-16, 1e3), xticks=np.logspace(-16, 0, 5)),
        height=3.9,
    )
    left.plot(SMOOTH_TIMES, velocity(SMOOTH_TIMES), color=TRUTH, lw=1, label="exact ẏ")
    dots = moving_line(left, "o", color=METHODS[0], ms=4, label="forward estimates")
    steps = np.logspace(-16, 0, 161)
    forward, central = np.transpose([errors(h) for h in steps])
    right.plot(steps, forward, color=METHODS[0], label="forward error")
    right.plot(steps, central, "--", color=METHODS[1], label="central error")
    _, slopes = from_pairs(variable(TIMES), *map(constant, (5, -0.4, 3, 1)))
    right.axhline(np.abs(slopes - exact).max(), color=SLOPE, lw=2.5, label="error of pairs")
    for name, ends, heights in [
        ("∝ 1/h", (1e-15, 1e-11), (1e-1, 1e-5)),
        ("∝ h", (1e-6, 1e-2), (1e-3, 1e1)),
        ("∝ h²", (1e-4, 1e-1), (1e-9, 1e-3)),
    ]:
        right.plot(ends, heights, ":", color=DATA)
        middle = np.sqrt(np.prod(ends)), np.sqrt(np.prod(heights))
        offset = {"∝ 1/h": (-30, -14), "∝ h": (-20, 6), "∝ h²": (4, -12)}[name]
        right.annotate(name, middle, offset, textcoords="offset points", color="dimgrey")
    marks = [moving_line(right, "o", color=colour, mec="white", ms=8) for colour in METHODS[:2]]
    add_legend(figure)

    def update(h: float) -> str:
        dots.set_data(TIMES, np.clip(estimates(h)[0], -29, 29))
        forward, central = errors(h)
        for mark, error in zip(marks, (forward, central)):
            mark.set_data([h], [error])
        return (
            f"h = {h:.1e}: the forward difference is off by {forward:.1e}, the central one by "
            f"{central:.1e}.\n{cause_of_error(h)}"
        )

    return LiveFigure(figure, update, h=log_slider("step h", 0.1, 1e-16, 1, step=0.1))
