"""What is known of the columns that rules were learned on, to read another file's columns alike."""

from dataclasses import dataclass

import numpy as np

from rulefront.data.labels import as_text
from rulefront.data.table import Table
from rulefront.reading.numbers import OTHER_UNIT, times_apart, typical_size

_FEW_ROWS = 5


@dataclass(frozen=True)
class Profile:
    """A column's categories, or the typical size of its numbers. Where that is unknown, `thresholds` hint at it."""

    values: frozenset[str] = frozenset()
    size: float = 0.0
    thresholds: tuple[float, ...] = ()

    def joined(self, other: "Profile") -> "Profile":
        return Profile(self.values | other.values, self.size or other.size, self.thresholds + other.thresholds)

    def unit_notices(self, name: str, numbers: np.ndarray) -> list[str]:
        """A notice if these numbers seem to be in another unit."""
        size, expected = typical_size(numbers), self.size or typical_size(np.array(self.thresholds))
        if times_apart(size, expected) < OTHER_UNIT:
            return []
        if self.size:
            telling = np.count_nonzero(np.nan_to_num(numbers)) >= _FEW_ROWS
            before = f"were around {expected:,.4g} in training"
        else:
            # A threshold may lie far out in a tail, so it tells only if every number is on one side.
            telling = np.nanmax(numbers) < min(self.thresholds) or np.nanmin(numbers) > max(self.thresholds)
            before = f"the rules test it around {expected:,.4g}"
        advice = "Check their unit and decimal mark: a spreadsheet stores 12% as 0.12."
        return [f'The numbers in "{name}" are around {size:,.4g}, but {before}. {advice}'] if telling else []


def profiles_of(table: Table) -> dict[str, Profile]:
    """For each feature and the target."""
    return {
        name: Profile(size=typical_size(table.frame[name].to_numpy(dtype=float)))
        if table.kinds[name] == "numeric"
        else Profile(frozenset(map(as_text, table.frame[name].dropna().unique())))
        for name in table.schema.named("feature", "target")
    }
