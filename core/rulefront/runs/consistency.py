"""Whether a run that came from outside holds together, so that no page stumbles on it or shows a false figure."""

import io
import math
import re
from collections.abc import Mapping
from copy import copy
from typing import Any, get_args

import numpy as np
import pyarrow.parquet as pq

from rulefront.analysis.protocol import Repeats
from rulefront.analysis.statistics import MEASURES, result_table
from rulefront.data.limits import check_shape, check_unpacked_size
from rulefront.data.schema import Role
from rulefront.metrics.amount_errors import AmountErrors
from rulefront.metrics.axes import SCORES
from rulefront.metrics.confusions import Confusions, as_weighed
from rulefront.metrics.evaluation import measure
from rulefront.metrics.scores import FROM_CONFUSION
from rulefront.runs import figures
from rulefront.runs.benchmarking import load_records
from rulefront.runs.results import load_comparison, load_context
from rulefront.runs.store import ENSEMBLE_STEP, Run, Store
from rulefront.search.basis import Basis, unpacked, unpacked_amounts
from rulefront.search.context import Context
from rulefront.search.ensemble import Ensemble
from rulefront.search.problem import Problem
from rulefront.search.records import OWN_RULES, Solution
from rulefront.search.settings import OWN_MODEL
from rulefront.validation.partition import PARTS

_CONFUSIONS = ("confusion", "weighted", "money")
_CHECKED_WITH_AMOUNTS = ("r2", "rmse", "mae", "variance", "deviation", "noise")


def check_run(store: Store, run_id: str) -> None:
    """Load everything once. Any exception means that the run is damaged."""
    run = store.run(run_id)
    run.settings.check_params()
    require(0 < run.created < 2**35 and _texts(run.pins or []) and _texts([*run.versions.values()]))
    for step in run.steps:
        require(step.state in ("waiting", "running", "finished", "failed") and min(step.done, step.total) >= 0)
    require(bool(run.tables))
    for position, facts in enumerate(run.tables):
        _check_table_size(store.table_bytes(run_id, position))
        table = store.table(run_id, position)
        require((len(table.frame), table.target) == (facts.rows, facts.target))
    {"comparison": _check_comparison, "benchmark": _check_benchmark}[run.kind](store, run)


def require(holds: Any) -> None:
    if not holds:
        raise ValueError("inconsistent run")


def _check_table_size(content: bytes) -> None:
    """Before it is read: a few kilobytes of Parquet can stand for a billion rows."""
    parquet = pq.read_metadata(io.BytesIO(content))
    groups = [parquet.row_group(number) for number in range(parquet.num_row_groups)]
    check_shape(max(parquet.num_rows, sum(group.num_rows for group in groups)), parquet.num_columns)
    check_unpacked_size(sum(group.total_byte_size for group in groups))


def _check_benchmark(store: Store, run: Run) -> None:
    names, records = [table.name for table in run.tables], load_records(store, run.id)
    require([step.name for step in run.steps] == names and {"seeds", "folds"} <= run.plan.keys())
    for record in records:
        require(record["method"] in run.settings.methods and record["dataset"] in names)
        require(_number(record["seed"]) and _number(record["fold"]))
        if "error" in record:
            require(isinstance(record["error"], str))
            continue
        require(all(record.get(name) is None or _number(record[name]) for name in MEASURES))
        for point in (record, *record["front"]):
            require(all(_number(point[name]) for name in ("rules", "micro_crep", "balanced_accuracy")))
    folds = Repeats(**run.plan).folds
    for name in MEASURES:
        result_table(records, name, folds)


def _check_comparison(store: Store, run: Run) -> None:
    require(all(step.name in (*run.settings.methods, ENSEMBLE_STEP) for step in run.steps))
    context = load_context(store, run.id)
    _check_division(context, store.basis(run.id))
    require(isinstance(run.settings.test_rows, int) and 0 <= run.settings.test_rows < run.tables[0].rows)
    if context.ensemble is not None:
        _check_ensemble(context.ensemble, context.problem)
    solutions = load_comparison(store, run.id).solutions
    for solution in solutions:
        require(solution.method in (("frontier",) if solution.is_alternative else (*run.settings.methods, OWN_RULES)))
        _check_solution(solution, context.problem)
    trials = store.db.execute("SELECT method, solution FROM trials WHERE run = ?", (run.id,))
    require({tuple(trial) for trial in trials} <= {(solution.method, solution.id) for solution in solutions})


def _check_division(context: Context, basis: Basis) -> None:
    problem, schema = context.problem, context.table.schema
    require(problem.settings.task == schema.task)
    require(list(schema.roles) == list(schema.kinds) == list(context.table.frame))
    require(set(schema.roles.values()) <= set(get_args(Role)))
    require(all(len(rows) > 0 and rows[-1] < len(problem.dataset) for rows in vars(problem.split).values()))
    groups = problem.dataset.groups
    require(groups is None or (len(groups) == len(problem.dataset) and groups.max() <= len(groups)))
    require(_texts([basis.division, *basis.notices, *basis.warnings]))
    if basis.y is not None:
        require(np.array_equal(basis.y, problem.judges.y) and np.array_equal(basis.groups, problem.judges.groups))  # type: ignore[arg-type]
        worth = problem.judges.worth.scored_by
        judges = problem.judges
        require(judges.amounts is None or np.allclose(basis.amounts, judges.standardised(judges.amounts)))  # type: ignore[arg-type]
        require(basis.worth is None if worth is None else np.allclose(basis.worth, worth))  # type: ignore[arg-type]


