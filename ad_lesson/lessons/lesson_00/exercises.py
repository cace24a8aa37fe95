"""The exercises of lesson 00."""

from ...exercises.exercise import Exercise, Mistake
from ...exercises.probes import extremes, numbers

EXERCISES = {
    "cube": Exercise(
        solution=lambda x: (x**3, 3 * x**2),
        probes=[(2.0,), *numbers(1), *extremes(1.0), (1e5,)],
        draw=lambda dice: (dice.number(),),
        mistakes=[
            Mistake(
                lambda x: x**3,
                "That is the value alone. Return two things, with a comma: value, slope.",
            ),
            Mistake(
                lambda x: (x**3, x**2),
                "The exponent also comes down as a factor: the slope of xⁿ is n·xⁿ⁻¹.",
            ),
            Mistake(
                lambda x: (x**3, 3 * x**3),
                "The exponent drops by one: the slope of xⁿ is n·xⁿ⁻¹.",
            ),
        ],
    ),
}
