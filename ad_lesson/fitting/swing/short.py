"""Rule 2: a swing too short to forecast, or that dies too fast, fits one damped sine closely."""

from collections.abc import Iterator

import numpy as np

from ..noise import neighbour_correlation
from .rhythm import Rhythm
from .samples import FEWEST_SAMPLES, TURN, Samples
from .wave import BASELINE, MIMIC, OVERTONES, Wave

FEWEST_CYCLES = 1.5  # a step or a hump can pass for fewer
MOST_CYCLES = 32  # more can be forecast
HOLD = 1 / 3  # of a short record: so much may pass before the swing begins
HELD = 0.9  # of the furthest reading: a hold stays further out than this
FADING = -0.05  # a/ω at first. A guess that fades need only keep in step with the early cycles
DYING = 3  # a wave has died away after exp(−3), or at 5%
DEAD = 0.01  # of its greatest height: lower cycles do not count
BURIED = 1 / 3  # of the noise: nor do these
CLOSE = 0.01  # of the variance: smooth noise seldom leaves less in two cycles
FAIRLY_CLOSE = 0.04  # nor this, in three
MOST_IN_OVERTONES = 2  # times the wave's variance. With more, one of them is the real rhythm
MOST_HEIGHT = 3  # times the range of the readings. A taller wave lies in the gaps between them
FAINT = 5  # cycles: a wave with fewer must be larger than its residuals, or a hand may pass
EVIDENCE = 14  # the log of the odds against luck; set on simulated noise
EVIDENCE_SHARED = 36  # more, which is shared out among the cycles


def short_rhythms(samples: Samples, omega: float) -> Iterator[Rhythm]:
    """Fit the whole record. Failing that, fit what follows a knock or a hold."""
    for start, end, is_whole in _windows(samples, TURN / omega):
        part = samples.between(start, end)
        if len(part.t) < FEWEST_SAMPLES or part.span < np.pi / omega:
            continue
        guess = Rhythm(omega, start, end, a=FADING * omega)
        wave = Wave(part.averaged(omega), guess)
        if wave.omega > 2 * omega:  # the means are too sparse for it, so it may be an alias
            continue
        # A few cycles of a longer record are no whole swing, unless they die away.
        if is_whole or wave.a * part.span < -DYING:
            if rhythm := _judged(wave, may_be_unsure=start == samples.t[0]):
                yield rhythm
                if rhythm.is_sure:
                    return
        elif wave.a * part.span < -DYING / 2 and (rhythm := _judged(wave, may_be_unsure=True)):
            yield rhythm._replace(is_sure=False)  # dry friction may have stopped it early


def _windows(samples: Samples, period: float) -> list[tuple[float, float, bool]]:
    """The start and the end of each, and whether it holds all the motion that follows its start."""
    t = samples.t
    knock = release(samples)
    after_hold = t[int(HOLD * len(t))]
    longest = MOST_CYCLES * period
    windows = []
    for start in dict.fromkeys([t[0], knock]):
        windows.append((start, start + longest, start <= after_hold and t[-1] < start + longest))
    if t[-1] < after_hold + longest:
        windows.append((after_hold, t[-1], True))
    if rest := _first_rest(samples.between(knock, knock + longest), period):
        windows.append((knock, rest, True))
    return windows


def release(samples: Samples) -> float:
    """The time of the furthest reading, or the end of the hold if the readings stay near it."""
    t, y = samples
    sizes = abs(y - y.mean())
    top = sizes.argmax()
    has_left = sizes[top:] < HELD * sizes[top]
    return t[top + max(has_left.argmax() - 1, 0)]


def first_move(samples: Samples) -> float:
    """The last time before the readings leave their first level."""
    t, y = samples
    moves = abs(y - y[:FEWEST_SAMPLES].mean())
    has_left = moves > (1 - HELD) * moves.max()
    return t[max(has_left.argmax() - 1, 0)]


def _first_rest(samples: Samples, period: float) -> float | None:
    """The start of the first cycle in which the motion has died away."""
    t, y = samples
    firsts = np.unique(np.searchsorted(t[:-1], np.arange(t[0], t[-1], period)))
    if len(firsts) < 3:
        return None
    ranges = np.maximum.reduceat(y, firsts) - np.minimum.reduceat(y, firsts)
    is_still = ranges[:-1] < np.exp(-DYING) * ranges[0]  # the last cycle may be cut short
    return float(t[firsts[is_still.argmax()]]) if is_still.any() else None


def _judged(wave: Wave, may_be_unsure: bool) -> Rhythm | None:
    """Its rhythm, if it fits more closely than luck would while it is clear of the noise."""
    heights = wave.height(wave.samples.t)
    is_clear = heights > max(DEAD * heights.max(), BURIED * wave.descent.residuals.std())
    t = wave.samples.t[is_clear]
    residuals = wave.descent.residuals[is_clear]
    if wave.descent.failure or len(t) < FEWEST_SAMPLES:
        return None
    if heights.max() > MOST_HEIGHT * np.ptp(wave.samples.y):
        return None
    # A wave that is larger than the data is being cancelled by its own baseline or overtones.
    variance = min(wave.curve(t).var(), wave.samples.y[is_clear].var())
    if np.var(wave.removed(t).get(OVERTONES, 0)) > MOST_IN_OVERTONES * variance:
        return None
    duration = np.ptp(t)
    period = TURN / wave.omega
    cycles = np.diff(t).clip(max=period).sum() / period  # a long gap shows no more cycles
    cycles -= BASELINE in wave.weights  # a baseline can mimic one
    share = np.mean(residuals**2) / variance

    # Fisher's test, in which samples of correlated noise count for less than independent ones.
    correlation = max(neighbour_correlation(residuals), 0)
    freedom = (len(t) - len(wave.parameters)) * (1 - correlation) / (1 + correlation)
    evidence = freedom / 2 * np.log1p(1 / share)
    if evidence > EVIDENCE + EVIDENCE_SHARED / cycles:
        limit = (cycles / FAINT) ** 2
    elif cycles > MIMIC and len(t) > 2 * FEWEST_SAMPLES and abs(wave.a) * duration < DYING:
        limit = FAIRLY_CLOSE
    else:
        limit = CLOSE
    is_sure = cycles >= FEWEST_CYCLES and share < limit
    is_likely = may_be_unsure and cycles >= 1 and share < max(limit, FAIRLY_CLOSE)
    if not (is_sure or is_likely):
        return None
    return Rhythm(
        omega=wave.omega,
        start=wave.origin,
        end=t[-1],
        height=heights.max(),
        miss=np.sqrt(share),
        fall=1 - np.exp(wave.a * duration / 2),
        fall_error=4 * np.sqrt(3 * share / freedom),  # four standard errors
        a=wave.a,
        fitted_until=wave.samples.t[-1],
        is_sure=bool(is_sure),
    )
