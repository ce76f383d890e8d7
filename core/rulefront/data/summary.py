"""What a table holds, and what in it would mislead training."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rulefront.data.labels import as_text
from rulefront.data.schema import ColumnKind
from rulefront.data.table import Table, identifies
from rulefront.errors import listing

_GIVEAWAY_SCORE = 0.98
_FEWEST_ROWS_JUDGED = 10
_MOST_ROWS_PER_CLASS = 5_000


@dataclass(frozen=True)
class ColumnSummary:
    """Numbers have a mean and a range, dates a range in ISO form, and categories their sorted values."""

    name: str
    kind: ColumnKind
    missing: int
    mean: float | None = None
    minimum: float | str | None = None
    maximum: float | str | None = None
    values: tuple[str, ...] | None = None

    def to_data(self) -> dict[str, Any]:
        data: dict[str, Any] = {"name": self.name, "kind": self.kind, "missing": self.missing}
        if self.kind == "numeric":
            data["mean"] = self.mean
        if self.kind in ("numeric", "date"):
            data |= {"min": self.minimum, "max": self.maximum}
        if self.values is not None:
            data["values"] = list(self.values)
        return data


@dataclass(frozen=True)
class TableSummary:
    rows: int
    classes: dict[str, int]
    notices: tuple[str, ...]
    columns: tuple[ColumnSummary, ...]
    warnings: tuple[str, ...]

    def to_data(self) -> dict[str, Any]:
        return {
            "rows": self.rows,
            "classes": dict(self.classes),
            "notices": list(self.notices),
            "warnings": list(self.warnings),
            "columns": [column.to_data() for column in self.columns],
        }


def summarize(table: Table) -> TableSummary:
    classes = dict(sorted((as_text(label), int(count)) for label, count in table.y.value_counts().items() if count))
    columns = tuple(_summarize_column(name, table.kinds[name], values) for name, values in table.frame.items())
    features = [column for column in columns if table.schema.roles[column.name] == "feature"]
    return TableSummary(len(table.frame), classes, table.notices, columns, tuple(_warnings(table, features)))


def _summarize_column(name: str, kind: ColumnKind, values: pd.Series) -> ColumnSummary:
    missing = int(values.isna().sum())
    if kind == "categorical":
        return ColumnSummary(name, kind, missing, values=tuple(sorted(map(as_text, values.dropna().unique().tolist()))))
    if kind == "numeric" and missing < len(values):
        return ColumnSummary(name, kind, missing, float(values.mean()), float(values.min()), float(values.max()))
    if kind == "date" and missing < len(values):
        first, last = (moment.isoformat().removesuffix("T00:00:00") for moment in (values.min(), values.max()))
        return ColumnSummary(name, kind, missing, minimum=first, maximum=last)
    return ColumnSummary(name, kind, missing)


def _warnings(table: Table, features: list[ColumnSummary]) -> list[str]:
    rows = len(table.frame)
    warnings = [
        f'"{name}" alone predicts "{table.target}" almost perfectly. '
        "If it is not known before the outcome is, leave it out."
        for name in _giveaways(table)
    ]
    empty = [column.name for column in features if column.missing == rows]
    # One value and some gaps is not constant: being missing may tell the class.
    constant = [
        column.name
        for column in features
        if column.missing == 0
        and (column.minimum == column.maximum if column.values is None else len(column.values) == 1)
    ]
    unique = [column.name for column in features if identifies(len(column.values or ()), rows)]
    for fault, names in (
        ("No rule can use a column that has no values", empty),
        ("No rule can use a constant column", constant),
        ("A column with another value in nearly every row is probably an identifier", unique),
    ):
        if names:
            warnings.append(f"{fault}: {listing(names)}.")
    return warnings


def _giveaways(table: Table) -> list[str]:
    """Columns in which a row's neighbour by value nearly always has its class.

    No row vouches for itself, so a column does not score by being unique.
    """
    classes = table.y.factorize()[0]
    # The shuffle keeps a file that is sorted by class from putting like rows together.
    rows = np.random.default_rng(0).permutation(len(classes))
    rows = rows[pd.Series(classes[rows]).groupby(classes[rows]).cumcount().to_numpy() < _MOST_ROWS_PER_CLASS]
    rows = np.random.default_rng(1).permutation(rows[np.bincount(classes)[classes[rows]] > 2])
    y = np.unique(classes[rows], return_inverse=True)[1]
    if len(rows) < _FEWEST_ROWS_JUDGED or y.max() == 0:
        return []
    return [name for name, values in table.X.iloc[rows].items() if _neighbour_score(values, y) >= _GIVEAWAY_SCORE]


def _neighbour_score(values: pd.Series, y: np.ndarray) -> float:
    """The balanced accuracy of predicting each row by the one before it in the column's order."""
    numeric = values.dtype.kind == "f"
    keys = values.to_numpy() if numeric else values.factorize()[0]
    order = np.argsort(keys, kind="stable")
    keys, y = keys[order], y[order]
    agrees = y[1:] == y[:-1]
    if numeric:
        # Even a perfect threshold leaves each class one row that follows another class.
        return float(np.mean(np.bincount(y[1:], agrees, y.max() + 1) / (np.bincount(y) - 1)))
    # The first row of a category has only the row after it to go by.
    same = keys[1:] == keys[:-1]
    hits = np.where(np.r_[False, same], np.r_[False, agrees], np.r_[same & agrees, False])
    return float(np.mean(np.bincount(y, hits) / np.bincount(y)))
