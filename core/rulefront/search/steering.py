"""Aiming a search at limits: how much the class of interest weighs, and where each fitted set is cut."""

import numpy as np

from rulefront.learners.base import RuleLearner
from rulefront.learners.finishing import Finished
from rulefront.metrics.confusions import Confusions
from rulefront.metrics.limits import MARGIN
from rulefront.metrics.operating import Operating, falling_levels, level_after
from rulefront.metrics.rows import LabelledRows
from rulefront.search.constraining import fitted
from rulefront.search.dial import Dial
from rulefront.search.libraries import fit_forest
from rulefront.search.problem import Problem
from rulefront.search.settings import Settings

# Rules look better on the rows that they were fitted to, so each margin there is tried until held-out rows agree.
_TRAINING_MARGINS = (MARGIN, 1.4, 2.0, 2.7, 3.5, 4.5, 6.0)
_QUICK_MODEL = {"n_estimators": 40, "max_depth": 2, "learning_rate": 0.2, "reg_lambda": 5, "colsample_bynode": 0.5}
_LEAST_CHANCE = 1e-3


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


def steered(learner: RuleLearner, problem: Problem) -> list[Finished]:
    """The set to show and then each fold's, all cut in the same way: as boldly as the rows that judge them allow."""
    settings, limits = problem.settings, problem.settings.goal
    assert limits is not None
    trainings = [problem.learning, *(rows for rows, _ in problem.folds)]
    dials = [Dial(fitted(learner, rows), rows, limits, settings.axes) for rows in trainings]
    judged = list(zip(dials[1:], (held for _, held in problem.folds), strict=True)) or [(dials[0], problem.judges)]
    # Flagging needs no labels, so a budget's margin need not grow for the sake of a floor.
    margins = [(z, MARGIN if limits.min_recall or limits.min_precision else z) for z in _TRAINING_MARGINS]
    shortfalls = {}
    for margin in margins:
        given = np.concatenate([rows.decide(dial.rough(dial.cut(*margin)))[1] for dial, rows in judged])
        shortfalls[margin] = limits.shortfall(Confusions.of_answers(problem.judges, given), MARGIN, 0)
        if not shortfalls[margin]:
            break
    margin = min(shortfalls, key=shortfalls.__getitem__)
    return [dial.finished(dial.cut(*margin), settings.simplify) for dial in dials]
