"""`rulefront runs`: the list of stored runs, and a function for each action on one."""

import time
from argparse import Namespace
from dataclasses import asdict

from rulefront.cli.console import print_json, print_rows, tell, write_output
from rulefront.cli.results import print_results, print_solution
from rulefront.cli.running import carry_out, executor_from
from rulefront.errors import InputError, listing
from rulefront.rules.files import load_rules
from rulefront.runs.kept_out import kept_out_columns
from rulefront.runs.run_file import pack_run, read_run_file, unpack_run
from rulefront.runs.store import Run, Store
from rulefront.service import starting
from rulefront.service.opening import open_with_rows
from rulefront.service.pins import add_rules
from rulefront.views.palette import PIN_LETTERS


def main(arguments: Namespace) -> None:
    runs = Store().runs()
    if arguments.json:
        fields = ("id", "kind", "name", "created", "status", "message", "settings", "tables")
        return print_json([{name: value for name, value in asdict(run).items() if name in fields} for run in runs])
    if not runs:
        return tell("There are no runs yet. Try: rulefront compare german")
    rows = [(r.id, time.strftime("%Y-%m-%d %H:%M", time.localtime(r.created)), r.kind, r.status, r.name) for r in runs]
    print_rows([("run", "started", "kind", "status", "name"), *rows])


def show(arguments: Namespace) -> None:
    store, run = _named(arguments)
    tell(*store.basis(run.id).notices)
    print_results(store, run, arguments)


def resume(arguments: Namespace) -> int:
    store, run = _named(arguments)
    if run.kind == "comparison" and arguments.scheduler:
        raise InputError("Only a benchmark can run on a cluster.")
    executor = executor_from(arguments)
    starting.resume(store, run.id, arguments.methods, arguments.trials)
    return carry_out(store, run.id, executor, arguments)


def stop(arguments: Namespace) -> None:
    store, run = _named(arguments)
    store.request_stop(run.id)
    tell(f"Stopping run {run.id}." if run.active else f"Run {run.id} is not going: it is {run.status}.")


def delete(arguments: Namespace) -> None:
    store, run = _named(arguments)
    store.delete(run.id)
    tell(f"Deleted run {run.id} ({run.name}).")


def rename(arguments: Namespace) -> None:
    store, run = _named(arguments)
    store.rename(run.id, arguments.name)


def add(arguments: Namespace) -> None:
    store, run = _named(arguments)
    context = open_with_rows(store, run).rows_context
    solution = context.own_solution(load_rules(arguments.rules, context.table.kinds), arguments.name)
    letter = PIN_LETTERS[add_rules(store, run, solution).index(solution.id)]
    tell(*solution.notes, f"Added and pinned as {solution.id}, under the letter {letter}.")
    if arguments.json:
        return print_json(solution.to_data(run.settings.costs, run.settings.class_of_interest))
    print_solution(solution, run.settings)


def save(arguments: Namespace) -> None:
    store, run = _named(arguments)
    write_output(pack_run(store, run.id, all_columns=arguments.all_columns), arguments.output)
    tables = () if arguments.all_columns else (store.table(run.id, position) for position in range(len(run.tables)))
    if names := dict.fromkeys(name for table in tables for name in kept_out_columns(table.schema, run.settings)):
        tell(f"The file leaves out the values of {listing(names, 20)}. --all-columns keeps them.")


def open_file(arguments: Namespace) -> None:
    print(unpack_run(Store(), read_run_file(arguments.file)))


def _named(arguments: Namespace) -> tuple[Store, Run]:
    store = Store()
    return store, store.find(arguments.run)
