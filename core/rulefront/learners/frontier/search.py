"""One search of one set of training rows, from which the tree for any penalties is read."""

import math
from collections.abc import Sequence
from functools import lru_cache

from rulefront.learners.frontier.graph import explore
from rulefront.learners.frontier.table import BitTable, weights_at
from rulefront.learners.frontier.trees import BestTrees, Route
from rulefront.rules.conditions import Condition

MOST_RULES = 256


class TreeSearch:
    """Trees of depth up to `exact_depth` have all been considered. `deadline` is on `time.monotonic`'s clock."""

    def __init__(self, table: BitTable, tests: Sequence[Condition], depth: int, deadline: float = math.inf) -> None:
        self.table = table
        self.tests = tests
        self.depth = depth
        self._conditions = [side for test in tests for side in (test, ~test)]
        self._most_leaves = min(2**depth, MOST_RULES)
        self._graph, self.exact_depth, self.timed_out = explore(table, depth, deadline)
        self.best_trees = lru_cache(maxsize=64)(self._best_trees)
        self.tree = lru_cache(maxsize=256)(self._tree)
        self.rule = lru_cache(maxsize=4096)(self._rule)

    def conditions(self, path: Route) -> tuple[Condition, ...]:
        return tuple(self._conditions[branch] for branch in path)

    def _tree(self, crep_penalty: float, rule_penalty: float, max_rules: int | None = None) -> tuple[Route, ...]:
        trees = self.best_trees(crep_penalty)
        return tuple(trees.paths(trees.useful_sizes(rule_penalty, max_rules)[-1]))

    def _best_trees(self, crep_penalty: float) -> BestTrees:
        weights = weights_at(self.table, ())
        return BestTrees(self._graph, weights.sum() - weights.max(), crep_penalty, self._most_leaves)

    def _rule(self, path: Route) -> tuple[tuple[Condition, ...], int]:
        label = int(weights_at(self.table, path).round(14).argmax())
        return self.conditions(path), label
