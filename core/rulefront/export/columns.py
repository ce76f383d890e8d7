"""How the cells of each column that a set tests are read, in terms that every format can spell."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from rulefront.data.labels import BOOLEANS
from rulefront.data.spellings import fold, without_zero_decimals
from rulefront.export.contents import column_uses, numbers_among
from rulefront.reading.cells import GAPS
from rulefront.rules.ruleset import RuleSet

_GAPS_AMONG_CODES = ("na", "na.", "n/a", "n/a.", "n.a", "n.a.", "nan", "null", "nil", "-", "--", "---", "–", "—", ".")


@dataclass(frozen=True)
class ColumnReading:
    """`tested` are the categories that the rules name. `merged` gives the category of other spellings."""

    numeric: bool
    tested: frozenset[str] = frozenset()
    known: frozenset[str] = frozenset()
    merged: Mapping[str, str] = field(default_factory=dict)
    decimal: str = "."
    units: tuple[str, ...] = ()

    @cached_property
    def may_be_numeric(self) -> bool:
        """Whether a database or a frame may hold these categories as numbers."""
        return not self.known or bool(numbers_among(self.known)) or any(v.lower() in BOOLEANS for v in self.known)

    @cached_property
    def by_key(self) -> dict[str, str]:
        """The tested categories that resemble no other, by what all their spellings share."""
        alike = defaultdict(list)
        for value in self.known:
            alike[_key(value)].append(value)
        return {key: found[0] for key, found in alike.items() if len(found) == 1 and found[0] in self.tested}

    @cached_property
    def gaps(self) -> list[str]:
        return [gap for gap in GAPS if gap not in self.known]

    @cached_property
    def gaps_in_any_case(self) -> list[str]:
        """Marks that stand for a missing value among codes, though they could be categories among words."""
        codes = self.known and all(numbers_among([value]) for value in self.known)
        return list(_GAPS_AMONG_CODES) if codes else []


def column_readings(ruleset: RuleSet) -> dict[str, ColumnReading]:
    return {
        column: ColumnReading(use.compared, frozenset(use.values), frozenset(use.values))
        for column, use in column_uses(ruleset).items()
    }


def _key(text: str) -> str:
    bare = re.sub(r"^0+(?=\d+$)", "", without_zero_decimals(fold(text)).replace(" ", ""))
    return re.sub(r"^(-?\d+),(\d\d?)$", r"\1.\2", bare)
