"""How often fit_oscillation is right on simulated records, and how often it mistakes noise."""

from collections import Counter
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d
from scipy.signal import butter, lfilter

from ad_lesson import data, fit_oscillation
from ad_lesson.checks import Floats
from ad_lesson.fitting import OscillationFit
from tools.awkward_records import AWKWARD, verdict

from .timing import row, table

Rng = np.random.Generator
TURN = 2 * np.pi
PERIOD = 1.5  # of every simulated swing
FIRST_SEED = 3_000_000  # the constants were set on seeds below this
LENGTHS = [10, 20, 50, 100, 300, 1000, 3000]  # of the records of noise, in turn


def boxcar(rng: Rng, n: int, width: int) -> Floats:
    return np.convolve(rng.normal(size=n + width - 1), np.ones(width), "valid") / np.sqrt(width)


def smooth(rng: Rng, n: int, width: float) -> Floats:
    margin = int(4 * width)
    values = gaussian_filter1d(rng.normal(size=n + 2 * margin), width)[margin:-margin]
    return values * np.sqrt(2 * np.sqrt(np.pi) * width)


def fading(rng: Rng, n: int, correlation: float) -> Floats:
    """Each value is a share of the last, plus fresh noise."""
    return lfilter([np.sqrt(1 - correlation**2)], [1, -correlation], rng.normal(size=n + 200))[200:]


def pink(rng: Rng, n: int) -> Floats:
    spectrum = np.fft.rfft(rng.normal(size=4 * n))
    return np.fft.irfft(spectrum / np.sqrt(1 + np.arange(len(spectrum))))[:n]


def hump(rng: Rng, n: int) -> Floats:
    return np.exp(-(((np.linspace(0, 1, n) - rng.random()) / rng.uniform(0.03, 0.3)) ** 2))


NOISES: dict[str, Callable[[Rng, int], Floats]] = {
    "White": lambda rng, n: rng.normal(size=n),
    "Heavy tails": lambda rng, n: rng.standard_t(2, n),
    "Rare counts": lambda rng, n: np.r_[1, rng.poisson(0.3, n - 2), 0],
    "Pink": pink,
    "Correlation 0.9": partial(fading, correlation=0.9),
    "Random walk": lambda rng, n: rng.normal(size=n).cumsum(),
    "Random walk and white": lambda rng, n: rng.normal(size=n).cumsum() + rng.normal(0, 3, n),
    "Walk of a walk": lambda rng, n: rng.normal(size=n).cumsum().cumsum(),
    "Mean of 3": partial(boxcar, width=3),
    "Mean of 10": partial(boxcar, width=10),
    "Mean of 20": partial(boxcar, width=20),
    "A hand": partial(smooth, width=8),
    "A hand and white": lambda rng, n: smooth(rng, n, 8) + rng.normal(0, 0.2, n),
    "Low-pass filter": lambda rng, n: lfilter(*butter(4, 0.1), rng.normal(size=n + 200))[200:],
    "A burst of handling": lambda rng, n: hump(rng, n) * smooth(rng, n, 4) + rng.normal(0, 0.01, n),
    "A hump": lambda rng, n: hump(rng, n) + rng.normal(0, 0.03, n),
    "A step": lambda rng, n: (np.arange(n) > n * rng.random()) + rng.normal(0, 0.05, n),
    "Cooling, in whole degrees": lambda rng, n: np.round(
        rng.uniform(20, 300) * np.exp(-np.linspace(0, rng.uniform(0.5, 4), n))
    ),
}


def swing(rng: Rng, t: Floats, kept: float) -> Floats:
    """It keeps this share of its height in each cycle."""
    return kept ** (t / PERIOD) * np.sin(TURN * (t / PERIOD + rng.random()))


