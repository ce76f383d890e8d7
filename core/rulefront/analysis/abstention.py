"""Accuracy against the share of rows answered, as a nearest-rule set's floor rises."""

from dataclasses import dataclass
from typing import Any

from rulefront.analysis.scope import require
from rulefront.metrics.evaluation import suited_to
from rulefront.metrics.rows import LabelledRows, labelled_rows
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

    >>> import pandas as pd
    >>> rules = RuleSet.from_text("IF a > 0 AND b > 0 THEN yes IF a < 0 THEN no ELSE no UNMATCHED BY NEAREST RULE")
    >>> abstention_curve(rules, pd.DataFrame({"a": [1, 1], "b": [1, 0]}), ["yes", "no"])
    [Answering(floor=0.5, answered=1.0, accuracy=0.5), Answering(floor=1.0, answered=0.5, accuracy=1.0)]
    """
    rules = suited_to(rules, y)
    return abstention_on(rules, labelled_rows([rules], X, y))


def abstention_on(ruleset: RuleSet, rows: LabelledRows) -> list[Answering]:
    require("abstention", ruleset.task)
    right = rows.decide(ruleset)[1] == rows.y
    answers = ruleset.way.answers_by_floor(rows.rows)
    return [Answering(floor, float(given.mean()), float(right[given].mean())) for floor, given in answers.items()]
