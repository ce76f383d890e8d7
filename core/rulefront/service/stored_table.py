"""A run's table in the place of its file, so that it can be looked at, corrected and trained on again."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeAlias

import pandas as pd

from rulefront.data.labels import as_text
from rulefront.data.schema import (
    TARGET_KINDS,
    USUAL_ROLES,
    ColumnKind,
    key_notices,
    left_out_notices,
    resolve_choices,
    task_asked,
)
from rulefront.data.table import Table, categories, identifies
from rulefront.data.target import check_amounts, task_for
from rulefront.data.task import REGRESSION
from rulefront.errors import InputError
from rulefront.reading.sheet import ReadOptions, Sheet


class StoredSheet:
    """It answers as a `Sheet` does. What was kept out, and the roles and codes, are the caller's to apply again."""

    assumed = ReadOptions()
    sheets: tuple[str, ...] = ()

    def __init__(self, stored: Table, test_rows: int = 0) -> None:
        """The last `test_rows` came from a separate file, and are left out."""
        self.stored, self.name = stored, stored.name
        self.frame = stored.frame.iloc[: len(stored.frame) - test_rows].copy(deep=False)
        for name in self.frame.select_dtypes("category") if test_rows else ():
            self.frame[name] = self.frame[name].cat.remove_unused_categories()
        self.kinds = {name: self._kind(name) if kind == "ignored" else kind for name, kind in stored.kinds.items()}
        told_again = {*key_notices(stored.schema), *left_out_notices(stored.kinds)}
        if stored.task == REGRESSION:
            told_again.add(check_amounts(stored.target, self.frame[stored.target])[0])
        self.notices = tuple(notice for notice in stored.notices if notice not in told_again)

    @property
    def kept_out(self) -> list[str]:
        roles = self.stored.schema.roles
        unused = (name for name in self.stored.schema.named("unused") if USUAL_ROLES[self.kinds[name]] != roles[name])
        return [*(name for name, kind in self.stored.kinds.items() if kind == "ignored"), *unused]

    def target_for(self) -> str:
        return self.stored.target

    def table(
        self, target: str | None = None, kinds: Mapping[str, ColumnKind] | None = None, task: str | None = None
    ) -> Table:
        target, overrides = resolve_choices(list(self.kinds), target or self.stored.target, kinds or {})
        asked = task_asked(task, target, overrides) or (self.stored.task if target == self.stored.target else None)
        is_numeric = self.kinds[target] == "numeric" or asked == REGRESSION
        task = task_for(target, self._as(target, "numeric") if is_numeric else None, asked)
        chosen: dict[str, ColumnKind] = {**self.kinds, **overrides, target: TARGET_KINDS[task]}
        columns = {name: self._as(name, kind) for name, kind in chosen.items()}
        notations = {
            name: replace(notation, codes=())
            for name, notation in self.stored.notations.items()
            if chosen[name] in (self.kinds[name], "ignored")
        }
        # The run has settled that its features are no keys.
        declared = self.stored.schema.feature_kinds | overrides
        table = Table.checked(self.name, columns, target, chosen, self.notices, declared, notations, task)
        return replace(table, notices=tuple(dict.fromkeys(table.notices)))

    def _kind(self, name: str) -> ColumnKind:
        values = self.frame[name]
        if values.dtype.kind in "iufM":
            return "date" if values.dtype.kind == "M" else "numeric"
        return "identifier" if identifies(values.nunique(), int(values.count())) else "categorical"

    def _as(self, name: str, kind: ColumnKind) -> pd.Series:
        values = self.frame[name]
        if kind in (self.kinds[name], "ignored", "identifier"):
            return values
        if kind == "categorical":
            codes, found = values.factorize()
            return categories(codes, [as_text(value) for value in found])
        # How the file wrote its numbers and dates is no longer known, and must not be guessed.
        raise InputError(f'The run did not store "{name}" as {kind}. To read it so, upload the file again.')


AnySheet: TypeAlias = Sheet | StoredSheet
