"""Round amounts, and the ranges in which four in five of a rule's rows lie."""

import math
from dataclasses import replace
from itertools import product

import numpy as np

from rulefront.learners.regressors.lessons import taught_amounts
from rulefront.learners.training import Training
from rulefront.rules.amount_text import RANGE_SHARE, Span
from rulefront.rules.deciding.amounts import amount_of
from rulefront.rules.ruleset import RuleSet

# A step of this share of the spread adds a third of a percent to the squared error at most.
_STEP_OF_SPREAD = 0.2
# Rules were chosen for holding like amounts, so new rows stray further. A range makes room for so many more rows
# for a rule, and a sum's for each condition.
_LUCK_OF_A_RULE, _LUCK_OF_A_CONDITION = 0.9, 1.6
_FEWEST_ROWS = 5
_MOST_DIGITS = 12


def step_for(amount: float, spread: float) -> float:
    """1 or 5 times a power of ten: coarse beside the spread, yet leaving two digits of an amount that is not near 0."""
    most = max(min(_STEP_OF_SPREAD * spread, max(abs(amount) / 10, spread / 100)), abs(amount) / 10**_MOST_DIGITS)
    power = 10.0 ** math.floor(math.log10(most or 1))
    return 5 * power if 5 * power <= most else power


def rounded_to(amount: float, step: float) -> float:
    return round(round(amount / step) * step, -math.floor(math.log10(step) + 1e-9)) + 0.0


def with_ranges(ruleset: RuleSet, training: Training) -> RuleSet:
    """The same amounts, with the ranges that the training rows give them."""
    ruleset, truth, weights = ruleset.as_amounts(), taught_amounts(training), training.cases
    decisions = ruleset.decide(training.rows)
    luck = _LUCK_OF_A_RULE * len(ruleset) if ruleset.way.rules_compete else _LUCK_OF_A_CONDITION * ruleset.length
    misses = truth - ruleset.labels_of(decisions)
    reach = _span(misses, weights, luck)
    if not ruleset.way.rules_compete:
        return replace(ruleset, rules=(*ruleset.rules[:-1], replace(ruleset.rules[-1], span=reach)))

    def span(number: int, amount: float) -> Span:
        own = np.flatnonzero(decisions.rule == number)
        if len(own) >= _FEWEST_ROWS:
            return _span(truth[own], weights[own], _LUCK_OF_A_RULE)
        if not number:
            return _span(truth, weights, 0)
        # So few rows show no range, so it is as wide as the set's errors, though no wider than all amounts reach.
        centre, around = float(truth[own].mean()) if len(own) else amount, np.subtract(reach, np.median(misses))
        step = step_for(centre, (reach[1] - reach[0]) / 2)
        low, high = np.clip(centre + around, min(truth.min(), centre), max(truth.max(), centre)).tolist()
        return rounded_to(low, step), rounded_to(high, step)

    rules = tuple(replace(rule, span=span(n, amount_of(rule.label))) for n, rule in enumerate(ruleset.rules, start=1))
    fallback = None if ruleset.fallback is None else span(0, amount_of(ruleset.fallback))
    return replace(ruleset, rules=rules, fallback_span=fallback)


def _span(amounts: np.ndarray, weights: np.ndarray, luck: float) -> Span:
    """Round ends, between which a new amount lies with about the chance `RANGE_SHARE`, given the rows of `luck`."""
    wanted = 1 - (1 - RANGE_SHARE) * math.exp(-luck / len(amounts) / (1 - RANGE_SHARE))
    order = amounts.argsort()
    amounts, weights = amounts[order], weights[order] / weights.mean()
    # The kth of n amounts lies above a new one with the chance k / (n + 1).
    places = (weights.cumsum() - weights / 2 + 0.5) / (len(amounts) + 1)
    ends = np.interp([0.5 - wanted / 2, 0.5 + wanted / 2], places, amounts).tolist()
    if ends[0] == ends[1]:
        return ends[0], ends[1]
    least_step = 0.0 if (amounts % 1).any() else 1.0
    steps = [max(step_for(end, (ends[1] - ends[0]) / 2), least_step) for end in ends]

    def miss(span: Span) -> float:
        held = weights[(span[0] <= amounts) & (amounts <= span[1])].sum()
        return round(abs((held - 1) / (len(amounts) + 1) - wanted), 9)

    # Where many rows share an amount, one step in or out holds a very different share of them.
    lows, highs = (
        [rounded_to(end + k * step, step) for k in (0, 1, -1)] for end, step in zip(ends, steps, strict=True)
    )
    spans = [(low, high) for low, high in product(lows, highs) if low <= high] or [(ends[0], ends[1])]
    return spans[0] if miss(spans[0]) <= max(0.02, 1 / len(amounts)) else min(spans, key=miss)
