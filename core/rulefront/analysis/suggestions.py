"""The conditions that would best divide the rows that one rule decides."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import entr

from rulefront.analysis.amount_suggestions import AmountSuggestion, amount_suggestions
from rulefront.analysis.cuts import cuts_by_column
from rulefront.data.labels import Label
from rulefront.data.task import CLASSIFICATION, REGRESSION, Task
from rulefront.ensembles.inputs import class_rate_order
from rulefront.errors import InputError, unknown_name
from rulefront.metrics.evaluation import suited_to
from rulefront.metrics.rows import LabelledRows, labelled_rows
from rulefront.rules.conditions import Condition
from rulefront.rules.editing import with_condition
from rulefront.rules.ruleset import RuleSet

CRITERIA = {"gain": "Information gain", "gain_ratio": "Gain ratio", "gini": "Gini", "chi_squared": "Chi-squared"}
CRITERIA_FOR: dict[Task, dict[str, str]] = {
    CLASSIFICATION: CRITERIA,
    REGRESSION: {"gain": "Share of squared error removed"},
}
_FEWEST_ROWS_ON_A_SIDE = 2


@dataclass(frozen=True)
class Suggestion:
    """`condition` keeps the side that is purer in the rule's class; `other` leads among the other classes on the rest.

    Entropies are in bits, and the one after is the mean of both sides by weight. `precision` is on the rows kept.
    """

    condition: Condition
    score: float
    entropy_before: float
    entropy_after: float
    rows_kept: int
    precision: float
    other: Label

    @property
    def figures(self) -> dict[str, str]:
        """By their headings in a table."""
        entropy = f"{self.entropy_before:.3f} -> {self.entropy_after:.3f}"
        return {"entropy": entropy, "rows kept": str(self.rows_kept), "right": f"{self.precision:.1%}"}

    @property
    def summary(self) -> str:
        entropy = f"entropy {self.entropy_before:.3f} → {self.entropy_after:.3f}"
        return f"{entropy} · keeps {self.rows_kept:,} rows, {self.precision:.0%} right"

    def applied_to(self, ruleset: RuleSet, index: int) -> RuleSet:
        return with_condition(ruleset, index, self.condition, self.other)


def suggest(rules: RuleSet, rule: int, X: Any, y: Any, criterion: str = "gain") -> list[Suggestion | AmountSuggestion]:
    """Each column's best next condition for rule number `rule` (from 1), best first. All rows weigh the same.

    For rules that give amounts, the gain is in squared error, and there is no other criterion.

    >>> import pandas as pd
    >>> X = pd.DataFrame({"age": [50, 50, 60, 60], "debt": [1, 9, 2, 8]})
    >>> suggest(RuleSet.from_text("IF age > 40 THEN good ELSE bad"), 1, X, ["good", "bad"] * 2)[0].condition
    Threshold(column='debt', op='<=', value=5.0, or_missing=False)
    """
    rules = suited_to(rules, y)
    rows = labelled_rows([rules], X, y, all_columns=True)
    return suggestions(rules, rule, rows, np.ones(len(rows.classes)), criterion)


def suggestions(
    ruleset: RuleSet, number: int, rows: LabelledRows, class_weights: np.ndarray, criterion: str
) -> list[Suggestion | AmountSuggestion]:
    if criterion not in CRITERIA:
        raise InputError(unknown_name("criterion", criterion, CRITERIA_FOR[ruleset.task]))
    if criterion not in CRITERIA_FOR[ruleset.task]:
        raise InputError(f'"{criterion}" is for classes. For amounts, conditions are ranked by squared error.')
    if not 1 <= number <= len(ruleset):
        raise InputError(f"There is no rule {number}: the set has {len(ruleset)}.")
    found: Iterable[Suggestion | AmountSuggestion] = (
        _for_classes(ruleset, number, rows, class_weights, criterion)
        if rows.amounts is None
        else amount_suggestions(ruleset, number, rows)
    )
    # A column with special codes may have a best threshold and a best choice of codes, and these may be one.
    return sorted({each.condition: each for each in found}.values(), key=lambda suggestion: -suggestion.score)


@dataclass(frozen=True)
class _Classes:
    """Adds up the rows of each class."""

    y: np.ndarray
    weights: np.ndarray

    def sums(self, levels: np.ndarray, among: np.ndarray | slice) -> np.ndarray:
        classes = len(self.weights)
        cells = (levels.max(initial=-1) + 1) * classes
        return np.bincount(levels * classes + self.y[among], minlength=cells).reshape(-1, classes)

    def order(self, levels: np.ndarray) -> np.ndarray:
        return class_rate_order(levels, self.y, self.weights[self.y])


def _for_classes(
    ruleset: RuleSet, number: int, rows: LabelledRows, class_weights: np.ndarray, criterion: str
) -> Iterator[Suggestion]:
    if not (ruleset.way.rules_compete or ruleset.rules[number - 1].premises):
        return
    decided = np.flatnonzero(ruleset.way.rows_behind(number, rows.rows))
    if len(np.unique(y := rows.y[decided])) < 2:
        return
    label = int(rows.positions_of(ruleset)[ruleset.class_table[number]])
    total = np.bincount(y, minlength=len(rows.classes))
    for lefts, condition_at in cuts_by_column(rows.features, decided, _Classes(y, class_weights)):
        roomy = np.flatnonzero(np.minimum(lefts.sum(axis=1), len(y) - lefts.sum(axis=1)) >= _FEWEST_ROWS_ON_A_SIDE)
        if not len(roomy):
            continue
        sides = np.stack([lefts[roomy], total - lefts[roomy]], axis=1)
        scores, before, after = _scores(sides * class_weights, criterion)
        best = int(scores.argmax())
        if scores[best] < 1e-12:
            continue
        weighted = sides[best] * class_weights
        keep = int((weighted[:, label] / weighted.sum(axis=1)).argmax())
        kept = sides[best, keep]
        rivals = np.where(np.arange(len(total)) == label, -1, weighted[1 - keep])
        yield Suggestion(
            condition_at(roomy[best], bool(keep)),
            float(scores[best]),
            before,
            float(after[best]),
            int(kept.sum()),
            float(kept[label] / kept.sum()),
            rows.classes[rivals.argmax()],
        )


def _scores(sides: np.ndarray, criterion: str) -> tuple[np.ndarray, float, np.ndarray]:
    """From weights of shape (cuts, 2, classes): the scores, the entropy before, and the entropies after."""
    sizes, total = sides.sum(axis=2), sides[0].sum(axis=0)
    shares, within, overall = sizes / total.sum(), sides / sizes[..., None], total / total.sum()
    before, after = _entropy(overall), (shares * _entropy(within)).sum(axis=1)
    if criterion == "gini":
        scores = (shares * (within**2).sum(axis=2)).sum(axis=1) - (overall**2).sum()
    elif criterion == "chi_squared":
        expected = sizes[..., None] * overall[overall > 0]
        scores = ((sides[..., overall > 0] - expected) ** 2 / expected).sum(axis=(1, 2))
    else:
        scores = (before - after) / (_entropy(shares) if criterion == "gain_ratio" else 1)
    return scores, float(before), after


def _entropy(shares: np.ndarray) -> np.ndarray:
    return entr(shares).sum(axis=-1) / np.log(2)
