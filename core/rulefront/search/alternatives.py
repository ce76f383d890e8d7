"""The sets that are just as good as a chosen one. `benchmarks/alternatives.py` measures how true that is."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rulefront.search.recommending import contenders, handicaps
from rulefront.search.records import Solution
from rulefront.search.settings import Settings

_MOST_GROUPS = 10


@dataclass(frozen=True)
class Alternatives:
    """`groups` has the sets that are no further behind the chosen one than the `margin` of chance, by their columns.

    The best come first, among groups and within each. None uses a column that is to be done `without`. If the chosen
    set uses one, `substitute` is the best set that does not, however far behind. Sets that are ahead by more
    than the margin are listed only where there is room.
    """

    chosen: Solution
    without: tuple[str, ...]
    margin: float
    groups: list[list[Solution]]
    substitute: Solution | None

    @staticmethod
    def among(
        candidates: Sequence[Solution], chosen: Solution, without: Sequence[str], margin: float, settings: Settings
    ) -> "Alternatives":
        """Of several `candidates` with the same rules, the first stands for all."""
        distinct = {_rules_of(chosen): chosen}
        for candidate in candidates:
            distinct.setdefault(_rules_of(candidate), candidate)
        allowed = [s for s in distinct.values() if s is not chosen and set(without).isdisjoint(s.ruleset.columns)]
        ranked = _best_first([s for s in contenders(allowed, settings) if s.ruleset.columns], chosen, settings)
        lead = {s.id: settings.axes.score_of(s) - settings.axes.score_of(chosen) for s in ranked}
        as_good = [s for s in ranked if lead[s.id] >= -margin]
        by_columns: dict[frozenset[str], list[Solution]] = {}
        for solution in sorted(as_good, key=lambda s: lead[s.id] > margin):
            by_columns.setdefault(frozenset(solution.ruleset.columns), []).append(solution)
        # A column is called needed if every set uses it, so one that does not must make the cut.
        avoiding = [next((used for used in by_columns if name not in used), None) for name in chosen.ruleset.columns]
        kept = dict.fromkeys(filter(None, avoiding))
        for used in by_columns:
            if len(kept) < _MOST_GROUPS:
                kept[used] = None
        groups = [group for used, group in by_columns.items() if used in kept]
        # A set that is as good as the chosen one answers before a simpler one that is not.
        answers = as_good or ranked
        substitute = None if set(without).isdisjoint(chosen.ruleset.columns) else next(iter(answers), None)
        return Alternatives(chosen, tuple(without), margin, groups, substitute)

    @property
    def solutions(self) -> list[Solution]:
        """The substitute, if there is one, and then the best set of each group."""
        best = [*filter(None, [self.substitute]), *(group[0] for group in self.groups)]
        return list({solution.id: solution for solution in best}.values())


def _best_first(solutions: Sequence[Solution], chosen: Solution, settings: Settings) -> list[Solution]:
    """A set pays for being harder to read than the chosen one, but being simpler makes up for no score."""
    prices = handicaps([chosen, *solutions], settings.axes)
    merits = np.array([settings.axes.score_of(s) for s in solutions]) - (prices[1:] - prices[0]).clip(min=0)
    return [solutions[place] for place in np.lexsort((prices[1:], -merits.round(9)))]


def _rules_of(solution: Solution) -> object:
    """The order of a tree's rules and of their conditions says nothing."""
    ruleset = solution.ruleset
    if ruleset.kind != "tree":
        return solution.text
    return frozenset((frozenset(rule.premises), rule.label) for rule in ruleset.rules)
