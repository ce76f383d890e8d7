"""What a saved model keeps besides its rules: how to read new rows, and what the training rows were like."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from rulefront.data.distribution import Distribution
from rulefront.data.labels import Label, as_text
from rulefront.data.records import from_data
from rulefront.errors import InputError
from rulefront.reading.profiles import Profile
from rulefront.rules.conditions import OneOf, Threshold
from rulefront.rules.rule import Rule

# Its square must be finite.
_LARGEST_FIGURE = 1e120


@dataclass(frozen=True)
class Promise:
    """A balanced accuracy on the test or the training rows, with each class's `rows` and how many were `right`."""

    score: float
    basis: Literal["test", "training"]
    rows: Mapping[str, int]
    right: Mapping[str, int]

    def __post_init__(self) -> None:
        if not all(0 < rows >= self.right.get(label, rows + 1) for label, rows in self.rows.items()):
            raise ValueError("the promised score does not fit its rows")

    @staticmethod
    def of(basis: Literal["test", "training"], classes: Sequence[Label], confusion: ArrayLike) -> "Promise":
        counts = np.asarray(confusion, dtype=int)
        present = {as_text(label): place for place, label in enumerate(classes) if counts[place].any()}
        rows = {label: int(counts[place].sum()) for label, place in present.items()}
        right = {label: int(counts[place, place]) for label, place in present.items()}
        return Promise(fmean(right[label] / rows[label] for label in rows), basis, rows, right)

    def recall(self, labels: Sequence[str]) -> tuple[float, float]:
        """The mean recall of these classes, and its variance after Agresti and Caffo."""
        right, rows = (np.array([counts[label] for label in labels]) for counts in (self.right, self.rows))
        smoothed = (right + 1) / (rows + 2)
        return float((right / rows).mean()), float((smoothed * (1 - smoothed) / rows).sum()) / len(labels) ** 2


@dataclass(frozen=True)
class AmountPromise:
    """On so many test or training `rows`, each counted once: the mean absolute error, and the share within range.

    `bias` is the mean of the true amounts less that of the given ones. It and `mae` have a standard error.
    """

    basis: Literal["test", "training"]
    rows: int
    mae: float
    mae_error: float
    bias: float
    bias_error: float
    within_range: float

    def __post_init__(self) -> None:
        sizes = (self.mae, self.mae_error, abs(self.bias), self.bias_error)
        if not (self.rows and 0 <= self.within_range <= 1 and all(0 <= size <= _LARGEST_FIGURE for size in sizes)):
            raise ValueError("the promised error is out of range")

    @staticmethod
    def of(
        basis: Literal["test", "training"], amounts: np.ndarray, truth: np.ndarray, groups: np.ndarray | None = None
    ) -> "AmountPromise":
        """`amounts` are those given, with the ends of their ranges. Rows that belong together share a group."""

        def mean_and_error(values: np.ndarray) -> tuple[float, float]:
            parts = (values - values.mean()) / len(values)
            return float(values.mean()), float(np.linalg.norm(parts if groups is None else np.bincount(groups, parts)))

        given, low, high = amounts
        misses, within = truth - given, float(((low <= truth) & (truth <= high)).mean())
        return AmountPromise(basis, len(truth), *mean_and_error(np.abs(misses)), *mean_and_error(misses), within)


@dataclass(frozen=True)
class AmountsGiven:
    """The mean and the standard deviation of the amounts that the training rows got."""

    mean: float
    deviation: float

    def __post_init__(self) -> None:
        if not (abs(self.mean) <= _LARGEST_FIGURE and 0 <= self.deviation <= _LARGEST_FIGURE):
            raise ValueError("the mean amount is out of range")


@dataclass(frozen=True)
class Baseline:
    """What the rules with this `fingerprint` did on the training rows.

    `by_rule` counts rows by the rule's number, where 0 is a tree's fallback. `by_class` counts the decisions, and
    `flagged` is the class of interest. Rules for amounts have `given` for those, and `amounts` for the `promise`.
    """

    fingerprint: str
    by_rule: tuple[int, ...]
    by_class: Mapping[str, int] = field(default_factory=dict)
    flagged: str = ""
    promise: Promise | None = None
    amounts: AmountPromise | None = None
    given: AmountsGiven | None = None

    def __post_init__(self) -> None:
        if not (self.promise is not None) == (self.amounts is None) == (self.given is None):
            raise ValueError("it needs one promised score")


@dataclass(frozen=True)
class ColumnRecord:
    profile: Profile
    training: Distribution


@dataclass(frozen=True)
class ModelSchema:
    """`columns` has every column that the learner saw, and `rows` counts the training rows.

    A target of amounts has a `target_profile`, by which a later file's true amounts are read.
    """

    rows: int
    columns: Mapping[str, ColumnRecord]
    baseline: Baseline
    target: str | None = None
    target_profile: Profile | None = None

    def __post_init__(self) -> None:
        counts = [*self.baseline.by_rule, sum(self.baseline.by_class.values())]
        for column in self.columns.values():
            spread = column.training
            counts += [spread.gaps + sum(spread.counts) + sum(spread.categories.values()) + spread.others, spread.lone]
        if not self.rows or max(counts) > self.rows:
            raise ValueError("its counts exceed its rows")

    @staticmethod
    def from_data(data: Any) -> "ModelSchema":
        try:
            return from_data(ModelSchema, data)
        except (TypeError, ValueError) as error:
            cause = error if isinstance(error, ValueError) else "a part is lacking"
            raise InputError(f"The schema that is saved with these rules is damaged: {cause}.") from None


def fingerprint(lines: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(lines).encode(errors="surrogatepass")).hexdigest()[:16]


def inferred_profiles(rules: Iterable[Rule]) -> dict[str, Profile]:
    """Each column is taken to be what the conditions treat it as."""
    values: dict[str, set[str]] = {}
    thresholds: dict[str, list[float]] = {}
    for rule in rules:
        if rule.linear:
            thresholds.setdefault(rule.linear.column, [])
        for condition in rule.conditions:
            known = values.setdefault(condition.column, set())
            if isinstance(condition, Threshold):
                thresholds.setdefault(condition.column, []).append(condition.value)
            elif condition.codes:
                thresholds.setdefault(condition.column, [])
            elif isinstance(condition, OneOf):
                known |= condition.values
    profiles = {name: Profile("categorical", frozenset(found)) for name, found in values.items()}
    return profiles | {name: Profile("numeric", thresholds=tuple(found)) for name, found in thresholds.items()}
