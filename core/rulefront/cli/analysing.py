"""`rulefront explain`, `suggest` and `diff`."""

from argparse import Namespace
from dataclasses import asdict

from rulefront.analysis import explanation, suggestions
from rulefront.analysis.differences import difference
from rulefront.cli.applying import labelled_input, rules_and_rows
from rulefront.cli.console import costs_from, print_json, print_rows
from rulefront.errors import InputError
from rulefront.metrics.fronts import Axes
from rulefront.rules.text_writer import premises_text
from rulefront.views.wording import difference_line, flip_line, value_text


def explain(arguments: Namespace) -> None:
    (rules,), frame = rules_and_rows(arguments, [arguments.rules])
    if arguments.row > len(frame):
        raise InputError(f"There is no row {arguments.row}: the table has {len(frame):,}.")
    found = explanation.explain(rules, frame.iloc[arguments.row - 1], frame)
    read = [
        {
            "rule": reading.number,
            "condition": premises_text((condition,)),
            "value": found.values[condition.column],
            "holds": holds,
        }
        for reading in found.readings
        for condition, holds in reading.checks
    ]
    if arguments.json:
        return print_json(
            {"prediction": found.label, "rule": found.rule, "read": read, "flip": found.flip and asdict(found.flip)}
        )
    rows = [(c["rule"], c["condition"], value_text(c["value"]), "yes" if c["holds"] else "no") for c in read]
    print_rows([("rule", "condition", "value", "holds"), *rows])
    print(f'\n{f"Rule {found.rule}" if found.rule else "The fallback"} decides "{found.label}".\n{flip_line(found)}')


def suggest(arguments: Namespace) -> None:
    (rules,), X, y = labelled_input(arguments, [arguments.rules])
    found = [
        vars(suggestion) | {"condition": premises_text((suggestion.condition,))}
        for suggestion in suggestions.suggest(
            rules, arguments.rule, X.select_dtypes(exclude="datetime"), y, arguments.by
        )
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


def diff(arguments: Namespace) -> None:
    costs = costs_from(arguments)
    (first, second), X, y = labelled_input(arguments, [arguments.rules, arguments.other])
    found = difference(first, second, X, y, costs)
    if arguments.json:
        return print_json(asdict(found))
    print(difference_line(found, arguments.rules, arguments.other, Axes(found.measure, costs=costs)), end="\n\n")
    print_rows(
        [("was", "becomes", "true class", "rows"), *((c.before, c.after, c.true, c.rows) for c in found.changes)]
    )
    print()
    print_rows(
        [
            ("from rule", "to rule", "rows", ""),
            *((f.source, f.target, f.rows, "changed" * f.changed) for f in found.flows),
        ]
    )
