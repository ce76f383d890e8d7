"""What changes when one rule set takes another's place."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rulefront.data.labels import as_text
from rulefront.metrics.axes import COST, Axes
from rulefront.metrics.confusions import Confusions
from rulefront.metrics.costs import Costs
from rulefront.metrics.dependence import design_effect
from rulefront.metrics.evaluation import weighed_rows
from rulefront.metrics.rows import LabelledRows
from rulefront.metrics.scores import Z_95
from rulefront.rules.ruleset import RuleSet


@dataclass(frozen=True)
class Change:
    """So many rows of the class `true` were given `before` and are now given `after`."""

    before: str
    after: str
    true: str
    rows: int


@dataclass(frozen=True)
class Flow:
    """So many rows pass from a rule of the first set to one of the second. Rule 0 is a tree's fallback."""

    source: int
    target: int
    rows: int
    changed: bool


@dataclass(frozen=True)
class Difference:
    """`change` is the second set's `measure` less the first's: "balanced_accuracy", or "cost" per row.

    `low` and `high` bound a paired 95% interval. `changed_rows` are positions, from 0.
    """

    measure: str
    first: float
    second: float
    change: float
    low: float
    high: float
    rows: int
    changed_rows: list[int]
    changes: list[Change]
    flows: list[Flow]


def difference(first: RuleSet, second: RuleSet, X: Any, y: Any, costs: Costs | None = None) -> Difference:
    """Compare two rule sets row by row.

    >>> import pandas as pd
    >>> first, second = (RuleSet.from_text(f"IF age > {age} THEN good ELSE bad") for age in (20, 40))
    >>> found = difference(first, second, pd.DataFrame({"age": [30, 50]}), ["bad", "good"])
    >>> found.change, found.changed_rows
    (0.5, [0])
    """
    return difference_on(first, second, weighed_rows([first, second], X, y, None, costs), costs)


def difference_on(first: RuleSet, second: RuleSet, rows: LabelledRows, costs: Costs | None) -> Difference:
    (source, before), (target, after) = rows.decide(first), rows.decide(second)
    names, changed = [as_text(label) for label in rows.classes], before != after
    axes = Axes(COST, costs=costs) if costs else Axes()
    figures = [Confusions.of_answers(rows, given) for given in (before, after)]
    scores, terms = [axes.shown(each) for each in figures], axes.terms(replace(figures[0], design_effect=None))
    right_before, right_after = before == rows.y, after == rows.y
    own = rows.worth.scored_by if costs else rows.worth.weights
    own = np.ones(len(rows)) if own is None else own
    totals = np.bincount(rows.y, own, len(names))

    def per_class(mask: np.ndarray) -> np.ndarray:
        return terms.rows * np.bincount(rows.y, own * mask, len(names)) / np.where(totals > 0, totals, 1)

    # Half a row in each cell of each class's paired table keeps the interval honest on few rows (Agresti and Min 2005).
    padded = terms.rows + 2
    won, lost = (
        (per_class(a & ~b) + 0.5) / padded for a, b in ((right_after, right_before), (right_before, right_after))
    )
    margin = Z_95 * float(np.sqrt(terms.stakes**2 @ ((won + lost - (won - lost) ** 2) / padded)))
    margin *= design_effect(right_after.astype(int) - right_before, rows.y, rows.groups) ** 0.5 * changed.any()
    change = scores[1] - scores[0]
    return Difference(
        measure="cost" if costs else "balanced_accuracy",
        first=scores[0],
        second=scores[1],
        change=change,
        low=change - margin,
        high=change + margin,
        rows=len(rows),
        changed_rows=np.flatnonzero(changed).tolist(),
        changes=[
            Change(names[a], names[b], names[true], n)
            for (a, b, true), n in _tally(before[changed], after[changed], rows.y[changed])
        ],
        flows=[Flow(a, b, n, bool(differs)) for (a, b, differs), n in _tally(source, target, changed)],
    )


def _tally(*columns: np.ndarray) -> list[tuple[list[int], int]]:
    shape = [int(column.max(initial=0)) + 1 for column in columns]
    keys, counts = np.unique(np.ravel_multi_index(columns, shape), return_counts=True)
    return list(zip(np.column_stack(np.unravel_index(keys, shape)).tolist(), counts.tolist(), strict=True))
