"""What flagging some rows would give, for many choices of rows at once."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rulefront.metrics.axes import COST, Axes
from rulefront.metrics.costs import position_of
from rulefront.metrics.limits import RECALL, Limits
from rulefront.metrics.rows import LabelledRows


@dataclass(frozen=True, eq=False)
class Flags:
    """Sums over the rows that each choice flags, shape (choices, 3), and over `everyone`, shape (3,).

    The three are the weight of all classes, that of the class of interest, and the money that flagging saves.
    `spread` has, for all rows and for the class of interest, the weight that tells as much as one separate row.
    """

    sums: np.ndarray
    everyone: np.ndarray
    spread: tuple[float, float]

    @property
    def flagged(self) -> np.ndarray:
        return self.sums[:, 0] / self.everyone[0]

    @property
    def recall(self) -> np.ndarray:
        return self.sums[:, 1] / (self.everyone[1] or 1)

    @property
    def precision(self) -> np.ndarray:
        return self.sums[:, 1] / np.where(self.sums[:, 0] > 0, self.sums[:, 0], 1)

    def shortfalls(self, limits: Limits, z: float, z_flagged: float) -> np.ndarray:
        rows, members = self.everyone[:2] / self.spread
        precision = self.precision, self.sums[:, 0] / self.spread[0]
        return limits.shortfalls((self.flagged, rows), (self.recall, members), precision, z, z_flagged)

    def merits(self, axes: Axes) -> np.ndarray:
        """In the order of the run's score. Of choices that catch as many, the one that flags fewer leads."""
        if axes.score == COST:
            return self.sums[:, 2] / self.everyone[0]
        return self.recall - 1e-9 * self.flagged if axes.score == RECALL else 1 - self.flagged

    def best_first(self, limits: Limits, axes: Axes, z: float, z_flagged: float) -> np.ndarray:
        """The choices that keep the limits, best first, and then the others, nearest first."""
        return np.lexsort((-self.merits(axes), self.shortfalls(limits, z, z_flagged)))


class Operating:
    """Some labelled rows, ready to be flagged. `cases` are their weights, where they are a sample.

    Given `chances`, each row counts by its own towards the class of interest, whatever its label.
    """

    def __init__(
        self, rows: LabelledRows, axes: Axes, cases: np.ndarray | None = None, chances: np.ndarray | None = None
    ) -> None:
        assert axes.positive is not None
        own = np.ones(len(rows)) if rows.worth.weights is None else rows.worth.weights
        weights, wanted = own if cases is None else cases, rows.y == position_of(axes.positive, rows.classes)
        stakes = np.zeros(len(rows))
        if rows.worth.stakes is not None:
            stakes = rows.worth.stakes * weights / np.where(own > 0, own, 1)
        elif axes.costs:
            stakes = axes.costs.by_class(rows.classes)[rows.y] * weights
        self.by_row = np.column_stack([weights, weights * wanted, np.where(wanted, stakes, -stakes)])
        self.everyone = self.by_row.sum(axis=0)
        squares = (self.by_row[:, :2] ** 2).sum(axis=0)
        spread = np.where(squares > 0, squares, 1) / np.where(squares > 0, self.everyone[:2], 1)
        self._spread = tuple(spread * rows.design_effect(wanted, np.ones(len(rows), dtype=bool)))
        if chances is not None:
            self.by_row[:, 1] = weights * chances
            self.everyone = self.by_row.sum(axis=0)

    def flags(self, sums: Any) -> Flags:
        return Flags(np.reshape(sums, (-1, 3)), self.everyone, self._spread)

    def sums(self, risks: np.ndarray, levels: np.ndarray) -> np.ndarray:
        """For each of the falling `levels`, over the rows whose risk is at least that."""
        first = (-levels).searchsorted(-risks)
        return np.column_stack([np.bincount(first, each, len(levels) + 1)[:-1].cumsum() for each in self.by_row.T])


def falling_levels(risks: np.ndarray) -> np.ndarray:
    return np.unique(risks)[::-1]


def level_after(levels: np.ndarray, place: int) -> float:
    """The highest risk that is not flagged along with `levels[place]`."""
    return float(levels[place + 1] if place + 1 < len(levels) else levels[place] - 1)
