"""One search of one set of training rows, from which the tree for any penalties is read."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache, partial

from rulefront.learners.frontier.graph import Graph, explore
from rulefront.learners.frontier.lookahead import NOISE
from rulefront.learners.frontier.table import BitTable, weights_at, with_tests
from rulefront.learners.frontier.trees import BestTrees, Route
from rulefront.rules.conditions import Condition

MOST_RULES = 256
# A tree that breaks a direction mostly passes the break on to the larger ones.
_MOST_BREAKS_IN_A_ROW = 4

Leaf = tuple[tuple[Condition, ...], int]


class TreeSearch:
    """Trees of depth up to `exact_depth` have all been considered. `deadline` is on `time.monotonic`'s clock.

    With monotone columns, the trees are those that their shape makes monotone, and others for which `is_monotone`.
    """

    def __init__(
        self,
        table: BitTable,
        tests: Sequence[Condition],
        depth: int,
        deadline: float = math.inf,
        is_monotone: Callable[[Sequence[Leaf]], bool] = lambda _leaves: False,
        most_nodes: int | None = None,
    ) -> None:
        self.table = table
        self.tests = tests
        self.depth = depth
        self._check = is_monotone
        self._conditions = [side for test in tests for side in (test, ~test)]
        self._most_leaves = min(2**depth, MOST_RULES)
        self._graph, self.exact_depth, self.timed_out = explore(table, depth, deadline, most_nodes)
        self.best_trees = lru_cache(maxsize=64)(self._best_trees)
        self._free_trees = lru_cache(maxsize=64)(partial(self._solved, self._graph._replace(lean=0 * table.lean)))
        self._is_monotone = lru_cache(maxsize=1024)(lambda paths: is_monotone(list(map(self.rule, paths))))
        self.tree = lru_cache(maxsize=256)(self._tree)
        self.rule = lru_cache(maxsize=4096)(self._rule)

    def conditions(self, path: Route) -> tuple[Condition, ...]:
        return tuple(self._conditions[branch] for branch in path)

    def narrowed(self, places: list[int], most_nodes: int) -> "TreeSearch":
        """A short search with only the tests at these places."""
        table, tests = with_tests(self.table, places), [self.tests[place] for place in places]
        return TreeSearch(table, tests, self.depth, is_monotone=self._check, most_nodes=most_nodes)

    def cost(self, crep_penalty: float, rule_penalty: float, max_rules: int | None) -> float:
        """The best tree's error and penalties."""
        leaves = len(self.tree(crep_penalty, rule_penalty, max_rules))
        return float(self.best_trees(crep_penalty).costs[leaves]) + rule_penalty * leaves

    def _tree(self, crep_penalty: float, rule_penalty: float, max_rules: int | None = None) -> tuple[Route, ...]:
        trees = self.best_trees(crep_penalty)
        return tuple(trees.paths(trees.useful_sizes(rule_penalty, max_rules)[-1]))

    def free_tree(self, crep_penalty: float, rule_penalty: float, max_rules: int | None) -> tuple[Route, ...]:
        """The best tree, whether it is monotone or not."""
        if not self.table.lean.any():
            return self.tree(crep_penalty, rule_penalty, max_rules)
        trees = self._free_trees(crep_penalty)
        return tuple(trees.paths(trees.useful_sizes(rule_penalty, max_rules)[-1]))

    def _best_trees(self, crep_penalty: float) -> BestTrees:
        trees = self._solved(self._graph, crep_penalty)
        if self.table.lean.any():
            free, breaks = self._free_trees(crep_penalty), 0
            for size in free.useful_sizes(0.0, None):
                if free.costs[size] < trees.costs[size] - NOISE and breaks < _MOST_BREAKS_IN_A_ROW:
                    paths = tuple(free.paths(size))
                    breaks = 0 if self._is_monotone(paths) else breaks + 1
                    if not breaks:
                        trees.adopt(paths, free.costs[size])
        return trees

    def _solved(self, graph: Graph, crep_penalty: float) -> BestTrees:
        weights = weights_at(self.table, ())
        return BestTrees(graph, weights.sum() - weights.max(), crep_penalty, self._most_leaves)

    def _rule(self, path: Route) -> Leaf:
        weights = weights_at(self.table, path)
        if self.table.positive >= 0:
            # As in the lookahead, a tie goes against the class of interest.
            weights[self.table.positive] -= NOISE
        return self.conditions(path), int(weights.round(14).argmax())
