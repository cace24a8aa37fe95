"""The exercises of lesson 13."""

from collections.abc import Callable

import numpy as np

from ...autodiff import derivative
from ...checks import Floats
from ...exercises.dice import ANY_UNIT, Dice, tidy
from ...exercises.exercise import Exercise, Function, Mistake, Probe
from ...exercises.probes import USUAL_DIGITS, Named, extremes, numbers

Acceleration = Callable[[float, float], float]
State = tuple[float, float]

ACCELERATIONS = [
    Named("−4·angle − speed", lambda angle, speed: -4 * angle - speed),
    Named("−9·sin(angle) − speed·|speed|", lambda x, v: -9 * np.sin(x) - v * abs(v)),
]


def half_way(acceleration: Acceleration, angle: float, speed: float, h: float) -> State:
    return angle + h / 2 * speed, speed + h / 2 * acceleration(angle, speed)


def midpoint(acceleration: Acceleration, angle: float, speed: float, h: float) -> State:
    middle = half_way(acceleration, angle, speed, h)
    return angle + h * middle[1], speed + h * acceleration(*middle)


def heun(f: Acceleration, x: float, v: float, h: float) -> State:
    end = half_way(f, x, v, 2 * h)
    return x + h * (v + end[1]) / 2, v + h * (f(x, v) + f(*end)) / 2


def slopes_after(direct: int = 1, through_angle: int = 1) -> Callable[..., State]:
    """The two paths from the length to the new speed can each be dropped, or turned round."""

    def step(angle: float, d_angle: float, d_speed: float, length: float, h: float) -> State:
        paths = direct * np.sin(angle) / length - through_angle * np.cos(angle) * d_angle
        return d_angle + h * d_speed, d_speed + h * 9.81 / length * paths

    return step


def angles_after(steps: Floats, angle: float) -> list[float]:
    angles = [angle]
    speed = 0.0
    for h in steps:
        angle, speed = angle + h * speed, speed - h * 10 * np.sin(angle)
        angles.append(angle)
    return angles


def angle_after_a_throw(speed: float) -> float:
    angle = 0.0
    for _ in range(8):
        angle, speed = midpoint(lambda x, v: -9.81 * np.sin(x), angle, speed, 0.05)
    return angle


def newton(outcome: Function, target: float, speed: float, steps: int = 10) -> float:
    for _ in range(steps):
        speed = speed + (target - outcome(speed)) / derivative(outcome)(speed)
    return speed


TIMES = [[0, 0.1, 0.2, 0.5], [0, 0.1, 0.2, 0.3], [5, 5.2, 5.3, 5.35, 5.6], [-1, -0.9, -0.9, -0.6]]
CUBIC = Named("speed³ + 2·speed", lambda speed: speed**3 + 2 * speed)
THROW = Named("the angle 0.4 s after a throw", angle_after_a_throw)


def draw_step(dice: Dice) -> Probe:
    acceleration = dice.function(
        "lambda angle, speed: -{} * np.sin(angle) - {} * speed",
        "lambda angle, speed: {} - angle**3 - {} * np.tanh(speed)",
        "lambda angle, speed: {} * (1 - angle**2) * speed - angle",
    )
    return acceleration, dice.number(decades=1), dice.number(decades=1), dice.between(0.01, 0.5)


def draw_slopes(dice: Dice) -> Probe:
    state = dice.number(decades=1), dice.number(), dice.number()
    return *state, dice.positive(decades=2), dice.between(0.01, 0.5)


def draw_times(dice: Dice) -> Probe:
    gaps = [dice.choice([0.05, 0.05, 0.1, dice.between(0.01, 0.2)]) for _ in range(dice.length())]
    return np.cumsum([dice.number(decades=2), *gaps]).round(4), dice.number(decades=0)


def draw_aim(dice: Dice) -> Probe | None:
    """A guess so near that ten corrections settle it. Then stopping early and going on agree."""
    unit = dice.unit(ANY_UNIT)
    outcome = dice.function(
        "lambda speed: {unit} * (speed**3 + {} * speed)",
        "lambda speed: {unit} * ({} - np.exp({} * speed))",
        "lambda speed: {unit} * (np.tanh(speed) + {} * speed)",
        unit=unit,
    )
    probe = outcome, tidy(dice.number(decades=1) * unit), dice.number(decades=0)
    eighth, ninth = (newton(*probe, steps=steps) for steps in (8, 9))
    return probe if abs(ninth - eighth) < 1e-9 and abs(ninth - probe[-1]) < 4 else None


