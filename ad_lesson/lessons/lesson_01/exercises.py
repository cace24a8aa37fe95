"""The exercises of lesson 01."""

from collections.abc import Callable

from ... import tuples
from ...exercises.dice import ANY_UNIT, Dice
from ...exercises.exercise import Exercise, Function, Mistake, Probe
from ...exercises.probes import (
    FORGOT_CHAIN,
    Named,
    extremes,
    numbers,
)
from ...tuples import Pair, add, mul, sub

TWO_PAIRS = [
    ((u, du), (v, dv))
    for u, du, v, dv in [(6.0, 5.0, 2.0, 3.0), *numbers(4), *extremes(1.5, 2.0, 4.0, 3.0)]
    if v != 0
]
POWERS = [
    ((2.0, 3.0), 3),
    *((pair, i % 8) for i, pair in enumerate(numbers(2))),
    *((pair, n) for pair in [(0.0, 2.0), (1.5, 0.0), (-1.0, 2.0)] for n in (0, 1, 2, 21)),
]
CURVES = [
    Named("x² − 2", lambda X: sub(mul(X, X), (2, 0))),
    Named("x³ + x − 1", lambda X: sub(add(mul(X, mul(X, X)), X), (1, 0))),
]


def quotient(slope: Callable[[float, float, float, float], float]) -> Function:
    """A version of div with the right value, and the derivative slope(u, du, v, dv)."""
    return lambda I, J: (I[0] / J[0], slope(*I, *J))


def parabola(x: float, seed: int = 1, three: Pair = (3, 0), two: Pair = (2, 0)) -> Pair:
    X = (x, seed)
    return add(mul(three, mul(X, X)), two)


def power(I: Pair, n: int, start: Pair = (1, 0)) -> Pair:
    result = start
    for _ in range(n):
        result = mul(result, I)
    return result


def newton(step: Callable[[float, float], float]) -> Function:
    """A version of newton_step that moves by step(value, slope)."""
    return lambda f, x: x + step(*f((x, 1)))


def draw_two_pairs(dice: Dice) -> Probe | None:
    I, J = dice.pair(ANY_UNIT), dice.pair(ANY_UNIT)
    return (I, J) if J[0] else None


def draw_curve_and_guess(dice: Dice) -> Probe | None:
    f = dice.function(
        "lambda X: mul(constant({unit}), sub(mul(X, X), constant({})))",
        "lambda X: mul(constant({unit}), add(sin(X), mul(constant(-{}), X)))",
        "lambda X: mul(constant({unit}), sub(exp(mul(constant({}), X)), constant({})))",
        unit=dice.unit(ANY_UNIT),
    )
    x = dice.number(decades=1)
    return (f, x) if f((x, 1))[1] else None


