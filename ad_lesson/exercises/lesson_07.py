from typing import Any

import numpy as np

from ..simplex import optimality_gap, project
from ..sphere import to_weights
from .exercise import Exercise, Mistake, arrays

STATES = [(np.array([0.5, 0.3, 0.2]), np.array([2.0, -1.0, 3.0]))] + [
    (to_weights(theta, total), g + np.arange(4) / 100)
    for total in (1, 3)
    for theta, g in arrays(3, 4, seed=total)
]


def towards(pick: Any, keep_total: bool = True) -> Any:
    return lambda x, g, share: (
        (1 - share) * x + share * (x.sum() if keep_total else 1) * np.eye(len(x))[pick(g)]
    )


def rescaled(z: Any) -> Any:
    return z / z.sum()


EXERCISES = {
    "gap": Exercise(
        solution=optimality_gap,
        probes=STATES,
        mistakes=[
            Mistake(
                lambda x, g: x @ g - g.min(),
                "That assumes a total of 1. The total k is the sum of x.",
            ),
            Mistake(
                lambda x, g: x @ g - x.sum() * g.max(),
                "The best corner has the lowest slope, not the highest.",
            ),
            Mistake(
                lambda x, g: -optimality_gap(x, g), "The sign is reversed: a gap is never negative."
            ),
        ],
    ),
    "nearest_weights": Exercise(
        solution=project,
        probes=[
            (np.array([0.9, 0.5, -0.2]),),
            *((z + [1.5, 0, 0, 0, 0],) for (z,) in arrays(5)),
            (np.array([0.1, 0.2]),),
        ],
        planted=lambda z: rescaled(np.maximum(z, 0)),
        mistakes=[
            Mistake(
                lambda z: rescaled(np.maximum(z - (z.sum() - 1) / len(z), 0)),
                "Clipping and rescaling is not a projection, even after a shift. Choose the "
                "shift so that no rescaling is needed.",
            ),
            Mistake(
                lambda z: np.maximum(z - (z.sum() - 1) / len(z), 0),
                "Entries that are cut off at 0 do not help to pay the excess. Share it among "
                "the others only.",
            ),
        ],
    ),
    "corner_step": Exercise(
        solution=towards(np.argmin),
        probes=[(x, g, share) for share in (0.5, 0.1) for x, g in STATES],
        mistakes=[
            Mistake(
                towards(np.argmax), "That heads for the worst corner. Downhill is the lowest slope."
            ),
            Mistake(
                towards(np.argmin, False),
                "The corner holds the whole total k, which need not be 1.",
            ),
        ],
    ),
}
