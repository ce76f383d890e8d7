"""The one rule set to start from, among those of all methods. `benchmarks/recommendation.py` chose the constants."""

from collections.abc import Sequence

from rulefront.metrics.fronts import classes_predicted, is_constant, least_rows, sizeable_classes
from rulefront.search.records import OWN_RULES, Solution

# In score, the price of one more condition to check per row, and of one more rule.
_PRICE_OF_A_CONDITION, _PRICE_OF_A_RULE = 0.024, 0.0005
# Frontier's score varies least from sample to sample, so another method's lead is more often luck.
_STEADIEST, _LEAD_NEEDED = "frontier", 0.02


def contenders(solutions: Sequence[Solution]) -> list[Solution]:
    """The learned sets that may be recommended. Each demand gives way if no set meets it."""
    found = [solution for solution in solutions if solution.method != OWN_RULES]
    found = [solution for solution in found if not is_constant(solution)] or found
    widest = max(map(classes_predicted, found), default=0)
    found = [solution for solution in found if classes_predicted(solution) == widest]
    return [solution for solution in found if _is_well_supported(solution)] or found


def handicap(solution: Solution) -> float:
    """What is taken off a set's score before sets are compared."""
    train = solution.train
    # With more classes, sets must be larger, and one more split can gain less.
    scale = 2 / max(len(sizeable_classes(train)), 2)
    reading = _PRICE_OF_A_CONDITION * (train.conditions_checked or train.micro_crep) + _PRICE_OF_A_RULE * train.rules
    return scale * reading + _LEAD_NEEDED * (solution.method != _STEADIEST)


def _is_well_supported(solution: Solution) -> bool:
    train = solution.train
    # A term of a sum rests on all the rows that it matches.
    support = train.rows_matched if train.matched_counts else train.rows_decided
    return min(support) >= least_rows([sum(row) for row in train.confusion])
