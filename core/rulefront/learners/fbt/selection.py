"""Greedy selection of an ensemble's rounds by pooled ROC AUC.

A row gives one positive (its own class's score) and a negative for each other class. The *loss* is the
weight of the (positive, negative) pairs in the wrong order, ties counting half. A histogram bounds it
from below in one pass, so that only the few candidates that might still win a step are sorted.
Scores are (classes, rows), with a row's own class first. `terms` has them by round, and `weights` is (rows,).
"""

from functools import cache

import numpy as np

from rulefront.kernels import kernel
from rulefront.learners.fbt.grid import Mesh

# A coarse histogram for all candidates, then a fine one for those that it leaves: buckets per row, and
# whether to look for ties, which are common because rows of different classes reach the same leaves.
_PASSES = ((0.5, False), (3, True))
_LEAST_SPAN = 1e-30


def select_rounds(grid: Mesh, rows: np.ndarray, y: np.ndarray, weights: np.ndarray, min_size: int) -> list[int]:
    """The rounds in the order of choosing. `y` and the whole-number `weights` are those of `rows`."""
    forest = grid.forest
    softmax = forest.kind == "boosting" and forest.classes > 2
    total, additions = _scores_by_round(grid, rows, y)
    # A softmax of sums is a normalised product, which spares each candidate its exponentials.
    terms = _exponentials(additions) if softmax else additions
    unused = np.arange(len(additions))
    chosen: list[int] = []
    previous = np.inf
    while len(unused):
        current = _exponentials(total) if softmax else total
        loss, winner = _best_addition(current, terms, unused, softmax, weights)
        chosen.append(winner)
        if len(chosen) > min_size and loss >= previous:
            break
        previous, total, unused = loss, total + additions[winner], unused[unused != winner]
    return chosen


def _best_addition(
    current: np.ndarray, terms: np.ndarray, candidates: np.ndarray, softmax: bool, weights: np.ndarray
) -> tuple[int, int]:
    """The least loss, and the earliest candidate that gives it."""
    scores = np.empty_like(current)

    @cache
    def judged(candidate: int) -> tuple[int, int]:
        _combine(current, terms[candidate], softmax, scores)
        return _loss(scores, weights), candidate

    # Any span gives true bounds. They are tightest over the overlap, which one candidate shows well enough.
    _combine(current, terms[candidates[0]], softmax, scores)
    low, high = sorted((scores[0].min(), scores[1:].max()))
    low, high = low - (high - low) / 4, high + (high - low) / 4
    for buckets_per_row, count_ties in _PASSES:
        buckets = int(buckets_per_row * len(weights)) + 1
        bounds = _loss_bounds(current, terms, candidates, softmax, weights, low, high, buckets, count_ties)
        best = judged(int(candidates[bounds.argmin()]))
        candidates, bounds = candidates[bounds <= best[0]], bounds[bounds <= best[0]]
    for bound, candidate in sorted(zip(bounds.tolist(), candidates.tolist(), strict=True)):
        if (bound, candidate) > best:
            break
        best = min(best, judged(candidate))
    return best


