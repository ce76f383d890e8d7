"""Pattern trees as named sub-concepts: c1, c2 and so on, children before parents."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, repeat
from typing import TypeAlias

from rulefront.rules.conditions import AllOf, AnyOf, Condition, Premise
from rulefront.rules.rule import Rule


@dataclass(frozen=True)
class ConceptLeaf:
    condition: Condition
    grade: tuple[float, float] | None


# Conditions and the names of sub-concepts, all of which must hold.
ConceptBody: TypeAlias = tuple[ConceptLeaf | str, ...]


@dataclass(frozen=True)
class Concept:
    """Holds if any of its bodies does; each body counts as a rule. The class's own concept has no name."""

    name: str | None
    bodies: tuple[ConceptBody, ...]


def concepts_of(rules: Sequence[Rule]) -> list[list[Concept]]:
    """For each rule, its sub-concepts and then its own. Else has one empty body."""
    numbers = count(1)
    return [_named(rule, numbers) for rule in rules]


def _named(rule: Rule, numbers: Iterator[int]) -> list[Concept]:
    found: list[Concept] = []
    grades = iter(rule.grades) if rule.grades else repeat(None)

    def mention(premise: Premise) -> ConceptLeaf | str:
        if not isinstance(premise, AllOf | AnyOf):
            return ConceptLeaf(premise, next(grades))
        defined, name = bodies(premise), f"c{next(numbers)}"
        found.append(Concept(name, defined))
        return name

    def bodies(premise: Premise) -> tuple[ConceptBody, ...]:
        options = premise.parts if isinstance(premise, AnyOf) else (premise,)
        return tuple(tuple(map(mention, part.parts if isinstance(part, AllOf) else (part,))) for part in options)

    own = bodies(rule.whole_premise)
    return [*found, Concept(None, own)]
