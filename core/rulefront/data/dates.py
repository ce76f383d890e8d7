"""Dates as people write them. One order of day, month and year holds for a whole column."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from rulefront.data.cells import matching

_ISO = r"^\d{4}-\d\d-\d\d([T ]\d\d:.*)?$"
# With points, a short year needs a padded day and month, because 1.2.10 is a version.
_DAY = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.] ?\d\d?[-/.] ?\d{4}|\d\d?/\d\d?/\d\d|\d\d[-.]\d\d[-.]\d\d"
    r"|\d\d?[-. ]+[a-z]{3,9}[-., ]+(?:\d{4}|\d\d)|[a-z]{3,9}[. ]+\d\d?[, ]+\d{4}"
)
_TIME = r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))? ?(?P<half>[ap]m)?"
_WRITTEN = rf"(?i)^(?P<day>{_DAY})(?:,? +{_TIME})?$"
_ORDERS = (
    *("%d %m %Y", "%m %d %Y", "%Y %m %d", "%d %m %y", "%m %d %y"),
    *("%d %b %Y", "%d %b %y", "%b %d %Y"),
)


@dataclass(frozen=True, eq=False)
class Dates:
    """For each distinct text its time, or NaT; and a text that was read day first for want of evidence."""

    values: np.ndarray
    ambiguous: str | None = None


def look_like_dates(texts: pa.Array) -> np.ndarray:
    return matching(texts, f"{_ISO}|{_WRITTEN}")


def parse_dates(texts: pa.Array) -> Dates:
    values = np.full(len(texts), np.datetime64("NaT"), dtype="datetime64[us]")
    iso = matching(texts, _ISO)
    instants = pd.to_datetime(texts.filter(iso).to_pandas(), format="ISO8601", errors="coerce", utc=True)
    values[iso] = instants.dt.tz_localize(None)
    written = ~iso & matching(texts, _WRITTEN)
    if not written.any():
        return Dates(values)

    parts = texts.filter(written).to_pandas().str.extract(_WRITTEN)
    codes, days = parts["day"].factorize()
    spaced = days.str.replace(r"[-/., ]+", " ", regex=True).str.replace(r"([A-Za-z]{3})[A-Za-z]+", r"\1", regex=True)
    readings = [pd.to_datetime(spaced, format=order, errors="coerce") for order in _ORDERS]
    best, second = sorted(readings, key=lambda reading: reading.isna().sum())[:2]
    values[written] = best[codes] + pd.to_timedelta(_seconds(parts), unit="s")
    differing = days[best.notna() & (best != second)] if best.isna().sum() == second.isna().sum() else []
    return Dates(values, differing[0] if len(differing) else None)


def _seconds(parts: pd.DataFrame) -> np.ndarray:
    hour, minute, second = parts[["hour", "minute", "second"]].astype(float).fillna(0).to_numpy().T
    hour = np.where(parts["half"].isna(), hour, hour % 12 + 12 * (parts["half"].str.lower() == "pm"))
    return hour * 3600 + minute * 60 + second
