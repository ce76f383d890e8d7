"""A file of new rows, read for some rule sets and decided by each."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from rulefront.data.features import Features
from rulefront.errors import InputError, listing
from rulefront.model.column_shifts import unseen_notice
from rulefront.model.monitoring import shifts
from rulefront.reading.profiles import Profile
from rulefront.reading.sheet import Cases, InputFile, open_cases
from rulefront.rules.bitsets import RowSets
from rulefront.rules.deciding.reasons import JOINT
from rulefront.rules.deciding.records import Decisions
from rulefront.rules.ruleset import RuleSet


@dataclass(frozen=True, eq=False)
class Answers:
    """One set's, worked out on first use, so that a column which it cannot read stops no other set."""

    rules: RuleSet
    cases: Cases

    @property
    def frame(self) -> pd.DataFrame:
        """The columns that the rules test, as they read them."""
        return self._read[0]

    @cached_property
    def rows(self) -> RowSets:
        return RowSets(Features.of(self.frame, self.rules.columns))

    @cached_property
    def decisions(self) -> pd.DataFrame:
        """One line for each case, in order."""
        grounds = self.rules.way.grounds(self.rows, self._decided)
        columns = {
            "prediction": self.rules.labels_of(self._decided),
            "rule": self._decided.rule,
            "row": np.arange(1, len(self.rows) + 1),
            **self.rules.way.beside_prediction(self._decided, grounds),
            "reasons": pd.Categorical([JOINT.join(reasons) for reasons in grounds.lists]).take(grounds.position),
        }
        return pd.DataFrame(columns)

    @property
    def reading_notices(self) -> list[str]:
        return self._read[1]

    @cached_property
    def warnings(self) -> list[str]:
        """Rows that no rule covers, values that training did not have, and what has shifted since."""
        found = uncovered_notices(self.rules, int((self._decided.rule == 0).sum()))
        if self.rules.schema is None:
            return found
        shifted = shifts(self.rules, self.rows, self._decided)
        return [*found, *(unseen_notice(c) for c in shifted.columns if c.new_values), *shifted.alerts]

    @cached_property
    def _read(self) -> tuple[pd.DataFrame, list[str]]:
        require_columns(self.rules, self.cases.columns)
        return self.cases.read(self.rules.profiles)

    @cached_property
    def _decided(self) -> Decisions:
        return self.rules.decide(self.rows)


def cases_for(rulesets: Sequence[RuleSet], file: InputFile, further: Iterable[str] = ()) -> Cases:
    """`further` names columns that will be read although no rule tests them."""
    needed = {*further, *(name for rules in rulesets for name in rules.columns)}
    trained = (name for rules in rulesets if rules.schema for name in rules.schema.columns)
    return open_cases(file, {*needed, *trained}, needed=needed)


def require_columns(rules: RuleSet, columns: Collection[str]) -> None:
    if absent := [column for column in rules.columns if column not in columns]:
        raise InputError(f"The rules test {listing(absent)}, which the file does not have.")


def joined_profiles(rulesets: Iterable[RuleSet]) -> dict[str, Profile]:
    profiles: dict[str, Profile] = {}
    for rules in rulesets:
        for name, profile in rules.profiles.items():
            profiles[name] = profiles[name].joined(profile) if name in profiles else profile
    return profiles


def beside_input(answers: Mapping[str, Any], written: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The answers, then the file's own columns, and a notice for each of those that had to give up its name."""
    taken, renamed = {*answers, *written}, {}
    for name in [name for name in written if name in answers]:
        renamed[name] = name
        while renamed[name] in taken:
            renamed[name] = f"input_{renamed[name]}"
        taken.add(renamed[name])
    notices = [
        f'The file has a column "{old}" of its own, which is now called "{new}".' for old, new in renamed.items()
    ]
    return pd.DataFrame({**answers, **dict(written.rename(columns=renamed).items())}, copy=False), notices


def rangeless_notices(rules: RuleSet) -> list[str]:
    spans = [rule.span for rule in rules.rules if rule.span]
    notice = "These rules state no ranges, so only an exact hit is within one. Add them to a run to get ranges."
    return [notice] if spans and all(low == high for low, high in spans) and rules.baseline is None else []


def uncovered_notices(rules: RuleSet, rows: int) -> list[str]:
    if not rows:
        return []
    fallback = f"amount, {rules.way.outcome_text(-1)}" if rules.fallback_span else f'class "{rules.fallback}"'
    return [f"No rule covers {rows:,} of the rows. They get the fallback {fallback}, as rule 0."]
