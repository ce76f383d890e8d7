"""A table recast for methods that take each column as it comes, and the way back from their conditions.

Rare values are joined, a column whose gaps tell something gets a companion that says where they are, and numbers too
close for C4.5 to part are magnified. The methods themselves then stay as published.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rulefront.data.features import Column, Features
from rulefront.ensembles.rare_values import ValueGroups, value_groups
from rulefront.learners.gaps import telling_gaps
from rulefront.learners.training import Training
from rulefront.rules.conditions import Condition, Missing, OneOf, Threshold
from rulefront.rules.regions import box_of

_MISSING, _PRESENT = "missing", "present"
# Well above the steps that C4.5 takes for none.
_LEAST_STEP = 1e-4
# Numbers that differ by less than this share of their size differ only by rounding.
_ROUNDING = 1e-14


@dataclass(frozen=True)
class _Joined:
    """Each group of values goes by the name of its first. `pool` names the one that also takes unseen values."""

    members: Mapping[str, frozenset[str]]
    pool: str | None

    def encode(self, column: Column, cells: np.ndarray) -> tuple[Column, np.ndarray]:
        code = {value: code for code, members in enumerate(self.members.values()) for value in members}
        unseen = math.nan if self.pool is None else code[self.pool]
        codes = np.array([*(code.get(value, unseen) for value in column.values or ()), math.nan])
        return Column(column.name, tuple(self.members)), codes[np.fmax(cells, -1).astype(np.intp)]

    def restore(self, condition: OneOf) -> Condition:
        turned = self.pool in condition.values
        names = self.members.keys() - condition.values if turned else condition.values
        if not names:
            # All values are pooled, so that only a gap sets a row apart.
            return Missing(condition.column, negated=not condition.negated)
        values = frozenset().union(*(self.members[name] for name in names))
        return replace(condition, values=values, negated=condition.negated != turned)


class Recoding:
    """With `in_bands`, common values that lean alike are joined too."""

    def __init__(self, training: Training, gaps: bool, magnify: bool, in_bands: bool) -> None:
        features = training.features
        self._joined: dict[str, _Joined] = {}
        self._exponents: dict[str, int] = {}
        self._companions: dict[str, str] = {}
        if not training.as_published:
            for name, groups in groups_of(training).items():
                if joined := _joined(features.column(name)[0], groups, in_bands):
                    self._joined[name] = joined
            for column, cells in zip(features.columns, features.matrix, strict=True):
                if magnify and not column.categorical and (exponent := _exponent(cells)):
                    self._exponents[column.name] = exponent
        for name in sorted(telling_gaps(training) if gaps else (), key=features.positions.__getitem__):
            companion = f"gaps in {name}"
            while companion in features.positions or companion in self._companions:
                companion += " "
            self._companions[companion] = name
        self._is_needed = bool(self._joined or self._exponents or self._companions)

    def recast(self, training: Training) -> Training:
        return training.recast(self._encode) if self._is_needed else training

    def source_of(self, name: str) -> str:
        """The user's column behind a recast one."""
        return self._companions.get(name, name)

    def restored(self, conditions: Sequence[Condition]) -> tuple[Condition, ...]:
        """The conditions that the same rows of the user's table meet."""
        return tuple(map(self._restored, conditions)) if self._is_needed else tuple(conditions)

    def restored_rules(self, rules: Iterable[tuple[Sequence[Condition], int]]) -> list[tuple[Sequence[Condition], int]]:
        """Without the rules that ask for a value where it is missing, which a companion makes possible."""
        restored = ((self.restored(conditions), label) for conditions, label in rules)
        return [rule for rule in restored if not self._companions or box_of(rule[0]) is not None]

    def _restored(self, condition: Condition) -> Condition:
        name = condition.column
        if isinstance(condition, Threshold) and name in self._exponents:
            return replace(condition, value=math.ldexp(condition.value, -self._exponents[name]))
        if isinstance(condition, OneOf) and name in self._companions:
            return Missing(self._companions[name], negated=(_PRESENT in condition.values) != condition.negated)
        if isinstance(condition, OneOf) and name in self._joined:
            return self._joined[name].restore(condition)
        return condition

    def _encode(self, features: Features) -> Features:
        columns, lines = list(features.columns), list(features.matrix)
        for name, joined in self._joined.items():
            place = features.positions[name]
            columns[place], lines[place] = joined.encode(columns[place], lines[place])
        for name, exponent in self._exponents.items():
            lines[features.positions[name]] = np.ldexp(features.column(name)[1], exponent)
        for companion, name in self._companions.items():
            columns.append(Column(companion, (_MISSING, _PRESENT)))
            lines.append(~np.isnan(features.column(name)[1]))
        return Features(tuple(columns), np.array(lines, dtype=float))


def recoding_of(training: Training, *, gaps: bool, magnify: bool = False, in_bands: bool = False) -> Recoding:
    return training.shared(("recoding", gaps, magnify, in_bands), lambda: Recoding(training, gaps, magnify, in_bands))


def groups_of(training: Training) -> dict[str, ValueGroups]:
    return training.shared("value groups", lambda: value_groups(training.features, training.y))


def _joined(column: Column, groups: ValueGroups, in_bands: bool) -> _Joined | None:
    alone = groups.common & (groups.band < 0) if in_bands else groups.common
    if alone.all():
        return None
    by_key: dict[int | str, list[str]] = {}
    for value, is_alone, band in zip(column.values or (), alone.tolist(), groups.band.tolist(), strict=True):
        by_key.setdefault(value if is_alone else band, []).append(value)
    members = {values[0]: frozenset(values) for values in by_key.values()}
    return _Joined(members, by_key[-1][0] if -1 in by_key else None)


def _exponent(cells: np.ndarray) -> int:
    """The power of two, so that nothing is rounded, by which a column's smallest step becomes large enough."""
    ordered = np.sort(cells[~np.isnan(cells)]) / 2
    steps = np.diff(ordered)
    small = np.flatnonzero((steps > 0) & (steps < _LEAST_STEP / 2))
    steps = steps[small][steps[small] > _ROUNDING * np.abs(ordered[small])]
    if not len(steps):
        return 0
    room = 1000 - math.frexp(max(-ordered[0], ordered[-1]))[1]
    return max(min(math.ceil(math.log2(_LEAST_STEP / 2) - math.log2(steps.min())), room), 0)
