"""Scoring and monitoring a file, with a run's sets or with rule files."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import pandas as pd

from rulefront.data.features import Features
from rulefront.data.labels import as_text
from rulefront.data.spellings import find_name
from rulefront.errors import InputError
from rulefront.model.monitoring import Monitoring, monitor, schema_of
from rulefront.model.scoring import Answers, cases_for, joined_profiles, require_columns
from rulefront.reading.profiles import Profile
from rulefront.reading.sheet import InputFile, read_labelled
from rulefront.rules.checking import unknown_values
from rulefront.rules.files import load_rules
from rulefront.rules.ruleset import RuleSet


def score_file(rulesets: Sequence[RuleSet], file: InputFile) -> list[Answers]:
    cases = cases_for(rulesets, file)
    return [Answers(rules, cases) for rules in rulesets]


def score_with_rule_file(path: str, file: InputFile, ignore: Sequence[str]) -> tuple[Answers, list[str]]:
    """The answers, and notices on how the file was read."""
    rules = load_rules(path)
    cases = cases_for([rules], file)
    kept = _not_ignored(cases.columns, ignore, [rules])
    answers = Answers(_held_to(path, rules, kept), replace(cases, columns={name: cases.columns[name] for name in kept}))
    return answers, [*cases.notices, *answers.reading_notices, *_slips(answers.rules, answers.frame)]


def labelled_for_rule_files(
    paths: Sequence[str],
    file: InputFile,
    target: str,
    categorical: Sequence[str],
    ignore: Sequence[str],
    numeric: Sequence[str] = (),
) -> tuple[list[RuleSet], pd.DataFrame, list[str]]:
    """The sets, the file's labelled rows, and notices. `categorical` names further columns of codes."""
    rulesets = [load_rules(path) for path in paths]
    profiles = joined_profiles(rulesets)
    tested = {column.casefold() for column in profiles}
    profiles |= {name: Profile("categorical") for name in categorical if name.casefold() not in tested}
    profiles |= {name: Profile("numeric") for name in numeric if name.casefold() not in tested}
    profiles[target] = Profile("categorical", frozenset(as_text(c) for rules in rulesets for c in rules.classes))
    frame, notices = read_labelled(file, profiles, target)
    frame = frame[_not_ignored(frame.columns, ignore, rulesets)]
    rulesets = [_held_to(path, rules, list(frame)) for path, rules in zip(paths, rulesets, strict=True)]
    return rulesets, frame, [*notices, *(slip for rules in rulesets for slip in _slips(rules, frame))]


def monitor_file(rules: RuleSet, file: InputFile, target: str | None = None, ignore: Sequence[str] = ()) -> Monitoring:
    """The labels are those of `target` or, if the file has it, of the column that the rules were trained on."""
    schema = schema_of(rules)
    cases = cases_for([rules], file, [*schema.columns, *filter(None, [schema.target])])
    kept = _not_ignored(cases.columns, ignore, [rules])
    answers = Answers(rules, cases)
    others = {name: c.profile for name, c in schema.columns.items() if name in kept and name not in rules.columns}
    frame, notices = cases.read(others, lenient=True)
    target = schema.target if target is None else find_name(target, kept)
    y = cases.columns[target].as_written() if target is not None and target in kept else None
    found = monitor(rules, pd.concat([answers.frame, frame], axis=1), y)
    return replace(found, notices=[*cases.notices, *answers.reading_notices, *notices, *found.notices])


def _not_ignored(columns: Collection[str], ignore: Sequence[str], rulesets: Sequence[RuleSet]) -> list[str]:
    tested = {column.casefold() for rules in rulesets for column in rules.columns}
    for name in ignore:
        if name.casefold() in tested:
            raise InputError(f'The column "{name}" cannot be ignored: the rules test it.')
    ignored = {find_name(name, columns) for name in ignore}
    return [name for name in columns if name not in ignored]


def _held_to(path: str, rules: RuleSet, columns: Sequence[str]) -> RuleSet:
    """Text is read again once the columns are known: to take their letter case, and for an error at the line."""
    if not set(rules.columns) <= set(columns):
        rules = load_rules(path, columns)
    require_columns(rules, columns)
    return rules


def _slips(rules: RuleSet, frame: pd.DataFrame) -> list[str]:
    """Rules that were typed or edited have been held against no table yet."""
    return [] if rules.baseline else unknown_values(rules, Features.of(frame, rules.columns))
