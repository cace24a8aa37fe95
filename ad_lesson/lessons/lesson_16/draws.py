"""Random inputs for the operations and the losses of project 16."""

import numpy as np

from ...exercises.dice import Dice
from ...exercises.exercise import Probe
from ...exercises.probes import formula

Shape = tuple[int, ...]

FUNCTIONS = [  # each with its local slope
    (formula("np.tanh"), formula("lambda u: 1 - np.tanh(u)**2")),
    (formula("np.cos"), formula("lambda u: -np.sin(u)")),
    (formula("lambda u: np.maximum(u, 0)"), formula("lambda u: u > 0")),
    (formula("lambda u: 3 * u"), formula("lambda u: 3")),
]


def shape(dice: Dice, fewest_axes: int = 0) -> Shape:
    axes = dice.randint(fewest_axes, 2 + round(2 * dice.growth))
    return tuple(dice.randint(1, 3) for _ in range(axes))


def stretching_to(dice: Dice, whole: Shape) -> Shape:
    kept = whole[dice.choice([0, dice.randint(0, len(whole))]) :]
    return tuple(1 if dice.chance(0.4) else length for length in kept)


def broadcast(dice: Dice) -> Probe:
    whole = shape(dice, 1)
    return dice.array(*whole), stretching_to(dice, whole)


def operands(dice: Dice) -> Probe:
    whole = shape(dice)
    return dice.array(*stretching_to(dice, whole)), dice.array(*stretching_to(dice, whole))


def tables(dice: Dice) -> Probe:
    rows, middle, columns = (dice.length(1, 5) for _ in range(3))
    if dice.chance(0.3):  # squares hide a wrong order from NumPy, but not from the numbers
        rows = columns = middle
    return dice.array(rows, middle), dice.array(middle, columns)


def function_and_array(dice: Dice) -> Probe:
    return *dice.choice(FUNCTIONS), dice.array(*shape(dice))


def array_and_axis(dice: Dice) -> Probe:
    x = dice.array(*shape(dice))
    return x, dice.choice([None, *range(-x.ndim, x.ndim)])


def array_and_index(dice: Dice) -> Probe:
    x = dice.array(*shape(dice, 1))
    count = dice.length(1, 6)
    rows = dice.indices(count, len(x))
    indices = [
        dice.randrange(-len(x), len(x)),
        rows,
        rows - len(x),
        np.array([rows, rows[::-1]]),
        tuple(dice.indices(count, length) for length in x.shape[:2]),
        slice(dice.randrange(len(x)), None),
        (slice(None), 0)[: x.ndim],
        x == x.max(),
    ]
    return (10 * x).round().astype(int) if dice.chance(0.2) else x, dice.choice(indices)


def network(dice: Dice) -> Probe:
    rows, pixels, width = (dice.length(1, 5) for _ in range(3))
    classes = dice.length(2, 10)
    confidence = dice.choice([1, 1, 10])  # gives gaps between the scores, but no overflow
    first_layer = dice.array(pixels, width), dice.array(width)
    second_layer = (confidence * dice.array(width, classes)).round(1), dice.array(classes)
    return *first_layer, *second_layer, dice.array(rows, pixels), dice.indices(rows, classes)


def mix(dice: Dice) -> Probe:
    rows, columns = dice.length(1, 6), dice.length(2, 6)
    return dice.array(columns - 1), dice.array(rows, columns), dice.array(rows)
