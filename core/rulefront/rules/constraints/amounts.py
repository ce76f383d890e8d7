"""The exact check of a monotone column, for rules that give amounts."""

from dataclasses import replace

from rulefront.data.features import Features
from rulefront.rules.conditions import OneOf, Threshold, number_in
from rulefront.rules.constraints.counterexamples import Case, Counterexamples
from rulefront.rules.deciding.amounts import amount_of
from rulefront.rules.ruleset import RuleSet


def against_direction(ruleset: RuleSet, features: Features, name: str, direction: int) -> tuple[Case, ...]:
    """Two rows that differ only in this column, of which the first gets more although the second should.

    The amounts are monotone if, for each of them, getting at least that much is.
    """
    for least in sorted(map(amount_of, ruleset.classes))[1:]:
        rules = tuple(replace(rule, label=amount_of(rule.label) >= least, span=None) for rule in ruleset.rules)
        fallback = None if ruleset.fallback is None else amount_of(ruleset.fallback) >= least
        search = Counterexamples(RuleSet(ruleset.kind, rules, fallback), features)
        if cases := search.against_direction(name, direction, True):
            return tuple(case._replace(label=ruleset.predict(search.row_of(case)).item()) for case in cases)
    return ()


def term_against(ruleset: RuleSet, name: str, direction: int) -> int:
    """The number of a sum's first rule that pulls against the direction, or 0. Without one, the sum is monotone."""
    for number, rule in enumerate(ruleset.rules, start=1):
        for condition in (each for each in rule.conditions if each.column == name):
            if isinstance(condition, Threshold):
                against = amount_of(rule.label) * direction * (1 if condition.op[0] == ">" else -1) < 0
            else:
                against = isinstance(condition, OneOf) and not set(map(number_in, condition.values)) <= condition.codes
            if against:
                return number
    return 0
