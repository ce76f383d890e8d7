"""The terms that a sum may use: a rule for each node of the forest, and a linear term for each numeric column."""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np

from rulefront.data.features import Features
from rulefront.ensembles.forest import Forest
from rulefront.rules.bitsets import RowSets
from rulefront.rules.conditions import Condition, without_needless_gaps
from rulefront.rules.readings import Linear
from rulefront.rules.regions import box_of, conditions_of

TermBody: TypeAlias = tuple[Condition, ...]

MOST_RULES = 5000
_CLIPPED_SHARE = 0.025
# A linear term is scaled to the standard deviation of a typical rule, so that the penalty treats both alike.
_RULE_SPREAD = 0.4
_BITS_OF_BYTE = np.unpackbits(np.arange(256, dtype=np.uint8)[None], axis=0, bitorder="little").astype(float)


def node_rules(forest: Forest, rows: RowSets, depth: int, gaps: frozenset[str]) -> list[TermBody]:
    """Of rules that match the same rows, or exactly the others, the shortest. None matches all rows or none."""
    shortest: dict[int, TermBody] = {}
    for path, matched in _nodes(forest, rows, depth, gaps):
        parting = min(matched, rows.everyone ^ matched)
        if parting and (parting not in shortest or len(path) < len(shortest[parting])):
            shortest[parting] = path
            if len(shortest) == MOST_RULES:
                break
    return list(shortest.values())


def _nodes(forest: Forest, rows: RowSets, depth: int, gaps: frozenset[str]) -> Iterator[tuple[TermBody, int]]:
    """Level by level, so that a forest too large to read whole gives up its longest rules."""
    sides = [[without_needless_gaps(side, gaps) for side in (test, ~test)] for test in forest.tests]
    level: list[tuple[int, TermBody, int]] = [(root, (), rows.everyone) for root in forest.roots.tolist()]
    for _ in range(depth):
        parents, level = level, []
        for node, path, reaching in parents:
            if forest.test[node] < 0:
                continue
            for child, side in zip((forest.left[node], forest.right[node]), sides[forest.test[node]], strict=True):
                if matched := reaching & rows.meeting(side):
                    level.append((child, _tightened(path, side), matched))
                    yield level[-1][1:]


def _tightened(path: TermBody, condition: Condition) -> TermBody:
    longer = (*path, condition)
    box = box_of(longer) if any(earlier.column == condition.column for earlier in path) else None
    return longer if box is None else conditions_of(box)


def linear_terms(features: Features) -> list[Linear]:
    """Bounds and the stand-in for a gap are values of the column, so they have no more digits than it has."""
    terms = []
    for column, cells in zip(features.columns, features.matrix, strict=True):
        if not column.categorical and (present := cells[~np.isnan(cells)]).size:
            shares = (_CLIPPED_SHARE, 1 - _CLIPPED_SHARE, 0.5)
            low, high, median = np.quantile(present, shares, method="nearest").tolist()
            # Beyond these widths, a weight in the column's own units would be too large or too small to hold.
            if 1e-50 < high - low < 1e50:
                terms.append(Linear(column.name, low, high, median))
    return terms


class Terms:
    """Each term's value on each row. Rules come first and are held as bits; linear terms are centred and scaled."""

    def __init__(self, bodies: list[TermBody], linear: list[Linear], rows: RowSets) -> None:
        self.bodies, self.linear, self._rows = bodies, linear, len(rows)
        width = -(-len(rows) // 8)
        packed = b"".join(rows.meeting_all(body).to_bytes(width, "little") for body in bodies)
        self._bytes = np.frombuffer(packed, dtype=np.uint8).reshape(len(bodies), width)
        numbers = np.array([term.values(rows.features) for term in linear]).reshape(len(linear), len(rows))
        self.centres = numbers.mean(axis=1)
        self.scales = _RULE_SPREAD / numbers.std(axis=1)
        self._numbers = (numbers - self.centres[:, None]) * self.scales[:, None]

    def __len__(self) -> int:
        return len(self.bodies) + len(self.linear)

    def values(self, which: np.ndarray) -> np.ndarray:
        """Of the terms with these rising numbers. Shape (terms, rows)."""
        rules, others = np.split(which, [which.searchsorted(len(self.bodies))])
        matches = np.unpackbits(self._bytes[rules], axis=1, count=self._rows, bitorder="little")
        return np.vstack([matches, self._numbers[others - len(self.bodies)]])

    def products(self, vector: np.ndarray) -> np.ndarray:
        """Every term's inner product with a vector over the rows."""
        # Each run of eight rows has 256 possible sums, which a rule's byte looks up.
        sums = np.append(vector, np.zeros(-len(vector) % 8)).reshape(-1, 8) @ _BITS_OF_BYTE
        found = np.zeros(len(self.bodies))
        for start in range(0, len(sums), 32):
            block = self._bytes[:, start : start + 32]
            found += sums[start : start + 32].take(block + 256 * np.arange(block.shape[1])).sum(axis=1)
        return np.append(found, self._numbers @ vector)
