"""Trains a user's unfitted model, as a neutral forest over the table's columns."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.exceptions import NotFittedError
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted

from rulefront.data.features import Features
from rulefront.ensembles.forest import Forest
from rulefront.ensembles.inputs import Input, Number, encode, inputs_for
from rulefront.ensembles.libraries import check_classifier, library_if_known, library_of, source_of
from rulefront.errors import InputError, listing

_SILENCE: dict[str, dict[str, Any]] = {"lightgbm": {"verbose": -1}, "catboost": {"logging_level": "Silent"}}
# These point at the user's own columns, and an unfitted model is trained on our encoding of them.
_COLUMN_PARAMETERS = ("cat_features", "categorical_feature", "categorical_features", "feature_types")


def default_ensemble(seed: int) -> Any:
    from xgboost import XGBClassifier

    return XGBClassifier(n_estimators=50, max_depth=3, n_jobs=1, random_state=seed)


def is_fitted(model: Any) -> bool:
    check_classifier(model)
    if library_if_known(model) == "catboost":
        return bool(model.is_fitted())
    if not hasattr(model, "fit"):
        return True
    if not hasattr(model, "__sklearn_tags__"):
        return hasattr(model, "classes_")
    try:
        check_is_fitted(model)
    except NotFittedError:
        return False
    return True


def read_model(model: Any, inputs: Sequence[Input]) -> Forest:
    return source_of(model).build(inputs)


def train_forest(
    model: Any, features: Features, y: np.ndarray, weights: np.ndarray, categories: str, seed: int
) -> Forest:
    """Fit a copy of an unfitted model on class positions `y`. It gets `seed` unless it has its own."""
    library, features = library_of(model), features.codes_apart
    inputs = inputs_for(features, y, weights, categories)
    in_float64 = library == "lightgbm" or isinstance(model, HistGradientBoostingClassifier)
    matrix = encode(inputs, features, np.float64 if in_float64 else np.float32)
    if library == "scikit-learn" and not get_tags(model).input_tags.allow_nan and np.isnan(matrix).any():
        gaps = [
            source.column for source in inputs if isinstance(source, Number) and source.column in features.with_gaps
        ]
        raise InputError(
            f"{type(model).__name__} cannot train on the missing values in {listing(gaps)}. "
            "Use HistGradientBoostingClassifier or XGBClassifier."
        )
    # CatBoost refuses such rows, where the others make trees of one leaf.
    if library == "catboost" and is_constant(matrix):
        model = DecisionTreeClassifier()
    model = _fresh_copy(model, seed)
    # A forest draws its samples differently when given weights, even equal ones.
    model.fit(matrix, y, sample_weight=None if (weights == 1).all() else weights)
    return read_model(model, inputs)


def is_constant(matrix: np.ndarray) -> bool:
    return all(np.isnan(cells).all() or (cells == cells[0]).all() for cells in matrix.T)


def _fresh_copy(model: Any, seed: int) -> Any:
    library, params = library_of(model), model.get_params()
    changes: dict[str, Any] = {name: None for name in _COLUMN_PARAMETERS if params.get(name) is not None}
    if params.get("random_state") is None and params.get("random_seed") is None:
        changes["random_state"] = seed
    if library in _SILENCE and not params.keys() & {"verbose", "verbosity", "silent", "logging_level"}:
        changes |= _SILENCE[library]
    if library != "catboost":
        return clone(model).set_params(**changes)
    return sys.modules["catboost"].CatBoostClassifier(**{"allow_writing_files": False} | params | changes)
