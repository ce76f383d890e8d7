"""Every figure of a rule set on some labelled rows."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pandas as pd

from rulefront.data.features import as_frame
from rulefront.data.labels import Label, encode_amounts, encode_labels, find_label
from rulefront.data.target import task_for
from rulefront.data.task import CLASSIFICATION, REGRESSION, Task
from rulefront.errors import InputError
from rulefront.metrics.amount_errors import AmountErrors, Spreads
from rulefront.metrics.complexity import Complexity
from rulefront.metrics.costs import Costs, position_of
from rulefront.metrics.judged import Judged, JudgedAmounts, judge
from rulefront.metrics.performance import Performance
from rulefront.metrics.rates import Rates
from rulefront.metrics.rows import LabelledRows, labelled_rows
from rulefront.metrics.tallies import Tallies
from rulefront.metrics.worth import Worth, row_weights
from rulefront.rules.conflicts import is_typed
from rulefront.rules.ruleset import RuleSet

AMOUNT_FIGURES = frozenset(field.name for record in (AmountErrors, Spreads) for field in fields(record))
_WITHOUT_CLASSES: dict[str, Any] = {
    **dict.fromkeys(("balanced_accuracy", "accuracy", "roc_auc", "f1", "precisions", "class_counts")),
    **{name: [] for name in ("classes", "confusion", "class_costs", "uncovered_counts")},
}
_ALSO_OF_CLASSES = (
    *("weighted", "money", "design_effect", "answered", "accuracy_answered", "matched_counts"),
    *("rows_nearest", "counts_by_points", "macro_crep", "balanced_crep"),
)


@dataclass(frozen=True, kw_only=True)
class Metrics(Tallies, Complexity, Performance, AmountErrors, Spreads):
    """The figures of every record above, by name. Per-rule lists follow the rules, and per-class lists `classes`.

    Cross-validated figures come from several sets, so those by rule and `class_costs` are None there.
    For amounts, the lists by class are empty, and the scores of classes None. For classes, those of amounts are.
    """

    @property
    def task(self) -> Task:
        return CLASSIFICATION if self.r2 is None else REGRESSION

    @property
    def plain_score(self) -> float:
        """Balanced accuracy, or R²."""
        return self.balanced_accuracy if self.r2 is None else self.r2

    @staticmethod
    def of(judged: Judged) -> "Metrics":
        figures = vars(Tallies.of(judged)) | vars(Complexity.of(judged))
        if not isinstance(judged, JudgedAmounts):
            return Metrics(**figures, **vars(Performance.of(judged)))
        figures |= vars(AmountErrors.of_amounts(judged.rows, judged.answers, judged.within)) | vars(Spreads.of(judged))
        return Metrics(**figures | _WITHOUT_CLASSES, fidelity=judged.fidelity, rows=len(judged.rows))

    def to_data(self, costs: Costs | None = None, positive: Label | None = None) -> dict[str, Any]:
        """With a class of interest, also its rates and their `intervals`. With `costs`, the cost per row and in all."""
        foreign = AMOUNT_FIGURES if self.task == CLASSIFICATION else {*_WITHOUT_CLASSES, *_ALSO_OF_CLASSES}
        data = {name: figure for name, figure in vars(self).items() if name not in foreign}
        if "r2" in data:
            data["r2"] = self.stated_r2
        positive = costs.positive if costs else positive
        if costs:
            data |= {"cost": costs.total(self) / float(self.weighed.sums.sum()), "total_cost": costs.total(self)}
        if positive is not None:
            figures = Rates.of(self, position_of(positive, self.classes)).figures()
            figures["sensitivity"], figures["positive_predictive_value"] = figures["recall"], figures["precision"]
            data |= {name: figure and figure.value for name, figure in figures.items()}
            data["intervals"] = {name: figure and [figure.low, figure.high] for name, figure in figures.items()}
        return data


def evaluate(
    rules: RuleSet,
    X: Any,
    y: Any,
    *,
    ensemble_predictions: Any = None,
    sample_weight: Any = None,
    costs: Costs | None = None,
) -> Metrics:
    """Measure a rule set on a frame and its true labels or amounts.

    Fidelity needs `ensemble_predictions`. `costs` are needed only if they are multiples of a column of the frame.

    >>> import rulefront
    >>> table = rulefront.read_table("german")
    >>> policy = rulefront.RuleSet.from_text('IF duration > 24 THEN "bad" ELSE "good"')
    >>> metrics = rulefront.evaluate(policy, table.X, table.y)
    >>> metrics.rows_decided, metrics.accuracy, metrics.micro_crep
    ([230, 770], 0.674, 1.0)
    """
    rules = suited_to(rules, y)
    rows = weighed_rows([rules], X, y, sample_weight, costs)
    if ensemble_predictions is None:
        return measure(rules, rows)
    if np.size(ensemble_predictions) != len(rows):
        raise InputError(f"There are {len(rows)} rows and {np.size(ensemble_predictions)} predictions of the ensemble.")
    if rows.amounts is not None:
        return measure(rules, rows, encode_amounts(ensemble_predictions))
    labels, predicted = encode_labels(ensemble_predictions)
    positions = np.array([find_label(label, rows.classes) for label in labels])
    return measure(rules, rows, rows.bits_by_class(positions[predicted]))


def suited_to(rules: RuleSet, y: Any) -> RuleSet:
    """Typed rules that give bare numbers give amounts, if the target holds such."""
    if not isinstance(rules, RuleSet) or rules.task == REGRESSION or rules.schema_source or not is_typed(rules):
        return rules
    target = pd.Series(np.ravel(y), name=getattr(y, "name", None))
    holds_amounts = target.dtype.kind in "iuf" and task_for(str(target.name), target, None) == REGRESSION
    return rules.as_amounts() if holds_amounts and rules.way.alike_by_rule else rules


def weighed_rows(rulesets: Sequence[RuleSet], X: Any, y: Any, sample_weight: Any, costs: Costs | None) -> LabelledRows:
    rows = labelled_rows(rulesets, X, y)
    if costs and rows.amounts is not None:
        raise InputError("Costs are those of a wrong class, and these rules give amounts.")
    weights = None if sample_weight is None else row_weights(sample_weight, len(rows))
    stakes = costs.by_row(as_frame(X), rows.y, rows.classes) if costs and costs.columns else None
    rows.worth = Worth.of(weights, stakes)
    return rows


def measure(ruleset: RuleSet, rows: LabelledRows, by_ensemble: Any = None) -> Metrics:
    return Metrics.of(judge(ruleset, rows, by_ensemble))
