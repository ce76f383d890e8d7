"""Rules that come first: reading their text, and putting them in front of a set."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from rulefront.errors import InputError
from rulefront.rules.deciding.sums import BySums
from rulefront.rules.limits import MOST_CHARACTERS
from rulefront.rules.premise_parser import PremiseParser
from rulefront.rules.ruleset import Rule, RuleSet
from rulefront.rules.tokens import tokenize

NO_FIRST_FOR_AMOUNTS = "Rules that come first are for a target of classes. Add such rules in the Workshop."


def parse_first(text: str, columns: Collection[str] | None = None) -> tuple[Rule, ...]:
    """Rules that start with IF or ELSE IF. With `columns`, they may name no others."""
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"The rules that come first are longer than the limit of {MOST_CHARACTERS:,} characters.")
    try:
        return _rules(PremiseParser(tokenize(text.removeprefix("\ufeff")), columns))
    except InputError as error:
        raise InputError(f"In the rules that come first: {error}") from None


def _rules(parser: PremiseParser) -> tuple[Rule, ...]:
    rules = []
    while parser.ahead.kind != "end":
        parser.read_definitions()
        closing = parser.accept("ELSE", "OTHERWISE")
        if closing and parser.ahead.kind != "IF":
            raise closing.error(f"leave out the closing {closing.kind}. The search learns what follows these rules.")
        parser.expect("IF", "IF")
        premises = parser.premises()
        parser.expect("AND, OR or THEN", "THEN")
        rules.append(Rule(premises, parser.label()))
    return tuple(rules)


def in_front(first: Sequence[Rule], ruleset: RuleSet) -> RuleSet | None:
    """A set that decides by `first`, and the other rows as before. None where no rule can overrule the others.

    First rules that are there already are made anew, so a set can be changed and passed again.
    """
    way = ruleset.way
    given = {rule.premises for rule in first}
    rest = [rule for rule in ruleset.rules if rule.premises not in given]
    if isinstance(way, BySums):
        return replace(ruleset, rules=(*_overruling(first, way, rest), *rest))
    if not way.alike_by_rule:
        return None
    if way.ends_in_else:
        last = rest.pop()
    else:
        assert ruleset.fallback is not None
        # A tree's leaves are disjoint, so those of the fallback's class can all be left to Else.
        last = Rule((), ruleset.fallback)
        rest = [rule for rule in rest if rule.label != last.label]
    while rest and rest[-1].label == last.label:
        rest.pop()
    kind = "patterns" if ruleset.kind == "patterns" else "list"
    return RuleSet(kind, (*first, *rest, last), classes=ruleset.classes)


def _overruling(first: Sequence[Rule], way: BySums, rest: Sequence[Rule]) -> list[Rule]:
    """Each first rule as a term with the least whole weight that outweighs all the terms after it."""
    sums, cutoffs = way.sums, np.array(way.cutoffs)
    per_point = np.array(sums.per_point or [1.0] * len(sums.scored))
    # Each total's least and greatest lead over its cut-off.
    low = np.array(rest[-1].weights) - cutoffs
    if way.points_needed is not None:
        low = (0.5 - way.points_needed) * per_point
    high = low.copy()
    for rule in rest[:-1]:
        term = rule.linear
        adds = np.outer((term.low, term.high, term.if_missing) if term else (0, 1), per_point * rule.weights)
        low, high = low + adds.min(axis=0), high + adds.max(axis=0)
    terms: list[Rule] = []
    for rule in reversed(first):
        weights = np.zeros(len(sums.scored))
        if rule.label == sums.against:
            weights[0] = -_whole_above(high[0] / per_point[0])
        else:
            own = sums.scored.index(rule.label)
            rival = max(np.delete(high, own), default=0.0)
            weights[own] = _whole_above((rival - low[own]) / per_point[own])
        low, high = low + weights.clip(max=0) * per_point, high + weights.clip(min=0) * per_point
        terms.insert(0, replace(rule, weights=tuple(weights.tolist())))
    return terms


def _whole_above(number: float) -> int:
    return max(math.floor(number + 1e-6) + 1, 1)
