"""Signs that the one clear rhythm of a record is still not the swing that the user means."""

import numpy as np

from ...checks import Floats
from ..noise import neighbour_correlation
from ..printing import significant
from .compare import ROUGHLY_SAME, SAME, Candidate, Column, dwarfing_ratio, is_close, is_double
from .doubt import Doubt, HalfSwing, Request
from .envelope import Envelope, height_noise
from .phasors import HOPS, phasors
from .result import FADED, FREE_SWING, OscillationFit
from .rhythm import FADE
from .samples import Samples
from .search import Signal

UNDER_HUM = 0.05  # of the hum's height: a slower motion this tall may be the swing
ROUGH = 0.08  # a swing misses its forecasts by less, unless it is noisy
SMOOTH = 0.5  # the neighbour correlation of residuals that are motion, and not noise
MOSTLY = 0.8  # of the record: a rhythm that fills it is not mere handling
SINKING = 0.2, 2  # times the height that a magnitude loses: so far does its middle sink
LUCK = 3  # standard errors
FEWEST_CYCLES = 5  # in fewer, a sinking middle cannot be told from chance
GROWTH = 0.2  # of its height: a partner that changes by less takes no part in a beat
OPPOSED = -0.3  # the correlation of two heights, below which one grows as the other fades
TURNING = 0.05  # of the decay: a swing that turns to another axis may add this much unremarked
UNASKED = 20  # a rhythm that nobody asked for must be this many times less likely to be luck
HALF_AS_OFTEN = 0.05  # the share by which a slower column may miss twice the period


def ask_if_hum(best: Candidate, fit: OscillationFit, choice: Request) -> None:
    """A swing that is too brief to pass any rule may still lie under a hum."""
    if not best.rhythm.is_hum:
        return
    means = _slow_part(best.signal, fit)
    slow = means.y - means.trend()
    noise = np.median(abs(np.diff(slow)))  # nearly its standard deviation
    if abs(slow).max() > UNDER_HUM * best.rhythm.height + 6 * noise:
        raise Doubt(
            "A steady hum lies over something slower. If that is the swing, cut the record to it, "
            "and give its rough period.",
            choice,
        )


def ask_if_handling(best: Candidate, fit: OscillationFit, choice: Request) -> None:
    if is_handling(best, fit):
        raise Doubt(
            "The only clear rhythm is rough, as when a sensor is carried or "
            "shaken. If the swing comes at another time, cut the record to it.",
            choice,
        )


def is_handling(best: Candidate, fit: OscillationFit) -> bool:
    is_more_than_noise = fit.residual_correlation > SMOOTH
    is_rough = best.rhythm.miss > ROUGH and is_more_than_noise
    is_brief_and_level = fit.kind != FREE_SWING and fit.used.mean() < MOSTLY
    # A pendulum's period shortens as it fades, if it changes. A walker's pace wanders, or slows.
    shortens = fit.share_left() < FADED and fit.drift and fit.drift[0] > fit.drift[1]
    is_unsteady = fit.lead is not None and not shortens and fit.harmonic == 1
    return is_rough and (is_brief_and_level or is_unsteady)


def ask_if_slower_column(
    columns: dict[str, Column], best: Candidate, fit: OscillationFit, choice: Request
) -> None:
    if slower := slower_column(columns, best.name, fit):
        raise HalfSwing(
            f"{best.name!r} repeats twice while {slower!r} swings once. A magnitude, a height "
            "or a pull along a string does that, and so does a spring that also sways.",
            choice._replace(signal=slower, period=significant(2 * fit.period, 3)),
            choice,
        )


