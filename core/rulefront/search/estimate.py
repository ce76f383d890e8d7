"""What a chosen set will score on new cases, and which other sets cannot be told from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rulefront.metrics.dependence import deviations
from rulefront.metrics.evaluation import Metrics
from rulefront.metrics.fronts import Axes
from rulefront.metrics.scores import Z_95, weighted_recall_interval
from rulefront.search.basis import Basis, unpacked
from rulefront.search.recommending import handicap
from rulefront.search.records import Solution

_DRAWS = 1000
# The folds score sets like the chosen one, and not that very set. With this allowance, 95% intervals hold.
_WIDENING = 1.45


@dataclass(frozen=True)
class Estimate:
    """A balanced accuracy or a cost per row, with its 95% interval. It comes from the rows of these `parts`."""

    score: float
    low: float
    high: float
    parts: tuple[str, ...]


def tested(solution: Solution, axes: Axes) -> Estimate:
    """From the test rows alone, which had no part in any choice."""
    return Estimate(axes.shown(solution.test), *axes.interval(solution.test), ("test",))


def scores_disagree(solution: Solution) -> bool:
    """Whether the validation and test scores lie far beyond chance apart, as they do when times have changed."""
    (low, high), (least, most) = (Axes().interval(part) for part in (solution.validation, solution.test))
    return max(low - most, least - high) > (high - low) / 2


def pooled_score(confusions: Sequence[Any], stakes: np.ndarray) -> float:
    """On the scale of `Axes.score_of`, each class counting by its stake."""
    pooled = np.sum(confusions, axis=0)
    return float(stakes @ (pooled.diagonal() / np.maximum(pooled.sum(axis=1), 1)) / stakes.sum())


class Evidence:
    """The answers of some sets, the `chosen` one among them, on the rows that judged them."""

    def __init__(self, chosen: Solution, basis: Basis, axes: Axes) -> None:
        self._chosen, self._basis, self._axes = chosen, basis, axes
        self._confusion = np.array(chosen.validation.confusion)
        self._stakes = axes.stakes(chosen.validation)

    def estimate(self, rivals: Sequence[Solution], typical: Metrics) -> Estimate:
        """The validation score, less the luck of having been chosen among `rivals`, pooled with the test score.

        New cases are taken to have their classes in the shares of the `typical` rows.
        """
        chosen, axes, fresh = self._chosen, self._axes, self._basis.fresh_test_rows
        if fresh and (not self._has_answers(rivals) or scores_disagree(chosen)):
            return tested(chosen, axes)
        parts = ("validation", "test") if fresh else ("validation",)
        pooled, stakes = np.sum([getattr(chosen, part).confusion for part in parts], axis=0), axes.stakes(typical)
        plain = pooled_score([pooled], stakes)
        luck = self._luck(rivals) if self._has_answers(rivals) else 0.0
        score = plain - luck * self._confusion.sum() / pooled.sum()
        low, high = weighted_recall_interval(pooled / (chosen.validation.design_effect or 1), stakes / stakes.sum())
        bounds = np.clip([score - _WIDENING * (plain - low), score + _WIDENING * (high - plain)], 0, 1)
        shown = [axes.shown_from_score(value, typical) for value in (score, *bounds)]
        return Estimate(shown[0], min(shown[1:]), max(shown[1:]), parts)

    def margin(self, others: Sequence[Solution]) -> float:
        """The gap in score that chance exceeds one time in twenty, between the chosen set and one that is near it.

        One margin serves for all, so that the sets within it are just those in the band on the fronts.
        """
        chosen, score_of = self._chosen, self._axes.score_of
        effect, weights = chosen.validation.design_effect or 1, self._stakes / self._stakes.sum()
        low, high = weighted_recall_interval(self._confusion / effect, weights)
        near = [s for s in others if s.answers != chosen.answers and abs(score_of(s) - score_of(chosen)) < high - low]
        if not near or not self._has_answers(near):
            return (high - low) / 2
        both = self._deviations([chosen, *near])
        return Z_95 * float(np.median(np.sqrt(((both[:, 1:] - both[:, :1]) ** 2).sum(axis=0))))

    def _luck(self, rivals: Sequence[Solution]) -> float:
        """Bootstrap bias correction (Tsamardinos et al. 2018), with each draw's scores taken as jointly normal.

        The choice is made again on drawn rows, and scored on the others, whose luck is the opposite.
        """
        spread = self._deviations(rivals)
        variances, directions = np.linalg.eigh(spread.T @ spread)
        root = directions * np.sqrt(variances.clip(min=0)) @ directions.T
        luck = np.random.default_rng(0).standard_normal((_DRAWS, len(rivals))) @ root
        # Each draw comes with its opposite, so that a set without rivals has no luck at all.
        luck = np.vstack([luck, -luck])
        scores = np.array([self._axes.score_of(rival) for rival in rivals])
        winners = (scores + luck - [handicap(rival) for rival in rivals]).argmax(axis=1)
        on_the_others = (scores - luck)[np.arange(len(luck)), winners].mean()
        return max(self._axes.score_of(self._chosen) - float(on_the_others), 0.0)

    def _has_answers(self, solutions: Sequence[Solution]) -> bool:
        return self._basis.y is not None and all(each.answers for each in (self._chosen, *solutions))

    def _deviations(self, solutions: Sequence[Solution]) -> np.ndarray:
        y = self._basis.y
        assert y is not None
        right = np.column_stack([unpacked(solution.answers) == y for solution in solutions])
        return deviations(right * self._row_weights[:, None], y, self._basis.groups)

    @cached_property
    def _row_weights(self) -> np.ndarray:
        return (self._stakes / self._stakes.sum() / np.maximum(self._confusion.sum(axis=1), 1))[self._basis.y]
