from typing import Any

import numpy as np

from .exercise import Exercise, Mistake, arrays, numbers

TAPES = [
    ([[], [(0, 2.0)], [(0, 3.0), (1, 5.0)]],),
    *(
        ([[], [], [(0, a), (1, b)], [(2, c), (2, c)], [(3, d), (0, a)]],)
        for a, b, c, d in numbers(4, size=8)
    ),
]


def sweep(combine: Any, order: Any = reversed) -> Any:
    def sweep_back(tape: Any) -> list[float]:
        slopes = [0.0] * (len(tape) - 1) + [1.0]
        for place in order(range(len(tape))):
            for parent, local in tape[place]:
                slopes[parent] = combine(slopes[parent], slopes[place], local)
        return slopes

    return sweep_back


EXERCISES = {
    "quotient_slopes": Exercise(
        solution=lambda u, v: (1 / v, -u / v**2),
        probes=[(6.0, 2.0), *numbers(2), (1.0, 1e-7)],
        mistakes=[
            Mistake(
                lambda u, v: (
                    1 / v,
                    u / v**2,
                ),
                "A growing v shrinks the quotient: the slope by v has a minus sign.",
            ),
            Mistake(
                lambda u, v: (1 / v, -u / v), "The slope of 1/v is −1/v². The square is missing."
            ),
        ],
    ),
    "sweep_back": Exercise(
        solution=sweep(lambda so_far, slope, local: so_far + slope * local),
        probes=TAPES,
        planted=sweep(lambda so_far, slope, local: slope * local),
        mistakes=[
            Mistake(
                sweep(lambda so_far, slope, local: so_far + local),
                "The chain rule is missing: multiply the local slope by the slope that has reached "
                "this node.",
            ),
            Mistake(
                sweep(lambda so_far, slope, local: so_far + slope * local, order=iter),
                "That walks the tape forwards. A node must have all of its slope before it passes "
                "any on.",
            ),
        ],
    ),
    "running_sum_back": Exercise(
        solution=lambda g: np.cumsum(g[::-1])[::-1],
        probes=[(np.array([1.0, 10.0, 100.0]),), *arrays(1), *arrays(6)],
        mistakes=[
            Mistake(np.cumsum, "That sums forwards. Input i feeds output i and the later ones."),
            Mistake(
                lambda g: np.cumsum(g[::-1]),
                "Right sums, in reverse order. Turn the list round again.",
            ),
        ],
    ),
}
