"""Interleaved timing, printed as Markdown tables."""

import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np

Contenders = dict[str, Callable[[], Any]]


def once(function: Callable[[], Any], repeats: int = 1) -> float:
    start = time.perf_counter()
    for _ in range(repeats):
        function()
    return (time.perf_counter() - start) / repeats


def race(contenders: Contenders, quick: bool, rest: float = 0) -> dict[str, float]:
    """The median seconds per call. All take turns, so that a busy moment slows all alike.

    `rest` is a pause before each turn, in seconds.
    """
    first = {name: once(function) for name, function in contenders.items()}
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for turn in range(3 if quick else 9):
        for name, function in contenders.items():
            if turn == 0 or first[name] < 1:
                repeats = max(1, int((0.005 if quick else 0.03) / first[name]))
                time.sleep(rest)
                times[name].append(once(function, repeats))
    return {name: statistics.median(samples) for name, samples in times.items()}


def assert_agree(contenders: Contenders, tolerance: float = 1e-9) -> None:
    ours, *others = (np.asarray(function(), dtype=float) for function in contenders.values())
    for name, answer in zip(list(contenders)[1:], others):
        scale = tolerance * np.abs(ours).max()
        np.testing.assert_allclose(answer, ours, rtol=tolerance, atol=scale, err_msg=name)


def duration(seconds: float) -> str:
    unit, size = ("s", 1) if seconds >= 1 else ("ms", 1e-3) if seconds >= 1e-3 else ("µs", 1e-6)
    return f"{seconds / size:.3g} {unit}"


def ratio(times: dict[str, float], peer: str) -> str:
    """How many times as long the peer takes."""
    return f"{times[peer] / times['ours']:.2f}×" if peer in times else "–"


def table(title: str, *headings: str) -> None:
    print(f"\n### {title}\n")
    row(*headings)
    print("|:--" * len(headings) + "|")


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
