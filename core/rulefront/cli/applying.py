"""`rulefront score` and `rulefront predict`: existing rules on a table."""

import sys
from argparse import Namespace

import pandas as pd

from rulefront.cli.console import print_json, print_rows, read_options, tell
from rulefront.data.features import Features
from rulefront.data.labels import as_text, encode_labels
from rulefront.data.reading import load_sheet, read_for_scoring
from rulefront.errors import InputError, unknown_name
from rulefront.metrics.evaluation import evaluate
from rulefront.rules.checking import slips
from rulefront.rules.conditions import OneOf, Threshold
from rulefront.rules.files import load_rules
from rulefront.rules.ruleset import RuleSet
from rulefront.views.wording import percent, size_line


def score(arguments: Namespace) -> None:
    target = arguments.target or load_sheet(arguments.data, options=read_options(arguments)).default_target
    rules, frame = _rules_and_rows(arguments, target)
    metrics = evaluate(rules, frame, frame[target])
    if arguments.json:
        return print_json(metrics.to_data())
    print(
        f"Balanced accuracy {metrics.balanced_accuracy:.1%}, accuracy {metrics.accuracy:.1%}, ROC AUC "
        f"{percent(metrics.roc_auc)}, F1 {metrics.f1:.1%}, on {metrics.rows:,} rows."
    )
    print(f"{size_line(metrics)}.\n")
    columns = (metrics.rows_decided, metrics.rows_matched, map(percent, metrics.precisions), metrics.reading_costs)
    rows = zip(range(1, len(rules) + 1), *columns, rules.to_text().split("\n"), strict=False)
    print_rows([("rule", "decides", "matches", "right", "reads", ""), *rows])
    _tell_uncovered(rules, metrics.rows_uncovered)


def predict(arguments: Namespace) -> None:
    rules, frame = _rules_and_rows(arguments, target=None)
    decisions = pd.DataFrame({"prediction": rules.predict(frame), "rule": rules.deciding_rules(frame)})
    _tell_uncovered(rules, int((decisions["rule"] == 0).sum()))
    if arguments.json:
        print(decisions.to_json(orient="records", force_ascii=False), file=sys.stdout)
    else:
        decisions.to_csv(arguments.output or sys.stdout, index=False, lineterminator="\n")


def _rules_and_rows(arguments: Namespace, target: str | None) -> tuple[RuleSet, pd.DataFrame]:
    rules = load_rules(arguments.rules)
    numeric = {condition.column for condition in rules.conditions if isinstance(condition, Threshold)}
    categorical: dict[str, set[str]] = {name: set() for name in arguments.categorical if name not in numeric}
    for condition in rules.conditions:
        if isinstance(condition, OneOf) and condition.column not in numeric:
            categorical.setdefault(condition.column, set()).update(condition.values)
    frame, notices = read_for_scoring(
        arguments.data,
        numeric=numeric,
        categorical=categorical,
        target=target,
        labels=[as_text(label) for label in rules.classes],
        options=read_options(arguments),
    )
    if target is not None and target not in frame:
        raise InputError(unknown_name("column", target, frame.columns))
    for name in set(arguments.ignore) & set(rules.columns):
        raise InputError(f'The column "{name}" cannot be ignored: the rules test it.')
    # Read again now that the columns are known, for an error that points at the line.
    rules = load_rules(arguments.rules, frame.columns.tolist())
    classes = None if target is None else encode_labels(frame[target])[0]
    tell(*notices, *slips(rules, Features.of(frame, rules.columns), classes))
    return rules, frame


def _tell_uncovered(rules: RuleSet, rows: int) -> None:
    if rows:
        tell(f'No rule covers {rows:,} of the rows. They get the fallback class "{rules.fallback}", as rule 0.')
