"""Numbers as people write them: 1,234.5 or 1.234,5, with currency signs, per cent signs and units."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rulefront.reading.cells import Cells, among, matching
from rulefront.reading.numerals import GridColumn, Numerals

_EXPONENT = r"([eE][-+]?\d+)?"
_PLAIN = rf"^[-+]?((\d+\.?\d*|\.\d+){_EXPONENT}|(?i:inf|infinity))$"
_CURRENCY = (
    r"[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|CAD|AUD|JPY|INR|SEK|NOK|DKK|PLN|CZK|HUF|CNY|BRL|MXN|NZD|ZAR|Rs\.?|kr\.?|Fr\."
)
_DRESSED = (
    rf"^'?(?:[<>]=? *|[≤≥] *)?(?P<open>\(?)(?P<sign>[-+]?) *(?P<before>{_CURRENCY}|) *(?P<inner>[-(]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?(?:[eE][-+]?\d+)?)(?:[.,]-|\+)?(?P<last>[-)]?)"
    r" *(?P<after>[%‰]|\p{Sc}|zł|Kč|[°µμ]?[A-Za-z]{1,8}(?:/[A-Za-z]+)?[23]?|°|)(?P<close>\)?)'?$"
)
_WRITTEN_WITH = {
    # Groups of two digits are Indian: 1,23,456.
    ".": rf"^(\d*|[1-9]\d{{0,2}}(([,' ]\d{{3}})+|(,\d\d)+,\d{{3}}))(\.\d+)?{_EXPONENT}$",
    ",": rf"^(\d*|[1-9]\d{{0,2}}([.' ]\d{{3}})+)(,\d+)?{_EXPONENT}$",
}
_GROUPED_BY_POINT = r"^[-+]?[1-9]\d{0,2}\.\d{3}$"
_EITHER_WAY = r"^\D*[1-9]\d{0,2}[.,]\d{3}\D*$"
_STORED_MARKS: dict[str | None, str] = {"numbers": ".", "some with points": ".", "some with commas": ","}
# Excel's accounting format shows 0 as a currency sign and a dash.
_ACCOUNTING_ZERO = r"^(\p{Sc} *-+|-+ *\p{Sc})$"
BOUND = r"^[<>≤≥]|\d\+"
_PROBE = 2000


@dataclass(frozen=True, eq=False)
class Numbers:
    """For each distinct text its value, or NaN; the mark used; the units met; and a text that reads two ways.

    `bare` is a number without the per cent sign or word that others have. `mixed` reads two ways in a column
    that has both decimal marks. `figures` also has the numbers before words that too few cells have, and
    `places_by_unit` says which texts have each unit, those words included. `bounds` marks <12 and 90+.
    """

    values: np.ndarray
    decimal: str
    figures: np.ndarray
    places_by_unit: Mapping[str, np.ndarray]
    bounds: np.ndarray
    units: tuple[str, ...] = ()
    ambiguous: str | None = None
    bare: str | None = None
    mixed: str | None = None


def evident_decimal_mark(columns: Iterable[GridColumn]) -> str | None:
    """The mark that more columns can only be read with."""
    marks = [_mark_of(column) for column in columns if column.stored is None]
    points, commas = marks.count("."), marks.count(",")
    return None if points == commas else "." if points > commas else ","


def _mark_of(column: GridColumn) -> str | None:
    return column.plain.mark if isinstance(column, Numerals) and column.plain else evident_mark(column.cells.texts)


def parse_numbers(cells: Cells, decimal: str, *, insist: bool = False) -> Numbers:
    """`decimal` settles texts like 1.234 where the column's other texts do not, or everywhere with `insist`."""
    texts = cells.texts
    evident = _STORED_MARKS.get(cells.stored) or (decimal if insist else evident_mark(texts))
    decimal = evident or decimal
    pointed = pc.replace_substring(texts, ",", ".") if decimal == "," else texts
    plain = _plain(pointed)
    if decimal == ",":
        plain &= ~matching(texts, _GROUPED_BY_POINT)
    values = np.full(len(texts), np.nan)
    values[plain] = pointed.filter(plain).cast(pa.float64()).to_numpy()

    with_digits = matching(texts, r"[0-9\x{ff10}-\x{ff19}]", ~plain)
    others = np.flatnonzero(with_digits)
    if len(others) > _PROBE:
        # Keys and times have digits too. Seeing that a text does not fit is far quicker than taking it apart.
        others = others[matching(_normalized(texts.filter(with_digits)), _DRESSED)]
    units: tuple[str, ...] = ()
    suffixed = np.zeros(len(texts), dtype=bool)
    figures, places_by_unit = values, {}
    if len(others):
        parts = _undress(texts.take(others))
        values[others] = _signs(parts) * _magnitudes(parts["digits"], decimal)
        # Grades such as 2- and 2+, and codes such as (1) and (2), are no amounts.
        if matching(texts, r"\d\+$", with_digits).any() or not matching(texts[:_PROBE], r"\d\D?\d").any():
            values[others[matching(texts.take(others), r"\d-$|^\(\d\)$")]] = np.nan
        figures, read = values.copy(), ~np.isnan(values[others])
        found = pc.binary_join_element_wise(parts["before"], parts["after"], pa.scalar("", texts.type))
        groups = pd.Series(others[read]).groupby(found.filter(read).to_pandas(), sort=False)
        places_by_unit = {str(unit): places.to_numpy() for unit, places in groups if unit}
        # A word after a few of the numbers, as in 950 and 1.2k, changes their meaning.
        worded = others[matching(parts["after"], "[A-Za-z]") & ~np.isnan(values[others])]
        if 2 * len(worded) <= np.count_nonzero(~np.isnan(values)):
            values[worded] = np.nan
        suffixed[others] = matching(parts["after"], "[%‰A-Za-z]") & ~np.isnan(values[others])
        units = tuple(filter(None, found.filter(~np.isnan(values[others])).unique().to_pylist()))
    unsure = None if evident else _first(texts, matching(texts, _EITHER_WAY, ~np.isnan(values)))
    zeros = matching(texts, _ACCOUNTING_ZERO, ~plain)
    values[zeros] = figures[zeros] = 0
    bare = _first(texts, ~suffixed & (np.abs(values) > 0)) if suffixed.any() else None
    # Only the other mark explains these, so the column has both.
    contrary = rf"\d[{',' if decimal == '.' else '.'}](\d\d?|\d{{4,}})\D*$"
    both = matching(texts, contrary, ~np.isnan(values) & (~plain | (decimal == ","))).any()
    mixed = _first(texts, matching(texts, _EITHER_WAY, ~np.isnan(values))) if both else None
    return Numbers(values, decimal, figures, places_by_unit, matching(texts, BOUND, ~plain), units, unsure, bare, mixed)


