"""The first stage for the approximators: one ensemble, tuned once and shared by them all."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from rulefront.ensembles.forest import Forest
from rulefront.ensembles.inputs import encode, inputs_for
from rulefront.learners.declaration import Real, Space, Whole
from rulefront.learners.training import Training
from rulefront.metrics.confusions import Confusions
from rulefront.metrics.rows import LabelledRows
from rulefront.metrics.scores import roc_auc
from rulefront.search.basis import packed, unpacked
from rulefront.search.boosting import tuned_boosting
from rulefront.search.libraries import ATTEMPTS, fit_forest
from rulefront.search.problem import Problem
from rulefront.search.records import EnsembleRecord, Progress
from rulefront.search.sampling import Sampler
from rulefront.search.settings import OWN_MODEL
from rulefront.search.steering import cutoff_for
from rulefront.validation.stratified import stratified_sample

_SPACES: dict[str, Space] = {
    "xgboost": {"max_depth": Whole(1, 10), "learning_rate": Real(1e-4, 1, log=True)},
    "random_forest": {"max_depth": Whole(1, 10), "min_samples_leaf": Whole(1, 30, log=True)},
    "lightgbm": {"max_depth": Whole(1, 10), "learning_rate": Real(1e-4, 1, log=True)},
    # CatBoost's trees are full, so each level doubles the forest.
    "catboost": {"max_depth": Whole(1, 8), "learning_rate": Real(1e-4, 1, log=True)},
}
_MOST_ROUNDS, _FEWEST_ROUNDS = 250, 20
_MOST_TREES_IF_LARGE = 800
# Rows times columns times trees in a round.
_MOST_TUNING_WORK = 1_000_000
_FEWEST_TUNING_ROWS = 2000
_SAMPLE_PER_TUNING_ROW = 3
# What the study's RuleCOSI+ really ran on: its tuned XGBoost was never handed over.
_STUDY_FALLBACK = {"n_estimators": 5, "max_depth": 3, "learning_rate": 0.1}


@dataclass(frozen=True, eq=False)
class Ensemble:
    """`forest` is fitted on the problem's `learning` rows.

    If it stands in for the user's model, `real` has that model's probabilities for all rows that are measured.
    `refits` is filled by the first call of `on_folds`.
    """

    record: EnsembleRecord
    forest: Forest
    real: Mapping[LabelledRows, np.ndarray] | None = field(default=None, repr=False)
    _said: dict[LabelledRows, Any] = field(default_factory=dict, repr=False)
    refits: list["Ensemble"] = field(default_factory=list, repr=False)

    def probabilities_on(self, rows: LabelledRows) -> np.ndarray:
        return self.forest.predict_proba(rows.features) if self.real is None else self.real[rows]

    def classes_for(self, probabilities: np.ndarray) -> np.ndarray:
        if self.record.cutoff is None:
            return probabilities.argmax(axis=1)
        positive, cutoff = self.record.cutoff
        others = np.where(np.arange(probabilities.shape[1]) == positive, -1, probabilities)
        return np.where(probabilities[:, int(positive)] > cutoff, int(positive), others.argmax(axis=1))

    def said_on(self, rows: LabelledRows) -> Any:
        """By class, the rows to which the ensemble gives it."""
        if rows not in self._said:
            self.remember(rows, self.classes_for(self.probabilities_on(rows)))
        return self._said[rows]

    def kept_on(self, rows: LabelledRows) -> str | None:
        """What it says on these rows, as a run stores it."""
        return packed(rows.classes_in(self.said_on(rows)))

    def restore(self, rows: LabelledRows, kept: str) -> None:
        self.remember(rows, np.reshape(np.asarray(unpacked(kept)), len(rows)))

    def remember(self, rows: LabelledRows, answers: np.ndarray) -> None:
        self._said[rows] = rows.bits_by_class(answers)

    def on_folds(self, problem: Problem) -> list["Ensemble"]:
        if not self.refits:
            self.refits.extend(self.refitted(training) for training, _ in problem.folds)
        return self.refits

    def judged(self, problem: Problem) -> list[tuple["Ensemble", LabelledRows]]:
        """The rows that judge the trials, in parts, each with a model that has not learned from it."""
        held_out = (rows for _, rows in problem.folds)
        return list(zip(self.on_folds(problem), held_out, strict=True)) or [(self, problem.judges)]

    def refitted(self, training: Training) -> "Ensemble":
        """The same parameters on other rows. The user's own model stays as it is."""
        if self.record.kind == OWN_MODEL:
            return self
        return Ensemble(self.record, fit_forest(self.record.kind, self.record.params, training))


