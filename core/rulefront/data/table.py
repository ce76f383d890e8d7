"""A typed, labelled table: what training starts from."""

import io
import json
import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from rulefront.data.keys import repeating_keys
from rulefront.data.labels import as_text, plain
from rulefront.data.limits import check_shape
from rulefront.data.memory import release_memory
from rulefront.data.notation import Notation, as_attributes, notations_of
from rulefront.data.records import from_data, to_data
from rulefront.data.schema import (
    USUAL_ROLES,
    ColumnKind,
    Schema,
    key_notices,
    kind_overrides,
    left_out_notices,
    resolve_choices,
    task_asked,
)
from rulefront.data.target import check_amounts, check_classes, default_target, passed_over_notice, task_for
from rulefront.data.task import CLASSIFICATION, REGRESSION, Task
from rulefront.errors import InputError, listing

_FORMAT_VERSION = 2
_CELLS_TO_TELL_DATES = 20
_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}


@dataclass(frozen=True, eq=False)
class Table:
    """`frame` holds the labelled rows of every column, in file order. `notations` say how the file wrote them.

    >>> table = Table.from_frame(pd.DataFrame({"age": [30, 40, 50], "risk": ["low", "high", None]}))
    >>> table.target, table.X["age"].tolist()
    ('risk', [30.0, 40.0])
    """

    name: str
    frame: pd.DataFrame
    schema: Schema
    notices: tuple[str, ...] = ()
    notations: Mapping[str, Notation] = field(default_factory=dict)

    @property
    def target(self) -> str:
        return self.schema.target

    @property
    def task(self) -> Task:
        return self.schema.task

    @property
    def kinds(self) -> Mapping[str, ColumnKind]:
        return self.schema.kinds

    @property
    def X(self) -> pd.DataFrame:
        """The features. The notations go along in `attrs`, for the schema of a model that is fitted on them."""
        features = self.frame[self.schema.named("feature")]
        features.attrs = self._attributes
        return features

    @cached_property
    def _attributes(self) -> dict[Hashable, str]:
        return as_attributes(self.notations, self.frame)

    @property
    def y(self) -> pd.Series:
        return self.frame[self.target]

    @classmethod
    def checked(
        cls,
        name: str,
        columns: Mapping[str, pd.Series],
        target: str,
        kinds: Mapping[str, ColumnKind],
        notices: Iterable[str],
        declared: Mapping[str, ColumnKind],
        notations: Mapping[str, Notation],
        task: Task = CLASSIFICATION,
    ) -> Self:
        """The labelled rows of typed columns, unless nothing could be trained on them.

        A column that the user has `declared` to be numbers or categories is not taken for a key.
        """
        schema = Schema.of(kinds, target, task)
        check = check_amounts if task == REGRESSION else check_classes
        notices = (*notices, *check(target, columns[target]), *left_out_notices(schema.kinds))
        frame = labelled_rows(frame_of(columns), target)
        free = (
            name
            for name in schema.named("feature", "key", "ignored")
            if USUAL_ROLES[declared.get(name, "ignored")] != "feature"
        )
        schema = schema.with_keys(repeating_keys(frame, target, free))
        notations = {column: notation for column, notation in notations.items() if notation != Notation()}
        table = cls(name, frame, schema, (*notices, *key_notices(schema)), notations)
        if not any(frame[name].notna().any() for name in schema.named("feature")):
            others = [column for column in kinds if column != target]
            cause = f"each other one is empty, ignored, an identifier or a date ({listing(others)})"
            raise InputError(
                f'There is no usable column besides the target "{target}": {cause if others else "it is the only one"}.'
            )
        return table

    @classmethod
    def from_frame(
        cls,
        frame: pd.DataFrame,
        target: str | None = None,
        *,
        name: str = "table",
        categorical: Iterable[str] = (),
        ignore: Iterable[str] = (),
        task: str | None = None,
    ) -> Self:
        """The frame's dtypes decide the kinds, and its labels stay as they are."""
        if 0 in frame.shape:
            raise InputError("The table is empty.")
        check_shape(*frame.shape)
        frame = frame.reset_index(drop=True).set_axis([str(column) for column in frame.columns.tolist()], axis=1)
        if frame.columns.has_duplicates:
            raise InputError(f"Column names must differ: {listing(frame.columns[frame.columns.duplicated()])} repeats.")
        overrides = resolve_choices(list(frame), target, kind_overrides(categorical, ignore))[1]
        columns, kinds, notices = {}, {}, []
        if target is None:
            seeming = {column: overrides.get(column) or _kind_of(_as_meant(cells)) for column, cells in frame.items()}
            target = default_target(frame, seeming)
            notices += passed_over_notice(target, seeming)
        target = resolve_choices(list(frame), target, overrides)[0]
        numbers = frame[target] if _kind_of(frame[target]) == "numeric" else None
        chosen = task_for(target, numbers, task_asked(task, target, overrides))
        for column, values in frame.items():
            values = values if column == target or column in overrides else _as_meant(values)
            kind = _kind_of(values)
            kinds[column] = overrides.get(column, kind)
            if column == target and chosen == CLASSIFICATION:
                columns[column] = _as_labels(values)
            elif column != target and "categorical" in (kind, kinds[column]):
                columns[column] = _as_categories(values)
            elif kind == "numeric":
                cells = values.to_numpy(dtype=float, na_value=np.nan)
                infinite = np.isinf(cells)
                columns[column] = pd.Series(np.where(infinite, np.nan, cells))
                if infinite.any():
                    notices.append(f'"{column}" has infinite values, counted as missing.')
            else:
                columns[column] = values
        return cls.checked(name, columns, target, kinds, notices, overrides, notations_of(frame), chosen)

    def with_roles(
        self,
        group: str | Literal[False] | None = None,
        time: str | None = None,
        weight: str | Literal[False] | None = None,
    ) -> Self:
        """`group` names the column whose rows belong together, or is False if none do. `time` puts rows in order.

        `weight` names the column that says how much each row counts, or is False to undo a file's own weights.
        """
        schema, frame = self.schema.with_roles(group, time, weight), self.frame
        if not schema.named("feature"):
            raise InputError("No column is left for the rules, besides the group, the time and the weight.")
        if (name := schema.only("time")) and frame[name].dtype.kind not in "iufM":
            frame, schema = (
                frame.assign(**{name: _as_times(frame[name])}),
                replace(schema, kinds={**schema.kinds, name: "date"}),
            )
        notices = [notice for notice in self.notices if notice not in key_notices(self.schema)]
        return replace(self, frame=frame, schema=schema, notices=(*notices, *key_notices(schema)))

    @property
    def times(self) -> np.ndarray | None:
        """Each row's place in the order of the time column, or NaN."""
        name = self.schema.only("time")
        return None if name is None else self.frame[name].rank(method="dense").to_numpy(dtype=float, na_value=np.nan)

    def to_bytes(self) -> bytes:
        # Parquet gives back only categories of text, and only those that occur, so it is handed their codes.
        coded = {name: values.cat for name, values in self.frame.items() if values.dtype == "category"}
        frame = self.frame.copy(deep=False)
        for name, column in coded.items():
            frame[name] = column.codes
        facts = {
            "version": _FORMAT_VERSION,
            "name": self.name,
            "target": self.target,
            "kinds": dict(self.kinds),
            "roles": dict(self.schema.roles),
            "independent": self.schema.independent,
            "notices": self.notices,
            "notations": to_data(self.notations),
            "categories": {name: column.categories.tolist() for name, column in coded.items()},
        }
        stored = pa.Table.from_pandas(frame, preserve_index=False)
        output = io.BytesIO()
        pq.write_table(
            stored.replace_schema_metadata({**stored.schema.metadata, "rulefront": json.dumps(facts)}), output
        )
        del stored
        release_memory()
        return output.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        try:
            stored = pq.ParquetFile(pa.BufferReader(content))
            facts = json.loads(stored.schema_arrow.metadata[b"rulefront"])
            if facts["version"] > _FORMAT_VERSION:
                raise InputError(f"The table was stored by a newer version of Rulefront (format {facts['version']}).")
            frame = stored.read().to_pandas()
            for name, values in facts["categories"].items():
                frame[name] = pd.Categorical.from_codes(frame[name], pd.Index(values, dtype=None if values else "str"))
            release_memory()
            schema = Schema.of(facts["kinds"], facts["target"])
            if facts["version"] > 1:
                schema = Schema(facts["kinds"], facts["roles"], facts["independent"])
            notations = from_data(Mapping[str, Notation], facts.get("notations", {}))
            return cls(facts["name"], frame, schema, tuple(facts["notices"]), notations)
        except InputError:
            raise
        except (pa.ArrowException, OSError, KeyError, TypeError, ValueError):
            raise InputError("The stored table is damaged.") from None


