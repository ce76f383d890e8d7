"""What makes a column fit to be the target."""

from collections.abc import Mapping

import pandas as pd

from rulefront.data.keys import is_named_as_key
from rulefront.data.labels import as_text
from rulefront.data.limits import MAX_CLASSES
from rulefront.data.wording import counted
from rulefront.errors import InputError, listing

_MOST_WHOLE_NUMBER_CLASSES = 50
_MOST_FRACTIONAL_CLASSES = 20


def default_target(frame: pd.DataFrame, kinds: Mapping[str, str]) -> str:
    """The last of these columns that could hold classes, which an identifier, a key or a date cannot."""
    usable = [name for name in reversed(list(kinds)) if kinds[name] != "ignored"]
    fit = (name for name in usable if kinds[name] in ("numeric", "categorical") and not is_named_as_key(name, frame))
    if (target := next(fit, None)) is None:
        raise InputError(f"No column can be the target: each is ignored, an identifier or a date ({listing(kinds)}).")
    return target


def passed_over_notice(target: str, kinds: Mapping[str, str]) -> list[str]:
    """For a default target that is not the last column."""
    last = [name for name, kind in kinds.items() if kind != "ignored"][-1:]
    return [] if last == [target] else [f'"{target}" was taken as the target, and not the last column.']


def refuse_measurement(name: str, values: pd.Series) -> None:
    """Refuse a numeric target that holds amounts, not class codes."""
    distinct = values.dropna().unique().astype(float)
    whole = bool((distinct.round() == distinct).all())
    most, few = (_MOST_WHOLE_NUMBER_CLASSES, 10) if whole else (_MOST_FRACTIONAL_CLASSES, 2)
    if len(distinct) > min(most, max(few, values.count() / 2)):
        raise InputError(
            f'The target "{name}" looks continuous: it has {len(distinct):,} different values in '
            f"{values.count():,} rows. Rules predict classes, so choose another column or group its values into bands."
        )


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


def unlabelled_notice(name: str, rows: int) -> list[str]:
    return [f'Left out {counted(rows, "row")} with no label in "{name}".'] if rows else []