def _check_answers(answers: str | None, claims: Mapping[str, Any], problem: Problem) -> None:
    if problem.dataset.amounts is not None:
        return _check_amounts(answers, claims, problem)
    require(_has_confusions(claims, problem))
    if (given := unpacked(answers)) is not None:
        require(given.max() < len(problem.dataset.classes))
        found = Confusions.of_answers(problem.judges, given)
        require(all(_agree(claims.get(name), getattr(found, name)) for name in _CONFUSIONS))


def _check_amounts(answers: str | None, claims: Mapping[str, Any], problem: Problem) -> None:
    require(_has_errors(claims))
    if answers is not None:
        judges = copy(problem.judges)
        judges.amounts = judges.standardised(judges.true_amounts)
        found = AmountErrors.of_amounts(judges, unpacked_amounts(answers).reshape(len(judges)))
        require(math.isclose(claims["r2"], found.r2 or 0, rel_tol=1e-6, abs_tol=1e-6))


def _has_errors(claims: Mapping[str, Any]) -> bool:
    scores = [claims[name] for name in ("r2", "rmse", "mae", "variance", "deviation")]
    noise = [claims["noise"][name] for name in ("r2", "rmse", "mae")]
    return all(map(math.isfinite, scores)) and min(scores[1:]) >= 0 and all(0 <= each < 100 for each in noise)


def _check_ensemble(ensemble: Ensemble, problem: Problem) -> None:
    record, forest = ensemble.record, ensemble.forest
    require(record.kind == problem.settings.ensemble and forest.kind in ("boosting", "bagging"))
    # A refit hands these to the library, in which a parameter of text can name a file or a host.
    require(record.kind == OWN_MODEL or all(name.isidentifier() and _number(v) for name, v in record.params.items()))
    _check_answers(record.answers, record.validation, problem)
    inner, nodes = np.flatnonzero(forest.test >= 0), len(forest.test)
    # Children come after their one parent, so no walk can loop or meet a node twice.
    require((forest.left[inner] > inner).all() and (forest.right[inner] > inner).all())
    reached = np.concatenate([forest.roots, forest.left[inner], forest.right[inner]])
    require(reached.dtype.kind == "i" and np.array_equal(np.sort(reached), np.arange(nodes)))
    require(forest.test.max() < len(forest.tests) and forest.value.shape == (nodes, len(problem.dataset.classes)))
    # The compiled walk checks no bounds.
    require(forest.tree_class.shape == forest.roots.shape and forest.tree_class.max() < forest.value.shape[1])
    test = problem.parts["test"]
    if test.amounts is not None:
        require(
            _has_errors(record.test or {})
            and np.isfinite([forest.estimate(test.features), ensemble.said_on(test)]).all()
        )
        return
    forest.predict(test.features)
    require(sum(ensemble.said_on(test)) == test.rows.everyone)
    require(all(_number(record.validation[name]) for name in FROM_CONFUSION))
    require(_number(record.validation["roc_auc"] or 0))
    require(record.cutoff is None or (record.cutoff[0] == problem.positive and _number(record.cutoff[1])))
    if record.test is not None:
        require(
            _has_confusions(record.test, problem)
            and all(_number(record.test[name] or 0) for name in SCORES if name != "fidelity")
        )


def _check_solution(solution: Solution, problem: Problem) -> None:
    """Measure the rules again, so that what the file claims is what they do."""
    require(re.fullmatch(r"[\w-]+", solution.id) and _texts(list(solution.notes)))
    require(isinstance(solution.params, dict) and _number(solution.rules_before_simplifying))
    _check_answers(solution.answers, vars(solution.validation), problem)
    for part in PARTS:
        claims, measured = figures.encode(getattr(solution, part)), measure(solution.ruleset, problem.parts[part])
        # These would take the whole ensemble, or a refit on each fold, to confirm.
        trusted = ["fidelity"]
        if problem.partition.folds and part == "validation":
            require(all(_number(claims[name]) for name in (*(FROM_CONFUSION if measured.classes else ()), "rows")))
            claims = {name: figure for name, figure in claims.items() if name not in _CHECKED_WITH_AMOUNTS}
            trusted = [name for name, figure in claims.items() if figure is None or _number(figure)]
            require("classes" not in trusted)
            trusted = [name for name in trusted if name not in _CONFUSIONS]
            claims = {name: figure for name, figure in claims.items() if name not in _CONFUSIONS}
        require(all((figure := claims.pop(name)) is None or _number(figure) for name in trusted))
        require(all(_agree(figure, getattr(measured, name)) for name, figure in claims.items()))


def _has_confusions(claims: Mapping[str, Any], problem: Problem) -> bool:
    shape, worth = (len(problem.dataset.classes),) * 2, problem.dataset.worth
    for name, by_row in (("weighted", worth.weights), ("money", worth.stakes)):
        require((claims.get(name) is None) == (by_row is None))
        require(by_row is None or all(each.shape == shape and (each >= 0).all() for each in as_weighed(claims[name])))
    return np.array(claims["confusion"]).dtype.kind == "i" and np.shape(claims["confusion"]) == shape


def _agree(stored: Any, measured: Any) -> bool:
    if isinstance(measured, dict):
        return stored.keys() == measured.keys() and all(_agree(stored[name], measured[name]) for name in measured)
    if isinstance(measured, list):
        return len(stored) == len(measured) and all(map(_agree, stored, measured))
    if isinstance(measured, float):
        return math.isclose(stored, measured, abs_tol=1e-9)
    return bool(stored == measured)


def _number(value: Any) -> bool:
    return isinstance(value, int | float) and abs(value) < 1e15


def _texts(values: Any) -> bool:
    return isinstance(values, list) and all(isinstance(value, str) for value in values)
