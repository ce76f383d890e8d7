"""From a user's model, fitted or not, to a neutral forest over the table's columns."""

import json
import sys
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted

from rulefront.data.features import Features
from rulefront.data.labels import Label, as_text, find_label, plain
from rulefront.ensembles.forest import Forest
from rulefront.ensembles.from_sklearn import READABLE, read_sklearn
from rulefront.ensembles.from_xgboost import read_xgboost
from rulefront.ensembles.inputs import Indicator, Input, Number, Ranked, encode, inputs_for
from rulefront.errors import InputError, listing
from rulefront.rules.conditions import OneOf


def default_ensemble(seed: int) -> Any:
    from xgboost import XGBClassifier

    return XGBClassifier(n_estimators=50, max_depth=3, n_jobs=1, random_state=seed)


def read_model(model: Any, inputs: Sequence[Input]) -> Forest:
    return read_xgboost(model.get_booster(), inputs) if _is_xgboost(model) else read_sklearn(model, inputs)


def is_fitted(model: Any) -> bool:
    if not (_is_xgboost(model) or isinstance(model, READABLE)):
        names = ", ".join(kind.__name__ for kind in READABLE)
        raise InputError(f"A {type(model).__name__} cannot be read as trees. Use XGBClassifier, {names}.")
    try:
        check_is_fitted(model)
    except NotFittedError:
        return False
    return True


def train_forest(
    model: Any, features: Features, y: np.ndarray, weights: np.ndarray, categories: str, seed: int
) -> Forest:
    """Fit a copy of an unfitted model on class positions `y`. It gets `seed` unless it has its own."""
    model = clone(model)
    if model.random_state is None:
        model.set_params(random_state=seed)
    inputs = inputs_for(features, y, weights, categories)
    matrix = encode(inputs, features)
    if not get_tags(model).input_tags.allow_nan and np.isnan(matrix).any():
        gaps = [
            source.column for source in inputs if isinstance(source, Number) and source.column in features.with_gaps
        ]
        raise InputError(f"{type(model).__name__} cannot train on the missing values in {listing(gaps)}.")
    # A forest draws its samples differently when given weights, even equal ones.
    model.fit(matrix, y, sample_weight=None if (weights == 1).all() else weights)
    return read_model(model, inputs)


def adopt_forest(model: Any, features: Features, classes: Sequence[Label]) -> Forest:
    """Read a fitted model that saw the table's own columns, or their `pandas.get_dummies` form."""
    forest = read_model(model, _match_inputs(model, features))
    if forest.classes != len(classes):
        raise InputError(f"The ensemble has {forest.classes} classes, but the target has {len(classes)}.")
    known = [plain(label) for label in model.classes_]
    order = [find_label(label, known) for label in classes]
    # Labels that the model does not know are taken to have been numbered in sorted order, as XGBoost needs.
    if None in order and known != list(range(len(known))):
        raise InputError(f"The ensemble predicts {listing(known)}, but the target holds {listing(classes)}.")
    if None in order or order == list(range(len(order))):
        return forest
    moved = np.array(order)
    value, base = forest.value[:, moved], forest.base[moved]
    if forest.kind == "bagging":
        return replace(forest, value=value)
    if len(order) == 2:
        return replace(forest, value=-forest.value, base=-forest.base)
    return replace(forest, value=value, base=base, tree_class=np.argsort(moved)[forest.tree_class])


def _is_xgboost(model: Any) -> bool:
    return "xgboost" in sys.modules and isinstance(model, sys.modules["xgboost"].XGBClassifier)


def _match_inputs(model: Any, features: Features) -> list[Input]:
    candidates: dict[str, Input] = {
        f"{column.name}_{value}": Indicator(OneOf(column.name, frozenset([value])))
        for column in features.columns
        for value in column.values or ()
    }
    for column in features.columns:
        if column.values is None:
            candidates[column.name] = Number(column.name)
        elif column.boolean:
            candidates[column.name] = Indicator(OneOf(column.name, frozenset(["True"])))
    names = [str(name) for name in getattr(model, "feature_names_in_", ())]
    if not names or (set(names) - set(candidates) and list(features.positions) == [f"x{i}" for i in range(len(names))]):
        if model.n_features_in_ != len(features.columns):
            raise InputError(
                f"The ensemble has {model.n_features_in_} inputs, but the table {len(features.columns)} columns."
            )
        names = list(features.positions)
    if _is_xgboost(model):
        candidates |= _native_categories(model.get_booster(), names, features)
    unmatched = [name for name in names if name not in candidates]
    if unmatched:
        raise InputError(
            f"The ensemble's inputs {listing(unmatched)} match no numeric column of the table and no "
            "one-hot column. Pass the columns that it was fitted on, or pass it unfitted."
        )
    return [candidates[name] for name in names]


def _native_categories(booster: Any, names: Sequence[str], features: Features) -> dict[str, Input]:
    if "c" not in (booster.feature_types or ()):
        return {}
    boosting = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]
    codings = boosting.get("gbtree", boosting)["model"].get("cats", {}).get("enc", [])
    found: dict[str, Input] = {}
    for name, kind, coding in zip(names, booster.feature_types, codings, strict=False):
        if kind != "c":
            continue
        if "offsets" in coding:
            packed, ends = bytes(byte % 256 for byte in coding["values"]), coding["offsets"]
            order = [packed[start:end].decode(errors="replace") for start, end in pairwise(ends)]
        else:
            order = [as_text(value) for value in coding["values"]]
        values = features.column(name)[0].values or ()
        # XGBoost before 3.4 cuts non-ASCII names short, and they would silently match nothing.
        if any(not value.isascii() and value not in order for value in values):
            raise InputError(f'XGBoost has not kept the non-ASCII categories of "{name}". Pass the model unfitted.')
        found[name] = Ranked(name, tuple(order))
    return found
