"""Constraints read against one table's columns and classes, and what in a rule set breaks them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from rulefront.data.features import Features
from rulefront.data.labels import Label, as_text
from rulefront.data.task import CLASSIFICATION, REGRESSION, Task
from rulefront.errors import InputError, unknown_name
from rulefront.rules.amount_text import amount_text
from rulefront.rules.checking import respelled, unknown_classes
from rulefront.rules.conditions import Condition, Threshold
from rulefront.rules.constraints.amounts import against_direction, term_against
from rulefront.rules.constraints.cells import Value
from rulefront.rules.constraints.counterexamples import Case, Counterexamples, TooHardError
from rulefront.rules.constraints.first_rules import NO_FIRST_FOR_AMOUNTS, in_front, parse_first
from rulefront.rules.constraints.forbidding import Ban, parse_ban
from rulefront.rules.constraints.record import DIRECTIONS, Constraints
from rulefront.rules.deciding.amounts import amount_of
from rulefront.rules.ruleset import Rule, RuleSet
from rulefront.rules.text_writer import label_text, rule_premises_text


@dataclass(frozen=True)
class Breach:
    """A plain sentence, and the rows that show it: two for a monotone `column`, one for a rule that comes first."""

    sentence: str
    cases: tuple[Case, ...] = ()
    column: str | None = None


@dataclass(frozen=True, eq=False)
class BoundConstraints:
    """`directions` are 1 where the class `positive` may only come as a column rises, and -1 where it may only go.

    For amounts there is no such class, and they are 1 where the amount may only rise, and -1 where it may only fall.
    """

    features: Features = field(default_factory=lambda: Features((), np.empty((0, 0))))
    positive: Label | None = None
    directions: Mapping[str, int] = field(default_factory=dict)
    first: tuple[Rule, ...] = ()
    bans: tuple[Ban, ...] = ()

    @staticmethod
    def of(
        stated: Constraints,
        features: Features,
        classes: Sequence[Label],
        positive: Label | None,
        task: Task = CLASSIFICATION,
    ) -> "BoundConstraints":
        """`positive` is one of `classes`, or None. What the table does not have is refused."""
        if stated.first and task == REGRESSION:
            raise InputError(NO_FIRST_FOR_AMOUNTS)
        if stated.monotone and positive is None and task == CLASSIFICATION:
            raise InputError("A monotone column needs a class of interest: name the class that may only come or go.")
        directions = {_numeric(name, features): DIRECTIONS[way] for name, way in stated.monotone.items()}
        first = parse_first(stated.first, features.positions)
        if first:
            listed = respelled(RuleSet("list", (*first, Rule((), classes[0]))), features, classes)
            for unknown in unknown_classes(listed, classes):
                raise InputError(f"In the rules that come first: {unknown}")
            first = listed.rules[:-1]
        bans = tuple(parse_ban(text, features) for text in stated.forbid)
        return BoundConstraints(
            Features(features.columns, features.matrix[:, :0].copy()), positive, directions, first, bans
        )

    def __bool__(self) -> bool:
        return bool(self.directions or self.first or self.bans)

    def allows(self, condition: Condition) -> bool:
        return not any(ban.covers(condition) for ban in self.bans)

    def lean(self, condition: Condition) -> int:
        """1 if meeting the condition may only speak for the class of interest, -1 if only against it, else 0."""
        if not isinstance(condition, Threshold):
            return 0
        return self.directions.get(condition.column, 0) * (1 if condition.op[0] == ">" else -1)

    def breaches(self, ruleset: RuleSet) -> Iterator[Breach]:
        """One for each constraint that some row could break, or that could not be proved."""
        given = {rule.premises for rule in self.first}
        for ban in self.bans:
            numbered = enumerate(ruleset.rules, start=1)
            if number := next((n for n, rule in numbered if rule.premises not in given and ban.used_by(rule)), 0):
                yield Breach(f"Rule {number} uses what is forbidden: {ban.text}.")
        columns = [name for name in self.directions if name in ruleset.columns]
        if not columns and not self.first:
            return
        checks: list[Callable[[], Breach | None]]
        if ruleset.task == REGRESSION:
            checks = [partial(self._of_amounts, ruleset, name) for name in columns]
        else:
            search = Counterexamples(ruleset, self.features, self.first)
            checks = [partial(self._of_direction, search, name) for name in columns]
            checks += [partial(self._of_first, search, index) for index in range(len(self.first))]
        try:
            yield from filter(None, (check() for check in checks))
        except TooHardError:
            yield Breach("These rules are too tangled to prove that they keep the constraints.")

    def refuse_clash(self, classes: Sequence[Label]) -> None:
        """The first rules must keep the monotone columns whatever class the other rows get."""
        for label in classes if self.first and self.directions else ():
            alone = in_front(self.first, RuleSet("list", (Rule((), label),), classes=tuple(classes)))
            assert alone is not None
            if breach := next((each for each in self.breaches(alone) if each.column), None):
                raise InputError(f"The rules that come first go against a monotone column. {breach.sentence}")

    def _of_direction(self, search: Counterexamples, name: str) -> Breach | None:
        assert self.positive is not None
        cases = search.against_direction(name, self.directions[name], self.positive)
        if not cases:
            return None
        flagged, cleared = cases
        moved = "lower" if self.directions[name] > 0 else "higher"
        sentence = (
            f'A {moved} "{name}" turns a decision into {label_text(self.positive)}: with all else equal, '
            f"{value_text(cleared.values[name])} gets {class_text(cleared.label)} and "
            f"{value_text(flagged.values[name])} gets {class_text(flagged.label)}."
        )
        return Breach(sentence, (cleared, flagged), name)

    def _of_amounts(self, ruleset: RuleSet, name: str) -> Breach | None:
        direction = self.directions[name]
        moved = f'A higher "{name}" {"lowers" if direction > 0 else "raises"}'
        if not ruleset.way.rules_compete:
            number = term_against(ruleset, name, direction)
            return Breach(f"{moved} what rule {number} adds.", column=name) if number else None
        if not (cases := against_direction(ruleset, self.features, name, direction)[::direction]):
            return None
        first, then = (
            f"{value_text(case.values[name])} gets {amount_text(amount_of(case.label or 0))}" for case in cases
        )
        return Breach(f"{moved} the amount: with all else equal, {first} and {then}.", cases, name)

    def _of_first(self, search: Counterexamples, index: int) -> Breach | None:
        rule, cases = self.first[index], search.against_first(index)
        if not cases:
            return None
        sentence = (
            f"The rule IF {rule_premises_text(rule)} THEN {label_text(rule.label)} must come first, "
            f"but a row that meets it gets {class_text(cases[0].label)}."
        )
        return Breach(sentence, cases)


def value_text(value: Value) -> str:
    return "(blank)" if value is None else as_text(value)


def class_text(label: Label | None) -> str:
    return "no decision" if label is None else label_text(label)


def _numeric(name: str, features: Features) -> str:
    alike = [known for known in features.positions if known.casefold() == name.casefold()]
    name = alike[0] if len(alike) == 1 else name
    if name not in features.positions:
        raise InputError(f"In the monotone columns: {unknown_name('column', name, features.positions)}")
    if features.column(name)[0].categorical:
        raise InputError(f'"{name}" holds categories, which have no order. Only a numeric column can be monotone.')
    return name
