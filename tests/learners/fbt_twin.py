"""FBT in plain Python. A box maps each column to the set of probe values that it admits."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from rulefront.data.features import Features
from rulefront.rules.bitsets import RowSets
from rulefront.rules.conditions import Threshold


class Box(NamedTuple):
    admits: dict
    score: np.ndarray
    weight: float = 1.0


def leaves_of(forest, features):
    """The leaf node that each row reaches, of shape (trees, rows)."""
    rows, leaves = RowSets(features), np.full((len(forest.roots), len(features)), -1)
    for tree, reached in enumerate(leaves):
        for leaf, path in forest.paths(tree):
            reached[rows.mask(path)] = leaf
    return leaves


def distribution(forest, scores):
    if forest.kind == "boosting":
        return softmax(scores + forest.base, axis=-1)
    return scores / scores.sum(axis=-1, keepdims=True)


def pooled_loss(positives, negatives, weights):
    """Twice the weight of the pairs in the wrong order. `negatives` is (classes - 1, rows)."""
    wrong = 1 + np.sign(negatives[:, :, None] - positives).astype(int)
    return int(weights @ wrong.sum(axis=0) @ weights)


def selected_rounds(forest, features, y, weights, min_size):
    values = forest.value[leaves_of(forest, features)]
    rounds = [values[forest.tree_round == number].sum(axis=0) for number in np.unique(forest.tree_round)]
    own = np.eye(forest.classes, dtype=bool)[y]

    def loss(chosen):
        shares = distribution(forest, sum(rounds[number] for number in chosen)).round(12)
        return pooled_loss(shares[own], shares[~own].reshape(len(y), -1).T, weights)

    chosen = []
    while unused := [number for number in range(len(rounds)) if number not in chosen]:
        chosen.append(min(unused, key=lambda number: loss([*chosen, number])))
        if len(chosen) > max(min_size, 1) and loss(chosen) >= loss(chosen[:-1]):
            break
    return chosen


class PlainFbt:
    def __init__(self, forest, features, trees):
        self.forest, self.features, self.trees = forest, features, trees
        self.probes, self.row_counts = {}, {}
        for name in forest.columns:
            column, cells = features.column(name)
            cuts = [test.value for test in forest.tests if isinstance(test, Threshold) and test.column == name]
            probes = np.unique([*cells, *cuts, *np.nextafter(cuts, np.inf)])
            self.probes[name] = Features((column,), probes[None])
            self.row_counts[name] = np.bincount(probes.searchsorted(cells), minlength=len(probes))
        self.meeting = {
            side: frozenset(np.flatnonzero(side.holds(self.probes[side.column])).tolist())
            for test in forest.tests
            for side in (test, ~test)
        }
        self.whole = Box({name: frozenset(range(len(p))) for name, p in self.probes.items()}, np.zeros(forest.classes))

    def within(self, box, conditions, score=0):
        admits = dict(box.admits)
        for condition in conditions:
            admits[condition.column] &= self.meeting[condition]
        return Box(admits, box.score + score, box.weight) if all(admits.values()) else None

    def likely_boxes(self, budget):
        def likelihood(box):
            shares = [self.row_counts[name][list(at)].sum() / len(self.features) for name, at in box.admits.items()]
            return round(math.fsum(math.log(share + 1e-5) for share in shares), 9)

        boxes = [self.whole]
        for tree in self.trees:
            paths = list(self.forest.paths(tree))
            met = [self.within(box, path, self.forest.value[leaf]) for box in boxes for leaf, path in paths]
            met = [box for box in met if box]
            ranked = sorted(range(len(met)), key=lambda index: -likelihood(met[index]))
            boxes = [met[index] for index in sorted(ranked[:budget])]
        return boxes

    def row_boxes(self, weights, per_row):
        paths = {leaf: path for tree in self.trees for leaf, path in self.forest.paths(tree)}
        groups = {}
        for row, leaves in enumerate(leaves_of(self.forest, self.features)[self.trees].T):
            box = self.whole._replace(weight=weights[row])
            for leaf in leaves:
                box = self.within(box, paths[leaf], self.forest.value[leaf])
            groups.setdefault(row if per_row else tuple(leaves), []).append(box)
        return [group[0]._replace(weight=np.mean([box.weight for box in group])) for group in groups.values()]

    def sides(self, boxes, test):
        return [[part for box in boxes if (part := self.within(box, [side]))] for side in (test, ~test)]

    def cost(self, *sides):
        counts = [list(self._class_counts(side).values()) for side in sides]
        return sum(n * math.log(sum(side) / n) for side in counts for n in side) / sum(map(sum, counts))

    def least_cost(self, boxes):
        """The cost of the best useful split, or None if none beats the boxes' own entropy."""
        tests = {condition for tree in self.trees for _, path in self.forest.paths(tree) for condition in path}
        splits = [self.sides(boxes, test) for test in tests & set(self.forest.tests)]
        least = min((self.cost(*sides) for sides in splits if max(map(len, sides)) < len(boxes)), default=math.inf)
        return least if least < self.cost(boxes) - 1e-12 else None

    def label(self, boxes):
        return sum(round(box.weight * 256) * distribution(self.forest, box.score) for box in boxes).argmax()

    def _class_counts(self, boxes):
        counts = Counter()
        for box in boxes:
            counts[(box.score + self.forest.base).argmax()] += round(box.weight * 256)
        return counts
