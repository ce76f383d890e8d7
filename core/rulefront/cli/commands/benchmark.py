"""`rulefront benchmark`: the comparison over many seeds and folds."""

from argparse import Namespace

from rulefront.analysis.protocol import Repeats
from rulefront.cli.console import tell
from rulefront.cli.inputs import tables_from
from rulefront.cli.running import carry_out, executor_from, settings_from
from rulefront.data.summary import table_warnings
from rulefront.runs.store import Store
from rulefront.search.preparing import without_strays
from rulefront.service.starting import create_benchmark


def main(arguments: Namespace) -> int:
    settings, plan = settings_from(arguments), Repeats(arguments.seeds, arguments.folds, arguments.stability)
    tables = tables_from(arguments, arguments.data)
    for table in tables:
        kept, strays = without_strays(table, settings)
        notices = (*table.notices, *strays, *table_warnings(kept))
        tell(*(f"{table.name}: " * (len(tables) > 1) + notice for notice in notices))
    store, executor = Store(), executor_from(arguments)
    return carry_out(store, create_benchmark(store, tables, settings, plan, arguments.name), executor, arguments)
