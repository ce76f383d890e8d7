"""Rules as paths through coverage space (Fürnkranz and Flach 2005)."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate
from operator import and_, or_
from typing import Any

from rulefront.analysis.scope import require
from rulefront.data.labels import Label
from rulefront.metrics.costs import position_of
from rulefront.metrics.evaluation import suited_to
from rulefront.metrics.rows import LabelledRows, labelled_rows
from rulefront.rules.bitsets import to_bits
from rulefront.rules.conditions import AnyOf, Premise
from rulefront.rules.ruleset import RuleSet
from rulefront.rules.text_writer import premises_text


@dataclass(frozen=True)
class CoveragePoint:
    """After adding `added`, `positives` rows of the class match, and `negatives` others."""

    added: str
    negatives: int
    positives: int


@dataclass(frozen=True)
class CoveragePaths:
    """`rules` has, by number, the path of each rule for the class, and `union` that of those rules together.

    `decided` counts the rows to which the whole set gives the class. An additive set has no union.
    """

    everyone: CoveragePoint
    rules: dict[int, list[CoveragePoint]]
    union: list[CoveragePoint]
    decided: CoveragePoint


def coverage_paths(rules: RuleSet, X: Any, y: Any, positive: Label) -> CoveragePaths:
    """Each rule for the class `positive`, a condition at a time.

    >>> import pandas as pd
    >>> rules = RuleSet.from_text("IF age > 40 THEN good ELSE bad")
    >>> coverage_paths(rules, pd.DataFrame({"age": [30, 50, 60]}), ["bad", "bad", "good"], "good").rules[1][-1]
    CoveragePoint(added='age > 40', negatives=1, positives=1)
    """
    rules = suited_to(rules, y)
    rows = labelled_rows([rules], X, y)
    require("coverage", rules.task)
    return coverage_on(rules, rows, position_of(positive, rows.classes))


def coverage_on(ruleset: RuleSet, rows: LabelledRows, positive: int) -> CoveragePaths:
    require("coverage", ruleset.task)

    def step(added: str, matched: int) -> CoveragePoint:
        inside = (matched & rows.class_bits[positive]).bit_count()
        return CoveragePoint(added, matched.bit_count() - inside, inside)

    def path(parts: Iterable[tuple[str, int]], widening: bool) -> list[CoveragePoint]:
        start = ("no rows", 0) if widening else ("all rows", rows.rows.everyone)
        names, bits = zip(start, *parts, strict=True)
        return list(map(step, names, accumulate(bits, or_ if widening else and_)))

    def rule_path(premises: tuple[Premise, ...]) -> list[CoveragePoint]:
        either = premises[0].parts if len(premises) == 1 and isinstance(premises[0], AnyOf) else ()
        return path(((premises_text((part,)), rows.rows.meeting(part)) for part in either or premises), bool(either))

    classes = rows.positions_of(ruleset)[ruleset.class_table]
    own = {n: rule.premises for n, rule in enumerate(ruleset.rules, 1) if rule.premises and classes[n] == positive}
    joined = [(f"rule {number}", rows.rows.meeting_all(premises)) for number, premises in own.items()]
    return CoveragePaths(
        step("all rows", rows.rows.everyone),
        {number: rule_path(premises) for number, premises in own.items()},
        path(joined, widening=True) if joined and ruleset.way.rules_compete else [],
        step("the whole set", to_bits(rows.decide(ruleset)[1] == positive)),
    )
