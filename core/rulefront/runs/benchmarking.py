"""A stored benchmark. Tasks return their results and only the coordinator writes, so workers need no shared disk."""

import json
import time
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, TypeAlias

import rulefront
from rulefront.analysis.protocol import Repeats
from rulefront.runs import tasks
from rulefront.runs.damage import decoding_records
from rulefront.runs.executors import Executor, Task
from rulefront.runs.limits import chosen_trial_seconds
from rulefront.runs.results import note_change
from rulefront.runs.store import Run, Store
from rulefront.runs.task_process import Hung

# A table's position, a seed and a fold.
Key: TypeAlias = tuple[int, int, int]

_LOOKS_BETWEEN_NOTICES = 40


@decoding_records()
def load_records(store: Store, run_id: str) -> list[dict[str, Any]]:
    """One for each table, seed, fold and method that has finished, in that order."""
    query = "SELECT results FROM fold_results WHERE run = ? ORDER BY position, seed, fold"
    return [record for (text,) in store.db.execute(query, (run_id,)) for record in json.loads(text)]


def seconds_left(store: Store, run: Run) -> float | None:
    """An estimate from the pace since the run was last started, or None before there is one."""
    query = "SELECT count(*) FROM fold_results WHERE run = ? AND finished > ?"
    recent = store.db.execute(query, (run.id, run.status_since)).fetchone()[0]
    left = sum(step.total - step.done for step in run.steps)
    return (time.time() - run.status_since) / recent * left if recent and run.active else None


def coordinate_benchmark(store: Store, run: Run, executor: Executor) -> Iterator[None]:
    """Yields whenever there is nothing to do but wait."""
    plan, settings = Repeats(**run.plan), run.settings
    stored = store.db.execute("SELECT position, seed, fold FROM fold_results WHERE run = ?", (run.id,))
    finished = {tuple(row) for row in stored}
    tables = [executor.share(store.table_bytes(run.id, position)) for position in range(len(run.tables))]
    hung: defaultdict[Key, dict[str, str]] = defaultdict(dict)

    def submit(key: Key) -> Task:
        arguments = (tables[key[0]], settings.to_json(), plan, *key[1:], rulefront.__version__, dict(hung[key]))
        return executor.submit(tasks.fold, *arguments, chosen_trial_seconds())

    # Tables take turns, so that partial results cover them all and the pace so far predicts the rest.
    running = {
        (position, seed, fold): submit((position, seed, fold))
        for seed in range(settings.seed, settings.seed + plan.seeds)
        for fold in range(plan.folds)
        for position in range(len(tables))
        if (position, seed, fold) not in finished
    }
    looks = 0
    while running:
        yield
        if looks % _LOOKS_BETWEEN_NOTICES == 0:
            store.set_message(run.id, executor.notice())
        looks += 1
        for key in [key for key, task in running.items() if task.done()]:
            try:
                _save(store, run, key, running.pop(key).result())
            except Hung as error:
                if error.doing not in settings.methods:
                    raise
                # The fold starts over, for the sake of its other methods.
                hung[key][error.doing] = str(error)
                running[key] = submit(key)


def _save(store: Store, run: Run, key: Key, records: list[dict[str, Any]]) -> None:
    with store.writing(run.id):
        store.db.execute(
            "INSERT INTO fold_results VALUES (?, ?, ?, ?, ?, ?)", (run.id, *key, time.time(), json.dumps(records))
        )
        store.db.execute(
            "UPDATE steps SET done = done + 1, state = CASE WHEN done + 1 = total THEN 'finished' ELSE 'running' END "
            "WHERE run = ? AND name = ?",
            (run.id, run.tables[key[0]].name),
        )
        note_change(store, run.id)
