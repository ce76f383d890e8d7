"""`rulefront suggest`: next conditions for one rule."""

from argparse import Namespace

from rulefront.analysis import suggestions
from rulefront.cli.applying import labelled_input
from rulefront.cli.console import print_json, print_rows
from rulefront.rules.text_writer import premises_text


def main(arguments: Namespace) -> None:
    (rules,), X, y = labelled_input(arguments, [arguments.rules], to_learn=True)
    found = [
        vars(suggestion) | {"condition": premises_text((suggestion.condition,))}
        for suggestion in suggestions.suggest(rules, arguments.rule, X, y, arguments.by)
    ]
    if arguments.json:
        return print_json(found)
    rows = [
        (
            f"{s['score']:.4g}",
            f"{s['entropy_before']:.3f} -> {s['entropy_after']:.3f}",
            s["rows_kept"],
            f"{s['precision']:.1%}",
            s["condition"],
        )
        for s in found
    ]
    print_rows([(arguments.by, "entropy", "rows kept", "right", "condition"), *rows])
