"""Finding a table's rows by what their cells hold."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from rulefront.data.labels import as_text


def rows_holding(frame: pd.DataFrame, wanted: str, columns: Sequence[str] | None = None) -> np.ndarray:
    """The positions of the rows with this value in one of the columns, or else with each of several between commas.

    >>> frame = pd.DataFrame({"key": ["K-1", "K-2", "K-3"], "age": [30.0, 41.0, 41.0], "town": ["Ely", "Ely", "Rye"]})
    >>> [rows_holding(frame, text).tolist() for text in ("k-2", "41", "41, rye", "K")]
    [[1], [1, 2], [2], []]
    """

    def holding(text: str) -> np.ndarray:
        return np.any([_equal(frame[name], text.strip().casefold()) for name in columns or frame], axis=0)

    found, parts = holding(wanted), [part for part in wanted.split(",") if part.strip()]
    if not found.any() and len(parts) > 1:
        found = np.all([holding(part) for part in parts], axis=0)
    return np.flatnonzero(found)


def _equal(values: pd.Series, text: str) -> np.ndarray:
    if values.dtype.kind in "iuf":
        with suppress(ValueError):
            return values.to_numpy(dtype=float, na_value=np.nan) == float(text)
        return np.zeros(len(values), dtype=bool)
    codes, found = values.factorize()
    texts = found.strftime("%Y-%m-%d") if values.dtype.kind == "M" else map(as_text, found)
    return np.array([*(cell.strip().casefold() == text for cell in texts), False])[codes]
