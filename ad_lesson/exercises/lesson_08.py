from typing import Any

import numpy as np

from ..autodiff import derivative
from .exercise import FORGOT_CHAIN, Exercise, Function, Mistake, Named, numbers

VALLEYS = [Named("cosh", np.cosh), Named("x⁴ + x²", lambda x: x**4 + x**2)]


def value_and_slope(function: Function, x: float) -> Any:
    value = function(x)
    return value if value is None or value is ... else (value, derivative(function)(x))


def growth(near_zero: Function) -> Function:
    return lambda x: near_zero(x) if abs(x) < 1e-8 else np.expm1(x) / x


def newton(step: Function) -> Function:
    return lambda f, x: x + step(*(derivative(f, order)(x) for order in range(3)))


EXERCISES = {
    "tanh_rule": Exercise(
        solution=lambda u, du: (np.tanh(u), du / np.cosh(u) ** 2),
        probes=[(0.5, 2.0), *numbers(2), (0.1, 1e4)],
        mistakes=[
            Mistake(lambda u, du: (np.tanh(u), 1 / np.cosh(u) ** 2), FORGOT_CHAIN),
            Mistake(
                lambda u, du: (
                    np.tanh(u),
                    du * (1 + np.tanh(u) ** 2),
                ),
                "1 + y² is the slope of tan. For tanh the sign is a minus.",
            ),
        ],
    ),
    "growth": Exercise(
        solution=growth(lambda x: 1 + x / 2),
        probes=[(0.0,), *numbers(1), (1e-14,)],
        observe=value_and_slope,
        planted=growth(lambda x: 1.0),
        mistakes=[
            Mistake(growth(lambda x: 1 + x), "Near 0, eˣ − 1 is x + x²/2. Divide both terms by x."),
        ],
    ),
    "newton_minimum_step": Exercise(
        solution=newton(lambda y, dy, ddy: -dy / ddy),
        probes=[(VALLEYS[1], 1.0), *((f, x) for f in VALLEYS for (x,) in numbers(1, size=8))],
        mistakes=[
            Mistake(
                newton(lambda y, dy, ddy: -y / dy),
                "That looks for a zero of f. A minimum is a zero of f′.",
            ),
            Mistake(
                newton(lambda y, dy, ddy: dy / ddy), "That steps away from the minimum. Subtract."
            ),
        ],
    ),
}
