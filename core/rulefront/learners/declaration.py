"""How a method describes itself, as plain data that the search, the forms and the command line all read."""

import numbers
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from rulefront.errors import InputError


@dataclass(frozen=True)
class Whole:
    """Whole numbers from `low` to `high`, both included. `log` spreads trials over the magnitudes."""

    low: int
    high: int
    log: bool = False

    def __contains__(self, value: object) -> bool:
        whole = isinstance(value, numbers.Integral) and not isinstance(value, bool)
        return whole and self.low <= int(value) <= self.high  # type: ignore[call-overload]

    def __str__(self) -> str:
        return f"a whole number from {self.low} to {self.high}"


@dataclass(frozen=True)
class Real:
    """Numbers from `low` to `high`, both included."""

    low: float
    high: float
    log: bool = False

    def __contains__(self, value: object) -> bool:
        real = isinstance(value, numbers.Real) and not isinstance(value, bool)
        return real and self.low <= float(value) <= self.high  # type: ignore[arg-type]

    def __str__(self) -> str:
        return f"a number from {self.low:g} to {self.high:g}"


@dataclass(frozen=True)
class Choice:
    options: tuple[Any, ...]

    def __contains__(self, value: object) -> bool:
        return value in self.options

    def __str__(self) -> str:
        return "one of " + ", ".join(str(option).lower() for option in self.options)


Domain: TypeAlias = Whole | Real | Choice
# What a search varies. A `Choice` of one option holds a parameter at that value.
Space: TypeAlias = Mapping[str, Domain]

SWITCH = Choice((True, False))


def check_value(name: str, value: object, domain: Domain, optional: bool = False) -> None:
    if not (value is None and optional) and value not in domain:
        raise InputError(f"{name} must be {domain}{', or none' * optional}, not {value!r}.")


@dataclass(frozen=True)
class Parameter:
    """`label` is a few plain words for a form; `help` a sentence. If `optional`, None means no limit."""

    label: str
    help: str
    domain: Domain
    optional: bool = False
    in_form: bool = False

    def check(self, name: str, value: object) -> None:
        check_value(name, value, self.domain, self.optional)


def parameter(
    default: Any, label: str, help: str, domain: Domain, *, optional: bool = False, in_form: bool = False
) -> Any:
    """Declare a field of a learner. `in_form` offers it to the user as a setting that holds for all trials."""
    declared = Parameter(label, help, domain, optional or default is None, in_form)
    return field(default=default, metadata={"parameter": declared})


Family: TypeAlias = Literal[
    "Ensemble approximators", "Network approximators", "Trees", "Rule lists", "Characteristic rules", "Scorecards"
]


@dataclass(frozen=True)
class Method:
    """`space` spreads trials along the front; `paper_space` is that of Onishi et al., where they had one.

    `base` names the model that is tuned before the method's own parameters. The ensemble is shared by
    all methods; a network's parameters are the learner's own, searched over `base_space`.
    """

    name: str
    title: str
    description: str
    family: Family
    space: Space
    paper_space: Space | None = None
    base: Literal["ensemble", "network"] | None = None
    base_space: Space = field(default_factory=dict)
