"""Aiming a search at limits: how much the class of interest weighs, and where each fitted set is cut."""

from dataclasses import replace

import numpy as np

from rulefront.learners.base import RuleLearner
from rulefront.learners.declaration import Choice, Space, Whole
from rulefront.learners.finishing import Finished
from rulefront.learners.frontier.examples import is_noisy
from rulefront.learners.registry import learner_class
from rulefront.metrics.confusions import Confusions
from rulefront.metrics.operating import Operating, falling_levels, level_after
from rulefront.metrics.rows import LabelledRows
from rulefront.search.constraining import fitted
from rulefront.search.dial import Dial
from rulefront.search.expecting import chances_for
from rulefront.search.libraries import fit_forest
from rulefront.search.pricing import is_priced
from rulefront.search.problem import Problem
from rulefront.search.settings import Settings

# Rules look better on the rows that they were fitted to, so each margin there is tried until held-out rows agree.
_TRAINING_MARGINS = (0.0, 0.5, 1.0, 1.5, 2.0, 2.7, 3.5, 4.5, 6.0)
_QUICK_MODEL = {"n_estimators": 40, "max_depth": 2, "learning_rate": 0.2, "reg_lambda": 5, "colsample_bynode": 0.5}
_LEAST_CHANCE = 1e-3
_COUNTS_RULES = {"cart": "max_leaves", "frontier": "max_rules", "scorecard": "max_conditions"}
# Of the errors of one answer for all, the share that an ensemble usually saves; and what Frontier pays for a condition.
_USUAL_GAIN, _USUAL_PRICE = 0.6, 0.01
_LEAST_GAIN = 0.01
# Real rows weigh by their amounts, which makes them noisier teachers than an ensemble that has been told the price.
_SMOOTHING_IF_PRICED = 15_000


def cutoff_for(chances: np.ndarray, rows: LabelledRows, settings: Settings) -> float:
    """A model best meets the limits on these rows if it flags those whose chance is above this."""
    assert settings.goal is not None
    operating, levels = Operating(rows, settings.axes), falling_levels(chances)
    place = operating.flags(operating.sums(chances, levels)).best_first(settings.goal, settings.axes, 0, 0)[0]
    return float(levels[place] + max(level_after(levels, place), 0)) / 2


def lean_for(problem: Problem) -> float:
    """The factor on the class of interest's weight that puts a quick model's even odds where the limits bind."""
    settings, positive = problem.settings, problem.positive
    folds = problem.folds or [(problem.learning, problem.judges)]
    chances = np.concatenate(
        [fit_forest("xgboost", _QUICK_MODEL, rows).predict_proba(held.features)[:, positive] for rows, held in folds]
    )
    cutoff = np.clip(cutoff_for(chances, problem.judges, settings), _LEAST_CHANCE, 1 - _LEAST_CHANCE)
    return float(f"{settings.lean * (1 - cutoff) / cutoff:.3g}")


def aimed_space(space: Space, method: str, problem: Problem) -> Space:
    """No trial is spent above a limit on rules. Under costs or limits, Frontier's price fits what there is to gain."""
    settings, changed = problem.settings, dict(space)
    most, name = settings.limits and settings.limits.max_rules, _COUNTS_RULES.get(method)
    if most and name:
        most = max(most - len(problem.constraints.first), min(most, 2))
        declared = space.get(name)
        if isinstance(declared, Whole):
            changed[name] = replace(
                declared, high=min(max(most - (method == "scorecard"), declared.low), declared.high)
            )
        elif most in learner_class(method).parameters()[name].domain:
            changed[name] = Choice((most,))
    if method == "frontier" and (settings.goal or settings.costs) and not settings.complexity.endswith("crep"):
        rows = problem.learning
        right = np.average(rows.forest.predict(rows.features) == rows.y, weights=rows.weights)
        at_stake = 1 - rows.strata.class_totals.max() / rows.weights.sum()
        gain = max(1 - (1 - right) / at_stake, _LEAST_GAIN)
        if gain < _USUAL_GAIN / 2:
            changed["crep_penalty"] = Choice((float(f"{_USUAL_PRICE * gain / _USUAL_GAIN:.2g}"),))
    if method == "frontier" and is_priced(problem.learning) and is_noisy(problem.learning):
        changed["smoothing"] = Choice((_SMOOTHING_IF_PRICED,))
    return changed


def steered(learner: RuleLearner, problem: Problem) -> list[Finished]:
    """The set to show and then each fold's, all cut in the same way: as boldly as the rows that judge them allow."""
    settings, limits = problem.settings, problem.settings.goal
    assert limits is not None
    trainings = [problem.learning, *(rows for rows, _ in problem.folds)]
    chances = chances_for(problem)
    dials = [Dial(fitted(learner, rows), rows, limits, settings.axes, chances.get(rows)) for rows in trainings]
    judged = list(zip(dials[1:], (held for _, held in problem.folds), strict=True)) or [(dials[0], problem.judges)]
    shortfalls, for_floors, for_budget = {}, 0, 0
    while max(for_floors, for_budget) < len(_TRAINING_MARGINS):
        margin = _TRAINING_MARGINS[for_floors], _TRAINING_MARGINS[for_budget]
        given = np.concatenate([rows.decide(dial.rough(dial.cut(*margin)))[1] for dial, rows in judged])
        found = Confusions.of_answers(problem.judges, given)
        shortfalls[margin] = limits.shortfall_of_margins(found)
        if not shortfalls[margin]:
            break
        if replace(limits, max_flagged=1.0).shortfall_of_margins(found):
            for_floors += 1
        else:
            for_budget += 1
    margin = min(shortfalls, key=shortfalls.__getitem__)
    return [dial.finished(dial.cut(*margin), settings.simplify) for dial in dials]
