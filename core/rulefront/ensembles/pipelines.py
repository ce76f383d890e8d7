"""Trees inside a search or a Pipeline, read in the columns that enter it.

No transformer is known by name. Each of the trees' inputs is traced to the one column that moves it, and its
value is looked up for each of that column's values.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from rulefront.data.features import Features
from rulefront.data.task import Task
from rulefront.ensembles.asking import quietly
from rulefront.ensembles.frames import Form
from rulefront.ensembles.inputs import Coded, Input, Mapped, Number, UnreadableError
from rulefront.ensembles.libraries import library_if_known, library_of, source_of
from rulefront.ensembles.matching import MatchedModel, reordered

_MOST_INPUTS = 3000
_PLAIN_ROWS = 100
_MIXED = "Its trees test something that is no simple function of one of the table's columns."


class _Untraced(Number):
    """An input that does no harm unless a tree tests it."""

    def at_most(self, cut: float, missing_too: bool) -> NoReturn:
        raise UnreadableError(_MIXED)


def unwrapped(model: Any) -> tuple[list[Any], Any]:
    """The transformers that rows pass through, and the model that then decides."""
    if isinstance(model, FrozenEstimator):
        return unwrapped(model.estimator)
    if hasattr(model, "best_estimator_"):
        return unwrapped(model.best_estimator_)
    if not isinstance(model, Pipeline):
        return [], model
    later, last = unwrapped(model.steps[-1][1])
    # Samplers, which have no transform, act only in training.
    return [step for _, step in model.steps[:-1] if hasattr(step, "transform")] + later, last


def first_member(model: Any) -> Any:
    """The first of the models that a wrapper calibrates, transforms or lets vote. Any other model stands for itself."""
    steps, last = unwrapped(model)
    # Bagging gives each member its own choice of columns.
    if steps or library_if_known(last) or hasattr(last, "estimators_features_"):
        return model
    members = [
        *(calibrated.estimator for calibrated in getattr(last, "calibrated_classifiers_", ())),
        *getattr(last, "estimators_", ()),
        getattr(last, "estimator_", getattr(last, "regressor_", None)),
    ]
    return model if members[0] is None else first_member(members[0])


def pipeline_reading(
    model: Any, form: Form, frame: pd.DataFrame, features: Features, order: list[int], task: Task
) -> MatchedModel:
    steps, last = unwrapped(model)
    source = source_of(last, task)
    if source.width > _MOST_INPUTS:
        raise UnreadableError(f"Its trees have more than {_MOST_INPUTS:,} inputs.")

    def transform(frame: pd.DataFrame, features: Features) -> Any:
        rows = form(frame, features)
        with quietly():
            for step in steps:
                rows = step.transform(rows)
        return sparse.csc_array(rows) if sparse.issparse(rows) else _numbers(rows)

    # XGBoost takes what a sparse matrix leaves out for missing.
    absent = math.nan if library_of(last) == "xgboost" else 0.0
    try:
        cells = transform(frame, features)
        outputs = [lambda position=position: _output(cells, position, absent) for position in range(source.width)]
        origins = _origins(transform, frame, features, outputs)
    except Exception as error:
        raise UnreadableError(_MIXED) from error
    inputs = [_input(features, names, output()) for names, output in zip(origins, outputs, strict=True)]
    return MatchedModel(reordered(source.build(inputs), order), source, inputs, order)


def _numbers(rows: Any) -> np.ndarray:
    if not isinstance(rows, pd.DataFrame):
        return np.asarray(rows, dtype=float)
    coded = [
        values.cat.codes.replace(-1, np.nan) if values.dtype == "category" else values for _, values in rows.items()
    ]
    return np.column_stack([values.to_numpy(dtype=float, na_value=np.nan) for values in coded])


def _output(cells: Any, position: int, absent: float) -> np.ndarray:
    if not sparse.issparse(cells):
        return cells[:, position]
    stored, numbers = slice(*cells.indptr[position : position + 2]), np.full(cells.shape[0], absent)
    numbers[cells.indices[stored]] = cells.data[stored]
    return numbers


def _origins(
    transform: Form, frame: pd.DataFrame, features: Features, outputs: Sequence[Callable[[], np.ndarray]]
) -> list[list[str]]:
    """For each output, the columns that move it: it changes when such a column is made the same in all rows."""
    chosen = set(range(min(_PLAIN_ROWS, len(frame))))
    for output in outputs:
        numbers = np.nan_to_num(output(), nan=-np.inf)
        chosen |= {int(numbers.argmin()), int(numbers.argmax())}
    rows = np.array(sorted(chosen))
    frame, matrix = frame.iloc[rows].reset_index(drop=True), features.matrix[:, rows]

    def dense(frame: pd.DataFrame, matrix: np.ndarray) -> np.ndarray:
        cells = transform(frame, Features(features.columns, matrix))
        return cells.toarray() if sparse.issparse(cells) else cells

    before, origins = dense(frame, matrix), list[list[str]]([] for _ in outputs)
    for label, values in frame.items():
        level, levelled = frame.copy(deep=False), matrix.copy()
        level[label] = values.iloc[np.zeros(len(frame), dtype=np.intp)].set_axis(frame.index)
        if (position := features.positions.get(str(label))) is not None:
            levelled[position] = matrix[position, 0]
        after = dense(level, levelled)
        for moved in np.flatnonzero(((after != before) & ~(np.isnan(after) & np.isnan(before))).any(axis=0)):
            origins[moved].append(str(label))
    return origins


def _input(features: Features, origins: list[str], numbers: np.ndarray) -> Input:
    # An output that nothing moves is a constant, and so a function of any column.
    name = origins[0] if origins else features.columns[0].name
    if len(origins) > 1 or name not in features.positions:
        return _Untraced(name)
    column, cells = features.column(name)
    if origins and not column.categorical and np.array_equal(cells, numbers, equal_nan=True):
        return Number(name)
    values, firsts, places = np.unique(cells, return_index=True, return_inverse=True)
    seen, present = numbers[firsts], ~np.isnan(values)
    if not present.any() or not np.allclose(seen[places], numbers, rtol=1e-12, atol=0, equal_nan=True):
        return _Untraced(name)
    gap = float(seen[-1]) if not (present[-1] and origins) else math.nan
    if column.values is None:
        return Mapped(name, values[present], seen[present], gap, _MIXED)
    texts = [column.values[int(code)] for code in values[present]]
    return Coded(name, dict(zip(texts, seen[present].tolist(), strict=True)), gap)
