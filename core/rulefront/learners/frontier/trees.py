"""The graph's cheapest tree of each size, by dynamic programming from the deepest nodes up."""

from collections.abc import Iterator, Sequence

import numpy as np

from rulefront.kernels import kernel
from rulefront.learners.frontier.graph import Graph
from rulefront.learners.frontier.lookahead import NOISE

Route = tuple[int, ...]


class BestTrees:
    """`costs[k]` is the least error + `crep_penalty` * CREP of a tree with k leaves.

    A split of a monotone column ends one side in a leaf that nothing on the other can pass: the class of interest on
    the side toward it, or another class on the side away from it. Whatever else the tree does, it is then monotone.
    """

    def __init__(self, graph: Graph, root_error: float, crep_penalty: float, most_leaves: int) -> None:
        self._graph = graph
        self._crep_penalty = crep_penalty
        self.costs, self._test, self._left_leaves = _solve(graph, float(crep_penalty), most_leaves)
        self.costs[1] = root_error
        self._adopted: dict[int, Sequence[Route]] = {}

    def adopt(self, paths: Sequence[Route], cost: float) -> None:
        """Take a cheaper tree from elsewhere as the best of its size."""
        self._adopted[len(paths)], self.costs[len(paths)] = paths, cost

    def useful_sizes(self, rule_penalty: float, max_rules: int | None) -> list[int]:
        """The sizes whose best tree is cheaper than all smaller ones. The last is the cheapest of all."""
        total = (self.costs + rule_penalty * np.arange(len(self.costs)))[: max_rules and max_rules + 1]
        return (1 + np.flatnonzero(total[1:] < np.minimum.accumulate(total)[:-1] - NOISE)).tolist()

    def paths(self, leaves: int, node: int = 0, above: Route = ()) -> Iterator[Route]:
        """The branches from the root to each leaf."""
        if not above and leaves in self._adopted:
            yield from self._adopted[leaves]
            return
        if leaves == 1:
            yield above
            return
        first, left = 2 * int(self._test[node, leaves]), int(self._left_leaves[node, leaves])
        for branch, size in ((first, left), (first + 1, leaves - left)):
            child = self._graph.child[node, branch]
            if size == 1 or child >= 0:
                yield from self.paths(size, child, (*above, branch))
            else:
                stump = self._stump(node, branch)
                yield from ((*above, branch, 2 * stump + side) for side in (0, 1))

    def _stump(self, node: int, branch: int) -> int:
        place = node * self._graph.child.shape[1] + branch
        test, error, crep = self._graph.stumps[slice(*self._graph.stump_starts[place : place + 2])].T
        return int(test[np.argmin(error + self._crep_penalty * crep)])


@kernel
def _solve(graph: Graph, crep_penalty: float, most_leaves: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The root's costs (leaves + 1,); and (nodes, leaves + 1) the best test, and the leaves on its first side."""
    nodes, tests = graph.allowed.shape
    cost = np.full((nodes, most_leaves + 1), np.inf)
    best_test = np.zeros((nodes, most_leaves + 1), np.int16)
    left_leaves = np.zeros((nodes, most_leaves + 1), np.int16)
    largest = np.full(nodes, 1)
    sides, sizes = np.empty((2, most_leaves + 1)), np.empty(2, np.int64)
    for node in graph.deepest_first:
        for test in range(tests):
            if not graph.allowed[node, test]:
                continue
            for side in range(2):
                branch = 2 * test + side
                child, toll = graph.child[node, branch], crep_penalty * graph.crep[node, branch]
                sides[side, 1] = toll + graph.error[node, branch]
                if child >= 0:
                    sizes[side] = largest[child]
                    for leaves in range(2, largest[child] + 1):
                        sides[side, leaves] = toll + cost[child, leaves]
                else:
                    place, cheapest = 2 * tests * node + branch, np.inf
                    for stump in range(graph.stump_starts[place], graph.stump_starts[place + 1]):
                        cheapest = min(cheapest, graph.stumps[stump, 1] + crep_penalty * graph.stumps[stump, 2])
                    sizes[side], sides[side, 2] = 2, toll + cheapest
            lean = graph.lean[2 * test]
            left_ends = lean == 0 or graph.flagged[node, 2 * test] == (lean > 0)
            right_ends = lean == 0 or graph.flagged[node, 2 * test + 1] == (lean < 0)
            for left in range(1, sizes[0] + 1):
                most_right = sizes[1] if lean == 0 or (left == 1 and left_ends) else int(right_ends)
                for right in range(1, min(most_right, most_leaves - left) + 1):
                    leaves, total = left + right, sides[0, left] + sides[1, right]
                    if total < cost[node, leaves] - NOISE:
                        cost[node, leaves], best_test[node, leaves], left_leaves[node, leaves] = total, test, left
        # Sizes beyond the cheapest can be part of no best tree.
        for leaves in range(2, most_leaves + 1):
            if cost[node, leaves] < cost[node, largest[node]] - NOISE:
                largest[node] = leaves
    return cost[0].copy(), best_test, left_leaves
