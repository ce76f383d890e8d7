"""`rulefront inspect`: how a file is read."""

from argparse import Namespace

from rulefront.cli.console import print_json, print_rows, tell
from rulefront.cli.inputs import tables_from
from rulefront.data.codes import code_notices
from rulefront.data.summary import summarize
from rulefront.search.preparing import prepare
from rulefront.search.settings import Settings
from rulefront.views.wording import column_contents
from rulefront.views.words.console import CONSOLE_WORDS


def main(arguments: Namespace) -> None:
    (table,) = tables_from(arguments, [arguments.data])
    basis, summary = prepare(table, Settings())[1], summarize(table)
    tell(*basis.notices, *code_notices(table))
    if arguments.json:
        return print_json(summary.to_data() | {"warnings": list(basis.warnings), "division": basis.division})
    holds = CONSOLE_WORDS[table.task].target(table, summary)
    print(f'{table.name}: {summary.rows:,} rows. The target "{table.target}" {holds}.')
    print(f"{basis.division}\n")
    rows = [
        (column.name, column.kind, column.role, column.missing, column_contents(column)) for column in summary.columns
    ]
    print_rows([("column", "kind", "role", "missing", "contents"), *rows])
