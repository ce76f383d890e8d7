"""The learner: its parameters, and the classes' trees as one rule set."""

from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar

import numpy as np

from rulefront.learners.abpt.search import Circuit, PatternSearch
from rulefront.learners.abpt.tautologies import without_tautologies
from rulefront.learners.base import RuleLearner
from rulefront.learners.characteristic import most_reliable_first
from rulefront.learners.declaration import Choice, Method, Whole, parameter
from rulefront.learners.finishing import Finished, rounded
from rulefront.learners.notes import on_unpredicted
from rulefront.learners.probabilities import with_probabilities
from rulefront.learners.training import Training
from rulefront.learners.yes_no import yes_no_features
from rulefront.rules.conditions import AllOf, AnyOf, Condition, Premise
from rulefront.rules.ruleset import Rule, RuleSet

EVALUATIONS = Choice(("boolean", "probabilistic"))
# How far a leaf's worth stays from 0 and 1. Any value below a half ranks the classes alike.
UNCERTAINTY = 0.1


@dataclass(kw_only=True, repr=False, eq=False)
class AbptClassifier(RuleLearner):
    """Alternating Boolean pattern trees (Beck, Fürnkranz and Huynh 2024): the smallest of the most accurate."""

    method = Method(
        name="abpt",
        title="Pattern trees",
        description="One nested AND/OR description for each class, as short as accuracy allows.",
        family="Characteristic rules",
        space={"max_leaves": Whole(1, 30, log=True), "evaluation": EVALUATIONS},
    )
    characteristic: ClassVar[bool] = False

    max_leaves: int = parameter(20, "Most conditions per class", "The leaves of one class's tree.", Whole(1, 60))
    evaluation: str = parameter(
        "boolean", "Evaluation", "The first true tree decides, or each gives a score and the highest wins.", EVALUATIONS
    )

    def learn(self, training: Training) -> Finished:
        labels = list(range(len(training.classes)))
        if not training.as_published:
            # Of equally reliable trees the rarer class's is read first, since Else already speaks for the commonest.
            labels.sort(key=training.class_sizes.tolist().__getitem__)
        grown = (self._grown(training, label) for label in labels)
        trees = most_reliable_first([tree for tree in grown if tree], training)
        if self.evaluation == "probabilistic" and trees:
            ruleset, before = self._graded(trees, training), len(trees)
        else:
            trees = _better_than_else(trees, training)
            ruleset, before = self._boolean(trees, training), len(trees) + 1
        return Finished(ruleset, before, tuple(on_unpredicted(ruleset.class_table[1:], training)))

    def _grown(self, training: Training, label: int) -> Rule | None:
        # A class that weighs next to nothing would still claim every corner that no other class reaches.
        if training.strata.class_totals[label] < 0.5:
            return None
        features = yes_no_features(training)
        search = training.shared(("pattern tree", label), partial(PatternSearch, features, label))
        tree = search.best(self.max_leaves, largest=self.characteristic)
        if tree is None:
            return None
        leaves = [features.conditions[feature] for feature in search.ranked]
        return Rule(_premises(_spelled(tree, leaves)), training.classes[label])

    def _boolean(self, trees: list[Rule], training: Training) -> RuleSet:
        default = training.classes[training.majority]
        if self.simplify:
            kept = []
            for tree in trees:
                short = _shortened(tree, training)
                if short is True:
                    default = tree.label
                    break
                if short:
                    kept.append(short)
            while kept and kept[-1].label == default:
                kept.pop()
            trees = kept
        ruleset = RuleSet("patterns", (*trees, Rule((), default)), classes=training.classes)
        return with_probabilities(ruleset, training)

    def _graded(self, trees: list[Rule], training: Training) -> RuleSet:
        rules = []
        for tree in trees:
            short = self.simplify and _shortened(tree, training)
            # A tree that is true or false throughout still gives scores, so it stays as it is.
            rules.append(with_grades(short if isinstance(short, Rule) else tree, training))
        return with_probabilities(RuleSet("graded", tuple(rules), classes=training.classes), training)


def with_grades(tree: Rule, training: Training) -> Rule:
    """A met leaf is worth over a half and an unmet one under, each the more as that outcome speaks for the class.

    As published, a met leaf is worth the share of the class that meets it, and one not met the class's share of those
    that do not. A narrow leaf is then worth more unmet than met, and a tree of such leaves scores against its class.
    """
    label, totals = training.classes.index(tree.label), training.strata.class_totals

    def grade(condition: Condition) -> tuple[float, float]:
        lacking = training.weigh(training.rows.everyone ^ training.rows.meeting(condition))
        shares = np.array([1 - lacking[label] / totals[label], lacking[label] / (lacking.sum() or 1)])
        if not training.as_published:
            own, others = shares[0], 1 - (lacking.sum() - lacking[label]) / (totals.sum() - totals[label])
            shares = np.array([1 + own / (own + others or 1), (1 - own) / (2 - own - others or 1)]) / 2
        met, unmet = (UNCERTAINTY + (1 - 2 * UNCERTAINTY) * shares).tolist()
        return round(met, 4), round(unmet, 4)

    return replace(tree, grades=tuple(map(grade, tree.conditions)))


def _better_than_else(trees: list[Rule], training: Training) -> list[Rule]:
    """Without the trees that would take more rows from Else's class than they get right."""
    kept, undecided = [], training.rows.everyone
    for tree in trees:
        decided = training.rows.meeting_all(tree.premises) & undecided
        weights = training.weigh(decided).round(6)
        if weights[training.classes.index(tree.label)] >= weights[training.majority]:
            kept.append(tree)
            undecided ^= decided
    return kept


def _shortened(tree: Rule, training: Training) -> Rule | bool:
    short = without_tautologies(AllOf(tree.premises), training.features)
    return short if isinstance(short, bool) else Rule(_premises(rounded(short, training)), tree.label)


def _spelled(tree: Circuit, leaves: list[Condition]) -> Premise:
    if isinstance(tree, int):
        return leaves[tree]
    return (AnyOf if tree.is_or else AllOf)(tuple(_spelled(child, leaves) for child in tree.children))


def _premises(tree: Premise) -> tuple[Premise, ...]:
    return tree.parts if isinstance(tree, AllOf) else (tree,)
