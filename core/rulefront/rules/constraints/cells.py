"""Each column's values in cells that no condition of a set tells apart, and boxes of rows made of such cells."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from rulefront.data.features import Column, Features
from rulefront.rules.bitsets import to_bits
from rulefront.rules.conditions import AllOf, AnyOf, Condition, OneOf, Premise, Threshold, number_in
from rulefront.rules.ruleset import Rule, RuleSet

UNSEEN = "(a value never seen)"
# Where distances decide, the outermost cells reach this many times the column's span.
_REACHES = (1, 1e2, 1e4, 1e6)

Value: TypeAlias = float | str | None
Span: TypeAlias = tuple[float, float]
# True or False if that holds for every row of a box. Otherwise a condition that parts the box.
Status: TypeAlias = bool | Condition


class Box(NamedTuple):
    """Rows: by column, its cells as bits. `spans` narrow a single cell to a stretch, in shares of its width."""

    cells: dict[str, int]
    spans: dict[str, Span]

    def within(self, name: str, cells: int) -> "Box":
        return Box({**self.cells, name: self.cells[name] & cells}, self.spans)

    def narrowed(self, name: str, span: Span) -> "Box":
        return Box(self.cells, {**self.spans, name: span})

    def span(self, name: str) -> Span:
        return self.spans.get(name, (0.0, 1.0))

    def first_cell(self, name: str) -> int:
        cells = self.cells[name]
        return (cells & -cells).bit_length() - 1


class Axis(NamedTuple):
    """A column's cells, by their ends. The first `ordered` are its numbers, rising. Special codes and the blank follow.

    A cell has two different ends only if a decision can change inside it.
    """

    column: Column
    low: np.ndarray
    high: np.ndarray
    ordered: int

    def at(self, cells: np.ndarray) -> Features:
        return Features((self.column,), cells[None])

    def is_wide(self, cell: int) -> bool:
        return bool(self.low[cell] < self.high[cell])


class Grid:
    """Every row that a set or the rules `also` could tell apart, blanks and unseen categories included."""

    def __init__(self, ruleset: RuleSet, features: Features, also: Sequence[Rule] = ()) -> None:
        tests: dict[str, dict[Condition, None]] = defaultdict(dict)
        for rule in (*ruleset.rules, *also):
            for condition in rule.conditions:
                tests[condition.column][condition] = None
        self.axes = {
            name: _axis(features.column(name)[0], list(tests[name]), ruleset)
            for name in dict.fromkeys(name for rule in (*ruleset.rules, *also) for name in rule.columns)
        }
        self.meeting = {
            condition: to_bits(condition.holds(axis.at(axis.low)))
            for name, axis in self.axes.items()
            for condition in tests[name]
        }
        self.everything = Box({name: (1 << len(axis.low)) - 1 for name, axis in self.axes.items()}, {})
        self.continuous = [name for name, axis in self.axes.items() if (axis.low < axis.high).any()]

    def status(self, premises: Iterable[Premise], box: Box, settled_by: bool = False) -> Status:
        """Of all the premises together or, with `settled_by` True, of any."""
        found: Status = not settled_by
        for premise in premises:
            if isinstance(premise, AllOf | AnyOf):
                own = self.status(premise.parts, box, isinstance(premise, AnyOf))
            else:
                cells = box.cells[premise.column]
                inside = cells & self.meeting[premise]
                own = inside == cells or (inside != 0 and premise)
            if own is settled_by:
                return settled_by
            if isinstance(found, bool):
                found = own
        return found

    def ramp(self, name: str, figure: Callable[[Features], np.ndarray]) -> Callable[[Box], Span]:
        """For a figure of one column that is linear in each cell: its least and greatest value in a box."""
        axis = self.axes[name]
        ends = list(zip(figure(axis.at(axis.low)).tolist(), figure(axis.at(axis.high)).tolist(), strict=True))

        def bounds(box: Box) -> Span:
            cells, span = box.cells[name], box.span(name)
            values = [
                low + share * (high - low) for at, (low, high) in enumerate(ends) if cells >> at & 1 for share in span
            ]
            return min(values), max(values)

        return bounds

    def rows(self, boxes: Sequence[Box]) -> Features:
        """One row from the middle of each box's first cells."""
        matrix = np.empty((len(self.axes), len(boxes)))
        for line, (name, axis) in zip(matrix, self.axes.items(), strict=True):
            for index, box in enumerate(boxes):
                cell, share = box.first_cell(name), sum(box.span(name)) / 2
                low, high = axis.low[cell], axis.high[cell]
                line[index] = np.clip(low * (1 - share) + high * share, low, high)
        return Features(tuple(axis.column for axis in self.axes.values()), matrix)


