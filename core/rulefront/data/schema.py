"""What each column of a table holds, and what it is for."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Self, TypeAlias, get_args

from rulefront.data.spellings import find_name
from rulefront.errors import InputError, listing, unknown_name

# What the user may declare a column to be.
ColumnKind: TypeAlias = Literal["numeric", "categorical", "identifier", "date", "ignored"]
# No rule can test an unused column. An ignored one could be tested, but the user keeps it out.
Role: TypeAlias = Literal["feature", "target", "key", "unused", "ignored"]

USUAL_ROLES: dict[ColumnKind, Role] = {
    "numeric": "feature",
    "categorical": "feature",
    "identifier": "key",
    "date": "unused",
    "ignored": "ignored",
}


@dataclass(frozen=True)
class Schema:
    """Both mappings have every column, in file order. A table's has one target, which is categorical."""

    kinds: Mapping[str, ColumnKind]
    roles: Mapping[str, Role]

    @classmethod
    def of(cls, kinds: Mapping[str, ColumnKind], target: str) -> Self:
        """Each column but the target has the role that is usual for its kind."""
        roles = {name: USUAL_ROLES[kind] for name, kind in kinds.items()}
        return cls({**kinds, target: "categorical"}, {**roles, target: "target"})

    def named(self, *roles: Role) -> list[str]:
        return [name for name, role in self.roles.items() if role in roles]

    @property
    def feature_kinds(self) -> dict[str, ColumnKind]:
        return {name: self.kinds[name] for name in self.named("feature")}

    @property
    def target(self) -> str:
        return self.named("target")[0]


def kind_overrides(categorical: Iterable[str], ignore: Iterable[str]) -> dict[str, ColumnKind]:
    categorical, ignore = ([names] if isinstance(names, str) else names for names in (categorical, ignore))
    overrides: dict[str, ColumnKind] = dict.fromkeys(categorical, "categorical")
    return overrides | dict.fromkeys(ignore, "ignored")


def resolve_choices(
    names: Sequence[str], target: str | None, kinds: Mapping[str, ColumnKind]
) -> tuple[str, dict[str, ColumnKind]]:
    """The target and the overrides under the columns' own names. The default is the last column not ignored."""
    overrides = {find_name(str(name), names): kind for name, kind in kinds.items()}
    for kind in overrides.values():
        if kind not in get_args(ColumnKind):
            raise InputError(unknown_name("column kind", kind, get_args(ColumnKind)))
    if target is None:
        target = next((name for name in reversed(names) if overrides.get(name) != "ignored"), names[-1])
    target = find_name(str(target), names)
    if overrides.get(target) == "ignored":
        raise InputError(f'"{target}" is the target, so it cannot be ignored.')
    return target, overrides


def left_out_notices(kinds: Mapping[str, ColumnKind]) -> list[str]:
    reasons = {"identifier": "Identifiers are left out of the rules", "date": "Dates are left out of the rules"}
    named = {reason: [name for name in kinds if kinds[name] == kind] for kind, reason in reasons.items()}
    return [f"{reason}: {listing(names, 20)}." for reason, names in named.items() if names]
