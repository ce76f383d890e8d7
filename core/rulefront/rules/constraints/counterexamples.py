"""The exact check: branch and bound over all rows that a set can tell apart, for rows that break a constraint."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rulefront.data.features import Features
from rulefront.data.labels import Label
from rulefront.rules.constraints.cells import Box, Grid, Value, values_of
from rulefront.rules.constraints.outlooks import Goal, Verdict, negated, outlook_of
from rulefront.rules.ruleset import Rule, RuleSet

# Boxes times conditions: a few seconds. The question is as hard as satisfiability, so some limit is needed.
MOST_WORK = 1_000_000
# Searches take turns, so that a hard one does not hide a break that another would find at once.
_BOXES_PER_TURN = 200
# Asking the set about a row takes as long as this many boxes.
_BOXES_PER_QUESTION = 10
_NARROWEST = 2.0**-30


class Case(NamedTuple):
    """A row's values, where None is a blank, and its class, where None is undecided."""

    values: dict[str, Value]
    label: Label | None


class TooHardError(Exception):
    """The search reached its limit with neither a break nor a proof."""


class _Hunt(NamedTuple):
    """`boxes` are the pairs still to look into, which differ in the column `along`."""

    goals: Sequence[Goal]
    label: Label
    along: str | None
    boxes: list[tuple[Box, Box]]
    direction: int = 1


class Counterexamples:
    """Each search gives the rows that it found, or nothing if there are none. `features` give the columns' kinds."""

    def __init__(self, ruleset: RuleSet, features: Features, first: Sequence[Rule] = ()) -> None:
        self._ruleset, self._first = ruleset, first
        self._grid = Grid(ruleset, features, first)
        self._outlook = outlook_of(ruleset.way, self._grid)
        self._boxes_left = MOST_WORK // (ruleset.length + 20)

    def against_direction(self, name: str, direction: int, label: Label) -> tuple[Case, ...]:
        """Two rows that differ only in this column: the first has the class, and the second should have it too."""

        def keeps(flagged: Box, _cleared: Box) -> Verdict:
            return self._outlook.gives(flagged, label, True)

        def loses(_flagged: Box, cleared: Box) -> Verdict:
            return self._outlook.gives(cleared, label, False)

        return self._run(
            _Hunt([*goals, keeps, loses], label, name, [step], direction)
            for ends, step in (self._steps(name, direction) if name in self._ruleset.columns else ())
            for goals in self._outlook.suspects(name, *ends, label)
        )

    def against_first(self, index: int) -> tuple[Case, ...]:
        """A row that this is the earliest of the first rules to meet, and that gets another class."""
        grid, rule = self._grid, self._first[index]

        def unmet(earlier: Rule) -> Goal:
            return lambda box, _: negated(grid.status(earlier.premises, box))

        goals: list[Goal] = [lambda box, _: grid.status(rule.premises, box), *map(unmet, self._first[:index])]
        goals.append(lambda box, _: self._outlook.gives(box, rule.label, False))
        return self._run([_Hunt(goals, rule.label, None, [(grid.everything, grid.everything)])])

    def row_of(self, case: Case) -> Features:
        columns = [axis.column for axis in self._grid.axes.values()]
        cells = [
            column.code(value) if isinstance(value := case.values[column.name], str) else value for column in columns
        ]
        return Features(tuple(columns), np.array(cells, dtype=float)[:, None])

    def _steps(self, name: str, direction: int) -> Iterator[tuple[tuple[Box, Box], tuple[Box, Box]]]:
        """Any break shows between neighbouring cells, or inside a wide one. Each step's ends, and its boxes."""
        axis = self._grid.axes[name]
        boxes = [self._grid.everything.within(name, 1 << cell) for cell in range(axis.ordered)]
        for cell, box in enumerate(boxes):
            bottom, top = box.narrowed(name, (0, 0)), box.narrowed(name, (1, 1))
            if axis.is_wide(cell):
                yield (bottom, top) if direction > 0 else (top, bottom), (box, box)
            if cell + 1 < len(boxes):
                above = boxes[cell + 1].narrowed(name, (0, 0))
                step = (top, above) if direction > 0 else (above, top)
                yield step, step

    def _run(self, hunts: Iterable[_Hunt]) -> tuple[Case, ...]:
        waiting, unfinished = iter(hunts), deque[_Hunt]()
        while hunt := next(waiting, None) or (unfinished and unfinished.popleft()):
            for _ in range(_BOXES_PER_TURN):
                if not hunt.boxes:
                    break
                if found := self._look(hunt, *hunt.boxes.pop()):
                    return found
            else:
                unfinished.append(hunt)
        return ()

    def _look(self, hunt: _Hunt, flagged: Box, cleared: Box) -> tuple[Case, ...]:
        """Rule the boxes out, find a break in them, or leave their halves to look into."""
        self._boxes_left -= 1
        if self._boxes_left < 0:
            raise TooHardError
        parting = None
        for goal in hunt.goals:
            verdict = goal(flagged, cleared)
            if verdict is False:
                return ()
            parting = parting or (None if verdict is True else verdict)
        if parting is not None:
            cells = self._grid.meeting[parting]
            hunt.boxes.extend(
                (flagged.within(parting.column, side), cleared.within(parting.column, side)) for side in (~cells, cells)
            )
            return ()
        found = self._tried(hunt, flagged, cleared)
        if not found:
            hunt.boxes.extend(self._halves(hunt.along, flagged, cleared))
        return found

    def _tried(self, hunt: _Hunt, flagged: Box, cleared: Box) -> tuple[Case, ...]:
        """The set's own decisions for rows from these boxes, if they break the constraint."""
        name = hunt.along
        if name is None:
            (case,) = self._cases([flagged])
            return (case,) if case.label != hunt.label else ()
        boxes = [flagged, cleared]
        if flagged.cells[name] == cleared.cells[name]:
            boxes = [flagged.narrowed(name, (end, end)) for end in flagged.span(name)[:: hunt.direction]]
        else:
            # The cells' middles read better than two numbers that differ in the last digit.
            boxes = [box.narrowed(name, (0, 1)) for box in boxes] + boxes
        cases = self._cases(boxes)
        pairs = zip(cases[::2], cases[1::2], strict=True)
        return next((pair for pair in pairs if pair[0].label == hunt.label != pair[1].label), ())

    def _cases(self, boxes: Sequence[Box]) -> list[Case]:
        self._boxes_left -= _BOXES_PER_QUESTION
        rows = self._grid.rows(boxes)
        return [Case(values_of(rows, at), label) for at, label in enumerate(self._ruleset.predict(rows).tolist())]

    def _halves(self, along: str | None, flagged: Box, cleared: Box) -> list[tuple[Box, Box]]:
        """Where a decision can change between thresholds: part a column's cells, or halve the widest span."""
        widths = {}
        for name in self._grid.continuous:
            cell, (start, end) = flagged.first_cell(name), flagged.span(name)
            if flagged.cells[name] != 1 << cell:
                return [(flagged.within(name, side), cleared.within(name, side)) for side in (~(1 << cell), 1 << cell)]
            if self._grid.axes[name].is_wide(cell) and end - start > _NARROWEST:
                # The two rows must stay far apart, compared with what is left open in the other columns.
                widths[name] = (end - start) ** 3 / 16 if name == along else end - start
        if not widths:
            return []
        name = max(widths, key=widths.__getitem__)
        start, end = flagged.span(name)
        halves = ((start / 2 + end / 2, end), (start, start / 2 + end / 2))
        return [(flagged.narrowed(name, half), cleared.narrowed(name, half)) for half in halves]
