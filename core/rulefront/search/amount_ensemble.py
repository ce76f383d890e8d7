"""The ensemble of a comparison for amounts: tuning it, fitting it, and its figures."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import xgboost

from rulefront.ensembles.for_amounts import BOOSTING, signs_of
from rulefront.ensembles.forest import Forest
from rulefront.ensembles.inputs import encode
from rulefront.learners.regressors.lessons import forest_on, inputs_of, standard_amounts, standardiser, taught_amounts
from rulefront.learners.training import Training
from rulefront.metrics.amount_errors import AmountErrors
from rulefront.metrics.rows import LabelledRows
from rulefront.search.amount_libraries import regressor_of, tuned_params
from rulefront.search.basis import packed_amounts, unpacked_amounts
from rulefront.search.constraining import teaching_rows
from rulefront.search.ensemble import Ensemble, rows_to_tune_on
from rulefront.search.problem import Problem
from rulefront.search.records import EnsembleRecord, Progress
from rulefront.search.settings import OWN_MODEL

_BINS, _DEPTHS = 64, (3, 6)
# One validation part is too little to stop on at once.
_FEWEST_ROUNDS, _MOST_ROUNDS, _ROUNDS_PER_LOOK, _LOOKS_WITHOUT_GAIN = 30, 200, 10, 2
# More rounds slow every approximator, so they must add this much R².
_LEAST_GAIN = 0.002


@dataclass(frozen=True, eq=False)
class AmountEnsemble(Ensemble):
    """If the forest stands in for the user's model, `real` has that model's amounts."""

    def said_on(self, rows: LabelledRows) -> np.ndarray:
        if rows not in self._said:
            self._said[rows] = self.forest.estimate(rows.features) if self.real is None else self.real[rows]
        return self._said[rows]

    def kept_on(self, rows: LabelledRows) -> str:
        return packed_amounts(self.said_on(rows))

    def restore(self, rows: LabelledRows, kept: str) -> None:
        self._said[rows] = unpacked_amounts(kept).reshape(len(rows))

    def refitted(self, training: Training) -> Ensemble:
        if self.record.kind == OWN_MODEL:
            return self
        return AmountEnsemble(self.record, fit_amount_forest(self.record.kind, self.record.params, training))


def tune_for_amounts(problem: Problem, report: Callable[[Progress], None]) -> Ensemble:
    kind, training = problem.settings.ensemble, rows_to_tune_on(problem)
    params = _tuned_boosting(training, report) if kind == "xgboost" else tuned_params(kind, training, report)
    forest = fit_amount_forest(kind, params, problem.learning)
    return with_errors(AmountEnsemble(EnsembleRecord(kind, params, {}), forest), problem)


def fit_amount_forest(kind: str, params: dict[str, Any], training: Training) -> Forest:
    training = teaching_rows(training)
    if kind != "xgboost":
        return forest_on(training, regressor_of(kind, params))
    return forest_on(training, xgboost.XGBRegressor(**params, **_directions(training), n_jobs=1))


def with_errors(ensemble: Ensemble, problem: Problem) -> Ensemble:
    """With its figures on the rows that judge the trials, and on the test rows."""
    given = np.concatenate([model.said_on(rows) for model, rows in ensemble.judged(problem)])
    test = problem.parts["test"]
    record = replace(
        ensemble.record,
        validation=vars(AmountErrors.of_amounts(problem.judges, given)),
        test=vars(AmountErrors.of_amounts(test, ensemble.said_on(test))),
        answers=problem.kept(lambda: given),
    )
    return replace(ensemble, record=record)


def _directions(training: Training) -> dict[str, Any]:
    directions = training.constraints.directions
    return {"monotone_constraints": signs_of(inputs_of(training), directions)} if directions else {}


def _tuned_boosting(training: Training, report: Callable[[Progress], None]) -> dict[str, Any]:
    """The better depth, with the rounds after which the validation rows gain no more."""
    training, held_out = teaching_rows(training), training.validation
    assert held_out is not None
    (centre, scale), known = standardiser(training), taught_amounts(training)
    truth = (held_out.true_amounts.clip(known.min(), known.max()) - centre) / scale
    cells, checked = (encode(inputs_of(training), each.features) for each in (training, held_out))
    rows = xgboost.QuantileDMatrix(cells, standard_amounts(training), weight=training.cases, max_bin=_BINS, nthread=1)
    judges, tried = xgboost.DMatrix(checked, nthread=1), []
    for done, depth in enumerate(_DEPTHS, start=1):
        params = BOOSTING | {"max_depth": depth, "max_bin": _BINS}
        booster = xgboost.Booster(
            params | _directions(training) | {"nthread": 1, "seed": training.seed}, [rows, judges]
        )
        best = (np.inf, 0)
        for rounds in range(1, _MOST_ROUNDS + 1):
            booster.update(rows, rounds - 1)
            if rounds < _FEWEST_ROUNDS or rounds % _ROUNDS_PER_LOOK:
                continue
            if (error := held_out.shares @ (booster.predict(judges) - truth) ** 2) < best[0] - _LEAST_GAIN:
                best = (error, rounds)
            elif rounds - best[1] >= _LOOKS_WITHOUT_GAIN * _ROUNDS_PER_LOOK:
                break
        tried.append((best[0] + _LEAST_GAIN * done, params | {"n_estimators": best[1]}))
        report(Progress(done, len(_DEPTHS)))
    return min(tried, key=lambda entry: entry[0])[1]
