"""Copied into each exported Python module to read its cells, so it may use only the standard library."""

from __future__ import annotations

import math
import numbers
import re
from collections.abc import Callable, Mapping
from typing import Any
from unicodedata import normalize

INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\x00\ufeff\u200b\u200e\u200f\u202a-\u202c]")
GAP_AMONG_CODES = re.compile(r"(?i)n[/.]?a\.?|nan|null|nil|[-\u2013\u2014.]+")
AMOUNT = re.compile(r"(?P<before>[^\d.,]*?)(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?(?:[eE][-+]?\d+)?)(?P<after>\D*)")
WRITTEN_WITH = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}(([,' ]\d{3})+|(,\d\d)+,\d{3}))(\.\d*)?([eE][-+]?\d+)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}([.' ]\d{3})+)(,\d+)?([eE][-+]?\d+)?"),
}


def cell_of(row: Any, name: str) -> Any:
    """A cell as text, a Boolean or a finite float, or None. A heading may be spelled as in a file: " Age" for age."""
    try:
        cell = row[name]
    except LookupError:
        alike = [heading for heading in dict(row) if likeness(tidy(str(heading))) == likeness(name)]
        if len(alike) != 1:
            raise
        cell = row[alike[0]]
    if type(cell).__module__ == "numpy":
        cell = cell.item()
    if cell is None or type(cell).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(cell, bool) or not isinstance(cell, numbers.Number):
        return cell if isinstance(cell, bool) else str(cell)
    number: Any = cell
    return float(number) if math.isfinite(number) else None


def tidy(text: str) -> str:
    """Without the differences that nobody can see, or the ="..." that guards a code in a spreadsheet."""
    return re.sub(r'^="([^"]*)"$', r"\1", normalize("NFC", INVISIBLE.sub("", text).replace("\r\n", "\n")).strip())


def likeness(text: str) -> str:
    """What all spellings share: letter case, spaces, a last full stop and the zeros around a code do not count."""
    key = " ".join(normalize("NFKC", text).casefold().split())
    key = key[:-1] if key.endswith(".") and key[-2:-1].isalpha() else key
    key = re.sub(r"^0+(?=\d+$)", "", re.sub(r"^(-?\d+)\.0+$", r"\1", key).replace(" ", ""))
    return re.sub(r"^(-?\d+),(\d\d?)$", r"\1.\2", key)


def categories(
    listed: Mapping[str, str | None], alike: Mapping[str, str], stored: Mapping[float, str], codes: bool
) -> Callable[[Any], str | None]:
    """A reader that gives a cell's category, or None if it is missing."""

    def read(cell: Any) -> str | None:
        if isinstance(cell, float):
            return stored.get(cell, repr(cell))
        if cell is None or cell in listed:
            return listed.get(cell)
        text = tidy(str(cell))
        unseen = None if codes and GAP_AMONG_CODES.fullmatch(text) else text
        return listed.get(text, alike.get(likeness(text), unseen))

    return read


def amounts(
    decimal: str, names: list[str], powers: Mapping[str, int], strays: list[str], has_name: bool, missing: list[float]
) -> Callable[[Any], float]:
    """A reader that gives a cell's number in the learned unit. NaN is missing, and fails every comparison.

    Another unit is an error, unless it was a slip in training too, or is a word in a column that never had one.
    """

    def read(cell: Any) -> float:
        number = written(cell)
        return math.nan if number in missing else number

    def written(cell: Any) -> float:
        if not isinstance(cell, str):
            return cell if isinstance(cell, float) else math.nan
        text = re.sub("[\u2212\u2013]", "-", normalize("NFKC", tidy(cell))).replace("\u2019", "'").strip("'")
        # A limit, such as <12 or 90+, is the number that it names.
        text = re.sub(r"^([<>]=?|[≤≥]) *|(?<=\d)\+", "", text)
        if re.fullmatch(r"[$€£¥₹] *-+|-+ *[$€£¥₹]", text):
            return 0.0
        for name in names:
            text = text.replace(name, "")
        found = AMOUNT.fullmatch(text)
        marks = [mark for mark in (decimal, ".", ",") if found and WRITTEN_WITH[mark].fullmatch(found["digits"])]
        if not found or not marks or text.count("(") != text.count(")"):
            return math.nan
        before, after = found["before"].strip(" (+-"), found["after"].lstrip(".,").strip(" )-")
        if before or after not in powers:
            signed = re.fullmatch("[$€£¥₹][a-zA-Z]*|[%‰kKMB]|bn|mn", before + after)
            worded = has_name and not before and after.isalpha()
            if (signed or worded) and not any(re.sub(r"[\d\s.,()+-]", "", cell) == unit for unit in strays):
                raise ValueError(f"{cell!r} is not in the unit that the rules were made for.")
            return math.nan
        power = powers[after]
        number = float(re.sub(rf"[^\deE+{marks[0]}-]", "", found["digits"]).replace(",", "."))
        # Through the decimal digits, since 12.2 / 100 is not the float 0.122 that a threshold may be.
        number = float(f"{number * 10.0**power:.15g}") if power else number
        negative = re.search("[-(]", found["before"]) or re.match(r"[^.,]*-", found["after"])
        return math.nan if math.isinf(number) else -number if negative else number

    return read
