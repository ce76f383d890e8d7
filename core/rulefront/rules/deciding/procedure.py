"""Any rule set as named quantities followed by clauses, of which the first that applies decides.

The SQL, the Python and the PMML are three spellings of this one procedure. Its names hold none of the user's text.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from rulefront.data.labels import Label
from rulefront.rules.conditions import Premise
from rulefront.rules.readings import TIE

# SQL has no portable "greatest", and spelling it out grows with the square of the number of operands.
_MOST_OPERANDS = 8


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
    """The operands of "min" and "max" are names."""

    operator: Literal["sum", "product", "min", "max"]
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
    guards: tuple[Guard, ...]
    label: Label
    number: int


@dataclass
class Procedure:
    """The last clause has no guards. A row that fails `answers` gets its clause's number, but no class."""

    clauses: list[Clause] = field(default_factory=list)
    quantities: dict[str, Formula] = field(default_factory=dict)
    answers: AtLeast | None = None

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

    def level_with_best(self, scores: Sequence[str]) -> list[tuple[Guard, ...]]:
        """For each score, the test that it is the greatest, given that no earlier one is."""
        top = self.extreme("max", scores, "top")
        return [*((AtLeast(score, added(top, -TIE)),) for score in scores[:-1]), ()]


def added(*parts: Formula) -> Formula:
    return Operation("sum", parts) if len(parts) > 1 else parts[0] if parts else 0.0


def times(factor: Formula, formula: Formula) -> Formula:
    return formula if factor == 1 else Operation("product", (factor, formula))
