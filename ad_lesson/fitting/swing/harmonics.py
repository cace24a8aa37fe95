"""A wave that is no sine is a sum of sines: its fundamental, and overtones at whole multiples."""

import numpy as np

from ...checks import Floats
from .rhythm import Rhythm
from .samples import TURN, Samples
from .wave import changes, sines

FAINTEST = 0.1  # of the height: a fainter sine does not count as the fundamental
HIGHEST = 6  # the strongest sine is sought among so many harmonics
MOST_OVERTONES = 16  # a faster rhythm is one of its own, such as a hum
OFF_PITCH = 0.025  # the share by which a drifting overtone may miss its multiple
MOST_OFF_PITCH = 0.1  # of the fundamental's frequency, or high multiples would cover every rhythm
FOLDED = 3  # times the rhythm's own frequency: a family is sought up to this one
FEWEST_FOLDS = 2.5  # periods of the fundamental. In fewer, its family can mimic any shape
MUCH = 0.15  # of the variance: a rhythm that leaves less has nothing to explain


def joined(rhythms: list[Rhythm]) -> list[Rhythm]:
    """One rhythm for each family: its tallest member, with that one's number as a harmonic."""
    families = []
    left = sorted(rhythms, key=lambda rhythm: -rhythm.height)
    while left:
        tallest = left.pop(0)
        family = tallest._replace(harmonic=_harmonic(tallest, left))
        families.append(family)
        left = [
            each for each in left if not (is_in_tune(each, family) and _may_be_kin(each, family))
        ]
    return families


def unseen_fundamentals(rhythms: list[Rhythm]) -> list[Rhythm]:
    """Two rhythms in step, as 2 is with 3, may be two modes or one wave with no fundamental."""
    if len(rhythms) < 2:
        return []
    tallest, *others = sorted(rhythms, key=lambda rhythm: -rhythm.height)
    for number in 2, 3:  # with higher numbers, any two frequencies are nearly in step
        multiples = _multiples_in_step(tallest, others, number)
        if any(multiple <= 4 and np.gcd(multiple, number) == 1 for multiple in multiples):
            return [tallest._replace(harmonic=number)]
    return []


def is_in_tune(rhythm: Rhythm, family: Rhythm, most: float = MOST_OFF_PITCH) -> bool:
    """Whether its frequency is a whole multiple of the family's fundamental."""
    ratio = rhythm.omega * family.period / TURN
    multiple = round(ratio)
    allowed = min(OFF_PITCH * multiple, most)
    return abs(ratio - multiple) < allowed and multiple <= MOST_OVERTONES


def _harmonic(tallest: Rhythm, others: list[Rhythm]) -> int:
    """Its number, as a harmonic of the fundamental with which most rhythms keep in step."""

    def support(number: int) -> int:
        multiples = {number, *_multiples_in_step(tallest, others, number)}
        # Any two rhythms nearly share a fundamental, so one that shows itself counts twice.
        return len(multiples) + (1 in multiples)

    return max(range(1, HIGHEST + 1), key=support)


def _multiples_in_step(tallest: Rhythm, others: list[Rhythm], number: int) -> list[int]:
    """If the tallest is this harmonic: the numbers of those that slip by under a quarter turn."""
    fundamental = tallest.omega / number
    if number > 1 and tallest.duration < FEWEST_FOLDS * TURN / fundamental:
        return []
    multiples = []
    for other in others:
        multiple = round(other.omega / fundamental)
        slip = abs(other.omega - multiple * fundamental) * tallest.duration
        is_tall = other.height > FAINTEST * tallest.height
        if (
            is_tall
            and multiple <= MOST_OVERTONES
            and slip < TURN / 4
            and _may_be_kin(other, tallest)
        ):
            multiples.append(multiple)
    return multiples


def _may_be_kin(one: Rhythm, other: Rhythm) -> bool:
    """Harmonics come at the same time, and none keeps its height while another fades."""
    differ = (one.fades and other.is_steady) or (other.fades and one.is_steady)
    return one.overlaps(other) and not differ


def folded(samples: Samples, rhythm: Rhythm) -> list[Rhythm]:
    """The rhythm as an overtone, if a slower fundamental and its family explain what it leaves.

    In a short record, an overtone has cycles enough to pass a rule, and the fundamental has not.
    """
    t, y = samples.averaged(rhythm.omega)
    t = t - t[0]
    a = 2 * np.log(max(1 - rhythm.fall, FAINTEST)) / rhythm.duration
    sizes = abs(y - y.mean())
    lively = np.ptp(t[sizes >= FAINTEST * sizes.max()])  # rest shows no period
    baseline = [(t / t[-1]) ** power for power in (1, 2, 3)]  # or a bend would pass for a slow wave

    def left_by(number: int) -> Floats:
        """The residuals, if the rhythm is this harmonic. All of y, if samples are too few."""
        omegas = rhythm.omega / number * np.arange(1, FOLDED * number + 1)
        omegas = omegas[omegas < samples.fastest()]
        shapes = np.vstack([sines(t, a, omegas.tolist()), changes(t, a, rhythm.omega), *baseline])
        if 3 * len(shapes) > len(t) or lively < FEWEST_FOLDS * number * rhythm.period:
            return y
        return y - np.linalg.lstsq(shapes.T, y)[0] @ shapes

    alone = left_by(1)
    middle = slice(len(t) // 4, 3 * len(t) // 4)  # a run's ends may reach into a hand
    if min(alone.var() / y.var(), alone[middle].var() / y[middle].var()) < MUCH:
        return []
    numbers = [number for number in range(2, HIGHEST) if left_by(number).var() < alone.var() / 3]
    return [rhythm._replace(harmonic=number) for number in numbers[:1]]
