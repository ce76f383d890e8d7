"""A frame's columns, read as those of a file would be."""

import warnings
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from rulefront.data.features import as_frame
from rulefront.data.labels import as_text
from rulefront.data.table import categories
from rulefront.reading.cells import Cells
from rulefront.reading.columns import FileColumn
from rulefront.reading.profiles import Profile, known_titles


def under_known_names(X: Any, names: Iterable[str]) -> pd.DataFrame:
    frame = as_frame(X)
    titles = [str(title) for title in frame.columns.tolist()]
    known = known_titles(titles, set(names))
    return frame if known == titles else frame.set_axis(known, axis=1)


def read_like(X: Any, profiles: Mapping[str, Profile], lenient: bool = False) -> pd.DataFrame:
    """The frame, with the text in each profiled column turned into the numbers or categories that it stands for."""
    frame = under_known_names(X, profiles).copy(deep=False)
    for place, (title, dtype) in enumerate(zip(frame.columns.tolist(), frame.dtypes.tolist(), strict=True)):
        name = str(title)
        if name in profiles and (dtype.kind not in "iufb" or profiles[name].notation.recodes_numbers):
            frame.isetitem(place, _column_like(name, frame.iloc[:, place], profiles[name], lenient))
    return frame


def _column_like(name: str, values: pd.Series, known: Profile, lenient: bool) -> Any:
    codes, found = values.factorize()
    distinct = found.tolist()
    if not known.notation.recodes_numbers and not any(isinstance(value, str) for value in distinct):
        return values
    texts = [as_text(value) for value in distinct]
    if known.kind == "categorical":
        spelled = known.spelled(texts)
        return values if spelled == texts else categories(codes, spelled).array
    cells = Cells.of(pd.Series([*texts, ""], dtype="str")).take(codes)
    typed = FileColumn(name, cells, False, known.notation.decimal or ".", "guessed").like(known, lenient)
    for notice in typed.notices:
        warnings.warn(notice, stacklevel=2)
    # A cell that is a number already has no decimal mark to be misread.
    stored = np.array([*(np.nan if isinstance(value, str) else value for value in distinct), np.nan], dtype=object)
    given = pd.to_numeric(stored, errors="coerce").astype(float)[codes]
    return np.where(np.isnan(given) | np.isin(given, known.notation.missing), typed.values, given)
