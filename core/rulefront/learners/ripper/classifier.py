"""The learner: its parameters, and the classes' lists laid end to end."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rulefront.learners.base import RuleLearner
from rulefront.learners.declaration import SWITCH, Method, Real, Whole, parameter
from rulefront.learners.finishing import Draft
from rulefront.learners.notes import on_sample, on_unpredicted
from rulefront.learners.recoding import recoding_of
from rulefront.learners.ripper.lists import ListLearner, RankRule, uncovered
from rulefront.learners.ripper.table import RankTable
from rulefront.learners.training import Training


@dataclass(kw_only=True, repr=False, eq=False)
class RipperClassifier(RuleLearner):
    """Repeated incremental pruning to produce error reduction (Cohen 1995), as in Weka's JRip."""

    method = Method(
        name="ripper",
        title="RIPPER",
        description="A checklist that picks out the rarer outcomes first and leaves the commonest as the default.",
        family="Rule lists",
        space={"min_class_share": Real(0.005, 0.95, log=True), "folds": Whole(2, 5), "prune": SWITCH},
    )

    min_rows: int = parameter(
        2, "Least rows per rule", "The rows of its class that a growing rule must keep.", Whole(1, 1_000_000)
    )
    min_class_share: float = parameter(
        0.0, "Least share of a class", "The same as a share of the class's rows; the larger applies.", Real(0, 1)
    )
    prune: bool = parameter(True, "Prune", "Shorten rules on held-back rows, and optimise the list.", SWITCH)
    folds: int = parameter(3, "Folds", "One part in this many is held back for pruning a rule.", Whole(2, 100))
    passes: int = parameter(2, "Optimisation passes", "How often each rule is revisited.", Whole(0, 100))
    check_error: bool = parameter(True, "Check errors", "Reject rules that are wrong half the time or more.", SWITCH)

    def learn(self, training: Training) -> Draft:
        recoding = recoding_of(training, gaps=not training.as_published)
        table = training.shared("ripper table", lambda: RankTable(recoding.recast(training)))
        rules, open_rows = [], table.everyone
        for rule, own_label in self._rules(table, np.random.default_rng(training.seed)):
            # A rule predicts the majority of the rows that reach it, which is nearly always its own class.
            weights = [table.strata.weight_in(each, rule.covers & open_rows) for each in range(len(training.classes))]
            label = weights.index(max(weights)) if any(weights) else own_label
            rules.append(([table.condition(test) for test in rule.tests], label))
            open_rows &= ~rule.covers
            if not rule.tests:
                break
        notes = on_sample(len(table), training, "Rules were learned")
        notes += on_unpredicted((label for _, label in rules), training)
        return Draft("list", recoding.restored_rules(rules), notes)

    def _rules(self, table: RankTable, random: np.random.Generator) -> Iterator[tuple[RankRule, int]]:
        """Each rule with the class that it was learned for, rarest class first, and last the default rule."""
        sizes = np.bincount(table.y)
        order = np.lexsort((random.random(len(sizes)), sizes))
        # NumPy sorts narrow integers in linear time, which every split relies on.
        turns = np.argsort(order).astype(np.min_scalar_type(len(order)))
        growing_share = (self.folds - 1) / self.folds if self.prune else 1
        rows = table.everyone
        for label in order[:-1].tolist():
            if not rows & table.class_bits[label]:
                continue
            least = max(self.min_rows, math.ceil(self.min_class_share * growing_share * sizes[label]))
            learner = ListLearner(table, label, rows, turns, random, self.folds, least, self.prune, self.check_error)
            rules = learner.learn(self.passes)
            yield from ((rule, label) for rule in rules)
            rows = uncovered(rows, rules)
        yield RankRule((), rows), int(order[-1])
