"""The exercises of lesson 12."""

import numpy as np
from numpy.typing import NDArray

from ...checks import Floats
from ...exercises.dice import Dice
from ...exercises.exercise import Exercise, Mistake, Probe
from ...exercises.probes import USUAL_DIGITS, arrays, vectors

Whole = NDArray[np.integer]


def shares(scores: Floats, axis: int | None = -1) -> Floats:
    powers = np.exp(scores - scores.max(axis=axis, keepdims=True))
    return powers / powers.sum(axis=axis, keepdims=True)


def unsafe_shares(table: Floats, shift: float = 0) -> Floats:
    return np.exp(table - shift) / np.exp(table - shift).sum(axis=1, keepdims=True)


def without_keepdims(table: Floats) -> Floats:
    powers = np.exp(table - table.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1)


def wanted(s: Floats, label: int) -> Floats:
    return np.eye(len(s))[label]


def minibatch(
    inputs: Floats, labels: Whole, order: Whole, start: int, size: int
) -> tuple[Floats, Whole]:
    return inputs[order][start : start + size], labels[order][start : start + size]


TABLES = [
    np.array([[0.0, 0.0], [1.0, 3.0]]),
    *(table for (table,) in arrays((2, 3)) + arrays((3, 3)) + arrays((1, 4)) + arrays((2, 1))),
    np.array([[1000.0, 1001.0]]),
    np.array([[-1000.0, -1002.0]]),
    np.array([[1000.0, 1001.0], [0.0, 2.0]]),
    np.array([[-2000.0, 0.0, 2000.0], [5.0, 5.0, -3000.0]]),  # the mean is no safe shift
]
ROWS = np.array([10.0, 20.0, 30.0, 40.0, 50.0]), np.array([1, 2, 3, 4, 5])
OTHER_ROWS = np.array([0.3, -1.2, 0.8, 2.5, -0.4, 1.1]), np.array([7, 0, 7, 3, 9, 0])


def draw_scores(dice: Dice) -> Probe:
    """Each row has a level and a spread of its own."""
    columns = dice.length(1, 12)
    rows = [dice.array(columns, decades=3) + dice.number() for _ in range(dice.length(1, 6))]
    return (np.round(rows, 3),)


def draw_scores_and_label(dice: Dice) -> Probe:
    s = dice.array(dice.length(), decades=3)
    return s, dice.randrange(len(s))


def draw_layer(dice: Dice) -> Probe:
    rows = dice.length(1, 8)
    return dice.array(rows, dice.length(1, 6)), dice.array(rows, dice.length(1, 6), decades=3)


def draw_minibatch(dice: Dice) -> Probe:
    rows = dice.length(2, 20)
    inputs = dice.array(rows, dice.length(1, 4)) if dice.chance(0.5) else dice.array(rows)
    return inputs, dice.indices(rows, 10), dice.order(rows), dice.randrange(rows), dice.length(1, 9)


EXERCISES = {
    "row_probabilities": Exercise(
        solution=shares,
        probes=[(table,) for table in TABLES],
        draw=draw_scores,
        digits=USUAL_DIGITS,
        mistakes=[
            Mistake(
                lambda table: shares(table, axis=None),
                "The whole table sums to 1. Each row should, by itself: sum with axis=1.",
            ),
            Mistake(
                lambda table: shares(table, axis=0),
                "Each column sums to 1. It is the rows that should: use axis=1.",
            ),
            Mistake(
                without_keepdims,
                "Each column is divided by the total of a row. Give .sum keepdims=True, so that "
                "the totals stand in a column.",
            ),
            Mistake(
                unsafe_shares,
                "Right for ordinary scores, but the exponentials of these overflow. Shift each "
                "row before you take them.",
            ),
            Mistake(
                lambda table: unsafe_shares(table, table.max()),
                "One shift for the whole table leaves a low row with 0/0. Give each row its own.",
            ),
        ],
    ),
    "score_gradient": Exercise(
        solution=lambda s, label: shares(s) - wanted(s, label),
        probes=[
            (np.array([0.0, 0.0, 0.0, 0.0]), 1),
            *((s, i % len(s)) for i, s in enumerate(vectors(3, 2, 5))),
            (np.array([2.0]), 0),
            (np.array([1000.0, 1001.0]), 0),
        ],
        draw=draw_scores_and_label,
        mistakes=[
            Mistake(
                lambda s, label: shares(s),
                "Those are the slopes of the first term. The last term has a slope too, for one k.",
            ),
            Mistake(
                lambda s, label: wanted(s, label) - shares(s),
                "Every sign is the wrong way round. Raising the right score lowers the surprise.",
            ),
            Mistake(
                lambda s, label: shares(s) - 1,
                "Every slope has lost 1. Only the score of the label appears in the last term.",
            ),
            Mistake(
                lambda s, label: (shares(s) - 1) * wanted(s, label),
                "The label's slope is right. The other scores matter too, through the sum.",
            ),
            Mistake(
                lambda s, label: unsafe_shares(s[None])[0] - wanted(s, label),
                "Right for ordinary scores, but the exponentials of these overflow, or round to 0. "
                "Use softmax, or shift the scores as in exercise 12.1.",
            ),
        ],
        symbols={"k": "Return an array, with an entry for every k."},
    ),
    "layer_gradient": Exercise(
        solution=lambda inputs, G: inputs.T @ G,
        probes=[
            (np.array([[1.0, 2.0], [0.0, 5.0]]), np.array([[1.0, 10.0], [3.0, 0.0]])),
            *arrays((3, 2), (3, 4)),
            *arrays((1, 3), (1, 2)),
            *arrays((4, 2), (4, 1)),
        ],
        draw=draw_layer,
        digits=USUAL_DIGITS,
        mistakes=[
            Mistake(
                lambda inputs, G: G.T @ inputs,
                "The rows and columns are swapped. The result has a row for each column of inputs.",
            ),
            Mistake(
                lambda inputs, G: inputs.T @ G / len(G),
                "That is the mean over the rows, and paths add. Any averaging is in G already.",
            ),
            Mistake(
                lambda inputs, G: np.outer(inputs[-1], G[-1]),
                "Only the last row has counted. Each row is a path, and the paths must add.",
            ),
        ],
        symbols={"W": "You do not need it: the slopes depend only on inputs and G."},
    ),
    "minibatch": Exercise(
        solution=minibatch,
        probes=[
            *((*ROWS, np.array([3, 0, 4, 1, 2]), start, 2) for start in (0, 2, 4)),
            *(
                (*OTHER_ROWS, np.array([5, 2, 0, 4, 1, 3]), start, size)
                for start, size in [(1, 3), (0, 6), (3, 1), (4, 4)]
            ),
        ],
        planted=lambda inputs, labels, order, start, size: (
            inputs[order][start : start + size],
            labels[start : start + size],
        ),
        draw=draw_minibatch,
        parts={"table of inputs": "", "array of labels": ""},
        mistakes=[
            Mistake(
                lambda inputs, labels, order, *part: minibatch(
                    inputs, labels, np.sort(order), *part
                ),
                "The labels now match, but nothing is shuffled. Take both in the given order.",
            ),
            Mistake(
                lambda inputs, labels, order, start, size: minibatch(
                    inputs, labels, order, 0, size
                ),
                "That is always the first minibatch. Begin at position start of the order.",
            ),
        ],
    ),
}
