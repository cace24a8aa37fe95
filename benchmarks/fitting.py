"""fit_curve and fit_oscillation beside SciPy's curve_fit: speed, and NIST's certified fits."""

import contextlib
import os
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy.optimize import curve_fit

from ad_lesson import fit_curve, fit_oscillation
from ad_lesson.checks import Floats
from ad_lesson.fitting.curve import Model
from tools.nist import read_problem

from .timing import Contenders, assert_agree, duration, race, ratio, row, table

GUESS = np.array([1, 0, 7.02, 0.8, 0])


def wave(p: Floats, t: Floats) -> Floats:
    return p[4] + p[0] * np.exp(p[1] * t) * np.sin(p[2] * t + p[3])


def by_scipy(model: Model, x: Floats, y: Floats, start: Floats) -> Floats:
    return curve_fit(lambda x, *p: model(np.array(p), x), x, y, start)[0]


def by_us(model: Model, x: Floats, y: Floats, start: Floats) -> Floats:
    return fit_curve(model, x, y, start).parameters


def speed(n: int, quick: bool) -> None:
    t = np.linspace(0, 20, n)
    y = wave(np.array([2, -0.1, 7, 1, 0.3]), t) + np.random.default_rng(0).normal(0, 0.1, n)
    ours: Contenders = {
        "fit_curve": lambda: by_us(wave, t, y, GUESS)[2],
        "fit_oscillation, with no guess": lambda: fit_oscillation(t, y).omega,
    }
    for name, function in ours.items():
        contenders = {"ours": function, "curve_fit": lambda: by_scipy(wave, t, y, GUESS)[2]}
        assert_agree(contenders, 1e-6)
        times = race(contenders, quick)
        row(name, f"{n:,}", duration(times["ours"]), ratio(times, "curve_fit"))


def six_digits(solve: Callable[[Model, Floats, Floats, Floats], Floats], files: list[Path]) -> int:
    count = 0
    for problem in map(read_problem, files):
        for start in problem.starts:
            with contextlib.suppress(ValueError, RuntimeError), warnings.catch_warnings():
                warnings.simplefilter("ignore")
                found = solve(problem.model, problem.x, problem.y, start)
                count += np.allclose(found, problem.values, rtol=1e-6, atol=0)
    return count


def run(quick: bool) -> None:
    table("Fitting a damped sine", "Function", "Samples", "Ours", "curve_fit, from a good guess")
    for n in [1000] if quick else [1000, 1_000_000]:
        speed(n, quick)
    folder = os.environ.get("AD_LESSON_DATA")
    if files := sorted(Path(folder).glob("nist/*.dat")) if folder else []:
        table("NIST's certified fits, to six digits", "Fits", "fit_curve", "curve_fit")
        row(2 * len(files), six_digits(by_us, files), six_digits(by_scipy, files))
