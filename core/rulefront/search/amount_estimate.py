"""What a chosen set for amounts will score on new cases."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from rulefront.metrics.axes import r2_interval
from rulefront.metrics.dependence import deviations
from rulefront.metrics.evaluation import Metrics
from rulefront.metrics.scores import wilson_interval
from rulefront.rules.amount_text import RANGE_SHARE
from rulefront.search.basis import unpacked_amounts
from rulefront.search.estimate import Contest, Estimate, Evidence, can_stand_alone, scores_disagree, tested
from rulefront.search.records import Solution

# The folds score sets like the chosen one, and a few rows may miss the long tail. With this, 95% intervals hold.
_WIDENING = 1.45
_LEAST_WITHIN = RANGE_SHARE - 0.05


class AmountEvidence(Evidence):
    """The judges' amounts and the sets' answers are kept on the scale where the amounts have variance 1."""

    @property
    def _interval(self) -> tuple[float, float]:
        return self._axes.interval(self._chosen.validation)

    def estimate(self, contest: Contest, typical: Metrics) -> Estimate:
        chosen, fresh = self._chosen, self._basis.fresh_test_rows and self._chosen.test.stated_r2 is not None
        is_doubtful = not self._has_answers(contest.rivals) or scores_disagree(chosen)
        if fresh and can_stand_alone(chosen.test) and is_doubtful:
            return tested(chosen, self._axes)
        parts = ("validation", "test") if fresh else ("validation",)
        figures = [getattr(chosen, part) for part in parts]
        r2, noise, shares = pooled_r2(figures, [each.rows for each in figures])
        r2 -= shares[0] * self._luck(contest)
        return Estimate(r2, *r2_interval(r2, _WIDENING * noise), parts)

    def _deviations(self, solutions: Sequence[Solution]) -> np.ndarray:
        truth, basis = self._basis.amounts, self._basis
        assert truth is not None and basis.y is not None
        weights = np.ones(len(truth)) if basis.worth is None else basis.worth.astype(float)
        squares = (np.column_stack([unpacked_amounts(each.answers or "") for each in solutions]) - truth[:, None]) ** 2
        # A row of a far amount raises every set's error, and the variance that R² sets it against.
        parts = truth[:, None] ** 2 * np.average(squares, axis=0, weights=weights) - squares
        return deviations(parts * (weights / weights.sum())[:, None], basis.y, basis.groups)


def range_cautions(test: Metrics) -> list[str]:
    """If the ranges hold far fewer of the test rows than they are meant to. A set for classes has none."""
    if test.within_range is None or wilson_interval(test.within_range * test.rows, test.rows)[1] >= _LEAST_WITHIN:
        return []
    return [
        f"The recommended rules' ranges hold only {test.within_range:.0%} of the test rows, and not {RANGE_SHARE:.0%}. "
        "Either those rows differ from the ones that were learned from, as later prices do, or those were too few."
    ]


def pooled_r2(parts: Sequence[Any], rows: Sequence[int]) -> tuple[float, float, np.ndarray]:
    """From the `AmountErrors` of some parts: R² on them all, its `noise`, and each part's share in it."""
    variances = np.array([part.variance for part in parts]) * rows
    shares = variances / variances.sum() if variances.any() else np.divide(rows, sum(rows))
    noise = math.hypot(*(count / sum(rows) * part.noise["r2"] for count, part in zip(rows, parts, strict=True)))
    return float(shares @ [part.r2 for part in parts]), noise, shares
