"""Lesson 06: learning weights through angles."""

from functools import lru_cache

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from ...checks import Floats
from ...figures.controls import log_slider, replay_slider, slider
from ...figures.descending import overshoots, recent_rises
from ...figures.live import Alert, LiveFigure
from ...figures.style import (
    TRUTH,
    WEIGHT_NAMES,
    WEIGHTS,
    WRONG,
    add_legend,
    listed,
    moving_line,
    panels,
)
from ...figures.triangle import BAR_PANEL, stacked_bar
from ...learner import SphereLearner
from ...weights import fit_weights

STEPS = 100  # in a replay


def weight_lines(axes: Axes, truth: ArrayLike) -> list[Line2D]:
    for weight, colour in zip(np.asarray(truth), WEIGHTS):
        axes.axhline(weight, color=colour, ls=":", lw=1)
    lines = [moving_line(axes, color=c, label=name) for c, name in zip(WEIGHTS, WEIGHT_NAMES)]
    axes.plot([], [], ":", color=TRUTH, lw=1, label="true weights")
    return lines


def verdict(losses: Floats, distance: float, overshot: bool) -> str:
    """How a run stands after these losses, with its worst weight this far from the best fit."""
    if len(losses) == 1:
        return "These are the equal weights at the start, before any step."
    if distance < 0.01 and not recent_rises(losses[-3:]):
        return "Converged: within 0.01 of the best weights that have this total."
    if rises := recent_rises(losses):
        return Alert(
            f"Overshooting: {rises} of the latest steps raised the loss. All were feasible."
        )
    motion = "Zigzagging across the valley" if overshot else "Going downhill"
    return f"{motion}: still {distance:.3f} from the best weights that have this total."


def constrained_descent(D: Floats, y: Floats, truth: ArrayLike) -> LiveFigure:
    figure, (left, right) = panels(
        dict(xlabel="step", ylabel="weight", xlim=(0, STEPS), ylim=(-0.03, 1.53)),
        BAR_PANEL | dict(ylim=(-0.03, 1.53), title="stacked"),
        width_ratios=[6, 1],
        height=4,
    )
    lines = weight_lines(left, truth)
    total_line = moving_line(left, color=TRUTH, lw=2, label="sum")
    show_weights = stacked_bar(right, len(lines))
    add_legend(figure, columns=6)

    def slopes(x: Floats) -> Floats:
        return 2 * (D @ x - y) @ D / len(y)

    @lru_cache(maxsize=1)  # replaying the steps need not run them again
    def run(rate: float, total: float) -> tuple[Floats, Floats, Floats]:
        learner = SphereLearner(len(lines), total, rate)
        path = [learner.weights]
        for _ in range(STEPS):
            path.append(learner.step(slopes(path[-1])))
        losses = np.mean((np.array(path) @ D.T - y) ** 2, axis=1)
        return np.array(path), losses, fit_weights(D, y, total=total).x

    def update(rate: float, total: float, step: int) -> str:
        path, losses, best = run(rate, total)
        for line, weights in zip(lines, path.T):
            line.set_data(np.arange(step + 1), weights[: step + 1])
        total_line.set_data(np.arange(step + 1), path[: step + 1].sum(axis=1))
        x = path[step]
        show_weights(x)
        state = f"Step {step}: x = {listed(x)}, sum = {x.sum():.3f}, E = {losses[step]:.4f}"
        overshot = step > 0 and overshoots(x - path[step - 1], slopes(x))
        outcome = verdict(losses[: step + 1], np.abs(x - best).max(), overshot)
        return type(outcome)(f"{state}\n{outcome}")

    return LiveFigure(
        figure,
        update,
        rate=log_slider("learning rate", 0.1, 0.001, 10),
        total=slider("total k", 1, 0.2, 1.5, 0.02),
        step=replay_slider(STEPS),
    )


def free_against_constrained(
    free: ArrayLike, constrained: ArrayLike, truth: ArrayLike
) -> LiveFigure:
    """Replay two runs, each given as the list of its weights at every step."""
    runs = np.array([free, constrained])
    steps = runs.shape[1] - 1
    limits = min(runs.min(), 0) - 0.08, runs.max() + 0.08
    panel = dict(xlabel="step", xlim=(0, steps), ylim=limits)
    figure, row = panels(
        panel | dict(title="descent on the weights", ylabel="weight"),
        panel | dict(title="descent on the angles"),
    )
    lines = [weight_lines(axes, truth) for axes in row]
    for axes in row:
        axes.axhspan(limits[0], 0, color=WRONG, alpha=0.12, lw=0, label="negative")
    add_legend(figure, columns=6)

    def update(percent: int) -> str:
        step = percent * steps // 100
        shown = np.linspace(0, step, 200).astype(int)
        for run, its_lines in zip(runs, lines):
            for line, weights in zip(its_lines, run.T):
                line.set_data(shown, weights[shown])
        return "\n".join(
            f"Step {step} on the {name}: {listed(x)}, sum = {x.sum():.3f}"
            for name, x in zip(["weights", "angles"], runs[:, step])
        )

    return LiveFigure(figure, update, percent=replay_slider(100, label="% of the run"))
