"""Dates and clock times. A column is read in every order that fits it, and these must agree."""

import datetime as dt
import re

import numpy as np
import pandas as pd

from .question import Question, ask

MONTHS = "january february march april may june july august september october november december"
MONTH_NUMBER = {name[:n]: i for i, name in enumerate(MONTHS.split(), 1) for n in (3, 4, 9)}
MONTH_NAME = "|".join(sorted(MONTH_NUMBER, key=len, reverse=True))

_YEAR = r"(?P<year>[12]\d{3})"
_SHORT_YEAR = r"(?P<year>[12]\d{3}|\d\d)"
_MONTH = r"(?P<month>\d\d?)"
_NAME = rf"(?P<month>{MONTH_NAME})"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_QUARTER = "(?P<quarter>[1-4])"
_MARK = "[-/.] ?"
_SPACE = "[-/.,'’ ]{0,2}"

# Spellings that need an order, under the argument that chooses it.
ORDERED = {
    "dayfirst=True": _DAY + _MARK + _MONTH + _MARK + _SHORT_YEAR,
    "dayfirst=False": _MONTH + _MARK + _DAY + _MARK + _SHORT_YEAR,
    "yearfirst=True": r"(?P<year>\d\d)" + _MARK + _MONTH + _MARK + _DAY,
}
PLAIN = [
    _YEAR + _MARK + _MONTH + _MARK + _DAY,  # 2024-03-31
    _YEAR + "年" + _MONTH + f"月(?:{_DAY}日)?",
    _DAY + _SPACE + _NAME + _SPACE + _SHORT_YEAR,  # 31-Mar-24
    _NAME + _SPACE + _DAY + "[-/, ]+" + _SHORT_YEAR,  # March 31, 2024
    _YEAR + _SPACE + _NAME + f"(?:{_SPACE}{_DAY})?",  # 2024 Mar
    _NAME + _SPACE + _SHORT_YEAR,  # Mar-24
    _YEAR + "(?:[-/]| ?M)" + _MONTH,  # 2024-03, 2024M03
    _MONTH + "[-/.]" + _YEAR,  # 03/2024
    _YEAR + _SPACE + "Q" + _QUARTER,
    "Q" + _QUARTER + _SPACE + _SHORT_YEAR,
]
WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
DATES = {
    order: [re.compile(WEEKDAY + form, re.IGNORECASE) for form in [*PLAIN, ordered]]
    for order, ordered in ORDERED.items()
}
CLOCK = re.compile(
    r"(\d\d?):([0-5]\d)(?::([0-5]\d|60))?(?:(?:[.,]|:(?=\d{3}))(\d+))?\s?(?:([ap])\.?m\.?)?"
    r" ?(?:Z|UTC|GMT)? ?(?:([-+])(\d\d?):?(\d\d)?)?",
    re.IGNORECASE,
)
ISO_DATE = re.compile(r"\d{4}-(?:0\d|1[0-2])-\d\d(?:[ T]\d\d:[\d:.]+(?:Z|[-+][\d:]+)?)?")
CLOCK_START = re.compile(r"(?:^|[ T_])(?=\d\d?:\d\d)")
# For each clock: the hours in which it goes round, and the least fall that shows that it has.
CLOCKS = {"24-hour": (24, 22), "12-hour": (12, 6), "mm:ss": (1, 0.5)}
HOUR = pd.Timedelta(hours=1)
YEARS_AHEAD = 10  # a two-digit year that would lie further ahead is in the last century


def date_orders(dayfirst: bool | None, yearfirst: bool | None) -> list[str]:
    """The orders that the caller's arguments leave open."""
    given = "yearfirst=True" if yearfirst else f"dayfirst={dayfirst}"
    return [given] if given in ORDERED else list(ORDERED)[: 3 if yearfirst is None else 2]


def _split(cell: str) -> tuple[str, str]:
    """The date and the clock time. Either may be empty."""
    date, *clock = CLOCK_START.split(cell.strip(), maxsplit=1)
    return date.rstrip(", "), "".join(clock)


def is_time(cell: str) -> bool:
    """Whether the cell is spelled as a time, even an impossible one."""
    date, clock = _split(cell)
    is_date = any(form.fullmatch(date) for form in DATES["dayfirst=True"])
    return bool(CLOCK.fullmatch(clock) and (is_date or not date)) if clock else is_date


def is_stopwatch(cell: str) -> bool:
    """As 59:58.5 is. A spreadsheet shows times like this, and drops their hours."""
    return bool(re.fullmatch(r"\d\d?:\d\d[.,]\d+", cell))


def _parse_date(text: str, order: str) -> dt.date | None:
    if not (match := next(filter(None, (form.fullmatch(text) for form in DATES[order])), None)):
        return None
    parts = {name: part.lower() for name, part in match.groupdict().items() if part}
    year = int(parts["year"])
    if year < 100:
        latest = dt.date.today().year + YEARS_AHEAD
        year = latest - (latest - year) % 100
    month = parts.get("month") or str(3 * int(parts.get("quarter", 1)) - 2)
    try:
        return dt.date(year, MONTH_NUMBER.get(month) or int(month), int(parts.get("day", 1)))
    except ValueError:
        return None


