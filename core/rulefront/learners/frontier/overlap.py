"""Sets of rules that may overlap where they agree, made from a search's trees."""

import math
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache

import numpy as np

from rulefront.learners.frontier.lookahead import NOISE
from rulefront.learners.frontier.loosening import LooseRules, loosen
from rulefront.learners.frontier.measuring import CostedSet, Measurer, RouteRule
from rulefront.learners.frontier.search import TreeSearch
from rulefront.learners.frontier.trees import Route

# Loosening saves CREP, so it starts from the trees of a lower price.
_DISCOUNT = 8
_DEFAULTS_TRIED = 2


class Loosener:
    """All its sets together take about `seconds` at most."""

    def __init__(self, search: TreeSearch, seconds: float) -> None:
        self._search = search
        self._seconds_left = seconds
        self.timed_out = False
        self.best = lru_cache(maxsize=256)(self._best)

    @cached_property
    def _measurer(self) -> Measurer:
        return Measurer(self._search.table)

    def _best(self, crep_penalty: float, rule_penalty: float, max_rules: int | None) -> tuple[RouteRule, ...]:
        """Empty if no set beats the tree. A set has no more rules and CREP than the tree at the discounted price."""

        def cost(found: CostedSet) -> float:
            return found.error + crep_penalty * found.crep + rule_penalty * len(found.rules)

        deadline = time.monotonic() + self._seconds_left
        to_beat = cost(self._measured(self._search.tree(crep_penalty, rule_penalty, max_rules)))
        bound = self._measured(self._search.free_tree(crep_penalty / _DISCOUNT, rule_penalty, max_rules))
        if self._search.table.lean.any():
            # That tree may not be monotone, and is then no choice that a set must match in CREP.
            bound = bound._replace(crep=math.inf)
        # The leaves of a larger tree are purer, and hold patterns that a small tree has no room for.
        larger = self._measured(self._search.free_tree(crep_penalty / _DISCOUNT, 0.0, 2 * len(bound.rules)))
        best: tuple[RouteRule, ...] = ()
        for start in _starts(dict.fromkeys((bound, larger)), self._search) if len(bound.rules) > 2 else ():
            if time.monotonic() >= deadline:
                self.timed_out = True
                break
            found = self._loosened(start, bound, crep_penalty, rule_penalty)
            if found and cost(found) < to_beat - NOISE:
                best, to_beat = found.rules, cost(found)
        self._seconds_left = deadline - time.monotonic()
        return best

    def _loosened(
        self, start: LooseRules, bound: CostedSet, crep_penalty: float, rule_penalty: float
    ) -> CostedSet | None:
        """A set that ends outside the bound goes on from there, at twice the price of CREP."""
        for price in (crep_penalty, 2 * crep_penalty):
            loosen(self._search.table, start, float(price), float(rule_penalty), len(bound.rules))
            found = self._measurer.overlapping(_living(start), start.default)
            if found and len(found.rules) <= len(bound.rules) and found.crep <= bound.crep + NOISE:
                return found
        return None

    def _measured(self, paths: Iterable[Route]) -> CostedSet:
        return self._measurer.tree([(path, self._search.rule(path)[1]) for path in paths])


def _starts(trees: Iterable[CostedSet], search: TreeSearch) -> Iterator[LooseRules]:
    """Else can replace the most rules if it takes a class with many leaves.

    On a monotone column, a rule keeps only the branches that lean its way, so the set is monotone in any order.
    """
    table, depth = search.table, search.depth
    for tree in trees:
        labels = [label for _, label in tree.rules]
        paths = [
            [branch for branch in path if table.lean[branch] != (-1 if label == table.positive else 1)]
            for path, label in tree.rules
        ]
        branches = np.array([(*path, *[0] * (depth - len(path))) for path in paths], dtype=np.int64)
        sizes = np.array([len(path) for path in paths], dtype=np.int64)
        for default, _ in Counter(labels).most_common(_DEFAULTS_TRIED):
            yield LooseRules(branches.copy(), sizes.copy(), np.array(labels, dtype=np.int64), default)


def _living(rules: LooseRules) -> list[RouteRule]:
    listed = zip(rules.branches.tolist(), rules.sizes.tolist(), rules.labels.tolist(), strict=True)
    return [(tuple(branches[:size]), label) for branches, size, label in listed if size]
