"""C4.5 and grafting as plainly as they can be written: the twin of the kernels, for small tables.

Every row is present at every node, with a fraction of 0 where it does not belong.
"""

from dataclasses import dataclass, field

import numpy as np
from scipy.special import xlogy
from scipy.stats import norm

EPS = 1e-6


@dataclass
class Tree:
    fractions: np.ndarray
    test: tuple | None = None
    children: list = field(default_factory=list)


def first_clear_maximum(values):
    best, record = None, 0
    for index, value in enumerate(values):
        if value - record > EPS:
            best, record = index, value
    return best


def phi(x):
    return np.where(x < EPS, 0, xlogy(x, x) / np.log(2))


def charge(totals, confidence):
    n, e, z = totals.sum(), totals.sum() - totals.max(), norm.ppf(1 - confidence)

    def extra(e):
        if e == 0:
            return n * (1 - confidence ** (1 / n))
        if e < 1:
            return extra(0) + e * (extra(1) - extra(0))
        if e + 0.5 >= n:
            return max(n - e, 0)
        f = (e + 0.5) / n
        return n * (f + z**2 / (2 * n) + z * np.sqrt(f * (1 - f) / n + z**2 / (4 * n**2))) / (1 + z**2 / n) - e

    return e + extra(e) if n >= EPS else 0


