"""Every figure of a rule set on some labelled rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rulefront.data.features import Features
from rulefront.data.labels import Label, as_text, encode_labels, find_label
from rulefront.errors import InputError, listing
from rulefront.metrics import scores
from rulefront.metrics.costs import Costs
from rulefront.metrics.crep import crep
from rulefront.rules.bitsets import RowSets, to_bits
from rulefront.rules.conditions import Missing, OneOf
from rulefront.rules.deciding import Decisions, points
from rulefront.rules.ruleset import Outcome, RuleSet

# By whether a rule has categorical conditions, and whether it has numeric ones.
_MIXES = {
    (True, False): "categorical",
    (False, True): "numeric",
    (True, True): "mixed",
    (False, False): "none",
}


@dataclass(frozen=True)
class Metrics:
    """Scores are shares from 0 to 1. Per-rule lists follow the rules, and per-class lists `classes`.

    `class_counts` has the true classes of the rows that each rule decides, and `uncovered_counts` those
    of the rows that a tree leaves to its fallback. `decided_by` is the share of rows by the kinds of
    condition in their rule. `fidelity` is the share on which the rules agree with the ensemble, if any.

    An additive set also has `matched_counts`, the true classes of the rows that each rule matches, and a two-class
    scorecard `counts_by_points`, those of the rows with each total. `rows_nearest` are the rows that each rule
    decides without their matching it. A set that abstains is scored as if it had to answer, and also has the share
    `answered` and the accuracy on those rows.
    """

    balanced_accuracy: float
    accuracy: float
    roc_auc: float | None
    f1: float
    fidelity: float | None
    rules: int
    conditions: int
    largest_value_set: int
    micro_crep: float
    macro_crep: float
    balanced_crep: float
    class_costs: list[float | None]
    rows: int
    rows_decided: list[int]
    rows_matched: list[int]
    rows_uncovered: int
    precisions: list[float | None]
    reading_costs: list[int]
    classes: list[str]
    class_counts: list[list[int]]
    uncovered_counts: list[int]
    confusion: list[list[int]]
    decided_by: dict[str, float]
    matched_counts: list[list[int]] | None = None
    answered: float | None = None
    accuracy_answered: float | None = None
    rows_nearest: list[int] | None = None
    counts_by_points: list[list[Any]] | None = None

    def to_data(self, costs: Costs | None = None) -> dict[str, Any]:
        """With `costs`, also the cost per row and the rates for the class of interest."""
        return vars(self) | (costs.figures(self.confusion, self.classes) if costs else {})


class LabelledRows:
    """Rows with their true classes, prepared once for measuring many rule sets."""

    def __init__(self, features: Features, y: np.ndarray, classes: Sequence[Label]) -> None:
        self.features = features
        self.y = y
        self.classes = tuple(classes)
        self.rows = RowSets(features)
        self.class_bits = self.bits_by_class(y)

    def __len__(self) -> int:
        return len(self.y)

    def bits_by_class(self, positions: np.ndarray) -> list[int]:
        return [to_bits(positions == position) for position in range(len(self.classes))]

    def positions_of(self, ruleset: RuleSet) -> np.ndarray:
        """For each of the set's classes, its position among ours."""
        return np.array([find_label(label, self.classes) for label in ruleset.classes])

    def decide(self, ruleset: RuleSet) -> tuple[np.ndarray, np.ndarray]:
        """For each row, the deciding rule's number and the predicted class's position."""
        decisions = ruleset.decide(self.rows)
        return decisions.rule, self.positions_of(ruleset)[decisions.label]

    def count(self, bits: int) -> list[int]:
        """How many of these rows each class has."""
        return [(bits & members).bit_count() for members in self.class_bits]


def labelled_rows(rulesets: Sequence[RuleSet], X: Any, y: Any, *, all_columns: bool = False) -> LabelledRows:
    """A frame and its labels, prepared for these rule sets. Classes that only they name come last."""
    if not all(isinstance(rules, RuleSet) for rules in rulesets):
        raise InputError("Expected a RuleSet, such as a fitted learner's ruleset_.")
    features = Features.of(X, None if all_columns else dict.fromkeys(c for rules in rulesets for c in rules.columns))
    found, codes = encode_labels(y)
    if len(codes) != len(features) or not len(codes):
        raise InputError(f"There are {len(features)} rows and {len(codes)} labels; each row needs one label.")
    classes = list(found)
    for rules in rulesets:
        if all(find_label(label, found) is None for label in rules.classes):
            raise InputError(f"The rules predict {listing(rules.classes)}, but the target holds {listing(found)}.")
        classes += [label for label in rules.classes if find_label(label, classes) is None]
    return LabelledRows(features, codes, classes)


def evaluate(rules: RuleSet, X: Any, y: Any, *, ensemble_predictions: Any = None) -> Metrics:
    """Measure a rule set on a frame and its true labels. Fidelity needs `ensemble_predictions`."""
    rows = labelled_rows([rules], X, y)
    ensemble_bits = None
    if ensemble_predictions is not None:
        labels, predicted = encode_labels(ensemble_predictions)
        if len(predicted) != len(rows):
            raise InputError(f"There are {len(rows)} rows and {len(predicted)} predictions of the ensemble.")
        positions = np.array([find_label(label, rows.classes) for label in labels])
        ensemble_bits = rows.bits_by_class(positions[predicted])
    return measure(rules, rows, ensemble_bits)


