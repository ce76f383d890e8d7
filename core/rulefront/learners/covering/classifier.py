"""The learner: its parameters, and the classes' rules as one unordered set."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from rulefront.learners.base import RuleLearner
from rulefront.learners.characteristic import SUPPORTING, most_reliable_first, supported, why_not, with_nearest
from rulefront.learners.covering.growing import Coverer
from rulefront.learners.covering.heuristics import MEASURES, Heuristic
from rulefront.learners.declaration import SWITCH, Choice, Method, Real, Whole, parameter
from rulefront.learners.finishing import Draft, Finished, rounded
from rulefront.learners.notes import on_unpredicted
from rulefront.learners.probabilities import with_probabilities
from rulefront.learners.training import Training
from rulefront.learners.yes_no import yes_no_features
from rulefront.rules.readings import Nearest
from rulefront.rules.ruleset import Rule, RuleSet


@dataclass(kw_only=True, repr=False, eq=False)
class CoveringClassifier(RuleLearner):
    """Separate-and-conquer, with the heuristics of Stecher, Janssen and Fürnkranz (2014).

    The defaults give discriminative rules, and `inverted=True, supporting=5` characteristic ones.
    """

    method = Method(
        name="covering",
        title="Covering",
        description="Separate rules for every class; a row that matches none can go to the rule that it comes nearest.",
        family="Characteristic rules",
        space={
            "heuristic": Choice(MEASURES),
            "inverted": SWITCH,
            "m": Real(0.5, 100, log=True),
            "min_class_share": Real(0.002, 0.25, log=True),
            "max_rules": Whole(1, 15, log=True),
            "max_conditions": Whole(1, 12, log=True),
            "supporting": Choice((0, 2, 5)),
            "unmatched": Choice(("auto", "rule", "box")),
        },
    )

    heuristic: str = parameter("laplace", "Heuristic", "What picks a rule's next condition.", Choice(MEASURES))
    inverted: bool = parameter(
        False, "Invert the heuristic", "Judge the rows shut out, which gives more and milder conditions.", SWITCH
    )
    m: float = parameter(
        22.466, "Weight of the prior", "The m of the m-estimate; more favours wide rules.", Real(0, 1e6)
    )
    min_rows: int = parameter(
        2, "Least rows per rule", "The rows of its class that a rule must add.", Whole(1, 1_000_000)
    )
    min_class_share: float = parameter(
        0.002, "Least share of a class", "The same as a share of the class's rows; the larger applies.", Real(0, 1)
    )
    max_rules: int | None = parameter(None, "Most rules per class", "Else is not counted.", Whole(1, 10_000))
    max_conditions: int | None = parameter(
        None, "Most conditions per rule", "Supporting conditions count too.", Whole(1, 1000)
    )
    supporting: int = parameter(
        0, "Supporting conditions", "Up to this many more per rule, which all its rows meet anyway.", SUPPORTING
    )
    least_excluded: float = parameter(
        0.2, "Least share shut out", "The share of other classes that a supporting condition must exclude.", Real(0, 1)
    )
    unmatched: str = parameter(
        "auto",
        "Unmatched rows",
        "They go to Else, the nearest rule or the nearest box. Auto is Else, or the nearest rule with supporting ones.",
        Choice(("auto", "else", "rule", "box")),
    )

    def learn(self, training: Training) -> Draft | Finished:
        rules = most_reliable_first(list(self._rules(training)), training)
        default = Rule((), training.classes[training.majority])
        notes = on_unpredicted((training.classes.index(rule.label) for rule in (*rules, default)), training)
        if self.supporting or self.unmatched in ("rule", "box"):
            reason = self.unmatched != "else" and why_not(RuleSet("unordered", (*rules, default)))
            if not reason:
                return Finished(self._characteristic(rules, default, training), len(rules) + 1, tuple(notes))
            notes.append(
                f"{reason} Unmatched rows go to Else{', and no conditions are added' * bool(self.supporting)}."
            )
        return Draft("unordered", [(r.conditions, training.classes.index(r.label)) for r in (*rules, default)], notes)

    def _rules(self, training: Training) -> Iterator[Rule]:
        features, heuristic = yes_no_features(training), Heuristic(self.heuristic, self.inverted, self.m)
        for label, size in enumerate(training.class_sizes):
            least = min(max(self.min_rows, math.ceil(self.min_class_share * size)), size)
            coverer = Coverer(features, label, heuristic, least, self.max_conditions)
            yield from (Rule(found, training.classes[label]) for found in islice(coverer.rules(), self.max_rules))

    def _characteristic(self, rules: list[Rule], default: Rule, training: Training) -> RuleSet:
        """Simplifying drops no rule here, since any may be some row's nearest."""
        extended = []
        for rule in rules:
            room = self.supporting if self.max_conditions is None else self.max_conditions - rule.length
            longer = supported(rule, training, min(self.supporting, room), self.least_excluded)
            # Moving a box's side would change the distances to it.
            if self.simplify and self.unmatched != "box":
                longer = replace(longer, premises=tuple(rounded(premise, training) for premise in longer.premises))
            extended.append(longer)
        if self.unmatched == "else":
            return with_probabilities(RuleSet("unordered", (*extended, default), classes=training.classes), training)
        return with_nearest([*extended, default], training, Nearest("box" if self.unmatched == "box" else "rule"))
