"""Any rule set as named quantities followed by clauses, of which the first that applies decides.

The SQL, the Python and the PMML are three spellings of this one procedure. Its names hold none of the user's text.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from rulefront.data.labels import Label
from rulefront.rules.conditions import Premise
from rulefront.rules.deciding.reasons import Slot
from rulefront.rules.readings import TIE, WIDEST_ODDS

# SQL has no portable "greatest", and spelling it out grows with the square of the number of operands.
_MOST_OPERANDS = 8
# Keeps a share's divisor above zero.
_NUDGE = 1e-12


@dataclass(frozen=True)
class CellNumber:
    """A column's number. It is read only where it is not missing."""

    column: str


@dataclass(frozen=True)
class IfElse:
    premise: Premise
    met: "Formula"
    unmet: "Formula"


@dataclass(frozen=True)
class Operation:
    """The operands of "min" and "max" are names. Only an explained procedure has "exp", which takes one."""

    operator: Literal["sum", "product", "min", "max", "exp", "quotient"]
    operands: tuple["Formula", ...]


# A text is the name of an earlier quantity.
Formula: TypeAlias = float | str | CellNumber | IfElse | Operation


@dataclass(frozen=True)
class AtLeast:
    left: Formula
    right: Formula


Guard: TypeAlias = Premise | AtLeast


@dataclass(frozen=True)
class Clause:
    """In an explained procedure, `probability` is that of `label`, and `reasons` is a position in its `reasons`.

    If there are `amounts`, the answer is those three, in place of `label` and `probability`: an amount and the low and
    high end of its range. Either all clauses of a procedure have them, or none.
    """

    guards: tuple[Guard, ...]
    label: Label
    number: int
    probability: float | str = 1.0
    reasons: int = 0
    amounts: tuple[float | str, ...] = ()


@dataclass
class Procedure:
    """The last clause has no guards. A row that fails `answers` gets its clause's number, but no class.

    Each entry of `reasons` is a list of slots. A row's reasons are the texts of the first `MOST_REASONS` slots that
    have one for it, joined by `JOINT`, or else `NO_REASON`. Without a class, it has `UNDECIDED` and no probability.
    """

    clauses: list[Clause] = field(default_factory=list)
    quantities: dict[str, Formula] = field(default_factory=dict)
    answers: AtLeast | None = None
    reasons: list[list[Slot]] = field(default_factory=list)

    @property
    def gives_amounts(self) -> bool:
        return bool(self.clauses[0].amounts)

    def named(self, formula: Formula, name: str = "") -> str:
        if isinstance(formula, str):
            return formula
        name = name or f"part_{len(self.quantities) + 1}"
        self.quantities[name] = formula
        return name

    def extreme(self, operator: Literal["min", "max"], formulas: Iterable[Formula], name: str = "") -> str:
        names = [self.named(formula) for formula in formulas]
        while len(names) > _MOST_OPERANDS:
            groups = range(0, len(names), _MOST_OPERANDS)
            names = [self.extreme(operator, names[at : at + _MOST_OPERANDS]) for at in groups]
        return names[0] if len(names) == 1 else self.named(Operation(operator, tuple(names)), name)

    def chance(self, odds: Formula) -> str:
        """The probability that has these log odds."""
        held = self.extreme("min", (self.extreme("max", (odds, -WIDEST_ODDS)), WIDEST_ODDS))
        return self.named(Operation("quotient", (1.0, added(1.0, Operation("exp", (times(-1.0, held),))))))

    def shares(self, parts: Mapping[Label, Formula]) -> dict[Label, str]:
        """Each class's part of the whole. If all are zero, the class that is decided has it all."""
        whole = self.named(added(*parts.values(), _NUDGE))
        return {
            label: self.named(Operation("quotient", (added(part, _NUDGE), whole)), f"probability_{number}")
            for number, (label, part) in enumerate(parts.items(), start=1)
        }

    def level_with_best(self, scores: Sequence[str]) -> list[tuple[Guard, ...]]:
        """For each score, the test that it is the greatest, given that no earlier one is."""
        top = self.extreme("max", scores, "top")
        return [*((AtLeast(score, added(top, -TIE)),) for score in scores[:-1]), ()]


def added(*parts: Formula) -> Formula:
    return Operation("sum", parts) if len(parts) > 1 else parts[0] if parts else 0.0


def times(factor: Formula, formula: Formula) -> Formula:
    return formula if factor == 1 else Operation("product", (factor, formula))
