"""Which classes some rows were given: in whole rows, by weight and in money. True classes are a matrix's rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

import numpy as np

from rulefront.data.labels import as_text
from rulefront.metrics.dependence import design_effect
from rulefront.metrics.rows import LabelledRows
from rulefront.metrics.scores import FROM_CONFUSION, confusion_matrix


class Weighed(NamedTuple):
    """For each cell, the sum of its rows' weights and the sum of their squares, which intervals need."""

    sums: np.ndarray
    squares: np.ndarray

    def share(self, part: np.ndarray, whole: np.ndarray) -> tuple[float | None, float]:
        """The share of the cells `whole` that is also in `part`, and how many equal rows would tell it as well."""
        total = self.sums[whole].sum()
        if not total:
            return None, 0.0
        return float(self.sums[part & whole].sum() / total), float(total**2 / self.squares[whole].sum())


@dataclass(frozen=True, kw_only=True)
class Confusions:
    """`confusion` counts whole rows. `weighted` is there if rows have weights, and `money` if costs vary by row.

    Each of those has the matrices of a `Weighed`, by name. Where rows come in groups, `design_effect` of them tell as
    much as one row that stands alone.
    """

    classes: list[str]
    confusion: list[list[int]]
    weighted: dict[str, list[list[float]]] | None = None
    money: dict[str, list[list[float]]] | None = None
    design_effect: float | None = None

    @staticmethod
    def of_answers(rows: LabelledRows, given: np.ndarray) -> "Confusions":
        """`given` has each row's predicted class."""
        classes = len(rows.classes)

        def weighed(weights: np.ndarray | None) -> dict[str, Any] | None:
            if weights is None:
                return None
            return _stored(*(confusion_matrix(rows.y, given, classes, each) for each in (weights, weights**2)))

        return Confusions(
            classes=[as_text(label) for label in rows.classes],
            confusion=confusion_matrix(rows.y, given, classes).tolist(),
            weighted=weighed(rows.worth.weights),
            money=weighed(rows.worth.stakes),
            design_effect=None if rows.groups is None else design_effect(given == rows.y, rows.y, rows.groups),
        )

    @staticmethod
    def among(figures: Mapping[str, Any], classes: Sequence[str]) -> "Confusions":
        """From a model's figures by name."""
        known = {field.name: figures[field.name] for field in fields(Confusions) if field.name in figures}
        known["classes"] = list(classes)
        return Confusions(**known)

    @property
    def weighed(self) -> Weighed:
        """What every share is taken from."""
        return as_weighed(self.weighted or {"sums": self.confusion, "squares": self.confusion})

    def scores(self) -> dict[str, Any]:
        """These figures and the scores that follow from them, by their names in `Metrics`."""
        sums, own = self.weighed.sums, {field.name: getattr(self, field.name) for field in fields(Confusions)}
        return own | {name: score(sums) for name, score in FROM_CONFUSION.items()}

    def pooled(self, *others: "Confusions") -> "Confusions":
        def added(name: str) -> dict[str, Any] | None:
            parts = [getattr(each, name) for each in (self, *others)]
            return _stored(*np.sum([as_weighed(part) for part in parts], axis=0)) if all(parts) else None

        confusion = np.sum([each.confusion for each in (self, *others)], axis=0).tolist()
        return replace(self._plain, confusion=confusion, weighted=added("weighted"), money=added("money"))

    def all_given(self, label: int) -> "Confusions":
        """The same rows, had each been given this class."""

        def moved(matrix: Any) -> Any:
            return np.outer(np.sum(matrix, axis=1), np.arange(len(self.classes)) == label)

        weighted, money = (each and _stored(*map(moved, as_weighed(each))) for each in (self.weighted, self.money))
        return replace(self._plain, confusion=moved(self.confusion).tolist(), weighted=weighted, money=money)

    @property
    def _plain(self) -> "Confusions":
        return Confusions.among(vars(self), self.classes)


def as_weighed(stored: Mapping[str, Any]) -> Weighed:
    return Weighed(np.array(stored["sums"], dtype=float), np.array(stored["squares"], dtype=float))


def _stored(sums: np.ndarray, squares: np.ndarray) -> dict[str, Any]:
    return {"sums": sums.tolist(), "squares": squares.tolist()}