def swings(rng: Rng) -> dict[str, tuple[Floats, Floats]]:
    t, short, fast = np.arange(0, 30, 0.05), np.linspace(0, 3, 60), np.arange(0, 60, 0.005)
    white, plain = rng.normal(size=len(t)), swing(rng, t, 0.95)
    hum = 0.05 * np.sin(TURN * 50 * fast) + rng.normal(0, 0.01, len(fast))
    jumped = np.sin(TURN * t / PERIOD + 0.3 * (t > 15))
    return {
        "White noise": (t, plain + 0.1 * white),
        "Noise as large as the swing": (t, plain + 0.5 * white),
        "Correlation 0.9": (t, plain + 0.1 * fading(rng, len(t), 0.9)),
        "Mean of 10": (t, plain + 0.1 * boxcar(rng, len(t), 10)),
        "Two cycles": (short, swing(rng, short, 0.9) + 0.02 * white[:60]),
        "Four cycles, correlation 0.6": (t[:120], plain[:120] + 0.05 * fading(rng, 120, 0.6)),
        "Keeps 20% a cycle": (t, swing(rng, t, 0.2) + 0.01 * white),
        "Keeps 20%, under a hum": (fast, swing(rng, fast, 0.2) + hum),
        "On a slope": (t, plain + t / 2 + 0.01 * white),
        "A jump in phase": (t, jumped + 0.1 * white),
        "A noisy sawtooth": (t, (t / PERIOD + rng.random()) % 1 + 0.2 * white),
    }


def phone(rng: Rng, walks: bool = False) -> pd.DataFrame:
    """A gyroscope on a string: ten seconds in the hand, a swing of 2° to 15°, and a catch."""
    t = np.arange(0, 50, 0.02)
    height = np.radians(rng.uniform(2, 15)) * TURN / PERIOD
    free = height * swing(rng, t - 10, rng.uniform(0.9, 0.99))
    # Steps come 1.8 times a second, and vary by a few per cent in length and a tenth in strength.
    pace = np.cumsum(1.8 * (1 + 0.03 * smooth(rng, len(t), 10))) * 0.02
    steps = 2 * (1 + 0.1 * smooth(rng, len(t), 10)) * np.sin(TURN * pace)
    columns, is_free = {"Time (s)": t}, (t > 10) & (t < rng.uniform(35, 49))
    for axis, share in ("x", 0.05), ("y", 1), ("z", 0):
        hand = smooth(rng, len(t), 8)
        held = hand / 3 + steps * rng.uniform(0.3, 1) if walks else hand
        signal = np.where(is_free, share * free, held)
        columns[f"{axis} (rad/s)"] = signal + rng.normal(0, 0.003, len(t))
    return pd.DataFrame(columns)


def fitted(t: Floats, y: Floats) -> OscillationFit | None:
    try:
        return fit_oscillation(t, y)
    except ValueError:
        return None


def is_right(fit: OscillationFit | None) -> bool:
    return fit is not None and abs(fit.period / PERIOD - 1) < 0.03


def generators(count: int) -> list[Rng]:
    return [np.random.default_rng(FIRST_SEED + k) for k in range(count)]


def count_false_swings(count: int) -> None:
    table("Records with no swing", "Kind", "Records", "Given a period")
    for kind, make in NOISES.items():
        records = [make(rng, LENGTHS[k % len(LENGTHS)]) for k, rng in enumerate(generators(count))]
        row(kind, count, sum(fitted(np.arange(len(y)), y) is not None for y in records))


def count_covered(count: int) -> None:
    table(
        "Swings", "Kind", "Records", "Right to 3%", "Asks or refuses", "Within two standard errors"
    )
    records = [swings(rng) for rng in generators(count)]
    for kind in records[0]:
        fits = [fit for record in records if (fit := fitted(*record[kind]))]
        covered = sum(abs(fit.period - PERIOD) < 2 * fit.standard_errors["period"] for fit in fits)
        row(kind, count, sum(map(is_right, fits)), count - len(fits), covered)


def count_phones(count: int) -> None:
    table("Phones with three axes", "Before and after", "Records", "Right", "Asked about")
    for kind, walks in ("Handled", False), ("Carried on a walk", True):
        records = [data.Record(phone(rng, walks)) for rng in generators(count)]
        right = sum(r.signal == "y (rad/s)" and is_right(r.fit) for r in records)
        row(kind, count, right, sum(r.fit is None for r in records))


def count_awkward(count: int) -> None:
    table("Awkward records", "Kind", "Right", "Asks", "Wrong")
    for kind, make in AWKWARD.items():
        verdicts = Counter(verdict(make(rng)) for rng in generators(count))
        row(kind, verdicts["right"], verdicts["asks"], verdicts["wrong"])


def run(quick: bool) -> None:
    count_false_swings(14 if quick else 210)
    count_covered(5 if quick else 100)
    count_phones(3 if quick else 50)
    count_awkward(1 if quick else 20)
