"""The table's rows in the form that a model of any kind was fitted on."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from rulefront.data.features import Column, Features
from rulefront.data.task import Task
from rulefront.ensembles.asking import answers_of, names_of
from rulefront.ensembles.inputs import Indicator
from rulefront.ensembles.libraries import library_if_known
from rulefront.ensembles.matching import as_number, holds_text, match_names
from rulefront.ensembles.source import ModelSource
from rulefront.errors import InputError, reason_for

# From a frame and the same rows' features, what the model's `predict` takes.
Form: TypeAlias = Callable[[pd.DataFrame, Features], Any]


def frame_of(features: Features, others: pd.DataFrame | None) -> pd.DataFrame:
    """The features as pandas would have read them from a file, with any further columns of `others`."""
    own = {column.name: _series(column, cells) for column, cells in zip(features.columns, features.matrix, strict=True)}
    return pd.DataFrame(own if others is None else dict(others.reset_index(drop=True).items()) | own)


def gaps_in(frame: pd.DataFrame, features: Features) -> dict[str, tuple[float, ...]]:
    """For each numeric column with gaps, which of NaN and the two infinities they are in the frame."""
    by_name, found = dict(zip(map(str, frame.columns), frame.columns, strict=True)), {}
    for column, cells in zip(features.columns, features.matrix, strict=True):
        if not column.categorical and column.name in features.with_gaps:
            given = frame[by_name[column.name]].to_numpy(dtype=float, na_value=np.nan)
            found[column.name] = tuple(np.unique(given[np.isnan(cells)]).tolist())
    return found


def accepted_form(model: Any, frame: pd.DataFrame, features: Features, task: Task) -> tuple[Form, np.ndarray]:
    """The first form in which the model takes the rows, and its answers for them."""
    errors = []
    for form in _forms(model, frame, features):
        try:
            return form, answers_of(model, form(frame, features), task)
        except InputError:
            raise
        except Exception as error:
            errors.append(error)
    raise InputError(
        f"This {type(model).__name__} cannot predict for the table ({reason_for(errors[0])[:300]}). "
        "Use a table with the columns and values that it was trained on, or put its preparation in a Pipeline."
    ) from errors[0]


def _forms(model: Any, frame: pd.DataFrame, features: Features) -> Iterator[Form]:
    names, library = names_of(model), library_if_known(model)
    labels: dict[str, Any] = {str(label): label for label in frame.columns}
    if names and set(names) <= set(labels):
        picks: list[Any] = [labels[name] for name in names]
    else:
        if library == "lightgbm" and names == [f"Column_{position}" for position in range(len(names))]:
            names = []
        width = len(names) or getattr(model, "n_features_in_", len(features.columns))
        source = ModelSource(width=width, names=names, classes=0, build=NotImplemented)
        # LightGBM spells names in its own way, also from within another estimator.
        if not any(" " in name for name in names):
            source = replace(source, spelling=lambda name: name.replace(" ", "_"))
        picks = [labels[m.name] if isinstance(m, Column) else m for m in match_names(source, features)]
    select = partial(_selected, picks, names if any(isinstance(pick, Indicator) for pick in picks) else [])
    if library == "xgboost" and not names and all(_is_plain_number(dtype) for dtype in frame.dtypes):
        # It was fitted on an array, and reads one many times faster than a frame.
        yield lambda frame, features: select(frame, features).to_numpy(dtype=float)
    yield select
    text = [column.name for column in features.columns if holds_text(column)]
    coded = [column.name for column in features.columns if column.categorical and not column.boolean]
    for columns, convert in ((text, _category), (coded, _category), (coded, _words)):
        yield partial(_converted, select, [labels[name] for name in columns], convert)
    yield lambda frame, features: select(frame, features).to_numpy()
    yield lambda frame, _features: frame


def _is_plain_number(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "biuf"


def _selected(picks: list[Any], names: list[str], frame: pd.DataFrame, features: Features) -> pd.DataFrame:
    if not names:
        return frame.copy(deep=False) if picks == frame.columns.tolist() else frame[picks]
    made = (pick.condition.holds(features) if isinstance(pick, Indicator) else frame[pick] for pick in picks)
    return pd.DataFrame(dict(zip(names, made, strict=True)), index=frame.index)


def _converted(
    select: Form, columns: list[Any], convert: Callable[[pd.Series], pd.Series], frame: pd.DataFrame, features: Features
) -> Any:
    frame = frame.copy(deep=False)
    for column in columns:
        frame[column] = convert(frame[column])
    return select(frame, features)


def _category(values: pd.Series) -> pd.Series:
    return values.astype("category")


def _words(values: pd.Series) -> pd.Series:
    """CatBoost takes no gap among categories."""
    return values.astype(object).map(str)


def _series(column: Column, cells: np.ndarray) -> pd.Series:
    if column.values is None:
        return pd.Series(cells)
    values: list[Any] = list(column.values)
    if column.boolean:
        values = [value == "True" for value in values]
    elif all(value.lstrip("-").replace(".", "", 1).isdecimal() and not _padded(value) for value in values):
        values = [as_number(value) if "." in value else int(value) for value in values]
    return pd.Series(np.array([*values, np.nan], dtype=object)[np.fmax(cells, -1).astype(np.intp)]).infer_objects()


def _padded(value: str) -> bool:
    return value.startswith("0") and value[1:2].isdecimal()
