"""What a rule set does with some labelled rows: the working from which every figure is taken."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rulefront.metrics.rows import LabelledRows
from rulefront.metrics.scores import r2
from rulefront.rules.deciding.records import Decisions
from rulefront.rules.ruleset import RuleSet


class Judged:
    """The rows of a group get the same answer at the same cost: those of one rule, or else each row alone.

    `counts` is (outcomes, classes) and `members` (groups, classes): how many rows of each true class they have.
    `predicted` has each group's class, and `right` its rows of that class. `ensemble_bits` holds, by class, the rows
    to which the ensemble gives it.
    """

    def __init__(self, ruleset: RuleSet, rows: LabelledRows, ensemble_bits: Sequence[int] | None = None) -> None:
        self.ruleset, self.rows, self.ensemble_bits = ruleset, rows, ensemble_bits
        self.outcomes = ruleset.outcomes(rows.rows)
        self.counts = np.array([rows.count(outcome.decided) for outcome in self.outcomes])
        if ruleset.way.alike_by_rule:
            numbers = np.array([outcome.number for outcome in self.outcomes])
            costs = np.array([outcome.cost for outcome in self.outcomes])
            self.groups, self.members = Decisions(numbers, ruleset.class_table[numbers], costs), self.counts
        else:
            self.groups, self.members = ruleset.decide(rows.rows), np.eye(len(rows.classes), dtype=int)[rows.y]
        self.positions = rows.positions_of(ruleset)
        self.predicted = self.positions[self.groups.label]
        self.right = self.members[np.arange(len(self.members)), self.predicted]

    @property
    def answers(self) -> np.ndarray:
        """Each row's predicted class."""
        if not self.ruleset.way.alike_by_rule:
            return self.predicted
        by_class = [0] * len(self.rows.classes)
        for outcome, label in zip(self.outcomes, self.predicted, strict=True):
            by_class[label] |= outcome.decided
        return self.rows.classes_in(by_class)

    @property
    def fidelity(self) -> float | None:
        return (
            None if self.ensemble_bits is None else self.agreeing_with(self.ensemble_bits).bit_count() / len(self.rows)
        )

    def agreeing_with(self, bits_by_class: Sequence[int]) -> int:
        """The rows that get the class which these bitsets give them."""
        if self.ruleset.way.alike_by_rule:
            given = zip([outcome.decided for outcome in self.outcomes], self.predicted, strict=True)
        else:
            given = zip(self.rows.bits_by_class(self.predicted), range(len(bits_by_class)), strict=True)
        return sum(bits & bits_by_class[label] for bits, label in given)


class JudgedAmounts(Judged):
    """For a set that gives amounts. `within` says which rows lie in their range, and `estimates` are the ensemble's."""

    def __init__(self, ruleset: RuleSet, rows: LabelledRows, estimates: np.ndarray | None = None) -> None:
        super().__init__(ruleset, rows)
        self.estimates = estimates
        self.decisions = ruleset.decide(rows.rows) if ruleset.way.alike_by_rule else self.groups
        assert self.decisions.amounts is not None
        self._given, low, high = self.decisions.amounts
        self.within = (low <= rows.true_amounts) & (rows.true_amounts <= high)

    @property
    def answers(self) -> np.ndarray:
        return self._given

    @property
    def fidelity(self) -> float | None:
        return None if self.estimates is None else r2(self.estimates, self._given)


def judge(ruleset: RuleSet, rows: LabelledRows, by_ensemble: Any = None) -> Judged:
    """`by_ensemble` is what `Ensemble.said_on` gives for these rows: bitsets by class, or amounts."""
    return (Judged if rows.amounts is None else JudgedAmounts)(ruleset, rows, by_ensemble)
