"""XGBoost models as neutral forests, from the document that JSON and UBJ files both hold."""

import json
import math
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from rulefront.data.features import Column, Features
from rulefront.data.labels import as_text
from rulefront.data.task import CLASSIFICATION, REGRESSION, Task
from rulefront.ensembles.builder import ForestBuilder, float32_cuts
from rulefront.ensembles.forest import Forest
from rulefront.ensembles.inputs import Input, UnreadableError, codes_test, encode, opposite
from rulefront.ensembles.matching import values_in
from rulefront.ensembles.missing_numbers import missing_number
from rulefront.ensembles.objectives import LOG, LOGIT, Objectives
from rulefront.ensembles.source import CodedValues, ModelSource
from rulefront.errors import InputError
from rulefront.rules.conditions import Condition

_DIRECT = ("squarederror", "linear", "squaredlogerror", "pseudohubererror", "absoluteerror", "quantileerror")
_OBJECTIVES = Objectives(
    "XGBoost",
    "objective",
    ("binary:logistic", "binary:logitraw", "binary:hinge", "multi:softprob", "multi:softmax"),
    {f"reg:{name}": None for name in _DIRECT}
    | dict.fromkeys(("count:poisson", "reg:gamma", "reg:tweedie", "survival:aft"), LOG)
    | {"reg:logistic": LOGIT},
    {CLASSIFICATION: "binary:logistic or multi:softprob", REGRESSION: "reg:squarederror"},
)
# The cells by which a missing number is told.
_MOST_ROWS, _MOST_CELLS = 5000, 20_000_000
_RETRAIN = "Train it on one-hot columns, or with XGBoost 3.4 or later."


def xgboost_source(document: dict[str, Any], task: Task = CLASSIFICATION, *, all_rounds: bool = False) -> ModelSource:
    """After early stopping an estimator predicts with the rounds up to the best, and a `Booster` with them all."""
    learner = document["learner"]
    objective, shape, model = learner["objective"]["name"], learner["learner_model_param"], _model(learner)
    link = _OBJECTIVES.link_for(objective, task)
    if not model.get("trees"):
        raise UnreadableError(
            'This XGBoost model has no trees. Train one with booster="gbtree" and at least one round.'
        )
    if int(shape.get("num_target", 1)) > 1:
        raise InputError("This XGBoost model predicts several targets at once. Train one on a single target.")
    if any(int(tree["tree_param"]["size_leaf_vector"]) > 1 for tree in model["trees"]):
        raise UnreadableError(
            'XGBoost trees with vector leaves cannot be read as rules. Train with multi_strategy="one_output_per_tree".'
        )
    return ModelSource(
        width=int(shape["num_feature"]),
        names=learner.get("feature_names", ()),
        classes=int(shape["num_class"]) or (1 if task == REGRESSION else 2),
        build=partial(_forest, learner, all_rounds),
        categories=partial(_categories, learner, document["version"] < [3, 4]),
        nodes=sum(len(tree["left_children"]) for tree in model["trees"]),
        category_codes=sum(len(tree.get("categories", ())) for tree in model["trees"]),
        missing_number=partial(_missing_number, learner),
        same_probabilities=objective not in ("binary:logitraw", "binary:hinge"),
        task=task,
        link=link,
    )


def _missing_number(learner: dict[str, Any], inputs: Sequence[Input], features: Features) -> float | None:
    model, classes = _model(learner), int(learner["learner_model_param"]["num_class"])
    kinds = learner.get("feature_types", ())
    if "c" in kinds:
        return None
    step = math.ceil(max(len(features) / _MOST_ROWS, len(features) * len(inputs) / _MOST_CELLS, 1))
    cells = encode(inputs, Features(features.columns, features.matrix[:, ::step]))
    base = _base_margins(learner, classes)
    labels = model["tree_info"] if classes else [len(base) - 1] * len(model["trees"])
    return missing_number(model["trees"], labels, base, cells, from_frame=bool(kinds))


def _model(learner: dict[str, Any]) -> dict[str, Any]:
    boosting = learner["gradient_booster"]
    return boosting.get("gbtree", boosting)["model"]


