"""The first stage for the approximators: one ensemble, tuned for validation ROC AUC and shared by them all."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import xgboost
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier

from rulefront.ensembles.forest import Forest
from rulefront.ensembles.inputs import encode, inputs_for
from rulefront.ensembles.models import train_forest
from rulefront.learners.declaration import Real, Space, Whole
from rulefront.learners.training import Training
from rulefront.metrics.evaluation import LabelledRows
from rulefront.metrics.scores import probability_scores, roc_auc
from rulefront.search.problem import Problem
from rulefront.search.records import EnsembleRecord, Progress
from rulefront.search.sampling import Sampler

_SPACES: dict[str, Space] = {
    "xgboost": {"max_depth": Whole(1, 10), "learning_rate": Real(1e-4, 1, log=True)},
    "random_forest": {"max_depth": Whole(1, 10), "min_samples_leaf": Whole(1, 30, log=True)},
}
_MOST_ROUNDS = 250
_PATIENCE = 10
# What the study's RuleCOSI+ really ran on: its tuned XGBoost was never handed over.
_STUDY_FALLBACK = {"n_estimators": 5, "max_depth": 3, "learning_rate": 0.1}

_Attempt = Callable[[dict[str, Any]], tuple[dict[str, Any], np.ndarray]]


@dataclass(frozen=True, eq=False)
class Ensemble:
    """`forest` is fitted on the problem's training rows."""

    record: EnsembleRecord
    forest: Forest
    _bits: dict[LabelledRows, list[int]] = field(default_factory=dict, repr=False)

    def bits_on(self, rows: LabelledRows) -> list[int]:
        """By class, the rows to which the ensemble gives it."""
        if rows not in self._bits:
            self._bits[rows] = rows.bits_by_class(self.forest.predict(rows.features))
        return self._bits[rows]

    def refitted(self, training: Training) -> "Ensemble":
        return Ensemble(self.record, _fit(self.record.kind, self.record.params, training))


def tune_ensemble(problem: Problem, report: Callable[[Progress], None] = lambda _progress: None) -> Ensemble:
    settings, training = problem.settings, problem.tuning
    validation = training.validation
    assert validation is not None
    inputs = inputs_for(training.features, training.y, training.weights, training.categories)
    prepare = _xgboost_attempts if settings.ensemble == "xgboost" else _forest_attempts
    attempt = prepare(training, encode(inputs, training.features), encode(inputs, validation.features), validation.y)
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


def study_fallback(problem: Problem) -> Ensemble:
    return fitted_ensemble(problem, "gradient_boosting", _STUDY_FALLBACK)


def fitted_ensemble(problem: Problem, kind: str, params: dict[str, Any]) -> Ensemble:
    forest = _fit(kind, params, problem.training)
    judged = [(forest, problem.parts["validation"])]
    if problem.settings.careful:
        judged = [(_fit(kind, params, training), held_out) for training, held_out in problem.folds]
    probabilities = np.concatenate([model.predict_proba(rows.features) for model, rows in judged])
    scores = probability_scores(probabilities, np.concatenate([rows.y for _, rows in judged]))
    return Ensemble(EnsembleRecord(kind, params, scores), forest)


def _fit(kind: str, params: dict[str, Any], training: Training) -> Forest:
    if kind == "xgboost":
        model = xgboost.XGBClassifier(**params, base_score=0.5, n_jobs=1)
    elif kind == "random_forest":
        model = RandomForestClassifier(**params)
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
    rows = xgboost.QuantileDMatrix(X, training.y, weight=training.weights, nthread=1)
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

    def as_table(predicted: np.ndarray) -> np.ndarray:
        return np.column_stack([1 - predicted, predicted]) if classes == 2 else predicted

    def auc(predicted: np.ndarray, _rows: Any) -> tuple[str, float]:
        return "auc", roc_auc(as_table(predicted), truth) or 0.0

    def attempt(point: dict[str, Any]) -> tuple[dict[str, Any], np.ndarray]:
        booster = xgboost.train(
            shared | point | ({"eval_metric": "auc"} if own_auc else {}),
            rows,
            _MOST_ROUNDS,
            evals=[(held_out, "validation")],
            custom_metric=None if own_auc else auc,
            maximize=True,
            early_stopping_rounds=_PATIENCE,
            verbose_eval=False,
        )
        rounds = booster.best_iteration + 1
        return {**point, "n_estimators": rounds}, as_table(booster.predict(held_out, iteration_range=(0, rounds)))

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
