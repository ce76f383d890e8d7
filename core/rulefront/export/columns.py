"""How the cells of each column that a set tests are read, in terms that every format can spell.

An export sees one cell at a time. Where Rulefront's reader would weigh a whole column, it goes by the training rows.
"""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias
from unicodedata import normalize

from rulefront.data.labels import BOOLEANS
from rulefront.export.contents import numbers_among, tested_values
from rulefront.export.python_cells import likeness
from rulefront.reading.cells import GAPS
from rulefront.reading.numbers import is_currency
from rulefront.reading.profiles import Profile
from rulefront.rules.ruleset import RuleSet

BLANKS = " \t\n\r\xa0\u202f\u3000\u200b\u200e\u200f\ufeff"
_GAPS_AMONG_CODES = ("na", "na.", "n/a", "n/a.", "n.a", "n.a.", "nan", "null", "nil", "-", "--", "---", "–", "—", ".")
_SCALES = {"%": -2, "‰": -3, "k": 3, "K": 3, "M": 6, "m": 6, "mn": 6, "bn": 9, "B": 9}
_CURRENCIES = (("$", "USD", "US$"), ("€", "EUR"), ("£", "GBP"), ("¥", "JPY"), ("₹", "INR"))
_LARGEST_FRACTION = 1.5


@dataclass(frozen=True)
class Amounts:
    """A column of numbers."""

    profile: Profile

    @property
    def decimal(self) -> str:
        return self.profile.notation.decimal or "."

    @property
    def dressed(self) -> bool:
        """Whether the training file wrote them so that only a reader of text can take them."""
        return self.profile.notation.dressed or bool(self.profile.notation.units) or self.decimal == ","

    @cached_property
    def _learned(self) -> tuple[str, str]:
        """The unit in training, as a currency and what followed the digits."""
        unit = next(iter(self.profile.notation.units), "")
        cut = next((at for at in range(len(unit), 0, -1) if is_currency(unit[:at])), 0)
        return unit[:cut], unit[cut:]

    @cached_property
    def names(self) -> list[str]:
        """The currencies and words that may stand beside the digits without changing them, longest first."""
        currency, word = self._learned
        if currency:
            names = {currency, *(name for alike in _CURRENCIES if currency in alike for name in alike)}
        else:
            names = set() if self._is_word else {alike[0] for alike in _CURRENCIES}
        if self._is_word:
            stem = word[:2] + word[2:].removesuffix("s")
            names |= {case(form) for form in (stem, f"{stem}s") for case in (str, str.lower, str.upper, str.title)}
        return sorted(names - set(self.profile.notation.stray_units), key=lambda name: (-len(name), name))

    @cached_property
    def powers(self) -> dict[str, int]:
        """For each suffix that converts, such as k or %, the power of ten that brings it to the learned unit."""
        currency, suffix = self._learned
        learned, size = 0 if self._is_word else _SCALES.get(suffix, 0), self.profile.expected_size
        powers = {"": 0}
        for scale, power in _SCALES.items():
            stray = {scale, currency + scale} & set(self.profile.notation.stray_units)
            if stray or (scale == "m" and not currency) or power * learned < 0 or not (size or learned):
                continue
            # Bare numbers were fractions if they were small, and otherwise per cent already.
            powers[scale] = 0 if not learned and power < 0 and size > _LARGEST_FRACTION else power - learned
        return powers

    @property
    def has_currency(self) -> bool:
        return bool(self._learned[0])

    @property
    def has_name(self) -> bool:
        return self.has_currency or self._is_word

    @property
    def _is_word(self) -> bool:
        currency, suffix = self._learned
        return bool(suffix) and (suffix not in _SCALES or (suffix == "m" and not currency))