def values_of(rows: Features, index: int) -> dict[str, Value]:
    cells = zip(rows.columns, rows.matrix[:, index].tolist(), strict=True)
    return {c.name: None if math.isnan(cell) else c.values[int(cell)] if c.values else cell for c, cell in cells}


def _axis(column: Column, conditions: Sequence[Condition], ruleset: RuleSet) -> Axis:
    named = sorted({value for condition in conditions if isinstance(condition, OneOf) for value in condition.values})
    terms = [rule.linear for rule in ruleset.rules if rule.linear and rule.linear.column == column.name]
    points = {condition.value for condition in conditions if isinstance(condition, Threshold)}
    points |= {end for term in terms for end in (term.low, term.high)}
    if column.values is not None and not points:
        others = [] if column.boolean else [value for value in (*named, UNSEEN) if value not in column.values]
        column = replace(column, values=(*column.values, *dict.fromkeys(others)))
        codes = np.arange(len(column.values or ()), dtype=float)
        # A value that the table has stands for all that meet the same conditions.
        codes = codes[np.sort(np.unique(_answers(column, codes, conditions), axis=0, return_index=True)[1])]
        return Axis(column, np.append(codes, np.nan), np.append(codes, np.nan), 0)
    column = replace(column, values=None, codes=column.codes | ruleset.codes.get(column.name, frozenset()))
    ordered = sorted(points | column.codes | set(filter(math.isfinite, map(number_in, named))) or {0.0})
    if ruleset.way.measures_distance and points:
        assert ruleset.nearest is not None
        span = dict(ruleset.nearest.ranges).get(column.name, 1)
        ordered = sorted(
            {*ordered, *(end for r in _REACHES for end in (ordered[0] - r * span, ordered[-1] + r * span))}
        )
    cells = _cells(ordered, wide=bool(points) and ruleset.way.varies_along(column.name))
    cells = cells[~np.isin(cells[:, 0], list(column.codes))]
    if (cells[:, 0] == cells[:, 1]).all():
        answers = _answers(column, cells[:, 0], conditions)
        starts = np.flatnonzero(np.append(True, (answers[1:] != answers[:-1]).any(axis=1)))
        # A threshold's own value shows best where the decision changes.
        cells = np.array([max(run.tolist(), key=lambda cell: cell[0] in points) for run in np.split(cells, starts[1:])])
    apart = [*sorted(column.codes), np.nan]
    return Axis(column, np.append(cells[:, 0], apart), np.append(cells[:, 1], apart), len(cells))


def _answers(column: Column, cells: np.ndarray, conditions: Sequence[Condition]) -> np.ndarray:
    """Shape (cells, conditions + 1)."""
    features = Features((column,), cells[None])
    return np.column_stack([np.ones(len(cells), dtype=bool), *(condition.holds(features) for condition in conditions)])


def _cells(points: Sequence[float], wide: bool) -> np.ndarray:
    """Shape (cells, 2): each point, and the numbers between and beyond. Unless `wide`, one stands for them."""
    below = min(math.ceil(points[0]) - 1.0, math.nextafter(points[0], -math.inf))
    cells = [(below, below)]
    for point, following in pairwise((*points, math.inf)):
        cells.append((point, point))
        low, high = math.nextafter(point, math.inf), math.nextafter(following, -math.inf)
        whole = max(math.floor(point) + 1.0, low)
        one = whole if whole <= high else max(point / 2 + following / 2, low)
        if low <= high:
            cells.append((low, high) if wide and following < math.inf else (one, one))
    return np.array([cell for cell in cells if math.isfinite(cell[0])])
