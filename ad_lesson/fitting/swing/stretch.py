"""Find the stretch in which a rhythm swings freely, and fit the wave to it."""

import numpy as np

from ...checks import Floats
from .doubt import Doubt
from .repair import Flags
from .rhythm import NEAR, Rhythm, distance
from .samples import FEWEST_SAMPLES, TURN, Samples
from .track import Track
from .wave import BASELINE, OVERTONES, ROUNDING, Wave

PASSES = 4  # times that the ends may move
LETTING_GO = TURN / 8  # radians: a hand takes a moment to let go
MODEL_SLACK = 0.05  # of the swing's height: no real swing is exactly a damped sine
HAND = 4  # a squared miss of more than this many usual ones speaks for a hand
CUT_EVIDENCE = 100  # usual squared misses: the least for a cut
CERTAIN = 1e6  # and the most that one sample counts for
STILL = 1 / 4  # of the wave's variance: two cycles with less have come to rest
WILD = 6  # a reading that misses by so many times the usual miss is faulty
WILD_SHARE = 0.3  # of the swing's height, if it also misses by this much
FEW_WILD = 0.1  # of the readings. If there are more, it is the model that is faulty
SCRAP = 0.05  # of the samples: so few before a gap can be spared
BRIEF = 16  # cycles: in more, the heights show where the hand let go
SPOILED = 10  # times the variance that a fit leaves without the pull
SAME = 0.05  # a fit that ends further from its first frequency has lost the rhythm
NO_FIT = (
    "No oscillation stands out that a damped sine can fit. If the plot shows one, cut the record "
    "to a clean stretch of it, or fit a model of your own with fit_curve."
)


def free_swing(samples: Samples, rhythm: Rhythm) -> tuple[Wave, Track]:
    """Fit the rhythm, move its ends to where that fit holds, and fit again."""
    rhythm = _after_release(samples, rhythm)
    means = samples.averaged(rhythm.omega)
    # A run's first and last blocks may touch a hand, so they too must earn their place.
    backwards = means.only(np.flatnonzero(means.t < rhythm.start + rhythm.block)[::-1])
    forwards = means.only(means.t > rhythm.end - rhythm.block)
    margin = LETTING_GO / rhythm.omega
    grown = samples.between(rhythm.start, max(rhythm.end, rhythm.fitted_until))
    if len(grown.t) < FEWEST_SAMPLES:
        raise Doubt(NO_FIT)
    latest = np.inf
    for _ in range(PASSES):
        stretch = grown
        track = Track(stretch, rhythm)
        guess = rhythm._replace(omega=track.omega, a=track.a, start=track.start)
        wave = Wave(stretch.averaged(rhythm.omega), guess, track.lead())
        latest = min(latest, _stop(wave, forwards, rhythm.period))
        start = _cut(wave, backwards, -np.inf)
        end = min(_cut(wave, forwards, np.inf), latest)
        grown = _without_scrap(samples.between(start + margin, end - margin), rhythm.period)
        if len(grown.t) < FEWEST_SAMPLES or np.array_equal(grown.t, stretch.t):
            break

    wave.weights |= wave.worth_removing(stretch, list(wave.weights))  # means had blurred them
    wave.fit(stretch)
    if (is_faulty := _is_wild(wave)).any():
        wave = Wave(stretch.only(~is_faulty), guess._replace(omega=wave.omega), track.lead())
    is_lost = not 0 <= distance(wave.omega, track.omega) < SAME
    if wave.descent.failure or is_lost or distance(wave.omega, rhythm.omega) > NEAR:
        raise Doubt(NO_FIT)
    return wave, track


