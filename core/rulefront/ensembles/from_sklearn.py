"""scikit-learn's trees, forests and boosting as neutral forests."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn import ensemble
from sklearn.base import is_regressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from rulefront.data.labels import as_text, plain
from rulefront.data.task import CLASSIFICATION, REGRESSION
from rulefront.ensembles.builder import ForestBuilder, float32_cuts, set_bits
from rulefront.ensembles.forest import Forest
from rulefront.ensembles.inputs import ALMOST_INFINITE, Input, UnreadableError, codes_test, opposite
from rulefront.ensembles.objectives import LOG
from rulefront.ensembles.source import ModelSource
from rulefront.errors import InputError
from rulefront.rules.conditions import Condition

_BAGGED = (
    *(ensemble.RandomForestClassifier, ensemble.ExtraTreesClassifier),
    *(ensemble.RandomForestRegressor, ensemble.ExtraTreesRegressor),
)
_BOOSTED = (ensemble.GradientBoostingClassifier, ensemble.GradientBoostingRegressor)
HISTOGRAM = (ensemble.HistGradientBoostingClassifier, ensemble.HistGradientBoostingRegressor)
READABLE = (DecisionTreeClassifier, DecisionTreeRegressor, *_BAGGED, *_BOOSTED, *HISTOGRAM)
_MOST_BINS = 256


def sklearn_source(model: Any) -> ModelSource:
    if getattr(model, "n_outputs_", 1) > 1:
        raise InputError(f"This {type(model).__name__} predicts several targets at once. Fit one on a single target.")
    histogram, labels = isinstance(model, HISTOGRAM), [plain(label) for label in getattr(model, "classes_", ())]
    return ModelSource(
        width=model.n_features_in_,
        names=[str(name) for name in getattr(model, "feature_names_in_", ())],
        classes=len(labels) or 1,
        labels=labels,
        build=partial(read_sklearn, model),
        categories=lambda _columns, _features: {
            position: [as_text(value) for value in order] for position, order in _histogram_categories(model).items()
        },
        gaps_as=partial(_histogram_gaps, model) if histogram else None,
        for_library=partial(_with_categories, model),
        task=REGRESSION if is_regressor(model) else CLASSIFICATION,
        link=LOG if histogram and model.loss in ("poisson", "gamma") else None,
    )


def read_sklearn(model: Any, inputs: Sequence[Input]) -> Forest:
    if isinstance(model, HISTOGRAM):
        return _histogram_boosting(model, inputs)
    if isinstance(model, _BOOSTED):
        return _boosting(model, inputs)
    builder = ForestBuilder("bagging", np.zeros(1 if is_regressor(model) else len(model.classes_)))
    for index, member in enumerate(model.estimators_ if isinstance(model, _BAGGED) else [model]):
        _add_tree(builder, member.tree_, inputs, member.tree_.value[:, 0], -1, index)
    return builder.forest()


def _first_scores(model: Any) -> np.ndarray:
    if is_regressor(model):
        if model.init not in (None, "zero"):
            raise UnreadableError("GradientBoostingRegressor can be read only if its init is the default or zero.")
        return np.zeros(1) if model.init else np.ravel(model.init_.constant_).astype(float)
    if model.init is not None or model.loss != "log_loss":
        raise UnreadableError("GradientBoostingClassifier can be read only with its default init and loss.")
    log_priors = np.log(model.init_.class_prior_)
    return log_priors - (log_priors[0] if len(log_priors) == 2 else log_priors.mean())


def _boosting(model: Any, inputs: Sequence[Input]) -> Forest:
    base = _first_scores(model)
    builder, binary = ForestBuilder("boosting", base), len(base) == 2
    for (tree_round, label), member in np.ndenumerate(model.estimators_):
        scores = model.learning_rate * member.tree_.value[:, 0, 0]
        _add_tree(builder, member.tree_, inputs, scores, 1 if binary else label, tree_round)
    return builder.forest()


def _add_tree(
    builder: ForestBuilder, tree: Any, inputs: Sequence[Input], values: np.ndarray, label: int, tree_round: int
) -> None:
    if np.any(getattr(tree, "split_kind", 0) == 1):
        raise UnreadableError(
            "A scikit-learn tree with categorical_features cannot be read as rules. "
            "Pass it unfitted, or fit it on one-hot columns."
        )
    left, right = tree.children_left, tree.children_right
    impurity = tree.impurity * tree.weighted_n_node_samples
    cuts = np.where(np.isinf(tree.threshold), tree.threshold, float32_cuts(tree.threshold, strict=False))
    builder.add_tree(
        left=left.tolist(),
        right=right.tolist(),
        test_at=partial(_test_at, inputs, tree.feature, cuts, tree.missing_go_to_left),
        values=values,
        gains=impurity - impurity[left] - impurity[right],
        tree_class=label,
        tree_round=tree_round,
    )


def _histogram_boosting(model: Any, inputs: Sequence[Input]) -> Forest:
    if model.is_categorical_ is not None:
        # The trees count the categorical inputs first.
        inputs = [inputs[position] for position in np.argsort(~model.is_categorical_, kind="stable")]
    base = model._baseline_prediction.ravel()
    binary = len(base) == 1 and not is_regressor(model)
    builder = ForestBuilder("boosting", np.append(0.0, base) if binary else base)
    for tree_round, predictors in enumerate(model._predictors):
        for label, predictor in enumerate(predictors):
            nodes = predictor.nodes
            builder.add_tree(
                left=np.where(nodes["is_leaf"], -1, nodes["left"].astype(int)).tolist(),
                right=nodes["right"].tolist(),
                test_at=partial(_histogram_test_at, inputs, predictor),
                values=nodes["value"],
                gains=nodes["gain"],
                tree_class=1 if binary else label,
                tree_round=tree_round,
            )
    return builder.forest()


def _histogram_gaps(model: Any, position: int) -> tuple[float, ...]:
    """An infinity shows in the bins if it has one to itself. Whether there were gaps as well is not recorded."""
    if model.is_categorical_ is not None:
        position = np.argsort(~model.is_categorical_, kind="stable").tolist().index(position)
    edges = model._bin_mapper.bin_thresholds_[position]
    return (np.nan, *np.unique(np.sign(edges[np.abs(edges) >= ALMOST_INFINITE]) * np.inf).tolist())


def _with_categories(model: Any, _inputs: Sequence[Input], cells: np.ndarray) -> np.ndarray:
    orders = _histogram_categories(model)
    shown = cells.astype(object) if orders else cells
    for position, order in orders.items():
        codes = np.nan_to_num(cells[:, position], nan=-1).astype(np.intp)
        shown[:, position] = np.array([*order, np.nan], dtype=object)[codes]
    return shown


def _histogram_categories(model: Any) -> dict[int, list[Any]]:
    if not isinstance(model, HISTOGRAM) or model.is_categorical_ is None:
        return {}
    orders = model._preprocessor.named_transformers_["encoder"].categories_
    return {
        position: [value for value in order if not pd.isna(value)]
        for position, order in zip(np.flatnonzero(model.is_categorical_).tolist(), orders, strict=True)
    }


def _histogram_test_at(inputs: Sequence[Input], predictor: Any, node: int) -> Condition | bool:
    split = predictor.nodes[node]
    source, missing_left = inputs[split["feature_idx"]], bool(split["missing_go_to_left"])
    if not split["is_categorical"]:
        return source.at_most(float(split["num_threshold"]), missing_left)
    left = set_bits(predictor.raw_left_cat_bitsets[split["bitset_idx"]])
    # An unseen category goes with the gaps, so the other side is the one to name.
    if missing_left:
        return opposite(codes_test(source, set(range(_MOST_BINS)) - left, False))
    return codes_test(source, left, False)


def _test_at(
    inputs: Sequence[Input], feature: np.ndarray, cuts: np.ndarray, missing_left: np.ndarray, node: int
) -> Condition | bool:
    return inputs[feature[node]].at_most(float(cuts[node]), bool(missing_left[node]))
