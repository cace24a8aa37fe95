"""Which sliders must move together, for the lessons' "Try it" tasks to be done on the site."""

from collections.abc import Iterable
from types import EllipsisType

import numpy as np

# Sliders that move together, each with the values that it can then take. Its start is always
# added, and ... stands for all of its positions.
Together = dict[str, Iterable[float] | EllipsisType]


def every(step: float, low: float, high: float) -> list[float]:
    return np.arange(low, high + step / 2, step).tolist()


# By the name of the function that makes the figure. Any slider can also move alone.
TOGETHER: dict[str, list[Together]] = {
    "oscillation": [dict(c=[1], a=[-1.5, 0], omega=every(0.5, 0.5, 5), gamma=[-3, -1, 0, 3])],
    "descent": [
        dict(rate=[0.14, 0.5, 1.6], step=...),
        dict(rate=..., omega=[3.1, 9]),
    ],
    "sphere": [dict(theta_1=every(5, -90, 90), theta_2=every(15, -180, 180))],
    "constrained_descent": [
        dict(rate=[1, 10], step=...),
        dict(total=[0.3, 1.4], step=...),
    ],
    "false_minimum": [
        dict(theta_2=[30, 45], step=...),
        dict(theta_1=[0, 1], step=...),
    ],
    "race": [
        dict(rate=[0.4, 0.5, 1, 2], step=...),
        dict(theta_1=[80, 90], rate=...),
        dict(rate=..., pull=[0, 0.3]),
    ],
    "equation_of_motion": [dict(a=every(0.2, -1.2, 0), omega=every(0.5, 0.5, 4))],
    "two_descents": [dict(omega=every(0.1, 3.5, 5.5), step=range(11))],
    "grey_mixer": [dict(red=every(0.1, 0.1, 0.6), green=[0.5, 0.7, 0.8, 0.85, 0.9])],
    "one_neuron": [
        dict(w1=every(0.5, -1.5, 1.5), w2=every(0.5, -1.5, 1.5), bias=every(0.5, -1.5, 1.5))
    ],
    "decision_boundary": [
        dict(width=..., rate=[0.05, 0.2, 5, 20]),
        dict(width=[3], rate=...),
        dict(width=[3], step=range(0, 201, 2)),
    ],
    "minibatch_training": [dict(batch_size=[256], momentum=[0.5, 0.8, 0.9, 0.99], rate=...)],
    "fool_the_network": [dict(number=..., size=...)],
    "false_valleys": [dict(window=[1, 2, 4, 8], guess=every(0.05, 0.3, 2))],
    "swing_up": [
        dict(target=..., step=...),
        dict(extra=[1, 5], step=...),
    ],
    "newton_race": [dict(rate=..., walls=[20, 50])],
}

COMPUTED_IN_THE_PAGE = "fit_by_hand"  # no grid is fine enough for its task
