"""The numeric inputs that a tree library sees, and the way back from its splits to the user's columns."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from types import EllipsisType

import numpy as np

from rulefront.data.features import Column, Features
from rulefront.data.labels import as_text
from rulefront.ensembles.rare_values import FEW_VALUES, ValueGroups, value_groups
from rulefront.errors import InputError
from rulefront.rules.conditions import Condition, Missing, OneOf, Threshold

# Beyond these, the rarer values of a column get no 0/1 input of their own.
_MOST_INDICATORS = {"one_hot": 256, "whole": 16}
# A value's class rates are drawn towards the table's by this many rows, so that rare values rank centrally.
_SMOOTHING_ROWS = 10
# A column of more values is ranked only if each class has this many rows a value, or the values differ clearly.
_ROWS_TO_RANK_A_VALUE, _TIMES_CHANCE = 20, 3.5
# scikit-learn takes closer values to be equal.
_LEAST_STEP = 2e-7
_ENOUGH_STEPS = 255
_FLOAT32_MAX = float(np.finfo(np.float32).max)
# LightGBM and scikit-learn put a cut this far out to part the infinities from the numbers.
ALMOST_INFINITE = 1e300
# A numeric column with no more values than this may be tested as a set of codes.
_MOST_CODES = 32


class UnreadableError(InputError):
    """The model may well predict for the table, but its trees cannot be put as tests of the table's columns."""


@dataclass(frozen=True)
class Number:
    """A numeric column as it is."""

    column: str

    def encode(self, features: Features) -> np.ndarray:
        return features.column(self.column)[1].clip(-_FLOAT32_MAX, _FLOAT32_MAX)

    def at_most(self, cut: float, missing_too: bool) -> Condition | bool:
        if abs(cut) < ALMOST_INFINITE:
            return Threshold(self.column, "<=", cut, missing_too)
        return missing_too if missing_too == (cut > 0) else Missing(self.column, negated=cut > 0)


@dataclass(frozen=True)
class Placed(Number):
    """A numeric column as each value's place among the training values, which `cuts` part."""

    cuts: tuple[float, ...]

    def encode(self, features: Features) -> np.ndarray:
        cells = features.column(self.column)[1]
        return np.where(np.isnan(cells), np.nan, np.searchsorted(self.cuts, cells))

    def at_most(self, cut: float, missing_too: bool) -> Condition | bool:
        if 0 <= cut < len(self.cuts):
            return Threshold(self.column, "<=", self.cuts[int(cut)], missing_too)
        return super().at_most(math.copysign(math.inf, cut), missing_too)


@dataclass(frozen=True)
class Unbounded(Number):
    """A numeric column whose gaps reach the model as `gaps`: one or both infinities, and perhaps NaN."""

    gaps: tuple[float, ...]

    def encode(self, features: Features) -> np.ndarray:
        cells = features.column(self.column)[1]
        return np.where(np.isnan(cells), self.gaps[0], cells)

    def at_most(self, cut: float, missing_too: bool) -> Condition | bool:
        sides = {_goes_left(gap, cut, missing_too) for gap in self.gaps}
        if len(sides) > 1:
            raise UnreadableError(
                f'The model parts the infinite values of "{self.column}" from each other or from its gaps, and to '
                "rules they are all missing. Replace them with large numbers or with gaps, and train it again."
            )
        return super().at_most(cut, sides.pop())


