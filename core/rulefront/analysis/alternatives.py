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
    own = [name for name in found.chosen.ruleset.columns if name not in found.without]
    sets = [frozenset(solution.ruleset.columns) for solution in (found.chosen, *(group[0] for group in found.groups))]
    swaps: dict[str, list[str]] = {}
    for first in sets:
        for second in sets:
            if len(first - second) == len(second - first) == 1:
                (gone,), (come,) = first - second, second - first
                if gone in sets[0] and come not in sets[0] and come not in swaps.setdefault(gone, []):
                    swaps[gone].append(come)
    needed = [name for name in own if all(name in used for used in sets)] if found.groups else []
    spare = [name for name in own if any(used == sets[0] - {name} for used in sets)]
    swaps = {name: swaps[name] for name in found.chosen.ruleset.columns if name in swaps}
    told = {*needed, *spare, *swaps}
    return ColumnRoles(needed, spare, swaps, [name for name in own if name not in told and found.groups])


def disagreement(chosen: RuleSet, others: Sequence[RuleSet], problem: Problem) -> Disagreement:
    parts = ["train", *(part for part in problem.settings.design.held_out_parts if part != "test")]
    numbers = np.concatenate([problem.row_numbers[part] for part in parts])
    given = np.array([np.concatenate([problem.parts[p].decide(each)[1] for p in parts]) for each in (chosen, *others)])
    differs = given[1:] != given[0]
    dissent = differs.sum(axis=0)
    order = np.lexsort((numbers, -dissent))[: np.count_nonzero(dissent)]
    return Disagreement(len(numbers), differs.mean(axis=1).tolist(), numbers[order], dissent[order], given[:, order])
