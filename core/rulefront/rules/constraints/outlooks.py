"""For each way to decide: which classes a box of rows can get, and which rules can push a row the wrong way.

Both may say too much, never too little. The search settles the rest by parting boxes, and asks the set itself last.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import permutations
from typing import TypeAlias

import numpy as np

from rulefront.data.features import Features
from rulefront.data.labels import Label
from rulefront.rules.conditions import AllOf, AnyOf, Condition, Premise
from rulefront.rules.constraints.cells import Box, Grid, Span, Status
from rulefront.rules.deciding.grades import ByGrades
from rulefront.rules.deciding.nearest import ByNearest, column_gap
from rulefront.rules.deciding.sums import BySums
from rulefront.rules.deciding.way import Way
from rulefront.rules.readings import TIE
from rulefront.rules.rule import Rule

# What a box says of a demand: as a `Status`, or None if only narrower spans or the set itself can tell.
Verdict: TypeAlias = Status | None
# A demand on two boxes that differ in one column: that of the flagged row, and that of the cleared one.
Goal: TypeAlias = Callable[[Box, Box], Verdict]
_ROUNDING = 1e-12
# Above the score of any distance.
_MATCHED = 1e4


class Outlook(ABC):
    def __init__(self, way: Way, grid: Grid) -> None:
        self.way, self.grid = way, grid

    @abstractmethod
    def gives(self, box: Box, label: Label, wanted: bool) -> Verdict:
        """Whether the rows of a box get the class or, if not `wanted`, do not."""

    @abstractmethod
    def suspects(self, name: str, flagged: Box, cleared: Box, label: Label) -> Iterator[list[Goal]]:
        """If a row loses the class in going from one box to the other, the two meet one of these lists of goals."""

    def changes(self, rule: Rule, name: str, flagged: Box, cleared: Box) -> Iterator[tuple[int, bool]]:
        """The places of a rule's conditions that differ between the boxes, and whether each comes true."""
        for place, condition in enumerate(rule.conditions):
            if condition.column == name:
                before, after = (bool(self.grid.meeting[condition] & box.cells[name]) for box in (flagged, cleared))
                if before != after:
                    yield place, after

    def switching(self, rule: Rule, comes: bool) -> list[Goal]:
        """That the rule is met by the cleared row alone if it `comes`, and otherwise by the flagged one alone."""

        def met(flagged: Box, cleared: Box) -> Verdict:
            return self.grid.status(rule.premises, cleared if comes else flagged)

        def unmet(flagged: Box, cleared: Box) -> Verdict:
            return negated(self.grid.status(rule.premises, flagged if comes else cleared))

        return [met, unmet]


class _FirstMatch(Outlook):
    def gives(self, box: Box, label: Label, wanted: bool) -> Verdict:
        answers, parting = set(), None
        for rule in self.way.rules:
            status = self.grid.status(rule.premises, box)
            if status is not False:
                answers.add((rule.label == label) == wanted)
                if status is True or len(answers) > 1:
                    break
                parting = parting or status
        else:
            answers.add((self.way.fallback == label) == wanted)
        return answers.pop() if len(answers) == 1 else parting

    def suspects(self, name: str, flagged: Box, cleared: Box, label: Label) -> Iterator[list[Goal]]:
        # The earlier of the two deciding rules is met by one row only: a rule for the class goes, or another comes.
        for rule in self.way.rules:
            harmful = rule.label != label
            if any(comes == harmful for _, comes in self.changes(rule, name, flagged, cleared)):
                yield self.switching(rule, harmful)


class _Contest(Outlook):
    """The first of the highest scores wins."""

    @abstractmethod
    def scores(self, box: Box, label: Label, parting: list[Condition]) -> list[tuple[Label, float, float]]:
        """Each contender's class, and its least and greatest score. Unsettled conditions go to `parting`."""

    def gives(self, box: Box, label: Label, wanted: bool) -> Verdict:
        parting: list[Condition] = []
        scores = self.scores(box, label, parting)
        answers, earlier, best = set(), -math.inf, max(low for _, low, _ in scores)
        for own, low, high in scores:
            if high > earlier + _ROUNDING and high >= best - 2 * TIE:
                answers.add((own == label) == wanted)
            earlier = max(earlier, low)
        decided = self.decided(box)
        answers = (answers if True in decided else set()) | ({not wanted} if False in decided else set())
        return answers.pop() if len(answers) == 1 else next(iter(parting), None)

    def decided(self, box: Box) -> set[bool]:
        """Whether the rows of a box get a class at all: one answer, or both."""
        return {True}

    def met(self, premises: Sequence[Premise], box: Box, parting: list[Condition]) -> Span:
        status = self.grid.status(premises, box)
        if isinstance(status, bool):
            return status, status
        parting.append(status)
        return 0.0, 1.0


