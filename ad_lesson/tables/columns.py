"""From columns of text to numbers and dates, refusing whatever could be read in two ways."""

import re
import unicodedata

import pandas as pd

MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "—"}
SPACES = " \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}"
UNIT = r"(?:[kcmµu]?(?:s|m|g|V|A|N|Hz|Pa)|sec|min|h|rad|deg|°C?|[%$€£¥円])(?:[/^²].*)?"
MONTH = r"(?:\d{1,2}|[A-Za-z]{3,9})"
DATE = re.compile(
    rf"(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ]{MONTH}[-/. ]\d\d(?:\d\d)?"
    r"|[A-Za-z]{3,9} \d\d?,? \d{4})(?:[ T]\d\d?:\d.*)?"
)


def _number_pattern(decimal: str) -> str:
    point, group = (r"\.", ",") if decimal == "." else (",", r"\.")
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{group}'{SPACES}]\d{{3}})+)"
    return rf"[-+−]?(?:(?:{whole}(?:{point}\d*)?|{point}\d+)(?:[eE][-+]?\d+)?|[Ii]nf)"


NUMBER = {decimal: re.compile(_number_pattern(decimal)) for decimal in ".,"}


def is_number(cell: str) -> bool:
    cell = unicodedata.normalize("NFKC", cell)  # Japanese keyboards type １．５ for 1.5
    return not DATE.fullmatch(cell) and any(form.fullmatch(cell) for form in NUMBER.values())


def _has_unit(cell: str) -> bool:
    """A column such as 3.5 kg or $12 is meant as numbers, so it must not pass as text."""
    return re.fullmatch(rf"[$€£¥] ?-?[\d.,]+|-?[\d.,]+(?: {UNIT}| ?[%€円°])", cell) is not None


def convert_columns(
    body: pd.DataFrame, separator: str, decimal: str | None, dayfirst: bool | None
) -> pd.DataFrame:
    numbers, others = {}, {}
    for name, column in body.items():
        present = column[~column.str.lower().isin(MISSING)]
        sample = present.iloc[:: len(present) // 100 + 1].tolist()
        if 2 * sum(is_number(cell) or _has_unit(cell) for cell in sample) >= len(sample):
            numbers[name] = present
        elif 2 * sum(DATE.fullmatch(cell) is not None for cell in sample) >= len(sample):
            others[name] = _to_dates(present, dayfirst)
        else:
            others[name] = column[column != ""]
    decimal = decimal or _find_decimal(list(numbers.values()), separator)
    converted = others | {name: _to_numbers(cells, decimal) for name, cells in numbers.items()}
    return pd.DataFrame(converted, index=body.index, columns=body.columns)


def _find_decimal(columns: list[pd.Series], separator: str) -> str:
    """A cell such as 0,5 or 12.25 settles it. 1,250 alone could be either."""
    doubt = None
    for column in columns:
        for line, cell in column.items():
            if "." in cell or "," in cell:
                fits = [decimal for decimal, form in NUMBER.items() if form.fullmatch(cell)]
                if len(fits) == 1:
                    return fits[0]
                if fits and ("," in cell or separator == ";"):
                    doubt = doubt or f"Line {line} has {cell!r}"
    if doubt:
        raise ValueError(
            f"{doubt}, and no cell shows whether that marks decimals or thousands. "
            "Name the decimal mark: decimal=',' or decimal='.'."
        )
    return "."


def _to_numbers(cells: pd.Series, decimal: str) -> pd.Series:
    text = "\n".join(cells.tolist())
    if re.search(rf"[^-+0-9{decimal}eE\n]", text) is None:  # nothing to tidy: the quick way
        try:
            values = text.replace(",", ".").split()
            return pd.Series(list(map(float, values)), cells.index, dtype=float)
        except ValueError:
            pass
    cells = cells.str.normalize("NFKC")
    if (wrong := ~cells.str.fullmatch(NUMBER[decimal].pattern)).any():
        line = wrong.idxmax()
        raise ValueError(
            f"Line {line} has {cells[line]!r} in the column {cells.name!r}, which holds numbers "
            f"with the decimal mark {decimal!r}. Leave only the number, or delete the line."
        )
    tidy = cells.str.replace("−", "-").str.replace(rf"[^-+\w{decimal}]", "", regex=True)
    return tidy.str.replace(",", ".").astype(float)


def _to_dates(cells: pd.Series, dayfirst: bool | None) -> pd.Series:
    if re.match(r"\d{4}", cells.iloc[0]):
        form, orders = "ISO8601", [False]
    else:
        form, orders = "mixed", [False, True] if dayfirst is None else [dayfirst]
    leading = cells.str.extract(r"^(\d\d?)[-/. ]\d", expand=False).astype(float)
    readings = []
    for first in orders:
        dates = pd.to_datetime(cells, format=form, dayfirst=first, errors="coerce", utc=True)
        # pandas swaps day and month for a date that does not fit. Such a reading does not count.
        dates = dates.where(
            leading.isna() | (leading == (dates.dt.day if first else dates.dt.month))
        )
        readings.append(dates.dt.tz_localize(None))
    readings.sort(key=lambda dates: dates.isna().sum())
    best = readings[0]
    if best.isna().any():
        line = best.isna().idxmax()
        raise ValueError(
            f"Line {line} has {cells[line]!r} in the column {cells.name!r}, which holds dates. "
            "Write all of them in one way, such as 2024-01-31, or delete the line."
        )
    if readings[-1].notna().all() and (differs := best != readings[-1]).any():
        raise ValueError(
            f"Line {differs.idxmax()} has the date {cells[differs.idxmax()]!r}, and no date shows "
            "whether the day or the month comes first. Pass dayfirst=True or dayfirst=False."
        )
    return best
