"""What a model itself says about rows, through its own library."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from rulefront.data.task import REGRESSION, Task
from rulefront.ensembles.asking_files import catboost_amounts, xgboost_probabilities
from rulefront.ensembles.libraries import is_booster, library_if_known
from rulefront.errors import InputError
from rulefront.rules.deciding.amounts import LARGEST_AMOUNT

_NUDGE = 1e-12


@contextmanager
def quietly() -> Iterator[None]:
    """Libraries warn of the form in which rows reach them, which is not the user's doing here."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


def answers_of(model: Any, rows: Any, task: Task) -> np.ndarray:
    """Its probabilities, or its amounts as one column."""
    return _amounts_of(model, rows) if task == REGRESSION else _probabilities_of(model, rows)


def _amounts_of(model: Any, rows: Any) -> np.ndarray:
    library, name = library_if_known(model), type(model).__name__
    with quietly():
        if library == "xgboost" and is_booster(model):
            said = model.predict(sys.modules[library].DMatrix(rows, enable_categorical=True), validate_features=False)
        else:
            said = catboost_amounts(model, rows) if name == "CatBoost" else model.predict(rows)
    amounts = np.asarray(said)
    amounts = amounts.astype(float) if amounts.dtype.kind in "iuf" else np.full(amounts.shape, np.nan)
    if amounts.ndim > 1 and amounts.size > rows.shape[0]:
        raise InputError(f"This {name} gives several numbers for a row. Fit one that gives one amount for one target.")
    if amounts.size != rows.shape[0] or not (abs(amounts) < LARGEST_AMOUNT).all():
        raise InputError(f"This {name} does not give each row a finite amount.")
    return amounts.reshape(-1, 1)


def _probabilities_of(model: Any, rows: Any) -> np.ndarray:
    """Of shape (rows, classes), in the model's order of classes. The largest is always the class that it predicts."""
    with quietly():
        if is_booster(model):
            return _booster_probabilities(model, rows)
        if library_if_known(model) == "catboost":
            scores = model.predict(rows, prediction_type="Probability")
            predicted = model.predict(rows, prediction_type="Class")
        elif _predicts_the_likeliest(model):
            scores = model.predict_proba(rows)
            predicted = scores.argmax(axis=1)
        else:
            scores, predicted = _scores(model, rows), model.predict(rows)
    classes = pd.Index(np.asarray(model.classes_).tolist())
    predicted = np.asarray(predicted).ravel()
    positions = classes.get_indexer(pd.Index(predicted if predicted.dtype == np.int64 else predicted.tolist()))
    if len(positions) != rows.shape[0] or (positions < 0).any():
        raise InputError(f"This {type(model).__name__} does not give each row one of its classes_.")
    chosen = np.eye(len(classes))[positions]
    if scores is None or np.shape(scores) != chosen.shape or not np.isfinite(scores).all():
        return chosen
    shares = np.asarray(scores, dtype=float)
    if shares.min() < 0 or shares.max() > 1:
        shares = softmax(shares, axis=1)
    # Ties go the model's way, in whatever order the classes are put.
    shares = shares * (1 - _NUDGE) + chosen * _NUDGE
    # A model with a threshold of its own: its decisions come first, and its probabilities rank the rows within them.
    return shares if (shares.argmax(axis=1) == positions).all() else (shares + 2 * chosen) / 3


def _predicts_the_likeliest(model: Any) -> bool:
    """Whether `predict` would only walk the trees again. A subclass may have a threshold of its own."""
    unaltered = type(model) is getattr(sys.modules.get("xgboost"), "XGBClassifier", None) and "predict" not in vars(
        model
    )
    return unaltered and model.objective in ("binary:logistic", "multi:softprob")


def names_of(model: Any) -> list[str]:
    """The columns that the model was fitted on, if it recorded them."""
    for attribute in ("feature_names_in_", "feature_names_", "feature_names"):
        if (names := getattr(model, attribute, None)) is not None:
            return [str(name) for name in names]
    return model.feature_name() if is_booster(model) and hasattr(model, "feature_name") else []


def as_trained(model: Any, cells: np.ndarray) -> Any:
    """A tree model's inputs as numbers. Only an array makes XGBoost and LightGBM take them for category codes."""
    names = names_of(model) if library_if_known(model) == "scikit-learn" else []
    return pd.DataFrame(cells, columns=names).infer_objects() if names else cells


def _scores(model: Any, rows: Any) -> np.ndarray | None:
    if hasattr(model, "predict_proba"):
        return model.predict_proba(rows)
    if not hasattr(model, "decision_function"):
        return None
    margins = np.asarray(model.decision_function(rows), dtype=float)
    return softmax(np.column_stack([np.zeros(len(margins)), margins]) if margins.ndim == 1 else margins, axis=1)


def _booster_probabilities(booster: Any, rows: Any) -> np.ndarray:
    if library_if_known(booster) == "lightgbm":
        scores = booster.predict(rows)
        return np.column_stack([1 - scores, scores]) if scores.ndim == 1 else scores
    import xgboost

    return xgboost_probabilities(booster, xgboost.DMatrix(rows, enable_categorical=True), validate_features=False)
