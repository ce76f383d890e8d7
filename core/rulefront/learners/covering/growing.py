"""One class's rules: grow one, keep its best prefix, set its rows aside, and begin again."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rulefront.learners.covering.heuristics import Heuristic
from rulefront.learners.yes_no import YesNo
from rulefront.rules.conditions import Condition, Threshold


class _Prefix(NamedTuple):
    conditions: tuple[Condition, ...]
    rows: int
    p: float
    n: float


class Coverer:
    """`least_rows` counts plain rows of the class that no earlier rule matches. `max_conditions` may be None."""

    def __init__(
        self, features: YesNo, label: int, heuristic: Heuristic, least_rows: int, max_conditions: int | None
    ) -> None:
        self._features = features
        self._label = label
        self._heuristic = heuristic
        self._least_rows = least_rows
        self._max_conditions = max_conditions
        self._sides = features.sides(label)
        self._plain_sides = np.sign(self._sides)
        # Of conditions that do equally well inside a rule, the most accurate alone comes first.
        self._ranked = np.argsort(-features.merits(label), kind="stable")

    def rules(self) -> Iterator[tuple[Condition, ...]]:
        selecting = Heuristic("m_estimate", False, self._heuristic.m)
        members, rows = self._features.members[self._label], self._features.everyone
        while rows & members:
            P, N = self._features.sizes(rows) @ self._sides
            prefixes = list(self._grow(rows, P, N))
            if not prefixes:
                return
            p, n = np.array([(prefix.p, prefix.n) for prefix in prefixes]).T
            best = prefixes[selecting(p, n, P, N).argmax()]
            # Without weights this is p <= n. With them, a lead of next to nothing earns no rule.
            if best.p - best.n < 0.5:
                return
            yield best.conditions
            rows ^= best.rows & members

    def _grow(self, rows: int, P: float, N: float) -> Iterator[_Prefix]:
        conditions: tuple[Condition, ...] = ()
        among, negatives = self._ranked, self._features.sizes(rows) @ self._plain_sides[:, 1]
        while negatives and len(conditions) != self._max_conditions:
            counts = self._features.count([rows], among)[0]
            own, others = (counts @ self._plain_sides).T
            # A condition that is not allowed now never will be, as the rule's rows only get fewer.
            allowed = (own >= self._least_rows) & (others < negatives)
            if not allowed.any():
                return
            among, others, (p, n) = among[allowed], others[allowed], (counts[allowed] @ self._sides).T
            scores = self._heuristic(p, n, P, N)
            best = np.where(scores == scores.max(), own[allowed], -1).argmax()
            conditions = _joined(conditions, self._features.conditions[among[best]])
            rows, negatives = rows & self._features.rows(among[best]), others[best]
            yield _Prefix(conditions, rows, p[best], n[best])


def _joined(conditions: tuple[Condition, ...], new: Condition) -> tuple[Condition, ...]:
    """A new bound on the same side of a column is tighter, and takes the old one's place."""
    for place, old in enumerate(conditions):
        if isinstance(old, Threshold) and isinstance(new, Threshold) and (old.column, old.op) == (new.column, new.op):
            return (*conditions[:place], new, *conditions[place + 1 :])
    return (*conditions, new)
