"""The two things that rules can be asked for: a class, or an amount."""

from typing import Final, Literal, TypeAlias, cast

from rulefront.errors import InputError, unknown_name

Task: TypeAlias = Literal["classification", "regression"]

CLASSIFICATION: Final = "classification"
REGRESSION: Final = "regression"
TASKS: tuple[Task, ...] = (CLASSIFICATION, REGRESSION)


def task_named(name: str | None) -> Task | None:
    if name is not None and str(name).casefold() not in TASKS:
        raise InputError(unknown_name("task", name, TASKS))
    return None if name is None else cast(Task, name.casefold())
