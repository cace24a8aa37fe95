"""What the weight solvers return, and how it prints."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..checks import Floats

WEIGHTS_PRINTED = 20  # about a screenful
PROBLEMS_PRINTED = 6  # as many as fit side by side


def labels_of(table: object) -> list[str] | None:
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
        lines = [self.message, f"loss: {self.fun:.6g}"]
        shown = _largest(self.x)
        lines += _aligned([[_name(self.labels, i), _digits(self.x[i])] for i in shown])
        if others := len(self.x) - len(shown):
            lines.append(f"  and {others} more, together {np.delete(self.x, shown).sum():.4g}")
        return "\n".join(lines)


@dataclass(repr=False, eq=False)
class SimplexResults:
    """The answers to many problems. The last axis of each array runs over the problems."""

    x: Floats  # a row for each weight, so that X @ x has the shape of Y
    fun: Floats
    gap: Floats
    solved: NDArray[np.bool_]
    message: str
    nit: NDArray[np.intp]
    labels: list[str] | None = None
    problem_labels: list[str] | None = None

    @property
    def success(self) -> bool:
        """Whether every problem is solved."""
        return bool(self.solved.all())

    def __repr__(self) -> str:
        problems = range(min(len(self.fun), PROBLEMS_PRINTED))
        shown = _largest(self.x[:, problems].max(axis=1))
        rows = [["", *(_name(self.problem_labels, k, "y[:, {}]") for k in problems)]]
        rows.append(["loss", *(f"{self.fun[k]:.6g}" for k in problems)])
        rows += [[_name(self.labels, i), *map(_digits, self.x[i, problems])] for i in shown]
        lines = [self.message, *_aligned(rows)]
        if others := len(self.x) - len(shown):
            lines.append(f"  and {others:,} more weights")
        if others := len(self.fun) - len(problems):
            lines.append(f"  and {others:,} more columns of y")
        return "\n".join(lines)


def _largest(weights: Floats) -> NDArray[np.intp]:
    """The positions to print: all of them in order, or else those of the largest weights."""
    if len(weights) <= WEIGHTS_PRINTED:
        return np.arange(len(weights))
    largest = np.argsort(-weights, kind="stable")[:WEIGHTS_PRINTED]
    return largest[weights[largest] > 0]


def _name(labels: list[str] | None, position: int, default: str = "x[{}]") -> str:
    return labels[position] if labels else default.format(position)


def _digits(weight: float) -> str:
    return f"{weight:#.4g}" if weight else "0"


def _aligned(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows)]
    return ["  ".join(["", *map(str.ljust, row, widths)]).rstrip() for row in rows]
