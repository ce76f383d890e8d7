"""A set's figures on the rows that judge the trials, taken from the sets that had not learned from those rows."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

import numpy as np

from rulefront.metrics.amount_errors import AmountErrors
from rulefront.metrics.complexity import Complexity
from rulefront.metrics.confusions import Confusions
from rulefront.metrics.evaluation import Metrics
from rulefront.metrics.judged import Judged, JudgedAmounts
from rulefront.metrics.performance import Performance
from rulefront.metrics.rows import LabelledRows

_OF_THE_TEXT = ("classes", "rules", "conditions", "largest_value_set", "reading_costs")
_MEANS = ("roc_auc", "answered", "accuracy_answered")
_CREPS = ("micro_crep", "macro_crep", "balanced_crep", "conditions_checked")


def cross_validated(shown: Metrics, folds: Sequence[Judged], answers: np.ndarray, judges: LabelledRows) -> Metrics:
    """Scores and CREPs of the folds' sets on their held-out rows. `shown` gives what is true of the text alone.

    The folds' rules are not the ones shown, so every figure by rule is None.
    """
    figures: dict[str, Any] = dict.fromkeys(field.name for field in fields(Metrics))
    figures |= {name: getattr(shown, name) for name in _OF_THE_TEXT} | {"rows": len(judges)}
    figures |= _means(list(map(Complexity.of, folds)), _CREPS)
    if within := [fold.within for fold in folds if isinstance(fold, JudgedAmounts)]:
        figures |= vars(AmountErrors.of_amounts(judges, answers, np.concatenate(within))) | {"confusion": []}
    else:
        figures |= _means(list(map(Performance.of, folds)), _MEANS) | Confusions.of_answers(judges, answers).scores()
    return Metrics(**figures)


def _means(records: Sequence[object], names: Sequence[str]) -> dict[str, float | None]:
    return {name: _mean([getattr(record, name) for record in records]) for name in names}


def _mean(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return sum(known) / len(known) if known else None
