"""One rule of a set."""

from dataclasses import dataclass, field
from functools import cached_property

from rulefront.data.labels import Label
from rulefront.rules.amount_text import Span
from rulefront.rules.conditions import AllOf, Condition, Premise, conditions_in
from rulefront.rules.readings import Linear


@dataclass(frozen=True)
class Rule:
    """If all the premises hold, the class is `label`. Else is a rule without premises.

    `probabilities` follow the set's `classes`. A rule without them is certain of its class.
    The last `supporting` premises describe the rule's rows without being needed to find them.

    In an additive set, `weights` follow the scored classes and set `label`; Else holds the intercepts, and
    a `linear` term has no premises. In graded pattern trees, `grades` has each condition's worth if met and
    if not. Under nearest-box reading, `gaps` has the distance of a missing value by column (else 1).

    Where rules give amounts, `label` is the number, and `span` the range that most of the rule's rows lie in.
    """

    premises: tuple[Premise, ...]
    label: Label
    probabilities: tuple[float, ...] | None = field(default=None, compare=False)
    supporting: int = 0
    weights: tuple[float, ...] = ()
    linear: Linear | None = None
    grades: tuple[tuple[float, float], ...] = ()
    gaps: tuple[tuple[str, float], ...] = ()
    span: Span | None = None

    @cached_property
    def conditions(self) -> tuple[Condition, ...]:
        return tuple(conditions_in(self.premises))

    @property
    def whole_premise(self) -> Premise:
        """All the premises as one."""
        return self.premises[0] if len(self.premises) == 1 else AllOf(self.premises)

    @property
    def own_premises(self) -> tuple[Premise, ...]:
        return self.premises[: len(self.premises) - self.supporting]

    @property
    def supporting_premises(self) -> tuple[Premise, ...]:
        return self.premises[len(self.premises) - self.supporting :]

    @property
    def length(self) -> int:
        """The conditions, where a linear term counts as one."""
        return len(self.conditions) + (self.linear is not None)

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.linear.column,) if self.linear else tuple(dict.fromkeys(c.column for c in self.conditions))
