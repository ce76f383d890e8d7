"""What the commands that carry a run out share."""

from argparse import Namespace
from dataclasses import fields, replace
from typing import Any

from rulefront.cli.console import tell
from rulefront.cli.constraints import constraints_from
from rulefront.cli.inputs import assignments, costs_from, limits_from, read_options, tables_from
from rulefront.cli.progress import ProgressBars
from rulefront.cli.results import print_results
from rulefront.data.memory import release_memory
from rulefront.ensembles.model_files import model_bytes
from rulefront.errors import InputError
from rulefront.learners.registry import DEFAULTS_FOR, METHODS_FOR
from rulefront.reading.sheet import InputFile
from rulefront.runs.executors import DaskExecutor, Executor, LocalExecutor
from rulefront.runs.store import Run, Store
from rulefront.runs.worker import work
from rulefront.search.settings import Settings
from rulefront.service.starting import create_comparison


def settings_from(arguments: Namespace) -> Settings:
    params: dict[str, dict[str, Any]] = {}
    for key, value in assignments(arguments.set).items():
        method, dot, name = key.partition(".")
        if not dot:
            raise InputError(f'--set needs the method too, as in cart.max_depth=3, not "{key}".')
        params.setdefault(method, {})[name] = value
    given = {f.name: value for f in fields(Settings) if (value := getattr(arguments, f.name, None)) is not None}
    # --task says how the table is read, and the settings then follow the table.
    given.pop("task", None)
    given["constraints"] = constraints_from(arguments)
    return Settings.given(
        **{"methods": arguments.usual_methods, **given, "costs": costs_from(arguments), "params": params}
    )


def new_comparison(store: Store, arguments: Namespace) -> str:
    settings = settings_from(arguments)
    (table,) = tables_from(arguments, [arguments.data])
    if arguments.methods is None and not set(settings.methods) <= set(METHODS_FOR[table.task]):
        settings = replace(settings, methods=DEFAULTS_FOR[table.task])
    settings = settings.for_task(table.task)
    if str(limits := limits_from(arguments, settings)):
        settings = replace(settings, limits=limits)
    model = model_bytes(arguments.model) if arguments.model else None
    test_file = InputFile(arguments.test_file, read_options(arguments)) if arguments.test_file else None
    return create_comparison(store, table, settings, arguments.name, model, test_file)


def executor_from(arguments: Namespace) -> Executor:
    return DaskExecutor(arguments.scheduler) if arguments.scheduler else LocalExecutor(arguments.workers)


def worked(store: Store, run_id: str, executor: Executor) -> Run:
    release_memory()
    tell(*store.basis(run_id).notices, f"Run {run_id}")
    with ProgressBars() as bars:
        run = work(store, run_id, executor, bars.show)
        bars.show(run)
    if run.status != "finished":
        tell(f"The run was {run.status}. {run.message}".strip(), f"To go on: rulefront runs resume {run.id}")
    return run


def carry_out(store: Store, run_id: str, executor: Executor, arguments: Namespace) -> int:
    """The status is 0 if the run finished with at least one method's results."""
    run = worked(store, run_id, executor)
    any_results = print_results(store, run, arguments)
    return 0 if run.status == "finished" and any_results else 1
