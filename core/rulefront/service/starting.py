"""Starting and resuming runs. Each leaves its run ready for `runs.worker` to carry out, here or in the background."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace

import pandas as pd

from rulefront.analysis.protocol import Repeats, protocol_dataset
from rulefront.analysis.scope import why_not
from rulefront.data.table import Table
from rulefront.errors import InputError, listing
from rulefront.reading.new_rows import read_test_rows
from rulefront.reading.sheet import InputFile
from rulefront.runs.comparing import plan_steps
from rulefront.runs.results import save_ensemble
from rulefront.runs.store import Store
from rulefront.search.libraries import check_installed
from rulefront.search.preparing import prepare, without_strays
from rulefront.search.settings import Settings
from rulefront.validation.design import protocol_splits


def create_comparison(
    store: Store,
    table: Table,
    settings: Settings,
    name: str | None = None,
    model: bytes | None = None,
    test_file: InputFile | pd.DataFrame | None = None,
) -> str:
    """`model` is the file of a trained model, to be explained instead of a tuned one."""
    check_installed(settings.ensemble)
    test, notices = read_test_rows(table, test_file) if isinstance(test_file, InputFile) else (test_file, ())
    context, basis = prepare(table, settings, test, model, [f"Test file: {notice}" for notice in notices])
    problem = context.problem
    with store.writing():
        run_id = store.create(
            "comparison", name or table.name, problem.settings, [context.table], problem=problem, basis=basis
        )
        if context.ensemble is not None:
            save_ensemble(store, run_id, context.ensemble, problem)
        plan_steps(store, store.run(run_id), redo=problem.settings.methods)
    return run_id


def create_benchmark(
    store: Store, tables: Sequence[Table], settings: Settings, plan: Repeats, name: str | None = None
) -> str:
    if not tables:
        raise InputError("Choose at least one table.")
    settings.check_params()
    check_installed(settings.ensemble)
    seen: Counter[str] = Counter()
    named = []
    for table in tables:
        if reason := why_not("benchmark", table.task):
            raise InputError(f"{table.name}: {reason}")
        table, notices = without_strays(table, settings)
        table = replace(table, notices=(*table.notices, *notices))
        try:
            protocol_splits(protocol_dataset(table, settings).shuffler, settings.seed, plan.folds)
        except InputError as error:
            raise InputError(f"{table.name}: {error}") from None
        seen[table.name] += 1
        named.append(table if seen[table.name] == 1 else replace(table, name=f"{table.name} ({seen[table.name]})"))
    title = name or "Benchmark on " + listing([table.name for table in named], 3).replace('"', "")
    with store.writing():
        run_id = store.create("benchmark", title, settings, named, plan=asdict(plan))
        for table in named:
            store.set_step(run_id, table.name, "waiting", 0, plan.seeds * plan.folds)
    return run_id


def resume(store: Store, run_id: str, methods: Sequence[str] = (), trials: int | None = None) -> None:
    """Have an idle run go on with its unfinished steps: a comparison also with more methods, or more trials each."""
    run = store.run(run_id)
    before = run.settings
    if run.kind == "benchmark":
        if methods or trials:
            raise InputError("Methods and trials can be added to a comparison, but not to a benchmark.")
        return store.reopen(run, before)
    settings = replace(before, methods=(*before.methods, *methods), trials=max(trials or 0, before.trials))
    done = {step.name for step in run.steps if step.state == "finished" and settings.trials == before.trials}
    with store.writing(run.id):
        store.reopen(run, settings)
        plan_steps(store, store.run(run.id), redo=[method for method in settings.methods if method not in done])