class _Sums(_Contest):
    way: BySums

    def __init__(self, way: BySums, grid: Grid) -> None:
        super().__init__(way, grid)
        sums, per_point = way.sums, np.array(way.sums.per_point or 1.0)
        starts = np.subtract(way.rules[-1].weights, way.cutoffs).tolist()
        if way.points_needed is not None:
            starts, per_point = [0.5 - way.points_needed], np.array(1.0)
        # The class that is scored against has a total of zero, and wins a tie.
        zero = [0.0] * (sums.against is not None)
        self._labels, self._starts = (*(sums.classes[1:] if zero else ()), *sums.scored), zero + starts
        heaviest_first = sorted(way.rules[:-1], key=lambda rule: -max(map(abs, rule.weights)))
        self._terms = [(rule, zero + (per_point * rule.weights).tolist()) for rule in heaviest_first]
        self._ramps = {term: grid.ramp(term.column, term.values) for rule in way.rules if (term := rule.linear)}

    def scores(self, box: Box, label: Label, parting: list[Condition]) -> list[tuple[Label, float, float]]:
        # As leads over the class, so that what moves two totals alike widens no bound.
        own = self._labels.index(label) if label in self._labels else 0
        low = [start - self._starts[own] for start in self._starts]
        high = low.copy()
        for rule, weights in self._terms:
            least, most = self._ramps[rule.linear](box) if rule.linear else self.met(rule.premises, box, parting)
            for index, added in enumerate(weights):
                if weight := added - weights[own]:
                    low[index] += weight * (least if weight > 0 else most)
                    high[index] += weight * (most if weight > 0 else least)
        return list(zip(self._labels, low, high, strict=True))

    def suspects(self, name: str, flagged: Box, cleared: Box, label: Label) -> Iterator[list[Goal]]:
        terms = [(rule, weights) for rule, weights in self._terms if name in rule.columns]
        changed = [(rule, weights) for rule, weights in terms if any(self.changes(rule, name, flagged, cleared))]
        # Some rival takes the row over, so the class's lead over that rival falls.
        for own, rival in permutations(range(len(self._labels)), 2):
            if self._labels[own] != label:
                continue
            overtaken = partial(self._overtaken, own, rival)
            if flagged.cells[name] == cleared.cells[name]:
                ramps = [(self._ramps[r.linear], weights[own] - weights[rival]) for r, weights in terms if r.linear]
                if sum(lead * (ramp(flagged)[0] - ramp(cleared)[0]) for ramp, lead in ramps) > _ROUNDING:
                    yield [overtaken]
            leads = [(rule, weights[own] - weights[rival]) for rule, weights in changed]
            for rule, lead in leads:
                if lead and any(comes == (lead < 0) for _, comes in self.changes(rule, name, flagged, cleared)):
                    yield [*self.switching(rule, lead < 0), partial(self._lead_falls, leads), overtaken]

    def _overtaken(self, own: int, rival: int, _flagged: Box, cleared: Box) -> Verdict:
        scores = self.scores(cleared, self._labels[own], [])
        return None if scores[rival][2] >= scores[own][1] - 2 * TIE else False

    def _lead_falls(self, leads: Sequence[tuple[Rule, float]], flagged: Box, cleared: Box) -> Verdict:
        """Other terms may always make up for a harmful one, and the search need not then try every total."""
        parting: list[Condition] = []
        fall = 0.0
        for rule, lead in leads:
            before, after = (self.met(rule.premises, box, parting) for box in (flagged, cleared))
            fall += max(lead * (before[1] - after[0]), lead * (before[0] - after[1]))
        return next(iter(parting), True) if fall > _ROUNDING else False


