"""A guess at the best weights, for a small table with more columns than rows.

There, nearly as many weights as rows can be in use. Each solve is then so sensitive that the active
set needs dozens of them, unless it starts near the answer.
"""

import numpy as np

from ..checks import Floats

STEPS = 30  # after these, one or two solves usually finish
PULL = 0.1  # how hard each fit is held near the last point, for columns of length 1
RELAXATION = 1.6  # more than 1 hastens the steps, and 2 would make them circle
SUM_ROW = 2  # the length of the row that holds the total, which is about that of any other row


def guess_by_splitting(columns: Floats, target: Floats) -> Floats:
    """Weights in about the right proportions, by Douglas and Rachford's splitting (ADMM).

    It takes turns at two easy problems: to fit with weights of either sign, and to cut them off
    at 0. The total is just one more row to fit, because missing it leaves the proportions alone.
    """
    misses = columns - target
    lengths = np.sqrt(np.vecdot(misses, misses))
    if not lengths.all():  # the target is one of the columns
        return (lengths == 0).astype(float)
    ones = np.full(len(columns), SUM_ROW / np.linalg.norm(1 / lengths))
    table = np.column_stack([misses, ones]) / lengths[:, None]
    products = table.T @ table + PULL * np.eye(table.shape[1])
    correction = RELAXATION * np.linalg.inv(products) @ table.T  # of the weights, for each miss
    towards_total = correction[-1]  # the sum row aims at 1, and the others at 0
    point = np.zeros(len(columns))
    for _ in range(STEPS):
        below_zero = np.minimum(point, 0)
        point += towards_total - RELAXATION * below_zero - np.abs(point) @ table @ correction
    if point.max() <= 0:  # the target is so far away that the weights are still finding their size
        return (point == point.max()).astype(float)
    return np.maximum(point, 0) / lengths
