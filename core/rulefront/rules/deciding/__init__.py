"""The ways in which a set's rules decide a row. `way.py` has the contract, and each way has a module."""

from dataclasses import fields

from rulefront.errors import InputError
from rulefront.rules.coding import codes_in, with_codes
from rulefront.rules.deciding.amount_sums import AmountSum
from rulefront.rules.deciding.amounts import AmountList, AmountSet, AmountTree
from rulefront.rules.deciding.first_match import DecisionList, TreeOfRules, UnorderedSet
from rulefront.rules.deciding.grades import ByGrades
from rulefront.rules.deciding.nearest import ByNearest
from rulefront.rules.deciding.patterns import PatternList
from rulefront.rules.deciding.sums import BySums
from rulefront.rules.deciding.way import Way
from rulefront.rules.statement import Statement

WAYS: dict[str, type[Way]] = {
    "tree": TreeOfRules,
    "list": DecisionList,
    "unordered": UnorderedSet,
    "additive": BySums,
    "patterns": PatternList,
    "graded": ByGrades,
    "sum": AmountSum,
}
# For a set in which a rule states a range.
WAYS_OF_AMOUNTS: dict[str, type[Way]] = {
    "tree": AmountTree,
    "list": AmountList,
    "unordered": AmountSet,
    "sum": AmountSum,
}


def way_of(stated: Statement) -> Way:
    """The statement, checked and completed by its way to decide."""
    kind, rules = stated.kind, tuple(stated.rules)
    if kind not in WAYS or not rules:
        raise InputError(f"A rule set has at least one rule, and its kind is one of {', '.join(WAYS)}.")
    # Sets that read alike get one kind, so that text and JSON give back an equal set.
    short = kind == "unordered" and len(rules) <= 2 and not stated.nearest
    if short or (len(rules) == 1 and not rules[0].premises and WAYS[kind].rules_compete):
        kind = "list"
    way_class = ByNearest if stated.nearest and kind == "unordered" else WAYS[kind]
    if stated.fallback_span or any(rule.span for rule in rules):
        if kind not in WAYS_OF_AMOUNTS:
            raise InputError("Only a tree, a list, an unordered set or a sum can give amounts.")
        way_class = WAYS_OF_AMOUNTS[kind]
    parts = {part.name: getattr(stated, part.name) for part in fields(Statement)}
    parts.update(kind=kind, rules=with_codes(rules, codes_in(rules)))
    way = way_class(**parts)
    way.check()
    return way.completed()
