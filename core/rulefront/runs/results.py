"""What a comparison has found, to and from the store. Each write is one transaction, so a crash leaves it whole."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from typing import Any

from rulefront.data.table import Table
from rulefront.ensembles.forest import Forest
from rulefront.runs import figures
from rulefront.runs.damage import decoding_records
from rulefront.runs.store import Store
from rulefront.search.by_task import PARTS_FOR
from rulefront.search.comparison import Comparison
from rulefront.search.constraining import thinned_methods
from rulefront.search.context import Context
from rulefront.search.dataset import Dataset
from rulefront.search.ensemble import Ensemble
from rulefront.search.problem import Problem
from rulefront.search.records import OWN_RULES, EnsembleRecord, Solution, params_key
from rulefront.validation.partition import PARTS


@decoding_records()
def load_dataset(store: Store, run_id: str, table: Table | None = None) -> Dataset:
    return Dataset.of_table(table or store.table(run_id), store.groups(run_id), store.run(run_id).settings.costs)


@decoding_records()
def load_problem(store: Store, run_id: str, dataset: Dataset) -> Problem:
    return Problem(dataset, store.run(run_id).settings, store.split(run_id))


def load_context(store: Store, run_id: str) -> Context:
    table = store.table(run_id)
    problem = load_problem(store, run_id, load_dataset(store, run_id, table))
    return Context(table, problem, load_ensemble(store, run_id, problem))


@decoding_records()
def load_comparison(store: Store, run_id: str) -> Comparison:
    run = store.run(run_id)
    trials = Counter(row[0] for row in store.db.execute("SELECT solution FROM trials WHERE run = ?", (run_id,)))
    # Methods write side by side, so only the order within each is the same on every run.
    rows = store.db.execute("SELECT * FROM solutions WHERE run = ? ORDER BY method, rowid", (run_id,))
    solutions = [replace(_solution(row), trials=max(trials[row["id"]], 1)) for row in rows]
    failures = {step.name: step.message for step in run.steps if step.state == "failed"}
    finished = [step.name for step in run.steps if step.state == "finished" and step.name in run.settings.methods]
    thinned = thinned_methods(run.settings.constraints, finished, [s for s in solutions if s.is_trial])
    record = ensemble_record(store, run_id)
    return Comparison(run.settings, solutions, record, failures, basis=store.basis(run_id), thinned=thinned)


@decoding_records()
def load_trials(store: Store, run_id: str, method: str) -> dict[str, Solution]:
    """A method's finished trials, by `params_key`."""
    rows = store.db.execute("SELECT * FROM solutions WHERE run = ? AND method = ?", (run_id, method))
    solutions = {row["id"]: _solution(row) for row in rows}
    trials = store.db.execute("SELECT params, solution FROM trials WHERE run = ? AND method = ?", (run_id, method))
    return {params: solutions[solution] for params, solution in trials}


def save_trial(store: Store, run_id: str, params: Mapping[str, Any], solution: Solution) -> None:
    with store.writing(run_id):
        store.db.execute(
            "INSERT OR IGNORE INTO solutions VALUES (?, ?, ?, ?, ?)",
            (run_id, solution.id, solution.method, _record(solution), solution.ruleset_json),
        )
        store.db.execute(
            "INSERT OR IGNORE INTO trials VALUES (?, ?, ?, ?)",
            (run_id, solution.method, params_key(params), solution.id),
        )
        note_change(store, run_id)


def save_own_rules(store: Store, run_id: str, solution: Solution) -> None:
    """Saving the same rules again gives them their new name."""
    with store.writing(run_id):
        store.make_room(len(solution.ruleset_json))
        save_trial(store, run_id, {"typed": solution.id}, solution)
        update_solutions(store, run_id, [solution])


def delete_own_rules(store: Store, run_id: str, solution_id: str) -> None:
    """A learned set is left alone."""
    which = (run_id, OWN_RULES, solution_id)
    with store.writing(run_id):
        store.db.execute("DELETE FROM trials WHERE run = ? AND method = ? AND solution = ?", which)
        store.db.execute("DELETE FROM solutions WHERE run = ? AND method = ? AND id = ?", which)
        note_change(store, run_id)


def update_solutions(store: Store, run_id: str, solutions: Iterable[Solution]) -> None:
    rows = [(_record(solution), run_id, solution.id) for solution in solutions]
    with store.writing(run_id):
        store.db.executemany("UPDATE solutions SET record = ? WHERE run = ? AND id = ?", rows)
        note_change(store, run_id)


def save_ensemble(store: Store, run_id: str, ensemble: Ensemble, problem: Problem) -> None:
    decisions = [(run_id, part, ensemble.kept_on(rows)) for part, rows in problem.parts.items()]
    with store.writing(run_id):
        store.db.executemany("INSERT INTO decisions VALUES (?, ?, ?)", decisions)
        store.db.execute(
            "INSERT INTO ensembles VALUES (?, ?, ?)",
            (run_id, json.dumps(asdict(ensemble.record)), ensemble.forest.to_json()),
        )
        note_change(store, run_id)


@decoding_records()
def ensemble_record(store: Store, run_id: str) -> EnsembleRecord | None:
    row = store.db.execute("SELECT record FROM ensembles WHERE run = ?", (run_id,)).fetchone()
    return row and EnsembleRecord(**json.loads(row[0]))


@decoding_records()
def load_ensemble(store: Store, run_id: str, problem: Problem) -> Ensemble | None:
    row = store.db.execute("SELECT record, forest FROM ensembles WHERE run = ?", (run_id,)).fetchone()
    if row is None:
        return None
    ensemble = PARTS_FOR[problem.settings.task].ensemble(EnsembleRecord(**json.loads(row[0])), Forest.from_json(row[1]))
    for part, answers in store.db.execute("SELECT part, answers FROM decisions WHERE run = ?", (run_id,)).fetchall():
        ensemble.restore(problem.parts[part], answers)
    return ensemble


def note_change(store: Store, run_id: str) -> None:
    store.db.execute("UPDATE runs SET revision = revision + 1 WHERE id = ?", (run_id,))


def _record(solution: Solution) -> str:
    facts = {name: getattr(solution, name) for name in ("params", "rules_before_simplifying", "notes", "answers")}
    return json.dumps(facts | {part: figures.encode(getattr(solution, part)) for part in PARTS})


def _solution(row: Any) -> Solution:
    record = json.loads(row["record"])
    record |= {part: figures.decode(record[part]) for part in PARTS} | {"notes": tuple(record["notes"])}
    return Solution(id=row["id"], method=row["method"], ruleset_json=row["ruleset"], **record)
