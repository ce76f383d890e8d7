"""A stored comparison's steps, and how they are shared out between processes."""

from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor

from rulefront.errors import reason_for
from rulefront.runs import tasks
from rulefront.runs.damage import StoreError
from rulefront.runs.executors import Executor, Task
from rulefront.runs.results import ensemble_record
from rulefront.runs.store import ENSEMBLE_STEP, Run, Store
from rulefront.search.settings import OWN_MODEL

# The quickest to show something, and then the slowest, so that no core is left to finish alone.
_FIRST = ("cart", "rerx", "fbt", "frontier")


def coordinate_comparison(store: Store, run: Run, executor: Executor) -> Iterator[None]:
    """Yields whenever there is nothing to do but wait."""
    waiting = [step.name for step in run.steps if step.state != "finished" and step.name != ENSEMBLE_STEP]
    waiting.sort(key=lambda method: _FIRST.index(method) if method in _FIRST else len(_FIRST))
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


def plan_steps(store: Store, run: Run, redo: Sequence[str]) -> None:
    settings = run.settings
    if settings.ensemble != OWN_MODEL and any(map(settings.needs_tuned_ensemble, settings.methods)):
        tuned = ensemble_record(store, run.id) is not None
        store.set_step(run.id, ENSEMBLE_STEP, "finished" if tuned else "waiting", total=settings.base_trials)
    for method in redo:
        store.set_step(run.id, method, "waiting", 0, settings.trials)
