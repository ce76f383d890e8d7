"""`rulefront inspect`: how a file is read."""

from argparse import Namespace

from rulefront.cli.console import print_json, print_rows, tell
from rulefront.cli.inputs import table_from
from rulefront.data.summary import summarize
from rulefront.search.problem import Problem
from rulefront.search.settings import Settings
from rulefront.views.wording import column_contents


def main(arguments: Namespace) -> None:
    table = table_from(arguments, arguments.data)
    Problem.of(table, Settings())
    summary = summarize(table)
    tell(*summary.warnings)
    if arguments.json:
        return print_json(summary.to_data())
    classes = ", ".join(f"{label} ({count:,})" for label, count in summary.classes.items())
    print(f'{table.name}: {summary.rows:,} rows. The target "{table.target}" has the classes {classes}.\n')
    rows = [(column.name, column.kind, column.missing, column_contents(column)) for column in summary.columns]
    print_rows([("column", "kind", "missing", "contents"), *rows])
