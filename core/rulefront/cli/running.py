"""`rulefront compare`, `benchmark` and `runs`: stored runs, with progress bars."""

import time
from argparse import Namespace
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from rulefront.analysis.protocol import Repeats
from rulefront.cli.console import (
    assignments,
    costs_from,
    limits_from,
    print_json,
    print_rows,
    read_options,
    table_from,
    tables_from,
    tell,
)
from rulefront.cli.progress import ProgressBars
from rulefront.cli.reports import print_results
from rulefront.data.labels import encode_labels
from rulefront.errors import InputError
from rulefront.metrics.costs import position_of
from rulefront.reading.new_rows import read_like, with_test_rows
from rulefront.runs.benchmarking import create_benchmark
from rulefront.runs.comparing import create_comparison
from rulefront.runs.executors import DaskExecutor, Executor, LocalExecutor
from rulefront.runs.store import Run, Store
from rulefront.runs.worker import prepare_to_resume, work
from rulefront.search.settings import Settings
from rulefront.views.wording import careful_advice


def compare(arguments: Namespace) -> int:
    store = Store()
    return _carry_out(store, new_comparison(store, arguments), LocalExecutor(arguments.workers), arguments)


def new_comparison(store: Store, arguments: Namespace) -> str:
    settings = replace(_settings(arguments), careful=arguments.careful, costs=costs_from(arguments))
    limits = limits_from(arguments, settings.costs)
    table = table_from(arguments, arguments.data)
    if limits.positive is not None:
        position_of(limits.positive, encode_labels(table.y)[0])
    if arguments.test_file:
        test, notices = read_like(table, arguments.test_file, labelled=True, options=read_options(arguments))
        table, settings = with_test_rows(table, test), replace(settings, test_rows=len(test))
        tell(*notices)
    run_id = create_comparison(
        store, table, settings, arguments.name, arguments.model and Path(arguments.model).read_bytes()
    )
    if advice := careful_advice(table, settings):
        tell(f"{advice} Use --careful.")
    return run_id


def benchmark(arguments: Namespace) -> int:
    settings, plan = _settings(arguments), Repeats(arguments.seeds, arguments.folds, arguments.stability)
    tables = tables_from(arguments, arguments.data)
    store, executor = Store(), _executor(arguments)
    return _carry_out(store, create_benchmark(store, tables, settings, plan, arguments.name), executor, arguments)


def resume(arguments: Namespace) -> int:
    store = Store()
    run = store.find(arguments.run)
    if run.kind == "benchmark" and (arguments.methods or arguments.trials):
        raise InputError("Methods and trials can be added to a comparison, but not to a benchmark.")
    if run.kind == "comparison" and arguments.scheduler:
        raise InputError("Only a benchmark can run on a cluster.")
    executor = _executor(arguments)
    prepare_to_resume(store, run, arguments.methods, arguments.trials)
    return _carry_out(store, run.id, executor, arguments)


def list_runs(arguments: Namespace) -> None:
    runs = Store().runs()
    if arguments.json:
        fields = ("id", "kind", "name", "created", "status", "message", "settings", "tables")
        return print_json([{name: value for name, value in asdict(run).items() if name in fields} for run in runs])
    if not runs:
        return tell("There are no runs yet. Try: rulefront compare german")
    rows = [(r.id, time.strftime("%Y-%m-%d %H:%M", time.localtime(r.created)), r.kind, r.status, r.name) for r in runs]
    print_rows([("run", "started", "kind", "status", "name"), *rows])


def show(arguments: Namespace) -> None:
    store = Store()
    print_results(store, store.find(arguments.run), arguments)


def stop(arguments: Namespace) -> None:
    store = Store()
    run = store.find(arguments.run)
    store.request_stop(run.id)
    tell(f"Stopping run {run.id}." if run.active else f"Run {run.id} is not going: it is {run.status}.")


def rename(arguments: Namespace) -> None:
    store = Store()
    store.rename(store.find(arguments.run).id, arguments.name)


def delete(arguments: Namespace) -> None:
    store = Store()
    run = store.find(arguments.run)
    store.delete(run.id)
    tell(f"Deleted run {run.id} ({run.name}).")


def _settings(arguments: Namespace) -> Settings:
    params: dict[str, dict[str, Any]] = {}
    for key, value in assignments(arguments.set).items():
        method, dot, name = key.partition(".")
        if not dot:
            raise InputError(f'--set needs the method too, as in cart.max_depth=3, not "{key}".')
        params.setdefault(method, {})[name] = value
    names = ("methods", "trials", "seed", "preset", "ensemble", "complexity", "sample_rows")
    return Settings(**{name: value for name in names if (value := getattr(arguments, name)) is not None}, params=params)


def _executor(arguments: Namespace) -> Executor:
    return DaskExecutor(arguments.scheduler) if arguments.scheduler else LocalExecutor(arguments.workers)


def worked(store: Store, run_id: str, executor: Executor) -> Run:
    tell(f"Run {run_id}")
    with ProgressBars() as bars:
        run = work(store, run_id, executor, bars.show)
        bars.show(run)
    if run.status != "finished":
        tell(f"The run was {run.status}. {run.message}".strip(), f"To go on: rulefront runs resume {run.id}")
    return run


def _carry_out(store: Store, run_id: str, executor: Executor, arguments: Namespace) -> int:
    """The status is 0 if the run finished with at least one method's results."""
    run = worked(store, run_id, executor)
    any_results = print_results(store, run, arguments)
    return 0 if run.status == "finished" and any_results else 1
