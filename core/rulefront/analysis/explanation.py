"""One row through a rule set: what is read, what decides, and the smallest change that would decide otherwise."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rulefront.analysis.flips import AmountSearch, FlipSearch, rows_of_options
from rulefront.analysis.flips import Flip as Flip
from rulefront.analysis.flips import Value as Value
from rulefront.data.features import Column
from rulefront.data.labels import as_text
from rulefront.rules.bitsets import RowSets
from rulefront.rules.deciding.records import Trace
from rulefront.rules.ruleset import RuleSet


@dataclass(frozen=True)
class Explanation(Trace):
    """The row's `values` in the columns that the rules test. `flip` is None if no change was found."""

    values: dict[str, Value]
    flip: Flip | None


def explain(rules: RuleSet, row: Mapping[str, Any] | pd.Series, X: Any) -> Explanation:
    """Follow one row through the rules.

    The smallest change alters the fewest columns, and among those moves numbers least, as shares of the rows
    passed. It uses only values that occur in `X`, the training rows or others like them. It always leads to an
    answer: for a row that is undecided, it is the smallest change that gets one. Where rules give amounts, `label` is
    the amount, `span` its range, and the change is the smallest that gives another amount.

    >>> rules = RuleSet.from_text("IF age > 40 THEN good ELSE bad")
    >>> found = explain(rules, {"age": 30}, pd.DataFrame({"age": [30, 45, 60]}))
    >>> found.label, found.rule, found.flip.changes
    ('bad', 2, {'age': 45.0})
    """
    known = rules.features(X)
    rules = rules.with_codes(known.codes)
    cells = rules.features(pd.DataFrame([dict(row)], dtype=object))
    values = {name: _value(*cells.column(name), known.column(name)[0]) for name in rules.columns}
    options = [[value] for value in values.values()]
    start = RowSets(rows_of_options(known, options, list(values), np.zeros((len(values), 1), dtype=np.intp)))
    trace = rules.way.trace(start)
    given = trace.label if trace.answered else None
    search = FlipSearch if trace.span is None else AmountSearch
    return Explanation(**vars(trace), values=values, flip=search(rules, values, known, given).smallest())


def _value(column: Column, cells: np.ndarray, like: Column) -> Value:
    if math.isnan(cells[0]):
        return None
    value = float(cells[0]) if column.values is None else column.values[0]
    return as_text(value) if like.categorical else value
