"""The stored form of a set's figures."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from rulefront.metrics.evaluation import Metrics

# A run from before a figure was added lacks it. It is then None, which the figure's record must allow.
_IN_EVERY_RUN = frozenset(
    {
        *("balanced_accuracy", "accuracy", "roc_auc", "f1", "fidelity", "rows", "classes", "confusion"),
        *("answered", "accuracy_answered", "rules", "conditions", "largest_value_set", "micro_crep", "macro_crep"),
        *("balanced_crep", "class_costs", "reading_costs", "rows_decided", "rows_matched", "rows_uncovered"),
        *("precisions", "class_counts", "uncovered_counts", "decided_by", "matched_counts", "rows_nearest"),
        "counts_by_points",
    }
)
_ABSENT = dict.fromkeys(field.name for field in fields(Metrics))


def encode(metrics: Metrics) -> dict[str, Any]:
    """Every figure that the run vouches for."""
    return {name: figure for name, figure in vars(metrics).items() if figure is not None or name in _IN_EVERY_RUN}


def decode(stored: Mapping[str, Any]) -> Metrics:
    return Metrics(**{**_ABSENT, **stored})
