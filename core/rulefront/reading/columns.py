"""A column of text becomes numbers, categories, identifiers or dates."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from rulefront.data.notation import Notation, times_apart, typical_size
from rulefront.data.schema import ColumnKind
from rulefront.data.spellings import case_may_matter, commonest_spellings, without_zero_decimals
from rulefront.data.table import categories, identifies
from rulefront.data.wording import counted
from rulefront.errors import InputError, listing
from rulefront.reading.amounts import in_known_unit
from rulefront.reading.cells import GAPS_AMONG_NUMBERS, Cells, among, matching
from rulefront.reading.dates import (
    Dates,
    are_recent,
    dates_from_numbers,
    look_like_dates,
    may_be_recent_days,
    parse_dates,
)
from rulefront.reading.numbers import BOUND, Numbers, are_whole, parse_numbers
from rulefront.reading.numerals import GridColumn, Numerals, PlainNumbers
from rulefront.reading.profiles import Profile

_CODE_NAME = re.compile(
    r"(?i)zip|post(?!age|ed)|plz|code|phone|mobile|fips|branch|account$|acct$"
    r"|(^|[\W_])(cp|cap|tel|ssn|ref|sku|ean|isbn|icd\d*|pin|num|county|store|customer|patient)$"
)
_AMOUNT_NAME = re.compile(
    r"(?i)age|amt|balance|income|salary|price|score|weight|height|count|duration|time|spend|revenue|debt|total|qty"
    r"|quantity|dose|(amount|deposit|cost|limit|payment|fee|year|month|week|day|hour)s?"
)
_DRESSED_DIGITS = r"\d[,' \x{a0}\x{202f}]\d|^\(|\d-$|\x{2212}|" + BOUND
_IDENTIFIER_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|guid)$|^id[\W_]|^unnamed: 0$)|[a-z](Id|ID)$")
_COUNTER_NAME = re.compile(r"(?i)(^|[\W_])(no|nr|number|key)\.?$|^(#|index|row|case|record|obs)$")
_DATE_NAME = re.compile(
    r"(?i:(^|[\W_])(dates?|datetime|timestamp|dob|dt|fecha|born|birthday)($|[\W_\d])|(birth|start|end|due)date|datum)"
    r"|[a-z]Date"
)
# These name amounts too: "revenue closed", "paid to date".
_EVENT_NAME = re.compile(
    r"(?i)(^|[\W_])(opened|closed|created|updated|modified|joined)($|[\W_\d])|_(at|on)$|to[\W_]?date"
)
# Fewer distinct values than this say too little: 1, 2, 3 and "more" is a category.
_MANY = 10
_MOST_CODES = 200


@dataclass(frozen=True, eq=False)
class Typed:
    values: pd.Series
    notices: tuple[str, ...] = ()
    notation: Notation = field(default_factory=Notation)


@dataclass(frozen=True, eq=False)
class FileColumn:
    """`decimal` is the file's decimal mark; `decimal_basis` says how sure that is. `month_first` is for its dates."""

    name: str
    source: GridColumn
    unnamed: bool
    decimal: str
    decimal_basis: Literal["given", "evident", "guessed"]
    month_first: bool | None = None

    @property
    def cells(self) -> Cells:
        return self.source.cells

    @cached_property
    def kind(self) -> ColumnKind:
        """The kind that the column looks like."""
        if self._plain:
            return "identifier" if self._is_serial_number() else "numeric"
        if self.cells.role == "weight":
            return "numeric"
        if self._is_labelled:
            return "categorical"
        if self._is_date():
            return "date"
        if self.is_numeric:
            return "identifier" if self._is_serial_number() else "numeric"
        counts = self.cells.counts[~self.cells.gaps]
        return "identifier" if identifies(len(counts), counts.sum()) else "categorical"

    @cached_property
    def is_numeric(self) -> bool:
        if self._plain:
            return True
        if self.cells.stored in ("text", "numbers"):
            return self.cells.stored == "numbers" and not self._is_labelled
        readable = ~np.isnan(self._numbers.values)
        many = (readable & ~self._bounds).sum() > _MANY
        if not readable.any():
            return not self._present.any()
        units = self._numbers.units
        if (self._bounds.any() and not many) or self._are_codes():
            return False
        if len(units) > 1 or (units and units[0].isalpha() and not many):
            return False
        strays = int((self._present & ~readable).sum())
        return strays == 0 or bool(many and (strays <= 2 or self._share(readable) >= 0.9))

    def typed(self, kind: ColumnKind) -> Typed:
        """The column as this kind. Numbers and dates are refused unless most of the cells are such."""
        if kind == "ignored":
            return Typed(self.typed(self.kind).values)
        if kind == "categorical":
            return self._as_categories()
        if self._plain and kind == "numeric":
            notation = Notation(self._plain.mark, dressed=self._plain.mark == ",")
            return Typed(pd.Series(self._plain.values, copy=False), notation=notation)
        if self._plain and kind == "identifier" and isinstance(self.source, Numerals):
            return Typed(self.source.texts().mask(np.isnan(self._plain.values)))
        if kind == "identifier":
            texts = self.cells.texts.take(self.cells.codes).to_pandas().mask(self._gaps[self.cells.codes])
            return Typed(texts, () if self.is_numeric else tuple(self._on_numbers_among_text("an identifier")))
        readable = ~np.isnan(self._numbers.values if kind == "numeric" else self._dates.values)
        if self._present.any() and kind != self.kind and self._share(readable) <= 0.5:
            wanted = "numeric" if kind == "numeric" else "a date"
            raise InputError(f'"{self.name}" cannot be {wanted}: it holds text such as {self._strays(readable)}.')
        if kind == "date":
            return self._as_dates()
        typed = self.as_numbers()
        if self._present.sum() > _MANY and may_be_recent_days(self._numbers.values):
            doubt = f'"{self.name}" was read as numbers, though they could be dates as a spreadsheet counts them.'
            return replace(typed, notices=(*typed.notices, doubt))
        return typed

    def like(self, known: Profile, lenient: bool = False) -> Typed:
        """The column as a model's training rows had it. If `lenient`, a unit that is refused leaves it empty."""
        try:
            return self._as_numbers_like(known) if known.kind == "numeric" else self._as_categories_like(known)
        except InputError as error:
            if not lenient:
                raise
            return Typed(pd.Series(np.full(len(self.source), np.nan)), (f"{error} It counts as missing.",))

    def as_written(self) -> pd.Series:
        texts = self.cells.written.texts.take(self.cells.written.codes).to_pandas()
        return texts.map(self.cells.labels).fillna(texts).astype(texts.dtype) if self._is_labelled else texts

    def as_numbers(self) -> Typed:
        numbers, notices = self._numbers, []
        if numbers.units:
            notices.append(f'"{self.name}" was read as numbers, without {listing(numbers.units)}.')
        if numbers.bare is not None:
            unit = "per cent sign" if "%" in numbers.units else listing(numbers.units)
            notices.append(f'In "{self.name}", "{numbers.bare}" has no {unit}, but was read as if it had one.')
        if self._is_padded:
            notices.append(f'"{self.name}" was read as numbers, despite leading zeros. Codes should be categorical.')
        if labelled := [f"{code} ({label})" for code, label in self._labels.items()]:
            notices.append(f'In "{self.name}", labelled values were read as numbers: {listing(labelled)}.')
        marked = matching(self.cells.texts, r"\d[.,]\d").any() and self.cells.stored != "numbers"
        strays = tuple(unit for unit in numbers.places_by_unit if unit not in numbers.units)
        notation = Notation(("," if numbers.decimal == "," else ".") if marked else None, numbers.units, strays)
        dressed = bool(matching(self.cells.texts, _DRESSED_DIGITS, ~np.isnan(numbers.values)).any())
        notation = replace(notation, dressed=dressed, bare=numbers.bare is not None)
        if self.cells.stored == "numbers":
            notation = replace(notation, missing=tuple(map(float, self.cells.missing)))
        return replace(self._with_values(numbers.values, notices), notation=notation)

    def _with_values(self, values: np.ndarray, notices: list[str]) -> Typed:
        """`values` has the number of each distinct text. Whatever is not finite is missing."""
        numbers, infinite = self._numbers, np.isinf(values)
        if infinite.any():
            cells = counted(int(self.cells.counts[infinite].sum()), "infinite value")
            notices = [f'"{self.name}" has {cells}, counted as missing.', *notices]
        mark = "point" if numbers.decimal == "." else "comma"
        if numbers.decimal != self.decimal and self.cells.stored is None:
            notices.append(f'Unlike the rest of the file, "{self.name}" was read with a decimal {mark}.')
        if doubtful := numbers.mixed or (self.decimal_basis == "guessed" and numbers.ambiguous):
            notices.append(f'"{doubtful}" in "{self.name}" can be read in two ways. A decimal {mark} was assumed.')
        if bounds := self.cells.texts.filter(self._bounds).unique()[:4].to_pylist():
            notices.append(f'In "{self.name}", limits were read as the number that they name: {listing(bounds, 3)}.')
        notices += self._on_strays(~np.isnan(values), "a number")
        return Typed(pd.Series(np.where(infinite, np.nan, values).take(self.cells.codes), copy=False), tuple(notices))

    def _as_numbers_like(self, known: Profile) -> Typed:
        column = self
        if self._numbers.ambiguous is not None and self.decimal_basis != "given":
            column = self._with_likelier_mark(known)
        typed = column._with_values(*in_known_unit(self.name, self.cells, column._numbers, known))
        values = typed.values.mask(typed.values.isin(known.notation.missing))
        return Typed(values, (*typed.notices, *known.unit_notices(self.name, values.to_numpy())))

    def _with_likelier_mark(self, known: Profile) -> "FileColumn":
        """For a column of nothing but texts like 1.234: where the file and training disagree, the size settles it."""
        learned = known.notation.decimal
        # Files are separated by commas whatever their decimal mark, so that alone says nothing against training's.
        if learned == self.decimal or (learned == "," and self.decimal_basis == "guessed"):
            return replace(self, decimal=learned, decimal_basis="evident")
        other = replace(self, decimal="," if self.decimal == "." else ".", decimal_basis="guessed")
        return min(self, other, key=lambda reading: reading._ratio_to(known.size))

    def _as_categories_like(self, known: Profile) -> Typed:
        written = self.cells.written.coded()
        texts = written.texts.to_pylist()
        # Another file may number the same labels otherwise. The codes count only if training knew nothing else.
        if (labels := self._labels) and not (known.values & {*labels} and known.values.isdisjoint(labels.values())):
            texts = [labels.get(without_zero_decimals(text), text) for text in texts]
        spelled = known.spelled(texts)
        changes = {
            text: value
            for text, value in zip(texts, spelled, strict=True)
            if value in known.values and value not in (text, text.strip()) and text not in known.notation.spellings
        }
        notices = (f'In "{self.name}", spellings were matched to the known ones: {_changes(changes)}.',)
        return Typed(categories(written.codes, spelled), notices if changes else ())

    def _as_categories(self) -> Typed:
        texts = self.cells.texts.to_pylist()
        present = self.cells.texts.filter(~self._gaps).to_pylist()
        notices = []
        if self.cells.labels:
            changes = dict(self.cells.labels)
        elif self.is_numeric:
            changes = {text: without_zero_decimals(text, self.decimal) for text in present}
        else:
            # A format that declares its categories has no typing slips.
            declared = self.cells.stored == "text"
            changes = {} if declared else commonest_spellings(present, self.cells.counts[~self._gaps].tolist())
            if changes and case_may_matter(present):
                alike = sorted({*changes, *changes.values()})
                notices.append(f'In "{self.name}", codes that differ in letter case were kept apart: {listing(alike)}.')
                changes = {}
            elif changes:
                notices.append(f'In "{self.name}", spellings were merged into the commonest: {_changes(changes)}.')
            notices += self._on_numbers_among_text("categories")
        kept = [None if gap else changes.get(text, text) for text, gap in zip(texts, self._gaps, strict=True)]
        written = self.cells.written
        tidied = np.arange(len(written.texts))
        if written is not self.cells:
            tidied[written.codes] = self.cells.codes
        pairs = zip(written.texts.to_pylist(), tidied.tolist(), strict=True)
        spellings = {text: kept[code] for text, code in pairs if text != kept[code]}
        # A later file may hold the codes, or the labels of missing ones.
        gaps = [text for code in self.cells.missing for text in (code, self.cells.labels.get(code, code))]
        spellings |= dict.fromkeys(gaps)
        codes = {*self._labels, *gaps} & {*spellings}
        spellings |= {f"{code}.0": spellings[code] for code in sorted(codes) if code.lstrip("-").isdigit()}
        return Typed(categories(self.cells.codes, kept), tuple(notices), Notation(spellings=spellings))

    def _as_dates(self) -> Typed:
        dates = self._dates
        notices = self._on_strays(~np.isnat(dates.values), "a date")
        if dates.ambiguous is not None:
            first = "month" if dates.month_first else "day"
            notices.append(f'"{dates.ambiguous}" in "{self.name}" can be read in two ways. The {first} was put first.')
        if dates.numbered is not None:
            text, day = self.cells.texts[dates.numbered].as_py(), dates.values[dates.numbered].astype("datetime64[D]")
            notices.append(f'In "{self.name}", numbers were read as dates: "{text}" as {day}.')
        return Typed(pd.Series(dates.values[self.cells.codes]), tuple(notices), Notation(month_first=dates.month_first))

    @cached_property
    def _plain(self) -> PlainNumbers | None:
        """The numbers, if nothing else could be made of them and they need no notice. Then no text is looked at."""
        if not isinstance(self.source, Numerals) or _DATE_NAME.search(self.name) or _EVENT_NAME.search(self.name):
            return None
        plain = self.source.plain
        if plain is None or plain.mark not in (None, self.decimal) or may_be_recent_days(plain.values):
            return None
        return None if are_whole(plain.values) and self.source.may_be_codes() else plain

    @cached_property
    def _numbers(self) -> Numbers:
        return parse_numbers(self.cells, self.decimal, insist=self.decimal_basis == "given")

    @cached_property
    def _dates(self) -> Dates:
        return dates_from_numbers(self._numbers.values, parse_dates(self.cells.texts, self.month_first))

    @cached_property
    def _written_dates(self) -> np.ndarray:
        return look_like_dates(self.cells.texts, np.isnan(self._numbers.values))

    @cached_property
    def _labels(self) -> dict[str, str]:
        """Those of the codes that occur."""
        if not (labels := self.cells.labels):
            return {}
        return {code: labels[code] for code in self.cells.texts.filter(among(self.cells.texts, *labels)).to_pylist()}

    @cached_property
    def _is_labelled(self) -> bool:
        """A quantity may have labels for a few values, such as its ends."""
        return bool(self.cells.labels) and 2 * len(self._labels) > int(np.count_nonzero(~self.cells.gaps))

    @cached_property
    def _bounds(self) -> np.ndarray:
        """The texts like <12 and 90+."""
        return self._numbers.bounds & ~np.isnan(self._numbers.values)

    @cached_property
    def _is_padded(self) -> bool:
        return are_whole(self._numbers.values) and bool(matching(self.cells.texts, r"^0\d+$").any())

    @cached_property
    def _present(self) -> np.ndarray:
        """The texts that would be values in a column of numbers or dates."""
        return ~(self.cells.gaps | matching(self.cells.texts, GAPS_AMONG_NUMBERS, np.isnan(self._numbers.values)))

    @cached_property
    def _gaps(self) -> np.ndarray:
        return ~self._present if self.is_numeric else self.cells.gaps

    def _share(self, texts: np.ndarray) -> float:
        """The share of the filled cells that hold one of these texts."""
        return self.cells.counts[texts & self._present].sum() / max(self.cells.counts[self._present].sum(), 1)

    def _ratio_to(self, typical: float) -> float:
        """How many times larger or smaller the numbers are."""
        return times_apart(typical_size(self._numbers.values[self.cells.codes]), typical)

    def _is_date(self) -> bool:
        """Numbers count as dates among written dates, or under a name that says so."""
        written = self._written_dates
        if written.sum() <= _MANY and self._share(written) < 0.1 and not self._is_named_as_date():
            return False
        readable = ~np.isnat(self._dates.values)
        strays = int((self._present & ~readable).sum())
        if self.is_numeric:
            return bool(readable.any()) and strays == 0
        mostly = self._share(readable | written) >= 0.9 and self._share(readable) > 0.5
        return bool(mostly or (readable.sum() > _MANY and strays <= 2))

    def _is_named_as_date(self) -> bool:
        if _EVENT_NAME.search(self.name):
            return are_recent(self._dates.values)
        return _DATE_NAME.search(self.name) is not None

    def _are_codes(self) -> bool:
        """More digits than a float holds mark a code. So do leading zeros, unless name or variety show an amount."""
        if are_whole(self._numbers.values) and matching(self.cells.texts, r"^\d{17,}$").any():
            return True
        named = any(pattern.search(self.name) for pattern in (_CODE_NAME, _IDENTIFIER_NAME, _COUNTER_NAME))
        varied = self._present.sum() > max(_MANY, min(len(self.cells.codes) / 2, _MOST_CODES))
        # The last word says what a column holds: a branch balance is an amount, and a balance code is none.
        return (
            self._is_padded and not any(self._amount_words[-1:]) and (named or not (varied or any(self._amount_words)))
        )

    @cached_property
    def _amount_words(self) -> list[bool]:
        words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", self.name))
        return [_AMOUNT_NAME.fullmatch(word) is not None for word in words]

    def _is_serial_number(self) -> bool:
        """Being unique and sorted is not enough, since incomes and years may be too."""
        values = self._plain.values if self._plain else self._numbers.values
        if not are_whole(values):
            return False
        if not self._plain:
            if self._distinct < 0.9 * self.cells.counts[np.isfinite(values)].sum():
                return False
            values = values[self.cells.codes]
        values, named = values[np.isfinite(values)], _IDENTIFIER_NAME.search(self.name)
        if len(values) < 3:
            return False
        if not (values[1:] > values[:-1]).all():
            return bool(named) and self._distinct >= 0.9 * len(values)
        if named:
            return True
        if len(values) < _MANY and self._distinct < _MANY:
            return False
        if _COUNTER_NAME.search(self.name):
            return True
        if any(self._amount_words) or (values[0] >= 1700 and values[-1] <= 2100):
            return False
        # Counting starts at 0 or 1, or at a number chosen to give all as many digits.
        starts_as_count = values[0] in (0, 1, 100, 101) or values[0] >= 1000
        return self.unnamed or bool(starts_as_count and (np.diff(values) == 1).all())

    @property
    def _distinct(self) -> int:
        """How many different texts are no gaps."""
        if self._plain and isinstance(self.source, Numerals):
            return len(self.source.entries.filter(~np.isnan(self._plain.values)).unique())
        return int(self._present.sum())

    def _strays(self, readable: np.ndarray) -> str:
        return listing(self.cells.texts.filter(self._present & ~readable).unique()[:4].to_pylist(), 3)

    def _on_strays(self, readable: np.ndarray, wanted: str) -> list[str]:
        cells = int(self.cells.counts[self._present & ~readable].sum())
        fault = f'"{self.name}" has {counted(cells, "cell")} without {wanted}'
        return [f"{fault}, counted as missing: {self._strays(readable)}."] if cells else []

    def _on_numbers_among_text(self, kind: str) -> list[str]:
        if self.cells.stored == "text":
            return []
        readable = ~np.isnan(self._numbers.values) & ~self._bounds
        if readable.sum() > _MANY and len(self._numbers.units) > 1:
            return [f'"{self.name}" was read as {kind}, since its units differ: {listing(self._numbers.units)}.']
        if 0.5 < self._share(readable) < 1:
            return [f'"{self.name}" was read as {kind}, since it also holds {self._strays(readable)}.']
        dates = look_like_dates(self.cells.texts, ~readable) if self._bounds.any() else self._written_dates
        if self.kind != "date" and self._share(dates) > 0.5:
            strays = self._strays(~np.isnat(self._dates.values))
            return [f'"{self.name}" was read as {kind}, since {strays} does not fit its other dates.']
        return []


def _changes(changes: Mapping[str, str | None]) -> str:
    shown = [f'"{text}" as "{spelling}"' for text, spelling in list(changes.items())[:5]]
    return ", ".join(shown) + (", ..." if len(changes) > 5 else "")
