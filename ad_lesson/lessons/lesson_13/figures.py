"""Simulating a pendulum, fitting it and steering it: lesson 13.

Every figure runs the functions from the lesson's cells, so that a learner's edits show.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache

import numpy as np

from ...checks import Floats
from ...figures.controls import count_slider, log_slider, replay_slider, slider
from ...figures.live import Alert, LiveFigure
from ...figures.style import DATA, METHODS, SLOPE, TRUTH, VALUE, add_legend, moving_line, panels

State = tuple[float, float]  # the angle and its speed
Acceleration = Callable[[float, float], float]
Step = Callable[[Acceleration, float, float, float], State]

TIME = "time (s)"
GOOD_FORECAST = 10  # degrees


def within(values: Floats, limit: float) -> Floats:
    """A curve that leaves the picture gets a gap there."""
    return np.where(np.abs(values) <= limit, values, np.nan)


def two_integrators(
    simulate: Callable[[Step, Acceleration, float, float, Floats], tuple[Floats, Floats]],
    rough: Step,
    fine: Step,
    pendulum: Callable[[float, float], Acceleration],
) -> LiveFigure:
    """Two stepping rules on a pendulum without friction, beside `fine` with very small steps."""
    seconds = 4.8
    start = np.radians(30)
    most_steps = 3072

    @cache
    def run(step: Step, count: int) -> Floats:
        times = np.linspace(0, seconds, count + 1)
        return np.vstack([times, np.degrees(simulate(step, pendulum(1, 0), start, 0, times))])

    figure, (chart, loop) = panels(
        dict(xlabel=TIME, ylabel="angle (°)", xlim=(0, seconds), ylim=(-120, 120)),
        dict(xlabel="angle (°)", ylabel="speed (°/s)", xlim=(-120, 120), ylim=(-360, 360)),
        width_ratios=[3, 2],
    )
    exact = run(fine, most_steps)
    chart.plot(*exact[:2], color=TRUTH, lw=0.8, label="the true motion")
    loop.plot(*exact[1:], color=TRUTH, lw=0.8)
    curves, loops = (
        [
            moving_line(axes, "--", color=METHODS[0], lw=1.3, label=rough.__name__),
            moving_line(axes, color=METHODS[1], lw=3.5, alpha=0.4, label=fine.__name__),
        ]
        for axes in (chart, loop)
    )
    add_legend(figure)

    def update(h: float) -> str:
        stride = 2 ** round(np.log2(h * most_steps / seconds))  # lands on the times of `exact`
        count = most_steps // stride
        errors = []
        for step, curve, orbit in zip((rough, fine), curves, loops):
            times, angles, speeds = run(step, count)
            curve.set_data(times, within(angles, 120))
            orbit.set_data(within(angles, 120), within(speeds, 360))
            error = np.abs(angles - exact[1, ::stride]).max()
            errors.append(f"{step.__name__} {error:.3g}°")
        return f"{count} steps of {seconds / count:g} s. Largest error: {', '.join(errors)}"

    h = log_slider("step h (s)", 0.05, 0.2 / 32, 0.2, step=np.log10(2))
    h.readout_format = ".3g"
    return LiveFigure(figure, update, h=h)


def length_forecast(
    angles_for: Callable[[float], Floats], length: float, slopes: Floats, t: Floats
) -> LiveFigure:
    """`slopes` is the derivative of `angles_for` at `length`."""
    per_centimetre = np.degrees(slopes) / 100
    figure, (left, right) = panels(
        dict(xlabel=TIME, ylabel="∂θ/∂L (° per cm)", xlim=(t[0], t[-1])),
        dict(xlabel=TIME, ylabel="angle (°)", xlim=(t[0], t[-1]), ylim=(-250, 250)),
        width_ratios=[2, 3],
    )
    left.plot(t, per_centimetre, color=SLOPE, lw=1.2)
    simulated = moving_line(right, color=TRUTH, lw=1, label="simulated with the length L + δ")
    forecast = moving_line(right, color=SLOPE, label="forecast from the derivative")
    parting = moving_line(right, ":", color=DATA, label=f"first {GOOD_FORECAST}° apart")
    add_legend(figure)
    before = np.degrees(angles_for(length))

    def update(change: float) -> str:
        after = np.degrees(angles_for(length + change / 100))
        expected = before + change * per_centimetre
        simulated.set_data(t, within(after, 250))
        forecast.set_data(t, within(expected, 250))
        failed = t[np.abs(after - expected) > GOOD_FORECAST]
        parting.set_data(np.repeat(failed[:1], 2), (-250, 250) if failed.size else ())
        reach = f"until {failed[0]:.2f} s" if failed.size else "to the end"
        return f"For δ = {change:g} cm, the forecast stays within {GOOD_FORECAST}° {reach}."

    return LiveFigure(figure, update, change=slider("δ (cm)", 4, 0, 20, 0.5))


def false_valleys(
    model: Callable[[Sequence[float | Floats], Floats], Floats],
    t: Floats,
    y: Floats,
    truth: Sequence[float],
) -> LiveFigure:
    """The miss for every length, which is parameter 0, while the others have their true values."""
    lengths = np.linspace(0.3, 2, 341)
    # One run with arrays simulates all the lengths at once.
    swings = np.degrees(model([lengths, *(np.full_like(lengths, p) for p in truth[1:])], t))
    squares = np.cumsum((swings - np.degrees(y)[:, None]) ** 2, axis=0)
    figure, (left, right) = panels(
        dict(xlabel="length L (m)", ylabel="RMS miss (°)", xlim=(0.28, 2.02), ylim=(-5, 130)),
        dict(xlabel=TIME, ylabel="angle (°)", xlim=(t[0], t[-1]), ylim=(-135, 135)),
    )
    landscape = moving_line(left, color=VALUE)
    first = moving_line(left, "o", color=TRUTH, mfc="white", ms=8, label="first guess")
    last = moving_line(left, "o", color=TRUTH, label="where downhill leads")
    right.plot(t, np.degrees(y), ".", color=DATA, ms=3, label="simulated data")
    fitted = moving_line(right, color=VALUE, lw=1.2, label="the fit there")
    add_legend(figure)

    def update(window: float, guess: float) -> str:
        count = np.sum(t <= t[0] + window)
        misses = np.sqrt(squares[count - 1] / count)
        start = int(np.abs(lengths - guess).argmin())
        end = downhill(misses, start)
        landscape.set_data(lengths, misses)
        first.set_data(lengths[[start]], misses[[start]])
        last.set_data(lengths[[end]], misses[[end]])
        fitted.set_data(t[:count], swings[:count, end])
        state = f"Downhill from {guess:.2f} m leads to {lengths[end]:.2f} m, "
        state += f"which misses by {misses[end]:.1f}°."
        if end == misses.argmin():
            return f"{state}\nThat is the deepest valley."
        if end in (0, len(lengths) - 1):
            return Alert(f"{state}\nThe slope goes on out of the picture, away from the truth.")
        return Alert(f"{state}\nThat is a false valley.")

    return LiveFigure(
        figure,
        update,
        window=slider("window (s)", t[-1] - t[0], 0.5, t[-1] - t[0], 0.5),
        guess=slider("first guess (m)", 1.3, 0.3, 2, 0.01),
    )


def downhill(heights: Floats, place: int) -> int:
    """Move to the lower neighbour until there is none."""
    while True:
        near = range(max(place - 1, 0), min(place + 2, len(heights)))
        lowest = min(near, key=lambda i: heights[i])
        if not heights[lowest] < heights[place]:
            return place
        place = lowest


def held_out_misses(t: Floats, misses: Mapping[str, Floats], window: float) -> LiveFigure:
    """A still picture of the residuals of rival models, which were fitted up to `window`."""
    figure, (axes,) = panels(dict(xlabel=TIME, ylabel="residual (°)", xlim=t[[0, -1]]), height=3.2)
    axes.axvspan(t[0], window, color="0.9", label="the window")
    styles = ["-", "--", ":", "-.", "-"]
    for (name, residuals), colour, style in zip(misses.items(), np.roll(METHODS, -1), styles):
        axes.plot(t, np.degrees(residuals), style, color=colour, label=name)
    add_legend(figure)
    best = min(misses, key=lambda name: np.mean(misses[name][t > window] ** 2))
    return LiveFigure(figure, lambda: f"The best forecast beyond the window: {best}.")


def swing_up(
    driven: Callable[[Floats, float], Sequence[State]], plans: Mapping[int, Floats], length: float
) -> LiveFigure:
    """`plans` holds the pushes, one for each 0.1 s, for evenly spaced targets in degrees."""
    targets = sorted(plans)
    steps = len(plans[targets[0]])
    strongest = 1.1 * np.abs([*plans.values()]).max()
    times = np.arange(steps + 1) / 10
    figure, (scene, chart, motor) = panels(
        dict(xlim=(-1.2, 1.2), ylim=(-1.2, 1.2), aspect="equal"),
        dict(xlabel=TIME, ylabel="angle (°)", xlim=times[[0, -1]], ylim=(-240, 240))
        | dict(yticks=range(-180, 181, 90)),
        dict(
            xlabel=TIME, ylabel="push (rad/s²)", xlim=times[[0, -1]], ylim=(-strongest, strongest)
        ),
        height=3.3,
    )
    scene.set_axis_off()
    for axes in chart, motor:
        axes.axhline(0, color=DATA, lw=0.5)
    goal = moving_line(scene, "*", color=TRUTH, mfc="white", ms=20, label="target")
    rod = moving_line(scene, "-o", color=VALUE, lw=2, ms=9, markevery=[1], label="pendulum")
    scene.plot(0, 0, "o", color=DATA)
    level, path = moving_line(chart, ":", color=TRUTH), moving_line(chart, color=VALUE)
    plan = moving_line(motor, color=METHODS[0], drawstyle="steps-pre", label="motor")
    add_legend(figure)

    def update(target: int, extra: float, step: int) -> str:
        target = min(targets, key=lambda planned: abs(planned - target))
        pushes = plans[target]
        angles, speeds = np.transpose(driven(pushes, length + extra / 100))[:, : step + 1]
        goal.set_data([np.sin(np.radians(target))], [-np.cos(np.radians(target))])
        rod.set_data([0, np.sin(angles[-1])], [0, -np.cos(angles[-1])])
        level.set_data(times[[0, -1]], [target, target])
        path.set_data(times[: step + 1], within(np.degrees(angles), 240))
        plan.set_data(times[: step + 1], [0, *pushes[:step]])
        angle, speed = np.degrees([angles[-1], speeds[-1]])
        state = f"At {times[step]:.1f} s, the angle is {angle:z.0f}° and the speed {speed:z.0f}°/s."
        if step < steps:
            return state
        if abs(angle - target) < 0.5 and abs(speed) < 0.5:
            return f"{state}\nIt has arrived at the target, with no speed left."
        return Alert(f"{state}\nThe plan has missed: it was to end at {target}°, at rest.")

    target = count_slider("target (°)", targets[-1], targets[0], targets[-1])
    target.step = min(np.diff(targets), default=1)
    return LiveFigure(
        figure,
        update,
        target=target,
        extra=slider("longer by (cm)", 0, -5, 5, 0.5),
        step=replay_slider(steps),
    )
