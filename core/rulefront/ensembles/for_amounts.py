"""Tree ensembles that estimate an amount: their inputs, and training one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rulefront.data.extremes import bands
from rulefront.data.features import Features
from rulefront.data.task import REGRESSION
from rulefront.ensembles.forest import Forest
from rulefront.ensembles.inputs import Input, Number, Ranked, inputs_for
from rulefront.ensembles.models import trained_source

# Which values of a category can be believed is judged as for classes, on so many bands of the amounts.
_BANDS = 3
# A value's mean is drawn towards the table's by this many rows, so that rare values rank centrally.
_SMOOTHING_ROWS = 5
# Ranking a value of fewer rows would memorise them. It goes with all the values that are not named.
_FEWEST_ROWS = 4
# A leaf of fewer rows would offer the rules a threshold that fits a few odd cases.
BOOSTING = {"learning_rate": 0.15, "subsample": 0.8, "colsample_bynode": 0.5, "reg_lambda": 5, "min_child_weight": 5}


def amount_inputs(features: Features, amounts: np.ndarray, weights: np.ndarray) -> list[Input]:
    """Categories are ranked by their mean amount, in which order the best split is a prefix. `weights` average 1."""
    features, offsets = features.codes_apart, amounts - np.average(amounts, weights=weights)

    def by_mean(source: Ranked) -> Ranked:
        sizes = np.bincount(source.encode(features), minlength=len(source.order))
        if (rare := (sizes < _FEWEST_ROWS) & [isinstance(value, str) for value in source.order]).any():
            named = (value for value, is_rare in zip(source.order, rare, strict=True) if not is_rare)
            source = replace(source, order=tuple(dict.fromkeys([*named, ...])))
        places, count = source.encode(features), len(source.order)
        means = np.bincount(places, weights * offsets, count) / (np.bincount(places, weights, count) + _SMOOTHING_ROWS)
        return replace(source, order=tuple(source.order[at] for at in means.argsort(kind="stable")))

    inputs = inputs_for(features, bands(amounts, _BANDS), weights, "whole")
    return [by_mean(each) if isinstance(each, Ranked) else each for each in inputs]


def default_regressor(seed: int) -> Any:
    from xgboost import XGBRegressor

    # With every row in every tree, their order does not matter.
    return XGBRegressor(**BOOSTING | {"subsample": 1}, n_estimators=60, max_depth=4, n_jobs=1, random_state=seed)


def signs_of(inputs: Sequence[Input], directions: Mapping[str, int]) -> tuple[int, ...]:
    """By input, the way in which the amount may move as it rises, or 0."""
    return tuple(directions.get(each.column, 0) if isinstance(each, Number) else 0 for each in inputs)


def train_amount_forest(
    model: Any, inputs: Sequence[Input], features: Features, amounts: np.ndarray, weights: np.ndarray, seed: int
) -> Forest:
    """Fit a copy of an unfitted regressor that has no link.

    It sees amounts of variance 1, since some libraries use single precision.
    """
    centre, scale = amounts.mean(), amounts.std() or 1.0
    forest = trained_source(model, inputs, features, (amounts - centre) / scale, weights, seed, REGRESSION).build(
        inputs
    )
    if forest.kind == "bagging":
        return replace(forest, value=(forest.value * scale + centre) * (forest.test < 0)[:, None])
    return replace(forest, value=forest.value * scale, base=forest.base * scale + centre)
