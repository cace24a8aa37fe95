"""A panel's times: put them in order, and find the change among them."""

import re
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .question import Question, ask
from .times import ORDERED, readings

STEPS = {"oldest first": 1, "newest first": -1}  # the values of `order`, for times that do not sort
FEWEST_TO_COMPARE = 6  # rows. Fewer may be in order by chance
FAR = 3  # times the usual step


def shown(time: object) -> str:
    text = f"{time:.15g}" if isinstance(time, float) else str(time)
    return text.removesuffix(" 00:00:00") if isinstance(time, pd.Timestamp) else text


def span(times: pd.Series) -> str:
    return f"from {shown(times.iloc[0])} to {shown(times.iloc[-1])}"


def in_order(times: pd.Series, order: str | None) -> pd.Series:
    """Dates and years are sorted. Other times keep the file's order, if their numbers rise."""
    if times.dtype.kind in "mM" or (times.dtype.kind == "f" and times.min() > 1000):
        _refuse_a_stray(times)
        return times.sort_values()
    if order in STEPS:
        return times.iloc[:: STEPS[order]]
    digits = (re.findall(r"\d+", label) for label in times)
    counts = times if times.dtype.kind == "f" else [list(map(int, each)) for each in digits]
    for line, (earlier, later) in zip(times.index[1:], pairwise(counts)):
        if later <= earlier:
            doubt = (
                f"Line {line} has {shown(times[line])!r}, so the order of the rows is unclear. "
                "The times must run down the first column."
            )
            raise ask(doubt, {f"order={each!r}": f"rows sorted {each}" for each in STEPS})
    return times


def _refuse_a_stray(times: pd.Series) -> None:
    """A row that is out of order, and far from all the others, has a mistyped time."""
    if len(times) < FEWEST_TO_COMPARE:
        return
    ranked = times.sort_values()
    gaps = ranked.diff().iloc[1:]
    for end in 0, -1:
        line = ranked.index[end]
        others = times.drop(line)
        is_sorted = others.is_monotonic_increasing or others.is_monotonic_decreasing
        is_amid = line not in times.index[[0, -1]]
        if is_sorted and is_amid and gaps.iloc[end] > FAR * gaps.median():
            raise Question(
                f"Line {line} has {shown(times[line])!r}, which is out of order, and far from the "
                f"other times. They run {span(others)}. Correct it, or move the row to its place."
            )


def refuse_arithmetic(times: pd.Series, change_at: object) -> None:
    """A date without quotes arrives as a smaller number, which may pass for an earlier year."""
    if times.dtype.kind == "M" and isinstance(change_at, int | float):
        if change_at < times.max().year:
            raise Question(
                f"The change is at the number {change_at:g}, but the times are dates. Put it in "
                'quotes, as in "2023" or "2023-10". Without them, Python reads 2023-10 as 2013.'
            )


def before_date(times: pd.Series, change: str, file_orders: list[str]) -> NDArray[np.bool_]:
    """The change is read as the file's own dates were, if it can be."""
    is_year = re.fullmatch(r"\d{4}", change)
    cell = pd.Series([f"{change}-01-01" if is_year else change])
    found = {
        order: each[0]
        for order, each in readings(cell, list(ORDERED)).items()
        if each.dtype.kind == times.dtype.kind and pd.notna(each[0])
    }
    found = {order: found[order] for order in file_orders if order in found} or found
    starts = set(found.values()) & set(times) or set(found.values())
    if not starts:
        raise _not_a_time(times, change)
    if len(starts) > 1:
        meanings = {order: f"{start:%d %B %Y}" for order, start in found.items()}
        raise ask(f"The change is at {change!r}.", meanings)
    return (times < starts.pop()).to_numpy()


def before_label(times: pd.Series, change: str, unit: str) -> NDArray[np.bool_]:
    """`unit` is the one that was taken off the times, as in "27 wk"."""
    wanted = change.removesuffix(unit).strip().casefold()
    labels = [shown(time).casefold() for time in times]
    for names in labels, [re.sub(r"^\D+", "", label) for label in labels]:  # "Week 27", or 27
        if names.count(wanted) == 1:
            return np.arange(len(times)) < names.index(wanted)
    raise _not_a_time(times, change)


def _not_a_time(times: pd.Series, change: str) -> Question:
    return Question(
        f"{change!r} is not one of the times, which run {span(times)}. "
        "They must be in the first column."
    )
