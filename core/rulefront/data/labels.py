"""Labels and category values: how they are spelled, numbered and matched."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from rulefront.errors import InputError

Label: TypeAlias = str | int | float | bool

BOOLEANS = {"true": True, "false": False, "1": True, "0": False}


def plain(value: Any) -> Label:
    """A label as a built-in value that JSON and rule text can hold."""
    value = value.item() if isinstance(value, np.generic) else value
    return value if isinstance(value, str | int | float | bool) else str(value)


def as_text(value: Any) -> str:
    """The spelling of a value. 3.0 is "3", because gaps turn a column of whole numbers into floats."""
    value = plain(value)
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    return str(value)


def encode_labels(y: Any) -> tuple[tuple[Label, ...], np.ndarray]:
    """The sorted distinct labels, and each row's position among them."""
    if not isinstance(y, pd.Series | pd.Categorical):
        y = np.asarray(y, dtype=object if isinstance(y, list | tuple) else None).ravel()
    codes, found = pd.factorize(y)
    if (codes < 0).any():
        raise InputError(f"The target has no label (NaN) in {int((codes < 0).sum())} of its rows.")
    labels = [plain(label) for label in found]
    order = sorted(range(len(labels)), key=lambda index: (isinstance(labels[index], str), labels[index]))
    return tuple(labels[index] for index in order), np.argsort(order)[codes]


def encode_amounts(y: Any) -> np.ndarray:
    """A target's numbers, one for every row."""
    try:
        amounts = pd.Series(np.ravel(y)).to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError):
        raise InputError("These rules give amounts, so the target must hold numbers.") from None
    if lacking := int((~np.isfinite(amounts)).sum()):
        raise InputError(f"The target is empty (NaN) or infinite in {lacking} of its rows.")
    return amounts


def find_label(label: Label, among: Sequence[Label]) -> int | None:
    """The position of a label, whatever its type: files hold "1" and "true" where frames hold 1 and True."""
    for index, other in enumerate(among):
        if as_text(label) == as_text(other):
            return index
    for index, other in enumerate(among):
        if bool in (type(label), type(other)) and str(label).casefold() == str(other).casefold():
            return index
    return None
