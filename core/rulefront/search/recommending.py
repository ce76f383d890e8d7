"""The one rule set to start from, among those of all methods. `benchmarks/recommendation.py` chose the constants."""

from collections.abc import Sequence

import numpy as np

from rulefront.data.labels import Label
from rulefront.data.task import REGRESSION
from rulefront.metrics.axes import SCORES, Axes
from rulefront.metrics.costs import position_of
from rulefront.metrics.fronts import classes_predicted, is_constant, least_rows, sizeable_classes
from rulefront.metrics.limits import CLEARED, RECALL
from rulefront.metrics.rates import Rates
from rulefront.search.records import Solution
from rulefront.search.settings import Settings

# In score, the price of one more condition to check per row, and of one more rule.
_PRICE_OF_A_CONDITION, _PRICE_OF_A_RULE = 0.024, 0.0005
# Frontier's score varies least from sample to sample, so another method's lead is more often luck.
_STEADIEST, _LEAD_NEEDED = "frontier", 0.02
# The gain over using no rules at which the prices are paid in full.
_FULL_GAIN = 0.6
# The same prices and lead for amounts, in R². `benchmarks/regression.py` chose them.
_FOR_AMOUNTS = (0.006, 0.003, 0.015)


def contenders(solutions: Sequence[Solution], settings: Settings) -> list[Solution]:
    """Those of these learned sets that may be recommended. Each demand but the first gives way if no set meets it."""
    positive, limits = settings.class_of_interest, settings.goal
    found = [solution for solution in solutions if positive is None or _flags_some(solution, positive)]
    found = [solution for solution in found if not is_constant(solution)] or found
    if limits:
        found = [solution for solution in found if not limits.shortfall_of_margins(solution.validation)] or found
    widest = max(map(classes_predicted, found), default=0)
    found = [solution for solution in found if classes_predicted(solution) == widest]
    return [solution for solution in found if _is_well_supported(solution)] or found


def favourite(solutions: Sequence[Solution], settings: Settings) -> Solution | None:
    """Frontier's steady tree, whose size and columns no validation score has chosen.

    It has earned the favour only as it usually is: aimed at balanced accuracy, and with nothing fixed by the user.
    """
    is_aimed = settings.axes.score == "balanced_accuracy" and settings.class_weight == "balanced"
    if not is_aimed or set(settings.params.get(_STEADIEST, ())) - {"overlap"}:
        return None
    return next((solution for solution in solutions if solution.params.get("column_penalty")), None)


def charges(solutions: Sequence[Solution], settings: Settings) -> np.ndarray:
    """What is taken off each set's score before one is recommended."""
    axes = settings.axes
    found = handicaps(solutions, axes)
    if settings.own_score_counts and settings.careful and axes.score == "balanced_accuracy":
        found += [_unearned(solution) for solution in solutions]
    if steady := favourite(solutions, settings):
        # The best of so many others is mostly the luckiest, so it must lead by more than chance.
        low, high = axes.interval(steady.validation)
        found += [0 if solution is steady else (high - low) / 2 for solution in solutions]
    return found


def shortest_twin(chosen: Solution, solutions: Sequence[Solution]) -> Solution:
    """Two trials can word one policy differently. Their folds then score it differently too, which means nothing."""
    if chosen.train.task == REGRESSION:
        return chosen
    twins = (
        solution
        for solution in solutions
        if solution.train.confusion == chosen.train.confusion
        and solution.train.rules <= chosen.train.rules
        and set(solution.ruleset.columns) == set(chosen.ruleset.columns)
    )
    return min([chosen, *twins], key=lambda solution: (round(reading_effort(solution), 9), solution.train.rules))


def reading_effort(solution: Solution) -> float:
    """The conditions that a reader checks for an average row."""
    return solution.train.conditions_checked or solution.train.micro_crep


def handicaps(solutions: Sequence[Solution], axes: Axes) -> np.ndarray:
    """The charges for reading effort, for an unsteady method, and for flagging fewer rows than was judged."""
    checked, rules = np.transpose([(reading_effort(solution), solution.train.rules) for solution in solutions])
    unsteady = np.array([solution.method != _STEADIEST for solution in solutions])
    if axes.task == REGRESSION:
        return np.dot(_FOR_AMOUNTS, [checked, rules, unsteady])
    reading = _PRICE_OF_A_CONDITION * checked + _PRICE_OF_A_RULE * rules
    # With more classes, sets must be larger, and one more split can gain less.
    scale = 2 / max(len(sizeable_classes(solutions[0].train)), 2)
    unit = _unit(solutions, axes)
    # Luck shrinks more slowly than the gain does.
    return scale * reading * unit + _LEAD_NEEDED * unsteady * unit**0.5 + [_underflagged(s, axes) for s in solutions]


def _unearned(solution: Solution) -> float:
    """The part of a cross-validated score that the set itself misses, even on the rows that it learned from.

    The score is that of the folds' sets. An unsteady method's own set can be far smaller than those, and far worse.
    """
    return max(solution.validation.balanced_accuracy - solution.train.balanced_accuracy, 0.0)


def _unit(solutions: Sequence[Solution], axes: Axes) -> float:
    """Under costs or limits there may be far less to gain than in balanced accuracy, and the prices shrink with it."""
    if axes.score in SCORES:
        return 1.0
    best = max(solutions, key=axes.score_of).validation
    gain = abs(axes.shown(best) - axes.without_rules(best)[1]) / (axes.terms(best).stakes.sum() or 1)
    return min(gain / _FULL_GAIN, 1.0)


def _underflagged(solution: Solution, axes: Axes) -> float:
    """For flagging fewer rows than its folds' sets did, and so catching fewer than cross-validation says."""
    if axes.score not in (RECALL, CLEARED) or axes.positive is None:
        return 0.0
    at = position_of(axes.positive, solution.train.classes)
    own, judged = (Rates.of(part, at).flagged.value or 0.0 for part in (solution.train, solution.validation))
    if axes.score == CLEARED:
        # It was the folds' sets that kept the floor, so whatever this one clears beyond them is unproved.
        return max(judged - own, 0) if solution.is_cross_validated else 0.0
    return axes.score_of(solution) * max(1 - own / judged, 0) if judged else 0.0


def _flags_some(solution: Solution, positive: Label) -> bool:
    return solution.train.class_costs[position_of(positive, solution.train.classes)] is not None


def _is_well_supported(solution: Solution) -> bool:
    train = solution.train
    if train.task == REGRESSION:
        # Every method for amounts sees to that itself.
        return True
    # A term of a sum rests on all the rows that it matches.
    support = train.rows_matched if train.matched_counts else train.rows_decided
    return min(support) >= least_rows([sum(row) for row in train.confusion])
