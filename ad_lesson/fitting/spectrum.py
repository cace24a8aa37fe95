"""Try all frequencies at once, with the FFT, to find where a fit should start."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..checks import Floats

ALIAS_DISCOUNT = 0.7  # a fast wave must explain clearly more than the slow one that it mimics


class Sampling(NamedTuple):
    step: float  # of an even grid that tells the samples apart
    fastest: float  # the ω of one cycle for every two bursts of samples; aliases lie beyond it

    @classmethod
    def of(cls, t: Floats) -> "Sampling":
        gaps, span = np.diff(t), t[-1] - t[0]
        most_cells = min(16 * len(t), max(2 * len(t), 100_000))
        step = max(float(np.quantile(gaps[gaps > 0], 0.2)), span / most_cells)
        return cls(step, np.pi * np.sum(gaps > gaps.mean() / 2) / span)


class Rhythm(NamedTuple):
    """A peak in the spectrum of one window of the record."""

    power: float
    omega: float
    start: float
    end: float


def envelope(t: Floats, a: float) -> Floats:
    """exp(at), scaled to be 1 at its largest."""
    return np.exp(np.maximum(a * t - max(a * t[-1], 0), -100))


def resolution(t: Floats, a: float) -> float:
    """How far apart two frequencies must be for a wave with this envelope to tell them apart."""
    return float(max(2 * np.pi / t[-1], 2 * abs(a)))


def rhythms(t: Floats, y: Floats, sampling: Sampling) -> list[Rhythm]:
    """Peaks of the whole record, its halves, its quarters and so on, with the strongest first.

    In the whole record a hand can drown the swing, but some window holds the swing alone.
    """
    cells = np.rint((t - t[0]) / sampling.step).astype(int)
    grids = np.stack([np.bincount(cells, weights) for weights in (None, y, y * y)], dtype=float)
    found: list[Rhythm] = []
    for level in range(8 if len(t) < 200_000 else 3):
        if level == 0 or len(t) >> level >= 16:
            found += _window_peaks(grids, 2**level, t[0], sampling)
    return sorted(set(found), reverse=True)


def _window_peaks(grids: Floats, parts: int, t0: float, sampling: Sampling) -> Iterator[Rhythm]:
    width = grids.shape[1] // parts
    starts = np.linspace(0, grids.shape[1] - width, 2 * parts - 1).astype(int)
    counts, sums, squares = (sliding_window_view(grid, width)[starts] for grid in grids)
    samples = np.maximum(counts.sum(axis=1, keepdims=True), 1)
    means = sums.sum(axis=1, keepdims=True) / samples
    variation = squares.sum(axis=1, keepdims=True) - samples * (means**2 - 1e-12)
    centred = sums - means * counts
    level = _less_trend(centred, counts, samples)
    if parts == 1 and not counts.all():  # across a gap, a line can mimic much of a slow wave
        level, starts = np.vstack([level, centred]), starts[[0, 0]]
    omegas, power = spectrum(level, sampling.step)
    power *= np.where(omegas > sampling.fastest, ALIAS_DISCOUNT, 1) * 2 / samples
    is_peak = (power >= np.roll(power, 1, axis=1)) & (samples >= 10)
    span = width * sampling.step
    is_peak &= omegas * span > 2 * np.pi * (0.7 if parts == 1 else 1.5)

    def best(score: Floats) -> tuple[float, Rhythm]:
        row, peak = np.unravel_index(np.argmax(score * is_peak), score.shape)
        start, end = t0 + (starts[row] + np.array([-0.5, width - 0.5])) * sampling.step
        return score[row, peak], Rhythm(power[row, peak], omegas[peak], start, end)

    # The highest peak of noise is about log(n) times its average.
    by_chance = np.log(grids.shape[1])
    share, largest = best(power / variation)
    if parts == 1 or share * samples.max() / 2 > min(by_chance, samples.max() / 4):
        yield largest
    if parts == 1 and len(power) > 1:  # a gap may hold one cycle more, or one less
        for side in -1, 1:
            height, rival = best(power * (side * (omegas - largest.omega) > np.pi / span))
            if height > largest.power / 2:
                yield rival
    # A small swing on a wandering baseline explains little, but towers over its own octaves.
    total, bins = np.cumsum(power, axis=1), np.arange(len(omegas))
    low, high = bins // 2, np.minimum(2 * bins + 1, bins[-1])
    height, sharpest = best(power * (high - low) / (total[:, high] - total[:, low] + 1e-12))
    if height > by_chance + 5:
        yield sharpest


def _less_trend(sums: Floats, counts: Floats, samples: Floats) -> Floats:
    """Take a straight line out of each row: a slope would leak into every frequency."""
    places = np.arange(sums.shape[1], dtype=float)
    centred = places - (counts @ places)[:, None] / samples
    line = counts * centred
    return sums - line * (np.vecdot(sums, centred) / (np.vecdot(line, centred) + 1e-9))[:, None]


def spectrum(grid: Floats, step: float, padding: int = 4) -> tuple[Floats, Floats]:
    """Frequencies, and the power at each. Zeros after the data give frequencies in between."""
    cells = grid.shape[-1]
    length = 1 << (int(np.clip(400_000 / grid.size, 1, padding) * cells)).bit_length()
    sums = np.fft.rfft(grid, length)
    return 2 * np.pi * np.fft.rfftfreq(length, step), sums.real**2 + sums.imag**2


def strongest_decay(t: Floats, y: Floats, omega: float, sampling: Sampling) -> tuple[float, float]:
    """The a, and the frequency near ω, of the damped sine that explains most of y."""
    step = sampling.step * max(1, np.pi / 8 / omega // sampling.step)
    cells = np.rint(t / step).astype(int)
    counts, sums = np.bincount(cells), np.bincount(cells, y)
    rates = 2 * 3.0 ** np.arange(max(2, np.log(omega * t[-1] / 2) / np.log(3))) / t[-1]
    found = []
    for a in [0, *-rates, *rates]:
        weights = envelope(np.arange(len(sums), dtype=float), a * step)
        alive = weights > 1e-3
        weights, count, total = weights[alive], counts[alive], sums[alive]
        centred = total - count * (weights @ total) / (weights @ count)
        omegas, power = spectrum(weights * centred, step, padding=16)
        power *= np.where(omegas > sampling.fastest, ALIAS_DISCOUNT, 1) / (weights**2 @ count)
        peak = np.argmax(power * (np.abs(omegas / omega - 1) < 0.3))
        found.append((power[peak], a, omegas[peak] or omega))
    return max(found)[1:]
