"""What the weight solvers return, and what they mean by success."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..checks import Floats

WEIGHTS_PRINTED = 20
SOLVED = "Solved: the optimality gap is closed."


def promised_gap(loss: float, equal_loss: float) -> float:
    """A gap this small is success. Both terms scale with the loss, so units do not matter."""
    return 0.9e-6 * abs(loss) + 0.9e-12 * max(equal_loss - loss, 0)


def labels_of(table: Any) -> list[str] | None:
    """The column names of a DataFrame, or the index of a Series."""
    names = getattr(table, "columns", getattr(table, "index", None))
    return None if names is None or callable(names) else [str(name) for name in names]


@dataclass(repr=False, eq=False)
class SimplexResult:
    x: Floats  # the weights
    fun: float  # the loss there
    gap: float  # for a convex loss, the best loss is no lower than fun − gap
    success: bool
    message: str
    nit: int  # the number of steps taken
    labels: list[str] | None = None

    def __repr__(self) -> str:
        shown = np.arange(len(self.x))
        if len(shown) > WEIGHTS_PRINTED:
            shown = np.argsort(-self.x, kind="stable")[:WEIGHTS_PRINTED]
            shown = shown[self.x[shown] > 0]
        names = [self.labels[i] if self.labels else f"x[{i}]" for i in shown]
        width = max(map(len, names))
        lines = [self.message, f"loss: {self.fun:.6g}"]
        weights = [f"{weight:#.4g}" if weight else "0" for weight in self.x[shown]]
        lines += [f"  {name:<{width}}  {weight}" for name, weight in zip(names, weights)]
        if others := len(self.x) - len(shown):
            lines.append(f"  and {others} more, together {np.delete(self.x, shown).sum():.4g}")
        return "\n".join(lines)
