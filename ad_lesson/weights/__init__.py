"""Solvers for weights that are never negative and have a fixed total.

success.py          what "Solved" means: start here
result.py           what both solvers return

least_squares.py    fit_weights, which chooses among the next three
active_set.py       the exact method: find out which weights are not 0
descent.py          projected descent, for a large table
splitting.py        a first guess, for a small and wide one

minimize.py         minimize_on_simplex, for any smooth loss
search.py           descend, test the answer, and go on if it fails
loss.py             a user's loss, as the search sees it
sphere_steps.py     cheap steps, on the sphere
lbfgs.py            how those learn from the last few
newton_steps.py     costly steps, for a narrow valley
sensitivity.py      how exact a gradient is
value_checks.py     whether the loss's values bear its gradient out
"""

from .least_squares import fit_weights
from .minimize import minimize_on_simplex

__all__ = ["fit_weights", "minimize_on_simplex"]
