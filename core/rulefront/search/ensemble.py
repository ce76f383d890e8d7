"""The first stage for the approximators: one ensemble, tuned for validation ROC AUC and shared by them all."""

from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

import numpy as np
import xgboost
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier

from rulefront.data.splits import stratified_sample
from rulefront.ensembles.forest import Forest
from rulefront.ensembles.inputs import encode, inputs_for
from rulefront.ensembles.models import is_constant, train_forest
from rulefront.errors import InputError
from rulefront.learners.declaration import Real, Space, Whole
from rulefront.learners.training import Training
from rulefront.metrics.evaluation import LabelledRows
from rulefront.metrics.scores import probability_scores, roc_auc
from rulefront.search.problem import Problem
from rulefront.search.records import EnsembleRecord, Progress
from rulefront.search.sampling import Sampler
from rulefront.search.settings import ENSEMBLES, OWN_MODEL

_SPACES: dict[str, Space] = {
    "xgboost": {"max_depth": Whole(1, 10), "learning_rate": Real(1e-4, 1, log=True)},
    "random_forest": {"max_depth": Whole(1, 10), "min_samples_leaf": Whole(1, 30, log=True)},
    "lightgbm": {"max_depth": Whole(1, 10), "learning_rate": Real(1e-4, 1, log=True)},
    # CatBoost's trees are full, so each level doubles the forest.
    "catboost": {"max_depth": Whole(1, 8), "learning_rate": Real(1e-4, 1, log=True)},
}
_MOST_ROUNDS = 250
_PATIENCE = 10
# Rows times columns times trees in a round.
_MOST_TUNING_WORK = 1_000_000
_FEWEST_TUNING_ROWS = 2000
# XGBoost tries every bin of every column at every node, however few rows the node has.
_WIDE_COLUMNS, _BINS_IF_WIDE = 200, 32
# What the study's RuleCOSI+ really ran on: its tuned XGBoost was never handed over.
_STUDY_FALLBACK = {"n_estimators": 5, "max_depth": 3, "learning_rate": 0.1}
# Leaves are held back as in XGBoost: LightGBM's own 20 rows a leaf would learn nothing from a small table.
_LIGHTGBM = {
    "min_child_samples": 1,
    "min_child_weight": 1.0,
    "reg_lambda": 1.0,
    "n_jobs": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
}
# CatBoost would choose the first two by the number of rounds, and a refit would then differ from its trial.
_CATBOOST = {
    "leaf_estimation_iterations": 1,
    "boosting_type": "Plain",
    "thread_count": 1,
    "logging_level": "Silent",
    "allow_writing_files": False,
}

_Attempt = Callable[[dict[str, Any]], tuple[dict[str, Any], np.ndarray]]


@dataclass(frozen=True, eq=False)
class Ensemble:
    """`forest` is fitted on the problem's `learning` rows."""

    record: EnsembleRecord
    forest: Forest
    _bits: dict[LabelledRows, list[int]] = field(default_factory=dict, repr=False)

    def bits_on(self, rows: LabelledRows) -> list[int]:
        """By class, the rows to which the ensemble gives it."""
        if rows not in self._bits:
            self._bits[rows] = rows.bits_by_class(self.forest.predict(rows.features))
        return self._bits[rows]

    def refitted(self, training: Training) -> "Ensemble":
        """The same parameters on other rows. The user's own model stays as it is."""
        if self.record.kind == OWN_MODEL:
            return self
        return Ensemble(self.record, _fit(self.record.kind, self.record.params, training))


def tune_ensemble(problem: Problem, report: Callable[[Progress], None] = lambda _progress: None) -> Ensemble:
    settings, training = problem.settings, _rows_to_tune_on(problem)
    validation = training.validation
    assert validation is not None
    inputs = inputs_for(training.features, training.y, training.weights, training.categories)
    prepare = {
        "xgboost": _xgboost_attempts,
        "random_forest": _forest_attempts,
        "lightgbm": _lightgbm_attempts,
        "catboost": _catboost_attempts,
    }[settings.ensemble]
    dtype = np.float64 if settings.ensemble == "lightgbm" else np.float32
    X, X_validation = (encode(inputs, rows.features, dtype) for rows in (training, validation))
    attempt = prepare(training, X, X_validation, validation.y)
    truth = np.eye(len(training.classes))[validation.y]
    sampler = Sampler(_SPACES[settings.ensemble], settings.base_trials, settings.seed, objectives=1)
    best: tuple[float, dict[str, Any]] = (-1.0, {})
    for done, (point, tell) in enumerate(sampler, start=1):
        params, probabilities = attempt(point)
        score = roc_auc(probabilities, truth) or 0.0
        tell([score])
        best = max(best, (score, params), key=lambda entry: entry[0])
        report(Progress(done, sampler.total))
    return fitted_ensemble(problem, settings.ensemble, best[1])