EXERCISES = {
    "div": Exercise(
        solution=tuples.div,
        probes=[*TWO_PAIRS, ((1.0, 2.0), (1e-7, 3.0))],
        pairs=True,
        symbols={"q": "q is the hint's name for the quotient. Define it first: q = u / v"},
        tips={
            r"for /: .*'tuple'|^RecursionError": "Nothing can divide pairs yet: that is the rule "
            "that you are writing. Build it from the plain numbers u, du, v and dv."
        },
        draw=draw_two_pairs,
        mistakes=[
            Mistake(
                lambda I, J: I[0] / J[0],
                "That is the value u/v alone. A pair also needs its derivative, after a comma.",
            ),
            Mistake(
                quotient(lambda u, du, v, dv: du / dv),
                "That is the quotient of the derivatives. As with a product, each of u and v "
                "contributes a term of its own.",
            ),
            Mistake(
                quotient(lambda u, du, v, dv: (du * v + u * dv) / v**2),
                "When u and v are positive, a growing v makes u/v smaller. So the term with v′ "
                "needs a minus sign.",
            ),
            Mistake(
                quotient(lambda u, du, v, dv: (u * dv - du * v) / v**2),
                "The derivative's sign is reversed: when v is positive, u/v grows as u does.",
            ),
            Mistake(
                quotient(lambda u, du, v, dv: (du * v - u * dv) / v),
                "Nearly: u′v − uv′ is divided by v², not by v.",
            ),
            Mistake(
                quotient(lambda u, du, v, dv: du * v - u * dv),
                "That derivative is u′v − uv′, still to be divided by v². Python reads a / v * v "
                "as (a / v) * v, so write a / v**2.",
            ),
            Mistake(
                quotient(lambda u, du, v, dv: du / v),
                "That treats v as a constant. It has a derivative too.",
            ),
        ],
    ),
    "parabola": Exercise(
        solution=parabola,
        probes=[(2.0,), *numbers(1), *extremes(1.0)],
        pairs=True,
        planted=lambda x: parabola(x, three=(3, 1)),
        draw=lambda dice: (dice.number(),),
        mistakes=[
            Mistake(
                lambda x: parabola(x, two=(2, 1)),
                "The slope is too large by 1, as if the 2 moved when x does. A constant's "
                "derivative is 0.",
            ),
            Mistake(
                lambda x: parabola(x, seed=0),
                "The slope is always 0, as if nothing moved. The variable x keeps its seed of 1.",
            ),
            Mistake(
                lambda x: parabola(x, seed=0, three=(3, 1)),
                "The slope is x², as if the 3 moved and x stood still. Only x gets the seed 1.",
            ),
            Mistake(
                lambda x: parabola(x, two=(0, 0)),
                "That is the pair for 3x² alone. The 2 is missing.",
            ),
        ],
    ),
    "power": Exercise(
        solution=power,
        probes=POWERS,
        pairs=True,
        # Floats, because a loop that squares whole numbers by mistake would outgrow the memory.
        draw=lambda dice: ((dice.number(decades=1), dice.number()), dice.length(0)),
        mistakes=[
            Mistake(lambda I, n: power((I[0], 1), n), FORGOT_CHAIN),
            Mistake(
                lambda I, n: (I[0] ** n, I[1] ** n),
                "That is a product of derivatives. The slope of uv is u′v + uv′, not u′v′: let mul "
                "do the work.",
            ),
            Mistake(
                lambda I, n: power(I, n, start=(1, 1)),
                "The slope is too large by uⁿ, as it is when the product starts from (1, 1). The "
                "number 1 is a constant, so its pair is (1, 0).",
            ),
            Mistake(
                lambda I, n: power(I, n - 1, start=I),
                "Right except for n = 0, where the result is the constant 1. Start from that.",
            ),
            Mistake(
                lambda I, n: power(I, n + 1),
                "That is u to the power n + 1: one factor too many. Start from the constant 1.",
            ),
        ],
    ),
    "newton_step": Exercise(
        solution=newton(lambda value, slope: -value / slope),
        probes=[
            (CURVES[0], 3.0),
            *((f, x) for f in CURVES for (x,) in numbers(1, size=10)),
            (CURVES[0], 0.01),
            (CURVES[0], 1.4142),
            (CURVES[1], 0.0),
        ],
        pairs=True,
        tips={
            "^ZeroDivisionError": "Neither the true slope nor anything else that you need to "
            "divide by is 0 here. The true slope is the one that f gives for variable(x)."
        },
        draw=draw_curve_and_guess,
        mistakes=[
            Mistake(
                newton(lambda value, slope: value / slope),
                "That steps the wrong way along the tangent. Subtract value/slope.",
            ),
            Mistake(
                newton(lambda value, slope: -slope / value),
                "The fraction is upside down: the distance is value/slope.",
            ),
            Mistake(
                lambda f, x: -f((x, 1))[0] / f((x, 1))[1],
                "That is the step. Add it to x, and return the better guess.",
            ),
        ],
    ),
}
