"""The other measures of a rule set's make-up that Onishi et al. list beside CREP. None means not defined."""

from dataclasses import dataclass
from math import comb

import numpy as np

from rulefront.metrics.rows import LabelledRows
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
    fraction_uncovered: float | None
    fraction_overlap: float | None
    matched_twice: float | None
    uniq: float | None
    explanation_size: float
    length: int


def structure(ruleset: RuleSet, rows: LabelledRows) -> Structure:
    way, outcomes = ruleset.way, ruleset.outcomes(rows.rows)
    rules = [rule for rule in ruleset.rules if rule.length]
    matches = np.zeros(len(rows), dtype=np.int64)
    for outcome in outcomes[: len(rules)]:
        matches += to_mask(outcome.matched, len(rows))
    columns_read = sum(
        len({column for number in way.rules_read(outcome.number) for column in ruleset.rules[number - 1].columns})
        * (outcome.decided & outcome.matched).bit_count()
        + len(ruleset.columns) * (outcome.decided & ~outcome.matched).bit_count()
        for outcome in outcomes
    )
    competing = way.rules_compete
    pairs = max(comb(len(rules), 2), 1)
    distinct = len(set(ruleset.conditions)) + sum(rule.linear is not None for rule in rules)
    return Structure(
        mean_conditions=ruleset.length / (ruleset.size - len(ruleset) + len(rules)) if rules else None,
        nauck_complexity=len(rows.classes) / ruleset.length if rules else None,
        fraction_uncovered=float((matches == 0).mean()) if competing else None,
        fraction_overlap=float((matches * (matches - 1) / 2).mean() / pairs) if competing else None,
        matched_twice=float((matches > 1).mean()) if competing else None,
        uniq=distinct / ruleset.length if rules else None,
        explanation_size=columns_read / len(rows),
        length=sum(len(rule.columns) for rule in rules),
    )
