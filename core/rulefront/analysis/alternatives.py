"""What some equally good sets have in common: the columns that they need, and the rows that they agree on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from rulefront.data.labels import Label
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
    classes: tuple[Label, ...] = ()

    # What a set does on such a row.
    otherwise: ClassVar[str] = "decides otherwise"

    @property
    def own_answers(self) -> np.ndarray:
        """What the chosen set says on each contested row."""
        return np.array(self.classes, dtype=object)[self.given[0]]

    @property
    def other_answers(self) -> np.ndarray:
        """What most of the dissenting sets say."""
        votes = np.array([(self.given[1:] == position).sum(axis=0) for position in range(len(self.classes))])
        votes[self.given[0], np.arange(len(self.contested))] = -1
        return np.array(self.classes, dtype=object)[votes.argmax(axis=0)]


@dataclass(frozen=True)
class AmountDisagreement(Disagreement):
    """Two sets hardly ever give the very same amount, so a set dissents only if it leaves the chosen set's range.

    `given` has amounts, and NaN for a set that does not dissent.
    """

    otherwise = "gives an amount outside this set's range"

    @property
    def own_answers(self) -> np.ndarray:
        return self.given[0]

    @property
    def other_answers(self) -> np.ndarray:
        """The middle one of the dissenting amounts."""
        return np.sort(self.given[1:], axis=0)[(self.dissent - 1) // 2, np.arange(len(self.contested))]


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
    rows, sets = [problem.parts[part] for part in parts], (chosen, *others)
    if problem.dataset.amounts is None:
        given = np.array([np.concatenate([each.decide(ruleset)[1] for each in rows]) for ruleset in sets])
        differs, record = given[1:] != given[0], Disagreement
    else:
        given = np.array([np.concatenate([ruleset.predict(each.rows) for each in rows]) for ruleset in sets])
        low, high = np.concatenate([chosen.predict_range(each.rows) for each in rows]).T
        # A long tail can put a rule's own amount outside its range.
        differs = (given[1:] < np.minimum(low, given[0])) | (given[1:] > np.maximum(high, given[0]))
        given[1:][~differs], record = np.nan, AmountDisagreement
    dissent, shares = differs.sum(axis=0), differs.mean(axis=1).tolist()
    order = np.lexsort((numbers, -dissent))[: np.count_nonzero(dissent)]
    return record(len(numbers), shares, numbers[order], dissent[order], given[:, order], problem.dataset.classes)
