"""Which rules of a set match the same rows, and which of them decides those rows."""

from dataclasses import dataclass
from itertools import combinations

from rulefront.metrics.rows import LabelledRows
from rulefront.rules.bitsets import to_mask
from rulefront.rules.ruleset import RuleSet

MOST_RULES_COMPARED = 40


@dataclass(frozen=True)
class SharedRows:
    """The rows that match both rules. `deciders` counts them by the number of the rule that decides, most first.

    Rows that have amounts have a `true_mean`.
    """

    first: int
    second: int
    rows: int
    deciders: dict[int, int]
    true_classes: list[int]
    true_mean: float | None = None


@dataclass(frozen=True)
class Overlap:
    """`matched` has the rows of each compared rule, by number. `several` is how many rows match two rules or more."""

    matched: dict[int, int]
    pairs: list[SharedRows]
    several: int
    rows: int


def overlap(ruleset: RuleSet, rows: LabelledRows) -> Overlap:
    """Pairs come with the most shared rows first. Of a large set, the rules that match the most rows are compared."""
    outcomes = [o for o, rule in zip(ruleset.outcomes(rows.rows), ruleset.rules, strict=False) if rule.premises]
    once = several = 0
    for outcome in outcomes:
        several |= once & outcome.matched
        once |= outcome.matched
    widest = sorted(outcomes, key=lambda outcome: -outcome.matched.bit_count())[:MOST_RULES_COMPARED]
    widest.sort(key=lambda outcome: outcome.number)
    pairs, rivals = [], outcomes if ruleset.way.rules_compete else []
    for first, second in combinations(widest, 2):
        if both := first.matched & second.matched:
            taken = {o.number: n for o in rivals if (n := (o.decided & both).bit_count())}
            deciders = dict(sorted(taken.items(), key=lambda entry: -entry[1]))
            mean = None if rows.amounts is None else float(rows.amounts[to_mask(both, len(rows))].mean())
            pairs.append(SharedRows(first.number, second.number, both.bit_count(), deciders, rows.count(both), mean))
    matched = {outcome.number: outcome.matched.bit_count() for outcome in widest}
    return Overlap(matched, sorted(pairs, key=lambda pair: -pair.rows), several.bit_count(), len(rows))
