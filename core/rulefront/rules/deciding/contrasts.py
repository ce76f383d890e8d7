"""Which columns of a tree's rule speak for its class. A path also passes tests that speak against it."""

from collections.abc import Sequence

import numpy as np

from rulefront.rules.regions import EVERYTHING, Region, box_of, comparable, intersection, is_empty
from rulefront.rules.rule import Rule


class Contrasts:
    """Holds each rule against the rules that a row would reach if it differed in some column."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self._boxes = [box_of(rule.premises) or {} for rule in rules]
        # A rule does not say how many rows it has, but each condition leaves about half.
        self._sizes = 0.5 ** np.array([rule.length for rule in rules])
        self._regions: dict[str, tuple[list[Region], np.ndarray]] = {}
        self._apart: dict[tuple[str, Region], np.ndarray] = {}

    def pulls(self, index: int, chances: np.ndarray) -> dict[str, float]:
        """By column, how much lower `chances`, which are by rule, are beyond its bounds. Near rules count most."""
        apart = {column: self._apart_from(column, region) for column, region in self._boxes[index].items()}
        weights = self._sizes / np.maximum(sum(apart.values()), 1) ** 2
        falls = weights * (chances[index] - chances)
        return {column: round(float(falls[own].sum() / (weights[own].sum() or 1)), 9) for column, own in apart.items()}

    def _apart_from(self, column: str, region: Region) -> np.ndarray:
        """A mask of the rules that admit none of these values."""
        if column not in self._regions:
            places: dict[Region, int] = {}
            of_rule = [places.setdefault(box.get(column, EVERYTHING), len(places)) for box in self._boxes]
            self._regions[column] = list(places), np.array(of_rule)
        regions, place = self._regions[column]
        if (column, region) not in self._apart:
            apart = [comparable(region, other) and is_empty(intersection(region, other)) for other in regions]
            self._apart[column, region] = np.array(apart)
        return self._apart[column, region][place]
