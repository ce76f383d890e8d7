"""How a file wrote a column, which its typed values no longer show."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from rulefront.data.records import from_data, to_data

_ATTRIBUTE = "rulefront"
# Numbers this many times larger or smaller than expected are probably in another unit.
OTHER_UNIT = 30


@dataclass(frozen=True)
class Notation:
    """`decimal` is None where no number had a mark. `units` were dropped, and cells in `stray_units` were gaps.

    `spellings` has each text of a categorical column that was read as another, or as a gap (None).
    `dressed` says that some number had grouped digits, or brackets or a last minus for its sign. `bare` says that some
    lacked the per cent sign or word that others had. `codes` are the numbers that the user has declared to be no
    quantities.

    `missing` has the numbers that the file declared to be gaps. `month_first` says that 02/01/2020 was in February.
    """

    decimal: Literal[".", ","] | None = None
    units: tuple[str, ...] = ()
    stray_units: tuple[str, ...] = ()
    spellings: Mapping[str, str | None] = field(default_factory=dict)
    dressed: bool = False
    bare: bool = False
    missing: tuple[float, ...] = ()
    month_first: bool = False
    codes: tuple[float, ...] = ()

    @property
    def recodes_numbers(self) -> bool:
        """Whether a stored number may stand for a label or a gap."""
        return bool(self.missing) or any(text.endswith(".0") for text in self.spellings)


def typical_size(values: np.ndarray) -> float:
    """The median size of the numbers other than 0, or 0 if there are none."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    middle = (len(sizes) - 1) // 2
    return float(np.partition(sizes, middle)[middle]) if len(sizes) else 0.0


def times_apart(size: float, expected: float) -> float:
    """How many times larger or smaller one typical size is than the other; 1 if either is unknown."""
    return max(size / expected, expected / size) if size and expected else 1.0


def as_attributes(notations: Mapping[str, Notation], frame: pd.DataFrame) -> dict[Any, str]:
    """For `DataFrame.attrs`. It is one text because pandas makes a deep copy of them at every step."""
    sizes = {name: _size(frame[name]) for name, notation in notations.items() if notation.units and name in frame}
    return {_ATTRIBUTE: json.dumps([to_data(notations), sizes])} if notations else {}


def notations_of(frame: pd.DataFrame) -> dict[str, Notation]:
    """What `as_attributes` left on a frame. A column that was rescaled since is no longer in its unit."""
    try:
        written, sizes = json.loads(frame.attrs[_ATTRIBUTE])
        notations = {name: found for name, found in from_data(Mapping[str, Notation], written).items() if name in frame}
        rescaled = [n for n in sizes if n in notations and times_apart(_size(frame[n]), sizes[n]) > OTHER_UNIT]
    except (KeyError, TypeError, ValueError):
        return {}
    return notations | {name: replace(notations[name], units=()) for name in rescaled}


def _size(values: pd.Series) -> float:
    return typical_size(values.to_numpy(dtype=float, na_value=np.nan)) if values.dtype.kind in "iuf" else 0.0
