"""The conditions that would most lower the squared error on the rows behind one rule that gives an amount."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from rulefront.analysis.cuts import cuts_by_column
from rulefront.data.extremes import capped
from rulefront.learners.regressors.lessons import rows_for_a_range
from rulefront.learners.regressors.ranges import rounded_to, step_for
from rulefront.metrics.rows import LabelledRows
from rulefront.rules.amount_text import amount_text, rough_text
from rulefront.rules.conditions import Condition
from rulefront.rules.deciding.amounts import amount_of
from rulefront.rules.ruleset import RuleSet

_ROUNDING_NOISE = 1e-9


@dataclass(frozen=True)
class AmountSuggestion:
    """`condition` keeps the smaller side. The rule would give, or in a sum add, `amount` there and `other` elsewhere.

    `score` is the share that the cut removes of the squared error that the best single amount leaves on the rule's
    rows. The errors are root mean squares on those rows: of the set as it is, and with the two amounts.
    """

    condition: Condition
    score: float
    error_before: float
    error_after: float
    rows_kept: int
    amount: float
    other: float

    @property
    def figures(self) -> dict[str, str]:
        """By their headings in a table."""
        return {
            "RMSE": f"{rough_text(self.error_before)} -> {rough_text(self.error_after)}",
            "rows kept": f"{self.rows_kept:,}",
            "amount": amount_text(self.amount),
            "the rest": amount_text(self.other),
        }

    @property
    def summary(self) -> str:
        errors = f"RMSE {rough_text(self.error_before)} → {rough_text(self.error_after)}"
        kept = f"{self.rows_kept:,} rows get {amount_text(self.amount)} from this rule"
        return f"{kept}, and the rest {amount_text(self.other)} · {errors}"

    def applied_to(self, ruleset: RuleSet, index: int) -> RuleSet:
        """The rule at `index` (from 0) becomes two. Their ranges are yet to be counted."""
        rule, way, rules = ruleset.rules[index], ruleset.way, list(ruleset.rules)
        amount = self.amount if way.rules_compete else float(f"{self.amount - self.other:.15g}")
        narrow = replace(way.new_rule(self.condition, amount), premises=(*rule.premises, self.condition))
        rest = replace(rule, label=self.other)
        if way.rules_compete:
            # In a list or a set the narrow rule comes first, and takes its rows from the other.
            premises = (*rule.premises, ~self.condition) if ruleset.kind == "tree" else rule.premises
            rest = replace(way.new_rule(self.condition, self.other), premises=premises)
        rules[index : index + 1] = [narrow, rest]
        return replace(ruleset, rules=tuple(rules))


@dataclass(frozen=True)
class _Misses:
    """Adds up the rows, their weight, and their weighted misses."""

    misses: np.ndarray
    weights: np.ndarray

    def sums(self, levels: np.ndarray, among: np.ndarray | slice) -> np.ndarray:
        weights = self.weights[among]
        return np.column_stack([np.bincount(levels, each) for each in (None, weights, weights * self.misses[among])])

    def order(self, levels: np.ndarray) -> np.ndarray:
        _, weights, misses = self.sums(levels, slice(None)).T
        return (misses / weights).argsort(kind="stable")


def amount_suggestions(ruleset: RuleSet, number: int, rows: LabelledRows) -> Iterator[AmountSuggestion]:
    """As for the regressors, an extreme amount counts as the furthest of the others, and each side needs some rows."""
    own = np.flatnonzero(ruleset.way.rows_behind(number, rows.rows) & (rows.shares > 0))
    misses = (capped(rows.true_amounts) - ruleset.predict(rows.rows))[own]
    if not len(own) or np.ptp(misses) <= _ROUNDING_NOISE * np.abs(misses).max():
        return
    weights, fewest = rows.shares[own] / rows.shares[own].sum(), rows_for_a_range(len(rows))
    bias, stated = float(weights @ misses), amount_of(ruleset.rules[number - 1].label)
    variance = float(weights @ (misses - bias) ** 2)
    for lefts, condition_at in cuts_by_column(rows.features, own, _Misses(misses - bias, weights)):
        roomy = np.flatnonzero((np.minimum(lefts[:, 0], len(own) - lefts[:, 0]) >= fewest) & (lefts[:, 1] < 1))
        gains = lefts[roomy, 2] ** 2 / (lefts[roomy, 1] * (1 - lefts[roomy, 1]))
        if not len(roomy) or gains.max() < _ROUNDING_NOISE * variance:
            continue
        best, left_over = int(roomy[gains.argmax()]), max(variance - gains.max(), 0.0)
        count, share, excess = lefts[best].tolist()
        shares, means = np.array([share, 1 - share]), stated + bias + np.array([excess / share, -excess / (1 - share)])
        spread = left_over**0.5 if left_over > _ROUNDING_NOISE * variance else 0.0
        amounts = [rounded_to(mean, step_for(mean, spread)) for mean in means.tolist()]
        if amounts[0] == amounts[1]:
            continue
        keep = int(count > len(own) / 2)
        yield AmountSuggestion(
            condition_at(best, bool(keep)),
            float(1 - left_over / variance),
            (variance + bias**2) ** 0.5,
            float(spread**2 + shares @ (means - amounts) ** 2) ** 0.5,
            int(len(own) - count if keep else count),
            amounts[keep],
            amounts[1 - keep],
        )
