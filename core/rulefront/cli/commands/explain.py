"""`rulefront explain`: one row through a rule set."""

from argparse import Namespace
from dataclasses import asdict

from rulefront.analysis import explanation
from rulefront.cli.applying import scored_input
from rulefront.cli.console import print_json, print_rows
from rulefront.errors import InputError
from rulefront.rules.amount_text import RANGE_SHARE, amount_text, span_text
from rulefront.rules.text_writer import premises_text
from rulefront.views.wording import flip_line, value_text


def main(arguments: Namespace) -> None:
    answers = scored_input(arguments)
    rules, frame = answers.rules, answers.frame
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
        sure = {"low": found.span[0], "high": found.span[1]} if found.span else {"probability": found.probability}
        grounds = {**sure, "reasons": found.reasons, "rules": terms, "totals": found.totals}
        return print_json({**decision, **grounds, "flip": found.flip and asdict(found.flip)})
    rows = [(c["rule"], c["condition"], value_text(c["value"]), "yes" if c["holds"] else "no") for c in read]
    print_rows([("rule", "condition", "value", "holds"), *rows])
    print("", *rules.way.workings(found), _outcome(found), *_grounds(found), flip_line(found), sep="\n")


def _outcome(found: explanation.Explanation) -> str:
    decider = "The total" if found.totals else f"Rule {found.rule}" if found.rule else "The fallback"
    if found.span:
        amount, within = amount_text(float(found.label)), span_text(found.span)
        return f"{decider} gives {amount}. The range for {RANGE_SHARE:.0%} of such rows is {within}."
    return f'{decider} decides "{found.label}".' if found.answered else f'It is undecided, leaning to "{found.label}".'


def _grounds(found: explanation.Explanation) -> list[str]:
    chance = [] if found.probability is None else [f"Its probability is {found.probability:.0%}."]
    return chance + [f"Reason {number}: {reason}" for number, reason in enumerate(found.reasons, start=1)]
