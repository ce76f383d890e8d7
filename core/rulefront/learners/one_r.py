"""1R: the one column whose groups of values get the most training rows right."""

import math
from dataclasses import dataclass

import numpy as np

from rulefront.data.features import Column
from rulefront.kernels import kernel
from rulefront.learners.base import RuleLearner
from rulefront.learners.codes import kinds_of_gap
from rulefront.learners.declaration import Method, Real, Whole, parameter
from rulefront.learners.finishing import Draft
from rulefront.learners.recoding import recoding_of
from rulefront.learners.training import Training
from rulefront.learners.weights import Strata
from rulefront.rules.conditions import Condition, Missing, OneOf, Threshold


@dataclass(frozen=True)
class _Blocks:
    """A column's known values in ascending order; rows `starts[i]` to `starts[i + 1]` of `strata` have `values[i]`.

    `missing` has the other rows by their kind of gap: its conditions and class counts. In all counts, a row counts by
    its relative weight in its class.
    """

    column: Column
    values: np.ndarray
    starts: np.ndarray
    strata: np.ndarray
    missing: list[tuple[list[Condition], np.ndarray]]


@dataclass(kw_only=True, repr=False, eq=False)
class OneRClassifier(RuleLearner):
    """One rule per value or range of a single column (Holte 1993), as Weka's OneR finds them."""

    method = Method(
        name="one_r",
        title="1R",
        description="Decides on the single most telling column: shows how far one question gets you.",
        family="Trees",
        space={"min_share": Real(0.001, 0.4, log=True), "min_bucket": Whole(1, 6)},
    )

    min_bucket: int = parameter(
        6, "Least rows per range", "The rows of its own class that a range of numbers needs.", Whole(1, 1_000_000)
    )
    min_share: float = parameter(
        0.0,
        "Least share per rule",
        "The same as a share of the training rows. Categories rarer than this share one rule.",
        Real(0, 1),
    )

    def learn(self, training: Training) -> Draft:
        recoding = recoding_of(training, gaps=False)
        columns = training.shared("one_r blocks", lambda: _sorted_columns(recoding.recast(training)))
        strata, least_rows = training.strata, math.ceil(self.min_share * len(training))

        def grouped(blocks: _Blocks) -> tuple[np.ndarray, np.ndarray]:
            if blocks.column.categorical:
                return _category_groups(blocks, strata, least_rows)
            return _range_groups(blocks, strata, max(self.min_bucket, least_rows))

        def weight_right(blocks: _Blocks) -> float:
            counts = np.vstack([grouped(blocks)[1], *(own for _, own in blocks.missing)])
            # Rounded, so that the order of summing settles no tie.
            return round((counts * strata.class_means).max(axis=1).sum(), 6)

        if not columns:
            return Draft("tree", [((), int(strata.class_totals.argmax()))])
        best = max(columns, key=weight_right)
        heads, counts = grouped(best)
        groups = _categories(best, heads) if best.column.categorical else _ranges(best, heads)
        if best.missing:
            groups = [group or [Missing(best.column.name, negated=True)] for group in groups]
            groups += [conditions for conditions, _ in best.missing]
            counts = np.vstack([counts, *(own for _, own in best.missing)])
        labels = (counts * strata.class_means).argmax(axis=1).tolist()
        return Draft("tree", recoding.restored_rules(zip(groups, labels, strict=True)))


def _sorted_columns(training: Training) -> list[_Blocks]:
    """The columns that have a known value."""
    columns, strata = [], training.strata
    for column, cells in zip(training.features.columns, training.features.matrix, strict=True):
        gaps = np.isnan(cells)
        order = np.argsort(cells)[: len(cells) - gaps.sum()]
        if len(order):
            ascending = cells[order]
            starts = np.flatnonzero(np.r_[True, ascending[1:] != ascending[:-1], True])
            missing = [
                (kind, np.bincount(training.y[rows], strata.relative[strata.of_row[rows]], strata.classes))
                for kind in (kinds_of_gap(training.features, column.name) if gaps.any() else ())
                if (rows := training.rows.mask(kind)).any()
            ]
            in_order = strata.of_row[order].astype(np.int32)
            columns.append(_Blocks(column, ascending[starts[:-1]], starts, in_order, missing))
    return columns


