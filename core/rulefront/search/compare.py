"""A whole comparison in this process, with nothing stored."""

import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

import pandas as pd

from rulefront.data.features import as_frame
from rulefront.data.labels import Label
from rulefront.data.table import Table
from rulefront.data.task import task_named
from rulefront.ensembles.models import is_fitted
from rulefront.errors import InputError, TableWarning, listing, reason_for
from rulefront.learners.registry import DEFAULT_METHODS
from rulefront.metrics.costs import Costs
from rulefront.metrics.limits import Limits
from rulefront.rules.constraints import Constraints
from rulefront.search.by_task import tuned
from rulefront.search.comparison import Comparison
from rulefront.search.constraining import thinned_methods
from rulefront.search.ensemble import Ensemble
from rulefront.search.preparing import prepare
from rulefront.search.problem import Problem
from rulefront.search.records import Solution
from rulefront.search.settings import ENSEMBLES, OWN_MODEL, SAMPLE_ROWS, Settings
from rulefront.search.trials import MethodSearch


def compare(
    frame: pd.DataFrame | Table,
    target: str | None = None,
    methods: Sequence[str] | None = None,
    trials: int | None = None,
    seed: int = 0,
    *,
    categorical: Sequence[str] = (),
    ignore: Sequence[str] = (),
    task: str | None = None,
    group: str | Literal[False] | None = None,
    time: str | None = None,
    weight: str | None = None,
    ensemble: Any = "xgboost",
    positive: Label | None = None,
    costs: Costs | None = None,
    limits: Limits | None = None,
    monotone: Mapping[str, str] | None = None,
    first: str = "",
    forbid: Sequence[str] = (),
    test: pd.DataFrame | None = None,
    validation_share: float = 0.2,
    test_share: float = 0.2,
    complexity: str = "rules",
    class_weight: str | None = "balanced",
    simplify: bool = True,
    careful: bool | None = None,
    sample_rows: int = SAMPLE_ROWS,
    preset: str = "default",
    params: Mapping[str, Mapping[str, Any]] | None = None,
) -> Comparison:
    """Search each method for `trials` trials, and recommend one rule set.

    `trials` defaults to 50, or to 20 where they are cross-validated.
    `target` defaults to the last column; a `Table` from `read_table` brings its own, and its column kinds.
    A target of many different numbers is estimated, and scored by R²; `task` may say "classification" or "regression".
    Rows with the same `group` stay together; by default a repeating key is looked for. With `time`, rules learn on
    the past and are checked on the future. `weight` names a column of row weights.
    Every method aims at the `limits`. `careful` forces or forbids cross-validation.
    `params` fixes parameters by method, as in `{"cart": {"max_depth": 3}}`. `ensemble` names the one to tune,
    or is a fitted model, or its file's bytes, to explain.
    `test` holds the test rows, if they are not to be drawn from `frame`.
    Of more than `sample_rows` training rows the methods see a sample, or with 0 all.
    Every set keeps `monotone`, `first` and `forbid`, which `Constraints` explains.

    >>> from rulefront import read_table
    >>> compare(read_table("heart"), methods=["cart"], trials=3, test_share=0.1).pick("cart").test.rows
    27
    """
    settings = Settings.given(
        methods=DEFAULT_METHODS if methods is None else methods,
        trials=trials,
        seed=seed,
        ensemble=ensemble if isinstance(ensemble, str) else OWN_MODEL,
        costs=costs,
        limits=limits,
        positive=positive,
        validation_share=validation_share,
        test_share=test_share,
        complexity=complexity,
        class_weight=class_weight,
        simplify=simplify,
        careful=careful,
        sample_rows=sample_rows,
        preset=preset,
        params=params or {},
        constraints=Constraints(monotone or {}, first, forbid),
    )
    if isinstance(frame, Table):
        if target not in (None, frame.target) or categorical or ignore or task_named(task) not in (None, frame.task):
            raise InputError("A Table brings its own target, task and column kinds. Give them to read_table.")
        table = frame
    else:
        table = Table.from_frame(as_frame(frame), target, categorical=categorical, ignore=ignore, task=task)
    own = settings.ensemble == OWN_MODEL
    if own and (isinstance(ensemble, str) or not is_fitted(ensemble, table.task)):
        raise InputError(f"ensemble must be a fitted model, or one of {listing(ENSEMBLES)}.")
    given = None if isinstance(frame, Table) else as_frame(frame)
    context, basis = prepare(
        table.with_roles(group, time, weight), settings, test, ensemble if own else None, frame=given
    )
    problem, base = context.problem, context.ensemble or tune_if_needed(context.problem)
    result = replace(solve(problem, base), context=replace(context, ensemble=base), basis=basis)
    # Whoever read the table has seen its notices.
    for notice in (*(() if table is frame else context.table.notices), *basis.warnings, *result.cautions):
        warnings.warn(notice, TableWarning, stacklevel=2)
    return result


def tune_if_needed(problem: Problem) -> Ensemble | None:
    settings = problem.settings
    return tuned(problem) if any(map(settings.needs_tuned_ensemble, settings.methods)) else None


def solve(problem: Problem, ensemble: Ensemble | None, search: Any = MethodSearch) -> Comparison:
    """Search every method. A method that fails keeps what it found and does not stop the others."""
    settings = problem.settings
    found: list[Solution] = []
    failures = {}
    for method in settings.methods:
        try:
            found.extend(step.solution for step in search(problem, method, ensemble) if step.solution)
        except Exception as error:
            failures[method] = reason_for(error)
    trials = Counter(solution.id for solution in found)
    merged = {solution.id: replace(solution, trials=trials[solution.id]) for solution in found}
    solutions, record = list(merged.values()), ensemble.record if ensemble else None
    thinned = thinned_methods(settings.constraints, [m for m in settings.methods if m not in failures], solutions)
    return Comparison(settings, solutions, record, failures, thinned=thinned)
