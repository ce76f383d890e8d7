"""The columns that rules may test, as one numeric matrix."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from rulefront.data.labels import as_text
from rulefront.data.notation import notations_of
from rulefront.errors import InputError, listing, unknown_name

_NUMBERS_IN_OBJECTS = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}
_CELLS_AT_ONCE = 2**20
# In the column that tells a cell's special code, the category of all that have none.
ANY_NUMBER = "number"
# It is named as the column of numbers is, with this ending.
OF_CODES = " (special code)"


@dataclass(frozen=True)
class Column:
    """A numeric column, or a categorical one with the values that occur in it, in text order.

    `codes` are the cells of a numeric column that are no quantities.
    """

    name: str
    values: tuple[str, ...] | None = None
    boolean: bool = False
    codes: frozenset[float] = frozenset()

    @property
    def categorical(self) -> bool:
        return self.values is not None

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {value: code for code, value in enumerate(self.values or ())}

    def code(self, value: str) -> int | None:
        """The value's position in `values`. A Boolean column answers to any spelling of true and false."""
        return self._positions.get(value.capitalize() if self.boolean else value)


@dataclass(frozen=True, eq=False)
class Features:
    """`matrix[column, row]` is a number or a category's code, in float64. NaN is a missing value."""

    columns: tuple[Column, ...]
    matrix: np.ndarray

    @classmethod
    def of(cls, X: Any, names: Iterable[str] | None = None) -> Self:
        """Convert a frame or an array, or only its named columns.

        Text, category and Boolean columns are categorical. An array's columns are named x0, x1, ...
        """
        if isinstance(X, cls):
            return X
        frame = as_frame(X)
        position = {str(name): index for index, name in enumerate(frame.columns.tolist())}
        if len(position) < frame.shape[1]:
            spelled = frame.columns.map(str)
            raise InputError(f"Column names must differ: {listing(spelled[spelled.duplicated()])} repeats.")
        if names is None:
            names = _without_dates(frame)
        wanted = list(names)
        for name in wanted:
            if name not in position:
                raise InputError(unknown_name("column", name, position))
        places = np.array([position[name] for name in wanted], dtype=np.intp)
        numeric = np.array([dtype.kind in "iuf" for dtype in frame.dtypes], dtype=bool)[places]
        matrix = np.empty((len(wanted), len(frame)))
        # A few columns at a time, so that a long table is not held twice.
        indices, step = np.flatnonzero(numeric), max(_CELLS_AT_ONCE // max(len(frame), 1), 1)
        for some in (indices[start : start + step] for start in range(0, len(indices), step)):
            numbers = frame if np.array_equal(places[some], np.arange(frame.shape[1])) else frame.iloc[:, places[some]]
            matrix[some] = numbers.to_numpy(dtype=float, na_value=np.nan).T
        columns = [Column(name) for name in wanted]
        for index in np.flatnonzero(~numeric):
            columns[index], matrix[index] = _convert(wanted[index], frame.iloc[:, places[index]])
        matrix[np.isinf(matrix)] = np.nan
        return cls(tuple(columns), matrix).with_codes(_declared_codes(frame))

    def with_codes(self, codes: Mapping[str, Iterable[float]]) -> Self:
        """With these special codes too, in the columns that hold numbers."""
        if not codes:
            return self
        columns = (c if c.categorical else replace(c, codes=c.codes.union(codes.get(c.name, ()))) for c in self.columns)
        return replace(self, columns=tuple(columns))

    def __len__(self) -> int:
        return self.matrix.shape[1]

    @cached_property
    def positions(self) -> dict[str, int]:
        return {column.name: index for index, column in enumerate(self.columns)}

    @cached_property
    def with_gaps(self) -> frozenset[str]:
        """Names of the columns that have missing values."""
        gaps = np.isnan(self.matrix).any(axis=1)
        return frozenset(column.name for column, has_gaps in zip(self.columns, gaps, strict=True) if has_gaps)

    @cached_property
    def codes(self) -> dict[str, frozenset[float]]:
        """The special codes, by column."""
        return {column.name: column.codes for column in self.columns if column.codes}

    @cached_property
    def code_columns(self) -> dict[str, str]:
        """For each column that `codes_apart` adds, the column whose codes it holds."""
        added: dict[str, str] = {}
        for name in self.codes:
            own = name + OF_CODES
            while own in self.positions or own in added:
                own += "_"
            added[own] = name
        return added

    @property
    def codes_apart(self) -> "Features":
        """Each code is a gap among its column's numbers, and a category in a further column, after all the others."""
        return self._codes_apart if self.codes else self

    @cached_property
    def _codes_apart(self) -> "Features":
        columns = list(self.codes_as_numbers.columns)
        matrix = np.vstack([self.matrix, np.empty((len(self.codes), len(self)))])
        for (added, name), kinds in zip(self.code_columns.items(), matrix[len(columns) :], strict=True):
            cells, codes = matrix[self.positions[name]], sorted(self.codes[name])
            is_code = np.isin(cells, codes)
            places = np.where(is_code, np.searchsorted(codes, cells), np.where(np.isnan(cells), -1, len(codes)))
            values, kinds[:] = _recode(places, [*map(as_text, codes), ANY_NUMBER])
            cells[is_code] = np.nan
            columns.append(Column(added, values))
        return Features(tuple(columns), matrix)

    @property
    def codes_as_numbers(self) -> "Features":
        """As if no code had been declared."""
        if not self.codes:
            return self
        return Features(tuple(replace(column, codes=frozenset()) for column in self.columns), self.matrix)

    def column(self, name: str) -> tuple[Column, np.ndarray]:
        if name not in self.positions:
            raise InputError(unknown_name("column", name, self.positions))
        return self.columns[self.positions[name]], self.matrix[self.positions[name]]

    def only(self, names: Iterable[str]) -> "Features":
        wanted = [self.column(name)[0] for name in names]
        return Features(tuple(wanted), self.matrix[[self.positions[column.name] for column in wanted]])

    def take(self, rows: np.ndarray) -> "Features":
        """These rows alone. Categories that only other rows have are forgotten, so none can leak."""
        matrix = self.matrix.take(np.flatnonzero(rows) if np.asarray(rows).dtype == bool else rows, axis=1)
        columns = list(self.columns)
        for index, column in enumerate(columns):
            if column.values is not None:
                codes = np.fmax(matrix[index], -1).astype(np.intp)
                values, matrix[index] = _recode(codes, column.values)
                columns[index] = Column(column.name, values, column.boolean)
        return Features(tuple(columns), matrix)


def has_column_names(X: Any) -> bool:
    """Whether this is a frame of pandas, pyarrow or polars."""
    return isinstance(X, pd.DataFrame) or (hasattr(type(X), "to_pandas") and hasattr(type(X), "schema"))


def as_frame(X: Any) -> pd.DataFrame:
    if isinstance(X, pd.DataFrame):
        return X
    if has_column_names(X):
        # Both libraries take this option. As objects, dates would pass for categories.
        return X.to_pandas(date_as_object=False)
    if isinstance(X, str):
        raise InputError("Expected a DataFrame, but got text. rulefront.read_table reads a file.")
    array = np.asarray(X, dtype=object if isinstance(X, list) else None)
    if array.ndim != 2:
        raise InputError(f"Expected a table of rows and columns, but got an array of shape {array.shape}.")
    return pd.DataFrame(array, columns=[f"x{index}" for index in range(array.shape[1])])


def _declared_codes(frame: pd.DataFrame) -> dict[str, tuple[float, ...]]:
    # Reading all the notations would slow down every prediction, and few frames have codes.
    if not any(isinstance(text, str) and '"codes"' in text for text in frame.attrs.values()):
        return {}
    return {name: notation.codes for name, notation in notations_of(frame).items()}


def _without_dates(frame: pd.DataFrame) -> list[str]:
    names = [str(name) for name in frame.columns.tolist()]
    dates = [name for name, dtype in zip(names, frame.dtypes, strict=True) if dtype.kind in "mM"]
    if dates:
        warnings.warn(f"Date columns are left out: {listing(dates)}.", stacklevel=4)
    return [name for name in names if name not in dates]


def _convert(name: str, series: pd.Series) -> tuple[Column, np.ndarray]:
    if series.dtype == object and pd.api.types.infer_dtype(series) in _NUMBERS_IN_OBJECTS:
        return Column(name), series.to_numpy(dtype=float, na_value=np.nan)
    codes, found = series.factorize()
    distinct = found.tolist()
    values, recoded = _recode(codes, [as_text(value) for value in distinct])
    return Column(name, values, all(isinstance(value, bool | np.bool_) for value in distinct)), recoded


def _recode(codes: np.ndarray, texts: Sequence[str]) -> tuple[tuple[str, ...], np.ndarray]:
    """Number the texts that occur in sorted order. Code -1 is missing."""
    occurs = np.bincount(codes + 1, minlength=len(texts) + 1)[1:] > 0
    values = tuple(sorted({text for text, present in zip(texts, occurs, strict=True) if present}))
    position = {value: code for code, value in enumerate(values)}
    return values, np.array([*(position.get(text, np.nan) for text in texts), np.nan])[codes]
