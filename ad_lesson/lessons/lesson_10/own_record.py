"""A learner's own measurement: its columns, its fit, and a verdict on that fit."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...checks import Floats
from ...data.record import Record
from ...data.swing_units import given_tick
from ...figures.live import Alert, LiveFigure
from ...figures.style import DATA, METHODS, VALUE, WRONG, add_legend, on_white, panels
from ...fitting import OscillationFit
from ...fitting.printing import plus_minus
from ...fitting.swing.questions import rounded_time
from ...fitting.swing.result import FREE_SWING
from ...fitting.swing.samples import as_clock, elapsed, is_dated
from ...fitting.swing.wave import BASELINE, OVERTONES

MOST_SHOWN = 6  # columns
MOST_NAMED = 8  # of the columns that are not shown
CLOSE_FIT = 0.1  # the RMS residual, as a share of the curve's own RMS
OTHER = METHODS[1]  # green: a rival column, and whatever was removed

Rival = tuple[str, float] | None  # another column, and its period


def record_columns(record: Record) -> LiveFigure:
    """A strip for each column, with the chosen one in blue and its free swing shaded."""
    colours = {record.signal: VALUE} if record.fit else {}
    if record.rival:
        colours[record.rival[0]] = OTHER
    asked_about = [name for name in record.signals if repr(name) in record.problem]
    same_run = [name for name in record.signals if record.clock_of(name) == record.time]
    others = [] if record.fit else record.signals  # the learner may have to choose among them
    wanted = [*colours, *asked_about, record.signal, *same_run, *others]
    wanted = list(dict.fromkeys(wanted))[:MOST_SHOWN]
    shown = [name for name in record.columns if name in wanted]

    figure, (blank,) = panels({}, height=1.7 + 0.85 * len(shown))
    blank.remove()
    with on_white():
        strips = figure.subplots(len(shown), sharex=True, squeeze=False)[:, 0]
        for axes, name in zip(strips, shown):
            axes.plot(*record.samples(name), color=colours.get(name, DATA), lw=0.8)
            axes.set_title(record.label(name), loc="left", size=10, pad=2, parse_math=False)
            axes.spines[["top", "right"]].set_visible(False)
            axes.tick_params(colors="black")
            if name == record.signal and record.fit:
                axes.axvspan(*record.fit.stretch, color=VALUE, alpha=0.15, lw=0)
        strips[-1].set_xlabel(record.label(record.time), parse_math=False)

    caption = _choice(record, record.fit) if record.fit else record.problem
    if hidden := [name for name in record.signals if name not in shown]:
        more = f" and {len(hidden) - MOST_NAMED} more" if len(hidden) > MOST_NAMED else ""
        note = f"Not drawn: {str(hidden[:MOST_NAMED])[1:-1]}{more}."
        caption = f"{caption}\n{note}" if record.fit else f"{note}\n{caption}"  # code comes last
    is_settled = record.fit and not (record.rival or record.fit.rival)
    return LiveFigure(figure, lambda: caption if is_settled else Alert(caption))


def _choice(record: Record, fit: OscillationFit) -> str:
    start, end = (rounded_time(moment, fit.period) for moment in fit.stretch)
    stretch = f"from {start} to {end} {record.unit(record.time)}".strip()
    if fit.kind == FREE_SWING:
        motion = f"It swings freely {stretch}."
    else:
        motion = f"It repeats {stretch}, but does not clearly fade."
    names = f"The signal is {record.signal!r}, in blue, and the time is {record.time!r}."
    return f"{names}\n{motion}{_rivals(fit, record.rival)}"


def record_fit(record: Record, time_unit: str | float | None = None) -> LiveFigure:
    """`fit_and_residuals`, with the file's names. With a `time_unit`, the period is in seconds."""
    if record.fit is None:
        return record_columns(record)
    labels = record.label(record.time), record.label(record.signal)
    unit = record.unit(record.time) if time_unit is None else "s"
    tick = 1 if time_unit is None else given_tick(record, time_unit)
    return _fit_figure(record.t, record.y, record.fit, *labels, unit, tick, record.rival)


