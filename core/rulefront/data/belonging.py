"""Which of a table's rows belong together, so that rules must never learn on one and be checked on another."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from rulefront.data.copies import copies, stand_in_for_key
from rulefront.data.table import Table
from rulefront.data.wording import counted
from rulefront.errors import InputError


@dataclass(frozen=True, eq=False)
class Belonging:
    """`groups` has a number from 0 for each row, or is None if every row stands alone. The rest are sentences."""

    groups: np.ndarray | None = None
    reasons: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    def joined(self, groups: np.ndarray, reason: str, warnings: tuple[str, ...] = ()) -> "Belonging":
        """With these groups kept together too, unless that would chain most rows into one. Then with the warnings."""
        if self.groups is None:
            return Belonging(groups, (reason,), self.warnings)
        both = _joined(self.groups, groups)
        if both.max() == self.groups.max():
            return self
        if np.bincount(both).max() > max(len(both) / 10, np.bincount(self.groups).max()):
            return replace(self, warnings=(*self.warnings, *warnings))
        return Belonging(both, (*self.reasons, reason), self.warnings)


def belonging(table: Table, *, by_key_alone: bool = False) -> Belonging:
    """The rows that share a repeating key, and those that are copies or near copies of each other."""
    key, found = table.schema.only("group"), Belonging()
    if table.schema.independent:
        return found
    for name in () if key is None else (key, *table.schema.named("key")):
        values = table.frame[name]
        if name == key and not values.count():
            raise InputError(f'The group column "{name}" is empty.')
        if name == key or values.nunique() < values.count():
            reason = f'Rows with the same "{name}" stay together ({counted(values.nunique(), "group")}).'
            warning = f'Rows stay together by "{key}", so the same "{name}" is both learned from and checked on.'
            found = found.joined(_numbered(values), reason, (f"{warning} That may flatter the scores.",))
    if by_key_alone:
        return found
    if key is None and (name := stand_in_for_key(table.X) or ""):
        reason = f'Rows with the same "{name}" agree in other columns too, as if of one case, so they stay together.'
        found = found.joined(_numbered(table.frame[name]), reason)
    if (same := copies(table.X, table.y)) is not None:
        repeats = counted(len(same) - int(same.max()) - 1, "repeat")
        found = found.joined(same, f"Copies of a row stay together ({repeats}).")
    return found


def _numbered(values: pd.Series) -> np.ndarray:
    """A row without a value is a group of its own."""
    codes = values.factorize()[0]
    return np.where(codes < 0, codes.max() + np.cumsum(codes < 0), codes)


def _joined(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    offset, size = first.max() + 1, first.max() + second.max() + 2
    links = coo_array((np.ones(len(first), dtype=bool), (first, offset + second)), shape=(size, size))
    return connected_components(links, directed=False)[1][first]
