"""Tuning XGBoost for log loss on all the rows that judge the trials.

Small, well held-back steps, stopped by a smooth measure, give a stronger model than a search for the best AUC on one
validation part, which mostly finds the luckiest early stop.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import xgboost

from rulefront.ensembles.inputs import encode, inputs_for
from rulefront.learners.training import Training
from rulefront.metrics.rows import LabelledRows
from rulefront.search.constraining import teaching_rows, xgboost_directions
from rulefront.search.pricing import by_count
from rulefront.search.records import Progress

TRIALS = 3
_SETTINGS = {"learning_rate": 0.2, "subsample": 0.8, "colsample_bynode": 0.5, "reg_lambda": 5}
_ROUNDS_PER_LOOK, _LOOKS_WITHOUT_GAIN = 5, 2
# More rounds slow every approximator, so they must lower the loss by this much.
_LEAST_GAIN = 0.001
# XGBoost tries every bin of every column at every node, however few rows the node has.
_WIDE_COLUMNS, _BINS_IF_WIDE = 200, 32


def tuned_boosting(
    folds: Sequence[tuple[Training, LabelledRows]], most_rounds: int, report: Callable[[Progress], None]
) -> dict[str, Any]:
    """The parameters of the best of three depths: 2 and 4, and then 1 or 6, on the side of the better."""
    first = folds[0][0]
    settings = _SETTINGS | ({"max_bin": _BINS_IF_WIDE} if len(first.features.columns) > _WIDE_COLUMNS else {})
    classes = len(first.classes)
    shared: dict[str, Any] = {**settings, "nthread": 1, "seed": first.seed, "base_score": 0.5}
    shared |= (
        {"objective": "binary:logistic"} if classes == 2 else {"objective": "multi:softprob", "num_class": classes}
    )
    folds = [(teaching_rows(by_count(training)), held_out) for training, held_out in folds]
    matrices = [(*_matrices(*fold), xgboost_directions(fold[0])) for fold in folds]
    tried: dict[int, tuple[float, int]] = {}
    for done in range(1, TRIALS + 1):
        depth = 2 * done if done < TRIALS else 1 if tried[2] <= tried[4] else 6
        tried[depth] = _least_loss(shared | {"max_depth": depth}, matrices, most_rounds)
        report(Progress(done, TRIALS))
    best = min(tried, key=tried.__getitem__)
    return settings | {"max_depth": best, "n_estimators": tried[best][1]}


def _matrices(training: Training, held_out: LabelledRows) -> list[xgboost.DMatrix]:
    inputs = inputs_for(training.features, training.y, training.weights, training.categories)
    own = held_out.worth.weights if training.worth.stakes is None else held_out.worth.stakes
    by_class = training.strata.class_means
    if own is not None:
        by_class = by_class / (np.bincount(training.y, training.worth.scored_by) / training.class_sizes).clip(min=1e-30)
    weights = (training.weights, by_class[held_out.y] * (1 if own is None else own))
    return [
        xgboost.DMatrix(encode(inputs, rows.features), rows.y, weight=weight, nthread=1)
        for rows, weight in zip((training, held_out), weights, strict=True)
    ]


def _least_loss(params: dict[str, Any], folds: Sequence[tuple[Any, ...]], most_rounds: int) -> tuple[float, int]:
    """The loss, and the rounds that reach it. All folds are boosted in step."""
    boosters = [(xgboost.Booster(params | own, [rows, held_out]), rows, held_out) for rows, held_out, own in folds]
    best = (np.inf, 0)
    for rounds in range(_ROUNDS_PER_LOOK, most_rounds + 1, _ROUNDS_PER_LOOK):
        for booster, rows, _ in boosters:
            for step in range(rounds - _ROUNDS_PER_LOOK, rounds):
                booster.update(rows, step)
        loss = np.mean([float(booster.eval(held_out).rpartition(":")[2]) for booster, _, held_out in boosters])
        if loss < best[0] - _LEAST_GAIN:
            best = (float(loss), rounds)
        elif rounds - best[1] >= _LOOKS_WITHOUT_GAIN * _ROUNDS_PER_LOOK:
            break
    return best
