"""What errors cost the user, and the rates that concern their class of interest."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np

from rulefront.data.labels import Label, as_text, find_label
from rulefront.errors import InputError, unknown_name

_WIDEST_RATIO = 1e6


def position_of(label: Label, classes: Sequence[Label]) -> int:
    """The class that the user names, letter case aside."""
    texts = [as_text(known) for known in classes]
    position = find_label(label, classes)
    if position is None:
        position = find_label(as_text(label).casefold(), [text.casefold() for text in texts])
    if position is None:
        raise InputError(unknown_name("class", as_text(label), texts))
    return position


@dataclass(frozen=True)
class Costs:
    """A row of the class `positive` that is not recognised costs `missed`. Any other error costs `false_alarm`.

    >>> Costs("bad", missed=5).per_row([[8, 2], [10, 80]], ["bad", "good"])
    0.2
    """

    positive: Label
    missed: float
    false_alarm: float = 1.0

    def __post_init__(self) -> None:
        if not (0 < self.missed < np.inf and 0 < self.false_alarm < np.inf):
            raise InputError("Each error's cost must be a number above zero.")
        if not 1 / _WIDEST_RATIO <= self.missed / self.false_alarm <= _WIDEST_RATIO:
            raise InputError(f"One error may cost at most {_WIDEST_RATIO:,.0f} times the other.")

    def by_class(self, classes: Sequence[Label]) -> np.ndarray:
        """The cost of getting a row wrong, by its true class. These are the class weights too."""
        return np.where(np.arange(len(classes)) == position_of(self.positive, classes), self.missed, self.false_alarm)

    def per_row(self, confusion: Sequence[Sequence[int]], classes: Sequence[Label]) -> float:
        counts = np.array(confusion)
        return float(self.by_class(classes) @ (counts.sum(axis=1) - counts.diagonal()) / counts.sum())

    def figures(self, confusion: Sequence[Sequence[int]], classes: Sequence[Label]) -> dict[str, float | None]:
        return {
            "cost": self.per_row(confusion, classes),
            **asdict(rates(confusion, position_of(self.positive, classes))),
        }

    def avoided(self, confusion: Sequence[Sequence[int]], classes: Sequence[Label]) -> float:
        """The share of the greatest possible cost that is avoided: a score on the scale of balanced accuracy."""
        counts, weights = np.array(confusion), self.by_class(classes)
        return float(weights @ counts.diagonal() / (weights @ counts.sum(axis=1)))


@dataclass(frozen=True)
class Rates:
    """Shares for a class of interest; None where there is no row to divide by."""

    flagged: float
    recall: float | None
    precision: float | None
    false_alarms: float | None
    errors: float


def rates(confusion: Sequence[Sequence[int]], positive: int) -> Rates:
    counts = np.array(confusion)
    rows, hits = counts.sum(), counts[positive, positive]
    members, flagged = counts[positive].sum(), counts[:, positive].sum()

    def share(part: int, whole: int) -> float | None:
        return float(part / whole) if whole else None

    false_alarms = share(flagged - hits, rows - members)
    return Rates(
        float(flagged / rows),
        share(hits, members),
        share(hits, flagged),
        false_alarms,
        float(1 - counts.trace() / rows),
    )


def position_of_interest(confusion: Sequence[Sequence[int]], classes: Sequence[Label], named: Label | None) -> int:
    """The class that the user has named, or else the rarest."""
    return int(np.sum(confusion, axis=1).argmin()) if named is None else position_of(named, classes)
