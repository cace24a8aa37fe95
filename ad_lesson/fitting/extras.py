"""What a real signal adds to a damped sine: overtones, and a baseline that wanders.

A signal that repeats is a sum of partials: a fundamental and its overtones. The strongest may be
an overtone, but the period belongs to the fundamental.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..checks import Floats
from .noise import noise_near, stands_out
from .spectrum import envelope, resolution, spectrum
from .wave import linear_fit, wave

# Where another partial may lie, as a fraction of the strongest one's frequency.
RATIOS = [(2, 1), (3, 1), (3, 2), (2, 3), *((1, harmonic) for harmonic in range(2, 9))]
FAINTEST = 0.1  # of the strongest partial's height: less than that hardly changes the shape


def harmonic_number(t: Floats, y: Floats, parameters: Floats) -> int | None:
    """How many cycles this wave makes before the signal repeats. None if it is the only partial."""
    log_c, a, omega, _, _ = parameters
    residuals, size, gap = y - wave(parameters, t), envelope(t, a), resolution(t, a)
    step = np.pi / 8 / omega
    grid = np.bincount(np.rint(t / step).astype(int), size * residuals).astype(float)
    omegas, power = spectrum(grid, step, padding=32)
    strongest = (size @ np.exp(log_c + a * t) / 2) ** 2
    found = []
    for multiple, harmonic in RATIOS:
        expected = omega * multiple / harmonic
        near = np.flatnonzero(np.abs(omegas - expected) < gap)
        if omega / harmonic < 1.5 * gap or expected >= _fastest(t) or not near.size:
            continue  # the record cannot show it
        peak = near[power[near].argmax()]
        # Another mode of vibration may happen to lie nearby, but it does not keep in step.
        in_step = abs(omegas[peak] - expected) * harmonic < gap / 2
        if in_step and power[peak] > FAINTEST**2 * strongest:
            left = residuals - wave(linear_fit(t, residuals, a, expected), t)
            noise = noise_near(t, left, a, expected, reach=omega / harmonic)
            if stands_out(residuals, left, noise, len(RATIOS)):
                found.append(harmonic)
    return max(found, default=None)


def sloping_baseline(t: Floats, y: Floats, omega: float) -> Floats | None:
    """The parabola that y wanders along, if that is much of y and far slower than the wave."""
    if omega * t[-1] < 4 * 2 * np.pi:
        return None
    basis = _slopes(t / t[-1])
    baseline = _weights(basis, y - y.mean()) @ basis
    return baseline if baseline.var() > y.var() / 5 else None


class Extras(NamedTuple):
    """What a signal holds beside its strongest partial. Left in, it would pull the fit aside."""

    harmonic: int | None  # see harmonic_number
    has_baseline: bool

    def fit(self, t: Floats, y: Floats, parameters: Floats) -> Callable[[Floats], Floats]:
        """Their sum as a function of time. Other partials share the wave's envelope."""
        if not any(self):
            return np.zeros_like
        _, a, omega, _, _ = parameters
        ratios = (
            [k / self.harmonic for k in range(1, 2 * self.harmonic + 7)] if self.harmonic else []
        )
        omegas = [omega * ratio for ratio in ratios if ratio != 1 and omega * ratio < _fastest(t)]

        def basis(times: Floats) -> Floats:
            size, phases = np.exp(a * times - max(a * t[-1], 0)), np.outer(omegas, times)
            slopes = [_slopes(times / t[-1])] if self.has_baseline else []
            return np.vstack([size * np.sin(phases), size * np.cos(phases), *slopes])

        weights = _weights(basis(t), y - wave(parameters, t))
        return lambda times: weights @ basis(times)


def _slopes(share: Floats) -> Floats:
    """A line and a parabola, each with the mean 0 from 0 to 1."""
    return np.stack([share - 0.5, (share - 0.5) ** 2 - 1 / 12])


def _weights(basis: Floats, y: Floats) -> Floats:
    return np.asarray(np.linalg.lstsq(basis @ basis.T, basis @ y)[0], float)


def _fastest(t: Floats) -> float:
    return float(np.pi * np.count_nonzero(np.diff(t)) / t[-1])
