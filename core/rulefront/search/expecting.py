"""Under a floor on recall, a model's chances take the place of the labels when a set is cut.

The floor turns on the few members of the class that are cleared. Counting them rewards a cut that dodges them by luck,
whereas the sum of the cleared rows' chances hardly varies from sample to sample.
"""

from weakref import WeakKeyDictionary

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from rulefront.learners.training import Training
from rulefront.metrics.limits import CLEARED
from rulefront.metrics.scores import roc_auc
from rulefront.search.boosting import tuned_boosting
from rulefront.search.libraries import fit_forest
from rulefront.search.problem import Problem

# Each process tunes the model anew, since methods such as CART do not wait for the run's ensemble.
_MOST_CELLS, _MOST_ROUNDS = 1_000_000, 250
# Where the classes part this cleanly, labels are hardly noisy, and a model's caution would cost more.
_CLEAN_AUC = 0.95
_LEAST_CHANCE, _WIDEST_SHIFT = 1e-6, 50

_known: WeakKeyDictionary[Problem, dict[Training, np.ndarray]] = WeakKeyDictionary()


def chances_for(problem: Problem) -> dict[Training, np.ndarray]:
    """For the final rows and each fold's, from a model of those rows alone. Empty where labels serve as well."""
    if problem not in _known:
        _known[problem] = _modelled(problem)
    return _known[problem]


def _modelled(problem: Problem) -> dict[Training, np.ndarray]:
    settings, final, positive = problem.settings, problem.learning, problem.positive
    # No sum of chances reaches a floor of 100%.
    if settings.axes.score != CLEARED or not settings.goal or settings.goal.min_recall == 1:
        return {}
    if not problem.folds or len(final.classes) > 2 or final.features.matrix.size > _MOST_CELLS:
        return {}
    params = tuned_boosting(problem.folds, _MOST_ROUNDS, lambda _progress: None)
    trainings = (final, *(rows for rows, _ in problem.folds))
    found = {rows: fit_forest("xgboost", params, rows).predict_proba(rows.features) for rows in trainings}
    if (roc_auc(found[final], final.truths) or 1) > _CLEAN_AUC:
        return {}
    return {rows: _unweighted(each[:, positive], rows, positive) for rows, each in found.items()}


def _unweighted(chances: np.ndarray, rows: Training, positive: int) -> np.ndarray:
    """Class weights have multiplied the odds. This moves them back until they add up to the class's size."""
    odds, size = logit(chances.clip(_LEAST_CHANCE, 1 - _LEAST_CHANCE)), rows.cases @ (rows.y == positive)
    return expit(odds + brentq(lambda shift: rows.cases @ expit(odds + shift) - size, -_WIDEST_SHIFT, _WIDEST_SHIFT))
