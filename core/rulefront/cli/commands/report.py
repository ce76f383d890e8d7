"""`rulefront report`: a run as one HTML page."""

from argparse import Namespace
from dataclasses import replace

from rulefront.cli.console import write_output
from rulefront.cli.inputs import limits_from
from rulefront.runs.store import Store
from rulefront.service.opening import open_with_rows, run_report
from rulefront.service.pins import named_solutions


def main(arguments: Namespace) -> None:
    store = Store()
    run = store.find(arguments.run)
    comparison = open_with_rows(store, run)
    pins = named_solutions(comparison, arguments.pins or run.pins) or None
    run = run if arguments.notes is None else replace(run, notes=arguments.notes)
    write_output(run_report(run, comparison, pins, limits_from(arguments, run.settings)), arguments.output)
