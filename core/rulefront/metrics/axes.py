"""What a front trades off: one score against one measure of complexity."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Protocol, Self, cast

import numpy as np

from rulefront.data.labels import Label
from rulefront.data.task import CLASSIFICATION, REGRESSION, Task
from rulefront.errors import InputError, unknown_name
from rulefront.metrics.confusions import Confusions
from rulefront.metrics.costs import Costs, position_of
from rulefront.metrics.evaluation import Metrics
from rulefront.metrics.limits import CLEARED, RECALL, Limits
from rulefront.metrics.rates import Rates
from rulefront.metrics.scores import FROM_CONFUSION, Z_95, mean_share_interval
from rulefront.rules.amount_text import rough_text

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
AMOUNT_SCORES = {"r2": "R²", "rmse": "RMSE", "mae": "Mean absolute error", "fidelity": SCORES["fidelity"]}
_TITLES = SCORES | AMOUNT_SCORES | {COST: "Cost per row", RECALL: "Share caught", CLEARED: "Share cleared"}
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
    share of all rows that is not flagged as it. The scores "r2", "rmse" and "mae" give `AmountAxes`.

    >>> Axes("accuracy", "micro_crep").format(0.875)
    '87.5%'
    """

    score: str = "balanced_accuracy"
    complexity: str = "rules"
    costs: Costs | None = None
    positive: Label | None = None
    # A cost is compared only with single answers that these allow.
    limits: Limits | None = field(default=None, compare=False)

    task: ClassVar[Task] = CLASSIFICATION
    # The scores that every set has among its figures, and the complexities, each with its title.
    scores: ClassVar[Mapping[str, str]] = SCORES
    complexities: ClassVar[Mapping[str, str]] = COMPLEXITIES

    def __new__(cls, score: str = "", *_others: object, **_named: object) -> Self:
        of_amounts = cls is Axes and score in AMOUNT_SCORES and score not in SCORES
        return object.__new__(cast("type[Self]", AmountAxes) if of_amounts else cls)

    def __post_init__(self) -> None:
        scores = [*self.scores, *([COST] if self.costs else []), *([] if self.positive is None else [RECALL, CLEARED])]
        for what, name, valid in (("score", self.score, scores), ("complexity", self.complexity, self.complexities)):
            if name not in valid:
                raise InputError(unknown_name(what, name, valid))

    @property
    def title(self) -> str:
        return _TITLES[self.score]

    @property
    def name(self) -> str:
        """The title, as it stands within a sentence."""
        return self.title[0].lower() + self.title[1:] if self.title[1].islower() else self.title

    @property
    def lower_is_better(self) -> bool:
        return self.score == COST

    @property
    def plain(self) -> "Axes":
        """With the score that any set of this task can be compared by."""
        return Axes(complexity=self.complexity)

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

    def text(self, figures: Confusions) -> str:
        """The figure of these rows, written out."""
        return self.format(self.shown(figures)) if self.is_defined(figures) else "n/a"

    def is_defined(self, figures: Any) -> bool:
        """Whether such rows can have this score at all."""
        return True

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


@dataclass(frozen=True)
class AmountAxes(Axes):
    """For a target of amounts. The figures that it is given are `AmountErrors`.

    >>> Axes("r2").format(0.7512), Axes("rmse").format(41234.5)
    ('0.751', '41,200')
    """

    score: str = "r2"

    task = REGRESSION
    scores = AMOUNT_SCORES
    complexities: ClassVar[Mapping[str, str]] = {
        name: COMPLEXITIES[name] for name in ("rules", "conditions", "micro_crep")
    }

    @property
    def lower_is_better(self) -> bool:
        return self.score in ("rmse", "mae")

    @property
    def plain(self) -> Axes:
        return AmountAxes(complexity=self.complexity)

    def shown(self, figures: Any) -> float:
        return float(getattr(figures, self.score) or 0.0)

    def is_defined(self, figures: Any) -> bool:
        return self.score != "r2" or figures.stated_r2 is not None

    def score_of(self, candidate: Contender) -> float:
        """At most 1, and higher is better: the share of a single amount's error that is avoided."""
        figures: Any = candidate.validation
        if self.score == "mae":
            return 1 - figures.mae / (figures.deviation or 1)
        return figures.r2 if self.score == "rmse" else self.shown(figures)

    def shown_from_score(self, score: float, figures: Any) -> float:
        if not self.lower_is_better:
            return score
        left = max(1 - score, 0)
        return left * figures.deviation if self.score == "mae" else math.sqrt(left * figures.variance)

    def interval(self, figures: Any) -> tuple[float, float]:
        """A 95% interval for the score; under fidelity, for R²."""
        if not self.lower_is_better:
            return r2_interval(figures.r2, figures.noise["r2"])
        factor = math.exp(Z_95 * figures.noise[self.score])
        return self.shown(figures) / factor, self.shown(figures) * factor

    def same_answer_figures(self, figures: Any) -> dict[str, float]:
        return {} if self.score == "fidelity" else {"one amount": self.shown_from_score(0.0, figures)}

    def without_rules(self, figures: Any) -> tuple[str, float]:
        answer = "median" if self.score == "mae" else "mean"
        return f"giving every row the {answer}", self.shown_from_score(0.0, figures)

    def unbeaten_answer(self, figure: float, figures: Any) -> str | None:
        (words, plain), sign = self.without_rules(figures), -1 if self.lower_is_better else 1
        return f"{words} ({self.format(plain)})" if figures.variance and sign * plain >= sign * figure else None

    def format(self, value: float) -> str:
        return rough_text(value) if self.lower_is_better else f"{round(value, 3) + 0.0:.3f}"


def r2_interval(r2: float, noise: float) -> tuple[float, float]:
    """`noise` is the standard error of the logarithm of what is left unexplained."""
    factor = math.exp(Z_95 * noise)
    return 1 - (1 - r2) * factor, 1 - (1 - r2) / factor
