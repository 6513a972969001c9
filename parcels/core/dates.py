"""Dates as offices write them. A whole column decides the order of day and month."""

import re
from datetime import date, timedelta

import numpy as np
import pandas as pd

from parcels.core.text import as_code, as_text
from parcelsight.errors import InputError

DATE_ORDERS = ("mdy", "dmy", "ymd", "ym", "days")
EARLIEST_YEAR, LATEST_YEAR = 1680, 2199
_MONTHS = {
    name: number
    for number, names in enumerate(
        ["jan ene", "feb fév", "mar mär mrz", "apr avr abr", "may mai mei", "jun juin", "jul juil",
         "aug aoû ago", "sep", "oct okt", "nov", "dec dez déc dic"],
        start=1,
    )
    for name in names.split()
}  # fmt: skip
# What may follow those starts. "Decade" and "Market" are no months.
_MONTH_END = re.compile(
    r"|t|[a-z]?(uar[iy]?|vier|rier|ro|r?ero)|ch|z|zo|s|il|ile|e|i|io|y|o|l?et|n|l|ust(us)?|sto"
    r"|[a-z]{0,3}(emb|ob|ub)(er|re)"
)
_TIME = re.compile(
    r"(?:(?<=\d)t\d{4,6}|(?:(?<=\d)t|[ ,:]+|^)\d{1,2}:\d{2}(?::\d{2}(?:[.,]\d+)?)?)"
    r" ?(?:[ap]m)? ?(?:z|utc|gmt|[ecmp][sd]t|[+-]\d{2}:?(?:\d{2})?)?"
)
_NOISE = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b|\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|\bof\b")
# What a number format makes of 2010.
_GROUPED_YEAR = r"^([12])[,.' ’]([0-9]{3})(?:[.,]0+)?$"
# Codes such as 12-5-10 or 20140513 might be dates, but are not surely so.
_WHOLE_DATE = (
    r"(?i)\d{4}[-/.]\d\d?[-/.]\d|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d|\d{8}T\d"
    r"|\d\d?\.?[- ]?[a-zéûä]{3,9}\.?[- ]?\d\d|([a-z]+,? )?[a-z]{3,9}\.? \d\d?(st|nd|rd|th)?,? \d{4}"
)
_SPREADSHEET_EPOCH = date(1899, 12, 30)
# A date known only by its month or year stands in the middle of it.
_MID_MONTH, _MID_YEAR = 15, (7, 1)


def parse_dates(column: pd.Series, order: str | None = None) -> tuple[pd.Series, str | None]:
    """The dates, NaT where blank or unreadable, and the order that the column is written in."""
    if pd.api.types.is_datetime64_any_dtype(column):
        typed = column.dt.tz_localize(None).dt.normalize().astype("datetime64[s]")
        return typed.where(typed.dt.year.between(EARLIEST_YEAR, LATEST_YEAR)), None
    codes, distinct = pd.factorize(as_code(column))
    if len(distinct) and distinct.str.fullmatch(r"-?[0-9]{12,13}").mean() >= 0.5:
        # Among milliseconds, the days around 1970 are short numbers.
        distinct = distinct.str.replace(r"^(-?)([0-9]{1,11})$", _as_milliseconds, regex=True)
    readings = [_readings(text) for text in distinct]
    order = order or _shown_order(readings, list(distinct), str(column.name))
    if order == "days":
        # Among day counts, 2000 is a day in 1905.
        readings = [_readings(text.zfill(5)) for text in distinct]
    chosen = [reading.get("") or reading.get(order or "") for reading in readings]
    days = np.array([*chosen, None], dtype="datetime64[D]")[codes]
    return pd.Series(days, index=column.index, name=column.name).astype("datetime64[s]"), order


def parse_years(column: pd.Series) -> pd.Series:
    """NaN where a cell names no year. A fiscal year such as 2024-25 goes by its first."""
    spellings = column.dropna().drop_duplicates()
    years = (
        as_text(spellings)
        .str.replace(r"(?i)^FY ?([0-9]{2})\b", r"20\1", regex=True)
        .str.replace(_GROUPED_YEAR, r"\1\2", regex=True)
        .str.extract(r"(?<!\d)((?:19|20)[0-9]{2})", expand=False)
    )
    return column.map(years.astype("float64").set_axis(spellings)).astype("float64")


def respell_dates(column: pd.Series, order: str | None) -> pd.Series | None:
    """A column of nothing but whole dates, spelled one way. `order` is that of the sale dates."""
    if not column.count():
        return None
    # The first cell rules most columns out cheaply.
    for cells in (column.loc[[column.first_valid_index()]], column.dropna().drop_duplicates()):
        if not cells.str.match(_WHOLE_DATE).all():
            return None
    try:
        days, _ = parse_dates(cells)
    except InputError:
        if order is None:
            return None
        days, _ = parse_dates(cells, order)
    if days.isna().any():
        return None
    return column.map(days.dt.strftime("%Y-%m-%d").set_axis(cells)).astype("str")


def looks_like_date(text: str) -> bool:
    return bool(_readings(text))


