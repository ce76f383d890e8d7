"""What a chosen set will score on new cases, and which other sets cannot be told from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rulefront.data.task import REGRESSION
from rulefront.metrics.axes import AmountAxes, Axes, ClassShares
from rulefront.metrics.dependence import deviations
from rulefront.metrics.evaluation import Metrics
from rulefront.metrics.limits import CLEARED
from rulefront.metrics.scores import Z_95
from rulefront.search.basis import Basis, unpacked
from rulefront.search.records import Solution

_DRAWS = 1000
_FEWEST_ALONE = 10
# In standard errors of a set's own score. The luckiest of a few hundred unrelated sets comes to about this.
_MOST_LUCK = 3
# The folds score sets like the chosen one, and not that very set. With this allowance, 95% intervals hold.
_WIDENING = 1.45


@dataclass(frozen=True)
class Estimate:
    """The run's score as it is shown, with its 95% interval. It comes from the rows of these `parts`."""

    score: float
    low: float
    high: float
    parts: tuple[str, ...]


class Contest(NamedTuple):
    """How a set was chosen: as the one of these `rivals` with the best validation score after its `charges`."""

    rivals: Sequence[Solution]
    charges: np.ndarray


def tested(solution: Solution, axes: Axes) -> Estimate:
    """From the test rows alone, which had no part in any choice."""
    return Estimate(axes.shown(solution.test), *axes.interval(solution.test), ("test",))


def can_stand_alone(amounts: Metrics) -> bool:
    """R² is set against the rows' own variance, so on a handful it can be anything, far beyond its interval."""
    return amounts.rows >= _FEWEST_ALONE and amounts.stated_r2 is not None


def scores_disagree(solution: Solution) -> bool:
    """Whether the validation and test scores lie far beyond chance apart, as they do when times have changed."""
    of_amounts = solution.test.task == REGRESSION
    if of_amounts and not can_stand_alone(solution.test):
        return False
    plain = AmountAxes() if of_amounts else Axes()
    (low, high), (least, most) = (plain.interval(part) for part in (solution.validation, solution.test))
    return max(low - most, least - high) > (high - low) / 2


class Evidence:
    """The answers of some sets, the `chosen` one among them, on the rows that judged them."""

    def __init__(self, chosen: Solution, basis: Basis, axes: Axes) -> None:
        self._chosen, self._basis, self._axes = chosen, basis, axes

    @cached_property
    def _terms(self) -> ClassShares:
        return self._axes.terms(self._chosen.validation)

    @property
    def _interval(self) -> tuple[float, float]:
        return self._terms.interval

    def estimate(self, contest: Contest, typical: Metrics) -> Estimate:
        """The validation score, less the luck of having won the `contest`, pooled with the test score.

        New cases are taken to have their classes in the shares of the `typical` rows.
        """
        chosen, axes, fresh = self._chosen, self._axes, self._basis.fresh_test_rows
        # Test rows without the class of interest say nothing of the share caught.
        fresh = fresh and bool(axes.terms(chosen.test).rows[self._terms.stakes > 0].any())
        # Rows that were drawn at random cannot differ in kind, but the set may be far worse than its folds' sets.
        may_differ = not self._basis.random_test_rows or chosen.train.plain_score < chosen.validation.plain_score
        if fresh and (not self._has_answers(contest.rivals) or (may_differ and scores_disagree(chosen))):
            return tested(chosen, axes)
        parts = ("validation", "test") if fresh else ("validation",)
        # Clearing needs no labels, so the set's own count on the rows that judged it beats that of its folds' sets.
        is_own = axes.score == CLEARED and chosen.is_cross_validated
        pooled = (chosen.train if is_own else chosen.validation).pooled(*[chosen.test] * fresh)
        terms = axes.terms(pooled)._replace(stakes=axes.terms(typical).stakes)
        luck = 0.0 if is_own else self._luck(contest)
        score = max(terms.score - luck * np.sum(chosen.validation.confusion) / np.sum(pooled.confusion), 0)
        bounds = np.clip([score + _WIDENING * (end - terms.score) for end in terms.interval], 0, 1)
        shown = [axes.shown_from_score(value, typical) for value in (score, *bounds)]
        return Estimate(shown[0], min(shown[1:]), max(shown[1:]), parts)

    def margin(self, others: Sequence[Solution]) -> float:
        """The gap in score that chance exceeds one time in twenty, between the chosen set and one that is near it.

        One margin serves for all, so that the sets within it are just those in the band on the fronts.
        """
        chosen, score_of, (low, high) = self._chosen, self._axes.score_of, self._interval
        own = score_of(chosen)
        near = [s for s in others if s.answers != chosen.answers and abs(score_of(s) - own) < high - low]
        if not near or not self._has_answers(near):
            return (high - low) / 2
        both = self._deviations([chosen, *near])
        return Z_95 * float(np.median(np.sqrt(((both[:, 1:] - both[:, :1]) ** 2).sum(axis=0))))

    def _luck(self, contest: Contest) -> float:
        """Bootstrap bias correction (Tsamardinos et al. 2018), with each draw's scores taken as jointly normal.

        The choice is made again on drawn rows, and scored on the others, whose luck is the opposite.
        """
        rivals = contest.rivals
        if not self._has_answers(rivals):
            return 0.0
        spread = self._deviations(rivals)
        variances, directions = np.linalg.eigh(spread.T @ spread)
        root = directions * np.sqrt(variances.clip(min=0)) @ directions.T
        luck = np.random.default_rng(0).standard_normal((_DRAWS, len(rivals))) @ root
        # Each draw comes with its opposite, so that a set without rivals has no luck at all.
        luck = np.vstack([luck, -luck])
        scores = np.array([self._axes.score_of(rival) for rival in rivals])
        winners = (scores + luck - contest.charges).argmax(axis=1)
        on_the_others = (scores - luck)[np.arange(len(luck)), winners].mean()
        # An erratic rival that wins some draws can lose far more than luck could have given the chosen set.
        most = _MOST_LUCK * np.linalg.norm(self._deviations([self._chosen]))
        return float(np.clip(self._axes.score_of(self._chosen) - on_the_others, 0, most))

    def _has_answers(self, solutions: Sequence[Solution]) -> bool:
        return self._basis.y is not None and all(each.answers for each in (self._chosen, *solutions))

    def _deviations(self, solutions: Sequence[Solution]) -> np.ndarray:
        y, credits = self._basis.y, self._axes.credits(self._chosen.validation.classes)
        assert y is not None
        right = np.column_stack([credits[y, unpacked(solution.answers)] for solution in solutions])
        if self._basis.worth is None:
            return deviations(right * self._row_weights[:, None], y, self._basis.groups)
        # A heavy row moves a weighted share only as far as it differs from that share.
        weighted = right * self._row_weights[:, None]
        totals = np.bincount(y, self._row_weights)
        shares = np.eye(len(totals))[y].T @ weighted / np.where(totals > 0, totals, 1)[:, None]
        return deviations(weighted - shares[y] * self._row_weights[:, None], y, self._basis.groups)

    @cached_property
    def _row_weights(self) -> np.ndarray:
        y, stakes = self._basis.y, self._terms.stakes
        assert y is not None
        own = np.ones(len(y)) if self._basis.worth is None else self._basis.worth.astype(float)
        totals = np.bincount(y, own, len(stakes))
        return own * (stakes / (stakes.sum() or 1) / np.where(totals > 0, totals, 1))[y]