def _forest(learner: dict[str, Any], all_rounds: bool, inputs: Sequence[Input]) -> Forest:
    model, classes = _model(learner), int(learner["learner_model_param"]["num_class"])
    builder = ForestBuilder("boosting", base := _base_margins(learner, classes))
    trees = model["trees"]
    per_round = max(classes, 1) * int(model["gbtree_model_param"].get("num_parallel_tree", 1))
    if not all_rounds and "best_iteration" in learner["attributes"]:
        trees = trees[: (int(learner["attributes"]["best_iteration"]) + 1) * per_round]
    dart_weights = learner["gradient_booster"].get("weight_drop") or model.get("weight_drop") or [1.0] * len(trees)
    # One array for all trees: per-tree NumPy calls would cost more than the rest of the reading.
    numbers = np.array([n for tree in trees for n in tree["split_conditions"]], dtype=np.float32).astype(float)
    cuts = float32_cuts(numbers, strict=True).tolist()
    by_position = dict(enumerate(inputs))
    first = 0
    for index, tree in enumerate(trees):
        nodes = slice(first, first := first + len(tree["split_conditions"]))
        if sum(map(abs, tree.get("categories_sizes", ()))) > len(tree.get("categories", ())):
            raise ValueError("category sets overlap")
        category_slots = {node: slot for slot, node in enumerate(tree.get("categories_nodes", ()))}
        builder.add_tree(
            left=tree["left_children"],
            right=tree["right_children"],
            test_at=partial(_test_at, tree, cuts[nodes], category_slots, by_position),
            values=numbers[nodes] * float(dart_weights[index]),
            gains=tree["loss_changes"],
            tree_class=model["tree_info"][index] if len(base) != 2 or classes else 1,
            tree_round=index // per_round,
        )
    return builder.forest()


def _base_margins(learner: dict[str, Any], classes: int) -> np.ndarray:
    base = np.array(json.loads(learner["learner_model_param"]["base_score"]), dtype=np.float32, ndmin=1)
    if classes:
        return np.broadcast_to(base, classes).astype(float)
    objective = learner["objective"]["name"]
    if objective in _OBJECTIVES.of_amounts:
        link, start = _OBJECTIVES.of_amounts[objective], base[:1].astype(float)
        return start if link is None else np.log(start if link is LOG else start / (1 - start))
    if objective == "binary:logistic":
        return np.array([0.0, -np.log(1 / base[0] - 1)])
    # XGBClassifier compares logitraw's margin with 0.5, as if it were a probability.
    return np.array([0.0, base[0] - (0.5 if objective == "binary:logitraw" else 0)])


def _test_at(
    tree: dict[str, Any], cuts: list[float], category_slots: dict[int, int], inputs: Mapping[int, Input], node: int
) -> Condition | bool:
    source, missing_left = inputs[tree["split_indices"][node]], bool(tree["default_left"][node])
    if node not in category_slots:
        if math.isnan(cuts[node]):
            raise ValueError("a threshold is not a number")
        return source.at_most(cuts[node], missing_left)
    start, size = (tree[field][category_slots[node]] for field in ("categories_segments", "categories_sizes"))
    return opposite(codes_test(source, set(tree["categories"][start : start + size]), not missing_left))


def _categories(
    learner: dict[str, Any], cuts_names: bool, columns: Sequence[Column | None], features: Features
) -> CodedValues:
    found = {}
    for position, kind in enumerate(learner.get("feature_types", ())):
        if kind != "c" or (column := columns[position]) is None:
            continue
        if "cats" not in _model(learner):
            raise InputError(f'XGBoost before 3.1 did not save the categories of "{column.name}". {_RETRAIN}')
        codings = _model(learner)["cats"]["enc"]
        # Trained on an array, the model has no coding, and the column's numbers are the codes.
        if not codings or not (coding := codings[position])["values"]:
            continue
        if "offsets" not in coding:
            found[position] = [as_text(value) for value in coding["values"]]
            continue
        packed = bytes(byte % 256 for byte in coding["values"])
        if coding["offsets"] != sorted(coding["offsets"]):
            raise ValueError("category names overlap")
        order = [packed[start:end].decode(errors="replace") for start, end in pairwise(coding["offsets"])]
        # XGBoost before 3.4 cuts non-ASCII names short, and they would silently match nothing.
        if cuts_names and not (packed.isascii() and "".join(values_in(features, column.name)).isascii()):
            raise InputError(f'XGBoost has not kept the non-ASCII categories of "{column.name}". {_RETRAIN}')
        found[position] = order
    return found
