"""`rulefront diff`: what changes from one rule set to another."""

from argparse import Namespace

from rulefront.analysis.differences import difference
from rulefront.analysis.scope import require
from rulefront.cli.applying import labelled_input
from rulefront.cli.console import print_json, print_rows, tell
from rulefront.cli.inputs import costs_from
from rulefront.metrics.axes import Axes
from rulefront.views.wording import difference_line
from rulefront.views.words.console import CONSOLE_WORDS


def main(arguments: Namespace) -> None:
    costs = costs_from(arguments)
    (first, second), X, y = labelled_input(arguments, [arguments.rules, arguments.other])
    if arguments.positive is not None:
        require("goal", first.task)
    found = difference(first, second, X, y, costs)
    tell(*CONSOLE_WORDS[first.task].on_differences(y))
    for path, rules in ((arguments.rules, first), (arguments.other, second)):
        if rules.way.can_abstain and (answered := rules.decide(X).answered) is not None and not answered.all():
            tell(
                f"{path} leaves {(~answered).sum():,} of the rows undecided. They count as the class that it leans to."
            )
    if arguments.json:
        return print_json(found.to_data())
    print(difference_line(found, arguments.rules, arguments.other, Axes(found.measure, costs=costs)), end="\n\n")
    print_rows(
        [
            ("was", "becomes", CONSOLE_WORDS[first.task].truth, "rows"),
            *((c.before, c.after, c.true, c.rows) for c in found.changes),
        ]
    )
    print()
    print_rows(
        [
            ("from rule", "to rule", "rows", ""),
            *((f.source, f.target, f.rows, "changed" * f.changed) for f in found.flows),
        ]
    )
