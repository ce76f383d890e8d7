"""Trees like a chosen set but in other columns, judged as the run's own trials were."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, islice
from operator import attrgetter
from typing import Any, NamedTuple

from rulefront.learners.frontier.search import MOST_RULES
from rulefront.search.by_task import PARTS_FOR
from rulefront.search.constraining import fitted, learning_rows
from rulefront.search.context import Context
from rulefront.search.records import ALTERNATIVE, Solution, solution_id
from rulefront.search.trials import MethodSearch

_METHOD = "frontier"
# A pass takes one fit, and judging takes one more for each fold. So many are tried, and the most promising judged.
_PASSES, _JUDGED = 40, 18
# Large trees take longer, and differ in more columns to begin with. From so many leaves, fewer are tried and judged.
_LARGE, _FEWEST = 7, 12
# Other columns often need a rule or two more to say the same.
_GROWTH, _MOST_GROWTH = 0.5, 4
_PRICE_OF_A_RULE = 0.002
# In nodes, how much further a search goes to answer the user's own question.
_THOROUGH = 4
_COST = attrgetter("cost")


class _Tree(NamedTuple):
    cost: float
    columns: tuple[str, ...]
    params: dict[str, Any]


def near_trees(context: Context, chosen: Solution, without: Sequence[str]) -> list[Solution]:
    """Each keeps the run's constraints. No test row has a say in which are found."""
    search = MethodSearch(context.problem, _METHOD, context.ensemble)
    passes = _Passes(context, chosen)
    first = passes.trees(frozenset(without), _THOROUGH if without else 1)
    used = [column for column in chosen.ruleset.columns if column not in without]
    share = min(_LARGE / max(passes.sizes[0], 1), 1.0)
    judged = max(round(_JUDGED * share), _FEWEST)
    tried = list(islice(passes.spreading(frozenset(without), used), max(round(_PASSES * share), _FEWEST)))
    # Each of the chosen set's columns gets its trial, so that none is called needed for want of one.
    witnesses = sorted((min(trees, key=_COST) for trees in tried[: len(used)]), key=_COST)[: judged // 2]
    others = sorted((tree for trees in (first, *tried) for tree in trees), key=_COST)
    distinct: dict[frozenset[str], _Tree] = {}
    for tree in (*witnesses, *others):
        if tree.columns and set(tree.columns) != set(chosen.ruleset.columns):
            distinct.setdefault(frozenset(tree.columns), tree)
    wanted = [*(first if without else ()), *islice(distinct.values(), judged)]
    found = filter(None, (search.solve(tree.params) for tree in wanted))
    named = (replace(each, id=solution_id(ALTERNATIVE, each.ruleset)) for each in found)
    return list({each.id: each for each in named}.values())


class _Passes:
    """On the rows that the shown sets learn from."""

    def __init__(self, context: Context, chosen: Solution) -> None:
        self._training, self._settings = context.problem.learning, context.problem.settings
        self._kind = PARTS_FOR[self._settings.task].near_best
        fixed = dict(self._settings.params.get(_METHOD, {}))
        if "overlap" in self._kind.parameters():
            fixed["overlap"] = False
        if self._settings.paper:
            fixed = {"taught": False, "min_rows": 1} | fixed
        if chosen.method == _METHOD and not chosen.params.get("overlap") and "crep_penalty" in chosen.params:
            fixed["crep_penalty"] = chosen.params["crep_penalty"]
        if chosen.method == _METHOD:
            fixed |= {
                name: chosen.params[name] for name in ("smoothing", "min_rows", "taught") if name in chosen.params
            }
        usual = self._learner(fixed).usual_params(learning_rows(self._training))
        self._params = usual | {"rule_penalty": 0.0} | fixed
        limits, first = self._settings.limits, len(self._training.constraints.first)
        most = min(fixed.get("max_rules") or MOST_RULES, ((limits and limits.max_rules) or MOST_RULES) - first)
        leaves = _leaves_like(chosen) - first
        growths = (0, int(leaves <= _LARGE), min(int(_GROWTH * leaves) + 1, _MOST_GROWTH))
        self.sizes = sorted({max(min(leaves + growth, most), 2) for growth in growths})

    def trees(self, without: frozenset[str], effort: int = 1) -> list[_Tree]:
        """One for each size, all from the same pass."""
        found, nodes = [], effort * self._kind.nodes_for(self.sizes[-1])
        for size in self.sizes:
            params = self._params | {"max_rules": size, "without": sorted(without), "nodes": nodes}
            learner = self._learner(params)
            ruleset = fitted(learner, self._training).ruleset
            cost = learner.cost(learning_rows(self._training)) + _PRICE_OF_A_RULE * len(ruleset)
            found.append(_Tree(cost, ruleset.columns, params))
        return found

    def spreading(self, without: frozenset[str], used: Sequence[str]) -> Iterator[list[_Tree]]:
        """Without each column that is `used`, then with them all. Then the best tree so far gives up one, and so on."""
        order, seen, grown = count(), set(), {frozenset(used)}
        waiting = [(-1.0, next(order), avoided) for avoided in (*(without | {column} for column in used), without)]
        while waiting:
            avoided = heapq.heappop(waiting)[2]
            if avoided in seen:
                continue
            seen.add(avoided)
            trees = self.trees(avoided)
            yield trees
            for tree in trees:
                # A tree that was met before waits its turn, or passes would keep coming back to it.
                delay = frozenset(tree.columns) in grown
                grown.add(frozenset(tree.columns))
                for column in tree.columns:
                    heapq.heappush(waiting, (tree.cost + delay, next(order), avoided | {column}))

    def _learner(self, params: dict[str, Any]) -> Any:
        return self._kind(simplify=self._settings.simplify, **params)


def _leaves_like(chosen: Solution) -> int:
    """A tree needs a split for each different test of a list or a sum."""
    ruleset = chosen.ruleset
    if ruleset.kind == "tree":
        return len(ruleset)
    tests = {frozenset((condition, ~condition)) for condition in ruleset.conditions}
    return max(min(len(tests) + 1, 2 * ruleset.size), len(chosen.train.classes))
