"""Greedy selection of an ensemble's rounds by pooled ROC AUC.

A row gives one positive (its own class's score) and a negative for each other class. The *loss* is the
weight of the (positive, negative) pairs in the wrong order, ties counting half. A histogram bounds it
from below in one pass, so that only the few candidates that might still win a step are sorted.
"""

import numpy as np

from rulefront.learners.fbt.grid import Grid
from rulefront.learners.kernels import kernel

_MOST_BUCKETS = 2**14


def select_rounds(grid: Grid, rows: np.ndarray, y: np.ndarray, weights: np.ndarray, min_size: int) -> list[int]:
    """The rounds in the order of choosing. `y` and the whole-number `weights` are those of `rows`."""
    forest = grid.forest
    softmax = forest.kind == "boosting" and forest.classes > 2
    total, additions = _scores_by_round(grid, rows, y)
    # A softmax of sums is a normalised product, which spares each candidate its exponentials.
    terms = _exponentials(additions) if softmax else additions
    unused = np.arange(len(additions))
    scores = np.empty_like(total)
    chosen: list[int] = []
    previous = np.inf
    while len(unused):
        current = _exponentials(total) if softmax else total
        bounds = _loss_bounds(current, terms, unused, softmax, weights, min(2 * len(rows), _MOST_BUCKETS))
        best = (np.inf, -1)
        for bound, candidate in sorted(zip(bounds.tolist(), unused.tolist(), strict=True)):
            if (bound, candidate) > best:
                break
            _combine(current, terms[candidate], softmax, scores)
            best = min(best, (_loss(scores, weights), candidate))
        loss, winner = best
        chosen.append(winner)
        if len(chosen) > min_size and loss >= previous:
            break
        previous, total, unused = loss, total + additions[winner], unused[unused != winner]
    return chosen


def _scores_by_round(grid: Grid, rows: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The starting scores (classes, rows) and what each round adds to them. A row's own class comes first."""
    forest = grid.forest
    scores = np.zeros((forest.tree_round.max() + 2, len(rows), forest.classes))
    scores[0] = forest.base
    for tree, tree_round in enumerate(forest.tree_round):
        scores[tree_round + 1] += forest.value.take(grid.leaves(tree, rows), axis=0)
    scores = scores[:, np.arange(len(rows)), (y + np.arange(forest.classes)[:, None]) % forest.classes]
    if forest.classes == 2:
        # The lead over the other class ranks as the probability does.
        scores = scores - scores[:, ::-1]
    scores = np.ascontiguousarray(scores)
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
    current: np.ndarray, terms: np.ndarray, candidates: np.ndarray, softmax: bool, weights: np.ndarray, buckets: int
) -> np.ndarray:
    """For each candidate, `_loss` without the pairs that share a bucket."""
    classes, rows = current.shape
    bounds = np.zeros(len(candidates), np.int64)
    scores = np.empty((classes, rows))
    positive, negative = np.zeros(buckets, np.int64), np.zeros(buckets, np.int64)
    for index in range(len(candidates)):
        _combine(current, terms[candidates[index]], softmax, scores)
        low, high = np.inf, -np.inf
        for row in range(rows):
            low = min(low, scores[0, row])
        for label in range(1, classes):
            for row in range(rows):
                high = max(high, scores[label, row])
        if high <= low:
            continue
        scale = (buckets - 1) / (high - low)
        for row in range(rows):
            if scores[0, row] < high:
                positive[int((scores[0, row] - low) * scale)] += weights[row]
        for label in range(1, classes):
            for row in range(rows):
                if scores[label, row] > low:
                    negative[int((scores[label, row] - low) * scale)] += weights[row]
        below = bound = 0
        for bucket in range(buckets):
            bound += 2 * negative[bucket] * below
            below += positive[bucket]
            positive[bucket] = negative[bucket] = 0
        bounds[index] = bound
    return bounds
