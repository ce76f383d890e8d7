"""RuleFit for amounts: a short sum of an ensemble's rules."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.optimize import lsq_linear
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import lasso_path

from rulefront.learners.declaration import Whole, parameter
from rulefront.learners.finishing import Finished
from rulefront.learners.regressors.base import AmountApproximator
from rulefront.learners.regressors.lessons import rows_for_a_range, standardiser
from rulefront.learners.regressors.ranges import rounded_to, step_for
from rulefront.learners.regressors.sizes import least_rows_parameter, sizes_to_offer
from rulefront.learners.regressors.terms import ForestRules, forest_rules
from rulefront.learners.rulefit.classifier import RuleFitClassifier, simplified_body
from rulefront.learners.training import Training
from rulefront.rules.ruleset import Rule, RuleSet

_DEPTHS, _MOST_TERMS_OFFERED = (1, 2), 24
# The lasso's penalty, as a share of the least that would keep no rule.
_PENALTY_SHARE = 0.01
# In rows, how firmly each amount is drawn towards zero.
_RIDGE = 2.0


@dataclass(kw_only=True, repr=False, eq=False)
class RuleFitRegressor(AmountApproximator):
    """A sum of an ensemble's rules (Friedman and Popescu 2008).

    The lasso picks the rules. Of those, a short sum takes one by one whichever lowers the error most, since the
    lasso's own first few are near copies of each other.
    """

    method = replace(RuleFitClassifier.method, space={"max_terms": Whole(1, _MOST_TERMS_OFFERED, log=True)})

    max_terms: int = parameter(12, "Most terms", "The amount that is always added comes on top.", Whole(1, 500))
    max_depth: int = parameter(2, "Most conditions per rule", "How deep the ensemble's trees are read.", Whole(1, 20))
    min_rows: int | None = least_rows_parameter()

    def sweep(self, training: Training, trials: int, complexity: str) -> list[dict[str, Any]]:
        depths = _DEPTHS[:trials] if self.max_depth == type(self).max_depth else (self.max_depth,)
        sizes = sizes_to_offer(max(2 * trials // 5, 1), 2, _MOST_TERMS_OFFERED)
        sizes = sizes if self.max_terms == type(self).max_terms else [self.max_terms]
        return [{"max_terms": size, "max_depth": depth} for depth in depths for size in sizes]

    def learn(self, training: Training) -> Finished:
        rules, least = forest_rules(training, self.max_depth), self.min_rows or rows_for_a_range(len(training))
        terms = training.shared(("amount terms", self.max_depth, least), lambda: _Terms(rules, training, least))
        used, weights = terms.best(self.max_terms)
        (centre, scale), matches = standardiser(training), rules.matches[used]
        misses = rules.amounts - weights @ matches
        spread = scale * float(np.sqrt(np.cov(misses, aweights=rules.weights, ddof=0)))
        # Finer than for one rule, since the roundings add up.
        additions = np.array([rounded_to(scale * each, step_for(scale * each, spread / 2)) for each in weights])
        start = centre + np.average(scale * rules.amounts - additions @ matches, weights=rules.weights)
        shown = [
            Rule(simplified_body(rules.bodies[at], training) if self.simplify else rules.bodies[at], float(addition))
            for at, addition in zip(used, additions, strict=True)
            if addition
        ]
        shown.append(Rule((), rounded_to(start, step_for(start, spread / 2)), span=(0.0, 0.0)))
        ruleset = RuleSet("sum", tuple(shown), least=0.0 if training.true_amounts.min() >= 0 else None)
        return Finished(ruleset, len(shown), tuple(rules.notes))


class _Terms:
    """The rules that the lasso keeps, in the order in which they help most. None may pull against a direction."""

    def __init__(self, rules: ForestRules, training: Training, least_rows: int) -> None:
        leans = [set(map(training.constraints.lean, body)) - {0} for body in rules.bodies]
        counts = rules.matches.sum(axis=1)
        one_way = np.array([len(each) < 2 for each in leans], dtype=bool)
        usable = np.flatnonzero(one_way & (np.minimum(counts, rules.rows - counts) >= least_rows))
        matches, roots = rules.matches[usable], np.sqrt(rules.weights)
        design = (matches - (matches @ rules.weights / rules.rows)[:, None]) * roots
        response = (rules.amounts - np.average(rules.amounts, weights=rules.weights)) * roots
        gram, pulls = design @ design.T, design @ response
        kept = _kept_by_lasso(design, response, gram, pulls)
        self._places, self._signs = usable[kept], np.array([sum(leans[at]) for at in usable[kept]], dtype=int)
        self._gram, self._pulls = gram[np.ix_(kept, kept)] + _RIDGE * np.eye(len(kept)), pulls[kept]
        self._order = self._by_use()

    def best(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The places of so many rules among all, and their weights."""
        used = self._order[:count]
        if not used:
            return self._places[:0], np.zeros(0)
        root, signs = np.linalg.cholesky(self._gram[np.ix_(used, used)]), self._signs[used]
        bounds = np.where(signs > 0, 0, -np.inf), np.where(signs < 0, 0, np.inf)
        return self._places[used], lsq_linear(root.T, np.linalg.solve(root, self._pulls[used]), bounds, "bvls").x

    def _by_use(self) -> list[int]:
        gram, pulls, order = self._gram.copy(), self._pulls.copy(), list[int]()
        while len(order) < len(pulls):
            gains = np.where(pulls * self._signs < 0, 0, pulls**2 / gram.diagonal().clip(min=_RIDGE))
            if gains[best := int(gains.round(9).argmax())] < 1e-9:
                break
            order.append(best)
            # What is left of each rule, and of the amounts, once this one is allowed for.
            shares = gram[best] / gram[best, best]
            pulls -= shares * pulls[best]
            gram -= np.outer(shares, gram[best])
        return order


def _kept_by_lasso(design: np.ndarray, response: np.ndarray, gram: np.ndarray, pulls: np.ndarray) -> np.ndarray:
    if not pulls.any():
        return np.zeros(0, dtype=int)
    penalties = np.abs(pulls).max() / len(response) * np.geomspace(0.3, _PENALTY_SHARE, 4)
    with warnings.catch_warnings():
        # Only which rules are kept matters, and that settles early.
        warnings.simplefilter("ignore", ConvergenceWarning)
        path = lasso_path(design.T, response, alphas=penalties, precompute=gram, Xy=pulls, max_iter=50, tol=1e-3)[1]
    # The mirror image of a kept rule gets a weight of mere rounding noise, or none, as the rows happen to be ordered.
    return np.flatnonzero(np.abs(path).max(axis=1) > 1e-9)
