"""Which leaf of a very large tree each row reaches, without trying every rule on every row."""

from collections.abc import Sequence

import numpy as np

from rulefront.data.features import Features
from rulefront.rules.bitsets import RowSets
from rulefront.rules.conditions import Premise, Threshold
from rulefront.rules.rule import Rule

_NEIGHBOURS = 48


def first_matches(rules: Sequence[Rule], features: Features) -> np.ndarray:
    """For each row, the number of the first rule that it matches, or 0.

    Neighbouring leaves share most of their path, so each group of them is tried only on the rows that get that far.
    """
    numbers = np.zeros(len(features), dtype=np.intp)
    for start in range(0, len(rules), _NEIGHBOURS):
        group = rules[start : start + _NEIGHBOURS]
        rows = np.flatnonzero(RowSets(features).mask(_implied_by_all(group)) & (numbers == 0))
        near = RowSets(Features(features.columns, features.matrix.take(rows, axis=1)))
        for number, rule in reversed(list(enumerate(group, start=start + 1))):
            numbers[rows[near.mask(rule.premises)]] = number
    return numbers


def _implied_by_all(rules: Sequence[Rule]) -> list[Premise]:
    """The premises that all the rules have, and the loosest of each bound that they all set."""
    by_subject = [{_subject(premise): premise for premise in rule.premises} for rule in rules]
    implied = []
    for subject, premise in by_subject[0].items():
        if any(subject not in premises for premises in by_subject):
            continue
        if isinstance(premise, Threshold):
            bounds = [bound for premises in by_subject if isinstance(bound := premises[subject], Threshold)]
            values, or_missing = [bound.value for bound in bounds], any(bound.or_missing for bound in bounds)
            if "<" in premise.op:
                premise = Threshold(premise.column, "<=", max(values), or_missing)
            else:
                premise = Threshold(premise.column, ">=", min(values), or_missing)
        implied.append(premise)
    return implied


def _subject(premise: Premise) -> object:
    return (premise.column, "<" in premise.op) if isinstance(premise, Threshold) else premise
