"""The parts of a run that go side by side, each in a process of its own. Those of a comparison write to the store."""

import gc
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

import rulefront
from rulefront.analysis.protocol import Repeats, protocol_dataset, run_fold
from rulefront.data.memory import release_memory
from rulefront.data.table import Table
from rulefront.errors import InputError
from rulefront.kernels import COMPILING_NOTICE, on_compile
from rulefront.runs import results
from rulefront.runs.limits import trial_seconds
from rulefront.runs.store import ENSEMBLE_STEP, Store
from rulefront.runs.task_process import allow
from rulefront.search.by_task import tuned
from rulefront.search.compare import solve
from rulefront.search.comparison import Comparison
from rulefront.search.dataset import Dataset
from rulefront.search.ensemble import Ensemble
from rulefront.search.problem import Problem
from rulefront.search.records import Progress, Solution
from rulefront.search.settings import Settings
from rulefront.search.trials import MethodSearch, with_fidelity

# Measuring a pick's stability fits it ten times more.
_FITS_AFTER_A_SEARCH = 10


def tune(home: Path, run_id: str) -> None:
    store = Store(home)
    with _step(store, run_id, ENSEMBLE_STEP):
        problem = _problem(store, run_id)
        _allow_a_trial(problem, ENSEMBLE_STEP)
        ensemble = tuned(problem, partial(_report, store, run_id, problem, ENSEMBLE_STEP))
        results.save_ensemble(store, run_id, ensemble, problem)
        _refits(home, run_id)[:] = ensemble.refits


def search(home: Path, run_id: str, method: str) -> None:
    store = Store(home)
    with _step(store, run_id, method):
        problem = _problem(store, run_id)
        # The others get their fidelity at the end, so that nothing they find depends on who finished first.
        needs_ensemble = problem.settings.needs_tuned_ensemble(method)
        ensemble = results.load_ensemble(store, run_id, problem) if needs_ensemble else None
        ensemble = ensemble and replace(ensemble, refits=_refits(home, run_id))
        _allow_a_trial(problem, method)
        for progress in MethodSearch(problem, method, ensemble, results.load_trials(store, run_id, method)):
            if progress.params is not None and progress.solution is not None:
                results.save_trial(store, run_id, progress.params, progress.solution)
            _report(store, run_id, problem, method, progress)
        if not needs_ensemble:
            _allow_a_trial(problem, method, problem.settings.trials)
            # It costs little while the rows that meet each condition are known.
            _complete(store, run_id, results.load_trials(store, run_id, method).values(), lambda: problem)


def add_fidelity(home: Path, run_id: str) -> None:
    """To the sets whose search ended before the ensemble was ready."""
    store = Store(home)
    _complete(store, run_id, results.load_comparison(store, run_id).solutions, partial(_problem, store, run_id))


def _complete(store: Store, run_id: str, solutions: Iterable[Solution], rows: Callable[[], Problem]) -> None:
    lacking = {solution.id: solution for solution in solutions if solution.train.fidelity is None}
    if lacking and results.ensemble_record(store, run_id):
        problem = rows()
        ensemble = results.load_ensemble(store, run_id, problem)
        assert ensemble is not None
        results.update_solutions(store, run_id, [with_fidelity(s, problem, ensemble) for s in lacking.values()])


def _problem(store: Store, run_id: str) -> Problem:
    # The last task's work is tied in circles, and would otherwise be held beside this one's.
    gc.collect()
    release_memory()
    return results.load_problem(store, run_id, _dataset(store.home, run_id))


@lru_cache(1)
def _dataset(home: Path, run_id: str) -> Dataset:
    """A process serves one run, and reads its table once."""
    dataset = results.load_dataset(Store(home), run_id)
    release_memory()
    return dataset


@lru_cache(1)
def _refits(_home: Path, _run_id: str) -> list[Ensemble]:
    """The ensemble of each fold, which the first task in this process to need them fills in."""
    return []


def fold(
    content: bytes,
    settings: str,
    plan: Repeats,
    seed: int,
    number: int,
    version: str,
    hung: Mapping[str, str],
    chosen_seconds: int | None,
) -> list[dict[str, Any]]:
    """One fold of a benchmark, which needs no store. The methods in `hung` fail at once, with those messages.

    `chosen_seconds` is the user's limit on a trial, which a cluster's machines do not have in their environment.
    """
    if version != rulefront.__version__:
        raise InputError(f"A worker has Rulefront {rulefront.__version__}, but this benchmark needs {version}.")
    table, chosen = Table.from_bytes(content), Settings.from_json(settings)
    dataset = protocol_dataset(table, chosen)

    def seconds(name: str) -> float:
        return chosen_seconds or trial_seconds(chosen, name, dataset.features.matrix.size)

    def watched(problem: Problem, method: str, ensemble: Ensemble | None) -> Iterator[Progress]:
        if method in hung:
            raise InputError(hung[method])
        allow(seconds(method), method)
        for progress in MethodSearch(problem, method, ensemble):
            allow(seconds(method), method)
            yield progress

    def solver(problem: Problem, ensemble: Ensemble | None) -> Comparison:
        comparison = solve(problem, ensemble, watched)
        allow(_FITS_AFTER_A_SEARCH * sum(map(seconds, chosen.methods)), "picks")
        return comparison

    allow(chosen.base_trials * seconds(ENSEMBLE_STEP), ENSEMBLE_STEP)
    with threadpool_limits(1):
        return run_fold(dataset, table.name, chosen, plan, seed, number, solver)


def _report(store: Store, run_id: str, problem: Problem, name: str, progress: Progress) -> None:
    store.set_step(run_id, name, "running", progress.done, progress.total)
    _allow_a_trial(problem, name)


def _allow_a_trial(problem: Problem, name: str, trials: int = 1) -> None:
    allow(trials * trial_seconds(problem.settings, name, problem.dataset.features.matrix.size), name)


@contextmanager
def _step(store: Store, run_id: str, name: str) -> Iterator[None]:
    store.set_step(run_id, name, "running")
    # One thread each: the cores are shared out between tasks.
    with threadpool_limits(1), on_compile(lambda: store.set_step(run_id, name, "running", message=COMPILING_NOTICE)):
        yield
    store.set_step(run_id, name, "finished")
