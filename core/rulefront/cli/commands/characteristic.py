"""`rulefront characteristic`: a rule set with spare conditions."""

from argparse import Namespace

from rulefront.analysis.scope import require
from rulefront.cli.applying import labelled_input
from rulefront.cli.console import refuse_overwriting, tell, write_output
from rulefront.learners.characteristic import make_characteristic


def main(arguments: Namespace) -> None:
    refuse_overwriting(arguments.output, arguments.rules, arguments.data)
    (rules,), X, y = labelled_input(arguments, [arguments.rules], to_learn=True)
    require("characteristic", rules.task)
    options = {name: getattr(arguments, name) for name in ("supporting", "unmatched", "floor", "margin")}
    made = make_characteristic(rules, X, y, **options)
    if arguments.output is None:
        return write_output(made.to_text(), None)
    made.save(arguments.output)
    tell(f"Saved as {arguments.output}.")
