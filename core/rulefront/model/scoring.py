"""A file of new rows, read for some models and decided by each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from rulefront.data.labels import as_text
from rulefront.data.schema import ColumnKind
from rulefront.errors import InputError, listing
from rulefront.model.finished import Model
from rulefront.reading.profiles import Profile
from rulefront.reading.sheet import InputFile, read_for_scoring
from rulefront.rules.ruleset import RuleSet


@dataclass(frozen=True, eq=False)
class Answers:
    """One model's, worked out on first use, so that a column which the file lacks stops no other model."""

    rules: RuleSet
    frame: pd.DataFrame

    @cached_property
    def decisions(self) -> pd.DataFrame:
        if absent := [column for column in self.rules.columns if column not in self.frame]:
            raise InputError(f"The rules test {listing(absent)}, which the file does not have.")
        return pd.DataFrame(
            {"prediction": self.rules.predict(self.frame), "rule": self.rules.deciding_rules(self.frame)}
        )

    @property
    def notices(self) -> list[str]:
        return uncovered_notices(self.rules, int((self.decisions["rule"] == 0).sum()))


@dataclass(frozen=True, eq=False)
class ScoredFile:
    """`notices` are about the file. `answers` are in the order of the models."""

    frame: pd.DataFrame
    notices: tuple[str, ...]
    answers: tuple[Answers, ...]


def score_file(
    models: Sequence[Model], file: InputFile, target: str | None = None, categorical: Iterable[str] = ()
) -> ScoredFile:
    """The file is read once for all: a column that any model takes as numbers is read as numbers.

    `target` is the column with the true classes, if they are wanted. `categorical` names further columns of codes.
    """
    kinds: dict[str, ColumnKind] = dict.fromkeys(categorical, "categorical")
    profiles = dict.fromkeys(kinds, Profile())
    for model in models:
        for name, kind in model.schema.feature_kinds.items():
            kinds[name] = "numeric" if kinds.get(name) == "numeric" else kind
            profiles[name] = profiles.get(name, Profile()).joined(model.profiles[name])
    if target is not None:
        profiles[target] = Profile(frozenset(as_text(label) for model in models for label in model.rules.classes))
    frame, notices = read_for_scoring(file, kinds, profiles, target)
    return ScoredFile(frame, notices, tuple(Answers(model.rules, frame) for model in models))


def uncovered_notices(rules: RuleSet, rows: int) -> list[str]:
    notice = f'No rule covers {rows:,} of the rows. They get the fallback class "{rules.fallback}", as rule 0.'
    return [notice] if rows else []
