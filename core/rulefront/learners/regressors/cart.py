"""CART for amounts. One tree is grown best split first, and the smaller trees are its beginnings."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeRegressor

from rulefront.ensembles.builder import float32_cuts
from rulefront.ensembles.inputs import encode
from rulefront.learners.cart import CartClassifier
from rulefront.learners.declaration import Whole, parameter
from rulefront.learners.finishing import Finished
from rulefront.learners.gini_tree import sides_to_visit
from rulefront.learners.regressors.base import RuleRegressor
from rulefront.learners.regressors.finishing import finish
from rulefront.learners.regressors.lessons import inputs_of, rows_for_a_range, standard_amounts
from rulefront.learners.regressors.monotone import Path
from rulefront.learners.regressors.sizes import MOST_OFFERED, least_rows_parameter, sizes_to_offer
from rulefront.learners.training import Training


@dataclass(kw_only=True, repr=False, eq=False)
class CartRegressor(RuleRegressor):
    """A binary tree grown greedily on squared error (Breiman et al. 1984), best split first."""

    method = replace(CartClassifier.method, space={"max_leaves": Whole(2, MOST_OFFERED, log=True)}, paper_space=None)

    max_leaves: int = parameter(12, "Most rules", "The number of leaves.", Whole(2, 100_000))
    max_depth: int | None = parameter(None, "Most conditions per rule", "The depth of the tree.", Whole(1, 200))
    min_rows: int | None = least_rows_parameter()

    def sweep(self, training: Training, trials: int, complexity: str) -> list[dict[str, Any]]:
        fixed = self.max_leaves != type(self).max_leaves
        return [{}] if fixed else [{"max_leaves": size} for size in sizes_to_offer(trials)]

    def learn(self, training: Training) -> Finished:
        limits = (max(self.max_leaves, MOST_OFFERED), self.max_depth, self.min_rows or rows_for_a_range(len(training)))
        tree = training.shared(("amount tree", limits), lambda: _grown(training, *limits))
        return finish("tree", list(self._paths(tree, training)), training, self.simplify)

    def _paths(self, tree: Any, training: Training) -> Iterator[Path]:
        """scikit-learn numbers the nodes in the order in which it makes them."""
        cuts = np.where(np.isinf(tree.threshold), tree.threshold, float32_cuts(tree.threshold, strict=False))
        pending: list[tuple[int, Path]] = [(0, ())]
        while pending:
            node, path = pending.pop()
            children = tree.children_left[node], tree.children_right[node]
            if not 0 < max(children) < 2 * self.max_leaves - 1:
                yield path
                continue
            test = inputs_of(training)[tree.feature[node]].at_most(
                float(cuts[node]), bool(tree.missing_go_to_left[node])
            )
            pending += sides_to_visit(children, path, test)


def _grown(training: Training, leaves: int, depth: int | None, min_rows: int) -> Any:
    model = DecisionTreeRegressor(
        max_leaf_nodes=leaves, max_depth=depth, min_samples_leaf=min_rows, random_state=training.seed
    )
    return model.fit(encode(inputs_of(training), training.features), standard_amounts(training), training.cases).tree_
