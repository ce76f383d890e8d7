"""A local search that turns a tree's leaves into rules which may overlap, one rule at a time."""

from typing import NamedTuple

import numpy as np

from rulefront.kernels import kernel, popcount
from rulefront.learners.frontier.table import BitTable

# Rules are fitted around the training rows, so more new rows than training rows reach Else, which reads every rule.
# CREP is therefore counted as if this many more rows reached it for each rule.
STRAYS_PER_RULE = 0.2
# A branch must gain more than this to stay in a rule, and a change a tenth of it to be made.
_BRANCH_PRICE = 1e-8
_MOST_PASSES = 60
# A pass drops about this share of the rules that are too many, so that the others can grow into the gaps.
_DROPPED_PER_PASS = 0.25


class LooseRules(NamedTuple):
    """Changed in place. Rule r is `branches[r, :sizes[r]]`; one of size 0 has been dropped."""

    branches: np.ndarray  # (rules, most branches)
    sizes: np.ndarray  # (rules,)
    labels: np.ndarray  # (rules,)
    default: int  # the class of the examples that meet no rule


class Stakes(NamedTuple):
    """Sets of examples, each within one word, and what it costs for one of them to meet the rule being changed."""

    word: np.ndarray  # (stakes,), like the others
    bits: np.ndarray
    cost: np.ndarray
    read: np.ndarray  # the conditions that they read now, where a shorter rule would save some; else 0


@kernel
def loosen(table: BitTable, rules: LooseRules, crep_penalty: float, rule_penalty: float, most_rules: int) -> None:
    """Lower the sum of error and penalties, with at most `most_rules` rules, Else included.

    At first an example that meets rules of two classes merely counts as wrong, so that a good rule can grow into a poor
    one. Then no real row may meet two classes. That is not reached if the passes run out.
    """
    count, words = len(rules.sizes), len(table.everyone)
    covers, lengths = np.zeros((count, words), np.uint64), np.zeros(count, np.int64)
    for rule in range(count):
        lengths[rule] = _cover(table, rules.branches[rule], rules.sizes[rule], covers[rule])
    room = words * (rules.branches.shape[1] + 3)
    stakes = Stakes(np.empty(room, np.int64), np.empty(room, np.uint64), np.empty(room), np.empty(room, np.int64))
    costs, price, excess = np.full(count, -np.inf), crep_penalty / table.rows, count + 1 - most_rules
    for strict in (False, True):
        calm, bar = 0, np.inf
        for visit in range(_MOST_PASSES * count):
            rule = visit % count
            if rule == 0 and visit and excess > 0:
                bar = _largest(costs, max(int(excess * _DROPPED_PER_PASS), 1)) - _BRANCH_PRICE
            if calm >= count and excess <= 0:
                break
            calm += 1
            if rules.sizes[rule]:
                lengths[rule] = 0
                filled, uncovered, else_reads = _find_stakes(table, rules, covers, lengths, rule, price, strict, stakes)
                to_else = uncovered + STRAYS_PER_RULE * (most_rules + excess - 1)
                costs[rule], changed = _improve(table, rules, rule, stakes, filled, to_else, price)
                costs[rule] += price * STRAYS_PER_RULE * else_reads
                if _alone_for_default(rules, rule):
                    costs[rule] = -np.inf
                elif costs[rule] + rule_penalty > 0 or (excess > 0 and costs[rule] >= bar):
                    rules.sizes[rule], costs[rule], changed = 0, -np.inf, True
                    excess -= 1
                lengths[rule] = _cover(table, rules.branches[rule], rules.sizes[rule], covers[rule])
                calm *= not changed


@kernel
def _alone_for_default(rules: LooseRules, rule: int) -> bool:
    """Such a rule stays, so that the set gives a reason for Else's class and can be made characteristic."""
    alone = rules.labels[rule] == rules.default
    for other in range(len(rules.sizes)):
        alone &= other == rule or rules.sizes[other] == 0 or rules.labels[other] != rules.default
    return alone


@kernel
def _largest(values: np.ndarray, rank: int) -> float:
    """Of `values` (rules,). np.sort would take seconds to compile."""
    found = -np.inf
    for value in values:
        at_least = 0
        for other in values:
            at_least += other >= value
        if at_least >= rank:
            found = max(found, value)
    return found


@kernel
def _cover(table: BitTable, branches: np.ndarray, size: int, bits: np.ndarray) -> int:
    """Fill `bits` (words,) with the examples on the first `size` branches. Return the conditions they simplify to."""
    for word in range(len(bits)):
        bits[word] = table.everyone[word]
    length = 0
    for place in range(size):
        for word in range(len(bits)):
            bits[word] &= table.branches[branches[place], word]
        first = True
        for earlier in range(place):
            first &= table.slots[branches[earlier]] != table.slots[branches[place]]
        length += first
    return length


