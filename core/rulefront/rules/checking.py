"""Typed rules held against a table: spellings brought in line, and likely slips pointed out."""

import math
from collections.abc import Sequence
from dataclasses import replace

from rulefront.data.features import Features
from rulefront.data.labels import BOOLEANS, Label, as_text, find_label
from rulefront.data.task import REGRESSION
from rulefront.errors import unknown_name
from rulefront.rules.bitsets import RowSets
from rulefront.rules.coding import with_codes
from rulefront.rules.conditions import AllOf, AnyOf, OneOf, Premise, number_in
from rulefront.rules.regions import EVERYTHING, RuleBox, box_of, comparable, intersection, is_empty
from rulefront.rules.ruleset import RuleSet


def respelled(ruleset: RuleSet, features: Features, classes: Sequence[Label]) -> RuleSet:
    """Values and classes as the table spells them, where they differ only in letter case or type; and its codes."""

    def premise(old: Premise) -> Premise:
        if isinstance(old, AllOf | AnyOf):
            return replace(old, parts=tuple(map(premise, old.parts)))
        if not isinstance(old, OneOf):
            return old
        known = features.column(old.column)[0].values or ()
        return replace(old, values=frozenset(_spelling(value, known) for value in old.values))

    def label(old: Label) -> Label:
        if ruleset.task == REGRESSION:
            return old
        position = find_label(_spelling(as_text(old), [as_text(known) for known in classes]), classes)
        return old if position is None else classes[position]

    rules = tuple(
        replace(rule, premises=tuple(map(premise, rule.premises)), label=label(rule.label), probabilities=None)
        for rule in ruleset.rules
    )
    sums = ruleset.sums
    if sums:
        against = None if sums.against is None else label(sums.against)
        sums = replace(sums, scored=tuple(map(label, sums.scored)), against=against)
    fallback = None if ruleset.fallback is None else label(ruleset.fallback)
    odds = tuple(replace(each, label=label(each.label)) for each in ruleset.odds)
    rules = with_codes(rules, features.codes)
    return replace(
        ruleset,
        rules=rules,
        fallback=fallback,
        classes=tuple(classes),
        sums=sums,
        odds=odds,
        fallback_probabilities=None,
        schema_source=None,
    )


def unknown_values(ruleset: RuleSet, features: Features) -> list[str]:
    """A sentence for each value in the rules that the table does not have."""
    found: dict[tuple[str, str], str] = {}
    for number, rule in enumerate(ruleset.rules, start=1):
        for condition in rule.conditions:
            column = features.column(condition.column)[0]
            for value in sorted(condition.values) if isinstance(condition, OneOf) else ():
                if column.values is None and math.isnan(number_in(value)) and value.casefold() not in BOOLEANS:
                    found.setdefault(
                        (column.name, value), f'Rule {number}: "{column.name}" holds numbers, not "{value}".'
                    )
                elif column.values is not None and column.code(value) is None:
                    problem = unknown_name(f'"{column.name}" value', value, column.values)
                    found.setdefault((column.name, value), f"Rule {number}: {problem}")
    return list(found.values())


def unknown_classes(ruleset: RuleSet, classes: Sequence[Label]) -> list[str]:
    labels = dict.fromkeys(ruleset.way.named_classes() if ruleset.task != REGRESSION else ())
    unknown = [as_text(label) for label in labels if find_label(label, classes) is None]
    return [unknown_name("class", label, map(as_text, classes)) for label in unknown]


def idle_rules(ruleset: RuleSet, rows: RowSets) -> list[str]:
    """A sentence for each rule that cannot fire or never does, and for what else its way warns of."""
    boxes = [box_of(rule.premises) for rule in ruleset.rules]
    way, outcomes = ruleset.way, ruleset.outcomes(rows)[: len(ruleset)]
    found = []
    for index, (outcome, box) in enumerate(zip(outcomes, boxes, strict=True)):
        if (outcome.decided if way.rules_compete else outcome.matched) or not ruleset.rules[index].premises:
            continue
        clash = next((column for column, region in (box or {}).items() if is_empty(region)), None)
        shadow = next(
            (n for n, other in enumerate(boxes[:index], start=1) if box and other and _inside(box, other)), None
        )
        if clash is not None:
            found.append(f'Rule {outcome.number} can never fire: its conditions on "{clash}" contradict each other.')
        elif way.words.idle:
            found.append(f"Rule {outcome.number} {way.words.idle}.")
        elif shadow is not None:
            found.append(f"Rule {outcome.number} can never fire: rule {shadow} comes first and takes all its rows.")
        else:
            cause = "earlier rules take all that match it" if outcome.matched else "none matches it"
            found.append(f"Rule {outcome.number} decides no row: {cause}.")
    return found + way.cautions(outcomes)


def _inside(box: RuleBox, other: RuleBox) -> bool:
    pairs = ((box.get(column, EVERYTHING), region) for column, region in other.items())
    return all(comparable(own, region) and intersection(own, region) == own for own, region in pairs)


def _spelling(text: str, known: Sequence[str]) -> str:
    alike = [value for value in known if value.casefold() == text.casefold()]
    return alike[0] if len(alike) == 1 else text
