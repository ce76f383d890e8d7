"""Typed rules that are worded as if each stood alone, but whose order decides."""

from dataclasses import replace

from rulefront.data.wording import counted
from rulefront.rules.bitsets import RowSets
from rulefront.rules.ruleset import RuleSet


def is_typed(ruleset: RuleSet) -> bool:
    """A method gives its rules probabilities."""
    return all(rule.probabilities is None for rule in ruleset.rules)


def in_deciding_order(ruleset: RuleSet, rows: RowSets) -> tuple[RuleSet, list[str]]:
    """The same decisions as a list, and a sentence on why, if some row meets unordered rules for two classes.

    No reader can trust a later rule alone then, so its cost must include those above it.
    """
    if ruleset.kind != "unordered" or ruleset.nearest:
        return ruleset, []
    outcomes = ruleset.outcomes(rows)[:-1]
    for later, (rule, outcome) in enumerate(zip(ruleset.rules, outcomes, strict=False)):
        for earlier in outcomes[:later] if outcome.matched != outcome.decided else ():
            both = earlier.decided & outcome.matched
            if both and ruleset.rules[earlier.number - 1].label != rule.label:
                return replace(ruleset, kind="list"), [
                    f"Rules {earlier.number} and {outcome.number} disagree on {counted(both.bit_count(), 'row')}, so "
                    "their order decides. They are measured as a decision list, in which each rule is read after "
                    "those above it."
                ]
    return ruleset, []
