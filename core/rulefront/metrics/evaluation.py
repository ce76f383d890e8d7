"""Every figure of a rule set on some labelled rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rulefront.data.labels import encode_labels, find_label
from rulefront.errors import InputError
from rulefront.metrics.complexity import Complexity
from rulefront.metrics.costs import Costs
from rulefront.metrics.judged import Judged
from rulefront.metrics.performance import Performance
from rulefront.metrics.rows import LabelledRows, labelled_rows
from rulefront.metrics.tallies import Tallies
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

    def to_data(self, costs: Costs | None = None) -> dict[str, Any]:
        """With `costs`, also the cost per row and the rates for the class of interest."""
        return vars(self) | (costs.figures(self.confusion, self.classes) if costs else {})


def evaluate(rules: RuleSet, X: Any, y: Any, *, ensemble_predictions: Any = None) -> Metrics:
    """Measure a rule set on a frame and its true labels. Fidelity needs `ensemble_predictions`.

    >>> import rulefront
    >>> table = rulefront.read_table("german")
    >>> policy = rulefront.RuleSet.from_text('IF duration > 24 THEN "bad" ELSE "good"')
    >>> metrics = rulefront.evaluate(policy, table.X, table.y)
    >>> metrics.rows_decided, metrics.accuracy, metrics.micro_crep
    ([230, 770], 0.674, 1.0)
    """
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
    return Metrics.of(Judged(ruleset, rows, ensemble_bits))
