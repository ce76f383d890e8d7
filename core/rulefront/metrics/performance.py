"""How often a rule set is right."""

from dataclasses import dataclass

import numpy as np

from rulefront.data.labels import as_text
from rulefront.metrics.confusions import Confusions
from rulefront.metrics.judged import Judged
from rulefront.metrics.scores import roc_auc


@dataclass(frozen=True, kw_only=True)
class Performance(Confusions):
    """Shares from 0 to 1. `fidelity` is the share of rows on which the rules agree with the ensemble, if any.

    A set that abstains is scored as if it had to answer, and also has the share `answered` and the accuracy on those.
    Those three count rows. The other scores go by weight, where rows have one.
    """

    balanced_accuracy: float
    accuracy: float
    roc_auc: float | None
    f1: float
    fidelity: float | None
    rows: int
    answered: float | None = None
    accuracy_answered: float | None = None

    @staticmethod
    def of(judged: Judged) -> "Performance":
        rows, answered = judged.rows, judged.groups.answered
        return Performance(
            **_confusions(judged).scores(),
            roc_auc=_roc_auc(judged),
            fidelity=judged.fidelity,
            rows=len(rows),
            answered=None if answered is None else float(answered.mean()),
            accuracy_answered=float(judged.right[answered].mean()) if answered is not None and answered.any() else None,
        )


def _confusions(judged: Judged) -> Confusions:
    rows = judged.rows
    if rows.groups is not None or rows.worth.scored_by is not None:
        return Confusions.of_answers(rows, judged.answers)
    # Rows that count alike need only be counted rule by rule.
    confusion = [np.bincount(judged.predicted, of_class, len(rows.classes)) for of_class in judged.members.T]
    return Confusions(classes=list(map(as_text, rows.classes)), confusion=np.array(confusion, dtype=int).tolist())


def _roc_auc(judged: Judged) -> float | None:
    groups, members = judged.groups, judged.members
    if judged.rows.worth.weights is not None:
        groups, members = judged.ruleset.decide(judged.rows.rows), judged.rows.truths
    probabilities = np.zeros(members.shape)
    probabilities[:, judged.positions] = judged.ruleset.probabilities_of(groups)
    return roc_auc(probabilities, members)
