"""The list of rules for one class: building it, and revisiting it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from operator import and_
from typing import NamedTuple

import numpy as np

from rulefront.learners.ripper.growing import grow
from rulefront.learners.ripper.lengths import Lengths, Tally
from rulefront.learners.ripper.table import RankTable, RankTest
from rulefront.learners.weights import WEIGHT_UNIT
from rulefront.rules.bitsets import to_bits, to_mask

# Building stops when the list is this many bits longer than the shortest so far.
_SURPLUS_BITS = 64


class RankRule(NamedTuple):
    """`covers` holds the rows of the class data that meet all the tests."""

    tests: tuple[RankTest, ...]
    covers: int


def uncovered(rows: int, rules: Iterable[RankRule]) -> int:
    for rule in rules:
        rows &= ~rule.covers
    return rows


@dataclass(frozen=True)
class ListLearner:
    """Learns the class `label` on `rows`, the class data. `turns[class]` is a class's place in the learning order."""

    table: RankTable
    label: int
    rows: int
    turns: np.ndarray
    random: np.random.Generator
    folds: int
    least_positives: int
    prune: bool
    check_error: bool

    def learn(self, passes: int) -> list[RankRule]:
        rules = self._extend([])
        for _ in range(passes if self.prune else 0):
            rules = self._thin(self._extend(self._revisit(rules)))
        return rules

    @cached_property
    def _positives(self) -> int:
        return self.table.class_bits[self.label]

    @cached_property
    def _lengths(self) -> Lengths:
        to_come = to_bits(self.turns[self.table.y] >= self.turns[self.label])
        share = self.table.weigh(self._positives) / self.table.weigh(to_come)
        return Lengths(self.table.possible_tests, self._tally(self.rows), share)

    def _extend(self, rules: list[RankRule]) -> list[RankRule]:
        """Add rules while positives are open and a new rule passes its trial."""
        lengths, rules, open_rows = self._lengths, list(rules), uncovered(self.rows, rules)
        rule_bits = sum(lengths.of_rule(len(rule.tests)) for rule in rules)
        shortest = rule_bits + lengths.of_exceptions(self._tally(self.rows ^ open_rows))
        while open_rows & self._positives:
            growing, pruning = self._split(open_rows)
            rule = self._pruned(self._grown(growing), pruning, as_variant=False)
            owned = self._tally(rule.covers & open_rows)
            open_rows &= ~rule.covers
            rule_bits += lengths.of_rule(len(rule.tests))
            length = rule_bits + lengths.of_exceptions(self._tally(self.rows ^ open_rows))
            if length > shortest + _SURPLUS_BITS or not owned.right or (self.check_error and owned.mostly_wrong):
                break
            shortest = min(shortest, length)
            rules.append(rule)
        return rules

    def _revisit(self, rules: list[RankRule]) -> list[RankRule]:
        """Let each rule compete with a revision of itself and with a replacement."""
        kept: list[RankRule] = []
        open_rows = self.rows
        for position, rule in enumerate(rules):
            if not open_rows & self._positives:
                break
            if rule.covers & open_rows:
                later = rules[position + 1 :]
                growing, pruning = self._split(open_rows)
                pruning = uncovered(pruning, later)
                revision = self._pruned(rule.tests + self._grown(growing & rule.covers), pruning, as_variant=True)
                replacement = self._pruned(self._grown(growing), pruning, as_variant=True)
                rivals = [rule, revision, replacement]
                costs = [self._cost(rival, open_rows, later) for rival in rivals]
                rule = rivals[costs.index(min(costs))]
            kept.append(rule)
            open_rows &= ~rule.covers
        return kept

    def _thin(self, rules: list[RankRule]) -> list[RankRule]:
        """Delete dispensable rules, from the last to the first."""
        covered = self._tally(self.rows ^ uncovered(self.rows, rules))
        kept = []
        for rule, owned in reversed(self._ownership(rules, self.rows)):
            if self._saving(rule, owned, covered) is None:
                kept.append(rule)
            else:
                covered = covered.without(owned)
        return kept[::-1]

    def _cost(self, rule: RankRule, open_rows: int, later: Sequence[RankRule]) -> float:
        """The length that a rule leads to, looking ahead to the later rules that it would make dispensable."""
        open_rows &= ~rule.covers
        covered = self._tally(self.rows ^ uncovered(open_rows, later))
        saved = 0.0
        for follower, owned in self._ownership(later, open_rows):
            if (saving := self._saving(follower, owned, covered)) is not None:
                covered, saved = covered.without(owned), saved + saving
        return self._lengths.of_rule(len(rule.tests)) + self._lengths.of_exceptions(covered) - saved

    def _saving(self, rule: RankRule, owned: Tally, covered: Tally) -> float | None:
        """The bits saved by striking a dispensable rule; None for any other."""
        lengths = self._lengths
        with_rule = lengths.of_exceptions(covered) + lengths.of_rule(len(rule.tests))
        saving = with_rule - lengths.of_exceptions(covered.without(owned))
        return saving if saving > -1e-6 or (self.check_error and owned.mostly_wrong) else None

    def _ownership(self, rules: Sequence[RankRule], open_rows: int) -> list[tuple[RankRule, Tally]]:
        """Each rule, with the open rows that it is the first to cover."""
        owners = []
        for rule in rules:
            owners.append((rule, self._tally(rule.covers & open_rows)))
            open_rows &= ~rule.covers
        return owners

    def _split(self, open_rows: int) -> tuple[int, int]:
        """A fresh, stratified growing set and pruning set."""
        if not self.prune:
            return open_rows, 0
        shuffled = self.random.permutation(self._indices(open_rows))
        by_class = shuffled[np.argsort(self.turns[self.table.y[shuffled]], kind="stable")]
        dealt = np.concatenate([by_class[pile :: self.folds] for pile in range(self.folds)])
        in_growing = np.zeros(len(self.table), dtype=bool)
        in_growing[dealt[: len(dealt) * (self.folds - 1) // self.folds]] = True
        growing = to_bits(in_growing)
        return growing, open_rows ^ growing

    def _grown(self, growing: int) -> tuple[RankTest, ...]:
        return grow(self.table, self._indices(growing), self.label, self.least_positives)

    def _pruned(self, tests: tuple[RankTest, ...], pruning: int, *, as_variant: bool) -> RankRule:
        """The shortest prefix of highest worth: by its precision, or for a variant by its accuracy."""
        covers = list(accumulate((to_bits(self.table.holds(test)) for test in tests), and_, initial=self.rows))
        if not pruning:
            return RankRule(tests, covers[-1])
        tallies = [self._tally(rows & pruning) for rows in covers]
        worths = [(right + WEIGHT_UNIT) / (right + wrong + 2 * WEIGHT_UNIT) for right, wrong in tallies]
        if as_variant:
            whole = tallies[0]
            worths[1:] = [(right + whole.wrong - wrong) / sum(whole) for right, wrong in tallies[1:]]
        length = worths.index(max(worths))
        return RankRule(tests[:length], covers[length])

    def _tally(self, rows: int) -> Tally:
        right = self.table.strata.weight_in(self.label, rows)
        return Tally(right, self.table.weigh(rows) - right)

    def _indices(self, rows: int) -> np.ndarray:
        return np.flatnonzero(to_mask(rows, len(self.table)))
