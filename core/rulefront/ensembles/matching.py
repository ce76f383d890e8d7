"""Fits a model that was trained elsewhere to a table: its inputs to columns, and its classes to labels."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from rulefront.data.features import Column, Features
from rulefront.data.labels import Label, as_text, encode_labels, find_label
from rulefront.data.task import CLASSIFICATION, REGRESSION, Task
from rulefront.ensembles.forest import Forest
from rulefront.ensembles.inputs import Coded, Indicator, Input, Number, Unbounded, with_missing
from rulefront.ensembles.source import ModelSource
from rulefront.errors import InputError, listing
from rulefront.rules.conditions import Missing, OneOf, number_in
from rulefront.rules.deciding.amounts import LARGEST_AMOUNT

# A table's classes, or None if it holds amounts.
Classes: TypeAlias = Sequence[Label] | None

_TRUTH = {"false": 0.0, "true": 1.0}
# How `pandas.get_dummies(dummy_na=True)` and scikit-learn's OneHotEncoder name a gap.
_GAP_NAMES = ("nan", "None", "<NA>")


@dataclass(frozen=True, eq=False)
class MatchedModel:
    """A model's trees over the table's columns.

    `order` has the position in the model of each of the table's classes. `coded` are the columns that the library
    itself took as categories.
    """

    forest: Forest
    source: ModelSource
    inputs: Sequence[Input]
    order: list[int]
    notes: tuple[str, ...] = ()
    coded: frozenset[str] = frozenset()

    def answers(self, features: Features) -> np.ndarray:
        """Probabilities in the table's order of classes, or one column of amounts."""
        if self.source.task == CLASSIFICATION:
            return self.forest.predict_proba(features)
        totals, link = self.forest.estimate(features)[:, None], self.source.link
        with np.errstate(over="ignore"):
            amounts = totals if link is None else link.to_amounts(totals)
        if not (np.abs(amounts) < LARGEST_AMOUNT).all():
            raise InputError("The model does not give each row a finite amount.")
        return amounts


@dataclass(frozen=True, eq=False)
class Clues:
    """What helps to match a model besides the features.

    `gaps` has what each column's gaps were before infinities became gaps too, and is None where that is not known.
    `y` has the rows' classes, with -1 for those that must not be looked at.
    """

    gaps: Mapping[str, tuple[float, ...]] | None = None
    y: np.ndarray | None = None


def task_of(classes: Classes) -> Task:
    return REGRESSION if classes is None else CLASSIFICATION


def fit_to_table(source: ModelSource, features: Features, classes: Classes, clues: Clues) -> MatchedModel:
    orders = class_orders(source.labels, source.classes, classes)
    inputs, notes, coded = model_inputs(source, features, clues)
    forest = source.build(inputs)
    order = orders[0] if len(orders) == 1 else likeliest(orders, forest.predict(features), clues.y)
    return MatchedModel(reordered(forest, order), source, inputs, order, notes, coded)


def model_inputs(
    source: ModelSource, features: Features, clues: Clues
) -> tuple[list[Input], tuple[str, ...], frozenset[str]]:
    """How the table reaches each of the model's inputs, with a `MatchedModel`'s notes and coded columns."""
    matched = match_names(source, features)
    categories = source.categories([match if isinstance(match, Column) else None for match in matched], features)
    inputs = [
        _input(match, categories.get(position), features) if isinstance(match, Column) else match
        for position, match in enumerate(matched)
    ]
    coded = frozenset(match.name for at, match in enumerate(matched) if at in categories and isinstance(match, Column))
    for position, each in enumerate(inputs):
        if source.gaps_as and isinstance(each, Number) and each.column in features.with_gaps:
            gaps = source.gaps_as(position) if clues.gaps is None else clues.gaps.get(each.column, ())
            if np.isinf(gaps).any():
                inputs[position] = Unbounded(each.column, gaps)
    if (number := source.missing_number(inputs, features)) is None:
        return inputs, (), coded
    cause = f"The model takes {as_text(number)} for a missing value"
    if number == 0:
        cause += ", as XGBoost does when it is trained on a sparse matrix"
    trouble = (
        f"{cause}, and parts it from the numbers around it, which one condition cannot express. "
        "Train it on a DataFrame or a dense array, with NaN for missing values."
    )
    return [with_missing(each, number, features, trouble) for each in inputs], (f"{cause}. It is explained so.",), coded


