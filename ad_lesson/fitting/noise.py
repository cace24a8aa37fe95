"""How much noise lies near a wave's frequency. It sets the error bars, and what is significant."""

from typing import NamedTuple

import numpy as np

from ..checks import Floats
from .error_bars import correlation_limit, neighbour_correlation
from .spectrum import envelope, resolution

NEIGHBOURS = 6  # frequencies on each side
FALSE_ALARMS = 1e-3  # how often noise may pass for a wave


class Noise(NamedTuple):
    power: float  # the variance that independent noise would need, to disturb the fit as much
    freedom: float  # degrees of freedom: how many numbers that estimate rests on

    def exceeds(self, power: float, standard_errors: float) -> bool:
        """Is it higher than chance would make it, if this were the true power?"""
        spread = np.sqrt(2 / 9 / self.freedom)  # of the ratio's cube root, which is bell-shaped
        return bool(self.power > power * (1 - spread**2 + standard_errors * spread) ** 3)

    def cautious_size(self) -> float:
        """√power, widened as Student's t requires for an estimate from few numbers."""
        return float(np.sqrt(self.power) * (1 + 1.25 / self.freedom + 1.5 / self.freedom**2))


def noise_near(
    t: Floats, residuals: Floats, a: float, omega: float, reach: float = np.inf
) -> Noise:
    """The residuals' power at the frequencies around ω, under the wave's envelope.

    The band is as wide above ω as below, and so a record of few cycles has few neighbours.
    """
    size, gap = envelope(t, a), resolution(t, a)
    side = int(np.clip(min(omega, reach) / gap - 0.25, 1, NEIGHBOURS))
    products = np.zeros((4 * side + 6, 4 * side + 6))
    for rows in np.array_split(np.arange(len(t)), 1 + len(t) // 5000):  # to bound the memory
        centre, turn = size[rows] * np.exp(1j * omega * t[rows]), np.exp(1j * gap * t[rows])
        turns = np.cumprod(np.tile(turn, (side, 1)), axis=0)
        waves = centre * np.vstack([np.ones(len(rows)), t[rows], turns, turns.conj()])
        parts = np.stack([waves.real, waves.imag], axis=1).reshape(-1, len(rows))
        parts = np.vstack([np.ones(len(rows)), parts, residuals[rows]])
        products += parts @ parts.T
    return _power(products, fitted=5)


def slow_noise(t: Floats, residuals: Floats) -> Noise:
    """The residuals' power at the lowest frequencies, which are those that move an offset."""
    phases = np.outer([1, 2], 2 * np.pi * t / t[-1])
    parts = np.vstack([np.ones(len(t)), np.sin(phases), np.cos(phases), residuals])
    return _power(parts @ parts.T, fitted=1)


def _power(products: Floats, fitted: int) -> Noise:
    """From the inner products of: the shapes that were fitted, some probes, and the residuals."""
    # The fit has soaked up the noise along its own shapes, so only the rest of a probe counts.
    sizes = np.sqrt(products.diagonal()[:fitted]) + 1e-300
    shared = products[:fitted, fitted:] / sizes[:, None]
    inverse = np.linalg.pinv(products[:fitted, :fitted] / sizes / sizes[:, None], hermitian=True)
    rest = products[fitted:, fitted:] - shared.T @ inverse @ shared
    probes, caught = rest[:-1, :-1], rest[-1, :-1]
    # Probes that overlap count as fewer: Satterthwaite's rule.
    return Noise(caught @ caught / probes.trace(), probes.trace() ** 2 / np.sum(probes**2))


def stands_out(y: Floats, residuals: Floats, noise: Noise, shapes: float) -> bool:
    """Something always fits best. Would noise seldom fit so well, with this many shapes to try?"""
    explained = len(y) * (y.var() - residuals.var())
    return is_rare(1 / (1 + explained / noise.power / noise.freedom), noise.freedom, shapes)


def has_short_memory(t: Floats, residuals: Floats, noise: Noise, omega: float) -> bool:
    """Is each residual a share of the last plus a fresh surprise, as in a random walk?"""
    surprises, share = _surprises(residuals), neighbour_correlation(residuals)
    expected = np.mean(surprises**2) / abs(1 - share * np.exp(1j * omega * t[-1] / len(t))) ** 2
    # Taking the means of groups of samples gives the surprises a correlation of up to 1/4.
    limit = 0.25 + correlation_limit(len(residuals))
    return neighbour_correlation(surprises) <= limit and not noise.exceeds(expected, 3)


def beats_a_random_walk(y: Floats, residuals: Floats, shapes: float) -> bool:
    """A sharper test: every sample is evidence about the noise, so two cycles can be enough."""
    left, n = np.sum(_surprises(residuals) ** 2), len(y)
    # A random walk under independent noise is best predicted by a fading mean of its past.
    for fading in 0, 0.3, 0.6, 0.8, 0.9, 0.97:
        past = fading ** np.arange(200)
        rival = np.convolve(np.diff(y), past)[: n - 1] if fading else _surprises(y - y.mean())
        if not is_rare(float(left / (rival @ rival)), n - 6, shapes):
            return False
    return True


def _surprises(values: Floats) -> Floats:
    share = values[1:] @ values[:-1] / (values[:-1] @ values[:-1] + 1e-300)
    return values[1:] - share * values[:-1]


def is_rare(share_left: float, freedom: float, shapes: float) -> bool:
    """Fisher's test: one sine leaves so little of pure noise with the chance share^(freedom/2)."""
    return bool(0 <= share_left and share_left ** (freedom / 2) * shapes < FALSE_ALARMS)
