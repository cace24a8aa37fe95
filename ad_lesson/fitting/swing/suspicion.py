"""Signs that the one clear rhythm of a record is still not the swing that the user means."""

import numpy as np

from .compare import Candidate, Column
from .doubt import Doubt, Request
from .envelope import Envelope
from .result import FREE_SWING, OscillationFit
from .rhythm import FADE, Rhythm
from .samples import TURN, Samples
from .search import Signal

UNDER_HUM = 0.05  # of the hum's height: a slower motion this tall may be the swing
ROUGH = 0.08  # a swing misses its forecasts by less, unless it is noisy
MOSTLY = 0.8  # of the record: a rhythm that fills it is not mere handling
SINKING = 0.25, 2.5  # times the height that a magnitude loses: so far does its middle sink
IN_STEP = 0.95  # the correlation between a magnitude's heights and its middles
HALF_AS_OFTEN = 0.05  # the share by which a slower column may miss twice the period


def ask_if_hum(signal: Signal, rhythm: Rhythm, fit: OscillationFit, choice: Request) -> None:
    """A swing that is too brief to pass any rule may still lie under a hum."""
    if not rhythm.is_hum:
        return
    rows = signal.rows[fit.used[signal.rows]]
    means = Samples(signal.times[rows], fit.residuals[rows]).means(rhythm.period)
    slow = (means.y - means.trend())[:-1]  # the last cycle may be cut short
    noise = np.median(abs(np.diff(slow)))  # nearly its standard deviation
    if abs(slow).max() > UNDER_HUM * rhythm.height + 6 * noise:
        raise Doubt(
            "A steady hum lies over something slower. If that is the swing, cut the record to it, "
            "and give its rough period.",
            choice,
        )


def ask_if_handling(rhythm: Rhythm, fit: OscillationFit, choice: Request) -> None:
    is_rough = rhythm.miss > ROUGH and not fit.independent  # and not merely noisy
    if is_rough and fit.kind != FREE_SWING and fit.used.mean() < MOSTLY:
        raise Doubt(
            "The only clear rhythm is rough and does not fade, as when a sensor is carried or "
            "shaken. If the swing comes at another time, cut the record to it.",
            choice,
        )


def ask_if_half_a_swing(
    signal: Signal, best: Candidate, fit: OscillationFit, choice: Request
) -> None:
    if best.column.is_magnitude or _shrinks_from_one_side(signal, best.rhythm, fit):
        raise Doubt(
            f"{best.name!r} looks like a magnitude or a height. Those have no sign, so they repeat "
            f"twice in every swing, which would then take about {2 * fit.period:.3g}. Use a column "
            "with a sign if you have one. Otherwise take this column's own period, and double it.",
            choice,
        )


def slower_column(columns: dict[str, Column], name: str, fit: OscillationFit) -> str | None:
    """One that swings once while the named column repeats twice."""
    for other, column in columns.items():
        if other == name or column.clock_name != columns[name].clock_name:
            continue
        try:
            signal = Signal(*column.between(*fit.stretch))
        except ValueError:
            continue
        if signal.likely_near(2 * fit.period, HALF_AS_OFTEN):
            return other
    return None


def _shrinks_from_one_side(signal: Signal, rhythm: Rhythm, fit: OscillationFit) -> bool:
    """A swing shrinks towards its middle. A magnitude or a height shrinks towards its floor."""
    times = signal.times[fit.used]
    stretch: Samples = signal.samples.between(times.min(), times.max())
    envelope = Envelope(stretch, TURN * rhythm.harmonic / fit.period, rhythm.harmonic)
    if len(envelope.times) < 4 or np.ptp(envelope.heights) < FADE * envelope.heights.max():
        return False
    totals = np.r_[0, np.cumsum(stretch.y)]
    firsts = np.searchsorted(stretch.t, envelope.times - fit.period / 2)
    lasts = np.searchsorted(stretch.t, envelope.times + fit.period / 2)
    middles = (totals[lasts] - totals[firsts]) / (lasts - firsts)
    correlation = np.corrcoef(envelope.heights, middles)[0, 1]
    ratio = middles.std() / envelope.heights.std()
    return abs(correlation) > IN_STEP and SINKING[0] < ratio < SINKING[1]
