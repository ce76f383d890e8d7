"""The parts of a comparison that differ between classes and amounts."""

from collections.abc import Callable
from typing import Any, NamedTuple

from rulefront.data.task import CLASSIFICATION, REGRESSION, Task
from rulefront.learners.frontier.near_best import NearBestTree
from rulefront.learners.regressors.frontier import NearBestAmounts
from rulefront.search.amount_ensemble import AmountEnsemble, tune_for_amounts, with_errors
from rulefront.search.ensemble import Ensemble, scored, tune_ensemble
from rulefront.search.problem import Problem
from rulefront.search.records import Progress


class Parts(NamedTuple):
    """`scored` gives an ensemble its figures, and `near_best` finds the alternatives to a set."""

    ensemble: type[Ensemble]
    tune: Callable[[Problem, Callable[[Progress], None]], Ensemble]
    scored: Callable[[Ensemble, Problem], Ensemble]
    near_best: Any


PARTS_FOR: dict[Task, Parts] = {
    CLASSIFICATION: Parts(Ensemble, tune_ensemble, scored, NearBestTree),
    REGRESSION: Parts(AmountEnsemble, tune_for_amounts, with_errors, NearBestAmounts),
}


def tuned(problem: Problem, report: Callable[[Progress], None] = lambda _progress: None) -> Ensemble:
    return PARTS_FOR[problem.settings.task].tune(problem, report)
