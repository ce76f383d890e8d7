"""Dates as people write them. One order of day, month and year holds for a whole column."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rulefront.reading.cells import GAPS, among, matching
from rulefront.reading.text_bytes import texts_with, with_digits

_ISO = r"^\d{4}-\d\d-\d\d([T ]\d\d:\d\d[\d:.]* ?(Z|[-+][\d:]+)?)?$"
# How the months begin in English, German, French, Spanish, Italian, Portuguese and Dutch.
_MONTHS = {
    "Jan": "jan|jän|ene|gen",
    "Feb": "feb|f[eé]v",
    "Mar": "m[aä]r|mrz|maa|mrt",
    "Apr": "apr|avr|abr",
    "May": "ma[yig]|mei",
    "Jun": "jun|juin|giu",
    "Jul": "jul|juil|lug",
    "Aug": "aug|ao[uû]|ago",
    "Sep": "se[pt]",
    "Oct": "o[cktu]t",
    "Nov": "nov",
    "Dec": "d[eé][cz]|dic",
}
_MONTH = f"(?:{'|'.join(_MONTHS.values())})[a-zçû]{{0,6}}"
# Without a day, more must look like a month: "Market 2020" and "Decile 10" are none.
_MONTH_ALONE = (
    rf"(?:{'|'.join(_MONTHS.values())})(?:[a-z]?[-/]\d\d|"
    r"(?:[a-z]?|[a-zçû]{0,4}(?:ry|ari?|ch|ile?|st|us|ber|bre|ier|let|rt|o))(?: de)?[-/.,' ]*(?:19|20)\d\d)"
)
_FILLER = r"(?i)(?<=\d)(?:st|nd|rd|th)\b|\b(?:de|of)\b|[-/., 年月日']|(?<=\d)m(?=\d)"
# With points, a short year needs a padded day and month, because 1.2.10 is a version.
_DAY = (
    r"\d{4}[-/.年] ?\d\d?[-/.月] ?\d\d?[.日]?|\d\d?[-/.] ?\d\d?[-/.] ?\d{4}|\d\d?[-/]\d\d?[-/]\d\d|\d\d\.\d\d\.\d\d"
    rf"|\d\d?(?:st|nd|rd|th| de| of)?[-/. ]*{_MONTH}(?: de)?[-/., ]*(?:\d{{4}}|\d\d)"
    rf"|{_MONTH}[-. ]+\d\d?(?:st|nd|rd|th)?[-, ]+\d{{4}}"
    rf"|(?:19|20)\d\d[-/ ](?:{'|'.join(_MONTHS.values())})[a-z]?[-/ ]\d\d?"
    rf"|{_MONTH_ALONE}|(?:19|20)\d\d[-/m年](?:0?[1-9]|1[0-2])月?|(?:0?[1-9]|1[0-2])[-/](?:19|20)\d\d"
)
_TIME = r"(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d(?:\.\d+)?))? ?(?:(?P<half>[ap])\.? ?m\.?)?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[., ]+)?"
_WRITTEN = rf"(?i)^{_WEEKDAY}(?P<day>{_DAY})(?:(?:,? +| at |[T:]){_TIME}(?:Z| [a-z]{{3,4}}| ?[-+]\d\d:?\d\d)?)?$"
# Unix tools and Java put the year after the time.
_YEAR_LAST = r"^(\w{3} \w{3} +\d\d?) (\d\d:\d\d:\d\d(?: [-+\w]+)?) (\d{4})$"
_ORDERS = (
    *("%d %m %Y", "%m %d %Y", "%Y %m %d", "%d %m %y", "%m %d %y"),
    *("%d %b %Y", "%d %b %y", "%b %d %Y", "%Y %b %d"),
    *("%b %Y", "%b %y", "%Y %m", "%m %Y"),
)
_SEASONS = [f"{year}{mark}{(year + 1) % 100:02}" for year in range(1990, 2050) for mark in "-/"]
# Spreadsheets count days from here. The spans are the years 1920 to 2060, and 2000 to 2040.
_DAY_ZERO = np.datetime64("1899-12-30", "us")
_PLAUSIBLE_DAYS, _RECENT_DAYS = (7_306, 58_806), (36_526, 51_501)
_FIRST = 100


@dataclass(frozen=True, eq=False)
class Dates:
    """For each distinct text its time, or NaT; and a text that reads both day first and month first.

    `numbered` is the position of a text that is a number.
    """

    values: np.ndarray
    ambiguous: str | None = None
    numbered: int | None = None
    month_first: bool = False


def look_like_dates(texts: pa.Array, candidates: np.ndarray) -> np.ndarray:
    found = candidates.copy()
    if not candidates.any() or among(texts.filter(candidates), *_SEASONS, *GAPS).all():
        return found & False
    found &= with_digits(texts)
    if found.any():
        found[found] = matching(_regular(texts.filter(found)), f"{_ISO}|{_WRITTEN}")
    return found


def parse_dates(texts: pa.Array, month_first: bool | None = None) -> Dates:
    """`month_first` settles the order where both fit."""
    values = np.full(len(texts), np.datetime64("NaT"), dtype="datetime64[us]")
    texts = _regular(texts)
    iso = matching(texts, _ISO)
    instants = pd.to_datetime(texts.filter(iso).to_pandas(), format="ISO8601", errors="coerce", utc=True)
    values[iso] = instants.dt.tz_localize(None)
    written = matching(texts, _WRITTEN, ~iso)
    if not written.any():
        return Dates(values)

    parts = texts.filter(written).to_pandas().str.extract(_WRITTEN)
    codes, days = parts["day"].factorize()
    spaced = pd.Index([_in_english(day) for day in days])
    readings = [_read_as(spaced, order) for order in _ORDERS]
    first, rival = sorted(range(len(_ORDERS)), key=lambda order: np.isnat(readings[order]).sum())[:2]
    best, second = readings[first], readings[rival]
    tied = np.isnat(best).sum() == np.isnat(second).sum()
    differing = days[~np.isnat(best) & ~np.isnat(second) & (best != second)] if tied else []
    if len(differing) and (_are_monthly(second) if month_first is None else month_first):
        first, best = rival, second
    # Where several people typed, a date in another spelling counts if it can be read in one way only.
    earliest, latest = np.fmin.reduce(readings), np.fmax.reduce(readings)
    named = np.array([re.match(r"\d\d? \d\d? ", day) is None for day in spaced])
    best = np.where(np.isnat(best) & named & (earliest == latest), earliest, best)
    values[written] = best[codes] + pd.to_timedelta(_seconds(parts), unit="s")
    return Dates(values, differing[0] if len(differing) else None, month_first=_ORDERS[first].startswith("%m %d"))


def _are_monthly(dates: np.ndarray) -> bool:
    """Always the 1st, or one day of the month for years, is likelier than only the first days of one month."""
    index = pd.DatetimeIndex(dates).dropna()
    return index.day.nunique() == 1 < index.month.nunique() and (index.day[0] == 1 or index.year.nunique() > 1)


def dates_from_numbers(numbers: np.ndarray, written: Dates) -> Dates:
    """Add to the written dates the numbers that are a spreadsheet's count of days, or digits such as 20240131."""
    values = written.values.copy()
    counts = (_PLAUSIBLE_DAYS[0] <= numbers) & (numbers < _PLAUSIBLE_DAYS[1])
    values[counts] = _DAY_ZERO + np.rint(numbers[counts] * 86_400).astype("timedelta64[s]")
    digits = (numbers >= 1900_00_00) & (numbers < 2100_00_00) & (numbers == np.rint(numbers))
    values[digits] = pd.to_datetime(numbers[digits].astype(int).astype(str), format="%Y%m%d", errors="coerce")
    read = np.flatnonzero((counts | digits) & ~np.isnat(values))
    return replace(written, values=values, numbered=int(read[0]) if len(read) else None)


