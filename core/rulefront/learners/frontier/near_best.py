"""Frontier's near-best trees: short passes over one search's tests, each without some columns."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rulefront.ensembles.models import default_ensemble, train_forest
from rulefront.learners.class_order import in_own_order
from rulefront.learners.codes import with_code_columns, with_codes_apart
from rulefront.learners.finishing import Draft, Finished
from rulefront.learners.frontier.classifier import _USUAL_CREP_PRICE, FrontierClassifier
from rulefront.learners.frontier.examples import examples_for
from rulefront.learners.frontier.search import TreeSearch
from rulefront.learners.frontier.stand_ins import stand_ins
from rulefront.learners.frontier.table import BitTable, with_tests
from rulefront.learners.notes import on_alternative
from rulefront.learners.training import Training
from rulefront.metrics.fronts import least_rows
from rulefront.rules.conditions import Condition

_FEWEST_NODES = 12
# A node takes time by the classes, and by the square of the tests.
_MOST_TESTS, _MOST_TESTS_BY_CLASSES, _STAND_INS = 64, 40, 2
# So many of the search's own tests come before any stand-in.
_LEADING_TESTS = 24
_OF_A_PASS = (
    "aim",
    "smoothing",
    "taught",
    "min_rows",
    "categories_first",
    "unmixed",
    "max_depth",
    "crep_penalty",
    "nodes",
)


@dataclass(kw_only=True, repr=False, eq=False)
class NearBestTree(FrontierClassifier):
    """The best tree `without` some columns that a pass through so many `nodes` finds."""

    without: Sequence[str] = ()
    nodes: int = _FEWEST_NODES

    @staticmethod
    def nodes_for(rules: int) -> int:
        return rules + _FEWEST_NODES

    def usual_params(self, training: Training) -> dict[str, Any]:
        """What a comparison would choose for these rows."""
        smoothing, taught = self._teaching(_as_seen(training))
        price = round(_USUAL_CREP_PRICE / len(training.classes), 5)
        least = self.min_rows or least_rows(training.class_sizes)
        return {"crep_penalty": price, "smoothing": smoothing, "min_rows": least, "taught": taught}

    def cost(self, training: Training) -> float:
        """The tree's error and price of reading, on the training rows and the invented ones."""
        search = self._pass(_as_seen(training), with_code_columns(self.without, training.features))
        leaves = len(search.tree(self.crep_penalty, self.rule_penalty, self.max_rules))
        return float(search.best_trees(self.crep_penalty).costs[leaves])

    def fit_prepared(self, training: Training) -> Finished:
        seen = replace(self, without=with_code_columns(self.without, training.features))
        finished = FrontierClassifier.fit_prepared(seen, _with_teacher(training))
        return replace(finished, notes=(on_alternative(self.without),))

    def learn(self, training: Training) -> Draft:
        search = self._pass(training, self.without)
        return Draft("tree", list(map(search.rule, search.tree(self.crep_penalty, self.rule_penalty, self.max_rules))))

    def _pass(self, training: Training, hidden: Sequence[str]) -> TreeSearch:
        known = ("near best", *(getattr(self, name) for name in _OF_A_PASS))

        def search() -> TreeSearch:
            table, tests, useful = training.shared(known, lambda: self._widened(training))
            kept = [place for place, test in enumerate(tests) if test.column not in hidden]
            if len(kept) > (most := _MOST_TESTS if table.classes == 2 else _MOST_TESTS_BY_CLASSES):
                kept = _likeliest(table, kept, useful)[:most]
            return TreeSearch(
                with_tests(table, kept), [tests[at] for at in kept], self.max_depth, most_nodes=self.nodes
            )

        return training.shared((*known, frozenset(hidden)), search)

    def _widened(self, training: Training) -> tuple[BitTable, list[Condition], list[int]]:
        """The search's tests with stand-ins for those of its best tree, and the places of that tree's own."""
        smoothing, min_rows, taught = self.smoothing or 0, self.min_rows or 1, bool(self.taught)
        table, tests = self._table(training, smoothing, min_rows, taught)
        tree = TreeSearch(table, tests, self.max_depth, most_nodes=self.nodes).tree(self.crep_penalty, 0.0)
        useful = [tests[at] for at, _ in Counter(branch // 2 for path in tree for branch in path).most_common()]
        added = filter(training.constraints.allows, stand_ins(useful, training.features))
        if len(wider := list(dict.fromkeys([*tests[:_LEADING_TESTS], *added, *tests]))) > len(tests):
            examples = examples_for(training, self.aim == "fidelity", smoothing, taught)
            table, tests = self._tabulated(training, examples, wider, min_rows), wider
        return table, tests, list(map(tests.index, useful))


def _likeliest(table: BitTable, allowed: list[int], useful: Sequence[int]) -> list[int]:
    """The tests of the best tree, then the nearest stand-ins for those of them that are not allowed, then the rest."""
    sides, total, stand_ins = table.branches[::2], np.bitwise_count(table.everyone).sum(), []
    for test in (test for test in useful if test not in allowed):
        unlike = np.bitwise_count(sides[allowed] ^ sides[test]).sum(axis=1)
        stand_ins += [
            allowed[place] for place in np.minimum(unlike, total - unlike).argsort(kind="stable")[:_STAND_INS]
        ]
    return list(dict.fromkeys([*(test for test in useful if test in allowed), *stand_ins, *allowed]))


def _as_seen(training: Training) -> Training:
    """The very rows that `learn` gets, so that its passes are not made twice."""
    return with_codes_apart(in_own_order(_with_teacher(training)))


def _with_teacher(training: Training) -> Training:
    """A run of methods that explain no ensemble has none."""
    if not training.has_forest:
        model, seed = default_ensemble(training.seed), training.seed
        training.attach(train_forest(model, training.features, training.y, training.weights, training.categories, seed))
    return training
