"""Fit one rhythm of a signal, and give the result only if it is one unbroken oscillation."""

import numpy as np

from ...checks import Floats
from ..noise import neighbour_correlation
from ..trust_region import descend
from .beats import FAINTEST, beating_modes, how_to_fit, is_ripple, rise_time
from .doubt import Beats, CoarseClock, Doubt, Request
from .ends import untouched
from .envelope import Envelope
from .nudge import nudge_time
from .repair import is_too_coarse
from .result import OscillationFit
from .rhythm import NEAR, Rhythm, distance
from .samples import FEWEST_SAMPLES, TURN, Samples
from .search import Signal
from .stretch import free_swing
from .summary import summary
from .track import Track
from .wave import BASELINE, ROUNDING, SETTLED, STEPS, Wave, damped_sine, first_guess

BEATS_IN_BLOCK = 4  # so that a mode of the same height leaks in by under a tenth
CLEARLY_WORSE = 16  # times the noise's variance: an error larger by this is four errors away
SWEEP = (
    "The period keeps changing, by more than the height can explain, as when a drive is swept "
    "through a resonance, or the load leaks. No stretch of that gives the true decay. Record it "
    "swinging freely, with a load that does not change."
)


def measure(signal: Signal, rhythm: Rhythm, request: Request) -> OscillationFit:
    """Raises a Doubt whose requests are changes to `request`."""
    try:
        wave, track = free_swing(signal.samples, rhythm)
    except Doubt:
        _check_for_beats(signal, rhythm, signal.samples.between(rhythm.start, rhythm.end), request)
        raise
    if is_too_coarse(wave.samples):
        raise CoarseClock
    # The stretch may have been cut from a longer run of the same rhythm, so look at all of that.
    # Its first and last two blocks may reach into rest or a hand.
    start = min(wave.samples.t[0], rhythm.start + 2 * rhythm.block)
    end = max(wave.samples.t[-1], rhythm.end - 2 * rhythm.block)
    run = signal.samples.between(start, end)
    has_ripple = _check_for_beats(signal, rhythm, run, request)
    is_fed = False
    if not has_ripple:
        if track.wander and Track(run, rhythm).is_swept():
            raise Doubt(SWEEP)
        lengths = _block_lengths(signal, rhythm, wave)
        is_fed = _ask_if_driven(signal, rhythm, _levelled(run, wave), lengths, request)
        stretch = signal.samples.between(*wave.samples.t[[0, -1]])
        start, end = untouched(_levelled(stretch, wave), rhythm.omega, lengths[0])
        if (nudge := nudge_time(wave)) is not None and start < nudge < end:
            margin = rhythm.period / 2
            calm = np.array([(-np.inf, nudge - margin), (nudge + margin, np.inf)])
            raise _touched(signal, rhythm, request, nudge, calm)
        if np.isfinite([start, end]).any():
            wave, track = free_swing(signal.samples.between(start, end), rhythm.cut(start, end))
    _ask_if_miscounted(signal, wave, request)
    result = summary(signal, rhythm, wave, track)
    return result.not_free() if is_fed else result


def _levelled(samples: Samples, wave: Wave) -> Samples:
    return Samples(samples.t, samples.y - wave.removed(samples.t).get(BASELINE, 0))


def _other_modes(signal: Signal, rhythm: Rhythm) -> list[Rhythm]:
    others = [each for each in signal.rhythms if distance(each.omega, rhythm.omega) > NEAR]
    others = [each for each in others if each.height > FAINTEST * rhythm.height]
    return [each for each in others if each.overlaps(rhythm)]


def _check_for_beats(signal: Signal, rhythm: Rhythm, run: Samples, request: Request) -> bool:
    """Raises Beats if it beats. Returns whether a harmless second mode makes the heights ripple."""
    if request.period and _other_modes(signal, rhythm):  # they are far apart, and one is chosen
        return False
    if len(run.t) < 2 * FEWEST_SAMPLES:
        return False
    # One swell of a beat can pass for a free swing, so try it first with all its fellows.
    fellows = [each for each in signal.sines if distance(each.omega, rhythm.omega) < NEAR]
    start = min([run.t[0], *(each.start + each.block for each in fellows)])
    end = max([run.t[-1], *(each.end - each.block for each in fellows)])
    rise = rise_time(signal.samples, rhythm, start)  # a motor beats as it starts
    for ends in dict.fromkeys([(rise, end), (start, end), (run.t[0], run.t[-1])]):
        samples = signal.samples.between(*ends)
        modes = beating_modes(samples, rhythm)
        if modes is None:
            continue
        if is_ripple(modes, samples.span):
            return True
        slow, fast = TURN / np.sort(modes[[2, 7]])
        first, last = (signal.moment(time, rhythm.period) for time in samples.t[[0, -1]])
        raise Beats(
            f"The swing beats: two modes, with periods near {slow:.4g} and {fast:.4g}, make it "
            "swell and shrink.\nNo one period describes it. To fit both, run this in a new cell:",
            request._replace(start=first, end=last),
            code=how_to_fit(modes, signal.level),
        )
    return False


