"""What each column of a table holds, and what it is for."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self, TypeAlias, cast, get_args

from rulefront.data.spellings import find_name
from rulefront.data.task import CLASSIFICATION, REGRESSION, Task, task_named
from rulefront.errors import InputError, listing, unknown_name

# What the user may declare a column to be.
ColumnKind: TypeAlias = Literal["numeric", "categorical", "identifier", "date", "ignored"]
# Rules test only features. Rows with the same value of the group column belong together, and the time column puts
# rows in order. The weight column says how much each row counts. No rule could test an unused column; an ignored one
# could be tested, but the user keeps it out.
Role: TypeAlias = Literal["feature", "target", "key", "group", "time", "weight", "unused", "ignored"]

USUAL_ROLES: dict[ColumnKind, Role] = {
    "numeric": "feature",
    "categorical": "feature",
    "identifier": "key",
    "date": "unused",
    "ignored": "ignored",
}
TARGET_KINDS: dict[Task, ColumnKind] = {CLASSIFICATION: "categorical", REGRESSION: "numeric"}


@dataclass(frozen=True)
class Schema:
    """Both mappings have every column, in file order. A table's has one target, which is numeric if it holds amounts.

    If `independent`, the user has said that no rows belong together, not even copies.
    """

    kinds: Mapping[str, ColumnKind]
    roles: Mapping[str, Role]
    independent: bool = False

    @classmethod
    def of(cls, kinds: Mapping[str, ColumnKind], target: str, task: Task = CLASSIFICATION) -> Self:
        """Each column but the target has the role that is usual for its kind."""
        roles = {name: USUAL_ROLES[kind] for name, kind in kinds.items()}
        return cls({**kinds, target: TARGET_KINDS[task]}, {**roles, target: "target"})

    def named(self, *roles: Role) -> list[str]:
        return [name for name, role in self.roles.items() if role in roles]

    @property
    def feature_kinds(self) -> dict[str, ColumnKind]:
        return {name: self.kinds[name] for name in self.named("feature")}

    def only(self, role: Role) -> str | None:
        return next(iter(self.named(role)), None)

    def with_keys(self, keys: Sequence[str]) -> Self:
        """The first of these repeating keys makes the groups, and no rule tests the others."""
        roles: dict[str, Role] = {name: "key" for name in keys if self.roles[name] == "feature"}
        return replace(self, roles={**self.roles, **roles, **dict.fromkeys(keys[:1], "group")})

    def with_roles(
        self, group: str | Literal[False] | None, time: str | None, weight: str | Literal[False] | None = None
    ) -> Self:
        """None leaves a role as it is. `group=False` says that no rows belong together."""
        roles, target = dict(self.roles), self.target
        if group is False:
            roles.update(dict.fromkeys(self.named("group"), "key"))
        if weight is False:
            roles.update(dict.fromkeys(self.named("weight"), "unused"))
        chosen: dict[Role, str] = {}
        for role, name in (("group", group), ("time", time), ("weight", weight)):
            if name is not None and name is not False:
                chosen[cast(Role, role)] = find_name(str(name), roles)
        if target in chosen.values() or len(set(chosen.values())) < len(chosen):
            raise InputError("The target and the group, time and weight columns must all be different columns.")
        for role, name in chosen.items():
            roles = {other: "key" if given == role else given for other, given in roles.items()} | {name: role}
        return replace(self, roles=roles, independent=self.independent if group is None else group is False)

    @cached_property
    def target(self) -> str:
        return self.named("target")[0]

    @property
    def task(self) -> Task:
        return REGRESSION if self.kinds[self.target] == TARGET_KINDS[REGRESSION] else CLASSIFICATION


def kind_overrides(
    categorical: Iterable[str], ignore: Iterable[str], numeric: Iterable[str] = ()
) -> dict[str, ColumnKind]:
    categorical, ignore, numeric = ([n] if isinstance(n, str) else list(n) for n in (categorical, ignore, numeric))
    if both := [name for name in numeric if str(name).casefold() in {str(other).casefold() for other in categorical}]:
        raise InputError(f"A column cannot be both numeric and categorical: {listing(both)}.")
    overrides: dict[str, ColumnKind] = dict.fromkeys(categorical, "categorical")
    overrides |= dict.fromkeys(numeric, "numeric")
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


def task_asked(task: str | None, target: str, overrides: Mapping[str, ColumnKind]) -> Task | None:
    """A target that is declared to be categorical holds classes."""
    return task_named(task) or (CLASSIFICATION if overrides.get(target) == "categorical" else None)


def left_out_notices(kinds: Mapping[str, ColumnKind]) -> list[str]:
    reasons = {"identifier": "Identifiers are left out of the rules", "date": "Dates are left out of the rules"}
    named = {reason: [name for name in kinds if kinds[name] == kind] for kind, reason in reasons.items()}
    return [f"{reason}: {listing(names, 20)}." for reason, names in named.items() if names]


def key_notices(schema: Schema) -> list[str]:
    """For the repeating keys, which would be features by their kind."""
    keys = [name for name in schema.named("group", "key") if USUAL_ROLES[schema.kinds[name]] == "feature"]
    return [f"Keys are left out of the rules: {listing(keys, 20)}."] if keys else []