class Twin:
    def __init__(self, training, min_leaf, confidence):
        self.columns, self.matrix, self.y = training.features.columns, training.features.matrix, training.y
        self.weights, self.classes = training.weights, len(training.classes)
        self.min_leaf, self.confidence = min_leaf, confidence
        self.everyone = np.ones(len(self.y))
        self.tree = self.prune(self.collapse(self.grow(self.everyone)))

    def totals(self, fractions):
        return np.bincount(self.y, fractions * self.weights, self.classes)

    def bits(self, fractions):
        return phi(self.totals(fractions).sum()) - phi(self.totals(fractions)).sum()

    def errors(self, fractions):
        return self.totals(fractions).sum() - self.totals(fractions).max()

    def masks(self, column, threshold):
        cells = self.matrix[column]
        if threshold is None:
            return [cells == code for code in range(len(self.columns[column].values))]
        return [cells - threshold < EPS, cells - threshold >= EPS]

    def shares(self, test, fractions):
        sizes = np.array([fractions[mask].sum() for mask in self.masks(*test)])
        return sizes / sizes.sum() if sizes.sum() >= EPS else np.full(len(sizes), 1 / len(sizes))

    def divide(self, test, fractions):
        gap = np.isnan(self.matrix[test[0]])
        pairs = zip(self.masks(*test), self.shares(test, fractions), strict=True)
        return [fractions * (mask + gap * share * (share > EPS)) for mask, share in pairs]

    def gain_and_split_info(self, test, fractions):
        parts = [fractions * mask for mask in self.masks(*test)]
        total, sizes = self.totals(fractions).sum(), np.array([self.totals(part).sum() for part in parts])
        saved = self.bits(sum(parts)) - sum(map(self.bits, parts))
        gain = saved / total if abs(saved) * sizes.sum() / total >= EPS else 0
        return gain, (phi(total) - phi(sizes).sum() - phi(total - sizes.sum())) / total

    def offer(self, column, fractions):
        """Gain, split information and test, or None."""
        cells, m = self.matrix[column], self.min_leaf
        if self.columns[column].categorical:
            valid = sum(m - fractions[mask].sum() < EPS for mask in self.masks(column, None)) >= 2
            return (*self.gain_and_split_info((column, None), fractions), (column, None)) if valid else None
        known = ~np.isnan(cells) & (fractions > 0)
        q = 0.1 * fractions[known].sum() / self.classes
        least, values = m if m - q > -EPS else min(q, 25), np.unique(cells[known])
        middles = (values[1:] + values[:-1])[np.diff(values) > 1e-5] / 2
        middles = [t for t in middles if all(least - fractions[mask].sum() < EPS for mask in self.masks(column, t))]
        scores = [self.gain_and_split_info((column, middle), fractions) for middle in middles]
        best = first_clear_maximum(gain for gain, _ in scores)
        if best is None:
            return None
        gain = scores[best][0] - np.log2(len(middles)) / self.totals(fractions).sum()
        return (gain, scores[best][1], (column, cells[cells - middles[best] < EPS].max())) if gain >= EPS else None

    def grow(self, fractions):
        if 2 * self.min_leaf - fractions.sum() > EPS or self.errors(fractions) < EPS:
            return Tree(fractions)
        offers = [offer for column in range(len(self.columns)) if (offer := self.offer(column, fractions))]
        gains = [gain for gain, _, test in offers if len(self.columns[test[0]].values or ()) < 0.3 * len(self.y)]
        offers = [offer for offer in offers if gains and offer[0] >= np.mean(gains) - 1e-3]
        best = first_clear_maximum(gain / split_info for gain, split_info, _ in offers)
        if best is None:
            return Tree(fractions)
        return Tree(fractions, offers[best][2], [self.grow(part) for part in self.divide(offers[best][2], fractions)])

    def over_leaves(self, tree, measure):
        return sum(self.over_leaves(c, measure) for c in tree.children) if tree.test else measure(tree.fractions)

    def collapse(self, tree):
        if self.over_leaves(tree, self.errors) >= self.errors(tree.fractions) - 1e-3:
            return Tree(tree.fractions)
        return Tree(tree.fractions, tree.test, [self.collapse(child) for child in tree.children])

    def refill(self, tree, fractions):
        parts = self.divide(tree.test, fractions) if tree.test else []
        return Tree(fractions, tree.test, [self.refill(*pair) for pair in zip(tree.children, parts, strict=True)])

    def prune(self, tree):
        if not tree.test:
            return tree
        kept = Tree(tree.fractions, tree.test, [self.prune(child) for child in tree.children])
        heaviest = max(reversed(kept.children), key=lambda child: child.fractions.sum().round(6))
        leaf, raised = Tree(tree.fractions), self.refill(heaviest, tree.fractions)
        as_kept, as_leaf, as_raised = (
            self.over_leaves(option, lambda fractions: charge(self.totals(fractions), self.confidence))
            for option in (kept, leaf, raised)
        )
        if as_leaf <= min(as_kept, as_raised) + 0.1:
            return leaf
        return self.prune(raised) if as_raised <= as_kept + 0.1 else kept

    def rules(self, grafted):
        """For each leaf, its steps as (column, threshold or None, branch), and its class."""
        return list(self.walk(self.tree, None, [], self.everyone, self.everyone, grafted))

    def walk(self, tree, parent, steps, u, a, grafted):
        if tree.test:
            gap = np.isnan(self.matrix[tree.test[0]])
            for branch, (mask, p) in enumerate(zip(self.masks(*tree.test), self.shares(tree.test, u), strict=True)):
                below = u * (mask + gap * p), np.select([mask, gap], [a, u + p * (a - u)], u)
                yield from self.walk(tree.children[branch], tree, [*steps, (*tree.test, branch)], *below, grafted)
            return
        totals = self.totals((tree if tree.fractions.sum() >= EPS else parent).fractions)
        label = first_clear_maximum(totals)
        grafts = self.grafts(steps, u, a, label, (totals[label] + 1) / (totals.sum() + 2)) if grafted and steps else []
        for (column, threshold, branch), graft_label in grafts:
            yield [*steps, (column, threshold, branch)], graft_label
            steps = [*steps, (column, threshold, ~branch if threshold is None else 1 - branch)]
        yield steps, label

    def grafts(self, steps, u, a, label, leaf_support):
        def support(mask):
            return (self.totals(a * mask).max() + 1) / (self.totals(a * mask).sum() + 2)

        def convincing(mask):
            x, n = self.totals(a * mask).max(), self.totals(a * mask).sum()
            spread = np.sqrt(n * leaf_support * (1 - leaf_support))
            return support(mask) > leaf_support and x - 0.5 - n * leaf_support > 1.64 * spread

        found = []
        for column, cells in enumerate(self.matrix):
            gap, values = np.isnan(cells), np.unique(cells[(a > 0) & ~np.isnan(cells)])
            own, tests = cells[(u > 0) & ~gap], [step[1:] for step in steps if step[0] == column]
            if self.columns[column].categorical:
                if not tests and not u[gap].any():
                    found += [(cells == v, (column, None, int(v))) for v in values if v not in own]
                continue
            if u[gap & (self.y == label)].any():
                continue
            low = [-np.inf, *(threshold for threshold, branch in tests if branch == 1)][-1]
            high = [np.inf, *(threshold for threshold, branch in tests if branch == 0)][-1]
            tails = [(v, (low < cells) & (cells <= v)) for v in values if low < v < own.min(initial=np.inf)]
            if tails:
                v, mask = max(tails, key=lambda tail: support(tail[1]))
                if v < values[-1] or not a[gap].any():
                    found.append((mask, (column, (v + min(values[values > v], default=v)) / 2, 0)))
            tails = [(v, (v <= cells) & (cells <= high)) for v in values[::-1] if own.max(initial=-np.inf) < v <= high]
            if tails and values[0] < high:
                v, mask = max(tails, key=lambda tail: support(tail[1]))
                found.append((mask, (column, (v + max(values[values < v], default=v)) / 2, 1)))
        ranked = sorted((pair for pair in found[::-1] if convincing(pair[0])), key=lambda pair: -support(pair[0]))
        grafts = [(step, int(self.totals(a * mask).argmax())) for mask, step in ranked]
        return grafts[: max((index + 1 for index, graft in enumerate(grafts) if graft[1] != label), default=0)]
