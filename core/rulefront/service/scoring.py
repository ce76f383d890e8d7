"""Scoring a file with a run's sets, or with rule files."""

from collections.abc import Sequence

from rulefront.data.features import Features
from rulefront.data.spellings import find_name
from rulefront.data.table import Table
from rulefront.errors import InputError
from rulefront.model.finished import Model
from rulefront.model.scoring import Answers, ScoredFile, score_file
from rulefront.reading.profiles import profiles_of
from rulefront.reading.sheet import InputFile
from rulefront.rules.checking import unknown_values
from rulefront.rules.files import load_rules
from rulefront.search.records import Solution


def score_with_solutions(table: Table, solutions: Sequence[Solution], file: InputFile) -> ScoredFile:
    """`table` is the one that they were learned on."""
    profiles = profiles_of(table)
    return score_file([Model(solution.ruleset, table.schema, profiles) for solution in solutions], file)


def score_with_rule_files(
    paths: Sequence[str], file: InputFile, target: str | None, categorical: Sequence[str], ignore: Sequence[str]
) -> ScoredFile:
    """Such rules have been held against no table yet, so the notices also point out their likely slips."""
    models = [Model.inferred(load_rules(path)) for path in paths]
    tested = {column.casefold() for model in models for column in model.rules.columns}
    scored = score_file(models, file, target, [name for name in categorical if name.casefold() not in tested])
    frame = scored.frame
    for name in ignore:
        if name.casefold() in tested:
            raise InputError(f'The column "{name}" cannot be ignored: the rules test it.')
        frame = frame.drop(columns=find_name(name, list(frame)))
    # Read again now that the columns are known: to take their letter case, and for an error that points at the line.
    rulesets = [load_rules(path, list(frame)) for path in paths]
    slips = [slip for rules in rulesets for slip in unknown_values(rules, Features.of(frame, rules.columns))]
    return ScoredFile(frame, (*scored.notices, *slips), tuple(Answers(rules, frame) for rules in rulesets))
