"""What a chosen set will score on new cases, and which other sets cannot be told from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rulefront.metrics.dependence import deviations
from rulefront.metrics.fronts import Axes
from rulefront.metrics.scores import Z_95, weighted_recall_interval
from rulefront.search.basis import Basis, unpacked
from rulefront.search.recommending import handicap
from rulefront.search.records import Solution

_DRAWS = 1000
# The folds score sets like the chosen one, and not that very set. With this allowance, 95% intervals hold.
_WIDENING = 1.3


@dataclass(frozen=True)
class Estimate:
    """A balanced accuracy or a cost per row, with its 95% interval. `source` says which rows it comes from."""

    score: float
    low: float
    high: float
    source: str


def tested(solution: Solution, axes: Axes) -> Estimate:
    """From the test rows alone, which had no part in any choice."""
    return Estimate(axes.shown(solution.test), *axes.interval(solution.test), "the test rows")


class Evidence:
    """The answers of some sets, the `chosen` one among them, on the rows that judged them."""

    def __init__(self, chosen: Solution, basis: Basis, axes: Axes) -> None:
        self._chosen, self._basis, self._axes = chosen, basis, axes
        self._confusion = np.array(chosen.validation.confusion)
        self._stakes = axes.stakes(chosen.validation)

    def estimate(self, rivals: Sequence[Solution]) -> Estimate:
        """The validation score, less the luck of having been chosen among `rivals`, pooled with the test score."""
        chosen, axes = self._chosen, self._axes
        if not self._has_answers(rivals) or self._test_rows_differ():
            return tested(chosen, axes)
        pooled = self._confusion + chosen.test.confusion
        weights = self._stakes / self._stakes.sum()
        sizes = np.maximum(pooled.sum(axis=1), 1)
        plain = float(weights @ (pooled.diagonal() / sizes))
        score = plain - self._luck(rivals) * self._confusion.sum() / pooled.sum()
        low, high = weighted_recall_interval(pooled / (chosen.validation.design_effect or 1), weights)
        bounds = np.clip([score - _WIDENING * (plain - low), score + _WIDENING * (high - plain)], 0, 1)
        shown = [axes.shown_from_score(value, chosen.validation) for value in (score, *bounds)]
        return Estimate(shown[0], min(shown[1:]), max(shown[1:]), "the validation and test rows")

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

    def _test_rows_differ(self) -> bool:
        """Whether the two scores lie far beyond chance apart, as when the test rows are from a changed time."""
        (low, high), (least, most) = (
            self._axes.interval(part) for part in (self._chosen.validation, self._chosen.test)
        )
        return max(low - most, least - high) > (high - low) / 2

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
