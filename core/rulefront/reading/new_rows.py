"""Test rows from another file, read as a table's own were and added to them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from rulefront.data.labels import BOOLEANS, as_text, encode_amounts, encode_labels, find_label
from rulefront.data.notation import Notation
from rulefront.data.table import Table
from rulefront.data.task import REGRESSION
from rulefront.errors import InputError, listing
from rulefront.reading.arff import WEIGHT
from rulefront.reading.profiles import profiles_of
from rulefront.reading.sheet import InputFile, read_labelled


def read_test_rows(table: Table, file: InputFile) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The file's labelled rows with the table's column kinds and spellings, and notices."""
    dates = [name for name, kind in table.kinds.items() if kind == "date"]
    orders = {name: table.notations.get(name, Notation()).month_first for name in dates}
    frame, notices = read_labelled(file, profiles_of(table), table.target, orders)
    # An ARFF row without a weight counts once.
    return frame.assign(**{WEIGHT: 1.0}) if WEIGHT in table.frame and WEIGHT not in frame else frame, notices


def with_test_rows(table: Table, test: pd.DataFrame) -> Table:
    """The table with these rows after its own. Columns are matched by name."""
    test = test.rename(columns=str).reset_index(drop=True)
    if absent := [column for column in (*table.X, table.target) if column not in test]:
        raise InputError(f"The test rows lack the column{'s' * (len(absent) > 1)} {listing(absent)}.")
    if test.empty:
        raise InputError("There are no test rows.")
    target = test[table.target]
    test[table.target] = encode_amounts(target) if table.task == REGRESSION else _as_classes_of(table, target)
    tested = table.schema.feature_kinds
    joined = {name: _joined(name, own, test.get(name), len(test), name in tested) for name, own in table.frame.items()}
    return replace(table, frame=pd.DataFrame(joined))


def _as_classes_of(table: Table, labels: pd.Series) -> np.ndarray:
    classes, (found, codes) = encode_labels(table.y)[0], encode_labels(labels)
    positions = [find_label(label, classes) for label in found]
    if unknown := [label for label, position in zip(found, positions, strict=True) if position is None]:
        raise InputError(f"The test rows have classes that the table does not: {listing(unknown)}.")
    return pd.Series([classes[position or 0] for position in positions]).take(codes).to_numpy()


def _joined(name: str, own: pd.Series, added: pd.Series | None, rows: int, tested: bool) -> pd.Series:
    if added is not None and own.dtype == "category":
        texts = added.astype(object).map(as_text, na_action="ignore") if own.cat.categories.dtype == "str" else added
        return pd.concat([own.astype(object), texts.astype(object)], ignore_index=True).astype("category")
    try:
        if added is not None:
            dtype = own.dtype
            if own.dtype.kind == "b":
                dtype, added = (
                    "boolean",
                    added.astype(object).map(lambda cell: BOOLEANS.get(as_text(cell).casefold(), cell)),
                )
            return pd.concat([own.astype(dtype), added.astype(dtype)], ignore_index=True)
    except (TypeError, ValueError):
        if tested:
            raise InputError(
                f'In the test rows, "{name}" does not hold the kind of values that it does in the table.'
            ) from None
    return own.reindex(range(len(own) + rows))
