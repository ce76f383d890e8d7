"""A tree under construction, and Weka's way of comparing weights."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

# Differences below this are ties. Kernels in other files compile it in: clear `__pycache__` after a change.
EPSILON = 1e-6


class Question(NamedTuple):
    """A two-way test of a number or, if `threshold` is NaN, a test with a branch for each category."""

    column: int
    threshold: float


@dataclass(frozen=True, slots=True, eq=False)
class Subtree:
    """`size` counts plain rows and `totals` their weights by class. Empty branches have no entry in `children`."""

    size: float
    totals: np.ndarray
    question: Question | None = None
    children: Mapping[int, "Subtree"] = field(default_factory=dict)

    @property
    def label(self) -> int:
        """The majority class; the first on near-ties."""
        label, record = 0, 0.0
        for position, total in enumerate(self.totals.tolist()):
            if total - record > EPSILON:
                label, record = position, total
        return label

    @property
    def errors(self) -> float:
        totals = self.totals.tolist()
        return sum(totals) - totals[self.label]

    @property
    def heaviest_branch(self) -> int:
        """The branch with the most rows; the last on near-ties."""
        heaviest, record = 0, 0.0
        for branch, child in self.children.items():
            if record - child.size < EPSILON:
                heaviest, record = branch, child.size
        return heaviest

    def as_leaf(self) -> "Subtree":
        return Subtree(self.size, self.totals)
