"""Every other public function, beside a peer where there is one."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

import autograd
import autograd.numpy as anp
import numpy as np

from ad_lesson import SphereLearner, exercises, simplex, sphere, tuples

from .timing import Contenders, assert_agree, duration, race, ratio, row, table

Case = tuple[str, Contenders]


def all_rules(x: Any) -> Any:
    X, TWO = tuples.variable(x), tuples.constant(2)
    top = tuples.add(tuples.mul(tuples.sin(X), tuples.cos(X)), tuples.exp(X))
    return tuples.sub(tuples.div(top, tuples.sqrt(X)), tuples.mul(TWO, tuples.log(X)))[1]


def same_formula(x: Any) -> Any:
    return (anp.sin(x) * anp.cos(x) + anp.exp(x)) / anp.sqrt(x) - 2 * anp.log(x)


def weights_for_autograd(theta: Any) -> Any:
    left = anp.exp(anp.cumsum(anp.log(anp.cos(theta) ** 2)))  # it has no rule for cumprod
    return anp.concatenate([[1.0], left]) * anp.concatenate([anp.sin(theta) ** 2, [1.0]])


def basics(n: int) -> Iterator[Case]:
    x = np.linspace(0.5, 2, n)
    theta, learner = sphere.to_angles(x), SphereLearner(n)
    point, slope = x if n > 10 else 1.3, autograd.deriv(same_formula)
    yield (
        "tuples, every rule",
        {"ours": partial(all_rules, point), "autograd": partial(slope, point)},
    )
    by_autograd = partial(autograd.grad(lambda t: weights_for_autograd(t) @ x), theta)
    ours = partial(sphere.angle_gradient, theta, x)
    yield "sphere.angle_gradient", {"ours": ours, "autograd": by_autograd}
    for function, *inputs in [
        (sphere.to_cartesian, theta),
        (sphere.to_weights, theta),
        (sphere.to_angles, x),
        (learner.step, np.cos(x)),
        (learner.gap, x),
        (simplex.project, x),
        (simplex.optimality_gap, x, x),
    ]:
        yield function.__qualname__, {"ours": partial(function, *inputs)}


def report(cases: Iterator[Case], n: int, quick: bool) -> None:
    for name, contenders in cases:
        assert_agree(contenders, 1e-6)
        times = race(contenders, quick)
        peer = [f"{ratio(times, peer)} ({peer})" for peer in list(times)[1:]] or ["–"]
        row(name, f"{n:,}", duration(times["ours"]), *peer)


def cube(x: float) -> tuple[float, float]:
    return x**3, 3 * x**2


def start_python(code: str) -> int:
    return subprocess.check_call([sys.executable, "-c", code])


def run(quick: bool) -> None:
    table("Everything else", "Call", "n", "Ours", "Peer")
    large = 100_000 if quick else 1_000_000
    for n in 4, large:
        report(basics(n), n, quick)
    imports = {"ours": "import ad_lesson", "NumPy alone": "import numpy"}
    others = [
        ("exercises.check", {"ours": lambda: exercises.check(cube).passed}),
        ("import ad_lesson", {name: partial(start_python, code) for name, code in imports.items()}),
    ]
    report(iter(others), 1, quick)