def identifies(distinct: int, rows: int) -> bool:
    """Whether a column of text differs in nearly every row. Five names alone say too little."""
    return distinct >= max(10, 0.95 * rows)


def frame_of(columns: Mapping[str, pd.Series]) -> pd.DataFrame:
    """Of columns that have the same rows. Without their index, pandas would join those of them all."""
    return pd.DataFrame(columns, next((values.index for values in columns.values()), None), copy=False)


def labelled_rows(frame: pd.DataFrame, target: str) -> pd.DataFrame:
    labelled = frame[target].notna()
    if labelled.all():
        return frame
    frame = frame[labelled].reset_index(drop=True)
    for name in frame.select_dtypes("category"):
        frame[name] = frame[name].cat.remove_unused_categories()
    return frame


def categories(codes: np.ndarray, texts: Sequence[str | None]) -> pd.Series:
    """Row i holds `texts[codes[i]]`. None and the code -1 are missing."""
    places = {text: place for place, text in enumerate(sorted({text for text in texts if text is not None}))}
    recoded = np.array(
        [-1 if text is None else places[text] for text in (*texts, None)], np.min_scalar_type(~len(places))
    )
    values = pd.Categorical.from_codes(recoded.take(codes), pd.Index(list(places), dtype="str"), validate=False)
    return pd.Series(values, copy=False)


