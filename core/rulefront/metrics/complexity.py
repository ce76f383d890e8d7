"""How long a rule set is, and its CREP: the conditions read to reach a decision (Onishi et al. 2024)."""

from dataclasses import dataclass

import numpy as np

from rulefront.metrics.judged import Judged
from rulefront.rules.conditions import OneOf


@dataclass(frozen=True, kw_only=True)
class Complexity:
    """`class_costs` has the conditions read per decision for each class, or None for one that is never predicted.

    `conditions_checked` is micro-CREP and the search for the deciding rule, from the top. It is more only in an
    unordered set, where CREP takes the rule as found.
    """

    rules: int
    conditions: int
    largest_value_set: int
    micro_crep: float
    macro_crep: float
    balanced_crep: float
    class_costs: list[float | None]
    reading_costs: list[int]
    conditions_checked: float | None = None

    @property
    def must_be_searched(self) -> bool:
        """Whether finding the deciding rule adds enough to CREP to be told."""
        return (self.conditions_checked or 0) > self.micro_crep + 0.05

    @staticmethod
    def of(judged: Judged) -> "Complexity":
        ruleset, classes, sizes = judged.ruleset, len(judged.rows.classes), judged.members.sum(axis=1)
        read, decisions = (np.bincount(judged.predicted, each, classes) for each in (judged.groups.cost * sizes, sizes))
        by_class = [float(cost / count) if count else None for cost, count in zip(read, decisions, strict=True)]
        micro = float(read.sum() / sizes.sum())
        above = np.cumsum([0, *(rule.length for rule in ruleset.rules)])
        searched = [above[n] * bool(ruleset.way.ruled_out_before(n)) for n in range(len(ruleset) + 1)]
        checked = np.maximum(judged.groups.cost, np.array(searched)[judged.groups.rule])
        return Complexity(
            rules=ruleset.size,
            conditions=ruleset.length,
            largest_value_set=max((len(c.values) for c in ruleset.conditions if isinstance(c, OneOf)), default=0),
            micro_crep=micro,
            macro_crep=micro / classes,
            balanced_crep=float(np.mean([cost for cost in by_class if cost is not None])),
            class_costs=by_class,
            reading_costs=list(ruleset.costs),
            conditions_checked=float(checked @ sizes / sizes.sum()),
        )
