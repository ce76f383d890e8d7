"""Small edits to a rule set. Each returns a new one; positions count from 0."""

from collections.abc import Sequence
from dataclasses import replace

from rulefront.data.labels import Label
from rulefront.errors import InputError
from rulefront.rules.branches import branches_of
from rulefront.rules.conditions import Condition, OneOf, Premise, Threshold
from rulefront.rules.regions import box_of, conditions_of
from rulefront.rules.ruleset import Rule, RuleSet


def as_list(ruleset: RuleSet) -> RuleSet:
    """The same decisions, as a decision list."""
    last = [] if ruleset.fallback is None else [Rule((), ruleset.fallback, span=ruleset.fallback_span)]
    rules = [*ruleset.rules, *last]
    return replace(ruleset, kind="list", rules=tuple(replace(rule, probabilities=None) for rule in rules))


def with_label(ruleset: RuleSet, index: int, label: Label) -> RuleSet:
    return _with_rule(ruleset, index, replace(ruleset.rules[index], label=label))


def with_weight(ruleset: RuleSet, index: int, position: int, weight: float) -> RuleSet:
    """Change what a term of an additive set adds to the total at `position` among the scored classes."""
    rule = ruleset.rules[index]
    weights = (*rule.weights[:position], float(weight), *rule.weights[position + 1 :])
    return _with_rule(ruleset, index, replace(rule, weights=weights))


def with_points_needed(ruleset: RuleSet, points: int) -> RuleSet:
    """Move a two-class scorecard's threshold. Its odds stay as they are."""
    if not (ruleset.sums and ruleset.sums.is_single_card):
        raise InputError("Only a scorecard of two classes has a number of points needed.")
    return replace(ruleset, sums=replace(ruleset.sums, needed=int(points)))


def with_premise(ruleset: RuleSet, index: int, position: int, new: Premise) -> RuleSet:
    """In a tree, the other side of the same split follows. Where there is none, the tree becomes a list."""
    rule = ruleset.rules[index]
    old = rule.premises[position]
    edited = replace(rule, premises=(*rule.premises[:position], new, *rule.premises[position + 1 :]))
    if ruleset.kind != "tree":
        return _with_rule(ruleset, index, edited)
    if isinstance(old, Threshold | OneOf) and isinstance(new, Threshold | OneOf):
        rules, other_side_found = list(ruleset.rules), False
        for number in _rules_of_split(ruleset, index, old):
            premises = list(rules[number].premises)
            for place, premise in enumerate(premises):
                if premise == old:
                    premises[place] = new
                elif premise in (~old, replace(~old, or_missing=old.or_missing)):
                    other_side_found = True
                    gaps_stay = new.or_missing == old.or_missing and premise != ~old
                    premises[place] = replace(~new, or_missing=old.or_missing) if gaps_stay else ~new
            rules[number] = replace(rules[number], premises=tuple(premises))
        if other_side_found and branches_of(tree := _with_rules(ruleset, rules)):
            return tree
    # It goes first, so that the edit holds where the rules now overlap.
    return moved(_with_rule(as_list(ruleset), index, edited), index, 0)


def without_premise(ruleset: RuleSet, index: int, position: int) -> RuleSet:
    rule = ruleset.rules[index]
    if len(rule.premises) == 1:
        raise InputError("That is the rule's only condition. Remove the rule instead.")
    premises = (*rule.premises[:position], *rule.premises[position + 1 :])
    supporting = rule.supporting - (position >= len(rule.own_premises))
    # With nothing left to support, the supporting conditions are the rule.
    shorter = replace(rule, premises=premises, supporting=supporting * (supporting < len(premises)))
    return _with_rule(_ordered(ruleset), index, shorter)


def with_condition(ruleset: RuleSet, index: int, condition: Condition, other: Label) -> RuleSet:
    """Narrow a rule. The rows that it loses fall through; in a tree, or from Else, they are given `other`."""
    rule, rules = ruleset.rules[index], list(ruleset.rules)
    narrowed = replace(rule, premises=(*rule.own_premises, condition, *rule.supporting_premises))
    if not rule.premises:
        rules.insert(index, Rule((~condition,), other))
    else:
        split_off = [Rule((*rule.premises, ~condition), other)] if ruleset.kind == "tree" else []
        rules[index : index + 1] = [narrowed, *split_off]
    return _with_rules(ruleset, rules)


def with_new_rule(ruleset: RuleSet, condition: Condition, label: Label) -> RuleSet:
    """It goes first, where it is sure to be reached."""
    ruleset = _ordered(ruleset)
    return _with_rules(ruleset, [ruleset.way.new_rule(condition, label), *ruleset.rules])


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


def _rules_of_split(ruleset: RuleSet, index: int, condition: Condition) -> Sequence[int]:
    """The rules below the point at which rule `index` meets this condition."""
    wanted, branch = conditions_of(box_of([condition]) or {}), branches_of(ruleset)
    while branch is not None and branch.children:
        child = next(child for child in branch.children if index in child.rules)
        if set(wanted) & set(child.conditions):
            return branch.rules
        branch = child
    return ()


def _with_rule(ruleset: RuleSet, index: int, rule: Rule) -> RuleSet:
    return _with_rules(ruleset, [*ruleset.rules[:index], rule, *ruleset.rules[index + 1 :]])


def _with_rules(ruleset: RuleSet, rules: Sequence[Rule]) -> RuleSet:
    """Probabilities are dropped: they were counted for the rules as they stood."""
    kept = (replace(r, probabilities=None, gaps=tuple(gap for gap in r.gaps if gap[0] in r.columns)) for r in rules)
    nearest = ruleset.nearest if len(rules) > 1 else None
    return replace(ruleset, rules=tuple(kept), nearest=nearest, fallback_probabilities=None)