def are_whole(values: np.ndarray) -> bool:
    """The first values settle it for most columns that are not."""
    return not any((part > np.floor(part)).any() for part in (values[:_PROBE], values[_PROBE:]))


def is_currency(text: str) -> bool:
    return bool(matching(pa.array([text]), f"^({_CURRENCY}|zł|Kč)$")[0])


def _plain(texts: pa.Array) -> np.ndarray:
    """Most columns hold nothing else, which a cast shows sooner than the pattern does."""
    filled = ~among(texts, "")
    # A cast that fails is slow, so the first texts are tried alone.
    with suppress(pa.ArrowInvalid):
        texts[:_PROBE].filter(filled[:_PROBE]).cast(pa.float64())
        filled[filled] = ~np.isnan(texts.filter(filled).cast(pa.float64()).to_numpy())
        return filled
    return matching(texts, _PLAIN)


def _first(texts: pa.Array, marked: np.ndarray) -> str | None:
    return texts[int(marked.argmax())].as_py() if marked.any() else None


def _normalized(texts: pa.Array) -> pa.Array:
    """NFKC turns full-width digits and no-break spaces into plain ones."""
    if pc.all(pc.string_is_ascii(texts), min_count=0).as_py():
        return texts
    texts = pc.replace_substring_regex(pc.utf8_normalize(texts, "NFKC"), r"[\x{2212}–]", "-")
    return pc.replace_substring(texts, "’", "'")


def _undress(texts: pa.Array) -> dict[str, pa.Array]:
    """The parts of each text, all empty where it is no number."""
    parts = pc.extract_regex(_normalized(texts), _DRESSED)
    return {field.name: part.fill_null("") for field, part in zip(parts.type, parts.flatten(), strict=True)}


def _signs(parts: dict[str, pa.Array]) -> np.ndarray:
    """Accountants put a negative amount in brackets, and their systems put the minus last."""
    opened = among(parts["open"], "(") | among(parts["inner"], "(")
    closed = among(parts["last"], ")") | among(parts["close"], ")")
    negative = opened | among(parts["sign"], "-") | among(parts["inner"], "-") | among(parts["last"], "-")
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


def evident_mark(texts: pa.Array) -> str | None:
    marked = texts[:_PROBE].filter(matching(texts[:_PROBE], r"\d[.,]\d"))
    if len(marked) == 0:
        return None
    simple = matching(marked, r"^-?\d+[.,]\d+$").all()
    digits = pc.utf8_ltrim(marked, "-") if simple else _undress(marked)["digits"]
    point, comma = (matching(digits, _WRITTEN_WITH[mark]) for mark in ".,")
    points, commas = (point & ~comma).sum(), (comma & ~point).sum()
    return None if points == commas else "." if points > commas else ","
