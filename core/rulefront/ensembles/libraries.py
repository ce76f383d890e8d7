"""Which library a model object is from, and its trees as that library's adapter gives them."""

import json
import math
import sys
from dataclasses import replace
from typing import Any

from sklearn.base import is_classifier, is_regressor

from rulefront.data.labels import plain
from rulefront.data.task import CLASSIFICATION, REGRESSION, Task
from rulefront.ensembles.from_catboost import catboost_document, catboost_source
from rulefront.ensembles.from_lightgbm import lightgbm_source
from rulefront.ensembles.from_sklearn import READABLE, sklearn_source
from rulefront.ensembles.from_xgboost import xgboost_source
from rulefront.ensembles.inputs import UnreadableError
from rulefront.ensembles.objectives import OTHER_TASK, ObjectiveError
from rulefront.ensembles.source import ModelSource
from rulefront.errors import InputError

# By library: its classifier, its regressor and its raw booster.
_CLASSES = {
    "xgboost": ("XGBClassifier", "XGBRegressor", "Booster"),
    "lightgbm": ("LGBMClassifier", "LGBMRegressor", "Booster"),
    "catboost": ("CatBoostClassifier", "CatBoostRegressor", "CatBoost"),
}
KINDS: dict[Task, str] = {CLASSIFICATION: "Classifier", REGRESSION: "Regressor"}
_NEEDS: dict[Task, str] = {CLASSIFICATION: "that has predict and classes_", REGRESSION: "whose predict gives amounts"}


def library_if_known(model: Any) -> str | None:
    """One of "xgboost", "lightgbm", "catboost" and "scikit-learn", for a model whose trees an adapter reads."""
    if isinstance(model, READABLE):
        return "scikit-learn"
    for library, kinds in _CLASSES.items():
        # A library that has not been imported cannot have made the model.
        module = sys.modules.get(library)
        if module and not _ranks(model) and isinstance(model, tuple(getattr(module, kind) for kind in kinds)):
            return library
    return None


def library_of(model: Any, task: Task = CLASSIFICATION) -> str:
    if library := library_if_known(model):
        return library
    known = [*(name for kinds in _CLASSES.values() for name in kinds), *(kind.__name__ for kind in READABLE)]
    names = ", ".join(name for name in known if name.endswith(KINDS[task]))
    raise UnreadableError(
        f"A {type(model).__name__} cannot be read as a {KINDS[task].lower()} of trees. Fit it first, or use {names}."
    )


def check_suits(model: Any, task: Task) -> None:
    """A raw booster passes: its objective tells, once it is read."""
    if isinstance(model, type):
        raise InputError(f"{model.__name__} is a class. Pass a model, such as {model.__name__}().")
    declared = _declared_task(model)
    # Anything that predicts, and names no classes, may give amounts.
    may_estimate = task == REGRESSION and hasattr(model, "predict") and not _ranks(model)
    if declared == task or (declared is None and (library_if_known(model) or may_estimate)):
        return
    raise InputError(
        f"A {type(model).__name__} cannot be read as a {KINDS[task].lower()}. Pass a model {_NEEDS[task]}."
        + f" {OTHER_TASK[task]}" * (declared is not None)
    )


def _declared_task(model: Any) -> Task | None:
    if library_if_known(model) == "catboost":
        # Each has `classes_`, and not every release has scikit-learn's tags.
        kinds = {task: getattr(sys.modules["catboost"], f"CatBoost{kind}") for task, kind in KINDS.items()}
        return next((task for task, kind in kinds.items() if isinstance(model, kind)), None)
    tagged = hasattr(model, "__sklearn_tags__")
    if tagged and is_regressor(model):
        return REGRESSION
    has_classes = hasattr(model, "predict") and hasattr(model, "classes_") and not _ranks(model)
    return CLASSIFICATION if has_classes or (tagged and is_classifier(model)) else None


def _ranks(model: Any) -> bool:
    return type(model).__name__.endswith("Ranker")


def is_booster(model: Any) -> bool:
    return library_if_known(model) is not None and not hasattr(model, "fit")


def source_of(model: Any, task: Task = CLASSIFICATION) -> ModelSource:
    library = library_of(model, task)
    check_suits(model, task)
    try:
        return _source_in(library, model, task)
    except ObjectiveError as error:
        if _declared_task(model) != REGRESSION:
            raise
        raise UnreadableError("Its objective is none of those whose trees can be read.") from error


def _source_in(library: str, model: Any, task: Task) -> ModelSource:
    raw = is_booster(model)
    if library == "scikit-learn":
        return sklearn_source(model)
    if library == "catboost":
        return catboost_source(catboost_document(model), task)
    if library == "lightgbm":
        source = lightgbm_source((model if raw else model.booster_).model_to_string(), task)
        return replace(source, labels=[plain(label) for label in getattr(model, "classes_", ())])
    source = xgboost_source(json.loads((model if raw else model.get_booster()).save_raw("json")), task, all_rounds=raw)
    if raw or model.missing is None or math.isnan(model.missing):
        return source
    return replace(source, missing_number=lambda _inputs, _features: float(model.missing))
