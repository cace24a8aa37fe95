"""The exercises of lesson 08."""

from collections.abc import Callable

import numpy as np

from ...autodiff import derivative
from ...exercises.dice import ANY_UNIT, Dice
from ...exercises.exercise import Exercise, Function, Mistake, NotAsAsked, Probe
from ...exercises.growth import EDGES, LOSES_DIGITS, VALUE_AND_SLOPE, draw_near_zero_or_far
from ...exercises.probes import (
    FORGOT_CHAIN,
    USUAL_DIGITS,
    Named,
    extremes,
    formula,
    numbers,
)

# Both curve upwards everywhere, so that Newton's step heads for a minimum.
QUARTIC = Named("lambda x: x**4 + x**2", lambda x: x**4 + x**2)
LOPSIDED = Named("lambda x: np.exp(x) - 2 * x", lambda x: np.exp(x) - 2 * x)


def value_and_slope(function: Function, x: float) -> object:
    value = function(x)
    if value is None or value is ...:
        return value
    if np.ndim(value):
        raise NotAsAsked("Return one number, the value. The checker finds its slope by itself.")
    return value, derivative(function)(x)


def growth(near_zero: Callable[[float], float]) -> Callable[[float], float]:
    return lambda x: near_zero(x) if abs(x) < 1e-8 else np.expm1(x) / x


def newton(step: Callable[[float, float, float], float]) -> Function:
    """A version of newton_minimum_step that moves by step(f(x), f′(x), f″(x))."""
    return lambda f, x: x + step(f(x), derivative(f)(x), derivative(f, order=2)(x))


def draw_bowl_and_guess(dice: Dice) -> Probe:
    f = dice.function(
        "lambda x: {unit} * (x**4 + {} * (x - {})**2)",
        "lambda x: {unit} * (np.exp({} * x) + {} * x**2)",
        "lambda x: {unit} * (np.sqrt({} + x**2) - {})",
        unit=dice.unit(ANY_UNIT),
    )
    return f, dice.number(decades=0)


EXERCISES = {
    "tanh_rule": Exercise(
        solution=lambda u, du: (np.tanh(u), du / np.cosh(u) ** 2),
        probes=[(0.5, 2.0), *numbers(2), *extremes(1.5, 2.0), (0.1, 1e4), (800.0, 1.0)],
        symbols={"y": "y is the task's name for the value. Define it first: y = np.tanh(u)"},
        draw=lambda dice: dice.pair(decades=2),
        mistakes=[
            Mistake(lambda u, du: (np.tanh(u), 1 - np.tanh(u) ** 2), FORGOT_CHAIN),
            Mistake(
                lambda u, du: (np.tanh(u), (1 + np.tanh(u) ** 2) * du),
                "1 + y² is the slope of tan. For tanh the sign is a minus.",
            ),
            Mistake(
                lambda u, du: (np.tanh(u), 1 - np.tanh(u) ** 2 * du),
                "du multiplies only the y². Put the whole local slope, 1 − y², in brackets.",
            ),
            Mistake(
                lambda u, du: (np.tanh(u), (1 - u**2) * du),
                "The local slope is 1 − y², where y is tanh u. This is 1 − u².",
            ),
        ],
    ),
    "growth": Exercise(
        solution=growth(lambda x: 1 + x / 2),
        probes=[
            (x,)
            for x in (0.0, 1.0, -1.0, 2.5, -4.0, 0.3, -0.05, 0.005, -0.0005, 1e-14, -1e-14, *EDGES)
        ],
        observe=value_and_slope,
        planted=growth(lambda x: 1.0),
        draw=draw_near_zero_or_far,
        digits=USUAL_DIGITS,
        parts=VALUE_AND_SLOPE,
        mistakes=[
            Mistake(
                growth(lambda x: 1 + x),
                "The slope at 0 is 1, which is that of eˣ itself. Near 0, eˣ − 1 is x + x²/2: "
                "divide both terms by x.",
            ),
            Mistake(
                lambda x: 1 + x / 2,
                "1 + x/2 is right only near 0. Keep the fraction for every other x.",
            ),
            Mistake(
                lambda x: 1 + x / 2 if abs(x) < 1e-8 else (np.exp(x) - 1) / x,
                LOSES_DIGITS,
            ),
        ],
    ),
    "newton_minimum_step": Exercise(
        solution=newton(lambda value, slope, curvature: -slope / curvature),
        probes=[
            (QUARTIC, 1.0),
            *((f, x) for f in (QUARTIC, LOPSIDED) for (x,) in numbers(1, size=5)),
            *((LOPSIDED, x) for x in (0.0, 0.69)),
            (formula("np.cos"), 0.5),  # here the step climbs, as the solution's note shows
        ],
        symbols={"g": "Here g is the derivative of f. Define it first: g = derivative(f)"},
        draw=draw_bowl_and_guess,
        draws=25,
        mistakes=[
            Mistake(
                newton(lambda value, slope, curvature: -value / slope),
                "That looks for a zero of f. A minimum is a zero of f′.",
            ),
            Mistake(
                newton(lambda value, slope, curvature: slope / curvature),
                "That steps away from the minimum. Subtract.",
            ),
            Mistake(
                lambda f, x: -derivative(f)(x) / derivative(f, order=2)(x),
                "That is the step. Add it to x, and return where it lands.",
            ),
            Mistake(
                newton(lambda value, slope, curvature: -slope / abs(curvature)),
                "That ignores the sign of f″. It is a fair cure, but the task asks for the plain "
                "step, even where that climbs.",
            ),
        ],
    ),
}
