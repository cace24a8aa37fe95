"""Simulated fits whose start was read off a plot, for fit_curve's tests and benchmarks."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ad_lesson.checks import Floats
from ad_lesson.fitting.curve import Model

from .everyday_fits import bell

Rng = np.random.Generator


class Case(NamedTuple):
    model: Model
    x: Floats
    y: Floats
    truth: Floats  # of the part that the user means
    start: Floats
    sigma: Floats | None = None


def peak(p: Floats, x: Floats) -> Floats:
    return p[3] + bell(x, *p[:3])


def sine(p: Floats, t: Floats) -> Floats:
    return p[0] * np.sin(p[1] * t + p[2])


def by_eye(truth: Floats, rng: Rng) -> Floats:
    """A peak's height, width and background to 30%, and its place to half of its width."""
    start = truth * rng.uniform(0.7, 1.3, 4)
    start[1] = truth[1] + truth[2] * rng.uniform(-0.5, 0.5)
    return start


def two_peaks(rng: Rng, widths_apart: float) -> Case:
    x = np.arange(0, 2000, 4.0)
    truth = np.array([rng.uniform(60, 600), 1275, 30, 20])
    taller = bell(x, 1000, 1275 - 30 * widths_apart, 25)
    y = rng.poisson(peak(truth, x) + taller).astype(float)
    sigma = np.sqrt(np.maximum(y, 1)) if rng.random() < 0.5 else None
    return Case(peak, x, y, truth, by_eye(truth, rng), sigma)


def faint_peak(rng: Rng) -> Case:
    x = np.arange(500.0, 800, 2)
    truth = np.array([rng.uniform(15, 40), 662, 10, 100])
    y = rng.poisson(peak(truth, x)).astype(float)
    return Case(peak, x, y, truth, by_eye(truth, rng), np.sqrt(y) if rng.random() < 0.5 else None)


def weighted_peak(rng: Rng) -> Case:
    x = np.linspace(0, 10, 60)
    truth = np.array([10 ** rng.uniform(1, 3), 5, 0.8, 2])
    y = peak(truth, x) * rng.normal(1, 0.05, len(x))
    return Case(peak, x, y, truth, by_eye(truth, rng), 0.05 * y)


def noisy_sine(rng: Rng, noise: float, slip: float) -> Case:
    """The start's frequency is off by up to `slip` cycles in the whole record."""
    t = np.linspace(0, 20, 300)
    truth = np.array([1, rng.uniform(2, 6), rng.uniform(-3, 3)])
    y = rng.normal(sine(truth, t), noise)
    off = rng.uniform(-1, 1, 3) * [0.3, slip * 2 * np.pi / 20, 0.3]
    return Case(sine, t, y, truth, truth + off)


SENSIBLE: dict[str, Callable[[Rng], Case]] = {  # SciPy nearly always finds the fit that is meant
    "The smaller of two peaks": lambda rng: two_peaks(rng, rng.uniform(10, 30)),
    "A faint peak": faint_peak,
    "A peak with 5% errors": weighted_peak,
    "A sine in noise as tall as itself": lambda rng: noisy_sine(rng, noise=1, slip=0.15),
}
DOUBTFUL: dict[str, Callable[[Rng], Case]] = {  # SciPy often finds another
    "A peak close to a taller one": lambda rng: two_peaks(rng, rng.uniform(4, 7)),
    "A sine with a guessed frequency": lambda rng: noisy_sine(rng, noise=0.2, slip=3),
    "A faint sine with a guessed frequency": lambda rng: noisy_sine(rng, noise=1.5, slip=3),
}


def is_meant(case: Case, parameters: Floats) -> bool:
    """Whether the fit has the right place, to a peak's width, or the right frequency."""
    if case.model is peak:
        return abs(parameters[1] - case.truth[1]) < case.truth[2]
    return abs(abs(parameters[1]) - case.truth[1]) < np.pi / np.ptp(case.x)
