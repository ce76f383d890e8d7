"""The learner: its parameters, and the set that holds its cards."""

import math
from dataclasses import dataclass

import numpy as np

from rulefront.errors import listing
from rulefront.learners.base import RuleLearner
from rulefront.learners.declaration import Choice, Method, Whole, parameter
from rulefront.learners.finishing import Finished, rounded
from rulefront.learners.probabilities import with_probabilities
from rulefront.learners.scorecard.growing import Growth, Scorecard
from rulefront.learners.scorecard.questions import questions_for
from rulefront.learners.training import Training
from rulefront.learners.yes_no import YesNo
from rulefront.rules.readings import Sums
from rulefront.rules.ruleset import Rule, RuleSet


@dataclass(kw_only=True, repr=False, eq=False)
class ScorecardClassifier(RuleLearner):
    """A scoring system in the sense of Ustun and Rudin, grown greedily. With `max_points=1`, an m-of-n rule."""

    method = Method(
        name="scorecard",
        title="Scorecard",
        description="A few yes/no questions with small whole points, to fill in and add up by hand.",
        family="Scorecards",
        space={"max_conditions": Whole(1, 12), "max_points": Choice((1, 2, 3, 5))},
    )

    max_conditions: int = parameter(
        5, "Most conditions per card", "With more than two classes, each has a card.", Whole(1, 100)
    )
    max_points: int = parameter(
        3, "Most points per condition", "With 1, the card says that at least m of n must hold.", Whole(1, 20)
    )

    def learn(self, training: Training) -> Finished:
        features, classes = questions_for(training), training.classes
        if len(classes) == 2:
            rarer = int(training.class_sizes[1] <= training.class_sizes[0])
            scored, against = [rarer], classes[1 - rarer]
        else:
            scored, against = list(range(len(classes))), None
        cards = [self._card(training, features, label) for label in scored]
        labels, rules = tuple(classes[label] for label in scored), []
        # By column, so that a person filling in the card looks each value up once.
        for feature in sorted({feature for card in cards for feature in card.points}):
            condition = features.conditions[feature]
            premise = rounded(condition, training) if self.simplify else condition
            rules.append(Rule((premise,), labels[0], weights=tuple(float(c.points.get(feature, 0)) for c in cards)))
        rules.append(Rule((), labels[0], weights=tuple(card.intercept for card in cards)))
        sums = Sums(labels, against, tuple(card.per_point for card in cards))
        blank = [label for label, card in zip(labels, cards, strict=True) if not card.points]
        notes = (f"No condition earns points for {listing(blank)}.",) if blank else ()
        ruleset = RuleSet("additive", tuple(rules), classes=classes, sums=sums)
        return Finished(with_probabilities(ruleset, training), len(rules), notes)

    def _card(self, training: Training, features: YesNo, label: int) -> Scorecard:
        """In the smallest points that say the same, and with odds as short as they are shown."""
        key = ("scorecard", label, self.max_points)
        growth = training.shared(
            key, lambda: Growth(features, label, self.max_points, _usable(training, features, label))
        )
        card = growth.card(self.max_conditions)
        divisor = math.gcd(*card.points.values()) or 1
        return card._replace(
            points={feature: points // divisor for feature, points in card.points.items()},
            per_point=float(f"{card.per_point * divisor:.3g}"),
            intercept=round(float(card.intercept), 2) + 0.0,
        )


def _usable(training: Training, features: YesNo, label: int) -> np.ndarray:
    """A mask of the features that may earn points for a class. Points are positive, so such cards are monotone."""
    constraints = training.constraints
    against = -1 if training.classes[label] == constraints.positive else 1
    return np.array([constraints.allows(c) and constraints.lean(c) != against for c in features.conditions], dtype=bool)
