"""`rulefront score` and `rulefront predict`: existing rules on a table."""

import json
from argparse import Namespace
from collections.abc import Sequence

import pandas as pd

from rulefront.analysis.groups import group_rates
from rulefront.cli.console import costs_from, print_json, print_rows, read_options, tell, write_output
from rulefront.data.features import Features
from rulefront.data.labels import as_text, encode_labels
from rulefront.data.schema import USUAL_ROLES, kind_overrides, resolve_choices
from rulefront.data.spellings import find_name
from rulefront.errors import InputError
from rulefront.metrics.costs import rarest_class
from rulefront.metrics.evaluation import evaluate
from rulefront.reading.sheet import load_sheet, read_for_scoring
from rulefront.rules.bitsets import RowSets
from rulefront.rules.checking import idle_rules, other_units, unknown_classes, unknown_values
from rulefront.rules.conditions import OneOf, Threshold
from rulefront.rules.files import load_rules
from rulefront.rules.ruleset import RuleSet
from rulefront.rules.text_writer import rule_opening, rule_outcome
from rulefront.views.readings import abstention_line
from rulefront.views.wording import costs_line, percent, size_line


def score(arguments: Namespace) -> None:
    costs = costs_from(arguments)
    (rules,), X, y = labelled_input(arguments, [arguments.rules])
    metrics, groups = evaluate(rules, X, y), None
    data = metrics.to_data(costs)
    tell(*idle_rules(rules, RowSets(Features.of(X, rules.columns))))
    _tell_uncovered(rules, metrics.rows_uncovered)
    if arguments.groups:
        positive = arguments.positive or metrics.classes[rarest_class(metrics.confusion)]
        groups = group_rates(rules, X, y, X[find_name(arguments.groups, list(X))], positive)
        data |= {
            "positive": positive,
            "groups": json.loads(groups.reset_index().to_json(orient="records", double_precision=15)),
        }
    if arguments.json:
        return print_json(data)
    scores = f"accuracy {metrics.accuracy:.1%}, ROC AUC {percent(metrics.roc_auc)}, F1 {metrics.f1:.1%}"
    print(f"Balanced accuracy {metrics.balanced_accuracy:.1%}, {scores}, on {metrics.rows:,} rows.")
    if costs:
        rates = ", ".join(f"{name} {percent(data[name])}" for name in ("recall", "precision", "flagged"))
        print(f"{costs_line(costs)} Cost per row {data['cost']:.4g}; {rates}.")
    print(f"{size_line(metrics)}.\n")
    columns = (metrics.rows_decided, metrics.rows_matched, map(percent, metrics.precisions), metrics.reading_costs)
    lines = rules.to_text().split("\n")
    if rules.format_version > 1:
        lines = [f"{rule_opening(rules, index)} -> {rule_outcome(rules, index)}" for index in range(len(rules))]
    rows = zip(range(1, len(rules) + 1), *columns, lines, strict=False)
    print_rows([("rule", "main reason for" if rules.sums else "decides", "matches", "right", "reads", ""), *rows])
    if metrics.answered is not None:
        print(f"\n{abstention_line(metrics)}")
    if groups is not None:
        print(f'\nBy group, for the class "{data["positive"]}":\n{groups.round(3).to_string()}')


def predict(arguments: Namespace) -> None:
    (rules,), frame = rules_and_rows(arguments, [arguments.rules])
    decisions = pd.DataFrame({"prediction": rules.predict(frame), "rule": rules.deciding_rules(frame)})
    _tell_uncovered(rules, int((decisions["rule"] == 0).sum()))
    as_json = arguments.json and decisions.to_json(orient="records", force_ascii=False)
    write_output(as_json or decisions.to_csv(index=False, lineterminator="\n"), arguments.output)


def labelled_input(
    arguments: Namespace, paths: Sequence[str], *, to_learn: bool = False
) -> tuple[list[RuleSet], pd.DataFrame, pd.Series]:
    """`to_learn` leaves out the dates and identifiers that the rules do not test already."""
    sheet = load_sheet(arguments.data, options=read_options(arguments))
    target = resolve_choices(list(sheet.kinds), arguments.target, kind_overrides((), arguments.ignore))[0]
    codes = [name for name, kind in sheet.kinds.items() if kind == "categorical" and name != target]
    rulesets, frame = rules_and_rows(arguments, paths, target, codes)
    for rules in rulesets:
        tell(*unknown_classes(rules, encode_labels(frame[target])[0]))
    unfit = {name for name, kind in sheet.kinds.items() if to_learn and USUAL_ROLES[kind] != "feature"}
    unfit -= {*arguments.categorical, *(column for rules in rulesets for column in rules.columns)}
    return rulesets, frame.drop(columns=[target, *unfit], errors="ignore"), frame[target]


def rules_and_rows(
    arguments: Namespace, paths: Sequence[str], target: str | None = None, codes: Sequence[str] = ()
) -> tuple[list[RuleSet], pd.DataFrame]:
    """The table, with each tested column read as the rules treat it and spelled as they spell it."""
    rulesets = [load_rules(path) for path in paths]
    conditions = [condition for rules in rulesets for condition in rules.conditions]
    tested = {column.casefold() for rules in rulesets for column in rules.columns}
    numeric = {condition.column for condition in conditions if isinstance(condition, Threshold)}
    numeric |= {rule.linear.column for rules in rulesets for rule in rules.rules if rule.linear}
    categorical: dict[str, set[str]] = {
        name: set() for name in (*arguments.categorical, *codes) if name.casefold() not in tested
    }
    for condition in conditions:
        if isinstance(condition, OneOf) and condition.column not in numeric:
            categorical.setdefault(condition.column, set()).update(condition.values)
    labels = {as_text(label) for rules in rulesets for label in rules.classes}
    options = read_options(arguments)
    frame, notices = read_for_scoring(
        arguments.data, numeric=numeric, categorical=categorical, target=target, labels=labels, options=options
    )
    for name in arguments.ignore:
        if name.casefold() in tested:
            raise InputError(f'The column "{name}" cannot be ignored: the rules test it.')
        frame = frame.drop(columns=find_name(name, list(frame)))
    # Read again now that the columns are known, for an error that points at the line.
    rulesets = [load_rules(path, list(frame)) for path in paths]
    tell(*notices)
    for rules in rulesets:
        features = Features.of(frame, rules.columns)
        tell(*unknown_values(rules, features), *other_units(rules, features))
    return rulesets, frame


def _tell_uncovered(rules: RuleSet, rows: int) -> None:
    if rows:
        tell(f'No rule covers {rows:,} of the rows. They get the fallback class "{rules.fallback}", as rule 0.')
