"""A stored comparison: creating it, extending it, and sharing its steps out between processes."""

from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from dataclasses import replace

from rulefront.data.table import Table
from rulefront.ensembles.model_files import read_model_file
from rulefront.errors import reason_for
from rulefront.runs import tasks
from rulefront.runs.database import StoreError
from rulefront.runs.executors import Executor, Task
from rulefront.runs.results import ensemble_record, save_ensemble
from rulefront.runs.store import ENSEMBLE_STEP, Run, Store
from rulefront.search.libraries import check_installed
from rulefront.search.own_model import own_model
from rulefront.search.problem import Problem
from rulefront.search.settings import OWN_MODEL, Settings


def create_comparison(
    store: Store, table: Table, settings: Settings, name: str | None = None, model: bytes | None = None
) -> str:
    """`model` is the file of a trained model, to be explained instead of a tuned one."""
    settings.check_params()
    check_installed(settings.ensemble)
    settings = settings if model is None else replace(settings, ensemble=OWN_MODEL)
    problem = Problem.of(table, settings)
    ensemble = None
    if model is not None:
        ensemble = own_model(read_model_file(model, problem.dataset.features, problem.dataset.classes)[0], problem)
    with store.writing():
        run_id = store.create("comparison", name or table.name, settings, [table], split=problem.split)
        if ensemble is not None:
            save_ensemble(store, run_id, ensemble)
        _plan_steps(store, store.run(run_id), redo=settings.methods)
    return run_id


def extend_comparison(store: Store, run_id: str, methods: Sequence[str] = (), trials: int | None = None) -> None:
    """Prepare an idle run to go on: with more methods, a larger budget per method, or just its unfinished steps."""
    before = store.run(run_id)
    settings = replace(
        before.settings, methods=(*before.settings.methods, *methods), trials=max(trials or 0, before.settings.trials)
    )
    finished = {step.name for step in before.steps if step.state == "finished"}
    more_trials = settings.trials > before.settings.trials
    with store.writing(run_id):
        store.reopen(before, settings)
        _plan_steps(store, store.run(run_id), redo=[m for m in settings.methods if more_trials or m not in finished])


def coordinate_comparison(store: Store, run: Run, executor: Executor) -> Iterator[None]:
    """Yields whenever there is nothing to do but wait."""
    waiting = [step.name for step in run.steps if step.state != "finished" and step.name != ENSEMBLE_STEP]
    running: dict[str, Task] = {}
    if any(map(run.settings.needs_tuned_ensemble, waiting)) and not ensemble_record(store, run.id):
        running[ENSEMBLE_STEP] = executor.submit(tasks.tune, store.home, run.id)
    while waiting or running:
        for method in [m for m in waiting if not (ENSEMBLE_STEP in running and run.settings.needs_tuned_ensemble(m))]:
            waiting.remove(method)
            if run.settings.needs_tuned_ensemble(method) and not ensemble_record(store, run.id):
                store.set_step(run.id, method, "failed", message="The ensemble could not be trained.")
            else:
                running[method] = executor.submit(tasks.search, store.home, run.id, method)
        yield
        for name in [name for name, task in running.items() if task.done()]:
            try:
                running.pop(name).result()
            except (BrokenExecutor, StoreError):
                raise
            except Exception as error:
                store.set_step(run.id, name, "failed", message=reason_for(error))
    last = executor.submit(tasks.add_fidelity, store.home, run.id)
    while not last.done():
        yield
    last.result()


def _plan_steps(store: Store, run: Run, redo: Sequence[str]) -> None:
    settings = run.settings
    if settings.ensemble != OWN_MODEL and any(map(settings.needs_tuned_ensemble, settings.methods)):
        tuned = ensemble_record(store, run.id) is not None
        store.set_step(run.id, ENSEMBLE_STEP, "finished" if tuned else "waiting", total=settings.base_trials)
    for method in redo:
        store.set_step(run.id, method, "waiting", 0, settings.trials)