def tune_ensemble(problem: Problem, report: Callable[[Progress], None] = lambda _progress: None) -> Ensemble:
    settings, training = problem.settings, rows_to_tune_on(problem)
    validation = training.validation
    assert validation is not None
    most_rounds, is_whole = _MOST_ROUNDS, training is problem.prepared(problem.partition.tuning)
    if not is_whole:
        most_rounds = min(_MOST_ROUNDS, max(_MOST_TREES_IF_LARGE // len(training.classes), _FEWEST_ROUNDS))
    if settings.ensemble == "xgboost" and not settings.paper:
        folds = (problem.folds if is_whole else []) or [(training, validation)]
        return fitted_ensemble(problem, "xgboost", tuned_boosting(folds, most_rounds, report))
    inputs = inputs_for(training.features, training.y, training.weights, training.categories)
    dtype = np.float64 if settings.ensemble == "lightgbm" else np.float32
    X, X_validation = (encode(inputs, rows.features, dtype) for rows in (training, validation))
    attempt = ATTEMPTS[settings.ensemble](training, X, X_validation, validation.y, most_rounds)
    truth = validation.truths
    sampler = Sampler(_SPACES[settings.ensemble], settings.base_trials, settings.seed, objectives=1)
    best: tuple[float, dict[str, Any]] = (-1.0, {})
    for done, (point, tell) in enumerate(sampler, start=1):
        params, probabilities = attempt(point)
        score = roc_auc(probabilities, truth) or 0.0
        tell([score])
        best = max(best, (score, params), key=lambda entry: entry[0])
        report(Progress(done, sampler.total))
    return fitted_ensemble(problem, settings.ensemble, best[1])


def rows_to_tune_on(problem: Problem) -> Training:
    """A long, wide or many-class table is tuned on fewer rows, since all trials wait for it. The fit gets them all."""
    features, classes = problem.dataset.features, len(problem.dataset.classes)
    per_row = len(features.columns) * (1 if classes == 2 else classes)
    most, seed = max(_MOST_TUNING_WORK // per_row, _FEWEST_TUNING_ROWS), problem.settings.seed
    if len(problem.learning) < len(problem.training):
        most = min(most, max(len(problem.learning) // _SAMPLE_PER_TUNING_ROW, _FEWEST_TUNING_ROWS))
    fold = problem.partition.tuning
    if not problem.settings.sample_rows or len(problem.prepared(fold)) <= most:
        return problem.prepared(fold)
    train, validation = (
        rows[stratified_sample(problem.dataset.y[rows], most, seed, _FEWEST_TUNING_ROWS // (2 * classes))]
        for rows in (fold.kept, fold.held_out)
    )
    return problem.learning_on(train, problem.dataset.rows(validation))


def study_fallback(problem: Problem) -> Ensemble:
    return fitted_ensemble(problem, "gradient_boosting", _STUDY_FALLBACK)


def fitted_ensemble(problem: Problem, kind: str, params: dict[str, Any]) -> Ensemble:
    return scored(Ensemble(EnsembleRecord(kind, params, {}), fit_forest(kind, params, problem.learning)), problem)


def scored(ensemble: Ensemble, problem: Problem) -> Ensemble:
    """With its figures on the rows that judge the trials, and on the test rows."""
    probabilities = np.concatenate([model.probabilities_on(rows) for model, rows in ensemble.judged(problem)])
    test, judges, settings = problem.parts["test"], problem.judges, problem.settings
    if settings.goal:
        positive = problem.positive
        cutoff = [positive, cutoff_for(probabilities[:, positive], judges, settings)]
        ensemble = replace(ensemble, record=replace(ensemble.record, cutoff=cutoff))

    def figures(rows: LabelledRows, chances: np.ndarray) -> dict[str, Any]:
        answers = ensemble.classes_for(chances)
        if rows is test or not problem.folds:
            ensemble.remember(rows, answers)
        found = Confusions.of_answers(rows, answers).scores()
        known = {name: figure for name, figure in found.items() if figure is not None and name != "classes"}
        return known | {"roc_auc": roc_auc(chances, rows.truths)}

    record = replace(
        ensemble.record,
        validation=figures(judges, probabilities),
        test=figures(test, ensemble.probabilities_on(test)),
        answers=problem.kept(lambda: ensemble.classes_for(probabilities)),
    )
    return replace(ensemble, record=record)
