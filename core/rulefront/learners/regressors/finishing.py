"""From a regressor's conditions to the rule set that is shown and scored."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from rulefront.learners.finishing import Finished, rounded
from rulefront.learners.regressors.lessons import standard_amounts, standardiser
from rulefront.learners.regressors.monotone import Path, in_order, with_needed_gaps
from rulefront.learners.regressors.ranges import rounded_to, step_for
from rulefront.learners.training import Training
from rulefront.rules.bitsets import to_mask
from rulefront.rules.conditions import without_needless_gaps
from rulefront.rules.regions import box_of, conditions_of
from rulefront.rules.ruleset import Rule, RuleSet
from rulefront.rules.simplify import Simplifier


def finish(
    kind: Literal["tree", "list"], paths: Sequence[Path], training: Training, simplify: bool, notes: Sequence[str] = ()
) -> Finished:
    """Each rule gets the rounded mean of its rows. A list ends in a path without conditions. Ranges come later."""
    key = ("finished amounts", kind, tuple(paths), simplify)
    return Finished(training.shared(key, lambda: _ruleset(kind, paths, training, simplify)), len(paths), tuple(notes))


def _ruleset(kind: str, paths: Sequence[Path], training: Training, simplify: bool) -> RuleSet:
    (centre, scale), gaps = standardiser(training), training.features.with_gaps
    directions = training.constraints.directions if kind == "tree" else {}
    ordered = any(condition.column in directions for path in paths for condition in path)
    sizes, means, spreads = _moments(paths, training)
    means = centre + scale * (in_order(paths, means, sizes, directions) if ordered else means)
    steps = list(map(step_for, means, scale * spreads))
    # Different steps could turn two close amounts round.
    amounts = list(map(rounded_to, means, [min(steps)] * len(steps) if ordered else steps))
    fallback = rounded_to(centre, step_for(centre, scale))
    if ordered:
        leaves = _joined(dict(zip(paths, amounts, strict=True)))
        shown = (_shortened(with_needed_gaps(path, gaps, directions), training) for path in leaves)
        return RuleSet(kind, tuple(map(Rule, shown, leaves.values())), fallback)
    plain = (tuple(without_needless_gaps(condition, gaps) for condition in path) for path in paths)
    ruleset = RuleSet(kind, tuple(map(Rule, plain, amounts)), fallback)
    return training.shared("simplifier", lambda: Simplifier(training.rows))(ruleset) if simplify else ruleset


def _moments(paths: Sequence[Path], training: Training) -> np.ndarray:
    """Shape (3, paths): the weight, the mean and the standard deviation of the rows that each is first to match."""
    amounts, undecided, found = standard_amounts(training), training.rows.everyone, []
    for path in paths:
        decided = training.rows.meeting_all(path) & undecided
        undecided ^= decided
        own = to_mask(decided or training.rows.everyone, len(training))
        weights = training.cases[own]
        mean = np.average(amounts[own], weights=weights)
        found.append((weights.sum(), mean, np.sqrt(np.average((amounts[own] - mean) ** 2, weights=weights))))
    return np.transpose(found)


def _joined(leaves: dict[Path, float]) -> dict[Path, float]:
    """Two leaves of one split that have the same amount become one."""
    for path, amount in leaves.items():
        if path and leaves.get(twin := (*path[:-1], ~path[-1])) == amount:
            return _joined({path[:-1] if each == path else each: leaves[each] for each in leaves if each != twin})
    return leaves


def _shortened(path: Path, training: Training) -> Path:
    box = box_of(rounded(condition, training) for condition in path)
    return path if box is None else conditions_of(box)
