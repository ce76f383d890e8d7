"""What each kind of rule set demands of its rules."""

from collections.abc import Sequence

from rulefront.errors import InputError
from rulefront.rules.readings import Nearest, Sums
from rulefront.rules.rule import Rule

# Keeps totals and distances finite, whatever is typed.
_LARGEST_NUMBER = 1e100


def check_rules(kind: str, rules: Sequence[Rule], sums: Sums | None, nearest: Nearest | None) -> None:
    ends_in_else = kind not in ("tree", "graded")
    conditional = rules[:-1] if ends_in_else else rules
    if not all(rule.length for rule in conditional) or (ends_in_else and rules[-1].length):
        raise InputError("A list or an unordered set ends in Else, and all other rules need conditions.")
    if (kind == "additive") != (sums is not None):
        raise InputError("An additive set, and no other, says which classes it scores.")
    if nearest and (kind != "unordered" or len(rules) < 2 or any(r.premises != r.conditions for r in rules)):
        raise InputError("Only an unordered set without OR can leave unmatched rows to the nearest rule.")
    for rule in rules:
        if len(rule.weights) != (len(sums.scored) if sums else 0) or (rule.linear and (rule.premises or not sums)):
            raise InputError("A term of an additive set has a weight for each scored class; other rules have none.")
        if len(rule.grades) != (len(rule.conditions) if kind == "graded" else 0):
            raise InputError("In graded pattern trees every condition has its WORTH, and in other sets none has.")
        if not all(0 <= worth <= 1 for pair in rule.grades for worth in pair):
            raise InputError("A condition's worth is a number from 0 to 1.")
        if rule.supporting and not (0 < rule.supporting < len(rule.premises) and kind in ("tree", "list", "unordered")):
            raise InputError("Supporting conditions follow a rule's own, in a tree, a list or an unordered set.")
        if rule.gaps and not (nearest and nearest.by == "box" and min(gap for _, gap in rule.gaps) >= 0):
            raise InputError("The distance of a missing value is zero or more, and needs the nearest-box reading.")
        if sums and max(map(abs, (*rule.weights, *(sums.per_point or ())))) > _LARGEST_NUMBER:
            raise InputError(f"A weight may be at most {_LARGEST_NUMBER:g}.")
    if sums and sums.per_point and any(r.linear or any(weight % 1 for weight in r.weights) for r in conditional):
        raise InputError("A scorecard gives whole points to conditions. For other terms, start with SCORE.")
