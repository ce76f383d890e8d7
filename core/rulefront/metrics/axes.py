"""What a front trades off: one score against one measure of complexity."""

from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np

from rulefront.data.labels import Label
from rulefront.errors import InputError, unknown_name
from rulefront.metrics.confusions import Confusions
from rulefront.metrics.costs import Costs, position_of
from rulefront.metrics.evaluation import Metrics
from rulefront.metrics.limits import CLEARED, RECALL, Limits
from rulefront.metrics.rates import Rates
from rulefront.metrics.scores import FROM_CONFUSION, mean_share_interval

COST = "cost"
SCORES = {
    "balanced_accuracy": "Balanced accuracy",
    "accuracy": "Accuracy",
    "roc_auc": "ROC AUC",
    "f1": "F1 (mean over classes)",
    "fidelity": "Fidelity to the ensemble",
}
COMPLEXITIES = {
    "rules": "Rules",
    "conditions": "Conditions",
    "micro_crep": "micro-CREP",
    "macro_crep": "macro-CREP",
    "balanced_crep": "Balanced CREP",
}
_TITLES = SCORES | {COST: "Cost per row", RECALL: "Share caught", CLEARED: "Share cleared"}
_ROUNDING_NOISE = 1e-12


class Contender(Protocol):
    @property
    def train(self) -> Metrics: ...

    @property
    def validation(self) -> Metrics: ...


class ClassShares(NamedTuple):
    """A run's score is the mean of the classes' `shares` by their `stakes`. Each rests on so many separate `rows`."""

    shares: np.ndarray
    rows: np.ndarray
    stakes: np.ndarray

    @property
    def score(self) -> float:
        return float(self.stakes @ self.shares / (self.stakes.sum() or 1))

    @property
    def interval(self) -> tuple[float, float]:
        return mean_share_interval(self.shares, self.rows, self.stakes / (self.stakes.sum() or 1))


@dataclass(frozen=True)
class Axes:
    """A score on the validation rows, and a complexity on the training rows.

    The score "cost" needs `costs`. "recall" is the share of the class `positive` that is caught, and "cleared" the
    share of all rows that is not flagged as it.

    >>> Axes("accuracy", "micro_crep").format(0.875)
    '87.5%'
    """

    score: str = "balanced_accuracy"
    complexity: str = "rules"
    costs: Costs | None = None
    positive: Label | None = None
    # A cost is compared only with single answers that these allow.
    limits: Limits | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        scores = [*SCORES, *([COST] if self.costs else []), *([] if self.positive is None else [RECALL, CLEARED])]
        for what, name, valid in (("score", self.score, scores), ("complexity", self.complexity, COMPLEXITIES)):
            if name not in valid:
                raise InputError(unknown_name(what, name, valid))

    @property
    def title(self) -> str:
        return _TITLES[self.score]

    def shown(self, figures: Confusions) -> float:
        """The figure as the user sees it: a share, or a cost per row."""
        if self.score not in SCORES:
            return self.shown_from_score(self.terms(figures).score, figures)
        if hasattr(figures, self.score):
            return float(getattr(figures, self.score) or 0.0)
        return FROM_CONFUSION[self.score](figures.weighed.sums)

    def credits(self, classes: list[str]) -> np.ndarray:
        """By true and given class, whether a row counts for the score."""
        true, given = np.indices((len(classes), len(classes)))
        return given != self._position(classes) if self.score == CLEARED else true == given

    def terms(self, figures: Confusions) -> ClassShares:
        """Of the cost, the recall or the share cleared; for any other score, those of the balanced accuracy."""
        weighed = self.costs.at_stake(figures) if self.costs and self.score == COST else figures.weighed
        totals = weighed.sums.sum(axis=1)
        divisors = np.where(totals > 0, [totals, weighed.squares.sum(axis=1)], 1)
        shares = (weighed.sums * self.credits(figures.classes)).sum(axis=1) / divisors[0]
        if self.score in (COST, CLEARED):
            stakes = totals / figures.weighed.sums.sum()
        elif self.score == RECALL:
            stakes = 1.0 * (np.arange(len(totals)) == self._position(figures.classes))
        else:
            stakes = (totals > 0) / np.count_nonzero(totals)
        return ClassShares(shares, totals**2 / divisors[1] / (figures.design_effect or 1), stakes)

    def shown_from_score(self, score: float, figures: Confusions) -> float:
        """The figure that a `score_of` stands for, on rows with the same classes."""
        return float((1 - score) * self.terms(figures).stakes.sum() if self.score == COST else score)

    def interval(self, figures: Confusions) -> tuple[float, float]:
        """A 95% interval for the score of `terms`, as it is shown."""
        bounds = [self.shown_from_score(end, figures) for end in self.terms(figures).interval]
        return min(bounds), max(bounds)

    def same_answer_figures(self, figures: Confusions) -> dict[str, float]:
        """By class, what giving it to every row would reach. Empty for a score of which that says nothing."""
        if self.score != COST and self.score not in FROM_CONFUSION:
            return {}
        answers = {label: figures.all_given(at) for at, label in enumerate(figures.classes)}
        limits = self.limits if self.score == COST else None
        return {label: self.shown(each) for label, each in answers.items() if not limits or limits.allow_answer(each)}

    def without_rules(self, figures: Confusions) -> tuple[str, float]:
        """The best that can be done on these rows without reading them, in words and as a figure."""
        if self.score in (RECALL, CLEARED):
            rates = Rates.of(figures, self._position(figures.classes))
            if self.score == RECALL:
                return "flagging as many rows at random", rates.flagged.value or 0.0
            return "clearing rows at random, with as many missed", 1 - (rates.recall.value or 0.0)
        found, sign = self.same_answer_figures(figures), -1 if self.score == COST else 1
        if self.limits and self.score == COST and not found:
            return "flagging as many rows at random", self._cost_at_random(figures)
        sizes = dict(zip(figures.classes, map(sum, figures.confusion), strict=True))
        label = max(found, key=lambda label: (round(sign * found[label], 9), sizes[label]))
        return f'answering "{label}" for every row', found[label]

    def unbeaten_answer(self, figure: float, figures: Confusions) -> str | None:
        """Words for what can be done without rules, if `figure` is no better than that."""
        if np.count_nonzero(np.sum(figures.confusion, axis=1)) < 2:
            return None
        (words, plain), sign = self.without_rules(figures), -1 if self.score == COST else 1
        return f"{words} ({self.format(plain)})" if sign * plain >= sign * figure - _ROUNDING_NOISE else None

    def format(self, value: float) -> str:
        if self.score != COST:
            return f"{value:.1%}"
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.2f}" if abs(value) >= 10 else f"{value:.3f}"

    def score_of(self, candidate: Contender) -> float:
        """From 0 to 1, and higher is better. For costs it is the share of the greatest possible that is avoided."""
        figures = candidate.validation
        return self.shown(figures) if self.score in SCORES else self.terms(figures).score

    def complexity_of(self, candidate: Contender) -> float:
        return float(getattr(candidate.train, self.complexity))

    def _cost_at_random(self, figures: Confusions) -> float:
        at = self._position(figures.classes)
        costs = [self.shown(figures.all_given(label)) for label in range(len(figures.classes))]
        share = Rates.of(figures, at).flagged.value or 0.0
        return share * costs.pop(at) + (1 - share) * min(costs)

    def _position(self, classes: list[str]) -> int:
        assert self.positive is not None
        return position_of(self.positive, classes)