@dataclass(frozen=True, eq=False)
class Mapped:
    """A numeric column whose distinct `values`, in order, reach the model as `numbers`, and its gaps as `gap`.

    `trouble` is the message for a split that no single condition can express.
    """

    column: str
    values: np.ndarray
    numbers: np.ndarray
    gap: float
    trouble: str

    def encode(self, features: Features) -> np.ndarray:
        return np.append(self.numbers, self.gap)[self.values.searchsorted(features.column(self.column)[1])]

    def at_most(self, cut: float, missing_too: bool) -> Condition | bool:
        gap_left = _goes_left(self.gap, cut, missing_too)
        if self._rising:
            count = int(self.numbers.searchsorted(cut, "right"))
            first_left, changes = count > 0, [count] if 0 < count < len(self.values) else []
        else:
            left = np.where(np.isnan(self.numbers), missing_too, self.numbers <= cut)
            first_left, changes = bool(left[0]), (np.flatnonzero(np.diff(left)) + 1).tolist()
        if not changes:
            return Number(self.column).at_most(math.inf if first_left else -math.inf, gap_left)
        if len(changes) == 1:
            below = Threshold(self.column, "<=", self._crossing(changes[0], cut), gap_left == first_left)
            return below if first_left else ~below
        if len(self.values) > _MOST_CODES:
            raise UnreadableError(self.trouble)
        codes = dict(zip(map(as_text, self.values), self.numbers.tolist(), strict=True))
        return Coded(self.column, codes, self.gap).at_most(cut, missing_too)

    @cached_property
    def _rising(self) -> bool:
        return bool((self.numbers[:-1] <= self.numbers[1:]).all()) and not math.isnan(self.numbers[0])

    def _crossing(self, above: int, cut: float) -> float:
        """Where the numbers pass the cut, between a value and the one before it. Exact for a change of scale."""
        low, high = self.values[above - 1 : above + 1].tolist()
        start, end = self.numbers[above - 1 : above + 1].tolist()
        share = (cut - start) / (end - start) if math.isfinite(end - start) else 0.5
        return min(low + share * (high - low), math.nextafter(high, -math.inf))


@dataclass(frozen=True)
class Indicator:
    """`met` where a condition holds, else `unmet`."""

    condition: Condition
    met: float = 1.0
    unmet: float = 0.0

    def encode(self, features: Features) -> np.ndarray:
        return np.where(self.condition.holds(features), self.met, self.unmet)

    def at_most(self, cut: float, missing_too: bool) -> Condition | bool:
        met, unmet = (_goes_left(number, cut, missing_too) for number in (self.met, self.unmet))
        return met if met == unmet else self.condition if met else ~self.condition


