"""The amounts that the training rows would give to rules that were typed or edited."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rulefront.learners.regressors.lessons import taught_amounts
from rulefront.learners.regressors.ranges import rounded_to, step_for
from rulefront.learners.training import Training
from rulefront.rules.deciding.amounts import amount_of
from rulefront.rules.ruleset import RuleSet


def with_means(ruleset: RuleSet, indices: Sequence[int], training: Training) -> RuleSet:
    """Each rule at these positions gets the rounded mean of its rows, and one without rows keeps its amount.

    In a sum they get the additions that leave the least squared error. The ranges are yet to be counted.
    """
    found = (_means if ruleset.way.rules_compete else _additions)(ruleset, indices, training)
    rules = (replace(rule, label=found.get(index, rule.label)) for index, rule in enumerate(ruleset.rules))
    return replace(ruleset, rules=tuple(rules))


def _means(ruleset: RuleSet, indices: Sequence[int], training: Training) -> dict[int, float]:
    deciding, found = ruleset.deciding_rules(training.rows), {}
    for index in indices:
        if (own := deciding == index + 1).any():
            found[index] = _round_mean(taught_amounts(training)[own], training.cases[own])
    return found


def _additions(ruleset: RuleSet, indices: Sequence[int], training: Training) -> dict[int, float]:
    matched = np.column_stack([training.rows.mask(rule.premises) for rule in ruleset.rules]).astype(float)
    additions, weights = np.array([amount_of(rule.label) for rule in ruleset.rules]), training.cases
    free, roots = [index for index in indices if matched[:, index].any()], np.sqrt(weights)

    def misses() -> np.ndarray:
        return taught_amounts(training) - matched @ additions

    # Solved for the change, so that rules which match the same rows move no further than they must.
    additions[free] += np.linalg.lstsq(matched[:, free] * roots[:, None], misses() * roots, rcond=None)[0]
    for index in free:
        # Each makes up for the rounding of those before it.
        own = matched[:, index] > 0
        additions[index] = _round_mean(additions[index] + misses()[own], weights[own])
    return {index: float(additions[index]) for index in free}


def _round_mean(amounts: np.ndarray, weights: np.ndarray) -> float:
    mean = float(np.average(amounts, weights=weights))
    spread = float(np.sqrt(np.average((amounts - mean) ** 2, weights=weights)))
    return rounded_to(mean, step_for(mean, spread))
