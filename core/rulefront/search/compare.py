"""A whole comparison in this process, with nothing stored."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from rulefront.data.table import Table
from rulefront.errors import reason_for
from rulefront.learners.registry import DEFAULT_METHODS
from rulefront.search.comparison import Comparison
from rulefront.search.ensemble import Ensemble, tune_ensemble
from rulefront.search.problem import Dataset, Problem
from rulefront.search.records import Solution
from rulefront.search.settings import Settings
from rulefront.search.trials import MethodSearch


def compare(
    frame: pd.DataFrame | Table,
    target: str | None = None,
    methods: Sequence[str] | None = None,
    trials: int = 50,
    seed: int = 0,
    *,
    categorical: Sequence[str] = (),
    ignore: Sequence[str] = (),
    ensemble: str = "xgboost",
    complexity: str = "rules",
    class_weight: str | None = "balanced",
    simplify: bool = True,
    careful: bool = False,
    preset: str = "default",
    params: Mapping[str, Mapping[str, Any]] | None = None,
) -> Comparison:
    """Search each method for `trials` trials on a stratified 60/20/20 split.

    `target` defaults to the last column; a `Table` from `read_table` brings its own, and its column kinds.
    `params` fixes parameters by method, as in `{"cart": {"max_depth": 3}}`.
    """
    settings = Settings(
        methods=DEFAULT_METHODS if methods is None else methods,  # type: ignore[arg-type]
        trials=trials,
        seed=seed,
        ensemble=ensemble,
        complexity=complexity,
        class_weight=class_weight,
        simplify=simplify,
        careful=careful,
        preset=preset,
        params=params or {},
    )
    settings.check_params()
    table = (
        frame if isinstance(frame, Table) else Table.from_frame(frame, target, categorical=categorical, ignore=ignore)
    )
    dataset = Dataset.of(table.X, table.y)
    problem = Problem(dataset, dataset.split(settings), settings)
    return solve(problem, tune_if_needed(problem))


def tune_if_needed(problem: Problem) -> Ensemble | None:
    settings = problem.settings
    return tune_ensemble(problem) if any(map(settings.needs_tuned_ensemble, settings.methods)) else None


def solve(problem: Problem, ensemble: Ensemble | None) -> Comparison:
    """Search every method. A method that fails keeps what it found and does not stop the others."""
    settings = problem.settings
    found: list[Solution] = []
    failures = {}
    for method in settings.methods:
        try:
            found.extend(step.solution for step in MethodSearch(problem, method, ensemble) if step.solution)
        except Exception as error:
            failures[method] = reason_for(error)
    trials = Counter(solution.id for solution in found)
    merged = {solution.id: replace(solution, trials=trials[solution.id]) for solution in found}
    return Comparison(settings, list(merged.values()), ensemble.record if ensemble else None, failures)
