"""Columns and values that rules may not use: telling a condition that does, and hiding them from a learner."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rulefront.data.features import Column, Features
from rulefront.errors import InputError, unknown_name
from rulefront.rules.conditions import AllOf, AnyOf, Condition, Missing, OneOf, Premise, Threshold, number_in
from rulefront.rules.premise_parser import PremiseParser
from rulefront.rules.ruleset import Rule
from rulefront.rules.tokens import tokenize


@dataclass(frozen=True)
class Ban:
    """The values of a column that meet `condition` may not be singled out. Without one, the column is not used."""

    text: str
    column: Column
    condition: Condition | None = None

    def covers(self, used: Condition) -> bool:
        """Whether a condition names a forbidden value, or one of its two sides has only such values."""
        banned = self.condition
        if used.column != self.column.name or banned is None:
            return used.column == self.column.name
        if isinstance(banned, Missing) or isinstance(used, Missing):
            return isinstance(banned, Missing) and isinstance(used, Missing)
        if isinstance(used, OneOf):
            seen = frozenset(self.column.values or ())
            rest = seen - used.values
            return any(self._meets(used.values)) or (bool(rest) and all(self._meets(rest)))
        if isinstance(banned, OneOf):
            return False
        return _cut(used) >= _cut(banned) if banned.op[0] == ">" else _cut(used) <= _cut(banned)

    def used_by(self, rule: Rule) -> bool:
        term, banned = rule.linear, self.condition
        if term is None or term.column != self.column.name:
            return any(map(self.covers, rule.conditions))
        ends = Features((Column(term.column),), np.array([[term.low, term.high]]))
        return banned is None or (isinstance(banned, Threshold) and bool(banned.holds(ends).any()))

    def _meets(self, values: frozenset[str]) -> list[bool]:
        assert self.condition is not None
        if self.column.values is None:
            column, cells = self.column, [number_in(value) for value in values]
        else:
            column, cells = replace(self.column, values=tuple(values)), list(map(float, range(len(values))))
        return self.condition.holds(Features((column,), np.array([cells]))).tolist()


def parse_ban(text: str, features: Features) -> Ban:
    """A column's name, or one condition in rule text."""
    alike = [column for column in features.columns if column.name.casefold() == text.strip("`\"'").casefold()]
    for column in alike:
        if len(alike) == 1 or column.name == text:
            return Ban(text, column)
    if not set(text) & set("<>=≤≥≠") and not {"IS", "IN"} & set(text.upper().split()):
        raise InputError(f"In what is forbidden: {unknown_name('column', text, features.positions)}")
    try:
        parser = PremiseParser(tokenize(text), features.positions)
        condition = parser.condition()
        parser.expect("nothing more: forbid one column or condition at a time", "end")
        column = features.column(condition.column)[0]
        return Ban(text, column, _as_in_table(condition, column))
    except InputError as error:
        raise InputError(f'In the forbidden condition "{text}": {error}') from None


def banned_column(text: str, columns: Collection[str]) -> str | None:
    """The one of these that a ban is about, if it can be read."""
    if alike := [name for name in columns if name.casefold() == text.strip("`\"'").casefold()]:
        return text if text in alike else alike[0]
    try:
        return PremiseParser(tokenize(text), columns).condition().column
    except InputError:
        return None


def _as_in_table(condition: Condition, column: Column) -> Condition:
    if isinstance(condition, Threshold) and column.categorical:
        raise InputError(f'"{column.name}" holds categories, so name those that are forbidden.')
    if not isinstance(condition, OneOf):
        return condition
    if column.values is None:
        raise InputError(f'"{column.name}" holds numbers, so forbid the column, or a range with < or >.')
    spellings = {value.casefold(): value for value in column.values}
    values = {value if value in column.values else spellings.get(value.casefold(), value) for value in condition.values}
    for value in sorted(values.difference(column.values)):
        raise InputError(unknown_name(f'"{column.name}" value', value, column.values))
    return replace(condition, values=frozenset(values))


def _cut(threshold: Threshold) -> float:
    """The greatest number on the lower side."""
    return threshold.value if threshold.op in ("<=", ">") else math.nextafter(threshold.value, -math.inf)


def without_forbidden(features: Features, bans: Sequence[Ban]) -> Features:
    """The same rows and columns, in which nothing tells a forbidden value from an allowed one."""
    matrix = features.matrix.copy()
    for name in dict.fromkeys(ban.column.name for ban in bans):
        conditions = [ban.condition for ban in bans if ban.column.name == name]
        matrix[features.positions[name]] = _hidden(features, name, conditions)
    return Features(features.columns, matrix).take(np.arange(len(features)))


def _hidden(features: Features, name: str, conditions: Sequence[Condition | None]) -> np.ndarray:
    """A forbidden number becomes the nearest allowed one, and a category the commonest."""
    column, cells = features.column(name)
    hide = np.zeros(len(cells), dtype=bool)
    for condition in conditions:
        if not isinstance(condition, Missing):
            hide |= True if condition is None else condition.holds(features)
    allowed = cells[~hide & ~np.isnan(cells) & ~np.isin(cells, list(column.codes))]
    if not len(allowed):
        return np.full(len(cells), np.fmin.reduce(cells))
    if column.categorical:
        return np.where(hide, np.bincount(allowed.astype(np.intp)).argmax(), cells)
    return np.where(hide, cells.clip(allowed.min(), allowed.max()), cells)


def stand_ins(real: Features, bans: Sequence[Ban]) -> dict[str, tuple[str, frozenset[str]]]:
    """By categorical column that lost values: the value that took their rows, and all that are left."""
    found, hidden = {}, without_forbidden(real, bans)
    for before, after, was, now in zip(real.columns, hidden.columns, real.matrix, hidden.matrix, strict=True):
        if before.values and after.values and before.values != after.values:
            gone = [code for code, value in enumerate(before.values) if value not in after.values]
            found[before.name] = after.values[int(now[np.isin(was, gone)][0])], frozenset(after.values)
    return found


def reworded(premise: Premise, taken_by: dict[str, tuple[str, frozenset[str]]]) -> Premise:
    """Worded so that the forbidden categories go where they went in learning: with the value that stood in."""
    if isinstance(premise, AllOf | AnyOf):
        return replace(premise, parts=tuple(reworded(part, taken_by) for part in premise.parts))
    if not isinstance(premise, OneOf) or premise.column not in taken_by:
        return premise
    stand_in, allowed = taken_by[premise.column]
    if stand_in not in premise.values or not allowed - premise.values:
        return premise
    return replace(premise, values=allowed - premise.values, negated=not premise.negated)
