"""fit_curve beside SciPy's curve_fit: speed, starts, error bars and NIST's fits."""

import contextlib
import os
import warnings
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy.optimize import curve_fit

from ad_lesson import fit_curve
from ad_lesson.checks import Floats
from ad_lesson.fitting.curve import Model
from tools.deliberate_fits import DOUBTFUL, SENSIBLE, Case, is_meant
from tools.everyday_fits import FITS, NOISES, careless_starts, coverage, measure
from tools.lessons import run_lesson
from tools.nist import read_problem

from .timing import assert_agree, duration, race, ratio, row, table

Solver = Callable[..., Floats]  # of the model, x, y, the start and perhaps sigma


def by_us(model: Model, x: Floats, y: Floats, start: Floats, sigma: Floats | None = None) -> Floats:
    return fit_curve(model, x, y, start, sigma).parameters


def by_scipy(
    model: Model, x: Floats, y: Floats, start: Floats, sigma: Floats | None = None
) -> Floats:
    with warnings.catch_warnings(action="ignore"):
        return curve_fit(lambda x, *p: model(np.array(p), x), x, y, start, sigma)[0]


def wave(p: Floats, t: Floats) -> Floats:
    return p[4] + p[0] * np.exp(p[1] * t) * np.sin(p[2] * t + p[3])


def peaks(p: Floats, x: Floats) -> Floats:
    """The model of NIST's Gauss1."""
    first, second = (x - p[3]) / p[4], (x - p[6]) / p[7]
    return p[0] * np.exp(-p[1] * x) + p[2] * np.exp(-(first**2)) + p[5] * np.exp(-(second**2))


TIMED = {  # the model, the last x, the noise, the truth and the start
    "A damped sine, 5 parameters": (wave, 20, 0.1, [2, -0.1, 7, 1, 0.3], [1, 0, 7.02, 0.8, 0]),
    "Two peaks on a decay, 8 parameters": (
        peaks,
        250,
        2.5,
        [99, 0.0105, 100, 67, 23, 72, 179, 18],
        [97, 0.009, 100, 65, 20, 70, 178, 16.5],
    ),
}


def speed(name: str, samples: int, quick: bool) -> None:
    model, last, noise, truth, start = TIMED[name]
    x = np.linspace(0, last, samples)
    y = np.random.default_rng(0).normal(model(np.array(truth), x), noise)
    contenders = {
        "ours": lambda: by_us(model, x, y, start),
        "curve_fit": lambda: by_scipy(model, x, y, start),
    }
    assert_agree(contenders, 1e-5)
    times = race(contenders, quick)
    row(name, f"{samples:,}", duration(times["ours"]), ratio(times, "curve_fit"))


def own_pendulum(quick: bool) -> None:
    """The last cell of lab 13, which fits a simulation to longer and longer windows."""
    lab = run_lesson("13_lab_fit_a_simulation").names
    swing = lab["swing"]
    task = lab["sensor"], swing.t, swing.y, swing.first_guess, 2 * swing.period
    times = race({"ours": lambda: lab["fit_growing"](*task)}, quick)
    row("Lab 13's own file, 5 parameters", len(swing.t), duration(times["ours"]), "–")


def outcomes(solve: Solver, seed: int) -> list[int]:
    """How many everyday fits are right, refused and wrong. Right is within 1% of the best error."""
    counts: Counter[str] = Counter()
    rng = np.random.default_rng(seed)
    for model, x, truth in FITS.values():
        y = measure(model(truth, x), rng)
        least = np.sum((y - model(by_scipy(model, x, y, truth), x)) ** 2)
        for start in careless_starts(truth, rng):
            try:
                error = np.sum((y - model(solve(model, x, y, start), x)) ** 2)
                counts["right" if error < 1.01 * least else "wrong"] += 1
            except (ValueError, RuntimeError):
                counts["refused"] += 1
    return [counts["right"], counts["refused"], counts["wrong"]]


def deliberate_outcomes(solve: Solver, cases: list[Case]) -> str:
    """How many give the part that was meant, ask or refuse, and give another."""
    counts: Counter[bool | None] = Counter()
    for case in cases:
        try:
            counts[is_meant(case, solve(case.model, case.x, case.y, case.start, case.sigma))] += 1
        except (ValueError, RuntimeError):
            counts[None] += 1
    return f"{counts[True]} / {counts[None]} / {counts[False]}"


def six_digits(solve: Solver, files: list[Path]) -> int:
    count = 0
    for problem in map(read_problem, files):
        for start in problem.starts:
            with contextlib.suppress(ValueError, RuntimeError):
                found = solve(problem.model, problem.x, problem.y, start)
                count += np.allclose(found, problem.values, rtol=1e-6, atol=0)
    return count


@np.errstate(all="ignore")
def run(quick: bool) -> None:
    table("Fitting a curve", "Model", "Samples", "fit_curve", "curve_fit")
    for name in TIMED:
        for samples in [1000] if quick else [1000, 300_000]:
            speed(name, samples, quick)
    own_pendulum(quick)
    if quick:
        return

    table("Simulated everyday fits, from careless starts", "Solver", "Right", "Refused", "Wrong")
    row("fit_curve", *outcomes(by_us, seed=1))
    row("curve_fit", *outcomes(by_scipy, seed=1))

    table("Starts read off a plot: right / asks / wrong", "Data", "fit_curve", "curve_fit")
    for name, make in (SENSIBLE | DOUBTFUL).items():
        cases = [make(np.random.default_rng(1000 + seed)) for seed in range(100)]
        row(name, deliberate_outcomes(by_us, cases), deliberate_outcomes(by_scipy, cases))

    sizes = [12, 40, 100, 400]
    headings = [f"{samples} samples" for samples in sizes]
    table("How often two errors cover the truth: fit_curve (curve_fit)", "Noise", *headings)
    for noise in NOISES:
        shares = [coverage(noise, samples, trials=1000, seed=1) for samples in sizes]
        row(noise, *(f"{ours:.0%} ({usual:.0%})" for ours, usual, _ in shares))

    folder = os.environ.get("AD_LESSON_DATA")
    if files := sorted(Path(folder).glob("nist/*.dat")) if folder else []:
        table("NIST's certified fits, to six digits", "Fits", "fit_curve", "curve_fit")
        row(2 * len(files), six_digits(by_us, files), six_digits(by_scipy, files))
