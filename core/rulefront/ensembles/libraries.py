"""Which library a model object is from, and its trees as that library's adapter gives them."""

import json
import math
import sys
from dataclasses import replace
from typing import Any

from sklearn.base import is_classifier

from rulefront.data.labels import plain
from rulefront.ensembles.from_catboost import catboost_document, catboost_source
from rulefront.ensembles.from_lightgbm import lightgbm_source
from rulefront.ensembles.from_sklearn import READABLE, sklearn_source
from rulefront.ensembles.from_xgboost import xgboost_source
from rulefront.ensembles.inputs import UnreadableError
from rulefront.ensembles.source import ModelSource
from rulefront.errors import InputError

# By library, its classifier and its raw booster.
_CLASSES = {
    "xgboost": ("XGBClassifier", "Booster"),
    "lightgbm": ("LGBMClassifier", "Booster"),
    "catboost": ("CatBoostClassifier", "CatBoost"),
}


def library_if_known(model: Any) -> str | None:
    """One of "xgboost", "lightgbm", "catboost" and "scikit-learn", for a model whose trees an adapter reads."""
    if isinstance(model, READABLE):
        return "scikit-learn"
    for library, kinds in _CLASSES.items():
        # A library that has not been imported cannot have made the model.
        module = sys.modules.get(library)
        regressor = type(model).__name__.endswith(("Regressor", "Ranker"))
        if module and not regressor and isinstance(model, tuple(getattr(module, kind) for kind in kinds)):
            return library
    return None


def library_of(model: Any) -> str:
    if library := library_if_known(model):
        return library
    names = [*(kinds[0] for kinds in _CLASSES.values()), *(kind.__name__ for kind in READABLE)]
    raise UnreadableError(
        f"A {type(model).__name__} cannot be read as a classifier of trees. Fit it first, or use {', '.join(names)}."
    )


def check_classifier(model: Any) -> None:
    if isinstance(model, type):
        raise InputError(f"{model.__name__} is a class. Pass a model, such as {model.__name__}().")
    declared = hasattr(model, "__sklearn_tags__") and is_classifier(model)
    if not (library_if_known(model) or declared or (hasattr(model, "predict") and hasattr(model, "classes_"))):
        raise InputError(
            f"A {type(model).__name__} cannot be read as a classifier. Pass a model that has predict and classes_."
        )


def is_booster(model: Any) -> bool:
    return library_if_known(model) is not None and not hasattr(model, "fit")


def source_of(model: Any) -> ModelSource:
    library, raw = library_of(model), is_booster(model)
    if library == "scikit-learn":
        return sklearn_source(model)
    if library == "catboost":
        return catboost_source(catboost_document(model))
    if library == "lightgbm":
        source = lightgbm_source((model if raw else model.booster_).model_to_string())
        return source if raw else replace(source, labels=[plain(label) for label in model.classes_])
    source = xgboost_source(json.loads((model if raw else model.get_booster()).save_raw("json")), all_rounds=raw)
    if raw or model.missing is None or math.isnan(model.missing):
        return source
    return replace(source, missing_number=lambda _inputs, _features: float(model.missing))
