"""One row through a rule set: what is read, what decides, and the smallest change that would decide otherwise."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import Any

import numpy as np
import pandas as pd

from rulefront.data.features import Column, Features
from rulefront.data.labels import Label, as_text
from rulefront.rules.bitsets import RowSets
from rulefront.rules.conditions import Condition, Missing
from rulefront.rules.ruleset import RuleSet

Value = str | float | None

_MOST_CELLS_TRIED = 2_000_000


@dataclass(frozen=True)
class Reading:
    """One rule as the row meets it: each condition, in order, with whether it holds."""

    number: int
    checks: tuple[tuple[Condition, bool], ...]
    matched: bool


@dataclass(frozen=True)
class Flip:
    """`changes` maps columns to their new values. `fewest` is whether no fewer columns could do it."""

    changes: dict[str, Value]
    label: Label
    rule: int
    fewest: bool


@dataclass(frozen=True)
class Explanation:
    """`rule` 0 is a tree's fallback. `flip` is None if no change was found."""

    values: dict[str, Value]
    readings: tuple[Reading, ...]
    rule: int
    label: Label
    flip: Flip | None


def explain(rules: RuleSet, row: Mapping[str, Any] | pd.Series, X: Any) -> Explanation:
    """Follow one row through the rules.

    The smallest change alters the fewest columns, and among those moves numbers least, as shares of the rows
    passed. It uses only values that occur in `X`, the training rows or others like them.
    """
    known = Features.of(X, rules.columns)
    given = Features.of(pd.DataFrame([dict(row)], dtype=object), rules.columns)
    values = {name: _value(*given.column(name), known.column(name)[0]) for name in rules.columns}
    start = RowSets(
        _features(
            known, [[value] for value in values.values()], list(values), np.zeros((len(values), 1), dtype=np.intp)
        )
    )
    number = int(rules.deciding_rules(start)[0])
    readings = tuple(
        Reading(n, tuple((c, bool(start.meeting(c))) for c in rules.rules[n - 1].conditions), n == number)
        for n in rules.rules_read(number)
    )
    label = rules.classes[rules.class_table[number]]
    return Explanation(values, readings, number, label, _FlipSearch(rules, values, known, label).smallest())


class _FlipSearch:
    """Tries changes of one column, then of two, and so on. A change is a position in each column's options."""

    def __init__(self, rules: RuleSet, values: dict[str, Value], known: Features, label: Label) -> None:
        self.rules, self.known, self.label, self.names = rules, known, label, list(values)
        choices = [_options(rules, known, name, value) for name, value in values.items()]
        self.options = [list(choice) for choice in choices]
        self.distances = [np.array(list(choice.values())) for choice in choices]

    def smallest(self) -> Flip | None:
        movable = [index for index, options in enumerate(self.options) if len(options) > 1]
        # The coefficients of this product count the changes of each size.
        counts = np.array([1.0])
        for index in movable:
            counts = np.convolve(counts, [1, len(self.options[index]) - 1])
        for size in range(1, len(movable) + 1):
            if size > 1 and counts[size] * len(self.names) > _MOST_CELLS_TRIED:
                return self._best(list(self._into_other_rules()), proven_size=size)
            if flip := self._best(list(self._changes(movable, size)), proven_size=size):
                return flip
        return None

    def _changes(self, movable: Sequence[int], size: int) -> Iterator[dict[int, int]]:
        for columns in combinations(movable, size):
            for picks in product(*(range(1, len(self.options[column])) for column in columns)):
                yield dict(zip(columns, picks, strict=True))

    def _into_other_rules(self) -> Iterator[dict[int, int]]:
        """For each rule of another class, the nearest options that meet its conditions, column by column."""
        alone = [
            _features(self.known, [options], [name], np.arange(len(options))[None])
            for name, options in zip(self.names, self.options, strict=True)
        ]
        for rule in self.rules.rules:
            if rule.label != self.label:
                distances = [distance.copy() for distance in self.distances]
                for condition in rule.conditions:
                    index = self.names.index(condition.column)
                    distances[index][~condition.holds(alone[index])] = np.inf
                yield {index: int(distance.argmin()) for index, distance in enumerate(distances)}

    def _best(self, changes: list[dict[int, int]], proven_size: int) -> Flip | None:
        picks = np.zeros((len(self.names), len(changes)), dtype=np.intp)
        for row, change in enumerate(changes):
            picks[list(change), row] = list(change.values())
        deciding = self.rules.deciding_rules(_features(self.known, self.options, self.names, picks))
        flipped = np.flatnonzero(self.rules.class_table[deciding] != self.rules.classes.index(self.label))
        if not len(flipped):
            return None
        sizes = (picks > 0).sum(axis=0)
        distance = sum(distances[row] for distances, row in zip(self.distances, picks, strict=True))
        best = flipped[np.lexsort((np.asarray(distance)[flipped], sizes[flipped]))[0]]
        changed = {
            name: options[pick]
            for name, options, pick in zip(self.names, self.options, picks[:, best], strict=True)
            if pick
        }
        number = int(deciding[best])
        return Flip(changed, self.rules.classes[self.rules.class_table[number]], number, len(changed) == proven_size)


def _value(column: Column, cells: np.ndarray, like: Column) -> Value:
    if math.isnan(cells[0]):
        return None
    value = float(cells[0]) if column.values is None else column.values[0]
    return as_text(value) if like.categorical else value


def _options(rules: RuleSet, known: Features, name: str, value: Value) -> dict[Value, float]:
    """The row's value, then the nearest known value for each other way of meeting the column's conditions."""
    column, cells = known.column(name)
    seen, counts = np.unique(cells[~np.isnan(cells)], return_counts=True)
    others: list[Value] = seen.tolist() if column.values is None else [column.values[int(code)] for code in seen]
    # Another category is a whole step away, a common one slightly less.
    distances = 1 - 0.01 * counts / max(counts.sum(), 1)
    if isinstance(value, float):
        passed = np.append(0, counts.cumsum()) / max(counts.sum(), 1)
        distances = np.abs((passed[1:] + passed[:-1]) / 2 - passed[seen.searchsorted(value)]) + 1e-9
    conditions = {c for c in rules.conditions if c.column == name}
    if any(isinstance(c, Missing) for c in conditions):
        others, distances = [*others, None], np.append(distances, 2)
    candidates, distances = [value, *others], np.append(0, distances)
    alone = _features(known, [candidates], [name], np.arange(len(candidates))[None])
    order = distances.argsort(kind="stable")
    signatures = np.packbits([condition.holds(alone) for condition in conditions], axis=0).T[order]
    firsts = order[np.sort(np.unique(signatures, axis=0, return_index=True)[1])]
    return {candidates[index]: float(distances[index]) for index in firsts}


def _features(known: Features, options: Sequence[Sequence[Value]], names: Sequence[str], picks: np.ndarray) -> Features:
    """Rows in which column i takes the value `options[i][picks[i, row]]`."""
    columns, matrix = [], np.empty(picks.shape)
    for index, (name, values) in enumerate(zip(names, options, strict=True)):
        texts = sorted({value for value in values if isinstance(value, str)})
        code = {text: position for position, text in enumerate(texts)}
        columns.append(Column(name, tuple(texts) if texts else None, known.column(name)[0].boolean))
        cells = [math.nan if value is None else code[value] if isinstance(value, str) else value for value in values]
        matrix[index] = np.array(cells)[picks[index]]
    return Features(tuple(columns), matrix)
