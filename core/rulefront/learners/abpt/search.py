"""Growing one class's tree a leaf at a time, along several branches that trade wrong rows against missed ones."""

from collections import deque
from functools import reduce
from itertools import accumulate
from operator import and_, or_
from typing import NamedTuple, TypeAlias

import numpy as np

from rulefront.learners.yes_no import YesNo

# Each branch's c in h = c p - (1 - c) n, in the order of preference. Eighths keep unweighted scores exact.
COSTS = np.array([4, 1, 2, 3, 5, 6, 7]) / 8
# Weighted scores this close are level.
_LEVEL = 1e-7


class Gate(NamedTuple):
    is_or: bool
    children: tuple["Circuit", ...]


# A leaf is a feature's rank among those that the class may use.
Circuit: TypeAlias = int | Gate


class _Site(NamedTuple):
    """A place for a new leaf, and the rows that the tree could gain (OR) or lose (AND) by it."""

    is_or: bool
    path: tuple[int, ...]
    rows: int
    siblings: list[int]


class _Grown(NamedTuple):
    tree: Circuit
    merit: float


class PatternSearch:
    """Grows only as far as has been asked for, so that trials of different sizes share the work."""

    def __init__(self, features: YesNo, label: int) -> None:
        inside, outside = features.rates(label)
        usable = np.flatnonzero(inside > outside)
        self.ranked = usable[np.argsort(-features.merits(label)[usable], kind="stable")]
        self._features = features
        self._sides = features.sides(label)
        self._rows = [features.rows(feature) for feature in self.ranked]
        # For each number of leaves from 1, the branches' trees.
        self._steps: list[list[_Grown]] = []

    def best(self, max_leaves: int, largest: bool) -> Circuit | None:
        """The most accurate tree; of several, the smallest or the largest. None if no feature speaks for the class."""
        if not len(self.ranked):
            return None
        # A lone feature has nothing to be joined with.
        while len(self._steps) < (max_leaves if len(self.ranked) > 1 else 1):
            self._steps.append(self._next_step() if self._steps else self._first_step())
        steps = self._steps[:max_leaves]
        found = [grown for step in (reversed(steps) if largest else steps) for grown in step]
        top = max(grown.merit for grown in found)
        return next(grown.tree for grown in found if grown.merit >= top - _LEVEL)

    def _first_step(self) -> list[_Grown]:
        p, n = (self._features.totals[self.ranked] @ self._sides).T
        scores = np.outer(COSTS, p + n) - n
        firsts = (scores >= scores.max(axis=1, keepdims=True) - _LEVEL).argmax(axis=1)
        return [_Grown(leaf, p[leaf] - n[leaf]) for leaf in firsts.tolist()]

    def _next_step(self) -> list[_Grown]:
        last = self._steps[-1]
        # Branches often hold the same tree, and then share the counting.
        branches: dict[Circuit, list[int]] = {}
        for branch, grown in enumerate(last):
            branches.setdefault(grown.tree, []).append(branch)
        step = list(last)
        for together in branches.values():
            for branch, grown in zip(together, self._extended(last[together[0]], COSTS[together]), strict=True):
                step[branch] = grown
        return step

    def _extended(self, grown: _Grown, costs: np.ndarray) -> list[_Grown]:
        """The tree with its best further leaf, for each cost."""
        sites = self._sites(grown.tree)
        met, held = self._features.weigh([site.rows for site in sites], self.ranked, self._sides)
        # OR gains a site's rows that have the feature, and AND loses those that lack it.
        change = met - (held * [[not site.is_or] for site in sites])[:, None]
        p, n = change[..., 0].T, change[..., 1].T
        barred, new = np.zeros(p.shape), np.ones(len(self.ranked), dtype=bool)
        taken = [(leaf, place) for place, site in enumerate(sites) for leaf in site.siblings]
        leaves, places = zip(*taken, strict=True)
        barred[leaves, places], new[list(leaves)] = np.inf, False
        both, against = p + n, n + barred
        extended = []
        for cost in costs:
            scores = cost * both - against
            tied = scores >= scores.max() - _LEVEL
            offered = tied.any(axis=1)
            leaf = int((offered * (1 + new)).argmax())
            place = int(tied[leaf].argmax())
            tree = _inserted(grown.tree, sites[place].path, sites[place].is_or, leaf)
            extended.append(_Grown(tree, grown.merit + p[leaf, place] - n[leaf, place]))
        return extended

    def _sites(self, root: Circuit) -> list[_Site]:
        """In the order that settles ties: OR before AND, then nearer the root, then further left."""
        values: dict[int, int] = {}

        def value(tree: Circuit) -> int:
            if isinstance(tree, int):
                return self._rows[tree]
            if id(tree) not in values:
                values[id(tree)] = reduce(or_ if tree.is_or else and_, map(value, tree.children))
            return values[id(tree)]

        def add(is_or: bool, path: tuple[int, ...], sensitive: int, tree: Circuit, beside: tuple[Circuit, ...]) -> None:
            rows = sensitive & value(tree)
            siblings = [other for other in beside if isinstance(other, int)]
            sites.append(_Site(is_or, path, sensitive ^ rows if is_or else rows, siblings))

        sites: list[_Site] = []
        everyone = self._features.everyone
        for is_or in (True, False) if isinstance(root, int) else (not root.is_or,):
            add(is_or, (), everyone, root, (root,))
        # A row is sensitive at a node if flipping the node's value would flip the root's.
        waiting: deque[tuple[Circuit, tuple[int, ...], int, bool]] = deque()
        if isinstance(root, Gate):
            waiting.append((root, (), everyone, root.is_or))
        while waiting:
            tree, path, sensitive, is_or = waiting.popleft()
            add(is_or, path, sensitive, tree, (tree,) if isinstance(tree, int) else tree.children)
            if isinstance(tree, Gate):
                # A child matters where its siblings are all false under OR, or all true under AND.
                silent = [value(child) ^ everyone if is_or else value(child) for child in tree.children]
                before = accumulate(silent, and_, initial=sensitive)
                after = reversed([*accumulate(silent[:0:-1], and_, initial=everyone)])
                for place, (child, left, right) in enumerate(zip(tree.children, before, after, strict=False)):
                    waiting.append((child, (*path, place), left & right, not is_or))
        return sorted(sites, key=lambda site: not site.is_or)


def _inserted(tree: Circuit, path: tuple[int, ...], is_or: bool, leaf: int) -> Gate:
    if isinstance(tree, int) or not (path or tree.is_or == is_or):
        return Gate(is_or, (tree, leaf))
    if not path:
        return Gate(is_or, (*tree.children, leaf))
    children = list(tree.children)
    children[path[0]] = _inserted(children[path[0]], path[1:], is_or, leaf)
    return Gate(tree.is_or, tuple(children))
