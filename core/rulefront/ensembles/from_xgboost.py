"""XGBoost models as neutral forests."""

import json
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from rulefront.ensembles.builder import ForestBuilder, float32_cuts
from rulefront.ensembles.forest import Forest
from rulefront.ensembles.inputs import Input, Ranked, values_test
from rulefront.errors import InputError
from rulefront.rules.conditions import Condition

_OBJECTIVES = ("binary:logistic", "binary:logitraw", "binary:hinge", "multi:softprob", "multi:softmax")


def read_xgboost(booster: Any, inputs: Sequence[Input]) -> Forest:
    """Read the rounds up to the best iteration. A natively categorical input is a `Ranked` in code order."""
    learner = json.loads(booster.save_raw("json"))["learner"]
    objective, boosting = learner["objective"]["name"], learner["gradient_booster"]
    model = boosting.get("gbtree", boosting)["model"]
    if objective not in _OBJECTIVES or not model.get("trees"):
        raise InputError(f"This XGBoost model ({boosting['name']}, {objective}) is not a classifier of trees.")
    classes = int(learner["learner_model_param"]["num_class"])
    builder = ForestBuilder("boosting", _base_margins(learner, objective, classes))
    starts = model["iteration_indptr"]
    rounds = int(learner["attributes"].get("best_iteration", len(starts) - 2)) + 1
    trees = model["trees"][: starts[rounds]]
    dart_weights = boosting.get("weight_drop") or model.get("weight_drop") or [1.0] * len(trees)
    # One array for all trees: per-tree NumPy calls would cost more than the rest of the reading.
    numbers = np.array([n for tree in trees for n in tree["split_conditions"]], dtype=np.float32).astype(float)
    cuts = float32_cuts(numbers, strict=True).tolist()
    first = 0
    for tree_round in range(rounds):
        for index in range(starts[tree_round], starts[tree_round + 1]):
            tree = trees[index]
            if int(tree["tree_param"]["size_leaf_vector"]) > 1:
                raise InputError("XGBoost trees with vector leaves (multi_output_tree) cannot be read as rules.")
            nodes = slice(first, first := first + len(tree["split_conditions"]))
            builder.add_tree(
                left=tree["left_children"],
                right=tree["right_children"],
                test_at=partial(_test_at, tree, cuts[nodes], inputs),
                values=numbers[nodes] * dart_weights[index],
                gains=tree["loss_changes"],
                tree_class=model["tree_info"][index] if classes else 1,
                tree_round=tree_round,
            )
    return builder.forest()


def _base_margins(learner: dict[str, Any], objective: str, classes: int) -> np.ndarray:
    base = np.array(json.loads(learner["learner_model_param"]["base_score"]), dtype=np.float32, ndmin=1)
    if classes:
        return np.broadcast_to(base, classes).astype(float)
    return np.array([0.0, -np.log(1 / base[0] - 1) if objective == "binary:logistic" else base[0]])


def _test_at(tree: dict[str, Any], cuts: list[float], inputs: Sequence[Input], node: int) -> Condition | bool:
    source, missing_left = inputs[tree["split_indices"][node]], bool(tree["default_left"][node])
    if not tree["split_type"][node]:
        return source.at_most(cuts[node], missing_left)
    if not isinstance(source, Ranked):
        raise InputError("The XGBoost model splits on categories where the table has a numeric column.")
    position = tree["categories_nodes"].index(node)
    start = tree["categories_segments"][position]
    codes = set(tree["categories"][start : start + tree["categories_sizes"][position]])
    left = [value for code, value in enumerate(source.order) if code not in codes]
    right = [value for code, value in enumerate(source.order) if code in codes]
    (left if missing_left else right).append(None)
    return values_test(source.column, left, right) if left and right else bool(left)
