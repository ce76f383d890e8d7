"""Fits a model that was trained elsewhere to a table: its inputs to columns, and its classes to labels."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rulefront.data.features import Column, Features
from rulefront.data.labels import Label, as_text, encode_labels, find_label
from rulefront.ensembles.forest import Forest
from rulefront.ensembles.inputs import Coded, Indicator, Input, Number
from rulefront.ensembles.source import ModelSource
from rulefront.errors import InputError, listing
from rulefront.rules.conditions import Missing, OneOf, number_in

_TRUTH = {"false": 0.0, "true": 1.0}
# How `pandas.get_dummies(dummy_na=True)` and scikit-learn's OneHotEncoder name a gap.
_GAP_NAMES = ("nan", "None", "<NA>")


def fit_to_table(source: ModelSource, features: Features, classes: Sequence[Label]) -> Forest:
    order = _class_order(source, classes)
    matched = _match(source, features)
    categories = source.categories([match if isinstance(match, Column) else None for match in matched], features)
    inputs = [
        _input(match, categories.get(position), features) if isinstance(match, Column) else match
        for position, match in enumerate(matched)
    ]
    return _reordered(source.build(inputs), order)


def values_in(features: Features, name: str) -> Sequence[str]:
    """A column's distinct values as text, whether it holds categories or numbers."""
    column, cells = features.column(name)
    if column.values is not None:
        return column.values
    return [as_text(number) for number in np.unique(cells[~np.isnan(cells)]).tolist()]


def holds_text(column: Column) -> bool:
    """Whether the column could not have reached a model as numbers."""
    return any(math.isnan(_as_number(value)) for value in column.values or ())


def other_categories(name: str) -> InputError:
    return InputError(
        f'None of the model\'s categories of "{name}" occurs in the table. Use the values that it was trained on.'
    )


def _class_order(source: ModelSource, classes: Sequence[Label]) -> list[int]:
    """For each of the table's classes, its position in the model."""
    if source.classes != len(classes):
        raise InputError(
            f"The model has {source.classes} classes, but the target has {len(classes)}. "
            "Choose the target that it was trained on."
        )
    numbered = list(range(source.classes))
    known = list(source.labels) or numbered
    order = [position for label in classes if (position := find_label(label, known)) is not None]
    if sorted(order) == numbered:
        return order
    if known != numbered:
        raise InputError(
            f"The model predicts {listing(known)}, but the target holds {listing(classes)}. "
            "Choose the target that it was trained on, with the same labels."
        )
    # XGBoost needs numbers for labels, and label encoders give them out in sorted order.
    return encode_labels(list(classes))[1].tolist()


def _reordered(forest: Forest, order: list[int]) -> Forest:
    if order == sorted(order):
        return forest
    value, base = forest.value[:, order], forest.base[order]
    if forest.kind == "bagging":
        return replace(forest, value=value)
    if len(order) == 2:
        return replace(forest, value=-forest.value, base=-forest.base)
    return replace(forest, value=value, base=base, tree_class=np.argsort(order)[forest.tree_class])


def _match(source: ModelSource, features: Features) -> list[Column | Indicator]:
    # A frame made from an array has its positions for names.
    counted = list(source.names) == [str(position) for position in range(len(source.names))]
    if not source.names or (counted and not set(source.names) <= set(features.positions)):
        if source.width != len(features.columns):
            raise InputError(
                f"The model has {source.width} unnamed inputs, but the table has {len(features.columns)} columns. "
                "Keep just the columns that it was trained on, in their order, or train it on named columns."
            )
        return list(features.columns)
    columns = defaultdict(list)
    for column in features.columns:
        columns[source.spelling(column.name)].append(column)
    found: dict[str, Column | Indicator] = {}
    for name in filter(columns.__contains__, source.names):
        if len(columns[name]) > 1:
            alike = listing(column.name for column in columns[name])
            raise InputError(f'The model\'s input "{name}" could be any of the columns {alike}. Leave out all but one.')
        found[name] = columns[name][0]
    found |= _one_hot_inputs(source, [name for name in source.names if name not in found], features, set(found))
    if unmatched := [name for name in source.names if name not in found]:
        raise InputError(
            f"The model's inputs {listing(unmatched)} are neither columns of the table nor their one-hot forms. "
            "Use a table with the columns that it was trained on, under the same names, and leave none of them out."
        )
    return [found[name] for name in source.names]


def _one_hot_inputs(source: ModelSource, names: list[str], features: Features, taken: set[str]) -> dict[str, Indicator]:
    """Those of the names that read `column_value`, for columns that are not `taken` as inputs themselves."""
    found: dict[str, Indicator] = {}
    absent: dict[str, Indicator] = {}
    names = sorted(names)
    # Shortest first, so that `home_type_flat` ends up with `home_type` and not with `home`.
    for column in sorted(features.columns, key=lambda column: len(column.name)):
        prefix = source.spelling(column.name) + "_"
        # The character after "_" is "`".
        prefixed = names[bisect_left(names, prefix) : bisect_left(names, prefix[:-1] + "`")]
        suffixes = {name: name.removeprefix(prefix) for name in prefixed}
        if not suffixes or (prefix[:-1] in taken and not holds_text(column)):
            continue
        values = values_in(features, column.name)
        spelled = {source.spelling(value): value for value in values}
        own = [spelled.get(text, text) for text in _respelled(list(suffixes.values()), list(spelled))]
        present = set(values)
        for name, value in zip(suffixes, own, strict=True):
            is_value = Indicator(OneOf(column.name, frozenset([value])))
            if value in present:
                found[name] = is_value
            elif value in _GAP_NAMES:
                found[name] = Indicator(Missing(column.name))
            elif not present.isdisjoint(own) and (column.categorical or math.isfinite(number_in(value))):
                # Its siblings show that the column was one-hot coded; these rows just lack the value.
                absent[name] = is_value
    return absent | found


def _input(column: Column, categories: Sequence[str] | None, features: Features) -> Input:
    if categories is not None:
        values = values_in(features, column.name)
        known = _respelled(categories, values)
        if values and set(values).isdisjoint(known):
            raise other_categories(column.name)
        return Coded(column.name, dict.fromkeys(values, math.nan) | {value: code for code, value in enumerate(known)})
    if column.values is None:
        return Number(column.name)
    if holds_text(column):
        raise InputError(
            f'The model takes "{column.name}" as numbers, but the table has text there ({listing(column.values, 3)}). '
            "Use a table with the codes that it was trained on, or train it on one-hot columns."
        )
    return Coded(
        column.name, {value: _as_number(value) for value in (("False", "True") if column.boolean else column.values)}
    )


def _respelled(texts: Sequence[str], values: Sequence[str]) -> list[str]:
    """Each text as the table's `values` spell it, if they do: reading a file trims text and turns 1.0 into 1."""

    def meaning(text: str) -> float | str:
        return text.strip() if math.isnan(number := _as_number(text)) else number

    exact = set(values)
    unclaimed = {meaning(value): value for value in sorted(exact - set(texts))}
    return [text if text in exact else unclaimed.get(meaning(text), text) for text in texts]


def _as_number(value: str) -> float:
    return _TRUTH.get(value.casefold(), number_in(value))
