from typing import Any

from .. import tuples
from ..tuples import Pair, add, mul, sub
from .exercise import FORGOT_CHAIN, Exercise, Mistake, Named, numbers

TWO_PAIRS = [
    ((6.0, 1.0), (2.0, 3.0)),
    *zip(numbers(2), numbers(2, seed=1)),
    ((1.0, 2.0), (1e-7, 3.0)),
]
CURVES = [
    Named("x² − 2", lambda X: sub(mul(X, X), (2, 0))),
    Named("x³ + x", lambda X: add(mul(X, mul(X, X)), X)),
]


def quotient(top: Any, below: int = 2) -> Any:
    """A version of div whose slope is top(u, u′, v, v′) over a power of v."""
    return lambda I, J: (I[0] / J[0], top(*I, *J) / J[0] ** below)


def parabola(x: float, three: Pair = (3, 0), two: Pair = (2, 0)) -> Pair:
    return add(mul(three, mul((x, 1), (x, 1))), two)


def newton(step: Any) -> Any:
    return lambda f, x: x + step(*f((x, 1)))


EXERCISES = {
    "div": Exercise(
        solution=tuples.div,
        probes=TWO_PAIRS,
        mistakes=[
            Mistake(
                lambda I, J: (I[0] / J[0], I[1] / J[1]),
                "That is the quotient of the derivatives. As with a product, each of u and v "
                "contributes a term of its own.",
            ),
            Mistake(
                quotient(lambda u, du, v, dv: du * v + u * dv),
                "A growing v makes u/v smaller, so its term needs a minus sign.",
            ),
            Mistake(
                quotient(lambda u, du, v, dv: u * dv - du * v),
                "The sign is reversed: a growing u makes u/v grow, when v is positive.",
            ),
            Mistake(
                quotient(lambda u, du, v, dv: du * v - u * dv, below=1),
                "Nearly: u′v − uv′ is divided by v², not by v.",
            ),
            Mistake(
                quotient(lambda u, du, v, dv: du * v),
                "That treats v as a constant. It has a derivative too.",
            ),
        ],
    ),
    "parabola": Exercise(
        solution=parabola,
        probes=[(2.0,), *numbers(1)],
        planted=lambda x: parabola(x, three=(3, 1)),
        mistakes=[
            Mistake(
                lambda x: parabola(x, two=(2, 1)),
                "A constant is seeded with 1. The 2 does not move when x does, so its derivative "
                "is 0.",
            ),
            Mistake(
                lambda x: (
                    parabola(x)[0],
                    0,
                ),
                "Now x is seeded with 0 too, so nothing moves. The variable keeps its 1.",
            ),
            Mistake(lambda x: parabola(x, two=(0, 0)), "That is 3x² alone: the 2 is never added."),
        ],
    ),
    "power": Exercise(
        solution=lambda I, n: (I[0] ** n, n * I[0] ** (n - 1) * I[1]),
        probes=[((2.0, 3.0), 3), *((pair, i % 7) for i, pair in enumerate(numbers(2)))],
        mistakes=[
            Mistake(lambda I, n: (I[0] ** n, n * I[0] ** (n - 1)), FORGOT_CHAIN),
            Mistake(
                lambda I, n: (I[0] ** n, I[1] ** n),
                "That is a product of derivatives. The slope of uv is u′v + uv′, not u′v′: let mul "
                "do the work.",
            ),
            Mistake(
                lambda I, n: (
                    I[0] ** n,
                    n * I[0] ** (n - 1) * I[1] + I[0] ** n,
                ),
                "The starting 1 is a constant seeded with 1. It should be (1, 0).",
            ),
            Mistake(
                lambda I, n: (I[0] ** n, n * I[0] ** (n - 1) * I[1]) if n else I,
                "Right except for n = 0, where the result is the constant 1. Start the loop from "
                "that.",
            ),
        ],
    ),
    "newton_step": Exercise(
        solution=newton(lambda value, slope: -value / slope),
        probes=[(CURVES[0], 1.0), *((f, x) for f in CURVES for (x,) in numbers(1, size=10))],
        mistakes=[
            Mistake(
                newton(lambda y, dy: y / dy), "That steps away from the zero. Subtract value/slope."
            ),
            Mistake(
                newton(lambda y, dy: -dy / y),
                "The fraction is upside down: the distance is value/slope.",
            ),
        ],
    ),
}
