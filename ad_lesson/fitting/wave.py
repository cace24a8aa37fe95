"""The damped sine, and its least-squares fit near a given frequency.

Here and in the files that follow, t is sorted. A wave's own t begins at 0.
"""

from functools import partial

import numpy as np

from ..checks import Floats
from .spectrum import Sampling, envelope, strongest_decay
from .trust_region import Descent, descend

SCOUTING_SAMPLES = 5000


def wave(parameters: Floats, t: Floats) -> Floats:
    # With log c in place of c, the valley between c and a is straight, and c stays positive.
    log_c, a, omega, gamma, offset = parameters
    return offset + np.exp(log_c + a * t) * np.sin(omega * t + gamma)


def refine(t: Floats, y: Floats, start: Floats, most_steps: int = 100) -> Descent:
    return descend(partial(wave, t=t), y, start, most_steps, tolerance=1e-11)


def scout(t: Floats, y: Floats, omega: float, sampling: Sampling) -> Floats:
    """The best wave near this frequency, or nearly."""
    return improve(t, y, linear_fit(t, y, *strongest_decay(t, y, omega, sampling)), sampling)


def improve(t: Floats, y: Floats, guess: Floats, sampling: Sampling) -> Floats:
    """Descend on some of the samples, to save time, and keep the result if it is better on all."""
    some = np.arange(len(t))
    if len(t) > SCOUTING_SAMPLES:
        alive = np.flatnonzero(envelope(t, guess[1]) > 1e-6)
        some = np.random.default_rng(0).choice(alive, min(len(alive), SCOUTING_SAMPLES), False)
    reached = refine(t[some], y[some], guess, most_steps=20).parameters
    is_better = np.sum((y - wave(reached, t)) ** 2) < np.sum((y - wave(guess, t)) ** 2)
    return reached if is_better and 0 < reached[2] < np.pi / sampling.step else guess


def linear_fit(t: Floats, y: Floats, a: float, omega: float) -> Floats:
    """With a and ω fixed, the model is linear: p·sin + q·cos + offset."""
    size = envelope(t, a)
    basis = np.stack([size * np.sin(omega * t), size * np.cos(omega * t), np.ones(len(t))])
    p, q, offset = np.linalg.lstsq(basis @ basis.T, basis @ y)[0]
    log_c = np.log(np.hypot(p, q) + 1e-300) - max(a * t[-1], 0)
    return np.array([log_c, a, omega, np.arctan2(q, p), offset])
