"""The learner: its parameters, and the loop that keeps a folded list only if it scores higher."""

import math
from bisect import bisect_right
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from rulefront.learners.base import Approximator
from rulefront.learners.declaration import Choice, Method, Real, parameter
from rulefront.learners.finishing import Draft
from rulefront.learners.notes import on_sample, on_unpredicted
from rulefront.learners.rulecosi.leaves import Prepared, RuleArrays, prepare
from rulefront.learners.rulecosi.steps import Minima, apply_list, combine_and_cover, generalise_and_thin
from rulefront.learners.training import Training
from rulefront.metrics import scores

_LIST_SCORES = {"f1": scores.macro_f1, "accuracy": scores.accuracy, "balanced_accuracy": scores.balanced_accuracy}


@dataclass(kw_only=True, repr=False, eq=False)
class RuleCosiClassifier(Approximator):
    """A decision list made by combining and simplifying an ensemble's trees (Obregon and Jung 2023)."""

    method = Method(
        name="rulecosi",
        title="RuleCOSI+",
        description="Boils a tree ensemble down to a short checklist, read from the top until a rule applies.",
        family="Ensemble approximators",
        base="ensemble",
        space={
            "min_confidence": Real(0.4, 0.9),
            "min_coverage": Real(0.002, 0.3, log=True),
            "significance": Real(0.1, 0.5),
        },
        paper_space={"min_confidence": Real(0, 0.95), "min_coverage": Real(0, 0.5), "significance": Real(0.1, 0.5)},
    )

    min_confidence: float = parameter(
        0.5, "Least confidence", "A rule must be right on more than this share of its rows.", Real(0, 1)
    )
    min_coverage: float = parameter(
        0.01, "Least share per rule", "A rule must cover more than this share of the training rows.", Real(0, 1)
    )
    significance: float = parameter(
        0.25, "Significance level", "Of the error bound that shortens rules: lower drops more.", Real(1e-6, 1)
    )
    list_score: str = parameter(
        "f1", "List score", "What a tree must improve on the training rows to be used.", Choice(tuple(_LIST_SCORES))
    )
    patience: float | None = parameter(
        None, "Patience", "Stop when this share of the trees in a row has brought no improvement.", Real(0, 1)
    )

    def learn(self, training: Training) -> Draft:
        prepared = training.shared("rulecosi leaves", lambda: prepare(training))
        folded, default = self._fold(prepared, len(training.classes), training.as_published)
        padding = len(prepared.conditions)
        rules = [
            ([prepared.conditions[number] for number in numbers if number != padding], label)
            for numbers, label in zip(folded.conditions.tolist(), folded.vectors.argmax(axis=1).tolist(), strict=True)
        ]
        rules.append(([], default))
        notes = on_sample(prepared.row_count, training)
        notes += on_unpredicted((label for _, label in rules), training)
        return Draft("list", rules, notes)

    def _fold(self, prepared: Prepared, classes: int, as_published: bool) -> tuple[RuleArrays, int]:
        """The best list, and the class of its default rule."""
        rows, size = prepared.rows, prepared.row_count
        # Shares are compared as shares: 0.29 × 100 rounds to just under 29.
        least_rows = bisect_right(range(size + 1), self.min_coverage, key=lambda count: count / size)
        limits = Minima(least_rows, float(self.min_confidence))
        z = NormalDist().inv_cdf(1 - self.significance / 2)
        patience = math.inf if self.patience is None else max(int(self.patience * len(prepared.rounds)), 1)
        current = RuleArrays(np.empty((0, 0), dtype=np.int64), np.empty((0, classes)))
        members, _, default = apply_list(current, rows)
        best_score, rejected = -1.0, 0
        for trees in prepared.rounds:
            candidates = combine_and_cover(current, members, trees, rows, limits) if len(members) else trees.leaves
            proposed = generalise_and_thin(candidates, rows, limits, z)
            if not len(proposed.vectors):
                continue
            proposed_members, confusion, proposed_default = apply_list(proposed, rows)
            # Later trees only narrow a list's rules, so one that starts with a single answer for all rows keeps it.
            if not (as_published or len(members)) and np.count_nonzero(confusion.sum(axis=0)) < 2:
                continue
            score = _LIST_SCORES[self.list_score](confusion)
            if score > best_score:
                current, members, default, best_score, rejected = proposed, proposed_members, proposed_default, score, 0
            else:
                rejected += 1
            if best_score == 1 or rejected >= patience:
                break
        return current, default
