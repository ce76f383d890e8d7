"""Rows that are copies of each other, or nearly so. Rules checked on one and learned on another would seem right."""

import numpy as np
import pandas as pd

# A row that chance would repeat this often in the table repeats by nature.
_CHANCE_REPEATS = 0.02
# Fewer different rows than this are the cells of a table of categories, and too few to divide.
_FEWEST_DIFFERENT_ROWS = 30
_FEW_VALUES = 20
_SHARE_WITH_NEIGHBOURS, _SHARE_DISAGREEING = 1 / 3, 0.2

_ROWS_SEARCHED, _CELLS_SEARCHED = 30_000, 2_000_000
_FEWEST_PAIRS, _MOST_PAIRS = 30, 400
_FEWEST_OWNERS, _MOST_ROWS_PER_OWNER = 40, 40
_ALWAYS, _SELDOM = 0.98, 0.2


def row_hashes(X: pd.DataFrame) -> np.ndarray:
    """Equal for rows that are equal."""
    return pd.util.hash_pandas_object(X, index=False).to_numpy()


def copies(X: pd.DataFrame, y: pd.Series) -> np.ndarray | None:
    """For each row, a number that it shares with its copies. None if there are none, or rows repeat by nature."""
    pattern = pd.factorize(row_hashes(X))[0]
    if not _FEWEST_DIFFERENT_ROWS <= pattern.max() + 1 < len(X):
        return None
    _, first, counts = np.unique(pattern, return_index=True, return_counts=True)
    codes = [values.factorize(use_na_sentinel=False)[0] for _, values in X.iloc[first].items()]
    # The chance of each different row, were the columns independent.
    log_chance = sum(np.log(np.bincount(column)[column] / len(first)) for column in codes)
    chance, repeated = np.exp(log_chance), counts > 1
    of_categories = max(column.max() for column in codes) < _FEW_VALUES
    # Copies share their label, where different cases that look alike often do not.
    if of_categories and (y.groupby(pattern).nunique().to_numpy()[repeated] > 1).mean() > _SHARE_DISAGREEING:
        return None
    # Nature would have left single rows, unless it had filled most of the possible ones.
    if repeated.mean() > 0.5 and chance.sum() < 0.5:
        return pattern
    by_chance = len(first) * chance[repeated] >= _CHANCE_REPEATS
    return None if by_chance.mean() >= 0.5 or (of_categories and _are_crowded(codes, repeated)) else pattern


def _are_crowded(codes: list[np.ndarray], repeated: np.ndarray) -> bool:
    """Whether the repeated rows lie where rows crowd anyway, as they do with yes/no answers that go together.

    Many of them then have a neighbour that differs in one answer.
    """
    multipliers = np.random.default_rng(0).integers(1, 2**63, len(codes), dtype=np.uint64)
    terms = [column.astype(np.uint64) * multiplier for column, multiplier in zip(codes, multipliers, strict=True)]
    whole = sum(terms)
    has_neighbour = np.any([pd.Series(whole - term).duplicated(keep=False) for term in terms], axis=0)
    return bool(has_neighbour[repeated].mean() >= _SHARE_WITH_NEIGHBOURS)


def stand_in_for_key(X: pd.DataFrame) -> str | None:
    """A column that tells whose row it is, as an income does where each customer has several rows and no number."""
    ranks = ranked(X)
    for position, name in enumerate(X):
        if ranks[position].max() >= _FEWEST_OWNERS and fixes_another_column(ranks, position) and owns_few_rows(X[name]):
            return name
    return None


def owns_few_rows(values: pd.Series) -> bool:
    """Whether a column has many values with a few rows each, as one that tells cases apart does."""
    if values.dtype == "category" and len(values.dtype.categories) < _FEWEST_OWNERS:
        return False
    distinct = values.nunique()
    return distinct >= _FEWEST_OWNERS and 1.2 <= values.count() / distinct <= _MOST_ROWS_PER_OWNER


def ranked(frame: pd.DataFrame) -> np.ndarray:
    """Each cell of the first rows as its value's place in its column, or -1 if missing. Shape (columns, rows)."""
    first = frame.iloc[: min(_ROWS_SEARCHED, _CELLS_SEARCHED // frame.shape[1])]
    columns = [values.factorize(sort=values.dtype != object)[0] for _, values in first.items()]
    # Whole rows are compared, which is quick if each is small and lies in one piece.
    return np.array(columns, dtype=np.min_scalar_type(-len(first) - 1), order="F")


def fixes_another_column(ranks: np.ndarray, position: int, fewest_pairs: int = _FEWEST_PAIRS) -> bool:
    """Whether rows that agree in this column agree in another too, which is no rescaling of it and seldom agrees."""
    codes = ranks[position]
    order = np.argsort(codes, kind="stable")[np.count_nonzero(codes < 0) :]
    same = np.diff(codes[order]) == 0
    # One pair for each value, so that a common value such as 0 does not speak for all.
    starts = np.flatnonzero(np.diff(same.astype(int), prepend=0) == 1)
    if len(starts) < fewest_pairs:
        return False
    starts = starts[:: len(starts) // _MOST_PAIRS + 1]
    left, right = ranks.T[order[starts]], ranks.T[order[starts + 1]]
    for fixed in left.T[(left == right).sum(axis=0, dtype=np.int16) / len(starts) >= _ALWAYS]:
        steps, by_chance = np.diff(fixed), ((np.unique_counts(fixed).counts / len(fixed)) ** 2).sum()
        if by_chance <= _SELDOM and min((steps > 0).mean(), (steps < 0).mean()) >= _SELDOM:
            return True
    return False
