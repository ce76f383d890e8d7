"""`rulefront explain`: one row through a rule set."""

from argparse import Namespace
from dataclasses import asdict

from rulefront.analysis import explanation
from rulefront.cli.applying import scored_input
from rulefront.cli.console import print_json, print_rows
from rulefront.errors import InputError
from rulefront.rules.ruleset import RuleSet
from rulefront.rules.text_writer import premises_text
from rulefront.views.explanations import contributions, reading_verdict, sum_line
from rulefront.views.wording import flip_line, value_text


def main(arguments: Namespace) -> None:
    scored = scored_input(arguments, [arguments.rules])
    rules, frame = scored.answers[0].rules, scored.frame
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
