"""The conditions that would best divide the rows that one rule decides."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import entr

from rulefront.data.features import Column
from rulefront.data.labels import Label
from rulefront.ensembles.inputs import class_rate_order, values_test
from rulefront.errors import InputError, unknown_name
from rulefront.metrics.rows import LabelledRows, labelled_rows
from rulefront.rules.conditions import Condition, Missing, Threshold, without_needless_gaps
from rulefront.rules.rejoining import Rejoiner
from rulefront.rules.rounding import roundest
from rulefront.rules.ruleset import RuleSet

CRITERIA = {"gain": "Information gain", "gain_ratio": "Gain ratio", "gini": "Gini", "chi_squared": "Chi-squared"}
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


def suggest(rules: RuleSet, rule: int, X: Any, y: Any, criterion: str = "gain") -> list[Suggestion]:
    """Each column's best next condition for rule number `rule` (from 1), best first. All rows weigh the same.

    >>> import pandas as pd
    >>> X = pd.DataFrame({"age": [50, 50, 60, 60], "debt": [1, 9, 2, 8]})
    >>> suggest(RuleSet.from_text("IF age > 40 THEN good ELSE bad"), 1, X, ["good", "bad"] * 2)[0].condition
    Threshold(column='debt', op='<=', value=5.0, or_missing=False)
    """
    rows = labelled_rows([rules], X, y, all_columns=True)
    return suggestions(rules, rule, rows, np.ones(len(rows.classes)), criterion)


def suggestions(
    ruleset: RuleSet, number: int, rows: LabelledRows, class_weights: np.ndarray, criterion: str
) -> list[Suggestion]:
    if criterion not in CRITERIA:
        raise InputError(unknown_name("criterion", criterion, CRITERIA))
    if not 1 <= number <= len(ruleset):
        raise InputError(f"There is no rule {number}: the set has {len(ruleset)}.")
    if not (ruleset.way.rules_compete or ruleset.rules[number - 1].premises):
        return []
    decided = np.flatnonzero(ruleset.way.rows_behind(number, rows.rows))
    if len(np.unique(rows.y[decided])) < 2:
        return []
    label = int(rows.positions_of(ruleset)[ruleset.class_table[number]])
    y, found = rows.y[decided], []
    total = np.bincount(y, minlength=len(rows.classes))
    features, rejoiner = rows.features.codes_apart, Rejoiner(rows.features)
    for column, cells in zip(features.columns, features.matrix[:, decided], strict=True):
        lefts, condition_at = (_category_cuts if column.categorical else _number_cuts)(column, cells, y, class_weights)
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
        condition = condition_at(roomy[best], bool(keep))
        kept = sides[best, keep]
        rivals = np.where(np.arange(len(total)) == label, -1, weighted[1 - keep])
        condition = rejoiner.condition(without_needless_gaps(condition, features.with_gaps))
        found.append(
            Suggestion(
                condition,
                float(scores[best]),
                before,
                float(after[best]),
                int(kept.sum()),
                float(kept[label] / kept.sum()),
                rows.classes[rivals.argmax()],
            )
        )
    # A column with special codes may have a best threshold and a best choice of codes, and these may be one.
    return sorted({each.condition: each for each in found}.values(), key=lambda suggestion: -suggestion.score)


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


def _counts(levels: np.ndarray, y: np.ndarray, classes: int) -> np.ndarray:
    return np.bincount(levels * classes + y, minlength=(levels.max(initial=-1) + 1) * classes).reshape(-1, classes)


def _number_cuts(column: Column, cells: np.ndarray, y: np.ndarray, class_weights: np.ndarray) -> tuple[np.ndarray, Any]:
    """Class counts on the left of each cut, and a function from a cut's position and a side to its condition."""
    known = ~np.isnan(cells)
    values, levels = np.unique(cells[known], return_inverse=True)
    below = _counts(levels, y[known], len(class_weights)).cumsum(axis=0)[:-1]
    gaps = np.bincount(y[~known], minlength=len(class_weights))

    def condition_at(cut: int, right: bool) -> Condition:
        if cut == 2 * len(below):
            return Missing(column.name, negated=right)
        low, high = values[cut % len(below) :][:2].tolist()
        left = Threshold(column.name, "<=", roundest(low, high), or_missing=bool(cut >= len(below)))
        return ~left if right else left

    return np.concatenate([below, below + gaps, gaps[None]]), condition_at


def _category_cuts(
    column: Column, cells: np.ndarray, y: np.ndarray, class_weights: np.ndarray
) -> tuple[np.ndarray, Any]:
    names = [*(column.values or ()), None]
    codes, levels = np.unique(np.nan_to_num(cells, nan=len(names) - 1).astype(np.intp), return_inverse=True)
    order = class_rate_order(levels, y, class_weights[y])
    counts = _counts(levels, y, len(class_weights))[order]
    ordered = [names[code] for code in codes[order]]

    def condition_at(cut: int, right: bool) -> Condition:
        left = [ordered[cut]] if cut < len(ordered) else ordered[: cut - len(ordered) + 1]
        rest = [name for name in ordered if name not in left]
        # Worded from the side that is kept, so that one of two values is named and not the other denied.
        return values_test(column.name, rest, left) if right else values_test(column.name, left, rest)

    return np.concatenate([counts, counts.cumsum(axis=0)]), condition_at
