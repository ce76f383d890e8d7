"""`rulefront export` and `report`, and a run's own rules and file."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from rulefront.cli.console import limits_from, print_json, tell, write_output
from rulefront.cli.reports import print_solution
from rulefront.errors import InputError, unknown_name
from rulefront.export import formats
from rulefront.export.report import report as make_report
from rulefront.rules.files import load_rules
from rulefront.runs.results import load_comparison, load_context, save_own_rules
from rulefront.runs.run_file import pack_run, unpack_run
from rulefront.runs.store import Run, Store
from rulefront.search.comparison import Comparison
from rulefront.search.records import Solution
from rulefront.views.palette import PIN_LETTERS


def export(arguments: Namespace) -> None:
    write_output(
        formats.export_rules(load_rules(arguments.rules), arguments.to, table=arguments.table), arguments.output
    )


def report(arguments: Namespace) -> None:
    store = Store()
    run = comparison_run(store, arguments.run)
    comparison = replace(load_comparison(store, run.id), context=load_context(store, run.id))
    pins = named_pins(comparison, arguments.pins or run.pins) or None
    notes = run.notes if arguments.notes is None else arguments.notes
    limits = limits_from(arguments, run.settings.costs)
    page = make_report(comparison, pins, title=run.name, notes=notes, limits=limits, versions=run.versions)
    write_output(page, arguments.output)


def add_rules(arguments: Namespace) -> None:
    store = Store()
    run = comparison_run(store, arguments.run)
    context = load_context(store, run.id)
    solution = context.own_solution(load_rules(arguments.rules, context.table.kinds), arguments.name)
    save_own_rules(store, run.id, solution)
    pins = run.pins or [pick.id for pick in load_comparison(store, run.id).best_picks()]
    store.set_pins(run.id, list(dict.fromkeys([*pins, solution.id]))[-len(PIN_LETTERS) :])
    tell(*solution.notes, f"Added and pinned as {solution.id}.")
    if arguments.json:
        return print_json(solution.to_data(run.settings.costs))
    print_solution(solution, run.settings.axes)


def save_run(arguments: Namespace) -> None:
    store = Store()
    write_output(pack_run(store, store.find(arguments.run).id), arguments.output)


def open_run(arguments: Namespace) -> None:
    print(unpack_run(Store(), Path(arguments.file).read_bytes()))


def named_pins(comparison: Comparison, ids: Sequence[str] | None) -> list[Solution]:
    for unknown in set(ids or ()) - set(comparison.by_id):
        raise InputError(unknown_name("solution", unknown, comparison.by_id))
    return [comparison.by_id[pin] for pin in ids or ()]


def comparison_run(store: Store, prefix: str) -> Run:
    run = store.find(prefix)
    if run.kind != "comparison":
        raise InputError(f"Run {run.id} is a benchmark. `rulefront runs show` prints its tables.")
    return run
