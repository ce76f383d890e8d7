"""What makes a column fit to be the target."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from rulefront.data.keys import is_named_as_key
from rulefront.data.labels import as_text
from rulefront.data.limits import MAX_CLASSES
from rulefront.data.task import CLASSIFICATION, REGRESSION, Task
from rulefront.data.wording import counted
from rulefront.errors import InputError, listing

_MOST_WHOLE_NUMBER_CLASSES = 50
_MOST_FRACTIONAL_CLASSES = 20
_FEW_VALUES, _RARELY_REPEATED = 10, 0.5
# Counts, such as days in hospital, have at least so many values. Neighbours are about as common, and the ends are rare.
_FEWEST_COUNTS, _SMOOTHNESS, _RARER_AT_AN_END = 15, 0.7, 10
_NAMES_CLASSES = re.compile(r"(?i)^y$|class|label|target|categor|type|code|group|cluster")
# Squares of amounts are summed, and must stay finite.
_LARGEST_AMOUNT, _LEAST_SPREAD = 1e50, 1e-50


def default_target(frame: pd.DataFrame, kinds: Mapping[str, str]) -> str:
    """The last of these columns that could be a target, which an identifier, a key or a date cannot."""
    usable = [name for name in reversed(list(kinds)) if kinds[name] != "ignored"]
    fit = (name for name in usable if kinds[name] in ("numeric", "categorical") and not is_named_as_key(name, frame))
    if (target := next(fit, None)) is None:
        raise InputError(f"No column can be the target: each is ignored, an identifier or a date ({listing(kinds)}).")
    return target


def passed_over_notice(target: str, kinds: Mapping[str, str]) -> list[str]:
    """For a default target that is not the last column."""
    last = [name for name, kind in kinds.items() if kind != "ignored"][-1:]
    return [] if last == [target] else [f'"{target}" was taken as the target, and not the last column.']


def task_for(name: str, numbers: pd.Series | None, asked: Task | None) -> Task:
    """The task that was `asked` for, or else the one that suits the target. `numbers` is None if it holds none."""
    if asked == REGRESSION and numbers is None:
        raise InputError(f'The target "{name}" must hold numbers for rules to estimate it.')
    return asked or (REGRESSION if numbers is not None and _holds_amounts(name, numbers) else CLASSIFICATION)


def _holds_amounts(name: str, values: pd.Series) -> bool:
    """Rather than the codes of classes."""
    distinct, counts = np.unique(values.dropna().to_numpy(dtype=float), return_counts=True)
    whole = bool((distinct.round() == distinct).all())
    most, few = (_MOST_WHOLE_NUMBER_CLASSES, _FEW_VALUES) if whole else (_MOST_FRACTIONAL_CLASSES, 2)
    if len(distinct) > min(most, max(few, values.count() / 2)):
        return True
    if len(distinct) <= _FEW_VALUES or _NAMES_CLASSES.search(name):
        return False
    # Losses are mostly 0, and the others hardly repeat.
    if len(distinct) - 1 > _RARELY_REPEATED * (counts.sum() - counts.max()):
        return True
    if len(distinct) < _FEWEST_COUNTS:
        return False
    steps, logs = np.diff(np.log(counts)), np.log(counts)
    smooth = (steps**2).mean() < 2 * (1 - _SMOOTHNESS) * logs.var()
    return bool(smooth and counts.max() >= _RARER_AT_AN_END * min(counts[0], counts[-1]))


def check_amounts(name: str, amounts: pd.Series) -> list[str]:
    """Refuse amounts that nothing can be learned from, and say how the target is taken."""
    known = amounts.dropna()
    if known.empty:
        raise InputError(f'The target "{name}" is empty: no row has a number.')
    if known.abs().max() > _LARGEST_AMOUNT:
        raise InputError(f'The target "{name}" holds a number beyond {_LARGEST_AMOUNT:g}, which is the limit.')
    if known.max() - known.min() < _LEAST_SPREAD:
        raise InputError(f'The target "{name}" is {as_text(known.iloc[0])} in every row, so there is nothing to learn.')
    notice = f'"{name}" is a continuous target, with {known.nunique():,} different values. Rules will give an amount.'
    return [notice, *unlabelled_notice(name, len(amounts) - len(known), of_amounts=True)]


def check_classes(name: str, labels: pd.Series) -> list[str]:
    """Refuse labels that nothing can be learned from, and give notice of doubtful ones."""
    counts = labels.value_counts()
    counts = counts[counts > 0]
    if len(counts) == 0:
        raise InputError(f'The target "{name}" is empty: no row has a label.')
    if len(counts) == 1:
        raise InputError(
            f'The target "{name}" has only one class, "{as_text(counts.index[0])}". At least two classes are needed.'
        )
    if len(counts) > max(10, 0.9 * counts.sum()):
        raise InputError(
            f'The target "{name}" has {len(counts):,} different values in {counts.sum():,} rows, so it names rows, '
            "not classes."
        )
    if len(counts) > MAX_CLASSES:
        raise InputError(
            f'The target "{name}" has {len(counts):,} different values, and the limit is {MAX_CLASSES} classes.'
        )
    notices = unlabelled_notice(name, len(labels) - int(counts.sum()))
    if rare := [as_text(label) for label in counts.index[counts < 3]]:
        notices.append(f'"{name}" has too few rows of {listing(rare)} to train, validate and test on each class.')
    if doubtful := [label for label in counts.index if label in ("NA", "N/A", "n/a", "null")]:
        notices.append(f'In "{name}", {listing(doubtful)} counts as a class. Only an empty cell or ? is unlabelled.')
    return notices


def unlabelled_notice(name: str, rows: int, *, of_amounts: bool = False) -> list[str]:
    lacking = "amount" if of_amounts else "label"
    return [f'Left out {counted(rows, "row")} with no {lacking} in "{name}".'] if rows else []
