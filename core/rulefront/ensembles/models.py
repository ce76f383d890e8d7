"""From a user's model, fitted or not, to a neutral forest over the table's columns."""

import json
import math
import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.exceptions import NotFittedError
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted

from rulefront.data.features import Features
from rulefront.data.labels import Label, plain
from rulefront.ensembles.forest import Forest
from rulefront.ensembles.from_catboost import catboost_document, catboost_source
from rulefront.ensembles.from_lightgbm import lightgbm_source
from rulefront.ensembles.from_sklearn import READABLE, sklearn_source
from rulefront.ensembles.from_xgboost import xgboost_source
from rulefront.ensembles.inputs import Input, Number, encode, inputs_for
from rulefront.ensembles.matching import fit_to_table
from rulefront.ensembles.source import ModelSource
from rulefront.errors import InputError, listing

# By library, its classifier and its raw booster.
_CLASSES = {
    "xgboost": ("XGBClassifier", "Booster"),
    "lightgbm": ("LGBMClassifier", "Booster"),
    "catboost": ("CatBoostClassifier", "CatBoost"),
}
_SILENCE: dict[str, dict[str, Any]] = {"lightgbm": {"verbose": -1}, "catboost": {"logging_level": "Silent"}}
# These point at the user's own columns, and an unfitted model is trained on our encoding of them.
_COLUMN_PARAMETERS = ("cat_features", "categorical_feature", "categorical_features", "feature_types")


def default_ensemble(seed: int) -> Any:
    from xgboost import XGBClassifier

    return XGBClassifier(n_estimators=50, max_depth=3, n_jobs=1, random_state=seed)


def library_of(model: Any) -> str:
    """One of "xgboost", "lightgbm", "catboost" and "scikit-learn". Any other kind of model is refused."""
    if isinstance(model, READABLE):
        return "scikit-learn"
    for library, kinds in _CLASSES.items():
        # A library that has not been imported cannot have made the model.
        module = sys.modules.get(library)
        regressor = type(model).__name__.endswith(("Regressor", "Ranker"))
        if module and not regressor and isinstance(model, tuple(getattr(module, kind) for kind in kinds)):
            return library
    names = [*(kinds[0] for kinds in _CLASSES.values()), *(kind.__name__ for kind in READABLE)]
    raise InputError(f"A {type(model).__name__} cannot be read as a classifier of trees. Use {', '.join(names)}.")


def is_fitted(model: Any) -> bool:
    if library_of(model) == "catboost":
        return bool(model.is_fitted())
    if not hasattr(model, "fit"):
        return True
    try:
        check_is_fitted(model)
    except NotFittedError:
        return False
    return True


def read_model(model: Any, inputs: Sequence[Input]) -> Forest:
    return _source(model).build(inputs)


def adopt_forest(model: Any, features: Features, classes: Sequence[Label]) -> Forest:
    """Read a fitted model that saw the table's own columns, or their `pandas.get_dummies` form."""
    return fit_to_table(_source(model), features, classes)


def train_forest(
    model: Any, features: Features, y: np.ndarray, weights: np.ndarray, categories: str, seed: int
) -> Forest:
    """Fit a copy of an unfitted model on class positions `y`. It gets `seed` unless it has its own."""
    library = library_of(model)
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


def _source(model: Any) -> ModelSource:
    library, raw = library_of(model), not hasattr(model, "fit")
    if library == "scikit-learn":
        return sklearn_source(model)
    if library == "catboost":
        return catboost_source(catboost_document(model))
    if library == "lightgbm":
        source = lightgbm_source((model if raw else model.booster_).model_to_string())
        return source if raw else replace(source, labels=[plain(label) for label in model.classes_])
    if not raw and model.missing is not None and not math.isnan(model.missing):
        raise InputError(
            f"This XGBoost model takes {model.missing} for a missing value, which rules cannot follow. "
            "Turn those values into gaps (NaN), and train it with the default `missing`."
        )
    return xgboost_source(json.loads((model if raw else model.get_booster()).save_raw("json")), all_rounds=raw)
