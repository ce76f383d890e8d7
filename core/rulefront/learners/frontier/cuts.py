"""The places where each input can be cut, ranked by what they gain along a greedy tree. For classes and amounts."""

import heapq
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import ClassVar

import numpy as np

from rulefront.data.features import Features
from rulefront.ensembles.inputs import Input, Number
from rulefront.rules.conditions import Condition


class Cuts(ABC):
    """Each input as a line of ordered bins. A number with gaps comes twice: with the gaps lowest, and highest.

    `edges_of` gives the upper ends of the bins for an input's cells. They must fit in a byte.
    """

    # The greedy tree's splits, and the power of its rank by which a line's gain at a node is divided.
    splits: ClassVar[int]
    decay: ClassVar[float]

    def __init__(self, inputs: Sequence[Input], rows: Features, edges_of: Callable[[np.ndarray], np.ndarray]) -> None:
        self.lines: list[tuple[Input, np.ndarray, bool]] = []
        binned = []
        for source in inputs:
            cells = source.encode(rows).astype(float)
            edges, gaps = edges_of(cells), np.isnan(cells)
            bins = edges.searchsorted(cells)
            for gaps_lowest in (False, True) if isinstance(source, Number) and gaps.any() else (False,):
                self.lines.append((source, edges, gaps_lowest))
                binned.append(np.where(gaps, 0 if gaps_lowest else len(edges), bins).astype(np.uint8))
        self.bins = np.array(binned)

    @abstractmethod
    def best_cuts(self, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """By line: what its best cut gains among these rows, and the last bin below that cut."""

    def by_gain(self, lines_at_root: int | None, lines_below: int) -> Iterator[Condition | None]:
        """Grow a tree, best node first. At each, so many lines' best cuts earn a share of their gains."""
        earned: dict[tuple[int, int], float] = defaultdict(float)
        queue: list[tuple[float, int, np.ndarray, np.ndarray]] = []
        order = count()

        def visit(members: np.ndarray, most: int | None) -> None:
            gains, cuts = self.best_cuts(members)
            ranked = np.argsort(-gains, kind="stable")[: np.count_nonzero(gains > 0)].tolist()
            for rank, line in enumerate(ranked[:most]):
                earned[line, cuts[line]] += gains[line] / (1 + rank) ** self.decay
            if ranked:
                below = self.bins[ranked[0], members] <= cuts[ranked[0]]
                heapq.heappush(queue, (-gains[ranked[0]], next(order), members[below], members[~below]))

        visit(np.arange(self.bins.shape[1]), lines_at_root)
        for _ in range(self.splits):
            for members in heapq.heappop(queue)[2:] if queue else ():
                visit(members, lines_below)
        return (self.test(*cut) for cut in sorted(earned, key=lambda cut: -earned[cut]))

    def test(self, line: int, cut: int) -> Condition | None:
        source, edges, gaps_lowest = self.lines[line]
        test = source.at_most(float(edges[cut]), gaps_lowest)
        return None if isinstance(test, bool) else test
