"""L-BFGS: learn how a loss curves, from how its gradient changed over the last few steps."""

import numpy as np

from ..checks import Floats

MEMORY = 8  # the steps to learn from


class InverseHessian:
    def __init__(self, n: int) -> None:
        self.steps = np.zeros((MEMORY, n))
        self.changes = np.zeros((MEMORY, n))  # in the gradient, over each step
        # The textbook's two loops over the memory solve a triangular system and its transpose.
        # With its inverse kept up to date, each loop is one matrix product.
        self.inverse = np.zeros((MEMORY, MEMORY))
        self.count = 0

    def remember(self, step: Floats, change: Floats) -> None:
        product = step @ change
        if not product > 0:  # a downward curve would turn the next step uphill
            return
        oldest = self.count % MEMORY
        self.count += 1
        self.steps[oldest] = step / product**0.5  # now their product is 1
        self.changes[oldest] = change / product**0.5
        self.inverse[oldest, :] = self.inverse[:, oldest] = 0
        self.inverse[:, oldest] = -self.inverse @ (self.steps @ self.changes[oldest])
        self.inverse[oldest, oldest] = 1

    def times(self, gradient: Floats, diagonal: Floats) -> Floats:
        """In directions that no step has explored, the Hessian is taken to be `diagonal`."""
        explored = self.inverse @ (self.steps @ gradient)
        rest = (gradient - explored @ self.changes) / diagonal
        return rest + (explored - self.changes @ rest) @ self.inverse @ self.steps
