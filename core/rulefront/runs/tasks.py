"""The parts of a comparison that run side by side, each in a worker process that writes to the store."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from threadpoolctl import threadpool_limits

from rulefront.learners.kernels import COMPILING_NOTICE, on_compile
from rulefront.runs import results
from rulefront.runs.limits import trial_seconds
from rulefront.runs.store import ENSEMBLE_STEP, Store
from rulefront.runs.task_process import allow
from rulefront.search.ensemble import tune_ensemble
from rulefront.search.problem import Problem
from rulefront.search.records import Progress
from rulefront.search.trials import MethodSearch, with_fidelity


def tune(home: Path, run_id: str) -> None:
    store = Store(home)
    with _step(store, run_id, ENSEMBLE_STEP):
        problem = results.load_problem(store, run_id)
        _allow_a_trial(problem, ENSEMBLE_STEP)
        ensemble = tune_ensemble(problem, partial(_report, store, run_id, problem, ENSEMBLE_STEP))
        results.save_ensemble(store, run_id, ensemble)


def search(home: Path, run_id: str, method: str) -> None:
    store = Store(home)
    with _step(store, run_id, method):
        problem = results.load_problem(store, run_id)
        # The others get their fidelity at the end, so that nothing they find depends on who finished first.
        ensemble = results.load_ensemble(store, run_id) if problem.settings.needs_tuned_ensemble(method) else None
        _allow_a_trial(problem, method)
        for progress in MethodSearch(problem, method, ensemble, results.load_trials(store, run_id, method)):
            if progress.params is not None and progress.solution is not None:
                results.save_trial(store, run_id, progress.params, progress.solution)
            _report(store, run_id, problem, method, progress)


def add_fidelity(home: Path, run_id: str) -> None:
    store = Store(home)
    lacking = [s for s in results.load_comparison(store, run_id).solutions if s.train.fidelity is None]
    ensemble = results.load_ensemble(store, run_id)
    if lacking and ensemble is not None:
        problem = results.load_problem(store, run_id)
        results.update_solutions(store, run_id, [with_fidelity(s, problem, ensemble) for s in lacking])


def _report(store: Store, run_id: str, problem: Problem, name: str, progress: Progress) -> None:
    store.set_step(run_id, name, "running", progress.done, progress.total)
    _allow_a_trial(problem, name)


def _allow_a_trial(problem: Problem, name: str) -> None:
    allow(trial_seconds(problem.settings, name, problem.dataset.features.matrix.size), name)


@contextmanager
def _step(store: Store, run_id: str, name: str) -> Iterator[None]:
    store.set_step(run_id, name, "running")
    # One thread each: the cores are shared out between tasks.
    with threadpool_limits(1), on_compile(lambda: store.set_step(run_id, name, "running", message=COMPILING_NOTICE)):
        yield
    store.set_step(run_id, name, "finished")
