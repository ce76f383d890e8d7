"""The ensembles for amounts other than XGBoost: making one, and choosing its parameters."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestRegressor

from rulefront.ensembles.asking import quietly
from rulefront.ensembles.inputs import encode
from rulefront.ensembles.models import is_constant, precision_of
from rulefront.learners.regressors.lessons import inputs_of, standard_amounts, standardiser, taught_amounts
from rulefront.learners.training import Training
from rulefront.search.constraining import teaching_rows
from rulefront.search.libraries import CATBOOST, LIGHTGBM, optional_library
from rulefront.search.records import Progress

_ROUNDS = range(30, 201, 10)
_LIGHTGBM = {"n_estimators": _ROUNDS[-1], "learning_rate": 0.1, "feature_fraction_bynode": 0.5, "min_child_samples": 5}
# The simpler comes first.
_POINTS: dict[str, list[dict[str, Any]]] = {
    "random_forest": [
        {"n_estimators": 100, "max_depth": 10, "max_features": 0.5, "min_samples_leaf": rows} for rows in (10, 3)
    ],
    "lightgbm": [_LIGHTGBM | {"max_depth": depth, "num_leaves": 2**depth} for depth in (3, 6)],
    "catboost": [{"n_estimators": _ROUNDS[-1], "learning_rate": 0.15, "max_depth": depth} for depth in (3, 6)],
}
# A larger ensemble slows every approximator, so it must add this much R².
_LEAST_GAIN = 0.002


def regressor_of(kind: str, params: dict[str, Any]) -> Any:
    if kind == "lightgbm":
        return optional_library(kind).LGBMRegressor(**LIGHTGBM | params)
    if kind == "catboost":
        return optional_library(kind).CatBoostRegressor(**CATBOOST | params)
    return RandomForestRegressor(**params)


def tuned_params(kind: str, training: Training, report: Callable[[Progress], None]) -> dict[str, Any]:
    """Those with the least squared error on the validation rows."""
    training, held_out, points = teaching_rows(training), training.validation, _POINTS[kind]
    assert held_out is not None
    (centre, scale), known = standardiser(training), taught_amounts(training)
    truth = (held_out.true_amounts.clip(known.min(), known.max()) - centre) / scale
    precision, least, best = precision_of(regressor_of(kind, {})), np.inf, points[0]
    cells, checked = (encode(inputs_of(training), each.features, precision) for each in (training, held_out))
    if is_constant(cells) or not np.ptp(known):
        return best
    weights = None if (training.cases == 1).all() else training.cases
    for done, point in enumerate(points, start=1):
        model = regressor_of(kind, point | {"random_state": training.seed})
        model.fit(cells, standard_amounts(training), sample_weight=weights)
        with quietly():
            for trees, amounts in _stages(kind, model, checked):
                if (error := held_out.shares @ (amounts - truth) ** 2) < least - _LEAST_GAIN:
                    least, best = error, point | {"n_estimators": trees}
        report(Progress(done, len(points)))
    return best


def _stages(kind: str, model: Any, cells: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """The numbers of trees at which the model could stop, each with its amounts."""
    if kind == "lightgbm":
        yield from ((rounds, model.predict(cells, num_iteration=rounds)) for rounds in _ROUNDS)
    elif kind == "catboost":
        yield from ((rounds, model.predict(cells, ntree_end=rounds, thread_count=1)) for rounds in _ROUNDS)
    else:
        yield model.n_estimators, model.predict(cells)
