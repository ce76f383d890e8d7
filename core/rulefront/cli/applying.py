"""What the commands that take rule files and a table share."""

from argparse import Namespace
from collections.abc import Collection, Sequence
from dataclasses import replace

import pandas as pd

from rulefront.cli.console import tell
from rulefront.cli.inputs import read_options
from rulefront.data.codes import codes_from_flags
from rulefront.data.labels import encode_labels
from rulefront.data.notation import Notation, as_attributes
from rulefront.data.schema import USUAL_ROLES, kind_overrides, task_asked
from rulefront.data.spellings import find_name
from rulefront.model.scoring import Answers
from rulefront.reading.sheet import InputFile, load_sheet
from rulefront.rules.checking import unknown_classes
from rulefront.rules.ruleset import RuleSet
from rulefront.service.scoring import labelled_for_rule_files, learned_target, score_with_rule_file


def input_file(arguments: Namespace) -> InputFile:
    return InputFile(arguments.data, read_options(arguments))


def given_codes(arguments: Namespace, columns: Collection[str]) -> dict[str, tuple[float, ...]]:
    """For typed rules that declare none. Saved rules bring their own."""
    return {find_name(name, columns): codes for name, codes in codes_from_flags(arguments.codes).items()}


def scored_input(arguments: Namespace) -> Answers:
    answers, notices = score_with_rule_file(arguments.rules, input_file(arguments), arguments.ignore, arguments.task)
    tell(*notices)
    codes = given_codes(arguments, answers.cases.columns)
    return replace(answers, rules=answers.rules.with_codes(codes)) if codes else answers


def labelled_input(
    arguments: Namespace, paths: Sequence[str], *, to_learn: bool = False
) -> tuple[list[RuleSet], pd.DataFrame, pd.Series]:
    """`to_learn` leaves out the dates and identifiers that the rules do not test already."""
    sheet = load_sheet(arguments.data, options=read_options(arguments))
    named = learned_target(paths, sheet.kinds) if arguments.target is None else arguments.target
    target = sheet.target_for(named, kind_overrides((), arguments.ignore))
    declared = any(name.casefold() == target.casefold() for name in arguments.categorical)
    task = task_asked(arguments.task, target, kind_overrides([target] * declared, ()))
    numeric = [find_name(name, sheet.kinds) for name in arguments.numeric]
    codes = [name for name, kind in sheet.kinds.items() if kind == "categorical" and name not in (target, *numeric)]
    rulesets, frame, notices = labelled_for_rule_files(
        paths,
        input_file(arguments),
        target,
        [*arguments.categorical, *codes],
        arguments.ignore,
        numeric,
        task,
        sheet.frame[target],
    )
    tell(*notices)
    for rules in rulesets:
        tell(*unknown_classes(rules, encode_labels(frame[target])[0]))
    unfit = {name for name, kind in sheet.kinds.items() if to_learn and USUAL_ROLES[kind] != "feature"}
    unfit |= {name for name in sheet.kinds if to_learn and name == sheet.weight}
    unfit -= {*arguments.categorical, *numeric, *(column for rules in rulesets for column in rules.columns)}
    X = frame.drop(columns=[target, *unfit], errors="ignore")
    if special := given_codes(arguments, list(frame)):
        rulesets = [rules.with_codes(special) for rules in rulesets]
        X.attrs = as_attributes({name: Notation(codes=own) for name, own in special.items()}, X)
    return rulesets, X, frame[target]
