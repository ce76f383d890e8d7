"""The rules that an ensemble's nodes offer, with the rows that match each."""

from dataclasses import dataclass, replace

import numpy as np

from rulefront.learners.frontier.candidates import splits_by_gain
from rulefront.learners.notes import on_sample
from rulefront.learners.regressors.lessons import standard_amounts
from rulefront.learners.regressors.monotone import Path
from rulefront.learners.rulefit.candidates import node_rules
from rulefront.learners.training import Training
from rulefront.rules.bitsets import RowSets
from rulefront.rules.conditions import without_needless_gaps

# Later trees of a boosted ensemble mend small errors, and their rules are seldom chosen.
_MOST_TREES, _MOST_SINGLE_TESTS, _MOST_RULES, _MOST_ROWS = 40, 80, 600, 10_000


@dataclass(frozen=True, eq=False)
class ForestRules:
    """`matches` is (rules, rows), of 0 and 1. The rows' `amounts` have variance 1, and their `weights` average 1."""

    bodies: list[Path]
    matches: np.ndarray
    amounts: np.ndarray
    weights: np.ndarray
    notes: list[str]

    @property
    def rows(self) -> int:
        return len(self.amounts)


def forest_rules(training: Training, depth: int) -> ForestRules:
    def build() -> ForestRules:
        kept, rows = np.arange(len(training)), training.rows
        if len(training) > _MOST_ROWS:
            kept = np.sort(np.random.default_rng(training.seed).permutation(kept)[:_MOST_ROWS])
            rows = RowSets(replace(training.features, matrix=training.features.matrix.take(kept, axis=1)))
        first_trees = replace(training.forest, roots=training.forest.roots[:_MOST_TREES])
        gaps, tests = training.features.with_gaps, splits_by_gain(training.forest)[:_MOST_SINGLE_TESTS]
        # Any test may stand alone, wherever in a tree it was found, and either side may be the one to name.
        found: list[Path] = [(without_needless_gaps(side, gaps),) for test in tests for side in (test, ~test)]
        found += node_rules(first_trees, rows, depth, gaps)
        bodies = [body for body in dict.fromkeys(found) if all(map(training.constraints.allows, body))][:_MOST_RULES]
        matches = np.array([rows.mask(body) for body in bodies], dtype=float).reshape(len(bodies), len(kept))
        weights = training.cases[kept] / training.cases[kept].mean()
        return ForestRules(bodies, matches, standard_amounts(training)[kept], weights, on_sample(len(kept), training))

    return training.shared(("forest rules", depth), build)