def _scores_by_round(grid: Mesh, rows: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The starting scores (classes, rows) and what each round adds to them. A row's own class comes first."""
    forest = grid.forest
    classes = forest.classes
    scores = np.zeros((forest.tree_round.max() + 2, classes, len(rows)))
    labels = (y + np.arange(classes)[:, None]) % classes
    scores[0] = forest.base[labels]
    for tree, tree_round in enumerate(forest.tree_round):
        own = forest.scored_by(tree)
        scores[tree_round + 1, own] += forest.value[grid.leaves(tree, rows), own].T
    for added in scores[1:]:
        added[:] = np.take_along_axis(added, labels, axis=0)
    if classes == 2:
        # The lead over the other class ranks as the probability does.
        scores[:, 0] -= scores[:, 1]
        scores[:, 1] = -scores[:, 0]
    return scores[0], scores[1:]


def _exponentials(scores: np.ndarray) -> np.ndarray:
    # The floor keeps a product of two of these above zero.
    return np.exp(np.maximum(scores - scores.max(axis=-2, keepdims=True), -300))


def _loss(scores: np.ndarray, weights: np.ndarray) -> int:
    """Twice the loss, which is a whole number."""
    positives, negatives = scores[0], scores[1:].ravel()
    # Outside the overlap of the two, every pair is in the right order.
    low, high = np.flatnonzero(positives <= negatives.max()), np.flatnonzero(negatives >= positives.min())
    low, high = low[positives[low].argsort()], high[negatives[high].argsort()]
    return _sorted_loss(positives[low], weights[low], negatives[high], weights[high % len(weights)])


@kernel
def _sorted_loss(
    positives: np.ndarray, positive_weights: np.ndarray, negatives: np.ndarray, negative_weights: np.ndarray
) -> int:
    """Twice the loss, from two ascending lists of scores and their whole weights."""
    loss = below = not_above = weight_below = weight_not_above = 0
    for index in range(len(negatives)):
        while below < len(positives) and positives[below] < negatives[index]:
            weight_below += positive_weights[below]
            below += 1
        while not_above < len(positives) and positives[not_above] <= negatives[index]:
            weight_not_above += positive_weights[not_above]
            not_above += 1
        loss += negative_weights[index] * (weight_below + weight_not_above)
    return loss


@kernel
def _combine(current: np.ndarray, term: np.ndarray, softmax: bool, scores: np.ndarray) -> None:
    """Fill `scores` with `current` after adding one `term`, all of shape (classes, rows)."""
    classes, rows = scores.shape
    if not softmax:
        for label in range(classes):
            for row in range(rows):
                scores[label, row] = current[label, row] + term[label, row]
        return
    sums = np.zeros(rows)
    for label in range(classes):
        for row in range(rows):
            sums[row] += current[label, row] * term[label, row]
    for label in range(classes):
        for row in range(rows):
            scores[label, row] = current[label, row] * term[label, row] / sums[row]


@kernel
def _loss_bounds(
    current: np.ndarray,
    terms: np.ndarray,
    candidates: np.ndarray,
    softmax: bool,
    weights: np.ndarray,
    low: float,
    high: float,
    buckets: int,
    count_ties: bool,
) -> np.ndarray:
    """For each candidate, a lower bound on `_loss` from histograms that span `low` to `high`."""
    classes, rows = current.shape
    scale = buckets / (high - low + _LEAST_SPAN)
    bounds = np.zeros(len(candidates), np.int64)
    scores, bucket_of = np.empty((classes, rows)), np.empty(rows, np.uint32)
    positive, negative = np.zeros(buckets, np.int64), np.zeros(buckets, np.int64)
    # The one score in each bucket: infinite while it is empty, and NaN once it holds two different ones.
    sole = np.full(buckets, np.inf)
    for index in range(len(candidates)):
        _combine(current, terms[candidates[index]], softmax, scores)
        for label in range(classes):
            # Apart from the counting, this loop runs on vector instructions.
            for row in range(rows):
                bucket_of[row] = np.int32(min(max((scores[label, row] - low) * scale, 0.0), buckets - 1.0))
            histogram = negative if label else positive
            for row in range(rows):
                bucket, score = bucket_of[row], scores[label, row]
                histogram[bucket] += weights[row]
                if count_ties:
                    sole[bucket] = score if (sole[bucket] == score) | (sole[bucket] == np.inf) else np.nan
        below = bound = 0
        for bucket in range(buckets):
            bound += negative[bucket] * (2 * below + positive[bucket] * (sole[bucket] < np.inf))
            below += positive[bucket]
            positive[bucket], negative[bucket], sole[bucket] = 0, 0, np.inf
        bounds[index] = bound
    return bounds