def may_be_recent_days(numbers: np.ndarray) -> bool:
    """The first numbers settle it for most columns that are not."""
    parts = (part[np.isfinite(part)] for part in (numbers[:_FIRST], numbers[_FIRST:]))
    return all(((_RECENT_DAYS[0] <= days) & (days < _RECENT_DAYS[1]) & (days == np.rint(days))).all() for days in parts)


def are_recent(dates: np.ndarray) -> bool:
    days = (dates[~np.isnat(dates)] - _DAY_ZERO) // np.timedelta64(1, "D")
    return may_be_recent_days(days)


def _regular(texts: pa.Array) -> pa.Array:
    """Browsers and phones put a no-break space before PM."""
    if not pc.all(pc.string_is_ascii(texts), min_count=0).as_py():
        texts = pc.replace_substring(pc.replace_substring(texts, "\u202f", " "), "\u00a0", " ")
    if not texts_with(texts, lambda data: data == ord(":")).any() or not matching(texts, _YEAR_LAST).any():
        return texts
    return pc.replace_substring_regex(texts, _YEAR_LAST, r"\1 \3 \2")


def _read_as(days: pd.Index, order: str) -> np.ndarray:
    dates = pd.to_datetime(days, format=order, errors="coerce").as_unit("us")
    if "%y" in order:
        # strptime takes 55 for 2055, and a spreadsheet for 1955.
        dates = dates.where(dates.year < 2050, dates - pd.DateOffset(years=100))
    return dates.to_numpy()


def _in_english(day: str) -> str:
    """The three parts, with spaces between them and a month's name as strptime knows it."""
    parts = re.findall(r"\d+|[^\d ]+", re.sub(_FILLER, " ", day).lower())
    return " ".join(next((name for name, start in _MONTHS.items() if re.match(start, part)), part) for part in parts)


def _seconds(parts: pd.DataFrame) -> np.ndarray:
    hour, minute, second = parts[["hour", "minute", "second"]].astype(float).fillna(0).to_numpy().T
    hour = np.where(parts["half"].isna(), hour, hour % 12 + 12 * (parts["half"].str.lower() == "p"))
    return hour * 3600 + minute * 60 + second