def ask_if_larger_column(
    columns: dict[str, Column],
    candidates: list[Candidate],
    best: Candidate,
    fit: OscillationFit,
    choice: Request,
) -> None:
    """One that moves more, but has no rhythm to compare, may be the one that is meant."""
    size = np.std(best.column.between(*fit.stretch)[1])
    compared = {each.name for each in candidates}
    for name, column in columns.items():
        if name in compared or dwarfing_ratio(best.column, column) == np.inf:
            continue
        is_same_run = column.clock_name == best.column.clock_name
        start, end = fit.stretch if is_same_run else (choice.start, choice.end)
        _, values = column.between(start, end)
        if len(values) and _spread(values) > size:
            raise Doubt(
                f"{name!r} moves more than {best.name!r}, but could not be fitted. If it is "
                f"the one that you mean, pass signal={name!r} to see why.",
                choice,
            )


def ask_if_coupled(candidates: list[Candidate], best: Candidate) -> None:
    """In less than one beat, a coupled swing gives itself away only by feeding its partner."""
    for other in candidates:
        is_same_run = other.column.clock_name == best.column.clock_name
        is_own_axis = other.column.sensor == best.column.sensor and not is_double(other, best)
        if is_own_axis or not (is_same_run and other.rhythm.overlaps(best.rhythm)):
            continue
        if trade := _trade(best, other):
            fading, growing = trade
            raise Doubt(
                f"{growing!r} grows while {fading!r} fades, as when two coupled swings beat, or a "
                "spring starts to sway. Neither is then a free swing. Record one whole beat or "
                "more, to get both modes, or change the spring's load so that it does not sway. "
                f"If the two have nothing to do with each other, pass signal={fading!r}."
            )


def ask_if_turning(candidates: list[Candidate], best: Candidate, fit: OscillationFit) -> None:
    """A swing that turns from one axis to another fades in each at a rate that is not its own."""
    axes = {
        each.name: each.signal
        for each in candidates
        if (each.column.sensor, each.column.clock_name)
        == (best.column.sensor, best.column.clock_name)
        and is_close(each, best, ROUGHLY_SAME)
    }
    if len(axes) < 2:
        return
    times = best.signal.times[fit.used]
    stretch = best.signal.samples.between(times.min(), times.max())
    own = Envelope(stretch, best.rhythm.omega, max(best.rhythm.cycles, 1))
    if own.luck == np.inf:
        return
    squares = own.heights**2
    for signal in (signal for name, signal in axes.items() if name != best.name):
        samples = Samples(signal.samples.t + (signal.origin - best.signal.origin), signal.samples.y)
        axis = Envelope(samples, best.rhythm.omega, max(best.rhythm.cycles, 1))
        if axis.luck < np.inf:
            squares += np.interp(own.times, axis.times, axis.heights) ** 2
    whole = np.sqrt(squares)
    turning = np.polyfit(own.times, np.log(own.heights / whole), 1, w=own.heights)[0]
    a = fit.a - turning
    harmless = max(TURNING * abs(a), LUCK * fit.standard_errors["a"], FADE / stretch.span)
    if abs(turning) > harmless:
        raise Doubt(
            f"The swing turns between {list(axes)}, so no one column shows its decay. Together "
            f"they lose about {100 - 100 * np.exp(a * fit.period):.2g}% a cycle, and the period is "
            f"{fit.period:.4g}. Two strings keep a pendulum from turning.\n"
            f"To fit one column all the same, for its period, pass signal={best.name!r}."
        )


def ask_if_half_a_swing(
    candidates: list[Candidate], best: Candidate, fit: OscillationFit, choice: Request
) -> None:
    if any(is_double(other, best) for other in candidates):  # that one is the half
        return
    sinking, doubt = _sinking(best.signal, fit)
    surely_sinks = SINKING[0] < sinking < SINKING[1] and sinking > doubt
    # A magnitude that includes gravity, as on a spring, only repeats what one axis shows.
    axes = [each for each in candidates if not each.column.is_magnitude]
    is_an_axis = sinking + doubt < SINKING[0] and any(is_close(each, best, SAME) for each in axes)
    if surely_sinks or (best.column.is_magnitude and not is_an_axis):
        raise HalfSwing(
            f"{best.name!r} looks like a magnitude, a height or a pull along a string. Those "
            f"repeat twice in every swing, which would then take about {2 * fit.period:.3g}.\n"
            "If it is one, use a column with a sign, or double the period that the line gives. If "
            "it is not, the period is right. Trust the decay only if a drifting baseline is the "
            "cause, and not a sensor that is near the end of its range.",
            choice,
        )