def values_in(features: Features, name: str) -> Sequence[str]:
    """A column's distinct values as text, whether it holds categories or numbers."""
    column, cells = features.column(name)
    if column.values is not None:
        return column.values
    return [as_text(number) for number in np.unique(cells[~np.isnan(cells)]).tolist()]


def holds_text(column: Column) -> bool:
    """Whether the column could not have reached a model as numbers."""
    return any(math.isnan(as_number(value)) for value in column.values or ())


def other_categories(name: str) -> InputError:
    return InputError(
        f'None of the model\'s categories of "{name}" occurs in the table. Use the values that it was trained on.'
    )


def class_orders(labels: Sequence[Label], count: int, classes: Classes) -> list[list[int]]:
    """For each of the table's classes, its position among a model's `count`. The likeliest such order is first."""
    if classes is None:
        return [[0]]
    if count != len(classes):
        raise InputError(
            f"The model has {count} classes, but the target has {len(classes)}. "
            "Choose the target that it was trained on."
        )
    numbered, texts = list(range(count)), [as_text(label) for label in classes]
    known = list(labels) or numbered
    for spelled in (known, respelled([as_text(label) for label in known], texts)):
        order = [position for label in classes if (position := find_label(label, spelled)) is not None]
        if sorted(order) == numbered:
            return [order]
    if known != numbered:
        raise InputError(
            f"The model predicts {listing(known)}, but the target holds {listing(classes)}. "
            "Choose the target that it was trained on, with the same labels."
        )
    # XGBoost needs numbers for labels, and label encoders give them out in sorted order.
    as_given, numbers = encode_labels(list(classes))[1].tolist(), [number_in(text) for text in texts]
    if np.isnan(numbers).any() or len(set(numbers)) < count:
        return [as_given]
    # A file's labels are text here, but were most likely numbers to the encoder.
    by_size, by_text = (encode_labels(keys)[1].tolist() for keys in (numbers, texts))
    return [by_size] if by_size == by_text else [by_size, by_text]


def likeliest(orders: list[list[int]], predicted: np.ndarray, y: np.ndarray | None) -> list[int]:
    """The order under which the model's own class positions, `predicted`, are most often right."""
    return orders[0] if y is None else max(orders, key=lambda order: (np.array([*order, -1])[y] == predicted).sum())


def reordered(forest: Forest, order: list[int]) -> Forest:
    if order == sorted(order):
        return forest
    value, base = forest.value[:, order], forest.base[order]
    if forest.kind == "bagging":
        return replace(forest, value=value)
    if len(order) == 2:
        return replace(forest, value=-forest.value, base=-forest.base)
    return replace(forest, value=value, base=base, tree_class=np.argsort(order)[forest.tree_class])


def match_names(source: ModelSource, features: Features) -> list[Column | Indicator]:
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
        own = [spelled.get(text, text) for text in respelled(list(suffixes.values()), list(spelled))]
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
        known = respelled(categories, values)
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
        column.name, {value: as_number(value) for value in (("False", "True") if column.boolean else column.values)}
    )


def respelled(texts: Sequence[str], values: Sequence[str]) -> list[str]:
    """Each text as the table's `values` spell it, if they do: reading a file trims text and turns 1.0 into 1."""

    def meaning(text: str) -> float | str:
        return text.strip() if math.isnan(number := as_number(text)) else number

    exact = set(values)
    unclaimed = {meaning(value): value for value in sorted(exact - set(texts))}
    return [text if text in exact else unclaimed.get(meaning(text), text) for text in texts]


def as_number(value: str) -> float:
    return _TRUTH.get(value.casefold(), number_in(value))