def _after_release(samples: Samples, rhythm: Rhythm) -> Rhythm:
    """In a brief run, a pull or a few pushes can spoil the first fit so that no cut stands out."""
    run = samples.between(rhythm.start, max(rhythm.end, rhythm.fitted_until))
    if len(run.t) < 2 * FEWEST_SAMPLES or run.span > BRIEF * rhythm.period:
        return rhythm

    def variance_left(part: Samples) -> float:
        guess = rhythm._replace(start=part.t[0])
        return Wave(part.averaged(rhythm.omega), guess).descent.residuals.var()

    sizes = abs(run.y - run.y.mean())
    first_cycle = sizes[run.t < run.t[0] + rhythm.period]
    for furthest in sorted({first_cycle.argmax(), sizes.argmax()}):
        released = run.only(slice(furthest, None))
        is_long = len(released.t) >= 2 * FEWEST_SAMPLES and released.span > run.span / 2
        if is_long and SPOILED * variance_left(released) < variance_left(run):
            return rhythm.cut(released.t[0], np.inf)
    return rhythm


def _without_scrap(samples: Samples, period: float) -> Samples:
    """A hold is left out as if clipped. What comes before it is the hand, even if it is in step."""
    if len(samples.t) < FEWEST_SAMPLES:
        return samples
    steps = np.diff(samples.t)
    is_gap = steps > max(period / 2, FEWEST_SAMPLES * np.median(steps))
    is_early = samples.t[:-1] < samples.t[0] + period / 2
    gaps = np.flatnonzero((is_gap & is_early)[: int(SCRAP * len(steps))])
    return samples.only(slice(gaps[0] + 1, None)) if len(gaps) else samples


def _motion(wave: Wave, samples: Samples) -> tuple[Floats, Floats]:
    """As measured, and as the wave has it. Both are 0 at rest."""
    removed = wave.removed(samples.t)
    measured = samples.y - wave.offset - removed.get(BASELINE, 0)
    expected = wave.curve(samples.t) - wave.offset + removed.get(OVERTONES, 0)
    return measured, expected


def _cut(wave: Wave, outwards: Samples, otherwise: float) -> float:
    """The first of these times from which a hand, or rest, explains more than the wave does."""
    measured, expected = _motion(wave, outwards)
    usual = wave.descent.residuals.var() + (MODEL_SLACK * wave.height(outwards.t)) ** 2
    usual += ROUNDING**0.5 * wave.samples.y.var()
    misses = (measured - expected) ** 2 / usual
    cuts = []
    for other_misses in HAND, measured**2 / usual:  # those of a hand, and those of rest
        support = np.fmax(other_misses - misses, -CERTAIN).clip(max=CERTAIN)
        totals = np.r_[0, np.cumsum(support)]
        totals[-1] += CUT_EVIDENCE
        cuts.append(totals.argmax())
    return float(np.append(outwards.t, otherwise)[min(cuts)])


def _stop(wave: Wave, forwards: Samples, period: float) -> float:
    """When dry friction stops the swing dead, though the wave goes on. Infinite if it does not."""
    measured, expected = _motion(wave, forwards)
    count = max(np.sum(wave.samples.t < wave.samples.t[0] + 2 * period), 2 * FEWEST_SAMPLES)
    if len(measured) < count:
        return np.inf

    def variances(values: Floats) -> Floats:
        """Of each `count` values in a row."""
        totals = np.cumsum([np.r_[0, values], np.r_[0, values**2]], axis=1)
        means, squares = (totals[:, count:] - totals[:, :-count]) / count
        return squares - means**2

    rounding = ROUNDING**0.5 * wave.samples.y.var()
    is_still = variances(measured) + rounding < STILL * variances(expected)
    return float(forwards.t[is_still.argmax() + int(STILL * count)]) if is_still.any() else np.inf


def _is_wild(wave: Wave) -> Flags:
    """Faulty readings that only the fit can show, such as several in a row."""
    misses = abs(wave.descent.residuals)
    usual = np.median(misses) / 0.67  # as for a bell curve, whatever the wild ones do
    is_wild = misses > WILD * usual + WILD_SHARE * wave.height(wave.samples.t)
    is_wild &= misses > MODEL_SLACK * wave.samples.y.std()
    has_corners = OVERTONES in wave.weights  # a square wave is missed at every jump
    return is_wild & (not has_corners and is_wild.mean() < FEW_WILD)
