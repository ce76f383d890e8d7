"""The rows that each rule matches and decides."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rulefront.data.features import Features
from rulefront.metrics.judged import Judged
from rulefront.rules.conditions import Missing, OneOf
from rulefront.rules.deciding.records import Outcome
from rulefront.rules.ruleset import RuleSet

# By whether a rule has categorical conditions, and whether it has numeric ones.
_MIXES = {
    (True, False): "categorical",
    (False, True): "numeric",
    (True, True): "mixed",
    (False, False): "none",
}


@dataclass(frozen=True, kw_only=True)
class Tallies:
    """`class_counts` has the true classes of the rows that each rule decides, and `uncovered_counts` those of the
    rows that a tree leaves to its fallback. `decided_by` is the share of rows by the kinds of condition in their rule.

    An additive set also has `matched_counts`, the true classes of the rows that each rule matches, and a two-class
    scorecard `counts_by_points`, those of the rows with each total. `rows_nearest` are the rows that each rule
    decides without their matching it.
    """

    rows_decided: list[int]
    rows_matched: list[int]
    rows_uncovered: int
    precisions: list[float | None]
    class_counts: list[list[int]]
    uncovered_counts: list[int]
    decided_by: dict[str, float]
    matched_counts: list[list[int]] | None = None
    rows_nearest: list[int] | None = None
    counts_by_points: list[list[Any]] | None = None

    @staticmethod
    def of(judged: Judged) -> "Tallies":
        ruleset, rows, outcomes, size = judged.ruleset, judged.rows, judged.outcomes, len(judged.ruleset)
        decided, right = judged.counts.sum(axis=1), np.bincount(judged.groups.rule, judged.right, size + 1)[1:]
        return Tallies(
            rows_decided=decided[:size].tolist(),
            rows_matched=[outcome.matched.bit_count() for outcome in outcomes[:size]],
            rows_uncovered=int(decided[size:].sum()),
            precisions=[float(right[i] / decided[i]) if decided[i] else None for i in range(size)],
            class_counts=judged.counts[:size].tolist(),
            uncovered_counts=judged.counts[size:].sum(axis=0).tolist(),
            decided_by=_decided_by(ruleset, outcomes, rows.features),
            **ruleset.way.tallies(rows.rows, outcomes, rows.class_bits),
        )


def _decided_by(ruleset: RuleSet, outcomes: Sequence[Outcome], features: Features) -> dict[str, float]:
    counts = dict.fromkeys(_MIXES.values(), 0)
    for outcome in outcomes:
        rules = ruleset.rules if ruleset.way.reads_all else ruleset.rules[outcome.number - 1 : outcome.number]
        categorical = [
            features.column(c.column)[0].categorical if isinstance(c, Missing) else isinstance(c, OneOf)
            for rule in rules
            for c in rule.conditions
        ] + [False for rule in rules if rule.linear]
        counts[_MIXES[any(categorical), not all(categorical)]] += outcome.decided.bit_count()
    return {mix: count / len(features) for mix, count in counts.items()}
