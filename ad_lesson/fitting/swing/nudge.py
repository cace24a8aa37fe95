"""Find one nudge in a short swing, where it spoils too many blocks for a bulge to stand out.

Friction changes a swing's height and phase gently, and a nudge changes them at once. So see
whether a parabola with a step in it describes them far better than a cubic does.
"""

import numpy as np

from ...checks import Floats
from ..noise import neighbour_correlation
from .samples import TURN, Samples
from .wave import Wave, sines

MOST_CYCLES = 40  # in more, a nudge shows as a kink in the heights
PER_CYCLE = 16  # samples are enough to place a step
EDGE = 1.5  # cycles at each end, where a step has too little on one side
TWITCH = 0.15  # of the greatest height: lower cycles may stop dead by themselves
EVIDENCE = 25  # times the noise's variance, that the step must take off the error
SMALLEST = 0.04  # of the height: a lighter nudge hardly changes the decay


def nudge_time(wave: Wave) -> float | None:
    period = TURN / wave.omega
    times = wave.samples.t
    heights = wave.height(times)
    swing = Samples(times, wave.curve(times) + wave.descent.residuals)
    tall = swing.only(heights > TWITCH * heights.max())
    if tall.span < 2 * EDGE * period:
        return None
    t, y = tall.averaged(wave.omega, PER_CYCLE)
    is_inner = (t > t[0] + EDGE * period) & (t < t[-1] - EDGE * period)
    if is_inner.sum() < PER_CYCLE / 2 or np.ptp(t) > MOST_CYCLES * period:
        return None

    pair = sines(wave.time(t), wave.a, [wave.omega])
    powers = np.vander((t - t.mean()) / np.ptp(t), 4, increasing=True).T
    parabola = np.vstack([*(power * pair for power in powers[:3]), powers])
    row = np.where(is_inner, _gains(parabola, pair, y), 0).argmax()
    weights, residuals = _solved(np.vstack([(t >= t[row]) * pair, parabola]), y)
    _, by_cubic = _solved(np.vstack([powers[3] * pair, parabola]), y)

    correlation = max(neighbour_correlation(residuals), 0)  # correlated samples count for less
    freedom = (len(t) - len(weights)) * (1 - correlation) / (1 + correlation)
    evidence = freedom * (np.sum(by_cubic**2) / np.sum(residuals**2) - 1)
    step, *terms = weights[:8].reshape(4, 2)
    before = powers[:3, row] @ terms
    change = np.linalg.norm(before + step) / np.linalg.norm(before) - 1
    return t[row] if evidence > EVIDENCE and abs(change) > SMALLEST else None


def _gains(smooth: Floats, pair: Floats, y: Floats) -> Floats:
    """For each sample, what a step there in the weights of the pair would take off the error."""
    basis = np.linalg.qr(smooth.T)[0]
    residuals = y - basis @ (basis.T @ y)

    def products(columns: Floats) -> Floats:
        """Of the pair with these columns, summed from each sample to the last."""
        terms = pair.T[:, :, None] * columns[:, None, :]
        return np.cumsum(terms[::-1], axis=0)[::-1]

    overlaps = products(residuals[:, None])
    shared = products(basis)  # this part of a step is smooth, so it brings nothing new
    weights = np.linalg.pinv(products(pair.T) - shared @ shared.mT) @ overlaps
    return np.sum(weights * overlaps, axis=(1, 2))


def _solved(shapes: Floats, y: Floats) -> tuple[Floats, Floats]:
    """The weights of the shapes, and the residuals."""
    weights = np.linalg.lstsq(shapes.T, y)[0].astype(float)
    return weights, y - weights @ shapes
