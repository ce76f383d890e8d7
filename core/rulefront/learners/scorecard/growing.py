"""One class's card, grown greedily. Rows are only ever counted, in groups of one total."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from rulefront.learners.odds import fit_odds
from rulefront.learners.yes_no import YesNo

_SHORTLIST = 20
_LEAST_GAIN = 1.0
_LEAST_PER_POINT = 1e-5
# Figures are compared to this many decimals, so that rounding breaks no tie.
_DECIMALS = 7


class Scorecard(NamedTuple):
    """`points` by feature, in the order of adding."""

    points: dict[int, int]
    per_point: float
    intercept: float
    loss: float


class Growth:
    """The cards on the way from the empty one. A smaller limit only stops it sooner, so all limits share it."""

    def __init__(self, features: YesNo, label: int, most_points: int, usable: np.ndarray) -> None:
        self._usable = usable
        self._features, self._sides, self._most_points = features, features.sides(label), most_points
        inside, outside = features.sizes(features.everyone) @ self._sides
        self._shares = (features.totals @ self._sides).sum(axis=1) / (inside + outside)
        _, intercept, loss = fit_odds(np.zeros((1, 1)), np.array([[inside]]), np.array([[outside]]))
        self._cards = [Scorecard({}, 1.0, intercept[0], loss[0])]
        self._ended = False

    def card(self, most_conditions: int) -> Scorecard:
        while not self._ended and max(len(card.points) for card in self._cards) < most_conditions:
            last = self._cards[-1]
            shortlist = self._shortlist(last)
            grown = self._best(last.points, shortlist, least_points=1) if len(shortlist) else last
            self._ended = last.loss - grown.loss < _LEAST_GAIN
            if not self._ended:
                self._cards.append(self._revisited(grown))
        return next((card for card in self._cards if len(card.points) >= most_conditions), self._cards[-1])

    def _shortlist(self, card: Scorecard) -> np.ndarray:
        """The unused features that are most positively correlated with the residuals."""
        totals, groups = self._groups(card.points)
        inside, outside = np.moveaxis(self._features.count(groups) @ self._sides, -1, 0)
        chances = expit(card.per_point * totals + card.intercept)
        # The residuals add up to zero, so their sum over a feature's rows is the covariance.
        spread = np.sqrt(np.maximum(self._shares * (1 - self._shares), 1e-12))
        correlation = (((1 - chances) @ inside - chances @ outside) / spread).round(_DECIMALS)
        correlation[list(card.points)] = correlation[~self._usable] = 0
        best = np.argsort(-correlation, kind="stable")[:_SHORTLIST]
        return best[correlation[best] > 0]

    def _revisited(self, card: Scorecard) -> Scorecard:
        for feature in list(card.points):
            others = {other: points for other, points in card.points.items() if other != feature}
            changed = self._best(others, np.array([feature]), least_points=0)
            if round(card.loss - changed.loss, _DECIMALS) > 0:
                card = changed
        return card

    def _best(self, points: Mapping[int, int], among: np.ndarray, least_points: int) -> Scorecard:
        """The best card that gives one of these features some points. Ties go to the first, then to fewer points."""
        totals, groups = self._groups(points)
        meeting = (self._features.count(groups, among) @ self._sides).swapaxes(0, 1)
        failing = np.array([self._features.sizes(rows) for rows in groups]) @ self._sides - meeting
        options = np.arange(least_points, self._most_points + 1)
        weights = np.concatenate([meeting, failing.clip(min=0)], axis=1).repeat(len(options), axis=0)
        new_totals = np.array([[*(totals + option), *totals] for option in options])
        odds = fit_odds(np.tile(new_totals, (len(among), 1)), weights[..., 0], weights[..., 1])
        loss = np.where(odds.per_point >= _LEAST_PER_POINT, odds.loss, np.inf)
        best = int(loss.round(_DECIMALS).argmin())
        feature, given = int(among[best // len(options)]), int(options[best % len(options)])
        chosen = {**points, feature: given} if given else dict(points)
        return Scorecard(chosen, odds.per_point[best], odds.intercept[best], loss[best])

    def _groups(self, points: Mapping[int, int]) -> tuple[np.ndarray, list[int]]:
        """The totals that occur, and the rows of each."""
        groups = {0: self._features.everyone}
        for feature, given in points.items():
            meeting, parted = self._features.rows(feature), defaultdict[int, int](int)
            for total, rows in groups.items():
                parted[total + given] |= rows & meeting
                parted[total] |= rows & ~meeting
            groups = {total: rows for total, rows in parted.items() if rows}
        return np.array(list(groups), dtype=float), list(groups.values())
