"""What is known of the columns that rules were learned on, to read another file's columns alike."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pyarrow as pa

from rulefront.data.labels import as_text
from rulefront.data.notation import OTHER_UNIT, Notation, times_apart, typical_size
from rulefront.data.spellings import known_spellings, without_zero_decimals
from rulefront.data.table import Table
from rulefront.errors import InputError, listing
from rulefront.reading.cells import GAPS, GAPS_AMONG_NUMBERS, among, matching, tidy

_FEW_ROWS = 5


@dataclass(frozen=True)
class Profile:
    """A column's categories, or the typical size of its numbers. Where that is unknown, `thresholds` hint at it."""

    kind: Literal["numeric", "categorical"]
    values: frozenset[str] = frozenset()
    size: float = 0.0
    thresholds: tuple[float, ...] = ()
    notation: Notation = field(default_factory=Notation)

    @staticmethod
    def of_numbers(numbers: np.ndarray, notation: Notation) -> "Profile":
        if notation.decimal is None and (numbers > np.floor(numbers)).any():
            notation = replace(notation, decimal=".")
        # Rounded, so that it is no one row's value.
        return Profile("numeric", size=float(f"{typical_size(numbers):.2g}"), notation=notation)

    @staticmethod
    def of_categories(values: Iterable[str], notation: Notation) -> "Profile":
        known = frozenset(values)
        spellings = {
            text: value for text, value in sorted(notation.spellings.items()) if value is None or value in known
        }
        if known <= {"True", "False"}:
            spellings |= {digit: value for digit, value in (("1", "True"), ("0", "False")) if value in known}
        return Profile("categorical", known, notation=Notation(spellings=spellings))

    def joined(self, other: "Profile") -> "Profile":
        """Two models' views of one column. If either takes it as numbers, it is numbers."""
        first = other if other.kind == "numeric" != self.kind else self
        size, thresholds = self.size or other.size, self.thresholds + other.thresholds
        return replace(first, values=self.values | other.values, size=size, thresholds=thresholds)

    @property
    def expected_size(self) -> float:
        return self.size or typical_size(np.array(self.thresholds))

    def spelled(self, texts: Sequence[str]) -> list[str | None]:
        """The category that each text stands for, or None for a gap. No text depends on another.

        >>> Profile("categorical", frozenset({"rent", "7"})).spelled([" Rent ", "7.0", "", "own"])
        ['rent', '7', None, 'own']
        """
        listed = {**self.notation.spellings, **{value: value for value in self.values}}
        others = [text for text in texts if text not in listed]
        if others:
            listed |= zip(others, self._resembled(others, listed), strict=True)
        return [listed[text] for text in texts]

    def _resembled(self, texts: list[str], listed: dict[str, str | None]) -> list[str | None]:
        tidied = tidy(_array(texts))
        gaps = among(tidied, *GAPS)
        if codes := bool(self.values) and matching(_array(self.values), r"^-?[\d.,]+$").all():
            gaps |= matching(tidied, GAPS_AMONG_NUMBERS)
        bare = [without_zero_decimals(text) if codes and text not in listed else text for text in tidied.to_pylist()]
        known = {**known_spellings(bare, self.values), **listed}
        return [known.get(text, None if gap else text) for text, gap in zip(bare, gaps, strict=True)]

    def unit_notices(self, name: str, numbers: np.ndarray) -> list[str]:
        """A notice if these numbers seem to be in another unit."""
        size, expected = typical_size(numbers), self.expected_size
        if times_apart(size, expected) < OTHER_UNIT:
            return []
        if self.size:
            telling = np.count_nonzero(np.nan_to_num(numbers)) >= _FEW_ROWS
            before = f"were around {expected:,.10g} in training"
        else:
            # A threshold may lie far out in a tail, so it tells only if every number is on one side.
            telling = np.nanmax(numbers) < min(self.thresholds) or np.nanmin(numbers) > max(self.thresholds)
            before = f"the rules test it around {expected:,.4g}"
        advice = "Check their unit and decimal mark: a spreadsheet stores 12% as 0.12."
        return [f'The numbers in "{name}" are around {size:,.4g}, but {before}. {advice}'] if telling else []


def known_titles(titles: Collection[str], names: Collection[str]) -> list[str]:
    """The titles, with those that resemble a name that is lacking spelled as it is."""
    renamed = known_spellings([title for title in titles if title not in names], set(names) - set(titles))
    for name, count in Counter(renamed.values()).items():
        if count > 1:
            raise InputError(
                f'The column "{name}" could be any of {listing(t for t in renamed if renamed[t] == name)}.'
            )
    return [renamed.get(title, title) for title in titles]


def profiles_of(table: Table) -> dict[str, Profile]:
    """For each feature and the target."""
    profiles = {}
    for name in table.schema.named("feature", "target"):
        values, notation = table.frame[name], table.notations.get(name, Notation())
        if table.kinds[name] == "numeric":
            profiles[name] = Profile.of_numbers(values.to_numpy(dtype=float), notation)
        else:
            profiles[name] = Profile.of_categories(map(as_text, values.dropna().unique()), notation)
    return profiles


def _array(texts: Iterable[str]) -> pa.Array:
    # A frame's text may hold half a surrogate pair, which Arrow cannot.
    return pa.array([text.encode(errors="replace") for text in texts], pa.large_string())
