"""`rulefront inspect` and `rulefront methods`."""

from argparse import Namespace

from rulefront.cli.console import print_json, print_rows, table_from, tell
from rulefront.data.summary import summarize
from rulefront.learners.registry import METHODS, learner_class
from rulefront.search.problem import Problem
from rulefront.search.settings import Settings
from rulefront.views.wording import column_contents


def inspect(arguments: Namespace) -> None:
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


def methods(_arguments: Namespace) -> None:
    for name in METHODS:
        estimator = learner_class(name)
        print(f"{name}: {estimator.method.title}. {estimator.method.description}")
        for parameter, declared in estimator.parameters().items():
            default = str(getattr(estimator(), parameter)).lower()
            print(f"  {parameter}={default}: {declared.help} It is {declared.domain}{', or none' * declared.optional}.")
        print()
    print("Every method also takes class_weight=balanced (or none) and random_state=0.")
