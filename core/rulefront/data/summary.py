"""What a table holds, and what in it would mislead training."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import pandas as pd

from rulefront.data.codes import declared_codes, suspected_codes, target_code_warnings
from rulefront.data.extremes import bands, extreme_warnings
from rulefront.data.features import Features
from rulefront.data.labels import as_text
from rulefront.data.leaks import AMOUNT_BANDS, amount_leak_warnings, leak_warnings, rows_to_judge
from rulefront.data.schema import ColumnKind, Role, Schema
from rulefront.data.strays import small_class_warnings
from rulefront.data.table import Table, identifies
from rulefront.data.task import CLASSIFICATION, Task
from rulefront.errors import listing

_FIRST_ROWS = 100


@dataclass(frozen=True)
class ColumnSummary:
    """Numbers have a mean and a range, dates a range in ISO form, and categories their sorted values.

    The declared `codes` count for neither mean nor range. `suspected_codes` has the rows of each that is not declared.
    """

    name: str
    kind: ColumnKind
    role: Role
    missing: int
    mean: float | None = None
    minimum: float | str | None = None
    maximum: float | str | None = None
    values: tuple[str, ...] | None = None
    codes: tuple[float, ...] = ()
    suspected_codes: dict[float, int] = field(default_factory=dict)

    def to_data(self) -> dict[str, Any]:
        data: dict[str, Any] = {"name": self.name, "kind": self.kind, "role": self.role, "missing": self.missing}
        if self.kind == "numeric":
            data["mean"] = self.mean
        if self.kind in ("numeric", "date"):
            data |= {"min": self.minimum, "max": self.maximum}
        if self.values is not None:
            data["values"] = list(self.values)
        listed = {"codes": list(self.codes), "suspected_codes": list(self.suspected_codes)}
        return data | {name: codes for name, codes in listed.items() if codes}


@dataclass(frozen=True)
class TableSummary:
    rows: int
    classes: dict[str, int]
    notices: tuple[str, ...]
    columns: tuple[ColumnSummary, ...]
    table: Table = field(repr=False, compare=False)
    task: Task = CLASSIFICATION

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        """They take long on a large table, and the dashboard has them from dividing the rows."""
        return tuple(table_warnings(self.table))

    def to_data(self) -> dict[str, Any]:
        return {
            "rows": self.rows,
            "task": self.task,
            "classes": dict(self.classes),
            "notices": list(self.notices),
            "warnings": list(self.warnings),
            "columns": [column.to_data() for column in self.columns],
        }


def summarize(table: Table) -> TableSummary:
    counts = table.y.value_counts().items() if table.task == CLASSIFICATION else ()
    classes = dict(sorted((as_text(label), int(count)) for label, count in counts if count))
    codes, suspects = declared_codes(table), suspected_codes(table)
    columns = tuple(
        replace(
            _summarize_column(name, table.schema, values, codes.get(name, ())), suspected_codes=suspects.get(name, {})
        )
        for name, values in table.frame.items()
    )
    return TableSummary(len(table.frame), classes, table.notices, columns, table, table.task)


def _summarize_column(name: str, schema: Schema, values: pd.Series, codes: tuple[float, ...]) -> ColumnSummary:
    kind, missing = schema.kinds[name], int(values.isna().sum())
    bare = ColumnSummary(name, kind, schema.roles[name], missing, codes=codes)
    values = values[~values.isin(codes)] if codes else values
    if kind == "categorical":
        return replace(bare, values=tuple(sorted(map(as_text, values.dropna().unique().tolist()))))
    if kind == "numeric" and missing < len(values):
        return replace(bare, mean=float(values.mean()), minimum=float(values.min()), maximum=float(values.max()))
    if kind == "date" and missing < len(values):
        first, last = (moment.isoformat().removesuffix("T00:00:00") for moment in (values.min(), values.max()))
        return replace(bare, minimum=first, maximum=last)
    return bare


def table_warnings(table: Table) -> list[str]:
    """What in the features would mislead training."""
    X, of_classes = table.X, table.task == CLASSIFICATION
    y = table.y.factorize()[0] if of_classes else table.y.to_numpy()
    rows = rows_to_judge(y if of_classes else bands(y, AMOUNT_BANDS))
    warnings = (leak_warnings if of_classes else amount_leak_warnings)(Features.of(X.iloc[rows]), y[rows], table.target)
    # A column that varies in its first rows is neither empty nor constant.
    even = {name: X[name] for name, values in X.iloc[:_FIRST_ROWS].items() if len(values.unique()) <= 1}
    empty = [name for name, values in even.items() if values.isna().all()]
    # One value and some gaps is not constant: being missing may tell the class.
    constant = [name for name, values in even.items() if values.notna().all() and (values == values.iloc[0]).all()]
    unique = [name for name in X if table.kinds[name] == "categorical" and identifies(X[name].nunique(), len(X))]
    for fault, names in (
        ("No rule can use a column that has no values", empty),
        ("No rule can use a constant column", constant),
        ("A column with another value in nearly every row is probably an identifier", unique),
    ):
        if names:
            warnings.append(f"{fault}: {listing(names)}.")
    if of_classes:
        return warnings + small_class_warnings(table.y)
    return warnings + extreme_warnings(y, table.target) + target_code_warnings(y, table.target)
