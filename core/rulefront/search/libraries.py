"""How each library fits an ensemble, and tries a point of its search space with early stopping."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np
import xgboost
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier

from rulefront.ensembles.forest import Forest
from rulefront.ensembles.models import is_constant, train_forest
from rulefront.errors import InputError
from rulefront.learners.training import Training
from rulefront.metrics.scores import roc_auc
from rulefront.search.constraining import teaching_rows, xgboost_directions
from rulefront.search.pricing import by_count, is_priced, priced
from rulefront.search.settings import ENSEMBLES

_PATIENCE = 10
# XGBoost tries every bin of every column at every node, however few rows the node has.
_WIDE_COLUMNS, _BINS_IF_WIDE = 200, 32
# Leaves are held back as in XGBoost: LightGBM's own 20 rows a leaf would learn nothing from a small table.
LIGHTGBM = {
    "min_child_samples": 1,
    "min_child_weight": 1.0,
    "reg_lambda": 1.0,
    "n_jobs": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
}
# CatBoost would choose the first two by the number of rounds, and a refit would then differ from its trial.
CATBOOST = {
    "leaf_estimation_iterations": 1,
    "boosting_type": "Plain",
    "thread_count": 1,
    "logging_level": "Silent",
    "allow_writing_files": False,
}

_Attempt = Callable[[dict[str, Any]], tuple[dict[str, Any], np.ndarray]]


def check_installed(kind: str) -> None:
    if kind in ("lightgbm", "catboost"):
        optional_library(kind)


def optional_library(kind: str) -> Any:
    """The module "lightgbm" or "catboost"."""
    try:
        return import_module(kind)
    except ImportError as error:
        raise InputError(
            f"{ENSEMBLES[kind]} is not installed. Run `pip install {kind}`, or choose another ensemble."
        ) from error


def fit_forest(kind: str, params: dict[str, Any], training: Training) -> Forest:
    if kind != "random_forest" and is_priced(training):
        return priced(fit_forest(kind, params, by_count(training)), training)
    training = teaching_rows(training)
    if kind == "xgboost":
        model = xgboost.XGBClassifier(**params, **xgboost_directions(training), base_score=0.5, n_jobs=1)
    elif kind == "random_forest":
        model = RandomForestClassifier(**params)
    elif kind == "lightgbm":
        model = optional_library(kind).LGBMClassifier(**params, **LIGHTGBM)
    elif kind == "catboost":
        model = optional_library(kind).CatBoostClassifier(**params, **CATBOOST)
    elif np.isnan(training.features.matrix[[not c.categorical for c in training.features.columns]]).any():
        # scikit-learn's boosting refuses gaps in numbers; the study had none.
        model = xgboost.XGBClassifier(**params, n_jobs=1)
    else:
        model = GradientBoostingClassifier(**params)
    return train_forest(model, training.features, training.y, training.weights, training.categories, training.seed)


def _xgboost_attempts(
    training: Training, X: np.ndarray, X_validation: np.ndarray, y_validation: np.ndarray, most_rounds: int
) -> _Attempt:
    classes = len(training.classes)
    bins: dict[str, Any] = {"max_bin": _BINS_IF_WIDE} if len(training.features.columns) > _WIDE_COLUMNS else {}
    rows = xgboost.QuantileDMatrix(X, training.y, weight=training.weights, nthread=1, **bins)
    held_out = xgboost.DMatrix(X_validation, y_validation, nthread=1)
    shared: dict[str, Any] = {
        "nthread": 1,
        "seed": training.seed,
        "base_score": 0.5,
        "disable_default_eval_metric": True,
    }
    shared |= (
        {"objective": "binary:logistic"} if classes == 2 else {"objective": "multi:softprob", "num_class": classes}
    )
    truth = np.eye(classes)[y_validation]
    # XGBoost's own AUC is quicker, but undefined when the validation rows lack a class.
    own_auc = bool(truth.any(axis=0).all())

    def auc(predicted: np.ndarray, _rows: Any) -> tuple[str, float]:
        return "auc", roc_auc(_as_table(predicted), truth) or 0.0

    def attempt(point: dict[str, Any]) -> tuple[dict[str, Any], np.ndarray]:
        booster = xgboost.train(
            shared | bins | point | ({"eval_metric": "auc"} if own_auc else {}),
            rows,
            most_rounds,
            evals=[(held_out, "validation")],
            custom_metric=None if own_auc else auc,
            maximize=True,
            early_stopping_rounds=_PATIENCE,
            verbose_eval=False,
        )
        rounds = booster.best_iteration + 1
        predicted = booster.predict(held_out, iteration_range=(0, rounds))
        return {**point, **bins, "n_estimators": rounds}, _as_table(predicted)

    return attempt


def _forest_attempts(
    training: Training, X: np.ndarray, X_validation: np.ndarray, _y_validation: np.ndarray, _most_rounds: int
) -> _Attempt:
    weights = None if (training.weights == 1).all() else training.weights

    def attempt(point: dict[str, Any]) -> tuple[dict[str, Any], np.ndarray]:
        params = {**point, "n_estimators": 100}
        model = RandomForestClassifier(**params, random_state=training.seed).fit(X, training.y, weights)
        return params, model.predict_proba(X_validation)

    return attempt


def _lightgbm_attempts(
    training: Training, X: np.ndarray, X_validation: np.ndarray, y_validation: np.ndarray, most_rounds: int
) -> _Attempt:
    lightgbm, classes = optional_library("lightgbm"), len(training.classes)
    shared = {**LIGHTGBM, "seed": training.seed, "metric": "None"}
    shared |= {"objective": "binary"} if classes == 2 else {"objective": "multiclass", "num_class": classes}
    rows = lightgbm.Dataset(X, training.y, weight=training.weights, params=shared)
    held_out = rows.create_valid(X_validation, y_validation, params=shared)
    truth = np.eye(classes)[y_validation]

    def auc(predicted: np.ndarray, _rows: Any) -> tuple[str, float, bool]:
        return "auc", roc_auc(_as_table(predicted), truth) or 0.0, True

    def attempt(point: dict[str, Any]) -> tuple[dict[str, Any], np.ndarray]:
        point = {**point, "num_leaves": 2 ** point["max_depth"]}
        stopping = lightgbm.early_stopping(_PATIENCE, verbose=False)
        booster = lightgbm.train(shared | point, rows, most_rounds, [held_out], feval=auc, callbacks=[stopping])
        predicted = booster.predict(X_validation, num_threads=1)
        return {**point, "n_estimators": booster.best_iteration}, _as_table(predicted)

    return attempt


def _catboost_attempts(
    training: Training, X: np.ndarray, X_validation: np.ndarray, y_validation: np.ndarray, most_rounds: int
) -> _Attempt:
    catboost, classes = optional_library("catboost"), len(training.classes)
    if is_constant(X):
        return lambda point: ({**point, "n_estimators": 1}, np.full((len(y_validation), classes), 1 / classes))
    weights = None if (training.weights == 1).all() else training.weights
    rows = catboost.Pool(X, training.y, weight=weights, thread_count=1)
    held_out = catboost.Pool(X_validation, y_validation, thread_count=1)
    shared = {**CATBOOST, "random_state": training.seed, "n_estimators": most_rounds}
    # CatBoost's AUC is undefined when the validation rows lack a class. It then stops on its loss.
    shared |= {"eval_metric": "AUC"} if len(np.unique(y_validation)) == classes else {}

    def attempt(point: dict[str, Any]) -> tuple[dict[str, Any], np.ndarray]:
        model = catboost.CatBoostClassifier(**shared, **point)
        model.fit(rows, eval_set=held_out, early_stopping_rounds=_PATIENCE, use_best_model=True)
        return {**point, "n_estimators": model.tree_count_}, model.predict_proba(held_out, thread_count=1)

    return attempt


def _as_table(predicted: np.ndarray) -> np.ndarray:
    return np.column_stack([1 - predicted, predicted]) if predicted.ndim == 1 else predicted


ATTEMPTS = {
    "xgboost": _xgboost_attempts,
    "random_forest": _forest_attempts,
    "lightgbm": _lightgbm_attempts,
    "catboost": _catboost_attempts,
}