def fit_and_residuals(t: ArrayLike, y: ArrayLike, fit: OscillationFit) -> LiveFigure:
    """A still picture of any record beside what its fit leaves over."""
    time = str(getattr(t, "name", None) or "t")
    signal = str(getattr(y, "name", None) or "y")
    clock = as_clock(t)
    values = np.asarray(y, float)
    if not clock.shape == values.shape == fit.used.shape:
        raise ValueError("Pass the same t and y that were given to fit_oscillation.")
    return _fit_figure(clock, values, fit, time, signal, "s" if is_dated(clock) else "")


def _fit_figure(
    t: Any,
    y: Floats,
    fit: OscillationFit,
    time: str,
    signal: str,
    unit: str,
    tick: float = 1,
    rival: Rival = None,
) -> LiveFigure:
    curve = y - fit.residuals
    removed = sum(fit.removed.values(), np.zeros(len(y)))
    rest = fit.residuals - removed
    if is_dated(t):
        t = elapsed(t, t.min())
        time = f"{time}: seconds from the first sample"
    figure, (left, right) = panels({}, {}, height=3.6)
    rows = np.flatnonzero(fit.used)[np.argsort(t[fit.used], kind="stable")]
    left.plot(t[rows], y[rows], ".", color=DATA, ms=3, label="data")
    if not fit.used.all():
        left.plot(t[~fit.used], y[~fit.used], ".", color="0.85", ms=3, label="left out", zorder=1)
        left.set_ylim(np.array([-0.8, 0.8]) * np.ptp(y[rows]) + (y[rows].min() + y[rows].max()) / 2)
    drawn = curve + fit.removed.get(BASELINE, 0)  # so that it runs through the data
    label = "best fit + baseline" if BASELINE in fit.removed else "best fit"
    left.plot(t[rows], drawn[rows], color=VALUE, lw=1, label=label)
    if fit.removed:
        left.plot(t[rows], fit.offset + removed[rows], color=OTHER, lw=1, label="removed", zorder=1)
    right.plot(t[rows], rest[rows], ".", color=WRONG, ms=3, label="residuals")
    difference = "data − fit − removed" if fit.removed else "data − fit"
    for axes, name in (left, signal), (right, difference):
        axes.set_xlabel(time, parse_math=False)
        axes.set_ylabel(name, parse_math=False)
    add_legend(figure)
    misfit = float(np.std(rest[rows]) / np.std(curve[rows]))
    caption = _verdict(fit, unit or f"(in the units of {time!r})", tick, misfit)
    if doubt := _rivals(fit, rival):
        caption = Alert(caption + doubt)
    return LiveFigure(figure, lambda: caption)


def _rivals(fit: OscillationFit, column: Rival) -> str:
    """A line for each other rhythm that the learner might have meant."""
    lines = ""
    if fit.rival:
        lines += (
            f"\nA rival rhythm, with a period near {fit.rival:.3g}, is also clear. "
            f"If that is your swing, pass period={fit.rival:.3g}."
        )
    if column:
        lines += (
            f"\nA rival in {column[0]!r} has the period {column[1]:.3g}. "
            f"If that is your swing, pass signal={column[0]!r}."
        )
    return lines


def _verdict(fit: OscillationFit, unit: str, tick: float, misfit: float) -> str:
    error = fit.standard_errors["period"]
    result = f"The period is {plus_minus(tick * fit.period, tick * error)} {unit}."
    if fit.drift:
        result += f" That is an average: it drifts {fit.drift_in_words(tick)}."
    if fit.removed:
        result += f"\nRemoved before the fit: {' and '.join(fit.removed)}."
    if fit.independent:
        return f"{result}\nThe residuals look like independent noise, so the model fits."
    if fit.lead is not None:
        flaw = "No damped sine keeps in step with this swing, so the curve follows its phase."
    elif OVERTONES in fit.removed:
        flaw = "The signal repeats, but it is not a sine. The curve shows its fundamental alone."
        flaw += "\nIf it is a magnitude, with no sign, a whole swing takes twice this period."
    elif fit.removed:
        left_over = f"{result} What is left is {misfit:.1%} as large as the swing."
        return Alert(left_over) if misfit > CLOSE_FIT else left_over
    elif misfit > CLOSE_FIT:
        flaw = (
            f"The residuals have a pattern, and are {misfit:.0%} as large as the swing. "
            "The noise is strong, or the model misses something."
        )
    else:
        return (
            f"{result}\nThe fit is close: the residuals are {misfit:.1%} as large as the swing. "
            "They have a pattern, and the error bars allow for it."
        )
    return Alert(f"{result}\n{flaw}")
