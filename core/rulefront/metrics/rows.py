"""Rows with their true classes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rulefront.data.features import Features
from rulefront.data.labels import Label, encode_amounts, encode_labels, find_label
from rulefront.data.task import REGRESSION
from rulefront.errors import InputError, listing
from rulefront.metrics.dependence import design_effect
from rulefront.metrics.worth import ALIKE, Worth
from rulefront.rules.bitsets import RowSets, to_bits, to_mask
from rulefront.rules.ruleset import RuleSet

AMOUNTS = ("amounts",)


class LabelledRows:
    """Rows with their true classes, prepared once for measuring many rule sets.

    Rows that belong together share a number in `groups`. Rows that have `amounts` are all of the one class `AMOUNTS`,
    so that whatever divides, samples or counts rows serves both tasks.
    """

    def __init__(
        self,
        features: Features,
        y: np.ndarray,
        classes: Sequence[Label],
        groups: np.ndarray | None = None,
        worth: Worth = ALIKE,
        amounts: np.ndarray | None = None,
    ) -> None:
        self.amounts = amounts
        self.groups = groups
        self.worth = worth
        self.features = features
        self.y = y
        self.classes = tuple(classes)
        self.rows = RowSets(features)
        self.class_bits = self.bits_by_class(y)

    def __len__(self) -> int:
        return len(self.y)

    @property
    def true_amounts(self) -> np.ndarray:
        assert self.amounts is not None
        return self.amounts

    @property
    def shares(self) -> np.ndarray:
        """The rows' weights, adding up to 1."""
        weights = np.ones(len(self)) if self.worth.weights is None else self.worth.weights
        return weights / weights.sum()

    def standardised(self, amounts: np.ndarray) -> np.ndarray:
        """On the scale where these rows' own amounts have mean 0 and variance 1."""
        centre = self.shares @ self.true_amounts
        return (amounts - centre) / (np.sqrt(self.shares @ (self.true_amounts - centre) ** 2) or 1)

    def bits_by_class(self, positions: np.ndarray) -> list[int]:
        return [to_bits(positions == position) for position in range(len(self.classes))]

    def classes_in(self, bits_by_class: Sequence[int]) -> np.ndarray:
        """The reverse of `bits_by_class`."""
        return np.argmax([to_mask(bits, len(self)) for bits in bits_by_class], axis=0)

    def positions_of(self, ruleset: RuleSet) -> np.ndarray:
        """For each of the set's classes, its position among ours."""
        if self.amounts is not None:
            return np.zeros(len(ruleset.classes), dtype=np.intp)
        if ruleset.classes == self.classes:
            return np.arange(len(self.classes))
        return np.array([find_label(label, self.classes) for label in ruleset.classes])

    def decide(self, ruleset: RuleSet) -> tuple[np.ndarray, np.ndarray]:
        """For each row, the deciding rule's number and the predicted class's position."""
        decisions = ruleset.decide(self.rows)
        return decisions.rule, self.positions_of(ruleset)[decisions.label]

    def design_effect(self, outcome: np.ndarray, among: np.ndarray) -> float:
        """By how many times the groups raise the variance of an outcome's share `among` these rows, a mask."""
        alike = np.zeros(np.count_nonzero(among), dtype=np.intp)
        return design_effect(outcome[among], alike, None if self.groups is None else self.groups[among])

    @property
    def truths(self) -> np.ndarray:
        """Shape (rows, classes): each row's weight, under its true class."""
        truths = np.eye(len(self.classes))[self.y]
        return truths if self.worth.weights is None else truths * self.worth.weights[:, None]

    def count(self, bits: int) -> list[int]:
        """How many of these rows each class has."""
        return [(bits & members).bit_count() for members in self.class_bits]


def labelled_rows(rulesets: Sequence[RuleSet], X: Any, y: Any, *, all_columns: bool = False) -> LabelledRows:
    """A frame and its labels, prepared for these rule sets. Classes that only they name come last."""
    if not all(isinstance(rules, RuleSet) for rules in rulesets):
        raise InputError("Expected a RuleSet, such as a fitted learner's ruleset_.")
    for rules in () if isinstance(X, Features) else rulesets:
        X = rules.read(X)
    features = Features.of(X, None if all_columns else dict.fromkeys(c for rules in rulesets for c in rules.columns))
    for rules in rulesets if all_columns else ():
        # Conditions are about to be chosen on these rows.
        features = features.with_codes(rules.known_codes)
    amounts = encode_amounts(y) if any(rules.task == REGRESSION for rules in rulesets) else None
    found, codes = encode_labels(y) if amounts is None else (AMOUNTS, np.zeros(len(amounts), dtype=np.intp))
    if len(codes) != len(features) or not len(codes):
        raise InputError(f"There are {len(features)} rows and {len(codes)} labels; each row needs one label.")
    if amounts is not None:
        if any(rules.task != REGRESSION for rules in rulesets):
            raise InputError("Rules that give amounts cannot be set beside rules that give classes.")
        return LabelledRows(features, codes, found, amounts=amounts)
    classes = list(found)
    for rules in rulesets:
        if all(find_label(label, found) is None for label in rules.classes):
            raise InputError(f"The rules predict {listing(rules.classes)}, but the target holds {listing(found)}.")
        classes += [label for label in rules.classes if find_label(label, classes) is None]
    return LabelledRows(features, codes, classes)
