"""Special codes in rules. Each condition carries its column's, so it decides alike wherever it is taken."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from rulefront.data.labels import as_text
from rulefront.rules.conditions import COMPARE, AllOf, AnyOf, Condition, Missing, OneOf, Premise, Threshold, number_in
from rulefront.rules.rule import Rule


def codes_in(rules: Iterable[Rule]) -> dict[str, frozenset[float]]:
    """By column, in order of mention."""
    found: dict[str, frozenset[float]] = {}
    for rule in rules:
        for part in (rule.linear,) if rule.linear else rule.conditions:
            if part.codes:
                found[part.column] = found.get(part.column, part.codes) | part.codes
    return found


def with_codes(rules: Sequence[Rule], codes: Mapping[str, Collection[float]]) -> tuple[Rule, ...]:
    """The rules with these codes in every test of their columns, besides those that it has."""

    def premise(old: Premise) -> Premise:
        if isinstance(old, AllOf | AnyOf):
            return replace(old, parts=tuple(map(premise, old.parts)))
        if isinstance(old, Missing) or old.codes.issuperset(codes.get(old.column, ())):
            return old
        new = replace(old, codes=old.codes.union(codes[old.column]))
        if isinstance(new, OneOf):
            values = (as_text(number_in(value)) if number_in(value) in new.codes else value for value in new.values)
            return replace(new, values=frozenset(values))
        return new

    def rule(old: Rule) -> Rule:
        if term := old.linear:
            return replace(old, linear=replace(term, codes=term.codes.union(codes.get(term.column, ()))))
        premises = tuple(map(premise, old.premises))
        return old if premises == old.premises else replace(old, premises=premises)

    return tuple(map(rule, rules) if codes else rules)


def among(column: str, codes: Iterable[float], or_missing: bool = False) -> Condition:
    """That the cell is one of these codes or, if so said, a gap."""
    values = frozenset(map(as_text, codes))
    return OneOf(column, values, or_missing=or_missing) if values or not or_missing else Missing(column)


def spelled_out(threshold: Threshold) -> Premise:
    """The same test for a reader that takes every cell for a number, such as a database."""
    column, passing = threshold.column, {c for c in threshold.codes if COMPARE[threshold.op](c, threshold.value)}
    test: Premise = Threshold(column, threshold.op, threshold.value, threshold.or_missing)
    if barred := passing - threshold.or_codes:
        test = AllOf((OneOf(column, frozenset(map(as_text, barred)), True, threshold.or_missing), test))
    named = threshold.or_codes - passing
    return AnyOf((test, among(column, named))) if named else test
