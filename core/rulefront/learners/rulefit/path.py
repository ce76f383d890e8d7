"""The regularisation path of logistic sums under an L1 penalty, followed only as far as it is needed.

Each Newton step is a weighted lasso, which scikit-learn's coordinate descent solves from the last weights
(Friedman, Hastie and Tibshirani 2010). Its own L1 logistic solvers would not do: liblinear penalises the
intercept and cannot start warm, and SAGA needs hundreds of passes over rules this alike.
"""

import warnings

import numpy as np
from scipy.special import expit, logit
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import lasso_path

from rulefront.learners.rulefit.candidates import Terms

_PENALTY_SHARES = np.geomspace(1, 1e-3, 41)[1:]
_MOST_NEWTON_STEPS = 30
_MOST_NEWCOMERS = 30
# How far a term's gradient may be from optimal, as a share of the penalty.
_TOLERANCE = 0.005


class SparseSum:
    """One class against the rest. `shares` are the rows' weights, and add up to 1."""

    def __init__(self, terms: Terms, truth: np.ndarray, shares: np.ndarray) -> None:
        self._terms, self._truth, self._shares = terms, truth, shares
        self.weights = np.zeros(len(terms))
        self.intercept = float(logit(np.clip(shares @ truth, 1e-12, 1 - 1e-12)))
        self._judge(np.full(len(truth), self.intercept))

    def solve(self, penalty: float) -> None:
        for _ in range(_MOST_NEWTON_STEPS):
            used = self.weights != 0
            excess = np.where(used, 0, abs(self.gradient) - penalty)
            imbalance = abs(self.gradient - penalty * np.sign(self.weights))[used]
            if max(excess.max(initial=0), imbalance.max(initial=0)) <= _TOLERANCE * penalty:
                return
            keenest = np.argsort(-excess, kind="stable")[:_MOST_NEWCOMERS]
            used[keenest[excess[keenest] > 0]] = True
            self._step(np.flatnonzero(used), penalty)

    def _step(self, used: np.ndarray, penalty: float) -> None:
        values, start = self._terms.values(used), self.weights[used]
        curvature = self._shares * np.maximum(self._chances * (1 - self._chances), 1e-5)
        # Centring takes the intercept out of the lasso, and so out of the penalty.
        centres = values @ curvature / curvature.sum()
        design = (values - centres[:, None]) * np.sqrt(curvature)
        response = start @ design + self._residuals / np.sqrt(curvature)
        with warnings.catch_warnings():
            # The next step goes on from wherever this one stops.
            warnings.simplefilter("ignore", ConvergenceWarning)
            found = lasso_path(
                design.T,
                response,
                alphas=[penalty / len(response)],
                precompute=design @ design.T,
                Xy=design @ response,
                coef_init=start.copy(),
                check_input=False,
                tol=1e-6,
            )[1][:, 0]
        self.weights[used] = found
        self.intercept += self._residuals.sum() / curvature.sum() - centres @ (found - start)
        self._judge(self.intercept + found @ values)

    def _judge(self, totals: np.ndarray) -> None:
        self._chances = expit(totals)
        self._residuals = self._shares * (self._truth - self._chances)
        self.gradient = self._terms.products(self._residuals)


class PenaltyPath:
    """The sums of all scored classes, under one falling penalty. `truths` has shape (scored classes, rows)."""

    def __init__(self, terms: Terms, truths: np.ndarray, shares: np.ndarray) -> None:
        self._sums = [SparseSum(terms, truth, shares) for truth in truths]
        highest = max(abs(one.gradient).max(initial=0) for one in self._sums)
        self._penalties = highest * _PENALTY_SHARES if highest > 1e-12 else ()
        self._steps = [(np.zeros(0, dtype=np.intp), np.zeros((len(truths), 0)))]

    def first_with(self, size: int) -> tuple[np.ndarray, np.ndarray]:
        """Of the first model with at least this many terms, or the last: their numbers, and their weights by class."""
        while max(len(used) for used, _ in self._steps) < size and len(self._steps) <= len(self._penalties):
            for one in self._sums:
                one.solve(self._penalties[len(self._steps) - 1])
            weights = np.array([one.weights for one in self._sums])
            used = np.flatnonzero(weights.any(axis=0))
            self._steps.append((used, weights[:, used]))
        return next((step for step in self._steps if len(step[0]) >= size), self._steps[-1])
