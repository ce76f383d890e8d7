"""Description lengths in bits, of rules and of a list's exceptions (Quinlan 1995)."""

from dataclasses import dataclass
from math import log2
from typing import NamedTuple

from rulefront.learners.weights import WEIGHT_UNIT


class Tally(NamedTuple):
    """The weight of some rows that are of the class, and of those that are not."""

    right: int
    wrong: int

    def without(self, part: "Tally") -> "Tally":
        return Tally(self.right - part.right, self.wrong - part.wrong)

    @property
    def mostly_wrong(self) -> bool:
        return self.wrong >= max(self.right, 1)


@dataclass(frozen=True)
class Lengths:
    """For one class: `total` tallies its data, and `false_positive_share` is the expected share of the errors."""

    possible_tests: int
    total: Tally
    false_positive_share: float

    def of_rule(self, tests: int) -> float:
        if not tests:
            return 0.0
        of_count = log2(tests) + (2 * log2(log2(tests)) if tests > 1 else 0)
        # Halved, because conditions are far from independent.
        return (of_count + _of_subset(self.possible_tests, tests, tests)) / 2

    def of_exceptions(self, covered: Tally) -> float:
        left = self.total.without(covered)
        inside, outside = sum(covered) / WEIGHT_UNIT, sum(left) / WEIGHT_UNIT
        false_positives, false_negatives = covered.wrong / WEIGHT_UNIT, left.right / WEIGHT_UNIT
        errors, share = false_positives + false_negatives, self.false_positive_share
        expected = (share * errors, false_negatives) if inside > outside else (false_positives, (1 - share) * errors)
        return (
            log2(inside + outside + 1)
            + _of_subset(inside, false_positives, expected[0])
            + _of_subset(outside, false_negatives, expected[1])
        )


def _of_subset(total: float, named: float, expected: float) -> float:
    """Naming `named` items out of `total`, when `expected` were expected."""
    if not total:
        return 0.0
    chance = min(expected / total, 1 - 1e-12)
    return -(named * log2(chance) if chance > 1e-6 else 0) - (total - named) * log2(1 - chance)
