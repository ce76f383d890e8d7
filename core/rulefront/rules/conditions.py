"""Conditions: one test of one column. A condition is false on a missing value unless it says otherwise."""

import math
import operator
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import ClassVar, Literal, TypeAlias

import numpy as np

from rulefront.data.features import Column, Features
from rulefront.data.labels import BOOLEANS
from rulefront.errors import InputError

Operator: TypeAlias = Literal["<=", ">", "<", ">="]

COMPARE = {"<=": operator.le, ">": operator.gt, "<": operator.lt, ">=": operator.ge}
_OPPOSITE: dict[Operator, Operator] = {"<=": ">", ">": "<=", "<": ">=", ">=": "<"}


@dataclass(frozen=True, slots=True)
class Threshold:
    """`column <= value` and its kin, compared in float64. `~` gives the exact opposite.

    `codes` are the column's special codes, which are never compared. The condition admits those that it names in
    `or_codes`, as it admits a gap if `or_missing`.
    """

    column: str
    op: Operator
    value: float
    or_missing: bool = False
    codes: frozenset[float] = field(default=frozenset(), repr=False)
    or_codes: frozenset[float] = field(default=frozenset(), repr=False)

    def __invert__(self) -> "Threshold":
        others = self.codes and self.codes - self.or_codes
        return Threshold(self.column, _OPPOSITE[self.op], self.value, not self.or_missing, self.codes, others)

    def holds(self, features: Features) -> np.ndarray:
        cells = _cells_as_numbers(features, self.column)
        met = COMPARE[self.op](cells, self.value)
        for code in self.codes.union(features.codes.get(self.column, ())):
            met[cells == code] = code in self.or_codes
        return met | np.isnan(cells) if self.or_missing else met


@dataclass(frozen=True, slots=True)
class OneOf:
    """`column = a` or `column IN {a, b}`; if negated, `!=` or `NOT IN`, which an unseen value meets.

    `codes` are the column's special codes. They are only passed on: a code is listed as any other value is.
    """

    column: str
    values: frozenset[str]
    negated: bool = False
    or_missing: bool = False
    codes: frozenset[float] = field(default=frozenset(), repr=False)

    def __invert__(self) -> "OneOf":
        return OneOf(self.column, self.values, not self.negated, not self.or_missing, self.codes)

    def holds(self, features: Features) -> np.ndarray:
        column, cells = features.column(self.column)
        if column.values is None:
            # Codes and Booleans come back as numbers when a file is read again, or a frame becomes an array.
            listed = np.isin(cells, [BOOLEANS.get(value.casefold(), number_in(value)) for value in self.values])
            return np.where(np.isnan(cells), self.or_missing, listed != self.negated)
        met = np.full(len(column.values), self.negated)
        met[[code for code in map(column.code, self.values) if code is not None]] = not self.negated
        return _look_up(met, cells, self.or_missing)


@dataclass(frozen=True, slots=True)
class Missing:
    """`column IS MISSING`; if negated, `column IS PRESENT`. A special code is present."""

    column: str
    negated: bool = False
    codes: ClassVar[frozenset[float]] = frozenset()

    def __invert__(self) -> "Missing":
        return Missing(self.column, not self.negated)

    def holds(self, features: Features) -> np.ndarray:
        return np.isnan(features.column(self.column)[1]) != self.negated


@dataclass(frozen=True, slots=True)
class AllOf:
    parts: tuple["Premise", ...]


@dataclass(frozen=True, slots=True)
class AnyOf:
    parts: tuple["Premise", ...]


Condition: TypeAlias = Threshold | OneOf | Missing
Premise: TypeAlias = Condition | AllOf | AnyOf


def conditions_in(premises: Iterable[Premise]) -> Iterator[Condition]:
    """The conditions at the leaves, in reading order."""
    for premise in premises:
        if isinstance(premise, AllOf | AnyOf):
            yield from conditions_in(premise.parts)
        else:
            yield premise


def without_needless_gaps(condition: Condition, with_gaps: frozenset[str]) -> Condition:
    """Drop "or missing" from a condition on a column that has no gaps."""
    if isinstance(condition, Missing) or not condition.or_missing or condition.column in with_gaps:
        return condition
    if isinstance(condition, Threshold):
        return Threshold(condition.column, condition.op, condition.value, False, condition.codes, condition.or_codes)
    return OneOf(condition.column, condition.values, condition.negated, False, condition.codes)


def number_in(text: str) -> float:
    """The number that a text spells, or NaN."""
    try:
        return float(text)
    except ValueError:
        return math.nan


def numbers_of(features: Features, name: str, codes: Iterable[float] = ()) -> np.ndarray:
    """A column's quantities, even if it was read as categories. Its special codes, and these, are NaN."""
    cells, barred = _cells_as_numbers(features, name), [*codes, *features.codes.get(name, ())]
    return np.where(np.isin(cells, barred), np.nan, cells) if barred else cells


def _cells_as_numbers(features: Features, name: str) -> np.ndarray:
    column, cells = features.column(name)
    return cells if column.values is None else _look_up(_as_numbers(column), cells, np.nan)


def _as_numbers(column: Column) -> np.ndarray:
    numbers = np.array([number_in(value) for value in column.values or ()])
    if column.values and np.isnan(numbers).any():
        text = column.values[int(np.isnan(numbers).argmax())]
        raise InputError(f'A rule compares "{column.name}" with a number, but it holds text such as "{text}".')
    return numbers


def _look_up(by_code: np.ndarray, cells: np.ndarray, if_missing: float) -> np.ndarray:
    return np.append(by_code, if_missing)[np.fmax(cells, -1).astype(np.intp)]
