"""Scoring and monitoring a file, with a run's sets or with rule files."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import pandas as pd

from rulefront.data.features import Features
from rulefront.data.labels import as_text
from rulefront.data.spellings import find_name
from rulefront.data.task import CLASSIFICATION, REGRESSION, Task
from rulefront.errors import InputError
from rulefront.metrics.evaluation import suited_to
from rulefront.model.monitoring import Monitoring, monitor, schema_of
from rulefront.model.scoring import Answers, cases_for, joined_profiles, require_columns
from rulefront.reading.profiles import Profile, known_titles
from rulefront.reading.sheet import InputFile, read_labelled
from rulefront.rules.checking import unknown_values
from rulefront.rules.files import load_rules
from rulefront.rules.ruleset import RuleSet


def score_file(rulesets: Sequence[RuleSet], file: InputFile) -> list[Answers]:
    cases = cases_for(rulesets, file)
    return [Answers(rules, cases) for rules in rulesets]


def load_for(path: str, task: Task | None) -> RuleSet:
    """Where there is no target to go by, only the `task` can say that typed bare numbers are amounts."""
    return _for_one_task([load_rules(path)], task, None)[0]


def score_with_rule_file(
    path: str, file: InputFile, ignore: Sequence[str], task: Task | None = None
) -> tuple[Answers, list[str]]:
    """The answers, and notices on how the file was read."""
    rules = load_for(path, task)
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
    task: Task | None = None,
    target_as_read: pd.Series | None = None,
) -> tuple[list[RuleSet], pd.DataFrame, list[str]]:
    """The sets, the file's labelled rows, and notices. `categorical` names further columns of codes.

    Typed rules with bare numbers give amounts if the `task` says so, or else if `target_as_read` holds such.
    """
    rulesets = _for_one_task([load_rules(path) for path in paths], task, target_as_read)
    profiles = joined_profiles(rulesets)
    tested = {column.casefold() for column in profiles}
    profiles |= {name: Profile("categorical") for name in categorical if name.casefold() not in tested}
    profiles |= {name: Profile("numeric") for name in numeric if name.casefold() not in tested}
    profiles[target] = _target_profile(rulesets)
    frame, notices = read_labelled(file, profiles, target)
    if frame.empty and rulesets[0].task == REGRESSION:
        raise InputError(f'These rules give amounts, but no row has a number in the target "{target}".')
    frame = frame[_not_ignored(frame.columns, ignore, rulesets)]
    rulesets = [_held_to(path, rules, list(frame)) for path, rules in zip(paths, rulesets, strict=True)]
    notices += tuple(dict.fromkeys(notice for rules in rulesets for notice in _on_target(rules, target)))
    return rulesets, frame, [*notices, *(slip for rules in rulesets for slip in _slips(rules, frame))]


def learned_target(paths: Sequence[str], columns: Collection[str]) -> str | None:
    """The column whose amounts the rules learned, if it is there. Any other numbers would be scored unnoticed."""
    schemas = (load_rules(path).schema for path in paths)
    learned = [schema.target for schema in schemas if schema and schema.target and schema.target_profile]
    titles = dict(zip(known_titles(columns, learned), columns, strict=True))
    return next((titles[name] for name in learned if name in titles), None)


def monitor_file(rules: RuleSet, file: InputFile, target: str | None = None, ignore: Sequence[str] = ()) -> Monitoring:
    """The labels are those of `target` or, if the file has it, of the column that the rules were trained on."""
    schema = schema_of(rules)
    cases = cases_for([rules], file, [*schema.columns, *filter(None, [schema.target])])
    kept = _not_ignored(cases.columns, ignore, [rules])
    answers = Answers(rules, cases)
    others = {name: c.profile for name, c in schema.columns.items() if name in kept and name not in rules.columns}
    frame, notices = cases.read(others, lenient=True)
    target = schema.target if target is None else find_name(target, kept)
    y = None
    if target is not None and target in kept and schema.target_profile:
        truth, on_truth = cases.read({target: schema.target_profile}, lenient=True)
        y, notices = truth[target], [*notices, *on_truth]
    elif target is not None and target in kept:
        y = cases.columns[target].as_written()
    found = monitor(rules, pd.concat([answers.frame, frame], axis=1), y)
    return replace(found, notices=[*cases.notices, *answers.reading_notices, *notices, *found.notices])


def _for_one_task(rulesets: list[RuleSet], task: Task | None, target: pd.Series | None) -> list[RuleSet]:
    if task is None and target is not None:
        rulesets = [suited_to(rules, target) for rules in rulesets]
    if REGRESSION not in (task, *(rules.task for rules in rulesets)):
        return rulesets
    if task == CLASSIFICATION:
        raise InputError("These rules give amounts, so the task cannot be classification.")
    if any(rules.task != REGRESSION and (rules.schema or not rules.way.alike_by_rule) for rules in rulesets):
        raise InputError("Rules that give classes cannot be used for amounts, or set beside rules that give those.")
    return [rules.as_amounts() for rules in rulesets]


def _target_profile(rulesets: Sequence[RuleSet]) -> Profile:
    if rulesets[0].task != REGRESSION:
        return Profile("categorical", frozenset(as_text(label) for rules in rulesets for label in rules.classes))
    saved = (rules.schema.target_profile for rules in rulesets if rules.schema)
    return next(filter(None, saved), Profile("numeric"))


def _on_target(rules: RuleSet, target: str) -> list[str]:
    learned = rules.schema.target if rules.schema and rules.schema.target_profile else None
    other = learned is not None and learned not in known_titles([target], [learned])
    return [f'The rules learned the amounts of "{learned}", and are now held against "{target}".'] * other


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
        again = load_rules(path, columns)
        rules = again.as_amounts() if rules.task == REGRESSION else again
    require_columns(rules, columns)
    return rules


def _slips(rules: RuleSet, frame: pd.DataFrame) -> list[str]:
    """Rules that were typed or edited have been held against no table yet."""
    return [] if rules.baseline else unknown_values(rules, Features.of(frame, rules.columns))
