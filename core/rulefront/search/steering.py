"""Aiming a search at limits: how much the class of interest weighs, and where each fitted set is cut."""

from collections.abc import Sequence

import numpy as np

from rulefront.learners.finishing import Finished
from rulefront.learners.training import Training
from rulefront.metrics.confusions import Confusions
from rulefront.metrics.limits import MARGIN
from rulefront.metrics.operating import Operating, falling_levels, level_after
from rulefront.metrics.rows import LabelledRows
from rulefront.search.dial import Cut, Dial
from rulefront.search.libraries import fit_forest
from rulefront.search.problem import Problem
from rulefront.search.settings import Settings

# Rules look better on the rows that they were fitted to, so each margin there is tried until held-out rows agree.
_TRAINING_MARGINS = (MARGIN, 1.4, 2.0, 2.7, 3.5, 4.5, 6.0)
_QUICK_MODEL = {"n_estimators": 40, "max_depth": 2, "learning_rate": 0.2, "reg_lambda": 5, "colsample_bynode": 0.5}
_LEAST_CHANCE = 1e-3
_SPLIT_NOTE = "One rule was split in two, to use the room that the limits leave."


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


def steered(shown: Finished, on_folds: Sequence[Finished], problem: Problem) -> tuple[Finished, list[Finished]]:
    """One trial's sets, all cut in the same way: as boldly as the rows that judge them allow."""
    settings, limits = problem.settings, problem.settings.goal
    if limits is None:
        return shown, list(on_folds)

    def dial(fitted: Finished, training: Training) -> Dial:
        return Dial(fitted.ruleset, training, limits, settings.axes)

    final = dial(shown, problem.learning)
    dials = [dial(fitted, rows) for fitted, (rows, _) in zip(on_folds, problem.folds, strict=True)]
    judged = list(zip(dials, (held_out for _, held_out in problem.folds), strict=True)) or [(final, problem.judges)]
    shortfalls = {}
    for z in _TRAINING_MARGINS:
        given = [rows.decide(each.rough(_cut(each, z, settings)))[1] for each, rows in judged]
        shortfalls[z] = limits.shortfall(Confusions.of_answers(problem.judges, np.concatenate(given)), MARGIN, 0)
        if not shortfalls[z]:
            break
    z = min(shortfalls, key=shortfalls.__getitem__)

    def finished(fitted: Finished, each: Dial) -> Finished:
        cut = _cut(each, z, settings)
        # What a method says of its own set, such as that it is optimal, may not hold once its classes change.
        notes = (_SPLIT_NOTE,) * (cut.condition is not None)
        return Finished(each.finished(cut, settings.simplify), fitted.rules_before_simplifying + len(notes), notes)

    return finished(shown, final), [finished(*pair) for pair in zip(on_folds, dials, strict=True)]


def _cut(dial: Dial, z: float, settings: Settings) -> Cut:
    assert settings.goal is not None
    # Flagging needs no labels, so a budget's margin need not grow for the sake of a floor.
    floors = settings.goal.min_recall or settings.goal.min_precision
    return next(dial.cuts(z, MARGIN if floors else z))
