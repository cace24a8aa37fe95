"""L-BFGS: learn how a loss curves from the way its gradient changed over the last few steps."""

import numpy as np

from ..checks import Floats


class InverseHessian:
    def __init__(self, n: int, capacity: int) -> None:
        self.steps = np.zeros((capacity, n))
        self.changes = np.zeros((capacity, n))
        self.products = np.zeros(capacity)
        # The textbook's two loops over the memory solve a triangular system and its transpose.
        # With its inverse kept up to date, each loop is one matrix product.
        self.inverse = np.zeros((capacity, capacity))
        self.count = 0

    def remember(self, step: Floats, change: Floats) -> None:
        product = step @ change
        if not product > 0:
            return  # the loss curves downwards here, and that would turn the next step uphill
        slot = self.count % len(self.steps)
        self.count += 1
        used = slice(self.count)
        self.steps[slot], self.changes[slot], self.products[slot] = step, change, product
        self.inverse[slot, :] = self.inverse[:, slot] = 0
        self.inverse[used, slot] = self.inverse[used, used] @ (self.steps[used] @ change) / -product
        self.inverse[slot, slot] = 1 / product

    def forget(self) -> None:
        self.count = 0
        self.inverse[:] = 0

    def times(self, gradient: Floats, diagonal: Floats) -> Floats:
        """In directions that no step has explored, the Hessian is taken to be `diagonal`."""
        used = slice(self.count)
        steps, changes, inverse = self.steps[used], self.changes[used], self.inverse[used, used]
        known = inverse @ (steps @ gradient)
        rest = (gradient - known @ changes) / diagonal
        return rest + (known * self.products[used] - changes @ rest) @ inverse @ steps
