"""Rules, with what it takes to read new rows as the training rows were read."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from rulefront.data.schema import ColumnKind, Schema
from rulefront.reading.profiles import Profile
from rulefront.rules.conditions import OneOf, Threshold
from rulefront.rules.ruleset import RuleSet


@dataclass(frozen=True, eq=False)
class Model:
    """`profiles` sums up the training values of each feature in `schema`."""

    rules: RuleSet
    schema: Schema
    profiles: Mapping[str, Profile]

    @classmethod
    def inferred(cls, rules: RuleSet) -> Self:
        """For rules that come alone: each column is taken to be what their conditions treat it as."""
        values: dict[str, set[str]] = defaultdict(set)
        thresholds: dict[str, list[float]] = {rule.linear.column: [] for rule in rules.rules if rule.linear}
        for condition in rules.conditions:
            if isinstance(condition, Threshold):
                thresholds.setdefault(condition.column, []).append(condition.value)
            elif isinstance(condition, OneOf):
                values[condition.column] |= condition.values
        profiles = {name: Profile(frozenset(found)) for name, found in values.items()}
        profiles |= {name: Profile(thresholds=tuple(found)) for name, found in thresholds.items()}
        kinds: dict[str, ColumnKind] = {name: "numeric" if name in thresholds else "categorical" for name in profiles}
        return cls(rules, Schema(kinds, dict.fromkeys(kinds, "feature")), profiles)
