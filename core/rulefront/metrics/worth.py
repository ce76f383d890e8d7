"""How much each row counts, where rows do not all count the same."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rulefront.data.spellings import find_name
from rulefront.data.wording import counted
from rulefront.errors import InputError

# Squares of weights times costs are summed, and must stay finite.
_LARGEST = 1e30


@dataclass(frozen=True, eq=False)
class Worth:
    """By row: the cases that it stands for, and the money that an error on them would lose.

    `stakes` are there only if a cost is a multiple of a column. They include the weights.
    """

    weights: np.ndarray | None = None
    stakes: np.ndarray | None = None

    @staticmethod
    def of(weights: np.ndarray | None, costs: np.ndarray | None) -> "Worth":
        """`costs` are those of an error on one case."""
        return Worth(weights, costs if costs is None or weights is None else costs * weights)

    def take(self, rows: np.ndarray) -> "Worth":
        return Worth(*(None if each is None else each[rows] for each in (self.weights, self.stakes)))

    @property
    def scored_by(self) -> np.ndarray | None:
        """What a row counts for in the score of a run that has this worth."""
        return self.weights if self.stakes is None else self.stakes


ALIKE = Worth()


def amounts_in(frame: pd.DataFrame, column: str, what: str, rows: Any = slice(None)) -> np.ndarray:
    """A column's numbers, which `rows` must all have."""
    frame = frame.rename(columns=str)
    values = frame[find_name(column, list(frame))]
    if values.dtype.kind not in "iuf":
        raise InputError(f'The {what} column "{values.name}" must hold numbers. Correct its kind to numeric.')
    numbers = values.to_numpy(dtype=float, na_value=np.nan)[rows]
    return _checked(numbers, f'The {what} column "{values.name}"', "is empty or has a special code")


def row_weights(sample_weight: Any, rows: int) -> np.ndarray:
    try:
        weights = np.array(sample_weight, dtype=float)
    except (TypeError, ValueError):
        raise InputError("sample_weight must hold numbers.") from None
    if weights.shape not in ((rows,), ()):
        raise InputError(f"sample_weight has shape {weights.shape}, but each of the {rows} rows needs one weight.")
    return _checked(np.broadcast_to(weights, rows), "sample_weight")


def _checked(numbers: np.ndarray, what: str, gap: str = "is empty") -> np.ndarray:
    for fault, rows in ((gap, ~np.isfinite(numbers)), ("is below zero", numbers < 0)):
        if rows.any():
            raise InputError(f"{what} {fault} in {counted(int(rows.sum()), 'row')}. Correct or remove them.")
    if numbers.max(initial=0) > _LARGEST:
        raise InputError(f"{what} holds a number above {_LARGEST:g}, which is the limit.")
    if len(numbers) and not numbers.any():
        raise InputError(f"{what} is zero throughout, so no row would count.")
    return numbers
