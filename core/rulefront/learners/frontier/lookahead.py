"""Everything two levels below a node, from the counts of examples that meet each pair of tests."""

from typing import NamedTuple

import numpy as np

from rulefront.kernels import kernel, popcount
from rulefront.learners.frontier.table import BitTable

# Errors and CREP are shares, so differences below this are rounding.
NOISE = 1e-12


class Lookahead(NamedTuple):
    """A stump is a split into two leaves. Each branch lists those that no other beats on both error and CREP."""

    promise: np.ndarray  # (tests,) impurity left one and two levels down; infinite where the test is not allowed
    error: np.ndarray  # (branches,) as a leaf
    crep: np.ndarray  # (branches,) what taking the branch adds
    flagged: np.ndarray  # (branches,) whether, as a leaf, it has the table's class `positive`
    stump_counts: np.ndarray  # (branches,)
    stumps: np.ndarray  # (stumps, 3) test, error and added CREP, branch by branch


def look_ahead(table: BitTable, path: tuple[int, ...], levels: int) -> Lookahead:
    """`levels` is the depth left below the node that `path` leads to."""
    taken = np.array(path, dtype=np.int64)
    return Lookahead(*_judge_splits(table, taken, *_count_pairs(table, taken), levels > 1))


@kernel
def _count_pairs(table: BitTable, path: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weight (classes, tests + 1, tests + 1) and the real rows that meet both of two tests. All meet the last."""
    tests = table.tests.shape[1]
    weight = np.zeros((table.classes, tests + 1, tests + 1))
    rows = np.zeros((tests + 1, tests + 1))
    counts = np.zeros((tests + 1, tests + 1), np.int64)
    met = np.empty(tests + 1, np.uint64)
    for stratum in range(len(table.stratum_class)):
        for word in range(table.stratum_starts[stratum], table.stratum_starts[stratum + 1]):
            here = table.everyone[word]
            for branch in path:
                here &= table.branches[branch, word]
            if not here:
                continue
            for test in range(tests):
                met[test] = table.tests[word, test] & here
            met[tests] = here
            for first in range(tests + 1):
                bits = met[first]
                if bits:
                    for second in range(first + 1):
                        counts[first, second] += popcount(bits & met[second])
        if counts[tests, tests]:
            label, each, real = table.stratum_class[stratum], table.stratum_weight[stratum], table.stratum_real[stratum]
            for first in range(tests + 1):
                for second in range(first + 1):
                    weight[label, first, second] += each * counts[first, second]
                    rows[first, second] += real * counts[first, second]
                    counts[first, second] = 0
    for label in range(table.classes):
        _mirror(weight[label])
    _mirror(rows)
    return weight, rows


@kernel
def _mirror(square: np.ndarray) -> None:
    """Copy the lower triangle of `square` (n, n) to the upper."""
    for first in range(len(square)):
        for second in range(first):
            square[second, first] = square[first, second]


@kernel
def _judge_splits(
    table: BitTable, path: np.ndarray, weight: np.ndarray, rows: np.ndarray, with_stumps: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The fields of `Lookahead`, from the branches of `path` and the arrays of `_count_pairs`."""
    tests = table.tests.shape[1]
    slots, min_rows = table.slots, table.min_rows
    promise, error, crep = np.zeros(tests), np.zeros(2 * tests), np.zeros(2 * tests)
    flagged, stump_counts = np.zeros(2 * tests, np.bool_), np.zeros(2 * tests, np.int64)
    stumps = np.empty((2 * tests * tests, 3))
    # By slot, the CREP that one more row adds: none where the path already has such a condition.
    price = np.full(2 * tests, 1 / table.rows)
    for branch in path:
        price[slots[branch]] = 0.0
    for test in range(tests):
        allowed = min(rows[test, test], rows[tests, tests] - rows[test, test]) >= min_rows
        for branch in path:
            allowed &= table.may_follow[branch // 2, test]
        promise[test] = 0.0 if allowed else np.inf
    split_error, split_impurity, scratch = np.empty(tests + 1), np.empty(tests + 1), np.empty((6, tests + 1))
    filled = 0
    for branch in range(2 * tests):
        test, other_side = branch // 2, branch % 2
        if promise[test] == np.inf:
            continue
        _split_again(weight, branch, split_error, split_impurity, scratch)
        reached = rows[tests, tests] - rows[test, test] if other_side else rows[test, test]
        own_price = price[slots[branch]]
        error[branch], crep[branch] = split_error[tests], reached * own_price
        flagged[branch] = table.positive >= 0 and _is_flagged(weight, branch, 2 * tests, table.positive)
        price[slots[branch]] = 0.0
        purest, start = split_impurity[tests], filled
        for second in range(tests if with_stumps else 0):
            inside = rows[tests, second] - rows[test, second] if other_side else rows[test, second]
            if min(inside, reached - inside) < min_rows or promise[second] == np.inf:
                continue
            if table.lean[2 * second] and split_error[second] < error[branch] - NOISE:
                safer = 2 * second + (table.lean[2 * second] > 0)
                if _is_flagged(weight, branch, safer, table.positive):
                    continue
            if table.may_follow[test, second]:
                purest = min(purest, split_impurity[second])
                if split_error[second] < error[branch] - NOISE:
                    added = inside * price[slots[2 * second]] + (reached - inside) * price[slots[2 * second + 1]]
                    filled = _keep_unbeaten(stumps, start, filled, second, split_error[second], added)
        price[slots[branch]] = own_price
        stump_counts[branch] = filled - start
        promise[test] += split_impurity[tests] + purest
    return promise, error, crep, flagged, stump_counts, stumps[:filled].copy()


@kernel
def _is_flagged(weight: np.ndarray, branch: int, second: int, positive: int) -> bool:
    """Whether a class outweighs each other among the examples on both branches, by `weight` of `_count_pairs`."""
    test, other, everyone = branch // 2, second // 2, weight.shape[1] - 1
    own, rival = 0.0, 0.0
    for label in range(len(weight)):
        reached, inside = weight[label, test, everyone], weight[label, test, other]
        if branch % 2:
            reached, inside = weight[label, everyone, everyone] - reached, weight[label, everyone, other] - inside
        here = reached - inside if second % 2 else inside
        own, rival = (here, rival) if label == positive else (own, max(rival, here))
    return own > rival + NOISE


@kernel
def _split_again(weight: np.ndarray, branch: int, error: np.ndarray, impurity: np.ndarray, sums: np.ndarray) -> None:
    """Fill in the error and Gini impurity (tests + 1,) of splitting a branch. `sums` (6, tests + 1) is room."""
    test, everyone = branch // 2, len(error) - 1
    sign, base = 1.0 - 2 * (branch % 2), float(branch % 2)
    sums.fill(0.0)
    for label in range(len(weight)):
        reached = base * weight[label, everyone, everyone] + sign * weight[label, test, everyone]
        for second in range(len(error) if reached > 0 else 0):
            inside = base * weight[label, everyone, second] + sign * weight[label, test, second]
            outside = reached - inside
            sums[0, second] += inside
            sums[1, second] += outside
            sums[2, second] = max(sums[2, second], inside)
            sums[3, second] = max(sums[3, second], outside)
            sums[4, second] += inside * inside
            sums[5, second] += outside * outside
    for second in range(len(error)):
        inside, outside = sums[0, second], sums[1, second]
        error[second] = inside + outside - sums[2, second] - sums[3, second]
        impurity[second] = inside + outside - sums[4, second] / (inside + NOISE) - sums[5, second] / (outside + NOISE)


@kernel
def _keep_unbeaten(stumps: np.ndarray, start: int, end: int, test: int, error: float, crep: float) -> int:
    """Offer a stump to the lines of `stumps` (stumps, 3) from `start` to `end`, and return their new end."""
    for index in range(start, end):
        if stumps[index, 1] <= error + NOISE and stumps[index, 2] <= crep + NOISE:
            return end
    kept = start
    for index in range(start, end):
        if stumps[index, 1] < error - NOISE or stumps[index, 2] < crep - NOISE:
            for field in range(3):
                stumps[kept, field] = stumps[index, field]
            kept += 1
    stumps[kept, 0], stumps[kept, 1], stumps[kept, 2] = test, error, crep
    return kept + 1
