"""What the commands that take rule files and a table share."""

from argparse import Namespace
from collections.abc import Sequence

import pandas as pd

from rulefront.cli.console import tell
from rulefront.cli.inputs import read_options
from rulefront.data.labels import encode_labels
from rulefront.data.schema import USUAL_ROLES, kind_overrides, resolve_choices
from rulefront.model.scoring import Answers
from rulefront.reading.sheet import InputFile, load_sheet
from rulefront.rules.checking import unknown_classes
from rulefront.rules.ruleset import RuleSet
from rulefront.service.scoring import labelled_for_rule_files, score_with_rule_file


def input_file(arguments: Namespace) -> InputFile:
    return InputFile(arguments.data, read_options(arguments))


def scored_input(arguments: Namespace) -> Answers:
    answers, notices = score_with_rule_file(arguments.rules, input_file(arguments), arguments.ignore)
    tell(*notices)
    return answers


def labelled_input(
    arguments: Namespace, paths: Sequence[str], *, to_learn: bool = False
) -> tuple[list[RuleSet], pd.DataFrame, pd.Series]:
    """`to_learn` leaves out the dates and identifiers that the rules do not test already."""
    sheet = load_sheet(arguments.data, options=read_options(arguments))
    target = resolve_choices(list(sheet.kinds), arguments.target, kind_overrides((), arguments.ignore))[0]
    codes = [name for name, kind in sheet.kinds.items() if kind == "categorical" and name != target]
    rulesets, frame, notices = labelled_for_rule_files(
        paths, input_file(arguments), target, [*arguments.categorical, *codes], arguments.ignore
    )
    tell(*notices)
    for rules in rulesets:
        tell(*unknown_classes(rules, encode_labels(frame[target])[0]))
    unfit = {name for name, kind in sheet.kinds.items() if to_learn and USUAL_ROLES[kind] != "feature"}
    unfit -= {*arguments.categorical, *(column for rules in rulesets for column in rules.columns)}
    return rulesets, frame.drop(columns=[target, *unfit], errors="ignore"), frame[target]
