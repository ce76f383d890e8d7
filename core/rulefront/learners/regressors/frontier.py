"""Frontier for amounts: the same search and the same prices, on squared error."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from rulefront.ensembles.for_amounts import default_regressor
from rulefront.learners.codes import with_code_columns, with_codes_apart
from rulefront.learners.declaration import Real, Whole, parameter
from rulefront.learners.finishing import Finished
from rulefront.learners.frontier.classifier import FrontierClassifier, time_limit_parameter
from rulefront.learners.frontier.graph import grow
from rulefront.learners.frontier.search import MOST_RULES
from rulefront.learners.frontier.trees import BestTrees
from rulefront.learners.notes import on_alternative, on_time_limit
from rulefront.learners.regressors.base import AmountApproximator
from rulefront.learners.regressors.examples import candidate_tests, examples_for
from rulefront.learners.regressors.finishing import finish
from rulefront.learners.regressors.lessons import forest_on, rows_for_a_range
from rulefront.learners.regressors.moments import Moments
from rulefront.learners.regressors.monotone import Path
from rulefront.learners.regressors.sizes import least_rows_parameter, sizes_to_offer
from rulefront.learners.training import Training
from rulefront.rules.conditions import Condition

_TESTS, _NODES = 48, 200
_TESTS_IN_A_PASS, _FEWEST_NODES = 32, 12
# Beside the usual price of CREP, a front has a few trees at so many times that price.
_DEARER, _DEAR_SIZES = 4, (4, 6, 9, 14, 20)


class _Search:
    """One search, from which the tree for any penalties is read."""

    def __init__(self, moments: Moments, tests: Sequence[Condition], depth: int, nodes: int, seconds: float) -> None:
        self._sides = [side for test in tests for side in (test, ~test)]
        lean, deadline = np.zeros(len(self._sides), dtype=np.int64), time.monotonic() + seconds
        graph, _, self.timed_out = grow(moments.look_ahead, lean, depth, deadline, nodes, root_first=False)
        error, most = moments.root_error, min(2**depth, MOST_RULES)
        self.best_trees = lru_cache(maxsize=16)(lambda price: BestTrees(graph, error, price, most))

    def tree(self, crep_penalty: float, rule_penalty: float, max_rules: int | None) -> list[Path]:
        trees = self.best_trees(crep_penalty)
        routes = trees.paths(trees.useful_sizes(rule_penalty, max_rules)[-1])
        return [tuple(self._sides[branch] for branch in route) for route in routes]


@dataclass(kw_only=True, repr=False, eq=False)
class FrontierRegressor(AmountApproximator):
    """The tree of least unexplained variance + `crep_penalty` * CREP + `rule_penalty` * rules that a search finds."""

    method = replace(
        FrontierClassifier.method,
        description="Small trees chosen for error and reading effort together, all from one search.",
        paper_space=None,
    )

    crep_penalty: float = parameter(
        0.008, "Price of reading", "The R² that one more condition read per row must add.", Real(0, 1e6)
    )
    rule_penalty: float = parameter(0.004, "Price of a rule", "The R² that one more rule must add.", Real(0, 1e6))
    max_depth: int = parameter(8, "Most conditions per rule", "A tree's greatest depth.", Whole(1, 30), in_form=True)
    max_rules: int | None = parameter(
        None, "Most rules", "No tree has more rules than this.", Whole(2, MOST_RULES), in_form=True
    )
    min_rows: int | None = least_rows_parameter()
    smoothing: int = parameter(
        3000,
        "Smoothing",
        "Rows invented near the training rows, with the ensemble's amounts, weigh as much as this many real ones. "
        "That steadies small tables.",
        Whole(0, 10**6),
    )
    time_limit: float | None = time_limit_parameter()

    def sweep(self, training: Training, trials: int, complexity: str) -> list[dict[str, Any]]:
        """A penalty that was changed from its default is taken as fixed."""
        free = {} if self.rule_penalty != type(self).rule_penalty else {"rule_penalty": 0.0}
        sizes = sizes_to_offer(trials, most=self.max_rules) if self.max_rules else sizes_to_offer(trials)
        points = [free | {"max_rules": size} for size in sizes]
        if self.crep_penalty == type(self).crep_penalty:
            dear = free | {"crep_penalty": _DEARER * self.crep_penalty}
            points += [dear | {"max_rules": size} for size in _DEAR_SIZES if size <= sizes[-1]]
        return points[:trials]

    def learn(self, training: Training) -> Finished:
        search = self._search(training)
        paths = search.tree(self.crep_penalty, self.rule_penalty, self.max_rules)
        return finish("tree", paths, training, self.simplify, [on_time_limit(self.time_limit)] * search.timed_out)

    def _search(self, training: Training) -> _Search:
        return self._searched(training, _TESTS, _NODES, frozenset())

    def _searched(self, training: Training, most_tests: int, nodes: int, hidden: frozenset[str]) -> _Search:
        least = self.min_rows or rows_for_a_range(len(training))

        def run() -> _Search:
            examples = training.shared(
                ("amount examples", self.smoothing), lambda: examples_for(training, self.smoothing)
            )
            ranked = training.shared(("amount tests", self.smoothing), lambda: candidate_tests(examples, training))
            tests = [test for test in ranked if test.column not in hidden][:most_tests]
            seconds = math.inf if self.time_limit is None else self.time_limit
            return _Search(Moments(examples, tests, least), tests, self.max_depth, nodes, seconds)

        limits = (self.smoothing, least, self.max_depth, self.time_limit, most_tests, nodes, hidden)
        return training.shared(("amount search", limits), run)


@dataclass(kw_only=True, repr=False, eq=False)
class NearBestAmounts(FrontierRegressor):
    """The best tree `without` some columns that a short pass through so many `nodes` finds."""

    without: Sequence[str] = ()
    nodes: int = _FEWEST_NODES

    @staticmethod
    def nodes_for(rules: int) -> int:
        return 2 * rules + _FEWEST_NODES

    def usual_params(self, training: Training) -> dict[str, Any]:
        return {}

    def cost(self, training: Training) -> float:
        """The tree's error and price of reading, on the training rows and the invented ones."""
        search = self._hiding_codes(training)._search(with_codes_apart(_with_teacher(training)))
        leaves = len(search.tree(self.crep_penalty, self.rule_penalty, self.max_rules))
        return float(search.best_trees(self.crep_penalty).costs[leaves])

    def fit_prepared(self, training: Training) -> Finished:
        finished = FrontierRegressor.fit_prepared(self._hiding_codes(training), _with_teacher(training))
        return replace(finished, notes=(on_alternative(self.without),))

    def _hiding_codes(self, training: Training) -> "NearBestAmounts":
        return replace(self, without=with_code_columns(self.without, training.features))

    def _search(self, training: Training) -> _Search:
        return self._searched(training, _TESTS_IN_A_PASS, self.nodes, frozenset(self.without))


def _with_teacher(training: Training) -> Training:
    """A run of methods that explain no ensemble has none."""
    if not training.has_forest:
        training.attach(forest_on(training, default_regressor(training.seed)))
    return training
