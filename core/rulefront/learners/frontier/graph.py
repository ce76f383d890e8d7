"""The nodes worth looking into, most promising first. No penalty enters here, so all trees share one graph."""

import heapq
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from rulefront.learners.frontier.lookahead import NOISE, Lookahead, look_ahead
from rulefront.learners.frontier.table import BitTable

# More classes need larger trees, but a node's time also grows with them.
_NODES_PER_CLASS, _MOST_NODES, _MOST_NODES_BY_CLASSES = 150, 900, 30_000
# How fast trust in a path falls with the rank of a test on it.
_DOUBT = 1.5


class Graph(NamedTuple):
    """Node 0 is the root. A node is a set of branches taken, in any order."""

    allowed: np.ndarray  # (nodes, tests)
    error: np.ndarray  # (nodes, branches)
    crep: np.ndarray  # (nodes, branches)
    flagged: np.ndarray  # (nodes, branches)
    child: np.ndarray  # (nodes, branches) the node that a branch leads to, or -1 if it ends in a leaf or a stump
    stump_starts: np.ndarray  # (nodes * branches + 1,)
    stumps: np.ndarray  # (stumps, 3) as in `Lookahead`
    deepest_first: np.ndarray  # (nodes,)
    lean: np.ndarray  # (branches,) as in `BitTable`


def explore(table: BitTable, depth: int, deadline: float, most_nodes: int | None = None) -> tuple[Graph, int, bool]:
    """A short search of `most_nodes` follows the root's branches only as far as they are urgent."""
    most = min(_NODES_PER_CLASS * table.classes, _MOST_NODES, _MOST_NODES_BY_CLASSES // table.classes)
    most = max(most, len(table.branches) + 1) if most_nodes is None else min(most, most_nodes)
    return grow(partial(look_ahead, table), table.lean, depth, deadline, most, root_first=most_nodes is None)


def grow(
    look: Callable[[tuple[int, ...], int], Lookahead],
    lean: np.ndarray,
    depth: int,
    deadline: float,
    most: int,
    root_first: bool,
) -> tuple[Graph, int, bool]:
    """Look into the root, if `root_first` all its branches, and then others by their error and their tests' ranks.

    Also returns the depth up to which the graph holds a best tree for any penalties, and whether time ran out.
    """
    numbers: dict[frozenset[int], int] = {}
    paths: list[tuple[int, ...]] = []
    seen: list[Lookahead] = []
    children: list[np.ndarray] = []
    # By node, its branches still to follow with their urgency and trust, the most urgent first.
    waiting: list[Iterator[tuple[float, float, int]]] = []
    queue: list[tuple[bool, float, int, float, int]] = []

    def offer_next(node: int) -> None:
        for urgency, trust, branch in islice(waiting[node], 1):
            heapq.heappush(queue, (node > 0 and root_first, -urgency, node, trust, int(branch)))

    def add(path: tuple[int, ...], trust: float) -> int:
        node = numbers.setdefault(frozenset(path), len(paths))
        if node == len(paths):
            paths.append(path)
            seen.append(look(path, depth - len(path)))
            children.append(np.full(len(lean), -1))
            waiting.append(_by_urgency(seen[node], trust) if depth - len(path) > 2 else iter(()))
            offer_next(node)
        return node

    add((), 1.0)
    while queue and len(paths) < most and time.monotonic() < deadline:
        node, trust, branch = heapq.heappop(queue)[2:]
        offer_next(node)
        children[node][branch] = add((*paths[node], branch), trust)
    exact_depth = min([depth, *(len(paths[node]) + 2 for _, _, node, *_ in queue)])
    promise, error, crep, flagged, stump_counts, stumps = zip(*seen, strict=True)
    graph = Graph(
        np.isfinite(promise),
        np.array(error),
        np.array(crep),
        np.array(flagged),
        np.array(children),
        np.concatenate([[0], *stump_counts]).cumsum(),
        np.concatenate(stumps),
        np.argsort([-len(path) for path in paths], kind="stable"),
        lean,
    )
    return graph, exact_depth, bool(queue) and len(paths) < most


def _by_urgency(ahead: Lookahead, trust: float) -> Iterator[tuple[float, float, int]]:
    """Trust falls with each test on the path that was not the most promising. A pure branch needs no more search."""
    ranks = ahead.promise.round(10).argsort(kind="stable").argsort()
    trusts = (trust / (1 + ranks) ** _DOUBT).repeat(2)
    urgency = trusts * ahead.error
    order = urgency.argsort(kind="stable")
    order = order[ahead.error[order] > NOISE][::-1]
    return zip(urgency[order], trusts[order], order, strict=True)
