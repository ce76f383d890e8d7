"""Costs by amount in a boosted ensemble: it learns the chance of each class, and one more tree adds the price.

With amounts as weights, a few large rows would teach it everything, and it would have to discover what is known: that
an error's cost multiplies the odds at which it is worth avoiding.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeRegressor

from rulefront.ensembles.builder import ForestBuilder
from rulefront.ensembles.forest import Forest
from rulefront.learners.training import Training
from rulefront.metrics.costs import position_of
from rulefront.metrics.worth import Worth
from rulefront.rules.conditions import Threshold

_STEPS = 16
# Against the mean amount, the least that is told from none.
_LEAST_SHARE = 0.01
# The curvature of the log loss at usual odds, which puts a step's gain in the units of the other trees'.
_CURVATURE = 0.2


def is_priced(training: Training) -> bool:
    """Whether costs vary by row, and an ensemble may read every column that they vary with."""
    costs, features, constraints = training.costs, training.features, training.constraints
    if costs is None or training.as_published:
        return False
    held = {*features.with_gaps, *features.codes, *constraints.directions, *(b.column.name for b in constraints.bans)}
    return all(name in features.positions and name not in held for name in costs.columns)


def by_count(training: Training) -> Training:
    """The same rows, with each class as heavy as before, but no row heavier for its amount."""
    if not is_priced(training):
        return training
    y, own = training.y, training.worth.weights
    even = np.ones(len(y)) if own is None else own
    weights = even * (training.strata.class_totals / np.bincount(y, even))[y]
    rows = Training(training.features, y, training.classes, seed=training.seed, weights=weights)
    rows.constraints, rows.worth = training.constraints, Worth(own)
    return rows


def priced(forest: Forest, training: Training) -> Forest:
    """For priced rows: from a forest that learned `by_count`, one whose likeliest class is the cheapest answer."""
    assert training.costs is not None
    positive = position_of(training.costs.positive, training.classes)
    wanted = training.y == positive
    shifts: dict[str, np.ndarray] = {}
    for price, rows, sign in zip(training.costs.prices, (wanted, ~wanted), (1, -1), strict=True):
        if price.column:
            amounts = training.features.column(price.column)[1]
            usual = np.average(amounts[rows], weights=training.cases[rows]) or 1.0
            shifts[price.column] = shifts.get(price.column, 0) + sign * np.log(
                np.maximum(amounts / usual, _LEAST_SHARE)
            )
    builder = ForestBuilder("boosting", np.zeros(forest.classes))
    for turn, (column, shift) in enumerate(shifts.items()):
        _add_steps(builder, turn, column, shift, positive, training)
    return _joined(builder.forest(), forest)


def _add_steps(
    builder: ForestBuilder, turn: int, column: str, shift: np.ndarray, positive: int, training: Training
) -> None:
    """A tree on one column that follows the `shift` of each row's log odds."""
    # By rank, since scikit-learn would round large amounts.
    values, ranks = np.unique(training.features.column(column)[1], return_inverse=True)
    model = DecisionTreeRegressor(max_leaf_nodes=_STEPS, min_impurity_decrease=1e-9, random_state=0)
    tree = model.fit(ranks[:, None], shift, training.weights).tree_
    left, right, spread = tree.children_left, tree.children_right, tree.impurity * tree.weighted_n_node_samples

    def test_at(node: int) -> Threshold:
        below = int(tree.threshold[node])
        return Threshold(column, "<=", float(values[below] / 2 + values[below + 1] / 2))

    builder.add_tree(
        left=left,
        right=right,
        test_at=test_at,
        values=tree.value[:, 0, 0],
        gains=_CURVATURE * (spread - spread[left] - spread[right]),
        tree_class=positive,
        tree_round=turn,
    )


def _joined(first: Forest, second: Forest) -> Forest:
    tests = tuple(dict.fromkeys((*first.tests, *second.tests)))
    # The last entry serves the leaves, whose test is -1.
    places, nodes = np.array([*map(tests.index, second.tests), -1]), len(first.test)
    moved = {
        "test": places[second.test],
        "left": np.where(second.test < 0, second.left, second.left + nodes),
        "right": np.where(second.test < 0, second.right, second.right + nodes),
        "value": second.value,
        "gain": second.gain,
        "roots": second.roots + nodes,
        "tree_class": second.tree_class,
        "tree_round": second.tree_round + len(first.roots),
    }
    arrays: dict[str, Any] = {name: np.concatenate([getattr(first, name), each]) for name, each in moved.items()}
    return replace(second, tests=tests, **arrays)
