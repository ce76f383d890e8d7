"""What a rule set states, as its text and its JSON do, before anything is checked or decided."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from rulefront.data.labels import Label
from rulefront.rules.amount_text import Span
from rulefront.rules.coding import codes_in
from rulefront.rules.readings import LeadOdds, Nearest, Sums
from rulefront.rules.rule import Rule

_LEAVES_OF_A_LARGE_TREE = 500


@dataclass(frozen=True)
class Statement:
    """`kind` names the way to decide. `fallback`, `sums`, `nearest` and `odds` are settings that some ways need.

    `fallback_probabilities` follow `classes`, as a rule's do, and `fallback_span` is as a rule's `span`.
    A sum of amounts gives none below `least`.
    """

    kind: str
    rules: tuple[Rule, ...]
    fallback: Label | None = None
    classes: tuple[Label, ...] = field(default=(), compare=False)
    sums: Sums | None = None
    nearest: Nearest | None = None
    odds: tuple[LeadOdds, ...] = ()
    fallback_probabilities: tuple[float, ...] | None = field(default=None, compare=False)
    fallback_span: Span | None = None
    least: float | None = None

    def __len__(self) -> int:
        return len(self.rules)

    @property
    def is_large_tree(self) -> bool:
        """Whether deciding is cheaper than working out the outcomes, which grow with rules times rows."""
        return self.kind == "tree" and len(self) > _LEAVES_OF_A_LARGE_TREE

    @cached_property
    def length(self) -> int:
        """The number of conditions, where a linear term counts as one."""
        return sum(rule.length for rule in self.rules)

    @cached_property
    def codes(self) -> dict[str, frozenset[float]]:
        """The special codes of the columns that the rules test."""
        return codes_in(self.rules)

    @cached_property
    def class_table(self) -> np.ndarray:
        """Position in `classes` of each rule's own class, by its number. Number 0 is the fallback."""
        fallback = self.rules[-1].label if self.fallback is None else self.fallback
        return np.array([self.classes.index(label) for label in (fallback, *(r.label for r in self.rules))])
