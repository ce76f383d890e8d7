"""The error and CREP of a tree or a set of overlapping rules, as the search counts them."""

from collections.abc import Iterable, Sequence
from functools import lru_cache, reduce
from operator import and_
from typing import NamedTuple

import numpy as np

from rulefront.learners.frontier.loosening import STRAYS_PER_RULE
from rulefront.learners.frontier.table import BitTable
from rulefront.learners.frontier.trees import Route

RouteRule = tuple[Route, int]


class CostedSet(NamedTuple):
    """Each rule is its branches and class. An overlapping set ends in Else, and its CREP allows for strays."""

    rules: tuple[RouteRule, ...]
    error: float
    crep: float


class Measurer:
    """Sets of examples are the table's words, joined into one integer."""

    def __init__(self, table: BitTable) -> None:
        self._min_rows, self._rows, self._slots = table.min_rows, table.rows, table.slots.tolist()
        self._everyone, self._branches = _joined(table.everyone), [_joined(words) for words in table.branches]
        self._real = 0
        self._strata: list[list[tuple[int, float]]] = [[] for _ in range(table.classes)]
        starts = table.stratum_starts.tolist()
        for stratum, label in enumerate(table.stratum_class):
            members = self._everyone & ((1 << 64 * starts[stratum + 1]) - (1 << 64 * starts[stratum]))
            self._strata[label].append((members, float(table.stratum_weight[stratum])))
            self._real |= members if table.stratum_real[stratum] else 0
        self._cover = lru_cache(maxsize=4096)(self._taking)

    def tree(self, rules: Sequence[RouteRule]) -> CostedSet:
        return self._measured([(rule, self._cover(rule[0]), self._length(rule[0])) for rule in rules])

    def overlapping(self, rules: Iterable[RouteRule], default: int) -> CostedSet | None:
        """Shortest first, then purest, without the rules that decide too few rows.

        None if two disagree on a real row, or none is left for Else's class.
        """
        undecided, by_class, decisions = self._everyone, [0] * len(self._strata), []
        for path, label in sorted(rules, key=lambda rule: (self._length(rule[0]), -self._purity(*rule))):
            cover = self._cover(path)
            if (cover & undecided & self._real).bit_count() >= self._min_rows:
                if cover & self._real & ~undecided & ~by_class[label]:
                    return None
                decisions.append(((path, label), cover & undecided, self._length(path)))
                undecided &= ~cover
                by_class[label] |= cover
        if not by_class[default]:
            return None
        if (undecided & self._real).bit_count() < self._min_rows:
            # Else must decide enough rows too, so it takes over the least used rule of its class.
            used = {rule: (decided & self._real).bit_count() for rule, decided, _ in decisions}
            spare = min((rule for rule in used if rule[1] == default), key=used.__getitem__)
            return self.overlapping((rule for rule in used if rule != spare), default)
        else_reads = sum(length for *_, length in decisions)
        found = self._measured([*decisions, (((), default), undecided, else_reads)])
        return found._replace(crep=found.crep + STRAYS_PER_RULE * len(decisions) * else_reads / self._rows)

    def _measured(self, decisions: Sequence[tuple[RouteRule, int, int]]) -> CostedSet:
        right = sum(self._weight(decided, label) for (_, label), decided, _ in decisions)
        read = sum(length * (decided & self._real).bit_count() for _, decided, length in decisions)
        return CostedSet(tuple(rule for rule, *_ in decisions), 1 - right, read / self._rows)

    def _taking(self, path: Route) -> int:
        return reduce(and_, (self._branches[branch] for branch in path), self._everyone)

    def _length(self, path: Route) -> int:
        return len({self._slots[branch] for branch in path})

    def _weight(self, examples: int, label: int) -> float:
        return sum(weight * (examples & members).bit_count() for members, weight in self._strata[label])

    def _purity(self, path: Route, label: int) -> float:
        weights = [self._weight(self._cover(path), each) for each in range(len(self._strata))]
        return weights[label] / (sum(weights) or 1)


def _joined(words: np.ndarray) -> int:
    return int.from_bytes(words.tobytes(), "little")
