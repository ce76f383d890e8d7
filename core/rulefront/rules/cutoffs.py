"""How risky a set finds each row, and the same set with its cut-off moved."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from rulefront.data.labels import Label
from rulefront.rules.bitsets import RowSets
from rulefront.rules.deciding.grades import ByGrades
from rulefront.rules.deciding.sums import BySums
from rulefront.rules.readings import LeadOdds
from rulefront.rules.rule import Rule
from rulefront.rules.ruleset import RuleSet

# Coarser than a tie, so that a cut-off between two risks parts them wherever it is worked out.
_DIGITS = 6


def risks(ruleset: RuleSet, positive: Label, rows: RowSets) -> np.ndarray:
    """A number for each row that rises with the chance of `positive`: a probability, points, a total or a lead."""
    way = ruleset.way
    if isinstance(way, BySums):
        sums = way.sums
        if sums.against is not None:
            found = (way.points if sums.is_single_card else way.totals)(rows)[0] * sums.toward(positive, (1,))
        else:
            above, own = way.totals(rows) - np.array(way.cutoffs)[:, None], sums.scored.index(positive)
            found = above[own] - np.delete(above, own, axis=0).max(axis=0)
        return found.round(_DIGITS)
    if isinstance(way, ByGrades):
        return way.leads(rows)[ruleset.classes.index(positive)].round(_DIGITS)
    return rule_risks(ruleset, positive)[ruleset.decide(rows).rule]


def rule_risks(ruleset: RuleSet, positive: Label) -> np.ndarray:
    """Where one rule decides a row: the probability that each gives, by its number. Number 0 is a tree's fallback."""
    return ruleset.way.rule_probabilities[:, ruleset.classes.index(positive)].round(_DIGITS)


def with_cutoff(ruleset: RuleSet, positive: Label, below: float, above: float) -> RuleSet:
    """The set that flags the rows of risk `above` or more, and none of risk `below` or less."""
    way, middle = ruleset.way, _roundest_between(below, above)
    if isinstance(way, BySums):
        sums, toward = way.sums, way.sums.toward(positive, np.ones(len(way.sums.scored)).tolist())
        if sums.is_single_card:
            return replace(ruleset, sums=replace(sums, needed=round(above if toward > 0 else -below)))
        if sums.against is not None:
            return replace(ruleset, sums=replace(sums, cutoffs=(toward * middle + 0.0,)))
        moved = np.array(way.cutoffs) + [middle * (label == positive) for label in sums.scored]
        return replace(ruleset, sums=replace(sums, cutoffs=tuple(moved.round(10).tolist())))
    if isinstance(way, ByGrades):
        return _regraded(ruleset, positive, middle)
    return flagging(ruleset, positive, np.flatnonzero(rule_risks(ruleset, positive) >= above).tolist())


def flagging(ruleset: RuleSet, positive: Label, numbers: Collection[int]) -> RuleSet:
    """These rules give `positive`. Any other that gave it gives the class that is next most likely."""
    chances, own = ruleset.way.rule_probabilities.copy(), ruleset.classes.index(positive)
    chances[:, own] = -1

    def label(number: int, given: Label) -> Label:
        if number in numbers:
            return positive
        return ruleset.classes[chances[number].argmax()] if given == positive else given

    rules = tuple(replace(rule, label=label(number, rule.label)) for number, rule in enumerate(ruleset.rules, start=1))
    # Rules that overlap may now disagree, so their order counts.
    ordered = ruleset.kind == "unordered" and not ruleset.nearest and rules != ruleset.rules
    fallback = None if ruleset.fallback is None else label(0, ruleset.fallback)
    return replace(ruleset, kind="list" if ordered else ruleset.kind, rules=rules, fallback=fallback)


def _regraded(ruleset: RuleSet, positive: Label, lead: float) -> RuleSet:
    """Adding to every worth of a tree adds as much to its score. All worths shrink first, to stay within 0 and 1."""
    scale = 1 / (1 + abs(lead))

    def regraded(rule: Rule) -> Rule:
        bonus = max(-lead if rule.label == positive else lead, 0)
        grades = (np.array(rule.grades) + bonus) * scale
        return replace(rule, grades=tuple(map(tuple, grades.round(_DIGITS + 2).clip(0, 1).tolist())))

    def moved(odds: LeadOdds) -> LeadOdds:
        shift = lead if odds.label == positive else -lead * (len(ruleset.classes) == 2)
        return LeadOdds(odds.label, round(odds.intercept + odds.per_lead * shift, 3), round(odds.per_lead / scale, 3))

    return replace(ruleset, rules=tuple(map(regraded, ruleset.rules)), odds=tuple(map(moved, ruleset.odds)))


def _roundest_between(low: float, high: float) -> float:
    middle, reach = low / 2 + high / 2, (high - low) / 4
    return next((cut for digits in range(12) if abs((cut := round(middle, digits)) - middle) <= reach), middle)
