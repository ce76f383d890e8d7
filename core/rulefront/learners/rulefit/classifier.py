"""The learner: its parameters, the refit of the chosen terms, and the set that is shown."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from rulefront.learners.base import Approximator
from rulefront.learners.declaration import SWITCH, Choice, Method, Whole, parameter
from rulefront.learners.finishing import Finished, cleared
from rulefront.learners.notes import on_sample
from rulefront.learners.probabilities import with_probabilities
from rulefront.learners.rulefit.candidates import TermBody, Terms, linear_terms, node_rules
from rulefront.learners.rulefit.path import PenaltyPath
from rulefront.learners.training import Training
from rulefront.rules.readings import Sums
from rulefront.rules.ruleset import Rule, RuleSet
from rulefront.rules.simplify import Simplifier

# Beyond this, terms are chosen and weighted on a sample.
MOST_ROWS = 20_000
_DEPTHS = (1, 2, 3, 5)
_MOST_TERMS_SEARCHED = 50


@dataclass(kw_only=True, repr=False, eq=False)
class RuleFitClassifier(Approximator):
    """A sparse logistic sum of an ensemble's rules (Friedman and Popescu 2008)."""

    method = Method(
        name="rulefit",
        title="RuleFit",
        description="Adds up the weights of a few of an ensemble's rules: accurate, but every rule is read each time.",
        family="Ensemble approximators",
        base="ensemble",
        space={"max_terms": Whole(1, _MOST_TERMS_SEARCHED, log=True), "max_depth": Choice(_DEPTHS)},
    )

    max_terms: int = parameter(
        30, "Most terms", "Rules and linear terms, over all classes. The intercept comes on top.", Whole(1, 1000)
    )
    max_depth: int = parameter(3, "Most conditions per rule", "How deep the ensemble's trees are read.", Whole(1, 20))
    linear_terms: bool = parameter(
        False, "Linear terms", "Let a numeric column also add in proportion to its value.", SWITCH, in_form=True
    )

    def sweep(self, training: Training, trials: int, complexity: str) -> list[dict[str, Any]] | None:
        """Sizes along the path of each depth that adds rules. With either changed, the other is searched as usual."""
        if (self.max_terms, self.max_depth) != (type(self).max_terms, type(self).max_depth):
            return None
        by_rules = {len(self._terms(training, depth)): depth for depth in reversed(_DEPTHS)}
        depths = sorted(by_rules.values())[:trials]
        sizes = _spread(min(trials // len(depths), _MOST_TERMS_SEARCHED))
        return [{"max_terms": size, "max_depth": depth} for depth in depths for size in sizes]

    def learn(self, training: Training) -> Finished:
        sample, terms = _sample(training), self._terms(training, self.max_depth)
        scored = [1] if len(training.classes) == 2 else list(range(len(training.classes)))
        truths = sample.y == np.array(scored)[:, None]
        key = ("rulefit path", self.max_depth, self.linear_terms)
        path = training.shared(key, lambda: PenaltyPath(terms, truths, sample.weights / len(sample)))

        used, shrunk = path.first_with(self.max_terms)
        values = terms.values(used)
        kept = np.sort(_by_importance(shrunk, values)[: self.max_terms])
        used, values, wanted = used[kept], values[kept], shrunk[:, kept] != 0
        weights, intercepts = np.zeros(wanted.shape), np.zeros(len(scored))
        for line, (own, truth) in enumerate(zip(wanted, truths, strict=True)):
            weights[line, own], intercepts[line] = _refit(values[own], truth, sample.weights)

        label, rules = training.classes[1], []
        for place in _by_importance(weights, values):
            if (column := used[place] - len(terms.bodies)) < 0:
                body = terms.bodies[used[place]]
                body = simplified_body(body, training) if self.simplify else cleared(body, training)
                rules.append(Rule(body, label, weights=_rounded(weights[:, place])))
            else:
                per_unit = _rounded(weights[:, place] * terms.scales[column])
                intercepts -= np.array(per_unit) * terms.centres[column]
                rules.append(Rule((), label, weights=per_unit, linear=terms.linear[column]))
        rules = [rule for rule in rules if any(rule.weights)]
        # By decimals, since an intercept that offsets a linear term may be large.
        rules.append(Rule((), label, weights=tuple((intercepts.round(3) + 0.0).tolist())))
        sums = Sums((label,), training.classes[0]) if len(scored) == 1 else Sums(training.classes)
        notes = on_sample(len(sample), training, "Terms were fitted")
        ruleset = RuleSet("additive", tuple(rules), classes=training.classes, sums=sums)
        return Finished(with_probabilities(ruleset, training), len(rules), (*notes,))

    def _terms(self, training: Training, depth: int) -> Terms:
        def build() -> Terms:
            rows = _sample(training).rows
            bodies = node_rules(training.forest, rows, depth, training.features.with_gaps)
            return Terms(bodies, linear_terms(rows.features) if self.linear_terms else [], rows)

        return training.shared(("rulefit terms", depth, self.linear_terms), build)


def _sample(training: Training) -> Training:
    return training.shared("rulefit sample", lambda: training.sample(MOST_ROWS))


def _spread(count: int) -> list[int]:
    """This many different sizes up to the largest, as near to a geometric series as whole numbers allow."""
    sizes = np.geomspace(_MOST_TERMS_SEARCHED, 1, count)[::-1].round()
    return np.maximum(sizes, np.arange(1, count + 1)).astype(int).tolist()


def _by_importance(weights: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Places of the terms, by how much they move the totals from row to row."""
    return np.argsort(-(abs(weights).sum(axis=0) * values.std(axis=1)).round(9), kind="stable")


def _refit(values: np.ndarray, truth: np.ndarray, row_weights: np.ndarray) -> tuple[np.ndarray, float]:
    """Under a slight ridge penalty. The path's weights are so shrunk that few terms may give all rows one class."""
    if not len(values):
        return np.zeros(0), float(np.log(row_weights[truth].sum() / row_weights[~truth].sum()))
    model = LogisticRegression(solver="newton-cholesky", tol=1e-6).fit(values.T, truth, row_weights)
    return model.coef_[0], model.intercept_[0]


def _rounded(weights: np.ndarray) -> tuple[float, ...]:
    return tuple(float(f"{weight:.3g}") for weight in weights)


def simplified_body(body: TermBody, training: Training) -> TermBody:
    """Without the conditions that exclude no further training row, and worded as any other rule would be."""
    matched = training.rows.meeting_all(body)
    for condition in body:
        rest = tuple(other for other in body if other != condition)
        if training.rows.meeting_all(rest) == matched:
            body = rest
    alone = RuleSet("list", (Rule(body, True), Rule((), False)))
    return training.shared("simplifier", lambda: Simplifier(training.rows))(alone).rules[0].conditions
