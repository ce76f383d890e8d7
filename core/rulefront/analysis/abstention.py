"""Accuracy against the share of rows answered, as a nearest-rule set's floor rises."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rulefront.metrics.rows import LabelledRows, labelled_rows
from rulefront.rules.deciding import shares_met, top_and_lead
from rulefront.rules.readings import TIE
from rulefront.rules.ruleset import RuleSet


@dataclass(frozen=True)
class Answering:
    """With this floor, the set answers the share `answered` of the rows, and `accuracy` of those rightly."""

    floor: float
    answered: float
    accuracy: float


def abstention_curve(rules: RuleSet, X: Any, y: Any) -> list[Answering]:
    """A point for each floor that answers fewer rows than the last, under the set's own margin.

    A set that cannot abstain has the one point.
    """
    return abstention_on(rules, labelled_rows([rules], X, y))


def abstention_on(ruleset: RuleSet, rows: LabelledRows) -> list[Answering]:
    right = rows.decide(ruleset)[1] == rows.y
    if ruleset.nearest is None:
        return [Answering(0.0, 1.0, float(right.mean()))]
    top, lead = top_and_lead(ruleset, shares_met(ruleset, rows.rows))
    clear = lead >= ruleset.nearest.margin - TIE
    answers = {float(floor): clear & (top >= floor - TIE) for floor in np.unique(top[clear])}
    return [Answering(floor, float(given.mean()), float(right[given].mean())) for floor, given in answers.items()]