@np.errstate(all="ignore")  # a wave that is tried may overflow
def slower_column(columns: dict[str, Column], name: str, fit: OscillationFit) -> str | None:
    """One that swings once while the named column repeats twice."""
    for other, column in columns.items():
        if other == name or column.clock_name != columns[name].clock_name:
            continue
        try:
            signal = Signal(*column.between(*fit.stretch))
        except ValueError:
            continue
        if signal.likely_near(2 * fit.period, HALF_AS_OFTEN, tries=UNASKED):
            return other
    return None


def _trade(one: Candidate, other: Candidate) -> list[str] | None:
    """Their names, the giver first, if their heights move against each other."""
    start = max(one.rhythm.start, other.rhythm.start)
    end = min(one.rhythm.end, other.rhythm.end)
    heights = {}
    for name, _, signal, rhythm in one, other:
        envelope = Envelope(signal.samples.between(start, end), rhythm.omega, max(rhythm.cycles, 1))
        if envelope.luck == np.inf:
            return None
        heights[name] = np.interp(np.linspace(start, end), envelope.times, envelope.heights)
        if np.ptp(heights[name]) < GROWTH * heights[name].max() + envelope.luck:
            return None
    if np.corrcoef(list(heights.values()))[0, 1] > OPPOSED:
        return None
    return sorted(heights, key=lambda name: -heights[name][0] / heights[name].max())


def _spread(values: Floats) -> float:
    """As the standard deviation of a bell curve, but deaf to glitches."""
    low, high = np.quantile(values, [0.16, 0.84])
    return (high - low) / 2


def _slow_part(signal: Signal, fit: OscillationFit) -> Samples:
    """The mean residual in each cycle but the last, which may be cut short."""
    rows = signal.rows[fit.used[signal.rows]]
    return Samples(signal.times[rows], fit.residuals[rows]).means(fit.period).only(slice(-1))


def _sinking(signal: Signal, fit: OscillationFit) -> tuple[float, float]:
    """How far the middle moves, as a share of the height that is lost, and the doubt in that.

    A swing shrinks towards its middle. A magnitude or a height shrinks towards its floor.
    """
    rows = signal.rows[fit.used[signal.rows]]
    stretch = Samples(signal.times[rows], signal.values[rows] - signal.level)
    middles = _slow_part(signal, fit)
    times, z = phasors(stretch, fit.omega * fit.harmonic, fit.harmonic)
    is_known = np.isfinite(z)
    is_brief = len(middles.t) < FEWEST_CYCLES or is_known.sum() <= 2 * HOPS
    if is_brief or fit.a * stretch.span > -FADE:
        return 0, np.inf
    middles = middles.between(times[0] - fit.period / 2, times[-1] + fit.period / 2)
    sizes: Floats = np.abs(z[is_known])
    heights = np.interp(middles.t, times[is_known], sizes)
    if len(heights) < 3:
        return 0, np.inf

    def line_through(x: Floats) -> tuple[float, Floats]:
        """The slope of the middles against x, and the amounts by which that line misses them."""
        line = np.polyfit(x, middles.y, 1)
        return line[0], middles.y - np.polyval(line, x)

    ratio, misses = line_through(heights)
    miss = misses.std()
    correlation = max(neighbour_correlation(misses), 0)  # as when a camera wanders
    freedom = (len(heights) - 2) * (1 - correlation) / (1 + correlation)
    error = miss / heights.std() / np.sqrt(freedom)
    # A drifting baseline keeps to the clock. So may a floor, if the heights are noisy.
    blur = ratio * height_noise(sizes)
    is_drift = np.hypot(line_through(middles.t)[1].std(), blur) < miss / 2
    return abs(ratio), np.inf if is_drift else LUCK * error
