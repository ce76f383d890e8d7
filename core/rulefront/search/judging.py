"""A set's figures on the rows that judge the trials, taken from the sets that had not learned from those rows."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

import numpy as np

from rulefront.metrics.complexity import Complexity
from rulefront.metrics.confusions import Confusions
from rulefront.metrics.evaluation import Metrics
from rulefront.metrics.judged import Judged
from rulefront.metrics.performance import Performance
from rulefront.metrics.rows import LabelledRows

_OF_THE_TEXT = ("classes", "rules", "conditions", "largest_value_set", "reading_costs")
_MEANS = ("roc_auc", "answered", "accuracy_answered")
_CREPS = ("micro_crep", "macro_crep", "balanced_crep", "conditions_checked")


def cross_validated(shown: Metrics, folds: Sequence[Judged], answers: np.ndarray, judges: LabelledRows) -> Metrics:
    """Scores and CREPs of the folds' sets on their held-out rows. `shown` gives what is true of the text alone.

    The folds' rules are not the ones shown, so every figure by rule is None.
    """
    found = [vars(Performance.of(fold)) | vars(Complexity.of(fold)) for fold in folds]
    figures: dict[str, Any] = dict.fromkeys(field.name for field in fields(Metrics))
    figures |= {name: getattr(shown, name) for name in _OF_THE_TEXT}
    figures |= {name: _mean([fold[name] for fold in found]) for name in (*_MEANS, *_CREPS)}
    figures |= Confusions.of_answers(judges, answers).scores() | {"rows": len(judges)}
    return Metrics(**figures)


def _mean(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return sum(known) / len(known) if known else None
