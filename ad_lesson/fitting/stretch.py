"""Find the stretch of a record that swings freely, and the wave that it follows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..checks import Floats
from .cycles import HOPS, Run, Track, steady_run
from .extras import Extras, harmonic_number, has_baseline, levelled
from .noise import Noise, beats_a_random_walk, has_short_memory, is_rare, noise_near, stands_out
from .samples import FEWEST_SAMPLES, Samples
from .spectrum import Rhythm, Sampling, resolution, rhythms
from .wave import improve, scout, wave

MODEL_SLACK = 0.05  # of the swing's height: no real swing is exactly a damped sine
CUT_EVIDENCE = 25  # five standard errors, squared: without that much, nothing is cut off
LONG_RUN = 6 * HOPS  # six blocks in a row, each as the two before it predict

NO_OSCILLATION = (
    "No oscillation stands out from the noise. Plot y against t, and check that they are the "
    "right columns and that the swing is in the record."
)
TOO_FEW_CYCLES = (
    "The data show too few clear cycles to fix a period. Plot y against t: "
    "a fit needs about two cycles of free swing."
)
TOO_FAST = (
    "y goes up and down with every sample, which is too fast to measure. "
    "Sample more than twice in each cycle."
)


@dataclass
class Swing:
    """A wave fitted to the samples from `start` to `end`. Its own time begins at `origin`."""

    start: float
    end: float
    origin: float
    parameters: Floats
    lead: Floats | None  # see Track.lead
    track: Track | None
    extras: Extras
    t: Floats  # the samples that it was fitted to, in its own time
    y: Floats  # less the extras
    residuals: Floats
    noise: Noise


def own_time(t: Floats, lead: Floats | None, origin: float) -> Floats:
    """The time on a clock that keeps in step with the swing, however its period drifts."""
    if lead is None:
        return t - origin
    return t - origin + np.interp(t, lead[0], lead[1]) - np.interp(origin, lead[0], lead[1])


def find_swing(record: Samples) -> Swing:
    """The strongest rhythm that proves to be an oscillation."""
    sampling, complaints = Sampling.of(record.t), list[str]()
    candidates = rhythms(record.t, record.y, sampling)
    swing = next(_swings(record, candidates, sampling, complaints), None)
    if swing is None:
        raise ValueError(complaints[0] if complaints else NO_OSCILLATION)
    # Across a gap, a baseline can make up for a wrong count of cycles. So try the rival counts.
    if swing.extras.has_baseline:
        whole = [r for r in candidates if r.start <= record.t[0] and r.end >= record.t[-1]]
        others = [r for r in whole if abs(r.omega - swing.parameters[2]) > np.pi / swing.t[-1]]
        for rival in _swings(record, others, sampling, []):
            is_simpler = not rival.extras.has_baseline and len(rival.t) >= len(swing.t)
            if is_simpler and rival.residuals.var() < swing.residuals.var():
                return rival
    return swing


def _swings(
    record: Samples, candidates: list[Rhythm], sampling: Sampling, complaints: list[str]
) -> Iterator[Swing]:
    """Those that prove to be oscillations. What is wrong with the others goes to `complaints`."""
    for rhythm in candidates:
        if abs(rhythm.omega - np.pi / sampling.step) < np.pi / (rhythm.end - rhythm.start):
            complaints.append(TOO_FAST)
            continue
        samples = record.averaged(2 * np.pi / rhythm.omega)
        for start, end, run in _seeds(samples, rhythm):
            if swing := _grow(samples, start, end, rhythm.omega, run, sampling):
                if complaint := _complaint(swing, samples, run):
                    complaints.append(complaint)
                else:
                    yield swing
                    break


def _seeds(samples: Samples, rhythm: Rhythm) -> Iterator[tuple[float, float, Run | None]]:
    """Stretches from which to start, with the most promising first."""
    if (run := steady_run(samples.t, samples.y, rhythm.omega)) and run.length > HOPS:
        yield run.start, run.end, run
    yield rhythm.start, rhythm.end, None  # a faint or short swing has no steady run
    # Nor has one that dies within a few cycles. It begins at its largest peak.
    if len(rows := samples.between(rhythm.start, rhythm.end)):
        heights = np.abs(samples.y[rows] - np.median(samples.y[rows]))
        if heights.max() > 10 * np.median(heights):
            yield samples.t[rows[heights.argmax()]], rhythm.end, None


def _grow(
    samples: Samples, start: float, end: float, omega: float, run: Run | None, sampling: Sampling
) -> Swing | None:
    """Fit a stretch, move its ends to where the fit holds, and fit again."""
    swing = None
    block = run.cycles * 2 * np.pi / omega if run else (end - start) / 2
    core = start + block, end - block
    for _ in range(4):
        rows = samples.between(start, end)
        if swing and np.array_equal(rows, samples.between(swing.start, swing.end)):
            break
        if len(np.unique(samples.t[rows])) < FEWEST_SAMPLES:
            return None
        swing = _fit(samples, start, end, omega, run, sampling)
        start, end = _ends(swing, samples, core)
        if run:  # the phase can be followed wherever the swing is wider than in the run
            run = run._replace(start=start) if swing.parameters[1] < 0 else run._replace(end=end)
    # A very wide swing changes its period too fast for a steady run, yet it is free.
    if swing and run and swing.start > samples.t[0] and swing.track and swing.track.drift():
        wide = _fit(samples, -np.inf, swing.end, omega, run._replace(start=-np.inf), sampling)
        is_close = wide.residuals.var() < swing.residuals.var() + MODEL_SLACK**2 * swing.y.var()
        if is_close and _ends(wide, samples, core)[0] == -np.inf:
            return wide
    return swing


def _fit(
    samples: Samples, start: float, end: float, omega: float, run: Run | None, sampling: Sampling
) -> Swing:
    track = None
    if run:
        steady = (samples.t >= max(start, run.start)) & (samples.t <= min(end, run.end))
        track = Track.of(samples.t[steady], samples.y[steady], omega, run.cycles)
    lead, rows = track.lead() if track else None, samples.between(start, end)
    origin = samples.t[rows[0]]
    t, y = own_time(samples.t[rows], lead, origin), samples.y[rows]
    level = levelled(t, y, omega)
    parameters = scout(t, level, omega, sampling)
    extras = Extras(None, level is not y and has_baseline(t, y, parameters))
    level = y - extras.fit(t, y, parameters, t)
    parameters = improve(t, level, parameters, sampling)
    extras = extras._replace(harmonic=harmonic_number(t, level, parameters))
    for _ in range(2 if any(extras) else 0):  # each fit makes the other more exact
        y = samples.y[rows] - extras.fit(t, samples.y[rows], parameters, t)
        parameters = improve(t, y, parameters, sampling)
    residuals = y - wave(parameters, t)
    noise = noise_near(t, residuals, parameters[1], parameters[2])
    return Swing(start, end, origin, parameters, lead, track, extras, t, y, residuals, noise)


def _ends(swing: Swing, samples: Samples, core: tuple[float, float]) -> tuple[float, float]:
    """How far the wave holds, on each side of the core."""
    t, y = samples.t[samples.sound], samples.y[samples.sound]
    own, inside = own_time(t, swing.lead, swing.origin), (t >= swing.start) & (t <= swing.end)
    y = y - swing.extras.fit(own[inside], y[inside], swing.parameters, own)
    first, last = np.searchsorted(t, core)
    before = _reach(swing, own[:first][::-1], y[:first][::-1])
    after = _reach(swing, own[last:], y[last:])
    margin = np.pi / 4 / swing.parameters[2]  # a hand takes a moment to let go
    return (
        -np.inf if before == first else t[first - before - 1] + margin,
        np.inf if last + after == len(t) else t[last + after] - margin,
    )


def _reach(swing: Swing, t: Floats, y: Floats) -> int:
    """How many of these samples, which lead away from the core, belong to the swing.

    It ends where the misses grow large (a hand), or where a flat line does better (rest).
    """
    if not len(t):
        return 0
    log_c, a, omega, _, offset = swing.parameters
    misses, usual = (y - wave(swing.parameters, t)) ** 2, np.mean(swing.residuals**2) + 1e-30
    slack = (MODEL_SLACK * np.exp(log_c + a * t)) ** 2 + 1e-10
    # If the record ends far quieter than the residuals, they are the model's fault and not noise.
    last_cycle = y[-max(20, np.sum(np.abs(t - t[-1]) < 2 * np.pi / omega)) :]
    # Samples of correlated noise count for less than independent ones.
    crowding = max(swing.noise.power / usual, 1)
    noise = crowding * min(usual, 4 * last_cycle.var())
    against_a_hand = (4 - misses / (usual + slack)) / min(crowding, 4)
    against_rest = ((y - offset) ** 2 - misses) / (noise + slack)
    evidence = np.nan_to_num([against_a_hand, against_rest], nan=-1e6).clip(-1e6, 1e6)
    totals = np.cumsum(np.pad(evidence, ((0, 0), (1, 0))), axis=1)
    totals[:, -1] += CUT_EVIDENCE
    return int(totals.argmax(axis=1).min())


def _complaint(swing: Swing, samples: Samples, run: Run | None) -> str:
    """Why this is not an oscillation, or "" if it is one."""
    _, a, omega, _, _ = swing.parameters
    t, y, residuals = swing.t, swing.y, swing.residuals
    is_whole = len(t) == samples.sound.sum()
    shapes = 100 * max(omega * (samples.t[-1] - samples.t[0]), 10)
    span = omega * t[-1] / (2 * np.pi)
    # A free choice of stretch or of baseline gives noise many more chances.
    is_plain = is_whole and not swing.extras.has_baseline
    # Smooth noise takes a fresh size and phase in each cycle, so it seldom fits a few closely.
    repeats = min(omega / resolution(t, a), 12)  # with more, even a loose fit would pass
    is_close = is_rare(residuals.var() / y.var(), 2 * repeats, 1 if is_plain else shapes)
    # Any smooth curve has short pieces that look roughly like a sine, so those need a close fit.
    is_simple = (is_whole or span > 4) and has_short_memory(t, residuals, swing.noise, omega)
    walks = len(samples.t) * (10 if is_plain else 10_000)
    is_significant = (
        (run and run.length >= LONG_RUN)  # noise never keeps time for long
        or stands_out(y, residuals, swing.noise, shapes)
        or ((is_close or is_simple) and beats_a_random_walk(y, residuals, walks))
    )
    # Readings that climb a slope in whole steps make a sawtooth, which is not the signal's.
    is_staircase = swing.extras.has_baseline and np.ptp(y - residuals) < samples.resolution
    if is_staircase or not is_significant:
        return NO_OSCILLATION
    # A step or a hump can pass for a cycle or so, but never as a close fit to a whole record.
    cycles = min(span, omega * 5 / abs(a) / (2 * np.pi))  # before the envelope falls below 1%
    if cycles < (0.9 if is_whole and residuals.var() < y.var() / 30 else 1.5):
        return TOO_FEW_CYCLES
    return ""