def _as_meant(values: pd.Series) -> pd.Series:
    """Dates that pandas holds as objects or ISO text, and codes too long for a float to tell apart."""
    if values.dtype.kind in "iu":
        return values.astype("string") if (values.abs() > 2**53).any() else values
    first = values.dropna().iloc[:_CELLS_TO_TELL_DATES] if values.dtype.kind == "O" else ()
    if len(first) and all(re.match(r"\d{4}-\d\d-\d\d($|[ T]\d)", str(cell)) for cell in first):
        with suppress(InputError):
            return _as_times(values)
    return values


def _kind_of(values: pd.Series) -> ColumnKind:
    if values.dtype.kind in "iuf" or (values.dtype == object and pd.api.types.infer_dtype(values) in _NUMBERS):
        return "numeric"
    if pd.api.types.infer_dtype(values) == "string" and identifies(values.nunique(), int(values.count())):
        return "identifier"
    return "date" if values.dtype.kind in "mM" else "categorical"


def _as_times(values: pd.Series) -> pd.Series:
    texts = values.astype(object).map(str, na_action="ignore")
    times = pd.to_datetime(texts, format="ISO8601", errors="coerce", utc=True).dt.tz_localize(None)
    if (unread := texts[times.isna() & texts.notna()]).size:
        raise InputError(
            f'The time column "{values.name}" must hold dates or numbers, not {listing(unread.unique(), 3)}. '
            "Write its dates as 2024-12-31."
        )
    return times


def _as_categories(values: pd.Series) -> pd.Series:
    if values.dtype.kind == "b":
        return values
    try:
        codes, found = values.factorize()
    except TypeError:
        raise InputError(f'"{values.name}" holds lists or other collections, not single values.') from None
    distinct = found.tolist()
    if distinct and all(isinstance(value, bool | np.bool_) for value in distinct):
        return values.astype(object).astype("boolean")
    return categories(codes, [as_text(value) for value in distinct])


def _as_labels(values: pd.Series) -> pd.Series:
    if values.dtype.kind in "iufb":
        return values
    codes, found = values.factorize()
    labels = [plain(label) for label in found]
    if all(isinstance(label, str) for label in labels):
        return categories(codes, [str(label) for label in labels])
    return pd.Series(pd.Categorical.from_codes(codes, labels))
