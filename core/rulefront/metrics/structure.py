"""The other measures of a rule set's make-up that Onishi et al. list beside CREP. None means not defined."""

from dataclasses import dataclass
from math import comb

import numpy as np

from rulefront.metrics.evaluation import LabelledRows
from rulefront.rules.bitsets import to_mask
from rulefront.rules.ruleset import RuleSet

# Title and explanation, by field of `Structure`.
STRUCTURE_MEASURES = {
    "mean_conditions": ("Conditions per rule", "Else does not count as a rule here."),
    "nauck_complexity": ("Nauck's complexity", "Classes over conditions. Despite the name, higher is simpler."),
    "fraction_uncovered": ("Fraction uncovered", "The share of rows that match no rule but Else."),
    "fraction_overlap": ("Fraction overlap", "The share of rows that match both rules of a pair, over all pairs."),
    "matched_twice": ("Matching two or more rules", "The share of rows for which the order of the rules matters."),
    "uniq": ("Uniq", "Distinct conditions over all conditions. Higher means less repetition."),
    "explanation_size": ("Average explanation size", "The distinct columns that a reader looks at for a decision."),
}


@dataclass(frozen=True)
class Structure:
    """`length` adds up the distinct columns of each rule, for the simplicity score."""

    mean_conditions: float | None
    nauck_complexity: float | None
    fraction_uncovered: float
    fraction_overlap: float
    matched_twice: float
    uniq: float | None
    explanation_size: float
    length: int


def structure(ruleset: RuleSet, rows: LabelledRows) -> Structure:
    outcomes = ruleset.outcomes(rows.rows)
    rules = [rule for rule in ruleset.rules if rule.premises]
    matches = np.zeros(len(rows), dtype=np.int64)
    for outcome in outcomes[: len(rules)]:
        matches += to_mask(outcome.matched, len(rows))
    conditions = len(ruleset.conditions)
    columns_read = sum(
        len({c.column for number in ruleset.rules_read(outcome.number) for c in ruleset.rules[number - 1].conditions})
        * outcome.decided.bit_count()
        for outcome in outcomes
    )
    return Structure(
        mean_conditions=conditions / len(rules) if rules else None,
        nauck_complexity=len(rows.classes) / conditions if rules else None,
        fraction_uncovered=float((matches == 0).mean()),
        fraction_overlap=float((matches * (matches - 1) / 2).mean() / max(comb(len(rules), 2), 1)),
        matched_twice=float((matches > 1).mean()),
        uniq=len(set(ruleset.conditions)) / conditions if rules else None,
        explanation_size=columns_read / len(rows),
        length=sum(len({condition.column for condition in rule.conditions}) for rule in rules),
    )
