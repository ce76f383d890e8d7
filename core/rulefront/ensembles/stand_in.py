"""A forest that imitates a model whose trees cannot be read, learned from that model's predictions alone."""

import json
from collections.abc import Callable

import numpy as np
import pandas as pd

from rulefront.data.features import Features
from rulefront.ensembles.forest import Forest
from rulefront.ensembles.from_xgboost import xgboost_source
from rulefront.ensembles.inputs import encode, inputs_for

_MOST_ROWS = 20_000
# A table with fewer rows is filled up with mixed ones, so that the model is also seen between its rows.
_ENOUGH_ROWS = 6000
_BORROWED = 0.25
_MOST_ROUNDS, _FEWEST_ROUNDS, _MOST_TREES = 100, 20, 400
_DEPTH = 5
# A class less likely than this is left out of a row's lesson.
_LEAST_SHARE = 0.02


def learn_stand_in(
    ask: Callable[[pd.DataFrame, Features], np.ndarray],
    frame: pd.DataFrame,
    features: Features,
    rows: np.ndarray,
    seed: int,
) -> Forest:
    """`ask` gives the model's probabilities. Nothing but the table's `rows` is looked at."""
    import xgboost

    random = np.random.default_rng(seed)
    rows = np.sort(random.permutation(rows)[:_MOST_ROWS])
    frame, features = frame.iloc[rows].reset_index(drop=True), features.take(rows)
    try:
        mixed_frame, mixed = _with_mixed_rows(frame, features, random)
        features, shares = mixed, ask(mixed_frame, mixed)
    except Exception:
        # A model may refuse a mixture that no real row has.
        shares = ask(frame, features)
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