def _shown_order(readings: list[dict[str, date]], texts: list[str], name: str) -> str | None:
    today = date.today()
    # The order that reads most cells wins, and then the one that puts fewest in the future.
    votes = {}
    for order in DATE_ORDERS:
        if days := [reading[order] for reading in readings if order in reading]:
            votes[order] = (len(days), sum(day <= today for day in days))
    if not votes:
        return None
    leaders = [order for order in votes if votes[order] == max(votes.values())]
    if "days" in leaders and min(r["days"] for r in readings if "days" in r).year >= 1980:
        return "days"
    for text, reading in zip(texts, readings, strict=True):
        possible = {order: reading[order] for order in leaders if order in reading}
        if len(set(possible.values())) > 1:
            choices = " or ".join(
                f"--date-order {order} for {day.isoformat()}" for order, day in possible.items()
            )
            raise InputError(
                f"Column {name!r} holds {text}, which reads in several ways. Add {choices}."
            )
    return leaders[0]


def _readings(text: str) -> dict[str, date]:
    """Each possible date by its order, or by "" when the text reads in one way only."""
    bare = _NOISE.sub("", _TIME.sub(" ", text[:60].casefold())).strip()
    # Such a year may also stand before the month that it was joined to.
    bare = re.sub(_GROUPED_YEAR.replace("$", "(?=-|$)"), r"\1\2", bare)
    if re.fullmatch(r"-[0-9]{9,13}", bare):
        candidates = _from_unix_time(bare)
    elif re.fullmatch(r"[0-9]+(\.[0-9]+)?", bare) and not re.fullmatch(r"\d\d?\.\d{4}", bare):
        candidates = _from_digits(bare.partition(".")[0])
    else:
        candidates = _from_parts(re.findall(r"[0-9]+|[^\W\d_]+", bare))
    return {order: day for order, day in candidates.items() if day and day.year <= LATEST_YEAR}


def _from_digits(digits: str) -> dict[str, date | None]:
    match len(digits):
        case 4:
            return {"": _date(digits, *_MID_YEAR)}
        case 5:
            # A day count, or a six-digit date that has lost its leading zero.
            return _from_digits(f"0{digits}") | {
                "days": _SPREADSHEET_EPOCH + timedelta(int(digits))
            }
        case 6:
            first, second, third = digits[:2], digits[2:4], digits[4:]
            month = _date(first + second, third, _MID_MONTH) if first in ("19", "20") else None
            readings = {"ymd": _date(first, second, third), "ym": month}
            return readings | _year_last(first, second, third)
        case 7:
            # AS/400 systems count centuries from 1900.
            century = _date(str(1900 + int(digits[:3])), digits[3:5], digits[5:])
            return _year_last(digits[:1], digits[1:3], digits[3:]) | {"ymd": century}
        case 8 | 14:
            if day := _date(digits[:4], digits[4:6], int(digits[6:8]) or _MID_MONTH):
                return {"": day}
            return _year_last(digits[:2], digits[2:4], digits[4:8])
        case 9 | 10 | 12 | 13:
            return _from_unix_time(digits)
    return {}


def _from_unix_time(number: str) -> dict[str, date | None]:
    seconds = int(number) / (1000 if len(number.lstrip("-")) > 10 else 1)
    day = date(1970, 1, 1) + timedelta(seconds=seconds)
    return {"": day if day.year >= EARLIEST_YEAR else None}


def _as_milliseconds(number: re.Match[str]) -> str:
    return number[1] + number[2].zfill(12)


def _from_parts(parts: list[str]) -> dict[str, date | None]:
    numbers = [part for part in parts if part.isascii() and part.isdigit()]
    words = [part for part in parts if part not in numbers]
    if words:
        month = _MONTHS.get(words[0][:4]) or _MONTHS.get(words[0][:3])
        if len(words) > 1 or month is None or not _MONTH_END.fullmatch(words[0][3:]):
            return {}
        match numbers:
            case [year]:
                return {"": _date(year, month, _MID_MONTH)}
            case [year, day] if len(year) == 4:
                return {"": _date(year, month, day)}
            case [day, year]:
                return {"": _date(year, month, day)}
        return {}
    match numbers:
        case [year, month_text, day] if len(year) == 4:
            return {"": _date(year, month_text, day)}
        case [first, second, year]:
            return _year_last(first, second, year) | (
                {"ymd": _date(first, second, year)} if len(year) == 2 else {}
            )
        case [year, month_text] if len(year) == 4:
            return {"": _date(year, month_text, _MID_MONTH)}
        case [month_text, year] if len(year) == 4:
            return {"": _date(year, month_text, _MID_MONTH)}
    return {}


def _year_last(first: str, second: str, year: str) -> dict[str, date | None]:
    return {"mdy": _date(year, first, second), "dmy": _date(year, second, first)}


def _date(year: str, month: str | int, day: str | int) -> date | None:
    if len(year) not in (2, 4):
        return None
    full_year = int(year)
    if len(year) == 2:
        full_year += 2000 if 2000 + full_year <= date.today().year else 1900
    if not EARLIEST_YEAR <= full_year <= LATEST_YEAR:
        return None
    try:
        return date(full_year, int(month), int(day))
    except (ValueError, OverflowError):
        return None
