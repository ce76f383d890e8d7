"""What some equally good sets have in common: the columns that they need, and the rows that they agree on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rulefront.rules.ruleset import RuleSet
from rulefront.search.alternatives import Alternatives
from rulefront.search.problem import Problem


@dataclass(frozen=True)
class ColumnRoles:
    """Of the chosen set's columns, every set uses those that are `needed`.

    Another set simply leaves out those that are `spare`. `interchangeable` has, for each column, those that take its
    place in a set whose other columns are the same. The rest are `avoidable` only along with other changes.
    """

    needed: list[str]
    spare: list[str]
    interchangeable: dict[str, list[str]]
    avoidable: list[str]


@dataclass(frozen=True)
class Disagreement:
    """On `rows` rows, none of them test rows. `shares` has, by alternative, how many it decides otherwise.

    `contested` are the positions in the table of the rows on which any does, those with the most `dissent` first.
    `given` has the class positions that the chosen set and then each alternative give those rows.
    """

    rows: int
    shares: list[float]
    contested: np.ndarray
    dissent: np.ndarray
    given: np.ndarray


def column_roles(found: Alternatives) -> ColumnRoles:
    columns = found.chosen.ruleset.columns
    own, sets = frozenset(columns), [frozenset(group[0].ruleset.columns) for group in found.groups]
    asked = [name for name in columns if name not in found.without] if sets else []
    needed = [name for name in asked if all(name in used for used in sets)]
    spare = [name for name in asked if own - {name} in sets]
    swaps = {
        name: others
        for name in columns
        if (others := [new for used in sets if own - used == {name} and len(used) == len(own) for new in used - own])
    }
    return ColumnRoles(needed, spare, swaps, [name for name in asked if name not in {*needed, *spare, *swaps}])


def disagreement(chosen: RuleSet, others: Sequence[RuleSet], problem: Problem) -> Disagreement:
    parts = ["train", *(part for part in problem.settings.design.held_out_parts if part != "test")]
    numbers = np.concatenate([problem.row_numbers[part] for part in parts])
    given = np.array([np.concatenate([problem.parts[p].decide(each)[1] for p in parts]) for each in (chosen, *others)])
    differs = given[1:] != given[0]
    dissent = differs.sum(axis=0)
    order = np.lexsort((numbers, -dissent))[: np.count_nonzero(dissent)]
    return Disagreement(len(numbers), differs.mean(axis=1).tolist(), numbers[order], dissent[order], given[:, order])
