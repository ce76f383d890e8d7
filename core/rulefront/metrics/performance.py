"""How often a rule set is right."""

from dataclasses import dataclass

import numpy as np

from rulefront.data.labels import as_text
from rulefront.metrics import scores
from rulefront.metrics.dependence import design_effect
from rulefront.metrics.judged import Judged


@dataclass(frozen=True, kw_only=True)
class Performance:
    """Shares from 0 to 1. `fidelity` is the share of rows on which the rules agree with the ensemble, if any.

    A set that abstains is scored as if it had to answer, and also has the share `answered` and the accuracy on those.
    Where rows come in groups, `design_effect` of them tell as much as one row that stands alone.
    """

    balanced_accuracy: float
    accuracy: float
    roc_auc: float | None
    f1: float
    fidelity: float | None
    rows: int
    classes: list[str]
    confusion: list[list[int]]
    answered: float | None = None
    accuracy_answered: float | None = None
    design_effect: float | None = None

    @staticmethod
    def of(judged: Judged) -> "Performance":
        rows, members, answered = judged.rows, judged.members, judged.groups.answered
        confusion = [np.bincount(judged.predicted, of_class, len(rows.classes)) for of_class in members.T]
        probabilities = np.zeros(members.shape)
        probabilities[:, judged.positions] = judged.ruleset.probabilities_of(judged.groups)
        ensemble = judged.ensemble_bits
        return Performance(
            **scores.confusion_scores(np.array(confusion, dtype=int)),
            roc_auc=scores.roc_auc(probabilities, members),
            fidelity=None if ensemble is None else judged.agreeing_with(ensemble).bit_count() / len(rows),
            rows=len(rows),
            classes=[as_text(label) for label in rows.classes],
            answered=None if answered is None else float(answered.mean()),
            accuracy_answered=float(judged.right[answered].mean()) if answered is not None and answered.any() else None,
            design_effect=None if rows.groups is None else design_effect(judged.answers == rows.y, rows.y, rows.groups),
        )
