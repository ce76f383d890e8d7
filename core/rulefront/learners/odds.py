"""How well point totals tell a class: the logistic curve through them, for many cards at once."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

_MOST_NEWTON_STEPS = 100


class Odds(NamedTuple):
    """For each card, log odds of `per_point` times the total plus `intercept`, and the loss that they leave."""

    per_point: np.ndarray
    intercept: np.ndarray
    loss: np.ndarray


def fit_odds(totals: np.ndarray, inside: np.ndarray, outside: np.ndarray) -> Odds:
    """Minimises the summed log loss plus half the squared slope.

    Each array has shape (cards, groups): a group's total, and the weight of its rows in the class and outside it.
    """
    slope, intercept = np.zeros((2, len(totals), 1))
    for _ in range(_MOST_NEWTON_STEPS):
        odds = slope * totals + intercept
        chance, against = expit(odds), expit(-odds)
        residual, curvature = inside * against - outside * chance, (inside + outside) * chance * against
        # About the centre, the two unknowns' steps are independent.
        centre = _sum(curvature * totals) / _sum(curvature)
        slope_step = (_sum(residual * (totals - centre)) - slope) / (_sum(curvature * (totals - centre) ** 2) + 1)
        intercept_step = _sum(residual) / _sum(curvature) - centre * slope_step
        slope, intercept = slope + slope_step, intercept + intercept_step
        if max(abs(slope_step).max(), abs(intercept_step).max()) < 1e-6:
            break
    odds = slope * totals + intercept
    loss = _sum(inside * np.logaddexp(0, -odds) + outside * np.logaddexp(0, odds)) + slope**2 / 2
    return Odds(slope[:, 0], intercept[:, 0], loss[:, 0])


def _sum(by_group: np.ndarray) -> np.ndarray:
    return by_group.sum(axis=1, keepdims=True)
