"""Rule 2: a swing too short to forecast, or that dies too fast, fits one damped sine closely."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from ..noise import neighbour_correlation
from .forecast import Rhythm, score
from .samples import FEWEST_SAMPLES, TURN, Samples
from .wave import BASELINE, MIMIC, Wave

FEWEST_CYCLES, MOST_CYCLES = 1.5, 32  # a step or a hump can pass for fewer; more can be forecast
TALLEST = 2  # peaks of the spectrum are tried
FADING = -0.05  # a/ω at first. A guess that fades need only keep in step with the early cycles
DYING = 3  # a wave has died away after exp(−3), or at 5%
DEAD, BURIED = 0.01, 1 / 3  # of its greatest height, and of the noise: lower cycles do not count
CLOSE, FAIRLY_CLOSE = 0.01, 0.04  # of the variance: smooth noise seldom leaves less in 2, 3 cycles
FAINT = 5  # cycles: a wave with fewer must be larger than its residuals, or a hand may pass
EVIDENCE, EVIDENCE_SHARED = 14, 36  # log odds, and more for few cycles; set on simulated noise


def short_rhythms(samples: Samples, omegas: list[float]) -> Iterator[Rhythm]:
    """Fit from the first sample, and from the time of the largest, which may be a knock."""
    knock = samples.t[abs(samples.y - samples.y.mean()).argmax()]
    for omega, start in product(omegas[:TALLEST], [samples.t[0], knock]):
        guess = Rhythm(0, 0, omega, start, start + MOST_CYCLES * TURN / omega, a=FADING * omega)
        part = samples.between(start, guess.end).averaged(omega)
        if len(part.t) >= FEWEST_SAMPLES and (miss := _miss(wave := Wave(part, guess))) < np.inf:
            (_, a, tuned, _, _), height = wave.parameters, wave.height(part.t).max()
            # A few cycles of a longer record are no whole swing, unless they die away.
            if (start == samples.t[0] and guess.end > samples.t[-1]) or a * part.span < -DYING:
                yield guess._replace(score=score(height, miss), height=height, omega=tuned, a=a)


def _miss(wave: Wave) -> float:
    """As a share of the wave, while that is clear of the noise. Infinite if it may be luck."""
    heights, left = wave.height(wave.samples.t), wave.descent.residuals
    is_clear = heights > max(DEAD * heights.max(), BURIED * left.std())
    t, left, (a, omega) = wave.samples.t[is_clear], left[is_clear], wave.parameters[1:3]
    if wave.descent.failure or len(t) < FEWEST_SAMPLES or omega * np.diff(t).max() > TURN:
        return np.inf  # a gap of more than a cycle might hide a wrong count
    cycles = omega * np.ptp(t) / TURN - (BASELINE in wave.weights)  # a baseline can mimic one
    share = np.mean(left**2) / wave.curve(t).var()
    # Fisher's test, in which samples of correlated noise count for less than independent ones.
    correlation = max(neighbour_correlation(left), 0)
    freedom = (len(t) - len(wave.parameters)) * (1 - correlation) / (1 + correlation)
    stands_out = freedom / 2 * np.log1p(1 / share) > EVIDENCE + EVIDENCE_SHARED / cycles
    lasts = cycles > MIMIC and len(t) > 2 * FEWEST_SAMPLES and abs(a) * np.ptp(t) < DYING
    limit = (cycles / FAINT) ** 2 if stands_out else FAIRLY_CLOSE if lasts else CLOSE
    return np.sqrt(share) if cycles >= FEWEST_CYCLES and share < limit else np.inf