def _ask_if_driven(
    signal: Signal, rhythm: Rhythm, samples: Samples, lengths: list[int], request: Request
) -> bool:
    """Returns whether the height levels off: slightly, or with a period that the user gave."""
    is_fed = False
    for cycles in lengths:
        envelope = Envelope(samples, rhythm.omega, cycles, signal.step)
        if (knee := envelope.knee()) is not None:
            block = cycles * TURN / rhythm.omega
            calm = np.array(envelope.calm_stretches()) + [block, -block]
            raise _touched(signal, rhythm, request, knee, calm)
        levels_off = envelope.levels_off()
        is_fed |= levels_off or envelope.only_sags()
        if levels_off and not request.period:
            raise Doubt(
                "The height levels off, where friction would go on taking from it. The swing is "
                "being driven, or it beats slowly, so no fit gives its true decay. Record it "
                f"swinging freely. To fit it all the same, pass period={rhythm.period:.3g}."
            )
    return is_fed


def _touched(signal: Signal, rhythm: Rhythm, request: Request, time: float, calm: Floats) -> Doubt:
    """`calm` has a start and an end for each stretch that may have been left alone."""
    moment = signal.moment(time, 100 * rhythm.period)  # to about a cycle
    return Doubt(
        f"Near {moment}, the height changes as friction alone cannot make it. The swing was "
        "driven or pushed, or touched, or it beats slowly, or the sensor's range was too small.\n"
        "Only a stretch that was left alone gives the true decay.",
        *(_cut(request, signal, rhythm, start, end) for start, end in calm),
        free_near=rhythm.period,
    )


def _cut(request: Request, signal: Signal, rhythm: Rhythm, start: float, end: float) -> Request:
    """An infinite time leaves that end as it was."""
    if np.isfinite(start):
        request = request._replace(start=signal.moment(start, rhythm.period))
    if np.isfinite(end):
        request = request._replace(end=signal.moment(end, rhythm.period))
    return request


def _block_lengths(signal: Signal, rhythm: Rhythm, wave: Wave) -> list[int]:
    """Short blocks show a push. Long ones see through noise, and shut out another mode."""
    beats = [
        rhythm.omega / abs(other.omega - rhythm.omega) for other in _other_modes(signal, rhythm)
    ]
    shortest = max(rhythm.harmonic, BEATS_IN_BLOCK * round(max(beats, default=0)))
    longest = max(shortest, rhythm.cycles)
    is_swamped = wave.descent.residuals.std() > rhythm.height  # it would leak into a short block
    return [longest] if is_swamped else sorted({shortest, longest})


def _ask_if_miscounted(signal: Signal, wave: Wave, request: Request) -> None:
    """Try one cycle more and one less in the longest gap. Both must fit clearly worse."""
    t = wave.samples.t
    before = np.diff(t).argmax()
    period = TURN / wave.omega
    if t[before + 1] - t[before] < period / 2 or wave.lead is not None:
        return
    weights = wave.height(t) ** 2
    if weights[before + 1 :].sum() < ROUNDING**0.25 * weights.sum():  # it has died by then
        return
    sides = slice(before + 1), slice(before + 1, None)
    early, late = (np.average(t[side], weights=weights[side]) for side in sides)
    samples = Samples(wave.time(t), wave.curve(t) + wave.descent.residuals)
    correlation = max(neighbour_correlation(wave.descent.residuals), 0)
    variance = wave.descent.error / len(t) * (1 + correlation) / (1 - correlation)
    for change in TURN / (late - early) * np.array([-1, 1]):
        guess = first_guess(samples, wave.a, wave.omega + change)
        other = descend(lambda p: damped_sine(p, samples.t), samples.y, guess, STEPS, SETTLED)
        is_another = abs(abs(other.parameters[2]) - wave.omega) > abs(change) / 2
        if is_another and other.error < wave.descent.error + CLEARLY_WORSE * variance:
            middle = signal.moment((t[before] + t[before + 1]) / 2, period)
            raise Doubt(
                f"The gap around {middle} hides how many cycles passed in it. Fit one side alone.",
                request._replace(end=middle),
                request._replace(start=middle),
            )