def _rows_to_tune_on(problem: Problem) -> Training:
    """A round costs more with every column and class, so a large job is tuned on fewer rows. The fit gets them all."""
    features, classes = problem.dataset.features, len(problem.dataset.classes)
    per_row = len(features.columns) * (1 if classes == 2 else classes)
    most, seed = max(_MOST_TUNING_WORK // per_row, _FEWEST_TUNING_ROWS), problem.settings.seed
    if not problem.settings.sample_rows or len(problem.tuning) <= most:
        return problem.tuning
    train, validation = (
        rows[stratified_sample(problem.dataset.y[rows], most, seed, _FEWEST_TUNING_ROWS // (2 * classes))]
        for rows in (problem.split.train, problem.split.validation)
    )
    return problem.learning_on(train, problem.dataset.rows(validation))


def study_fallback(problem: Problem) -> Ensemble:
    return fitted_ensemble(problem, "gradient_boosting", _STUDY_FALLBACK)


def fitted_ensemble(problem: Problem, kind: str, params: dict[str, Any]) -> Ensemble:
    forest = _fit(kind, params, problem.learning)
    judged = [(forest, problem.parts["validation"])]
    if problem.settings.careful:
        judged = [(_fit(kind, params, training), held_out) for training, held_out in problem.folds]
    probabilities = np.concatenate([model.predict_proba(rows.features) for model, rows in judged])
    scores = probability_scores(probabilities, np.concatenate([rows.y for _, rows in judged]))
    return Ensemble(EnsembleRecord(kind, params, scores), forest)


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


def _fit(kind: str, params: dict[str, Any], training: Training) -> Forest:
    if kind == "xgboost":
        model = xgboost.XGBClassifier(**params, base_score=0.5, n_jobs=1)
    elif kind == "random_forest":
        model = RandomForestClassifier(**params)
    elif kind == "lightgbm":
        model = optional_library(kind).LGBMClassifier(**params, **_LIGHTGBM)
    elif kind == "catboost":
        model = optional_library(kind).CatBoostClassifier(**params, **_CATBOOST)
    elif np.isnan(training.features.matrix[[not c.categorical for c in training.features.columns]]).any():
        # scikit-learn's boosting refuses gaps in numbers; the study had none.
        model = xgboost.XGBClassifier(**params, n_jobs=1)
    else:
        model = GradientBoostingClassifier(**params)
    return train_forest(model, training.features, training.y, training.weights, training.categories, training.seed)


def _xgboost_attempts(
    training: Training, X: np.ndarray, X_validation: np.ndarray, y_validation: np.ndarray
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
            _MOST_ROUNDS,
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
    training: Training, X: np.ndarray, X_validation: np.ndarray, _y_validation: np.ndarray
) -> _Attempt:
    weights = None if (training.weights == 1).all() else training.weights

    def attempt(point: dict[str, Any]) -> tuple[dict[str, Any], np.ndarray]:
        params = {**point, "n_estimators": 100}
        model = RandomForestClassifier(**params, random_state=training.seed).fit(X, training.y, weights)
        return params, model.predict_proba(X_validation)

    return attempt


def _lightgbm_attempts(
    training: Training, X: np.ndarray, X_validation: np.ndarray, y_validation: np.ndarray
) -> _Attempt:
    lightgbm, classes = optional_library("lightgbm"), len(training.classes)
    shared = {**_LIGHTGBM, "seed": training.seed, "metric": "None"}
    shared |= {"objective": "binary"} if classes == 2 else {"objective": "multiclass", "num_class": classes}
    rows = lightgbm.Dataset(X, training.y, weight=training.weights, params=shared)
    held_out = rows.create_valid(X_validation, y_validation, params=shared)
    truth = np.eye(classes)[y_validation]

    def auc(predicted: np.ndarray, _rows: Any) -> tuple[str, float, bool]:
        return "auc", roc_auc(_as_table(predicted), truth) or 0.0, True

    def attempt(point: dict[str, Any]) -> tuple[dict[str, Any], np.ndarray]:
        point = {**point, "num_leaves": 2 ** point["max_depth"]}
        stopping = lightgbm.early_stopping(_PATIENCE, verbose=False)
        booster = lightgbm.train(shared | point, rows, _MOST_ROUNDS, [held_out], feval=auc, callbacks=[stopping])
        predicted = booster.predict(X_validation, num_threads=1)
        return {**point, "n_estimators": booster.best_iteration}, _as_table(predicted)

    return attempt


def _catboost_attempts(
    training: Training, X: np.ndarray, X_validation: np.ndarray, y_validation: np.ndarray
) -> _Attempt:
    catboost, classes = optional_library("catboost"), len(training.classes)
    if is_constant(X):
        return lambda point: ({**point, "n_estimators": 1}, np.full((len(y_validation), classes), 1 / classes))
    weights = None if (training.weights == 1).all() else training.weights
    rows = catboost.Pool(X, training.y, weight=weights, thread_count=1)
    held_out = catboost.Pool(X_validation, y_validation, thread_count=1)
    shared = {**_CATBOOST, "random_state": training.seed, "n_estimators": _MOST_ROUNDS}
    # CatBoost's AUC is undefined when the validation rows lack a class. It then stops on its loss.
    shared |= {"eval_metric": "AUC"} if len(np.unique(y_validation)) == classes else {}

    def attempt(point: dict[str, Any]) -> tuple[dict[str, Any], np.ndarray]:
        model = catboost.CatBoostClassifier(**shared, **point)
        model.fit(rows, eval_set=held_out, early_stopping_rounds=_PATIENCE, use_best_model=True)
        return {**point, "n_estimators": model.tree_count_}, model.predict_proba(held_out, thread_count=1)

    return attempt


def _as_table(predicted: np.ndarray) -> np.ndarray:
    return np.column_stack([1 - predicted, predicted]) if predicted.ndim == 1 else predicted