def measure(ruleset: RuleSet, rows: LabelledRows, ensemble_bits: Sequence[int] | None = None) -> Metrics:
    """`ensemble_bits` holds, by class, the rows to which the ensemble gives it."""
    size, classes = len(ruleset), len(rows.classes)
    positions = rows.positions_of(ruleset)
    outcomes = ruleset.outcomes(rows.rows)
    counts = np.array([rows.count(outcome.decided) for outcome in outcomes])
    decided = counts.sum(axis=1)
    # The rows of a group get the same answer at the same cost: those of one rule, or else each row alone.
    if ruleset.first_match:
        numbers = np.array([outcome.number for outcome in outcomes])
        groups = Decisions(numbers, ruleset.class_table[numbers], np.array([outcome.cost for outcome in outcomes]))
        members = counts
    else:
        groups, members = ruleset.decide(rows.rows), np.eye(classes, dtype=int)[rows.y]
    predicted = positions[groups.label]
    confusion = np.array([np.bincount(predicted, of_class, classes) for of_class in members.T], dtype=int)
    right = members[np.arange(len(members)), predicted]
    right_by_rule = np.bincount(groups.rule, right, size + 1)[1:]
    probabilities = np.zeros(members.shape)
    probabilities[:, positions] = ruleset.probabilities_of(groups)
    reading = crep(groups.cost, members.sum(axis=1), predicted, classes)
    fidelity = None
    if ensemble_bits is not None:
        given = [o.decided for o in outcomes] if ruleset.first_match else rows.bits_by_class(predicted)
        labels = predicted if ruleset.first_match else range(classes)
        fidelity = sum((bits & ensemble_bits[c]).bit_count() for bits, c in zip(given, labels, strict=True)) / len(rows)
    answered = groups.answered
    return Metrics(
        balanced_accuracy=scores.balanced_accuracy(confusion),
        accuracy=scores.accuracy(confusion),
        roc_auc=scores.roc_auc(probabilities, members),
        f1=scores.macro_f1(confusion),
        fidelity=fidelity,
        rules=ruleset.size,
        conditions=ruleset.length,
        largest_value_set=max((len(c.values) for c in ruleset.conditions if isinstance(c, OneOf)), default=0),
        micro_crep=reading.micro,
        macro_crep=reading.macro,
        balanced_crep=reading.balanced,
        class_costs=list(reading.by_class),
        rows=len(rows),
        rows_decided=decided[:size].tolist(),
        rows_matched=[outcome.matched.bit_count() for outcome in outcomes[:size]],
        rows_uncovered=int(decided[size:].sum()),
        precisions=[float(right_by_rule[i] / decided[i]) if decided[i] else None for i in range(size)],
        reading_costs=list(ruleset.costs),
        classes=[as_text(label) for label in rows.classes],
        class_counts=counts[:size].tolist(),
        uncovered_counts=counts[size:].sum(axis=0).tolist(),
        confusion=confusion.tolist(),
        decided_by=_decided_by(ruleset, outcomes, rows.features),
        matched_counts=[rows.count(outcome.matched) for outcome in outcomes] if ruleset.sums else None,
        answered=None if answered is None else float(answered.mean()),
        accuracy_answered=float(right[answered].mean()) if answered is not None and answered.any() else None,
        rows_nearest=[(o.decided & ~o.matched).bit_count() for o in outcomes] if ruleset.nearest else None,
        counts_by_points=_counts_by_points(ruleset, rows),
    )


def _counts_by_points(ruleset: RuleSet, rows: LabelledRows) -> list[list[Any]] | None:
    sums = ruleset.sums
    if not (sums and sums.per_point and sums.against is not None):
        return None
    reached, level = np.unique(points(ruleset.rules, sums, rows.rows)[0], return_inverse=True)
    counts = np.bincount(level * len(rows.classes) + rows.y, minlength=len(reached) * len(rows.classes))
    return [[int(total), line] for total, line in zip(reached, counts.reshape(len(reached), -1).tolist(), strict=True)]


def _decided_by(ruleset: RuleSet, outcomes: Sequence[Outcome], features: Features) -> dict[str, float]:
    counts = dict.fromkeys(_MIXES.values(), 0)
    for outcome in outcomes:
        rules = ruleset.rules if ruleset.reads_all else ruleset.rules[outcome.number - 1 : outcome.number]
        categorical = [
            features.column(c.column)[0].categorical if isinstance(c, Missing) else isinstance(c, OneOf)
            for rule in rules
            for c in rule.conditions
        ] + [False for rule in rules if rule.linear]
        counts[_MIXES[any(categorical), not all(categorical)]] += outcome.decided.bit_count()
    return {mix: count / len(features) for mix, count in counts.items()}
