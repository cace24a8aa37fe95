"""What a real signal adds to a damped sine: overtones, and a baseline that wanders.

A signal that repeats is a sum of partials: a fundamental and its overtones. The strongest may be
an overtone, but the period belongs to the fundamental.
"""

from typing import NamedTuple

import numpy as np

from ..checks import Floats
from .noise import is_rare, noise_near, stands_out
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


def levelled(t: Floats, y: Floats, omega: float) -> Floats:
    """y less its parabola, if the wave is too long for a parabola to mimic."""
    turned = np.minimum(omega * np.diff(t), np.pi).sum()  # a gap counts for half a cycle at most
    slopes = _slopes(t / t[-1])
    return y - _weights(slopes, y - y.mean()) @ slopes if turned > 2.5 * 2 * np.pi else y


def has_baseline(t: Floats, y: Floats, parameters: Floats) -> bool:
    """Does a parabola explain most of what the best wave leaves over, and more than by chance?"""
    left, shapes = y - wave(parameters, t), np.vstack([_changes(t, parameters), _slopes(t / t[-1])])
    level, bent = (np.var(left - _weights(basis, left) @ basis) for basis in (shapes[:5], shapes))
    return bool(bent + 1e-20 < level / 2) and is_rare(float(bent / level), len(t) - 7, 1)


class Extras(NamedTuple):
    """What a signal holds beside its strongest partial. Left in, it would pull the fit aside."""

    harmonic: int | None  # see harmonic_number
    has_baseline: bool

    def fit(self, t: Floats, y: Floats, parameters: Floats, times: Floats) -> Floats:
        """Their sum at `times`, from a fit to the samples t and y."""
        if not any(self):
            return np.zeros(len(times))
        return self._shares(t, y, parameters) @ self._basis(t, parameters, times)

    def fundamental(self, t: Floats, y: Floats, parameters: Floats) -> Floats:
        """Its parameters, given those of a stronger overtone, which fixes a and ω better."""
        _, a, omega, _, offset = parameters
        p, q = self._shares(t, y, parameters)[:2]
        log_c = np.log(np.hypot(p, q) + 1e-16) - max(a * t[-1], 0)
        return np.array([log_c, a, omega / (self.harmonic or 1), np.arctan2(q, p), offset])

    def _shares(self, t: Floats, y: Floats, parameters: Floats) -> Floats:
        """The wave may change too, or the extras would take on its errors."""
        basis = np.vstack([self._basis(t, parameters, t), _changes(t, parameters)])
        return _weights(basis, y - wave(parameters, t))[:-5]

    def _basis(self, t: Floats, parameters: Floats, times: Floats) -> Floats:
        """A sine and a cosine for each other partial, under the wave's envelope. Then slopes."""
        _, a, omega, _, _ = parameters
        size, rows, fastest = np.exp(a * times - max(a * t[-1], 0)), [], _fastest(t)
        if self.harmonic:
            for k in range(1, 2 * self.harmonic + 7):
                if k != self.harmonic and (partial := omega * k / self.harmonic) < fastest:
                    rows += [size * np.sin(partial * times), size * np.cos(partial * times)]
        if self.has_baseline:
            rows += [*_slopes(times / t[-1])]
        return np.reshape(rows, (-1, len(times)))


def _changes(t: Floats, parameters: Floats) -> Floats:
    """Any small change in the wave's five parameters adds a mix of these shapes."""
    turn = envelope(t, parameters[1]) * np.exp(1j * parameters[2] * t)
    return np.stack([turn.real, turn.imag, t * turn.real, t * turn.imag, np.ones(len(t))])


def _slopes(share: Floats) -> Floats:
    """A line and a parabola, each with the mean 0 from 0 to 1."""
    return np.stack([share - 0.5, (share - 0.5) ** 2 - 1 / 12])


def _weights(basis: Floats, y: Floats) -> Floats:
    return np.asarray(np.linalg.lstsq(basis @ basis.T, basis @ y)[0], float)


def _fastest(t: Floats) -> float:
    return float(np.pi * np.count_nonzero(np.diff(t)) / t[-1])
