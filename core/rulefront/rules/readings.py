"""What a rule set needs besides its rules when they are summed, graded or matched in part."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from rulefront.data.features import Features
from rulefront.data.labels import Label
from rulefront.errors import InputError
from rulefront.rules.conditions import numbers_of

# Totals, grades and distances this close are level, so that the order of adding up never changes a decision.
TIE = 1e-9
# Log odds are held within this before they become a probability, so that nothing overflows.
WIDEST_ODDS = 500.0


@dataclass(frozen=True)
class Linear:
    """A column's number, held between `low` and `high`. A gap, or one of its `codes`, counts as `if_missing`."""

    column: str
    low: float
    high: float
    if_missing: float
    codes: frozenset[float] = frozenset()

    def __post_init__(self) -> None:
        if not self.low <= self.high:
            raise InputError(f'The range of the term for "{self.column}" ends below its start.')

    def values(self, features: Features) -> np.ndarray:
        cells = numbers_of(features, self.column, self.codes)
        return np.where(np.isnan(cells), self.if_missing, cells.clip(self.low, self.high))


@dataclass(frozen=True)
class Sums:
    """An additive set keeps one total, a log odds, for each `scored` class. The furthest above its cut-off wins.

    A single total decides for its class if it is above the cut-off, and otherwise for `against`. Without `cutoffs`
    they are zero. On a scorecard the rules' weights are whole points, each worth `per_point` in log odds. With
    two classes, its cut-off is the points `needed`; if None, the fewest that make the class the likelier.
    """

    scored: tuple[Label, ...]
    against: Label | None = None
    per_point: tuple[float, ...] | None = None
    cutoffs: tuple[float, ...] = ()
    needed: int | None = None

    def __post_init__(self) -> None:
        if (len(self.scored) == 1) != (self.against is not None) or len(set(self.classes)) != len(self.classes):
            raise InputError("An additive set scores one class against another, or several different classes.")
        if self.per_point is not None and (len(self.per_point) != len(self.scored) or min(self.per_point) < 1e-6):
            raise InputError("On a scorecard, each class's points must be worth more than zero.")
        if self.cutoffs and (len(self.cutoffs) != len(self.scored) or self.is_single_card):
            raise InputError("Each scored class has one cut-off. A scorecard of two classes has the points needed.")
        if self.needed is not None and not (self.is_single_card and abs(self.needed) <= 2**53):
            raise InputError("Only a scorecard of two classes has a number of points needed, of at most 15 digits.")

    @property
    def is_single_card(self) -> bool:
        return bool(self.per_point) and self.against is not None

    @property
    def classes(self) -> tuple[Label, ...]:
        return self.scored if self.against is None else (*self.scored, self.against)

    def toward(self, label: Label, weights: Sequence[float]) -> float:
        """How much a rule of these weights speaks for a class."""
        return weights[self.scored.index(label)] if label in self.scored else -weights[0]

    def moved(self, weights: Sequence[float]) -> list[tuple[Label, float]]:
        """The totals that a rule changes, each with its weight. There is always one."""
        return [pair for pair in zip(self.scored, weights, strict=True) if pair[1]] or [(self.scored[0], 0.0)]

    def concerned(self, weights: Sequence[float]) -> Label:
        """The class that a rule speaks for; of several totals, the one that it moves most."""
        if self.against is not None:
            return self.scored[0] if weights[0] > 0 else self.against
        return self.scored[int(np.abs(weights).argmax())]

    def points_needed(self, intercept: float) -> int:
        """The least points with which a two-class scorecard decides for its class."""
        return self.likelier_from(intercept) if self.needed is None else self.needed

    def likelier_from(self, intercept: float) -> int:
        """The least points with which its class is the likelier."""
        return math.floor(np.clip((TIE - intercept) / (self.per_point or (1,))[0], -1e18, 1e18)) + 1

    def intercept_needing(self, points: float) -> float:
        """The intercept that puts even odds half a point below `points`."""
        return round((self.per_point or (1,))[0] * (0.5 - points), 12)


@dataclass(frozen=True)
class LeadOdds:
    """A class's log odds under graded pattern trees, from its lead: its score less the best of the other classes."""

    label: Label
    intercept: float
    per_lead: float


@dataclass(frozen=True)
class Nearest:
    """A row that matches no rule goes to the rule of which it meets the greatest share, or to the nearest box.

    A class's score is its best rule's share. The row is undecided if the top score is below `floor`, or
    leads by less than `margin`. `ranges` holds the width by which a numeric column's distances are divided.
    """

    by: Literal["rule", "box"] = "rule"
    floor: float = 0.0
    margin: float = 0.0
    ranges: tuple[tuple[str, float], ...] = ()

    def __post_init__(self) -> None:
        if self.by not in ("rule", "box"):
            raise InputError(f'Unmatched rows go to the nearest "rule" or "box", not "{self.by}".')
        if not (0 <= self.floor <= 1 and 0 <= self.margin <= 1):
            raise InputError("The floor and the margin for abstaining are shares from 0 to 1.")
        if not all(width > 0 and self.by == "box" for _, width in self.ranges):
            raise InputError("A column's span is above zero, and needs the nearest-box reading.")

    @property
    def abstains(self) -> bool:
        return bool(self.floor or self.margin)