@kernel
def _find_stakes(
    table: BitTable,
    rules: LooseRules,
    covers: np.ndarray,
    lengths: np.ndarray,
    rule: int,
    price: float,
    strict: bool,
    stakes: Stakes,
) -> tuple[int, int, int]:
    """Fill in `stakes`. Return their number, that of the real rows left to Else, and the conditions that those read.

    `covers` (rules, words) has the examples of each rule, and `lengths` (rules,) is 0 for those to ignore.
    """
    words, label, else_reads, longest = len(table.everyone), rules.labels[rule], 0, 0
    by_class = np.zeros((table.classes, words), np.uint64)
    by_length = np.zeros((rules.branches.shape[1] + 1, words), np.uint64)
    for other in range(len(lengths)):
        length, its_label = lengths[other], rules.labels[other]
        else_reads, longest = else_reads + length, max(longest, length)
        for word in range(words if length else 0):
            by_class[its_label, word] |= covers[other, word]
            by_length[length, word] |= covers[other, word]
    # More than any rule can gain.
    forbidden = 1 + price * table.rows * (else_reads + len(by_length))
    filled, uncovered, nobody = 0, 0, np.uint64(0)
    for stratum in range(len(table.stratum_class)):
        truth, weight = table.stratum_class[stratum], table.stratum_weight[stratum]
        for word in range(table.stratum_starts[stratum], table.stratum_starts[stratum + 1]):
            rival = disputed = nobody
            for each in range(table.classes):
                if each != label:
                    disputed |= rival & by_class[each, word]
                    rival |= by_class[each, word]
            free = table.everyone[word] & ~rival & ~by_class[label, word]
            if truth == label:
                bits, cost = nobody if truth == rules.default else free, -weight
            else:
                bits, cost = by_class[truth, word] & ~disputed & ~by_class[label, word], weight
                bits |= free if truth == rules.default else nobody
            filled = _add(stakes, filled, word, bits, cost, 0)
            if table.stratum_real[stratum]:
                uncovered += popcount(free)
                filled = _add(stakes, filled, word, free, -price * else_reads, 0)
                filled = _add(stakes, filled, word, rival if strict else nobody, forbidden, 0)
                decided = by_length[1, word]
                for length in range(2, longest + 1):
                    filled = _add(stakes, filled, word, by_length[length, word] & ~decided, 0.0, length)
                    decided |= by_length[length, word]
    return filled, uncovered, else_reads


@kernel
def _add(stakes: Stakes, filled: int, word: int, bits: np.uint64, cost: float, read: int) -> int:
    """Append to the first `filled` stakes, unless `bits` is empty, and return their number."""
    stakes.word[filled], stakes.bits[filled], stakes.cost[filled], stakes.read[filled] = word, bits, cost, read
    return filled + (bits != 0)


@kernel
def _improve(
    table: BitTable, rules: LooseRules, rule: int, stakes: Stakes, filled: int, to_else: float, price: float
) -> tuple[float, bool]:
    """Drop, add or swap the branch that gains most. Return the cost against having no such rule, and if it changed."""
    tests, deepest, size = table.tests.shape[1], rules.branches.shape[1], rules.sizes[rule]
    slots, may_follow = table.slots, table.may_follow
    now, kept = rules.branches[rule].copy(), np.empty(deepest, np.int64)
    bits = np.empty(len(table.everyone), np.uint64)
    # By test, the cost of the examples that meet it too: at the same length, and at one more. The last is met by all.
    sums = np.empty((2, tests + 1))
    # By slot, the last round in which a kept branch had it.
    in_use = np.full(2 * tests, -1)
    least, changed, toward = np.inf, False, 1 if rules.labels[rule] == table.positive else -1
    for skipped in range(size, -1, -1):
        left = size - (skipped < size)
        for place in range(left):
            kept[place] = now[place + (place >= skipped)]
            in_use[slots[kept[place]]] = skipped
        length = _cover(table, kept, left, bits)
        _sum_stakes(table.tests, stakes, filled, bits, length, price, sums)
        for branch in range(-1 if left else 0, 2 * tests if left < deepest else 0):
            test, added = tests if branch < 0 else branch // 2, branch >= 0
            longer = int(added and in_use[slots[branch]] != skipped)
            cost = sums[longer, tests] - sums[longer, test] if added and branch % 2 else sums[longer, test]
            cost += price * to_else * (length + longer) + _BRANCH_PRICE * (left + added)
            if cost < least - _BRANCH_PRICE / 10:
                allowed = not added or table.lean[branch] * toward >= 0
                for place in range(left if added else 0):
                    allowed &= may_follow[kept[place] // 2, test]
                if allowed:
                    least, changed = cost, added or left < size
                    for place in range(left + added):
                        rules.branches[rule, place] = kept[place] if place < left else branch
                    rules.sizes[rule] = left + added
    return least, changed


@kernel
def _sum_stakes(
    tests: np.ndarray, stakes: Stakes, filled: int, within: np.ndarray, length: int, price: float, sums: np.ndarray
) -> None:
    """Fill `sums` (2, tests + 1) from the stakes `within` (words,) that meet each of `tests` (words, tests)."""
    sums.fill(0.0)
    same, longer, count = sums[0], sums[1], tests.shape[1]
    for index in range(filled):
        word, cost, saved = stakes.word[index], stakes.cost[index], stakes.read[index] - length
        bits = stakes.bits[index] & within[word]
        if bits and (cost or saved > 0):
            at_same, at_longer = cost - price * max(saved, 0), cost - price * max(saved - 1, 0)
            for test in range(count):
                met = popcount(bits & tests[word, test])
                same[test] += at_same * met
                longer[test] += at_longer * met
            same[count] += at_same * popcount(bits)
            longer[count] += at_longer * popcount(bits)
