"""A forest's leaves as rules over numbered conditions, and the training rows as bitsets. All trials share them."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from rulefront.data.features import Features
from rulefront.ensembles.forest import Forest
from rulefront.kernels import kernel, lowest_bit
from rulefront.learners.training import Training
from rulefront.learners.weights import Strata, WordLayout, sample_by_class, whole_weights
from rulefront.rules.conditions import Condition, OneOf, Threshold

# Beyond either limit, rules are chosen on a sample.
MOST_ROWS = 30_000
_MOST_BYTES = 2**28


class RowWords(NamedTuple):
    """Rows in a `WordLayout`. `word_class` and the whole `word_weight` are (words,).

    `meeting` (conditions + 1, words) has each condition's rows. Its last line has all, and its number pads rules.
    """

    meeting: np.ndarray
    word_class: np.ndarray
    word_weight: np.ndarray


class RuleArrays(NamedTuple):
    """`conditions` (rules, width) holds ascending numbers, then padding. `vectors` is (rules, classes)."""

    conditions: np.ndarray
    vectors: np.ndarray


class Round(NamedTuple):
    """The pooled leaves of one round's trees. `reached[tree, bit]` is the leaf of the row at that bit."""

    leaves: RuleArrays
    reached: np.ndarray


@dataclass(frozen=True)
class Prepared:
    conditions: list[Condition]
    rows: RowWords
    row_count: int
    rounds: list[Round]


def prepare(training: Training) -> Prepared:
    forest = training.forest
    if not training.as_published:
        # Where one class outweighs the rest, the starting score would give that class to every leaf of the first tree.
        forest = replace(forest, base=np.zeros_like(forest.base))
    sample = _sample(training)
    sides = [side for test in forest.tests for side in (test, ~test)]
    conditions = sorted(set(sides), key=lambda condition: _order(condition, training.features))
    numbers = {condition: number for number, condition in enumerate(conditions)}
    side_numbers = np.array([numbers[side] for side in sides], dtype=np.int64).reshape(-1, 2)
    rows = _rows(training, sample, side_numbers, len(conditions))
    return Prepared(conditions, rows, len(sample), _rounds(forest, side_numbers, rows.meeting))


def _sample(training: Training) -> np.ndarray:
    """All rows, or the same share of each class."""
    bytes_per_row = len(training.forest.tests) // 4 + 4 * len(training.forest.roots)
    share = min(MOST_ROWS, _MOST_BYTES // bytes_per_row) / len(training)
    if share >= 1:
        return np.arange(len(training))
    quotas = np.ceil(share * training.class_sizes).astype(int).tolist()
    return sample_by_class(training.y, quotas, np.random.default_rng(training.seed))[0]


def _order(condition: Condition, features: Features) -> tuple:
    """By column, "below" before "above", then by threshold. A value set ranks as its 0/1 column would."""
    column = features.positions[condition.column]
    if isinstance(condition, Threshold):
        return column, 0, condition.op == ">", condition.value, condition.or_missing
    if isinstance(condition, OneOf):
        return column, 1, sorted(condition.values), not condition.negated, condition.or_missing
    return column, 2, not condition.negated


def _rows(training: Training, sample: np.ndarray, side_numbers: np.ndarray, padding: int) -> RowWords:
    strata = Strata(training.y[sample], whole_weights(training.weights[sample]), len(training.classes))
    layout = WordLayout(strata)
    laid_out = Features(training.features.columns, training.features.matrix.take(sample[layout.row_at], axis=1))
    meeting = np.tile(layout.everyone, (padding + 1, 1))
    for test, number in zip(training.forest.tests, side_numbers[:, 0].tolist(), strict=True):
        meeting[number] = layout.pack(test.holds(laid_out), arranged=True)
    meeting[side_numbers[:, 1]] = layout.everyone ^ meeting[side_numbers[:, 0]]
    words = np.diff(layout.starts)
    return RowWords(meeting, strata.labels.repeat(words), strata.weights.repeat(words))


def _rounds(forest: Forest, side_numbers: np.ndarray, meeting: np.ndarray) -> list[Round]:
    tree_of = np.searchsorted(forest.roots, np.arange(len(forest.test)), side="right") - 1
    has_split = forest.test[forest.roots] >= 0
    leaves = np.flatnonzero((forest.test < 0) & has_split[tree_of])
    if not len(leaves):
        return []
    trees = tree_of[leaves]
    order = np.lexsort((forest.tree_class[trees], forest.tree_round[trees]))
    leaves, trees = leaves[order], trees[order]
    paths = _paths(forest, leaves, side_numbers, padding=len(meeting) - 1)
    vectors = _class_vectors(forest, leaves, trees)
    ranks = np.cumsum(np.diff(trees, prepend=trees[0]) != 0)
    starts = np.flatnonzero(np.diff(forest.tree_round[trees], prepend=-1)).tolist()
    return [
        Round(RuleArrays(paths[a:b], vectors[a:b]), leaves_reached(paths[a:b], ranks[a:b] - ranks[a], meeting))
        for a, b in pairwise([*starts, len(leaves)])
    ]


def _paths(forest: Forest, leaves: np.ndarray, side_numbers: np.ndarray, padding: int) -> np.ndarray:
    """The conditions above each leaf, gathered by climbing from all leaves at once. A root is its own parent."""
    parent = np.arange(len(forest.test))
    entered_by = np.full(len(forest.test), padding)
    splits = np.flatnonzero(forest.test >= 0)
    for side, children in enumerate((forest.left[splits], forest.right[splits])):
        parent[children] = splits
        entered_by[children] = side_numbers[forest.test[splits], side]
    levels, nodes = [], leaves
    while (entered_by[nodes] != padding).any():
        levels.append(entered_by[nodes])
        nodes = parent[nodes]
    return np.sort(np.column_stack(levels), axis=1)


def _class_vectors(forest: Forest, leaves: np.ndarray, trees: np.ndarray) -> np.ndarray:
    if forest.kind == "bagging":
        return np.ascontiguousarray(forest.value[leaves])
    margins = forest.value[leaves] + np.outer(forest.tree_round[trees] == 0, forest.base)
    if forest.classes == 2:
        second = expit(margins[:, 1] - margins[:, 0])
        return np.column_stack([1 - second, second])
    return expit(margins) * np.eye(forest.classes)[forest.tree_class[trees]]


@kernel
def leaves_reached(paths: np.ndarray, trees: np.ndarray, meeting: np.ndarray) -> np.ndarray:
    """Shape (trees, bits): the leaf of each row, given `paths` (leaves, width) and their `trees`, ascending from 0."""
    reached = np.zeros((trees[-1] + 1, 64 * meeting.shape[1]), dtype=np.int32)
    for leaf in range(len(paths)):
        for word in range(meeting.shape[1]):
            bits = meeting[-1, word]
            for place in range(paths.shape[1]):
                bits &= meeting[paths[leaf, place], word]
            while bits:
                reached[trees[leaf], 64 * word + lowest_bit(bits)] = leaf
                bits &= bits - np.uint64(1)
    return reached
