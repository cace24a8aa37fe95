"""Find the valleys of an oscillation fit by trying all frequencies at once, with the FFT."""

import numpy as np

from ..checks import Floats

GUESSES_PER_BAND = 6


def sampling_step(t: Floats) -> float:
    """The step of an even grid that tells the samples apart. t is sorted and runs from 0 to 1."""
    gaps = np.diff(t)
    return max(float(np.quantile(gaps[gaps > 0], 0.2)), 1 / max(2 * len(t), 100_000))


def envelope(t: Floats, a: float) -> Floats:
    """exp(at), scaled to be 1 at its largest."""
    return np.exp(np.maximum(a * t - max(a, 0), -100))


def first_guesses(t: Floats, y: Floats, step: float) -> list[Floats]:
    """(log c, a, ω, γ, offset) in each valley that might be the deepest."""
    rates = 2 * 3.0 ** np.arange(max(2, np.log(len(t) / 4) / np.log(3)))
    peaks = np.hstack([_peaks(t, y, a, step) for a in [0, *-rates, *rates]])
    power, a, omega = peaks[:, np.argsort(-peaks[0])]
    # Uneven samples match many fast waves nearly as well as the true one: give slow ones a turn.
    is_slow, guesses = omega < np.pi * len(t) / 2, []
    for band in is_slow, ~is_slow:
        left = band & (power > power[0] * (0.5 if len(t) > 100 else 0.1))
        for _ in range(GUESSES_PER_BAND):
            if left.any():
                best = left.argmax()
                guesses.append(_linear_fit(t, y, a[best], omega[best]))
                left &= np.abs(omega - omega[best]) > 3 + abs(a[best]) / 10
    return guesses


def _peaks(t: Floats, y: Floats, a: float, step: float) -> Floats:
    """Rows of power, a and ω: how much of y a sine explains under this envelope, at its best."""
    weights = envelope(t, a)
    alive = weights > 1e-3
    weights, values, cells = weights[alive], y[alive], np.rint(t[alive] / step).astype(int)
    grid = np.bincount(cells - cells[0], weights * (values - weights @ values / weights.sum()))
    length = 1 << max(((4 if len(grid) < 100_000 else 2) * len(grid) - 1).bit_length(), 10)
    power = np.abs(np.fft.rfft(grid, length)) ** 2 / (weights @ weights)
    before, middle, after = power[:-2], power[1:-1], power[2:]
    tops = np.flatnonzero((middle > before) & (middle >= after) & (middle > middle.max() / 10))
    before, middle, after = before[tops], middle[tops], after[tops]
    shift = (after - before) / (4 * middle - 2 * before - 2 * after)  # to the top of a parabola
    omegas = 2 * np.pi * (tops + 1 + shift) / length / step
    return np.stack([middle + (after - before) * shift / 4, np.full(len(tops), a), omegas])


def _linear_fit(t: Floats, y: Floats, a: float, omega: float) -> Floats:
    """With a and ω fixed, the model is linear: p·sin + q·cos + offset."""
    size = envelope(t, a)
    basis = np.stack([size * np.sin(omega * t), size * np.cos(omega * t), np.ones(len(t))])
    p, q, offset = np.linalg.lstsq(basis @ basis.T, basis @ y)[0]
    return np.array([np.log(np.hypot(p, q)) - max(a, 0), a, omega, np.arctan2(q, p), offset])
