"""The smallest change to a row that a rule set would decide otherwise."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from rulefront.data.features import Column, Features
from rulefront.data.labels import Label
from rulefront.rules.coding import among
from rulefront.rules.conditions import Missing
from rulefront.rules.deciding.records import Decisions
from rulefront.rules.ruleset import RuleSet

Value = str | float | None

_MOST_CELLS_TRIED = 2_000_000
_STEPS_ALONG_A_COLUMN = 40


@dataclass(frozen=True)
class Flip:
    """`changes` maps columns to their new values. `fewest` is whether no fewer columns could do it.

    `label` is the class or the amount that the changed row gets.
    """

    changes: dict[str, Value]
    label: Label
    rule: int
    fewest: bool


class FlipSearch:
    """Tries changes of one column, then of two, and so on. A change is a position in each column's options.

    `label` is the row's class or amount, or None if it is undecided.
    """

    def __init__(self, rules: RuleSet, values: dict[str, Value], known: Features, label: Label | None) -> None:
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
                return self._best(list(self._guesses(movable)), proven_size=size)
            if flip := self._best(list(self._changes(movable, size)), proven_size=size):
                return flip
        return None

    @property
    def _given(self) -> int:
        return -1 if self.label is None else self.rules.classes.index(self.label)

    def _guesses(self, movable: Sequence[int]) -> Iterator[dict[int, int]]:
        """Where there are too many changes to try them all."""
        return self._step_by_step(movable) if self.rules.way.reads_all else self._into_other_rules()

    def _changes(self, movable: Sequence[int], size: int) -> Iterator[dict[int, int]]:
        for columns in combinations(movable, size):
            for picks in product(*(range(1, len(self.options[column])) for column in columns)):
                yield dict(zip(columns, picks, strict=True))

    def _into_other_rules(self) -> Iterator[dict[int, int]]:
        """For each rule of another outcome, the nearest options that meet its conditions, column by column."""
        alone = [
            rows_of_options(self.known, [options], [name], np.arange(len(options))[None])
            for name, options in zip(self.names, self.options, strict=True)
        ]
        for rule in self.rules.rules:
            if rule.label != self.label or not self.rules.way.rules_compete:
                distances = [distance.copy() for distance in self.distances]
                for condition in rule.conditions:
                    index = self.names.index(condition.column)
                    distances[index][~condition.holds(alone[index])] = np.inf
                yield {index: int(distance.argmin()) for index, distance in enumerate(distances)}

    def _step_by_step(self, movable: Sequence[int]) -> Iterator[dict[int, int]]:
        """Keeps adding the one change that most weakens the class given, until some further change flips it."""
        made = dict[int, int]()
        for _ in movable:
            steps = [made | step for step in self._changes([index for index in movable if index not in made], 1)]
            decisions = self._decide(steps)[1]
            if self._flipped(decisions).any():
                yield from steps
                return
            made = steps[int(self.rules.probabilities_of(decisions)[:, self._given].argmin())]

    def _flipped(self, decisions: Decisions) -> np.ndarray:
        other = decisions.label != self._given
        return other if decisions.answered is None else other & decisions.answered

    def _decide(self, changes: list[dict[int, int]]) -> tuple[np.ndarray, Decisions]:
        picks = np.zeros((len(self.names), len(changes)), dtype=np.intp)
        for row, change in enumerate(changes):
            picks[list(change), row] = list(change.values())
        return picks, self.rules.decide(rows_of_options(self.known, self.options, self.names, picks))

    def _best(self, changes: list[dict[int, int]], proven_size: int) -> Flip | None:
        if not changes:
            return None
        picks, decisions = self._decide(changes)
        flipped = np.flatnonzero(self._flipped(decisions))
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
        # Between the steps along a column, the nearest box may be another.
        fewest = len(changed) == (1 if self.rules.way.measures_distance else proven_size)
        return Flip(changed, self._outcome(decisions, best), int(decisions.rule[best]), fewest)

    def _outcome(self, decisions: Decisions, row: int) -> Label:
        return self.rules.classes[decisions.label[row]]


class AmountSearch(FlipSearch):
    """Any other amount will do."""

    def _guesses(self, movable: Sequence[int]) -> Iterator[dict[int, int]]:
        return self._into_other_rules()

    def _flipped(self, decisions: Decisions) -> np.ndarray:
        return self.rules.labels_of(decisions) != self.label

    def _outcome(self, decisions: Decisions, row: int) -> Label:
        return float(self.rules.labels_of(decisions)[row])


def _options(rules: RuleSet, known: Features, name: str, value: Value) -> dict[Value, float]:
    """The row's value, then the nearest known value for each other way of meeting the column's conditions.

    Where the number itself counts, so do the farthest value of each way and some steps along the column.
    """
    column, cells = known.column(name)
    seen, counts = np.unique(cells[~np.isnan(cells)], return_counts=True)
    others: list[Value] = seen.tolist() if column.values is None else [column.values[int(code)] for code in seen]
    # Another category is a whole step away, a common one slightly less.
    distances = 1 - 0.01 * counts / max(counts.sum(), 1)
    codes = column.codes.union(rules.codes.get(name, ()))
    is_code = np.isin(seen, list(codes))
    # A special code is further away than any number, however near its own number may be.
    distances = distances + 0.5 * is_code
    if isinstance(value, float) and value not in codes:
        passed = np.append(0, (counts * ~is_code).cumsum()) / max(counts[~is_code].sum(), 1)
        along = np.abs((passed[1:] + passed[:-1]) / 2 - passed[seen.searchsorted(value)]) + 1e-9
        distances = np.where(is_code, distances, along)
    conditions = {c for c in rules.conditions if c.column == name}
    if any(isinstance(c, Missing) for c in conditions):
        others, distances = [*others, None], np.append(distances, 2)
    candidates, distances = [value, *others], np.append(0, distances)
    if column.categorical or isinstance(value, str):
        alone = rows_of_options(known, [candidates], [name], np.arange(len(candidates))[None])
    else:
        alone = Features((Column(name),), np.array([candidates], dtype=float))
    order = distances.argsort(kind="stable")
    as_number = not column.categorical and rules.way.varies_along(name)
    # The row's own value may be missing, and then differs from every known one.
    tests = [*conditions, Missing(name), among(name, codes)] if as_number else conditions
    signatures = np.packbits([test.holds(alone) for test in tests], axis=0).T
    # Neighbours mostly meet the same conditions, so only the nearest of each stretch need be compared.
    changes = (signatures[1:] != signatures[:-1]).any(axis=1)
    stretch = np.append(0, changes.cumsum())
    nearest = np.full(stretch[-1] + 1, len(order))
    np.minimum.at(nearest, stretch[order], np.arange(len(order)))
    order = order[np.sort(nearest)]
    kept = set(order[np.unique(signatures[order], axis=0, return_index=True)[1]])
    if as_number and len(seen):
        ends = np.flatnonzero(changes[1 : len(seen)]) + 1
        kept |= {*ends, *(ends + 1), *np.linspace(1, len(seen), _STEPS_ALONG_A_COLUMN).round().astype(int)}
    options: dict[Value, float] = {}
    for index in sorted(kept, key=lambda index: (distances[index], index)):
        options.setdefault(candidates[index], float(distances[index]))
    return options


def rows_of_options(
    known: Features, options: Sequence[Sequence[Value]], names: Sequence[str], picks: np.ndarray
) -> Features:
    """Rows in which column i takes the value `options[i][picks[i, row]]`."""
    columns, matrix = [], np.empty(picks.shape)
    for index, (name, values) in enumerate(zip(names, options, strict=True)):
        texts = sorted({value for value in values if isinstance(value, str)})
        code = {text: position for position, text in enumerate(texts)}
        columns.append(Column(name, tuple(texts) if texts else None, known.column(name)[0].boolean))
        cells = [math.nan if value is None else code[value] if isinstance(value, str) else value for value in values]
        matrix[index] = np.array(cells)[picks[index]]
    return Features(tuple(columns), matrix)
