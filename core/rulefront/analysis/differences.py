"""What changes when one rule set takes another's place."""

import math
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from rulefront.data.labels import as_text
from rulefront.metrics.amount_errors import AmountErrors
from rulefront.metrics.axes import COST, Axes
from rulefront.metrics.confusions import Confusions
from rulefront.metrics.costs import Costs
from rulefront.metrics.dependence import design_effect, deviations
from rulefront.metrics.evaluation import suited_to, weighed_rows
from rulefront.metrics.rows import LabelledRows
from rulefront.metrics.scores import Z_95
from rulefront.rules.amount_text import amount_text, rough_text
from rulefront.rules.ruleset import RuleSet


@dataclass(frozen=True)
class Change:
    """So many rows of the class `true` were given `before` and are now given `after`."""

    before: str
    after: str
    true: str
    rows: int

    @property
    def better(self) -> int | None:
        """Which set, 0 or 1, does better on these rows, if either does."""
        return {self.after: 1, self.before: 0}.get(self.true)


@dataclass(frozen=True)
class AmountChange(Change):
    """The rows that pass from one rule to another and move the same way. The three amounts are their means.

    `errors` has each set's mean absolute error on them.
    """

    errors: tuple[float, float]

    @property
    def better(self) -> int | None:
        return None if math.isclose(*self.errors) else int(self.errors[1] < self.errors[0])


@dataclass(frozen=True)
class Flow:
    """So many rows pass from a rule of the first set to one of the second. Rule 0 is a tree's fallback."""

    source: int
    target: int
    rows: int
    changed: bool


@dataclass(frozen=True)
class Difference:
    """`change` is the second set's `measure` less the first's: "balanced_accuracy", "cost" per row, or "r2".

    `low` and `high` bound a paired 95% interval. `changed_rows` are positions, from 0. Rows that all have one amount
    have no R², and are not `scored`.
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
    scored: bool = True

    def to_data(self) -> dict[str, Any]:
        data = asdict(self)
        return data if data.pop("scored") else data | dict.fromkeys(("first", "second", "change", "low", "high"))


def difference(first: RuleSet, second: RuleSet, X: Any, y: Any, costs: Costs | None = None) -> Difference:
    """Compare two rule sets row by row.

    >>> import pandas as pd
    >>> first, second = (RuleSet.from_text(f"IF age > {age} THEN good ELSE bad") for age in (20, 40))
    >>> found = difference(first, second, pd.DataFrame({"age": [30, 50]}), ["bad", "good"])
    >>> found.change, found.changed_rows
    (0.5, [0])
    """
    first, second = suited_to(first, y), suited_to(second, y)
    return difference_on(first, second, weighed_rows([first, second], X, y, None, costs), costs)


def difference_on(first: RuleSet, second: RuleSet, rows: LabelledRows, costs: Costs | None) -> Difference:
    if rows.amounts is not None:
        return _in_amounts(first, second, rows)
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
        flows=_flows(source, target, changed),
    )


def _in_amounts(first: RuleSet, second: RuleSet, rows: LabelledRows) -> Difference:
    one, other = first.decide(rows.rows), second.decide(rows.rows)
    before, after, truth = first.labels_of(one), second.labels_of(other), rows.true_amounts
    scores = [AmountErrors.of_amounts(rows, given).r2 or 0.0 for given in (before, after)]
    changed, change = before != after, scores[1] - scores[0]
    margin = _paired_margin((before - truth) ** 2 - (after - truth) ** 2, change, rows)

    def change_of(own: np.ndarray) -> AmountChange:
        given, new, true = (_mean_text(each[own]) for each in (before, after, truth))
        errors = [float(np.abs(each[own] - truth[own]).mean()) for each in (before, after)]
        return AmountChange(given, new, true, len(own), (errors[0], errors[1]))

    moved = np.flatnonzero(changed)
    kinds = pd.Series(moved).groupby([one.rule[moved], other.rule[moved], (after > before)[moved]]).indices
    return Difference(
        measure="r2",
        first=scores[0],
        second=scores[1],
        change=change,
        low=change - margin,
        high=change + margin,
        rows=len(rows),
        changed_rows=moved.tolist(),
        changes=sorted((change_of(moved[own]) for own in kinds.values()), key=lambda each: -each.rows),
        flows=_flows(one.rule, other.rule, changed),
        scored=bool(np.ptp(truth)),
    )


def _paired_margin(gains: np.ndarray, change: float, rows: LabelledRows) -> float:
    """The change in R² is a ratio of two means: the `gains` in squared error, and the variance."""
    squares = (rows.true_amounts - rows.shares @ rows.true_amounts) ** 2
    parts = deviations((rows.shares * (gains - change * squares))[:, None], rows.y, rows.groups)
    if not np.ptp(rows.true_amounts) or len(parts) < 2:
        return abs(change)
    error = np.linalg.norm(parts) * (len(parts) / (len(parts) - 1)) ** 0.5 / (rows.shares @ squares)
    return float(stdtrit(len(parts) - 1, 0.975) * error)


def _mean_text(amounts: np.ndarray) -> str:
    return rough_text(float(amounts.mean()), 4) if np.ptp(amounts) else amount_text(float(f"{amounts[0]:.12g}"))


def _flows(source: np.ndarray, target: np.ndarray, changed: np.ndarray) -> list[Flow]:
    return [Flow(a, b, n, bool(differs)) for (a, b, differs), n in _tally(source, target, changed)]


def _tally(*columns: np.ndarray) -> list[tuple[list[int], int]]:
    shape = [int(column.max(initial=0)) + 1 for column in columns]
    keys, counts = np.unique(np.ravel_multi_index(columns, shape), return_counts=True)
    return list(zip(np.column_stack(np.unravel_index(keys, shape)).tolist(), counts.tolist(), strict=True))
