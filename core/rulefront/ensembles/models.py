"""Trains a user's unfitted model, as a neutral forest over the table's columns."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted

from rulefront.data.features import Features
from rulefront.data.task import CLASSIFICATION, REGRESSION, Task
from rulefront.ensembles.forest import Forest
from rulefront.ensembles.from_sklearn import HISTOGRAM
from rulefront.ensembles.inputs import Input, Number, encode, inputs_for
from rulefront.ensembles.libraries import KINDS, check_suits, library_if_known, library_of, source_of
from rulefront.ensembles.source import ModelSource
from rulefront.errors import InputError, listing

_SILENCE: dict[str, dict[str, Any]] = {"lightgbm": {"verbose": -1}, "catboost": {"logging_level": "Silent"}}
# These point at the user's own columns, and an unfitted model is trained on our encoding of them.
_COLUMN_PARAMETERS = ("cat_features", "categorical_feature", "categorical_features", "feature_types")


def default_ensemble(seed: int) -> Any:
    from xgboost import XGBClassifier

    return XGBClassifier(n_estimators=50, max_depth=3, n_jobs=1, random_state=seed)


def is_fitted(model: Any, task: Task = CLASSIFICATION) -> bool:
    if isinstance(model, bytes):
        return True
    check_suits(model, task)
    if library_if_known(model) == "catboost":
        return bool(model.is_fitted())
    if not hasattr(model, "fit"):
        return True
    if not hasattr(model, "__sklearn_tags__"):
        return task == REGRESSION or hasattr(model, "classes_")
    try:
        check_is_fitted(model)
    except NotFittedError:
        return False
    return True


def train_forest(
    model: Any, features: Features, y: np.ndarray, weights: np.ndarray, categories: str, seed: int
) -> Forest:
    """Fit a copy of an unfitted model on class positions `y`. It gets `seed` unless it has its own."""
    inputs = inputs_for(features.codes_apart, y, weights, categories)
    return trained_source(model, inputs, features, y, weights, seed, CLASSIFICATION).build(inputs)


def trained_source(
    model: Any, inputs: Sequence[Input], features: Features, y: np.ndarray, weights: np.ndarray, seed: int, task: Task
) -> ModelSource:
    library, features, kind = library_of(model, task), features.codes_apart, KINDS[task]
    matrix = encode(inputs, features, precision_of(model))
    if library == "scikit-learn" and not get_tags(model).input_tags.allow_nan and np.isnan(matrix).any():
        gaps = [
            source.column for source in inputs if isinstance(source, Number) and source.column in features.with_gaps
        ]
        raise InputError(
            f"{type(model).__name__} cannot train on the missing values in {listing(gaps)}. "
            f"Use HistGradientBoosting{kind} or XGB{kind}."
        )
    # CatBoost refuses such rows, where the others make trees of one leaf.
    if library == "catboost" and (is_constant(matrix) or (task == REGRESSION and not np.ptp(y))):
        model = DecisionTreeRegressor() if task == REGRESSION else DecisionTreeClassifier()
    model = _fresh_copy(model, seed, kind)
    # A forest draws its samples differently when given weights, even equal ones.
    model.fit(matrix, y, sample_weight=None if (weights == 1).all() else weights)
    return source_of(model, task)


def precision_of(model: Any) -> type:
    return np.float64 if library_if_known(model) == "lightgbm" or isinstance(model, HISTOGRAM) else np.float32


def is_constant(matrix: np.ndarray) -> bool:
    return all(np.isnan(cells).all() or (cells == cells[0]).all() for cells in matrix.T)


def _fresh_copy(model: Any, seed: int, kind: str) -> Any:
    library, params = library_of(model), model.get_params()
    changes: dict[str, Any] = {name: None for name in _COLUMN_PARAMETERS if params.get(name) is not None}
    if params.get("random_state") is None and params.get("random_seed") is None:
        changes["random_state"] = seed
    if library in _SILENCE and not params.keys() & {"verbose", "verbosity", "silent", "logging_level"}:
        changes |= _SILENCE[library]
    if library != "catboost":
        return clone(model).set_params(**changes)
    return getattr(sys.modules["catboost"], f"CatBoost{kind}")(**{"allow_writing_files": False} | params | changes)
