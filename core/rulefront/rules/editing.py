"""Small edits to a rule set. Each returns a new one; positions count from 0."""

from collections.abc import Sequence
from dataclasses import replace

from rulefront.data.labels import Label
from rulefront.errors import InputError
from rulefront.rules.conditions import Condition, OneOf, Premise, Threshold
from rulefront.rules.ruleset import Rule, RuleSet


def as_list(ruleset: RuleSet) -> RuleSet:
    """The same decisions, as a decision list."""
    rules = list(ruleset.rules) if ruleset.fallback is None else [*ruleset.rules, Rule((), ruleset.fallback)]
    return replace(ruleset, kind="list", rules=tuple(Rule(rule.premises, rule.label) for rule in rules))


def with_label(ruleset: RuleSet, index: int, label: Label) -> RuleSet:
    return _with_rule(ruleset, index, Rule(ruleset.rules[index].premises, label))


def with_premise(ruleset: RuleSet, index: int, position: int, new: Premise) -> RuleSet:
    """In a tree, the other branches of the same split follow, so that it stays a tree."""
    old, rules = ruleset.rules[index].premises[position], list(ruleset.rules)
    above = ruleset.rules[index].premises[:position]
    for number, rule in enumerate(rules):
        if number == index:
            rules[number] = Rule((*above, new, *rule.premises[position + 1 :]), rule.label)
        elif ruleset.kind == "tree":
            rules[number] = Rule(tuple(_following(premise, old, new) for premise in rule.premises), rule.label)
    return _with_rules(ruleset, rules)


def without_premise(ruleset: RuleSet, index: int, position: int) -> RuleSet:
    premises = ruleset.rules[index].premises
    if len(premises) == 1:
        raise InputError("That is the rule's only condition. Remove the rule instead.")
    shorter = Rule((*premises[:position], *premises[position + 1 :]), ruleset.rules[index].label)
    return _with_rule(_ordered(ruleset), index, shorter)


def with_condition(ruleset: RuleSet, index: int, condition: Condition, other: Label) -> RuleSet:
    """Narrow a rule. The rows that it loses fall through; in a tree, or from Else, they get the class `other`."""
    rule, rules = ruleset.rules[index], list(ruleset.rules)
    narrowed = Rule((*rule.premises, condition), rule.label)
    if not rule.premises:
        rules.insert(index, Rule((~condition,), other))
    else:
        split_off = [Rule((*rule.premises, ~condition), other)] if ruleset.kind == "tree" else []
        rules[index : index + 1] = [narrowed, *split_off]
    return _with_rules(ruleset, rules)


def with_new_rule(ruleset: RuleSet, condition: Condition, label: Label) -> RuleSet:
    """It goes first, where it is sure to be reached."""
    ruleset = _ordered(ruleset)
    return _with_rules(ruleset, [Rule((condition,), label), *ruleset.rules])


def without_rule(ruleset: RuleSet, index: int) -> RuleSet:
    ruleset = _ordered(ruleset)
    return _with_rules(ruleset, [rule for number, rule in enumerate(ruleset.rules) if number != index])


def moved(ruleset: RuleSet, index: int, to: int) -> RuleSet:
    rules = list(ruleset.rules)
    rules.insert(to, rules.pop(index))
    return _with_rules(ruleset, rules)


def _ordered(ruleset: RuleSet) -> RuleSet:
    """For edits after which a tree's rules would overlap or leave holes."""
    return as_list(ruleset) if ruleset.kind == "tree" else ruleset


def _following(premise: Premise, old: Premise, new: Premise) -> Premise:
    if isinstance(premise, Threshold) and isinstance(old, Threshold) and isinstance(new, Threshold):
        return (
            replace(premise, value=new.value) if (premise.column, premise.value) == (old.column, old.value) else premise
        )
    if isinstance(premise, OneOf) and isinstance(old, OneOf) and isinstance(new, OneOf):
        return (
            replace(premise, values=new.values)
            if (premise.column, premise.values) == (old.column, old.values)
            else premise
        )
    return premise


def _with_rule(ruleset: RuleSet, index: int, rule: Rule) -> RuleSet:
    return _with_rules(ruleset, [*ruleset.rules[:index], rule, *ruleset.rules[index + 1 :]])


def _with_rules(ruleset: RuleSet, rules: Sequence[Rule]) -> RuleSet:
    """Probabilities are dropped: they were counted for the rules as they stood."""
    return replace(ruleset, rules=tuple(Rule(rule.premises, rule.label) for rule in rules))
