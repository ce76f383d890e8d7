"""Every figure of a rule set on some labelled rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rulefront.data.features import as_frame
from rulefront.data.labels import Label, encode_labels, find_label
from rulefront.errors import InputError
from rulefront.metrics.complexity import Complexity
from rulefront.metrics.costs import Costs, position_of
from rulefront.metrics.judged import Judged
from rulefront.metrics.performance import Performance
from rulefront.metrics.rates import Rates
from rulefront.metrics.rows import LabelledRows, labelled_rows
from rulefront.metrics.tallies import Tallies
from rulefront.metrics.worth import Worth, row_weights
from rulefront.rules.ruleset import RuleSet


@dataclass(frozen=True, kw_only=True)
class Metrics(Tallies, Complexity, Performance):
    """The figures of every record above, by name. Per-rule lists follow the rules, and per-class lists `classes`.

    Cross-validated figures come from several sets, so those by rule and `class_costs` are None there.
    """

    @staticmethod
    def of(judged: Judged) -> "Metrics":
        records: Any = Metrics.__bases__
        return Metrics(**{name: figure for record in records for name, figure in vars(record.of(judged)).items()})

    def to_data(self, costs: Costs | None = None, positive: Label | None = None) -> dict[str, Any]:
        """With a class of interest, also its rates and their `intervals`. With `costs`, the cost per row and in all."""
        data, positive = dict(vars(self)), costs.positive if costs else positive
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
    """Measure a rule set on a frame and its true labels.

    Fidelity needs `ensemble_predictions`. `costs` are needed only if they are multiples of a column of the frame.

    >>> import rulefront
    >>> table = rulefront.read_table("german")
    >>> policy = rulefront.RuleSet.from_text('IF duration > 24 THEN "bad" ELSE "good"')
    >>> metrics = rulefront.evaluate(policy, table.X, table.y)
    >>> metrics.rows_decided, metrics.accuracy, metrics.micro_crep
    ([230, 770], 0.674, 1.0)
    """
    rows = weighed_rows([rules], X, y, sample_weight, costs)
    ensemble_bits = None
    if ensemble_predictions is not None:
        labels, predicted = encode_labels(ensemble_predictions)
        if len(predicted) != len(rows):
            raise InputError(f"There are {len(rows)} rows and {len(predicted)} predictions of the ensemble.")
        positions = np.array([find_label(label, rows.classes) for label in labels])
        ensemble_bits = rows.bits_by_class(positions[predicted])
    return measure(rules, rows, ensemble_bits)


def weighed_rows(rulesets: Sequence[RuleSet], X: Any, y: Any, sample_weight: Any, costs: Costs | None) -> LabelledRows:
    rows = labelled_rows(rulesets, X, y)
    weights = None if sample_weight is None else row_weights(sample_weight, len(rows))
    stakes = costs.by_row(as_frame(X), rows.y, rows.classes) if costs and costs.columns else None
    rows.worth = Worth.of(weights, stakes)
    return rows


def measure(ruleset: RuleSet, rows: LabelledRows, ensemble_bits: Sequence[int] | None = None) -> Metrics:
    return Metrics.of(Judged(ruleset, rows, ensemble_bits))