@dataclass(frozen=True)
class Categories:
    """A column of categories, of which the rules name the `tested` ones."""

    profile: Profile
    tested: frozenset[str]

    @cached_property
    def listed(self) -> dict[str, str | None]:
        """Texts whose category is settled, be it the text itself. None is a gap."""
        texts = sorted({*GAPS, *self.profile.notation.spellings, *self._rivals})
        found = dict(zip(texts, self.profile.spelled(texts), strict=True))
        return {text: value for text, value in found.items() if text in GAPS or value is None or value in self._rivals}

    @cached_property
    def _alike(self) -> dict[str, list[str]]:
        alike = defaultdict(list)
        for value in sorted(self.profile.values):
            alike[likeness(value)].append(value)
        return alike

    @cached_property
    def _rivals(self) -> set[str]:
        """The tested categories, and those that could be taken for one of them or for a gap."""
        keys = {*map(likeness, (*self.tested, *GAPS, *_GAPS_AMONG_CODES))}
        return {value for key, values in self._alike.items() if key in keys for value in values}

    @cached_property
    def by_likeness(self) -> dict[str, str]:
        """The categories that resemble no other, by what all their spellings share."""
        return {key: found[0] for key, found in self._alike.items() if len(found) == 1 and found[0] in self._rivals}

    @cached_property
    def exact(self) -> dict[str, str | None]:
        """Those of `listed` that a format must name, since it would not find them among the `lowered` forms."""
        forms = {value: lowered(value) for value in self.by_likeness.values()}
        squeezed = {text: "".join(text.strip(BLANKS).split(" ")).encode().lower().decode() for text in self.listed}
        return {text: value for text, value in self.listed.items() if squeezed[text] not in forms.get(value or "", ())}

    @cached_property
    def untidy(self) -> list[str]:
        """Texts that would stand for something else once their blanks were trimmed."""
        padded = [text for text in self.exact if text != text.strip(BLANKS)]
        trimmed = self.profile.spelled([text.strip(BLANKS) for text in padded])
        return [text for text, value in zip(padded, trimmed, strict=True) if value != self.exact[text]]

    @cached_property
    def gaps_in_any_case(self) -> list[str]:
        """Marks that stand for a missing value among codes, though they could be categories among words."""
        marks = self.profile.spelled(_GAPS_AMONG_CODES)
        return [mark for mark, value in zip(_GAPS_AMONG_CODES, marks, strict=True) if value is None and mark != "nan"]

    @cached_property
    def by_number(self) -> dict[float, str]:
        """The tested category that a stored number stands for. Booleans are often stored as 1 and 0."""
        values = sorted(self.tested, key=lambda value: (-len(value), value))
        booleans = {float(BOOLEANS[value.lower()]): value for value in values if value.lower() in BOOLEANS}
        spellings = self.profile.notation.spellings.items()
        labelled = {number: value for code, value in spellings if value in values for number in numbers_among([code])}
        return labelled | booleans | {number: value for value in values for number in numbers_among([value])}

    @property
    def may_be_numeric(self) -> bool:
        return bool(self.by_number) or not self.tested


Reading: TypeAlias = Amounts | Categories


def column_readings(ruleset: RuleSet) -> dict[str, Reading]:
    profiles = ruleset.profiles
    return {
        column: Amounts(profiles[column]) if values is None else Categories(profiles[column], values)
        for column, values in tested_values(ruleset).items()
    }


def working_name(position: int, column: str) -> str:
    """A name for what was read of a column, which is safe in any format.

    >>> working_name(2, "Net income ($)")
    'c2_net_income'
    """
    return f"c{position}_" + "_".join(re.findall("[a-z0-9]+", column.lower()))[:30]


def lowered(value: str) -> set[str]:
    """A category's usual spellings without spaces and in lower case, where that may know only the letters A to Z."""
    key = likeness(value)
    if re.fullmatch(r"-?[0-9]+", key):
        zeros = ("00", "000") if key == "0" else ()
        return {key, *zeros, *(f"{key}{mark}{zero}" for mark in ".," for zero in ("0", "00"))}
    if re.fullmatch(r"-?[0-9]+\.[0-9][0-9]?", key):
        return {key, key.replace(".", ",")}
    stems = {value, value.lower(), value.upper(), value.title(), value.capitalize(), key}
    stems = {normalize(form, "".join(stem.split())) for stem in stems for form in ("NFC", "NFD")}
    forms = {form for stem in stems for form in (stem.lower(), stem.encode().lower().decode())}
    return {form.removesuffix(".") + stop for form in forms for stop in ("", ".")} if key[-1:].isalpha() else forms