def _category_groups(blocks: _Blocks, strata: Strata, least_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """The blocks that get a group of their own, and each group's class counts. The pool of rare ones comes last."""
    sizes, width = np.diff(blocks.starts), len(strata.sizes)
    common = np.flatnonzero(sizes >= least_rows)
    group = np.full(len(sizes), len(common))
    group[common] = np.arange(len(common))
    counts = np.bincount(np.repeat(group * width, sizes) + blocks.strata, minlength=(group.max() + 1) * width)
    return common, strata.by_class(counts.reshape(-1, width) * strata.relative)


def _range_groups(blocks: _Blocks, strata: Strata, least_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Each group's first block and class counts: the buckets, with neighbours of one class joined."""
    weights = strata.labels, strata.relative, strata.class_means
    firsts, counts = fill_buckets(blocks.starts, blocks.strata, *weights, least_rows)
    changes = np.flatnonzero(np.diff((counts * strata.class_means).argmax(axis=1), prepend=-1))
    return firsts[changes], np.add.reduceat(counts, changes)


def _categories(blocks: _Blocks, common: np.ndarray) -> list[list[Condition]]:
    name, values = blocks.column.name, blocks.column.values or ()
    named = [values[int(code)] for code in blocks.values[common]]
    groups: list[list[Condition]] = [[OneOf(name, frozenset([value]))] for value in named]
    if len(common) < len(blocks.values):
        groups.append([OneOf(name, frozenset(named), negated=True)])
    return groups if len(groups) > 1 else [[]]


def _ranges(blocks: _Blocks, firsts: np.ndarray) -> list[list[Condition]]:
    below, above = blocks.values[firsts[1:] - 1], blocks.values[firsts[1:]]
    # Between neighbouring floats the midpoint may round down onto the lower.
    boundaries = np.maximum(below / 2 + above / 2, np.nextafter(below, np.inf))
    groups: list[list[Condition]] = [[]]
    for boundary in boundaries.tolist():
        groups[-1].append(Threshold(blocks.column.name, "<", boundary))
        groups.append([Threshold(blocks.column.name, ">=", boundary)])
    return groups


@kernel
def fill_buckets(
    starts: np.ndarray, strata: np.ndarray, labels: np.ndarray, relative: np.ndarray, means: np.ndarray, least_rows: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each bucket's first block, and its counts (buckets, classes). Arrays are as in `_Blocks` and `Strata`.

    A bucket takes blocks until it has `least_rows` of its majority class, and then while they share that class.
    """
    most_buckets = min(len(strata) // least_rows + 1, len(starts) - 1)
    firsts = np.zeros(most_buckets, dtype=np.int64)
    counts = np.zeros((most_buckets, len(means)))
    in_block = np.zeros(len(means))
    bucket = majority = 0
    for block in range(len(starts) - 1):
        if counts[bucket, majority] >= least_rows:
            block_majority = 0
            for row in range(starts[block], starts[block + 1]):
                label = labels[strata[row]]
                in_block[label] += relative[strata[row]]
                if _leads(label, in_block[label], block_majority, in_block[block_majority], means):
                    block_majority = label
            for row in range(starts[block], starts[block + 1]):
                in_block[labels[strata[row]]] = 0
            if block_majority != majority:
                bucket += 1
                firsts[bucket] = block
        for row in range(starts[block], starts[block + 1]):
            label = labels[strata[row]]
            counts[bucket, label] += relative[strata[row]]
            if _leads(label, counts[bucket, label], majority, counts[bucket, majority], means):
                majority = label
    return firsts[: bucket + 1], counts[: bucket + 1]


@kernel
def _leads(label: int, count: float, rival: int, rival_count: float, means: np.ndarray) -> bool:
    """Whether a class outweighs its rival, given `means` (classes,). The first class wins a tie."""
    weight, rival_weight = count * means[label], rival_count * means[rival]
    return weight > rival_weight or (weight == rival_weight and label < rival)
