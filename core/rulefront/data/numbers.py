"""Numbers as people write them: 1,234.5 or 1.234,5, with currency signs, per cent signs and units."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rulefront.data.cells import Cells, among, matching

_EXPONENT = r"([eE][-+]?\d+)?"
_PLAIN = rf"^[-+]?((\d+\.?\d*|\.\d+){_EXPONENT}|(?i:inf|infinity))$"
_CURRENCY = r"[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF"
_DRESSED = (
    rf"^(?P<open>\(?)(?P<sign>[-+]?) ?(?P<before>{_CURRENCY}|) ?(?P<inner>-?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?(?:[eE][-+]?\d+)?)"
    r" ?(?P<after>%|\p{Sc}|[°µμ]?[A-Za-z]{1,8}(?:/[A-Za-z]+)?[23]?|°|)(?P<close>\)?)$"
)
_WRITTEN_WITH = {
    # Groups of two digits are Indian: 1,23,456.
    ".": rf"^(\d*|[1-9]\d{{0,2}}(([,' ]\d{{3}})+|(,\d\d)+,\d{{3}}))(\.\d+)?{_EXPONENT}$",
    ",": rf"^(\d*|[1-9]\d{{0,2}}([.' ]\d{{3}})+)(,\d+)?{_EXPONENT}$",
}
_EITHER_WAY = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"
_PROBE = 2000


@dataclass(frozen=True, eq=False)
class Numbers:
    """For each distinct text its value, or NaN; the mark used; the units met; and a text that reads two ways."""

    values: np.ndarray
    decimal: str
    units: tuple[str, ...] = ()
    ambiguous: str | None = None


def evident_decimal_mark(columns: Iterable[Cells]) -> str | None:
    """The mark that more columns can only be read with."""
    marks = [_evident_mark(cells.texts) for cells in columns if cells.stored is None]
    points, commas = marks.count("."), marks.count(",")
    return None if points == commas else "." if points > commas else ","


def parse_numbers(cells: Cells, decimal: str, *, insist: bool = False) -> Numbers:
    """`decimal` settles texts like 1.234 where the column's other texts do not, or everywhere with `insist`."""
    texts = cells.texts
    evident = "." if cells.stored in ("numbers", "some numbers") else decimal if insist else _evident_mark(texts)
    decimal = evident or decimal
    plain = matching(texts, _PLAIN)
    if decimal == ",":
        plain &= ~matching(texts, _EITHER_WAY)
    values = np.full(len(texts), np.nan)
    values[plain] = texts.filter(plain).cast(pa.float64()).to_numpy()

    others = np.flatnonzero(~plain & matching(texts, r"[0-9\x{ff10}-\x{ff19}]"))
    units: tuple[str, ...] = ()
    if len(others):
        parts = _undress(texts.take(others))
        values[others] = _signs(parts) * _magnitudes(parts["digits"], decimal)
        # A word after a few of the numbers, as in 950 and 1.2k, changes their meaning.
        worded = others[matching(parts["after"], "[A-Za-z]") & ~np.isnan(values[others])]
        if 2 * len(worded) <= np.count_nonzero(~np.isnan(values)):
            values[worded] = np.nan
        found = pc.binary_join_element_wise(parts["before"], parts["after"], pa.scalar("", texts.type))
        units = tuple(filter(None, found.filter(~np.isnan(values[others])).unique().to_pylist()))
    unsure = [] if evident else texts.filter(matching(texts, r"^\D*[1-9]\d{0,2}[.,]\d{3}\D*$"))[:1].to_pylist()
    return Numbers(values, decimal, units, unsure[0] if unsure else None)


def _undress(texts: pa.Array) -> dict[str, pa.Array]:
    """The parts of each text, all empty where it is no number."""
    if not pc.all(pc.string_is_ascii(texts), min_count=0).as_py():
        # NFKC turns full-width digits and no-break spaces into plain ones.
        texts = pc.replace_substring_regex(pc.utf8_normalize(texts, "NFKC"), r"[\x{2212}–]", "-")
        texts = pc.replace_substring(texts, "’", "'")
    parts = pc.extract_regex(texts, _DRESSED)
    return {field.name: part.fill_null("") for field, part in zip(parts.type, parts.flatten(), strict=True)}


def _signs(parts: dict[str, pa.Array]) -> np.ndarray:
    """Accountants put a negative amount in brackets."""
    opened, closed = among(parts["open"], "("), among(parts["close"], ")")
    negative = opened | among(parts["sign"], "-") | among(parts["inner"], "-")
    return np.where(opened != closed, np.nan, np.where(negative, -1.0, 1.0))


def _magnitudes(digits: pa.Array, decimal: str) -> np.ndarray:
    values = np.full(len(digits), np.nan)
    unread = ~among(digits, "")
    for mark in (decimal, "," if decimal == "." else "."):
        fits = unread & matching(digits, _WRITTEN_WITH[mark])
        if fits.any():
            bare = pc.replace_substring_regex(digits.filter(fits), rf"[^\deE+{mark}-]", "")
            values[fits] = pc.replace_substring(bare, ",", ".").cast(pa.float64()).to_numpy()
            unread &= ~fits
    return values


def _evident_mark(texts: pa.Array) -> str | None:
    marked = texts[:_PROBE].filter(matching(texts[:_PROBE], r"\d[.,]\d"))
    if len(marked) == 0:
        return None
    digits = _undress(marked)["digits"]
    point, comma = (matching(digits, _WRITTEN_WITH[mark]) for mark in ".,")
    points, commas = (point & ~comma).sum(), (comma & ~point).sum()
    return None if points == commas else "." if points > commas else ","
