"""A forest that imitates a model whose trees cannot be read, learned from that model's predictions alone."""

import json
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from rulefront.data.features import Features
from rulefront.data.task import CLASSIFICATION, REGRESSION, Task
from rulefront.ensembles.for_amounts import amount_inputs, train_amount_forest
from rulefront.ensembles.forest import Forest
from rulefront.ensembles.from_xgboost import xgboost_source
from rulefront.ensembles.inputs import encode, inputs_for
from rulefront.metrics.scores import r2

_MOST_ROWS = 20_000
# A table with fewer rows is filled up with mixed ones, so that the model is also seen between its rows.
_ENOUGH_ROWS = 6000
_BORROWED = 0.25
_MOST_ROUNDS, _FEWEST_ROUNDS, _MOST_TREES = 100, 20, 400
_DEPTH, _AMOUNT_STEP = 5, 0.2
_HELD_BACK = 5
# A class less likely than this is left out of a row's lesson.
_LEAST_SHARE = 0.02


class Teacher(NamedTuple):
    """A model that is to be imitated, on a table's `frame` and `features`.

    `ask` gives its probabilities for any rows, or its amounts as one column. `answers` are those for the table's.
    """

    name: str
    task: Task
    ask: Callable[[pd.DataFrame, Features], np.ndarray]
    answers: np.ndarray
    frame: pd.DataFrame
    features: Features


def stand_in_for(teacher: Teacher, learn_on: np.ndarray, seed: int) -> tuple[Forest, str]:
    """The forest, and a note on how well it agrees with the model."""
    forest = judged = _learned_on(teacher, learn_on, seed)
    unseen = np.setdiff1d(np.arange(len(teacher.features)), learn_on)
    if not len(unseen):
        # A twin shows what to expect on new rows.
        unseen = np.random.default_rng(seed).permutation(learn_on)[: max(len(learn_on) // _HELD_BACK, 1)]
        judged = _learned_on(teacher, np.setdiff1d(learn_on, unseen), seed)
    features, theirs = teacher.features.take(unseen), teacher.answers[unseen]
    if teacher.task == REGRESSION:
        agreement = f"to an R² of {r2(theirs[:, 0], judged.estimate(features)):.3f} on"
    else:
        agreement = f"on {(judged.predict(features) == theirs.argmax(axis=1)).mean():.1%} of"
    note = (
        f"The rules are drawn from a stand-in for your {teacher.name}: a forest learned from its predictions, "
        f"which agrees with it {agreement} {len(unseen):,} rows held back."
    )
    return forest, note


def _learned_on(teacher: Teacher, rows: np.ndarray, seed: int) -> Forest:
    """Nothing but the table's `rows` is looked at."""
    random = np.random.default_rng(seed)
    rows = np.sort(random.permutation(rows)[:_MOST_ROWS])
    frame, features = teacher.frame.iloc[rows].reset_index(drop=True), teacher.features.take(rows)
    try:
        mixed_frame, mixed = _with_mixed_rows(frame, features, random)
        features, answers = mixed, teacher.ask(mixed_frame, mixed)
    except Exception:
        # A model may refuse a mixture that no real row has.
        answers = teacher.ask(frame, features)
    if teacher.task == CLASSIFICATION:
        return _for_classes(features, answers, seed)
    # A mixture may also be given an amount far beyond those of the real rows, which come first.
    real = answers[: len(rows)]
    return _for_amounts(features, answers[:, 0].clip(real.min(), real.max()), seed)


def _for_amounts(features: Features, amounts: np.ndarray, seed: int) -> Forest:
    from xgboost import XGBRegressor

    model = XGBRegressor(n_estimators=_MOST_ROUNDS, max_depth=_DEPTH, learning_rate=_AMOUNT_STEP, n_jobs=1)
    alike = np.ones(len(features))
    return train_amount_forest(model, amount_inputs(features, amounts, alike), features, amounts, alike, seed)


def _for_classes(features: Features, shares: np.ndarray, seed: int) -> Forest:
    import xgboost

    classes = shares.shape[1]
    inputs = inputs_for(features, shares.argmax(axis=1), np.ones(len(features)), "whole")
    cells = encode(inputs, features)
    # Half the weight goes to the predicted class, since agreeing on that matters most.
    shares = (shares + np.eye(classes)[shares.argmax(axis=1)]) / 2
    params: dict[str, object] = {"max_depth": _DEPTH, "nthread": 1, "seed": seed}
    if classes == 2:
        lessons = xgboost.DMatrix(cells, shares[:, 1])
        params |= {"objective": "binary:logistic", "base_score": 0.5}
    else:
        row, label = np.nonzero(shares >= _LEAST_SHARE)
        lessons = xgboost.DMatrix(cells[row], label, weight=shares[row, label])
        params |= {"objective": "multi:softprob", "num_class": classes, "base_score": 0.5}
    booster = xgboost.train(params, lessons, min(max(_MOST_TREES // classes, _FEWEST_ROUNDS), _MOST_ROUNDS))
    return xgboost_source(json.loads(booster.save_raw("json"))).build(inputs)


def _with_mixed_rows(
    frame: pd.DataFrame, features: Features, random: np.random.Generator
) -> tuple[pd.DataFrame, Features]:
    """The rows, and copies of them with some cells borrowed from other rows."""
    count, added = len(frame), max(_ENOUGH_ROWS - len(frame), 0)
    copied, columns, matrix = random.integers(count, size=added), {}, np.empty((len(features.columns), count + added))
    for label, values in frame.items():
        donors = np.where(random.random(added) < _BORROWED, random.integers(count, size=added), copied)
        donors = np.append(np.arange(count), donors)
        columns[label] = values.iloc[donors].reset_index(drop=True)
        if (position := features.positions.get(str(label))) is not None:
            matrix[position] = features.matrix[position, donors]
    return pd.DataFrame(columns), Features(features.columns, matrix)