@dataclass(frozen=True)
class Ranked:
    """A categorical column as each value's place in an order, so that one split parts two sets of values.

    In the order, None stands for a missing value, and `...` for all the values that it does not name.
    """

    column: str
    order: tuple[str | EllipsisType | None, ...]

    def encode(self, features: Features) -> np.ndarray:
        column, cells = features.column(self.column)
        place = {value: rank for rank, value in enumerate(self.order)}
        others = place.get(..., len(place) // 2)
        ranks = np.array([place.get(value, others) for value in (*(column.values or ()), None)])
        return ranks[np.fmax(cells, -1).astype(np.intp)]

    def at_most(self, cut: float, missing_too: bool) -> Condition | bool:
        count = math.floor(min(max(cut + 1, 0), len(self.order)))
        if count in (0, len(self.order)):
            return count > 0
        left, right = ([v for v in side if v is not ...] for side in (self.order[:count], self.order[count:]))
        if ... not in self.order:
            return values_test(self.column, left, right)
        return _is_among(self.column, left) if ... in self.order[count:] else ~_is_among(self.column, right)


@dataclass(frozen=True, eq=False)
class Coded:
    """A column whose values reach someone else's model as these numbers. NaN makes a value count as a gap."""

    column: str
    numbers: Mapping[str, float]
    gap: float = math.nan

    def encode(self, features: Features) -> np.ndarray:
        encoded = np.where(Missing(self.column).holds(features), self.gap, np.nan)
        for value, number in self.numbers.items():
            encoded[OneOf(self.column, frozenset([value])).holds(features)] = number
        return encoded

    def at_most(self, cut: float, missing_too: bool) -> Condition | bool:
        left: list[str | None] = []
        right: list[str | None] = []
        for value, number in (*self.numbers.items(), (None, self.gap)):
            (left if _goes_left(number, cut, missing_too) else right).append(value)
        return values_test(self.column, left, right) if left and right else bool(left)


Input = Number | Mapped | Indicator | Ranked | Coded


def with_missing(source: Input, number: float, features: Features, trouble: str) -> Input:
    """The input as a model sees it that takes this number for a missing value."""

    def seen(value: float) -> float:
        return math.nan if value == number else value

    if isinstance(source, Indicator):
        return replace(source, met=seen(source.met), unmet=seen(source.unmet))
    if isinstance(source, Coded):
        return Coded(source.column, {value: seen(code) for value, code in source.numbers.items()}, seen(source.gap))
    cells = features.column(source.column)[1]
    if number not in cells:
        return source
    values = np.unique(cells[~np.isnan(cells)])
    return Mapped(source.column, values, np.where(values == number, np.nan, values), math.nan, trouble)


def opposite(test: Condition | bool) -> Condition | bool:
    return not test if isinstance(test, bool) else ~test


def codes_test(source: Input, codes: Collection[int], missing_too: bool) -> Condition | bool:
    """The condition that an input is one of a library's category codes. A value that has no code fails it."""
    if isinstance(source, Indicator):
        if (0 in codes) == (1 in codes):
            return 0 in codes
        return source.condition if 1 in codes else ~source.condition
    if isinstance(source, Number):
        values: list[str | None] = [str(code) for code in codes]
    elif isinstance(source, Ranked):
        values = [value for code, value in enumerate(source.order) if code in codes and value is not ...]
    elif isinstance(source, Mapped):
        values = [as_text(value) for value in source.values[np.isin(source.numbers, list(codes))]]
    else:
        values = [value for value, number in source.numbers.items() if number in codes]
        missing_too = missing_too if math.isnan(source.gap) else source.gap in codes
    listed, missing_too = frozenset(value for value in values if value is not None), missing_too or None in values
    if listed:
        return OneOf(source.column, listed, or_missing=missing_too)
    return missing_too and Missing(source.column)


def values_test(column: str, inside: Sequence[str | None], outside: Sequence[str | None]) -> Condition:
    """The condition that `inside` meets and `outside` fails, naming the shorter of the two. None is a gap."""
    listed, others = (frozenset(value for value in side if value is not None) for side in (inside, outside))
    if not listed or not others:
        return Missing(column, negated=bool(listed))
    if len(listed) <= len(others):
        return OneOf(column, listed, or_missing=None in inside)
    return ~OneOf(column, others, or_missing=None in outside)


def inputs_for(
    features: Features, y: np.ndarray, weights: np.ndarray, categories: str, *, as_published: bool = False
) -> list[Input]:
    """Inputs fitted on training rows. `categories` is "whole" (value sets) or "one_hot" (single values)."""
    inputs: list[Input] = []
    features = features.codes_apart
    as_published = as_published or categories == "one_hot"
    if not as_published:
        # Which end of an order of values comes first settles ties, and must not rest on the classes' names.
        y = np.argsort(-np.bincount(y), kind="stable").argsort()[y]
    groups = {} if as_published else value_groups(features, y)
    for column, cells in zip(features.columns, features.matrix, strict=True):
        if column.values is None:
            inputs.append(_numeric_input(column.name, cells, as_published))
            continue
        levels: list[str | None] = [*column.values, *([None] if column.name in features.with_gaps else [])]
        codes = np.nan_to_num(cells, nan=len(column.values)).astype(np.intp)
        commonest = np.argsort(-np.bincount(codes, minlength=len(levels)), kind="stable")
        if column.name in groups and not groups[column.name].common.all():
            inputs += _inputs_with_rare_values(column, groups[column.name], codes, commonest, y, weights)
            continue
        # Of two levels, the second's indicator would only repeat the first's.
        chosen = sorted(commonest[: _MOST_INDICATORS[categories]]) if len(levels) > 2 else [0]
        inputs += [Indicator(_is(column, levels[code])) for code in chosen]
        if categories == "whole" and len(levels) > 3 and _can_be_ranked(codes, y):
            inputs.append(Ranked(column.name, tuple(levels[code] for code in class_rate_order(codes, y, weights))))
    # The libraries need an input, even if it is the same for every row.
    return inputs or [Indicator(Missing(column.name)) for column in features.columns]


def _inputs_with_rare_values(
    column: Column, groups: ValueGroups, codes: np.ndarray, commonest: np.ndarray, y: np.ndarray, weights: np.ndarray
) -> list[Input]:
    levels: list[str | None] = [*(column.values or ()), None]
    common, pooled = np.append(groups.common, True), np.append(groups.pooled, False)
    chosen = sorted(commonest[common[commonest]][: _MOST_INDICATORS["whole"]])
    inputs: list[Input] = [Indicator(_is(column, levels[code])) for code in chosen]
    kept, joined = np.unique(np.where(pooled[codes], -1, codes), return_inverse=True)
    if len(kept) > 1 and ((groups.band[~groups.common] >= 0).any() or _can_be_ranked(joined, y)):
        order = kept[class_rate_order(joined, y, weights)].tolist()
        inputs.append(Ranked(column.name, tuple(... if code < 0 else levels[code] for code in order)))
    return inputs


def encode(inputs: Sequence[Input], features: Features, dtype: type = np.float32) -> np.ndarray:
    """An array of shape (rows, inputs), in the precision in which the library compares."""
    matrix: np.ndarray = np.empty((len(inputs), len(features)), dtype=dtype)
    for row, source in zip(matrix, inputs, strict=True):
        row[:] = source.encode(features.codes_apart)
    return matrix.T


def class_rate_order(codes: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Category codes along the first principal axis of their class rates (Coppersmith et al. 1999).

    With two classes this is the order of one class's rate, in which the best split is a prefix.
    """
    counts = np.zeros((codes.max() + 1, y.max() + 1))
    np.add.at(counts, (codes, y), weights)
    overall = counts.sum(axis=0) / counts.sum()
    sizes = counts.sum(axis=1, keepdims=True)
    offsets = (counts + _SMOOTHING_ROWS * overall) / (sizes + _SMOOTHING_ROWS) - overall
    axis = np.linalg.eigh((offsets * sizes).T @ offsets)[1][:, -1]
    axis *= np.sign(axis[np.abs(axis).round(9).argmax()])
    return np.argsort((offsets @ axis).round(12), kind="stable")


def _goes_left(number: float, cut: float, missing_too: bool) -> bool:
    return missing_too if math.isnan(number) else number <= cut


def _can_be_ranked(codes: np.ndarray, y: np.ndarray) -> bool:
    """Whether an order of the values by their class rates would be mostly real.

    Chance alone sets many small values apart, by about one unit of chi-squared for each degree of freedom.
    """
    counts = np.zeros((codes.max() + 1, y.max() + 1))
    np.add.at(counts, (codes, y), 1)
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    if len(counts) <= FEW_VALUES or counts.sum(axis=0).min() >= _ROWS_TO_RANK_A_VALUE * len(counts):
        return True
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    freedom = (counts.shape[0] - 1) * (counts.shape[1] - 1)
    # With a few rows for each value, even a perfect link reaches only a small multiple of chance.
    perfect = counts.sum() * (min(counts.shape) - 1)
    return bool(((counts - expected) ** 2 / expected).sum() > min(_TIMES_CHANCE * freedom, (freedom + perfect) / 2))


def _numeric_input(name: str, cells: np.ndarray, as_published: bool) -> Number:
    """Tree libraries work in float32, and would miss the steps in a column of timestamps or of tiny numbers."""
    values = np.unique(cells[~np.isnan(cells)])
    steps_seen = np.diff(values.clip(-_FLOAT32_MAX, _FLOAT32_MAX).astype(np.float32).astype(float)) > _LEAST_STEP
    # Among values of many magnitudes, such as p-values, all the small ones would be one lump.
    lump = np.diff(np.flatnonzero(np.r_[True, steps_seen, True])).max()
    is_lumpy = not as_published and lump > max(len(values) / _ENOUGH_STEPS, 2)
    if steps_seen.sum() >= min(len(steps_seen), _ENOUGH_STEPS) and not is_lumpy:
        return Number(name)
    middles = values[:-1] / 2 + values[1:] / 2
    return Placed(name, tuple(np.where(middles < values[1:], middles, values[:-1]).tolist()))


def _is_among(column: str, values: Sequence[str | None]) -> Condition:
    listed = frozenset(value for value in values if value is not None)
    return OneOf(column, listed, or_missing=None in values) if listed else Missing(column)


def _is(column: Column, value: str | None) -> Condition:
    return Missing(column.name) if value is None else OneOf(column.name, frozenset([value]))