def _parse_clock(text: str) -> float:
    """Microseconds since midnight, in UTC if a zone is named."""
    if not (match := CLOCK.fullmatch(text)):
        return np.nan if text else 0
    hour, minute, second, fraction, half, sign, zone_hour, zone_minute = match.groups("")
    if fraction and not second:  # a stopwatch's 03:10.5
        hour, minute, second = "0", hour, minute
    hours = int(hour) % 12 + 12 * (half in "pP") if half else int(hour)
    minutes = 60 * hours + int(minute)
    if sign:
        minutes -= int(sign + "1") * (60 * int(zone_hour) + int(zone_minute or 0))
    return round(1e6 * (60 * minutes + float(f"{second}.{fraction}0")))


def readings(cells: pd.Series, orders: list[str]) -> dict[str, pd.Series]:
    """The cells in each order, with NaT where one does not fit."""
    dates: dict[str, int] = {}  # a long record has few different dates, so each is parsed once
    codes, clocks = np.empty(len(cells), int), np.empty(len(cells))
    for row, cell in enumerate(cells.to_numpy()):
        date, clock = _split(str(cell))
        codes[row] = dates.setdefault(date, len(dates))
        clocks[row] = _parse_clock(clock)
    if 2 * np.sum(codes == dates.get("", -1)) > len(cells):  # clock times alone
        clocks[codes != dates[""]] = np.nan
        return {"": pd.Series(clocks.astype("m8[us]"), cells.index)}
    since_midnight = pd.Series(clocks.astype("m8[us]"), cells.index)
    days = {order: np.array([_parse_date(d, order) for d in dates], "M8[us]") for order in orders}
    return {order: days[order][codes] + since_midnight for order in orders}


def to_times(cells: pd.Series, orders: list[str], clock: str | None) -> tuple[pd.Series, list[str]]:
    """Datetimes, or timedeltas for clock times alone, and those of the orders that fit them.

    `cells` is indexed by line number.
    """
    if all(map(ISO_DATE.fullmatch, cells.to_numpy())):
        # pandas is quick with ISO dates, even if their offset changes with the season.
        times = pd.to_datetime(cells, format="ISO8601", utc=True, errors="coerce", cache=False)
        if times.notna().all():
            return times.dt.tz_localize(None), orders
    tried = readings(cells, orders)
    fits = {order: times for order, times in tried.items() if times.notna().all()}
    if not fits:
        line = max(times.isna().idxmax() for times in tried.values())
        raise Question(
            f"Line {line} has {cells[line]!r} in the column {cells.name!r}, which holds times. "
            "Write it like the others. If it is a total or a remark, delete the line."
        )
    times, *rivals = fits.values()
    if differences := [(times != rival).idxmax() for rival in rivals if not times.equals(rival)]:
        line = min(differences)
        meanings = {order: f"{each[line]:%d %B %Y}" for order, each in fits.items()}
        raise ask(f"Line {line} has the date {cells[line]!r}.", meanings)
    if times.dtype.kind == "m" and cells.str.fullmatch(r"\d\d?:\d\d").all():
        if clock is None:
            meanings = {f"clock={name!r}": f"{name} times" for name in CLOCKS}
            raise ask(f"Line {cells.index[0]} has the time {cells.iloc[0]!r}.", meanings)
        return (times / 60 if clock == "mm:ss" else times), orders
    if times.dtype.kind == "M" and np.diff(np.unique(times.dt.year), prepend=9999).max() > 50:
        if not re.search(r"\d{4}", cells[line := times.idxmax()]):
            raise Question(f"The century on line {line} is unclear. Give the years four digits.")
    return times, [order for order in orders if order in fits]


def count_on(times: pd.Series, clock: str | None) -> pd.Series:
    """Count on where a clock with no date goes round: 23:59 to 24:00, or 12:59 to 13:00."""
    if times.is_monotonic_increasing:
        return times
    steps = times.ffill().diff() / HOUR
    dated = times.dtype.kind == "M"
    falls = steps.between(-12, -6)
    if clock is None and falls.any() and (times - times.dt.floor("D")).max() < 13 * HOUR:
        meanings = {"clock='24-hour'": "the times as written"}
        meanings |= {} if dated else {"clock='12-hour'": "a 12-hour clock"}
        raise ask(f"Time runs backwards on line {falls.idxmax()}, as if it lacked PM.", meanings)
    hours, fall = CLOCKS[clock or "24-hour"]
    return times if dated else times + hours * HOUR * (steps < -fall).cumsum()


def are_labels(cells: list[str]) -> bool:
    """Whether cells that each look like a month are something else, when seen together."""
    text = "\n".join(cells).lower() + "\n"
    years = re.findall(r"^\d\d(\d\d)[-/](\d\d)$", text, re.M)
    spans = [(int(a) + 1) % 100 == int(b) or int(b) > 12 for a, b in years]  # 2016/17, 1990-99
    spans_of_years = len(spans) > 1 and (all(spans) or sum(int(b) > 12 for _, b in years) > 1)
    days_without_year = re.search(r"^([a-z]+\W*)(\d\d)\n\1(?!\2)\d\d?$", text, re.M)
    foreign_months = set(re.findall(r"^([^\W\d]{3,})\W*\d+$", text, re.M)) - set(MONTH_NUMBER)
    return bool(spans_of_years or days_without_year or len(foreign_months) > 1)
