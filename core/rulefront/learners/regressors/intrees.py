"""inTrees for amounts: an ensemble's rules in a list, each the best for the rows that those above it leave."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rulefront.learners.declaration import Real, Whole, parameter
from rulefront.learners.finishing import Finished
from rulefront.learners.intrees import InTreesClassifier
from rulefront.learners.regressors.base import AmountApproximator
from rulefront.learners.regressors.finishing import finish
from rulefront.learners.regressors.lessons import rows_for_a_range
from rulefront.learners.regressors.monotone import Path
from rulefront.learners.regressors.sizes import least_rows_parameter, sizes_to_offer
from rulefront.learners.regressors.terms import ForestRules, forest_rules
from rulefront.learners.training import Training

_MOST_RULES_OFFERED = 20


@dataclass(kw_only=True, repr=False, eq=False)
class InTreesRegressor(AmountApproximator):
    """A list of the ensemble's rules, by sequential covering (Deng 2019).

    A rule's error is taken relative to that of the default on the same rows. By its plain squared error, the list would
    be spent on small amounts, which vary least.
    """

    method = replace(InTreesClassifier.method, space={"min_frequency": Real(0.02, 0.5, log=True)}, paper_space=None)

    min_frequency: float = parameter(
        0.08, "Least share per rule", "The share of training rows that every rule decides.", Real(0.001, 0.5)
    )
    max_depth: int = parameter(3, "Most conditions per rule", "How deep the ensemble's trees are read.", Whole(1, 20))
    min_rows: int | None = least_rows_parameter()

    def sweep(self, training: Training, trials: int, complexity: str) -> list[dict[str, Any]]:
        if self.min_frequency != type(self).min_frequency:
            return [{}]
        sizes = sizes_to_offer(2 * trials // 5 + 1, most=_MOST_RULES_OFFERED)
        return [{"min_frequency": round(0.8 / size, 3)} for size in sizes]

    def learn(self, training: Training) -> Finished:
        rules = forest_rules(training, self.max_depth)
        least = max(self.min_rows or rows_for_a_range(len(training)), math.ceil(self.min_frequency * rules.rows))
        return finish("list", [*_covering(rules, least), ()], training, self.simplify, rules.notes)


def _covering(rules: ForestRules, least_rows: int) -> list[Path]:
    moments = np.column_stack([np.ones(rules.rows), *(rules.weights * rules.amounts**power for power in range(3))])
    left, chosen, lengths = np.ones(rules.rows, dtype=bool), list[Path](), np.array(list(map(len, rules.bodies)))
    totals = rules.matches @ moments
    while True:
        (count, weight, first, second), whole = totals.T, moments[left].sum(axis=0)
        usable = (count >= least_rows) & (whole[0] - count >= least_rows)
        default = whole[2] / whole[1]
        saved = np.where(usable, (first - default * weight) ** 2 / weight.clip(min=1e-12), 0)
        if saved.max(initial=0) < 1e-9:
            return chosen
        # Of the default's squared error on a rule's rows, the share that the rule saves.
        shares = saved / (second - 2 * default * first + default**2 * weight).clip(min=1e-12)
        best = np.lexsort((lengths, -shares.round(9)))[0]
        taken = left & (rules.matches[best] > 0)
        totals -= rules.matches[:, taken] @ moments[taken]
        left &= ~taken
        chosen.append(rules.bodies[best])
