"""All rows of a table as numbers, and the way in which they may be divided."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rulefront.data.codes import codes_with_rows, declared_codes, suspected_codes
from rulefront.data.features import Features
from rulefront.data.labels import Label, encode_amounts, encode_labels
from rulefront.data.spellings import find_name
from rulefront.data.table import Table
from rulefront.data.task import REGRESSION
from rulefront.metrics.costs import Costs
from rulefront.metrics.rows import AMOUNTS, LabelledRows
from rulefront.metrics.worth import ALIKE, Worth, amounts_in
from rulefront.validation.chronological import Chronological
from rulefront.validation.grouped import Grouped
from rulefront.validation.partition import Splitter
from rulefront.validation.stratified import Stratified


@dataclass(frozen=True, eq=False)
class Dataset:
    """`y`, `groups` and `amounts` are as in `LabelledRows`."""

    features: Features
    y: np.ndarray
    classes: tuple[Label, ...]
    groups: np.ndarray | None = None
    times: np.ndarray | None = None
    worth: Worth = ALIKE
    # Costs that vary by row, with their columns spelled as in the table.
    costs: Costs | None = None
    amounts: np.ndarray | None = None

    @staticmethod
    def of(X: Any, y: Any) -> "Dataset":
        classes, positions = encode_labels(y)
        return Dataset(Features.of(X), positions, classes)

    @staticmethod
    def of_table(table: Table, groups: np.ndarray | None, costs: Costs | None = None) -> "Dataset":
        if table.task == REGRESSION:
            alike = np.zeros(len(table.frame), dtype=np.intp)
            plain = Dataset(Features.of(table.X), alike, AMOUNTS, amounts=encode_amounts(table.y))
        else:
            plain = Dataset.of(table.X, table.y)
        worth = Worth.of(weights_of(table), costs_by_row(table, costs))
        return replace(plain, groups=groups, times=table.times, worth=worth, costs=_spelled(costs, table))

    def __len__(self) -> int:
        return len(self.y)

    def rarest_first(self, among: int) -> "Dataset":
        """For drawing rows, which must not rest on the classes' names. Only the first `among` rows have a say."""
        found, first, sizes = np.unique(self.y[:among], return_index=True, return_counts=True)
        order = [*found[np.lexsort((first, sizes))], *np.setdiff1d(np.arange(len(self.classes)), found)]
        return replace(self, y=np.argsort(order)[self.y], classes=tuple(self.classes[at] for at in order))

    @property
    def splitter(self) -> Splitter:
        return self.shuffler if self.times is None else Chronological(self.y, self.times, self.groups)

    @property
    def shuffler(self) -> Splitter:
        """For work that needs another division with every seed, which the order in time cannot give."""
        return Stratified(self.y) if self.groups is None else Grouped(self.y, self.groups)

    def rows(self, numbers: np.ndarray) -> LabelledRows:
        groups = None if self.groups is None else self.groups[numbers]
        return LabelledRows(
            self.features.take(numbers),
            self.y[numbers],
            self.classes,
            groups,
            self.worth.take(numbers),
            self.amounts_of(numbers),
        )

    def amounts_of(self, numbers: np.ndarray) -> np.ndarray | None:
        return None if self.amounts is None else self.amounts[numbers]


def costs_by_row(table: Table, costs: Costs | None) -> np.ndarray | None:
    """None unless they vary by row."""
    if not (costs and costs.columns):
        return None
    classes, y = encode_labels(table.y)
    return costs.by_row(_without_codes(table, costs.columns), y, classes)


def price_warnings(table: Table, costs: Costs | None) -> list[str]:
    """A code such as 99999999 that is taken for money outweighs all the other rows."""
    names = dict.fromkeys(find_name(name, table.kinds) for name in (costs.columns if costs else ()))
    return [
        f'The cost column "{name}" may hold special codes, which count as money: {codes_with_rows(rows)}. '
        "If so, correct or remove those rows."
        for name, rows in suspected_codes(table, list(names)).items()
    ]


def _spelled(costs: Costs | None, table: Table) -> Costs | None:
    if not (costs and costs.columns):
        return None
    prices = (f"{factor}*{find_name(name, table.kinds)}" if name else factor for factor, name in costs.prices)
    return Costs(costs.positive, *prices)


def weights_of(table: Table) -> np.ndarray | None:
    column = table.schema.only("weight")
    return None if column is None else amounts_in(_without_codes(table, [column]), column, "weight")


def _without_codes(table: Table, columns: list[str]) -> pd.DataFrame:
    """A special code is no amount."""
    frame, codes = table.frame[list({find_name(name, table.kinds) for name in columns})], declared_codes(table)
    return frame.mask(frame.isin(codes))
