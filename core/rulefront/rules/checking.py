"""Typed rules held against a table: spellings brought in line, and likely slips pointed out."""

import math
from collections.abc import Sequence
from dataclasses import replace

from rulefront.data.features import Features
from rulefront.data.labels import Label, as_text, find_label
from rulefront.errors import unknown_name
from rulefront.rules.conditions import AllOf, AnyOf, OneOf, Premise, number_in
from rulefront.rules.ruleset import Rule, RuleSet


def respelled(ruleset: RuleSet, features: Features, classes: Sequence[Label]) -> RuleSet:
    """Values and classes as the table spells them, where they differ only in letter case or type."""

    def premise(old: Premise) -> Premise:
        if isinstance(old, AllOf | AnyOf):
            return replace(old, parts=tuple(map(premise, old.parts)))
        if not isinstance(old, OneOf):
            return old
        known = features.column(old.column)[0].values or ()
        return replace(old, values=frozenset(_spelling(value, known) for value in old.values))

    def label(old: Label) -> Label:
        position = find_label(_spelling(as_text(old), [as_text(known) for known in classes]), classes)
        return old if position is None else classes[position]

    rules = tuple(Rule(tuple(map(premise, rule.premises)), label(rule.label)) for rule in ruleset.rules)
    return RuleSet(ruleset.kind, rules, None if ruleset.fallback is None else label(ruleset.fallback), tuple(classes))


def slips(ruleset: RuleSet, features: Features, classes: Sequence[Label] | None) -> list[str]:
    """A sentence for each value and class in the rules that the table does not have."""
    found: dict[tuple[str, str], str] = {}
    for number, rule in enumerate(ruleset.rules, start=1):
        for condition in rule.conditions:
            column = features.column(condition.column)[0]
            for value in sorted(condition.values) if isinstance(condition, OneOf) else ():
                if column.values is None and math.isnan(number_in(value)):
                    found.setdefault(
                        (column.name, value), f'Rule {number}: "{column.name}" holds numbers, not "{value}".'
                    )
                elif column.values is not None and column.code(value) is None:
                    problem = unknown_name(f'"{column.name}" value', value, column.values)
                    found.setdefault((column.name, value), f"Rule {number}: {problem}")
    labels = [ruleset.classes[position] for position in ruleset.class_table]
    unknown = [as_text(label) for label in dict.fromkeys(labels) if classes and find_label(label, classes) is None]
    return [*found.values(), *(unknown_name("class", label, map(as_text, classes or ())) for label in unknown)]


def _spelling(text: str, known: Sequence[str]) -> str:
    alike = [value for value in known if value.casefold() == text.casefold()]
    return alike[0] if len(alike) == 1 else text