class _Grades(_Contest):
    def scores(self, box: Box, label: Label, parting: list[Condition]) -> list[tuple[Label, float, float]]:
        def worth(premise: Premise, grades: Iterator[Span]) -> Span:
            if isinstance(premise, AllOf | AnyOf):
                extreme = min if isinstance(premise, AllOf) else max
                low, high = zip(*[worth(part, grades) for part in premise.parts], strict=True)
                return (sum(low) / len(low) + extreme(low)) / 2, (sum(high) / len(high) + extreme(high)) / 2
            if_met, if_not = next(grades)
            worths = [if_met if met else if_not for met in self.met([premise], box, parting)]
            return min(worths), max(worths)

        return [(rule.label, *worth(AllOf(rule.premises), iter(rule.grades))) for rule in self.way.rules]

    def suspects(self, name: str, flagged: Box, cleared: Box, label: Label) -> Iterator[list[Goal]]:
        for rule in self.way.rules:
            for place, comes in self.changes(rule, name, flagged, cleared):
                if_met, if_not = rule.grades[place]
                if if_met != if_not and ((if_met > if_not) == comes) != (rule.label == label):
                    yield []
                    return


class _Nearest(_Contest):
    way: ByNearest

    def __init__(self, way: ByNearest, grid: Grid) -> None:
        super().__init__(way, grid)
        self._gaps = [
            [
                [grid.ramp(c.column, partial(self._gap, rule, c)) for c in rule.conditions if c.column == name]
                for name in rule.columns
            ]
            for rule in (way.rules[:-1] if way.measures_distance else ())
        ]

    def decided(self, box: Box) -> set[bool]:
        nearest, best = self.way.nearest, dict[Label, list[float]]()
        if not nearest.abstains:
            return {True}
        for rule in self.way.rules[:-1]:
            best[rule.label] = list(map(max, self._shares(rule, box, []), best.get(rule.label, (0.0, 0.0))))

        def clear(end: int) -> bool:
            """With each class in turn at this end of its share, and its rivals at the other."""
            rivals = {own: max((s[1 - end] for c, s in best.items() if c != own), default=0) for own in best}
            return any(s[end] >= max(nearest.floor, rivals[own] + nearest.margin) - TIE for own, s in best.items())

        return {clear(0), clear(1)}

    def _shares(self, rule: Rule, box: Box, parting: list[Condition]) -> Span:
        low, high = zip(*(self.met([condition], box, parting) for condition in rule.conditions), strict=True)
        return sum(low) / rule.length, sum(high) / rule.length

    def _gap(self, rule: Rule, condition: Condition, features: Features) -> np.ndarray:
        gaps = column_gap(Rule((condition,), rule.label), condition.column, self.way.nearest, features)
        return np.nan_to_num(gaps, nan=dict(rule.gaps).get(condition.column, 1))

    def scores(self, box: Box, label: Label, parting: list[Condition]) -> list[tuple[Label, float, float]]:
        *rules, last = self.way.rules
        scores = [] if self._gaps else [(last.label, 0.0, 0.0)]
        for index, rule in enumerate(rules):
            low, high = self._shares(rule, box, parting)
            if self._gaps:
                gaps = np.array([np.max([ramp(box) for ramp in ramps], axis=0) for ramps in self._gaps[index]])
                # Distances are level by their ratio.
                near, far = (-np.log((gaps**2).sum(axis=0) + 1e-300)).tolist()
                low, high = _MATCHED if low == 1 else far, _MATCHED if high == 1 else near
            scores.append((rule.label, low, high))
        return scores

    def suspects(self, name: str, flagged: Box, cleared: Box, label: Label) -> Iterator[list[Goal]]:
        # A change in any rule can leave a row undecided, where distances choose the class and shares the doubt.
        fickle = self.way.measures_distance and self.way.nearest.abstains
        for index, rule in enumerate(self.way.rules[:-1]):
            nearer = [comes for _, comes in self.changes(rule, name, flagged, cleared)]
            if self._gaps and name in rule.columns:
                gaps = [(ramp(flagged)[0], ramp(cleared)[0]) for ramp in self._gaps[index][rule.columns.index(name)]]
                nearer += [after < before for before, after in gaps if after != before]
            if any(fickle or each != (rule.label == label) for each in nearer):
                yield []
                return


def outlook_of(way: Way, grid: Grid) -> Outlook:
    if isinstance(way, BySums):
        return _Sums(way, grid)
    if isinstance(way, ByNearest):
        return _Nearest(way, grid)
    if isinstance(way, ByGrades):
        return _Grades(way, grid)
    if way.alike_by_rule:
        return _FirstMatch(way, grid)
    raise NotImplementedError(f"Constraints cannot be checked for a {way.title}.")


def negated(status: Status) -> Status:
    return not status if isinstance(status, bool) else status
