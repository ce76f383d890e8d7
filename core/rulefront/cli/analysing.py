"""`rulefront explain`, `suggest` and `diff`."""

from argparse import Namespace
from dataclasses import asdict

from rulefront.analysis import explanation, suggestions
from rulefront.analysis.differences import difference
from rulefront.cli.applying import labelled_input, rules_and_rows
from rulefront.cli.console import costs_from, print_json, print_rows, tell
from rulefront.errors import InputError
from rulefront.metrics.fronts import Axes
from rulefront.rules.ruleset import RuleSet
from rulefront.rules.text_writer import premises_text
from rulefront.views.explanations import contributions, reading_verdict, sum_line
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
        terms = [{"rule": r.number, "matched": r.matched, "adds": r.adds, "score": r.score} for r in found.readings]
        decision = {"prediction": found.label if found.answered else None, "rule": found.rule, "read": read}
        return print_json(
            decision | {"rules": terms, "totals": found.totals, "flip": found.flip and asdict(found.flip)}
        )
    rows = [(c["rule"], c["condition"], value_text(c["value"]), "yes" if c["holds"] else "no") for c in read]
    print_rows([("rule", "condition", "value", "holds"), *rows])
    print("", *_workings(rules, found), _outcome(found), flip_line(found), sep="\n")


def _workings(rules: RuleSet, found: explanation.Explanation) -> list[str]:
    """The sums or scores behind a decision that the first match does not settle."""
    if rules.sums:
        names = [f"Rule {number}" for number in range(1, len(rules))] + ["The intercept"]
        parts = [f"{names[p.reading.number - 1]} adds {p.text or 'nothing'}." for p in contributions(rules, found)]
        return [*parts, sum_line(rules, found)]
    scored = [f"Rule {r.number} {reading_verdict(rules, r, found)}." for r in found.readings if r.score is not None]
    return ["The row matches no rule.", *scored] if scored and rules.nearest else scored


def _outcome(found: explanation.Explanation) -> str:
    decider = "The total" if found.totals else f"Rule {found.rule}" if found.rule else "The fallback"
    return f'{decider} decides "{found.label}".' if found.answered else f'It is undecided, leaning to "{found.label}".'


def suggest(arguments: Namespace) -> None:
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


def diff(arguments: Namespace) -> None:
    costs = costs_from(arguments)
    (first, second), X, y = labelled_input(arguments, [arguments.rules, arguments.other])
    found = difference(first, second, X, y, costs)
    for path, rules in ((arguments.rules, first), (arguments.other, second)):
        if rules.nearest and (answered := rules.decide(X).answered) is not None and not answered.all():
            tell(
                f"{path} leaves {(~answered).sum():,} of the rows undecided. They count as the class that it leans to."
            )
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
