"""A set's probabilities, from the training rows as they are: class weights set the decision, and nothing else."""

from dataclasses import replace

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from rulefront.data.labels import Label
from rulefront.learners.odds import fit_odds
from rulefront.learners.training import Training
from rulefront.rules.deciding.grades import ByGrades
from rulefront.rules.deciding.sums import BySums
from rulefront.rules.readings import LeadOdds
from rulefront.rules.ruleset import Rule, RuleSet

# The imagined rows of a rule where the set explains all of the target, and where it explains none.
_FEWEST_IMAGINED, _MOST_IMAGINED = 1, 16
# Leads are fitted in tenths, for which the penalty on the slope is as slight as for a scorecard's points.
_LEAD_UNIT = 0.1


def with_probabilities(ruleset: RuleSet, training: Training) -> RuleSet:
    """The same decisions, with the probabilities that the training rows give them."""
    way = ruleset.way
    if not training.weighs_classes:
        return ruleset if way.reads_all else _as_published(ruleset, training)
    if isinstance(way, BySums):
        return _with_true_totals(ruleset, way, training)
    if isinstance(way, ByGrades):
        return _with_lead_odds(ruleset, way, training)
    counts = _with_imagined_rows(_counts(ruleset, training), _class_shares(training))
    return replace(_with_shares(ruleset, counts[1:]), fallback_probabilities=_shares(counts[:1])[0])


def with_stated_probabilities(ruleset: RuleSet, training: Training, count: int) -> RuleSet:
    """A sum whose first `count` terms give their rows the probabilities that they would at the top of a list."""
    first = ruleset.rules[:count]
    listed = (*(Rule(rule.premises, rule.label) for rule in first), Rule((), ruleset.classes[0]))
    counts = _counts(RuleSet("list", listed, classes=training.classes), training)
    shares = _shares(_with_imagined_rows(counts, _class_shares(training))[1:])
    stated = (replace(rule, probabilities=own) for rule, own in zip(first, shares, strict=False))
    return replace(ruleset, rules=(*stated, *ruleset.rules[count:]))


def _with_imagined_rows(counts: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """An m-estimate. Rules were chosen for looking pure, and the noisier the table, the more of that is luck."""
    sizes = counts.sum(axis=1)
    impurity = 1 - ((counts**2).sum(axis=1) / np.maximum(sizes, 1e-9)).sum() / sizes.sum()
    unexplained = impurity / max(1 - shares @ shares, 1e-9)
    return counts + shares * np.interp(unexplained, (0, 1), (_FEWEST_IMAGINED, _MOST_IMAGINED))


def _as_published(ruleset: RuleSet, training: Training) -> RuleSet:
    """Laplace's estimate. A rule's class is its likeliest, even where the ensemble or a graft overruled the rows."""
    counts = _counts(ruleset, training)[1:] + 1.0
    own = np.eye(len(training.classes), dtype=bool)[ruleset.class_table[1:]]
    counts[own] = np.maximum(counts[own], np.where(own, 0, counts).max(axis=1) * 1.001)
    return _with_shares(ruleset, counts)


def _counts(ruleset: RuleSet, training: Training) -> np.ndarray:
    """The rows of each class that a rule decides, by its number."""
    counts = np.zeros((1 + len(ruleset), len(training.classes)))
    if training.worth.weights is not None:
        np.add.at(counts, (ruleset.decide(training.rows).rule, training.y), training.cases)
        return counts
    if ruleset.is_large_tree:
        np.add.at(counts, (ruleset.decide(training.rows).rule, training.y), 1)
    else:
        for outcome in ruleset.outcomes(training.rows):
            counts[outcome.number] = training.count(outcome.decided)
    return counts * training.stands_for


def _class_shares(training: Training) -> np.ndarray:
    if training.worth.weights is not None:
        return np.bincount(training.y, training.cases) / len(training)
    return training.class_sizes * training.stands_for / len(training)


def _shares(counts: np.ndarray) -> list[tuple[float, ...]]:
    return list(map(tuple, (counts / counts.sum(axis=1, keepdims=True)).tolist()))


def _with_shares(ruleset: RuleSet, counts: np.ndarray) -> RuleSet:
    shares = counts / counts.sum(axis=1, keepdims=True)
    own = np.eye(counts.shape[1], dtype=bool)[ruleset.class_table[1:]]
    # Of classes that are equally likely, the rule's own must come out as the likeliest.
    tied = own & (shares == np.where(own, 0, shares).max(axis=1, keepdims=True))
    pairs = zip(ruleset.rules, map(tuple, np.where(tied, np.nextafter(shares, 1), shares).tolist()), strict=True)
    return replace(ruleset, rules=tuple(replace(rule, probabilities=shares) for rule, shares in pairs))


def _with_true_totals(ruleset: RuleSet, way: BySums, training: Training) -> RuleSet:
    """Each intercept moves until the class's mean probability is its share of the rows, and its cut-off moves along."""
    *terms, last = ruleset.rules
    totals = zip(way.totals(training.rows), way.sums.scored, strict=True)
    shifts = np.array([_shift(odds, label, training) for odds, label in totals]).round(2)

    def moved(numbers: tuple[float, ...]) -> tuple[float, ...]:
        return tuple(((numbers + shifts).round(10) + 0.0).tolist())

    if way.sums.is_single_card:
        sums = replace(way.sums, needed=way.points_needed)
    else:
        sums = replace(way.sums, cutoffs=moved(way.cutoffs))
    return replace(ruleset, rules=(*terms, replace(last, weights=moved(last.weights))), sums=sums)


def _shift(odds: np.ndarray, label: Label, training: Training) -> float:
    levels, level = np.unique(odds, return_inverse=True)
    parts = np.bincount(level, training.cases) / len(training)
    share, reach = _class_shares(training)[training.classes.index(label)], abs(levels).max() + 50
    return brentq(lambda shift: expit(levels + shift) @ parts - share, -reach, reach, xtol=1e-4, disp=False)


def _with_lead_odds(ruleset: RuleSet, way: ByGrades, training: Training) -> RuleSet:
    odds, rows = [], training.cases
    for position, leads in enumerate(way.leads(training.rows)):
        levels, level = np.unique(leads.round(3) / _LEAD_UNIT, return_inverse=True)
        inside, outside = (np.bincount(level, rows * ((training.y == position) == side))[None] for side in (1, 0))
        found = fit_odds(levels[None], inside, outside)
        intercept, slope = float(found.intercept[0]), float(found.per_point[0]) / _LEAD_UNIT
        odds.append(LeadOdds(training.classes[position], round(intercept, 2) + 0.0, round(slope, 2) + 0.0))
    return replace(ruleset, odds=tuple(odds))
