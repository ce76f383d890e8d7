"""`rulefront monitor`: what has shifted since training."""

from argparse import Namespace
from collections.abc import Sequence

from rulefront.cli.applying import given_codes, input_file
from rulefront.cli.console import print_json, print_rows, tell
from rulefront.model.column_shifts import ShareShift, unseen_notice
from rulefront.model.monitoring import schema_of
from rulefront.rules.files import load_rules
from rulefront.service.scoring import monitor_file


def main(arguments: Namespace) -> None:
    rules = load_rules(arguments.rules)
    rules = rules.with_codes(given_codes(arguments, schema_of(rules).columns))
    found = monitor_file(rules, input_file(arguments), arguments.target, arguments.ignore)
    tell(*found.notices)
    if arguments.json:
        return print_json(found.to_data())
    print(found.verdict, *found.alerts, *found.kept, sep="\n")
    rows = [
        (
            c.name,
            "yes" * c.tested,
            f"{c.psi:.3f}",
            f"{c.gaps_before:.1%}",
            f"{c.gaps_now:.1%}",
            c.new_rows,
            _mark(c.alert),
        )
        for c in found.columns
    ]
    print()
    print_rows([("column", "in the rules", "PSI", "gaps in training", "gaps now", "new values", ""), *rows])
    if unseen := [unseen_notice(column) for column in found.columns if column.new_values]:
        print("", *unseen, sep="\n")
    _print_shares("decision", found.decisions)
    _print_shares("rule", found.rules)


def _print_shares(title: str, shares: Sequence[ShareShift]) -> None:
    if shares:
        rows = [(share.name, f"{share.before:.1%}", f"{share.now:.1%}", _mark(share.alert)) for share in shares]
        print()
        print_rows([(title, "in training", "now", ""), *rows])


def _mark(alert: bool) -> str:
    return "ALERT" if alert else ""
