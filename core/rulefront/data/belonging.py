"""Which of a table's rows belong together, so that rules must never learn on one and be checked on another."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from rulefront.data.copies import copies, stand_in_for_key
from rulefront.data.table import Table
from rulefront.data.wording import counted


@dataclass(frozen=True, eq=False)
class Belonging:
    """`groups` has a number from 0 for each row, or is None if every row stands alone. `reasons` are sentences."""

    groups: np.ndarray | None = None
    reasons: tuple[str, ...] = ()


def belonging(table: Table, *, by_key_alone: bool = False) -> Belonging:
    """The rows that share the table's group column, and those that are copies or near copies of each other."""
    key, found = table.schema.only("group"), Belonging()
    if key is not None:
        values = table.frame[key]
        found = Belonging(
            _numbered(values), (f'Rows with the same "{key}" stay together ({values.nunique():,} groups).',)
        )
    if by_key_alone or table.schema.independent:
        return found
    if key is None and (stand_in := stand_in_for_key(table.X)) is not None:
        reason = (
            f'Rows with the same "{stand_in}" agree in other columns too, as if of one case, so they stay together.'
        )
        found = Belonging(_numbered(table.frame[stand_in]), (reason,))
    if (same := copies(table.X, table.y)) is None:
        return found
    reason = f"Copies of a row stay together ({counted(len(same) - int(same.max()) - 1, 'repeat')})."
    if found.groups is None:
        return Belonging(same, (reason,))
    groups = _joined(found.groups, same)
    # Chance copies can chain most groups into one.
    useful = groups.max() < found.groups.max() and np.bincount(groups).max() < len(groups) / 10
    return Belonging(groups, (*found.reasons, reason)) if useful else found


def _numbered(values: pd.Series) -> np.ndarray:
    """A row without a value is a group of its own."""
    codes = values.factorize()[0]
    return np.where(codes < 0, codes.max() + np.cumsum(codes < 0), codes)


def _joined(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    offset, size = first.max() + 1, first.max() + second.max() + 2
    links = coo_array((np.ones(len(first), dtype=bool), (first, offset + second)), shape=(size, size))
    return connected_components(links, directed=False)[1][first]