EXERCISES = {
    "midpoint": Exercise(
        solution=midpoint,
        probes=[
            (ACCELERATIONS[0], 1.0, 2.0, 0.5),
            *((ACCELERATIONS[1], x, v, round(abs(h) / 10, 2)) for x, v, h in numbers(3)),
            *((ACCELERATIONS[1], *probe) for probe in extremes(1.5, -2.0, 0.1)),
        ],
        draw=draw_step,
        digits=USUAL_DIGITS,
        mistakes=[
            Mistake(
                lambda f, x, v, h: half_way(f, x, v, 2 * h),
                "That is Euler's step, with the rates from the start. Use those from half way.",
            ),
            Mistake(
                lambda f, x, v, h: half_way(f, *half_way(f, x, v, h), h),
                "That is two Euler steps of h/2. After the trial, go back to the start, and take "
                "the whole step from there.",
            ),
            Mistake(
                lambda f, x, v, h: (x + h * v, midpoint(f, x, v, h)[1]),
                "The speed is right. The angle should move at the half-way speed too.",
            ),
            Mistake(
                lambda f, x, v, h: (midpoint(f, x, v, h)[0], v + h * f(x + h / 2 * v, v)),
                "The angle is right. The half-way acceleration needs the half-way speed as well.",
            ),
            Mistake(
                heun,
                "That averages the rates at both ends, which is Heun's method. It is as good, but "
                "the task asks for the rates half way.",
            ),
        ],
    ),
    "next_slopes": Exercise(
        solution=slopes_after(),
        probes=[
            (1.0, 2.0, 3.0, 2.0, 0.1),
            *((*rest, abs(length), round(abs(h) / 10, 2)) for *rest, length, h in numbers(5)),
            *((*probe, 0.8, 0.05) for probe in extremes(1.5, -2.0, 0.5)),
        ],
        draw=draw_slopes,
        mistakes=[
            Mistake(
                slopes_after(direct=0),
                "A path is missing. The length also acts directly, through 9.81 / length.",
            ),
            Mistake(
                slopes_after(through_angle=0),
                "A path is missing. The angle depends on the length too, with the slope d_angle.",
            ),
            Mistake(
                slopes_after(direct=-1),
                "One sign is wrong. The slope of −1/L with respect to L is +1/L².",
            ),
        ],
        symbols={
            "L": "It is called length here.",
            "g": "Write 9.81.",
            "speed": "You do not need it: only its slope, d_speed, reaches the result.",
        },
    ),
    "angles_at": Exercise(
        solution=lambda t, angle: angles_after(np.diff(t), angle),
        probes=[(np.array(t), angle) for angle in (1.0, -2.5) for t in [*TIMES, [2.0, 2.5]]],
        planted=lambda t, angle: angles_after(np.full(len(t) - 1, t[1] - t[0]), angle),
        draw=draw_times,
        digits=USUAL_DIGITS,
        mistakes=[
            Mistake(
                lambda t, angle: angles_after(np.full(len(t) - 1, np.diff(t).mean()), angle),
                "The average gap ends at the right time, but misses the times on the way. Give "
                "each step its own h.",
            ),
            Mistake(
                lambda t, angle: angles_after(t[1:] - t[0], angle),
                "Those steps reach from the first time. Each should reach from the time before.",
            ),
        ],
    ),
    "aim": Exercise(
        solution=newton,
        probes=[
            (Named("speed²", lambda speed: speed**2), 9.0, 2.0),
            (Named("exp(−speed)", lambda speed: np.exp(-speed)), 0.25, 1.0),
            *((THROW, target, 1.0) for target in (1.5, -0.7, 0.0, 3.0)),
            *((THROW, target, 0.0) for target in (0.0, 0.9)),
            (CUBIC, 52.0, 0.0),  # this takes all ten corrections
        ],
        draw=draw_aim,
        draws=15,
        digits=USUAL_DIGITS,
        mistakes=[
            Mistake(
                lambda outcome, target, speed: newton(outcome, target, speed, steps=1),
                "That is one step. The outcome is not a straight line, so repeat from there.",
            ),
            Mistake(
                lambda outcome, target, speed: newton(outcome, 0, speed),
                "That aims at an outcome of 0. The miss is the target less the outcome.",
            ),
        ],
    ),
}
