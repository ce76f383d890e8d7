"""Any rule set as named quantities followed by steps, of which the first that applies decides.

The SQL, the Python and the PMML are three spellings of this one plan. Its names hold none of the user's text.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from rulefront.data.labels import Label
from rulefront.rules.conditions import AllOf, AnyOf, Condition, Missing, Premise, Threshold
from rulefront.rules.deciding import reasons
from rulefront.rules.readings import TIE, Linear, Nearest, Sums
from rulefront.rules.ruleset import Rule, RuleSet

# SQL has no portable "greatest", and spelling it out grows with the square of the number of operands.
_MOST_OPERANDS = 8


@dataclass(frozen=True)
class Cell:
    """A column's number. It is read only where it is not missing."""

    column: str


@dataclass(frozen=True)
class Choice:
    premise: Premise
    met: "Formula"
    unmet: "Formula"


@dataclass(frozen=True)
class Operation:
    """The operands of "min" and "max" are names."""

    operator: Literal["sum", "product", "min", "max"]
    operands: tuple["Formula", ...]


# A text is the name of an earlier quantity.
Formula: TypeAlias = float | str | Cell | Choice | Operation


@dataclass(frozen=True)
class AtLeast:
    left: Formula
    right: Formula


Test: TypeAlias = Premise | AtLeast


@dataclass(frozen=True)
class Step:
    tests: tuple[Test, ...]
    label: Label
    number: int


@dataclass
class Plan:
    """The last step has no tests. A row that fails `answers` gets its step's number, but no class."""

    quantities: dict[str, Formula] = field(default_factory=dict)
    steps: list[Step] = field(default_factory=list)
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

    def level_with_best(self, scores: Sequence[str]) -> list[tuple[Test, ...]]:
        """For each score, the test that it is the greatest, given that no earlier one is."""
        top = self.extreme("max", scores, "top")
        return [*((AtLeast(score, _sum(top, -TIE)),) for score in scores[:-1]), ()]


def plan_of(ruleset: RuleSet) -> Plan:
    plan = Plan()
    numbered = list(enumerate(ruleset.rules, start=1))
    if ruleset.sums:
        _add_sums(plan, ruleset.rules, ruleset.sums)
    elif ruleset.kind == "graded":
        scores = [plan.named(_grade(plan, AllOf(r.premises), iter(r.grades)), f"score_{n}") for n, r in numbered]
        best = plan.level_with_best(scores)
        plan.steps = [Step(tests, rule.label, number) for tests, (number, rule) in zip(best, numbered, strict=True)]
    else:
        plan.steps = [Step(rule.premises, rule.label, number) for number, rule in numbered if rule.premises]
        if ruleset.nearest:
            _add_nearest(plan, ruleset.rules, ruleset.nearest)
        else:
            number = len(ruleset) if ruleset.fallback is None else 0
            plan.steps.append(Step((), ruleset.classes[ruleset.class_table[number]], number))
    return plan


def _sum(*parts: Formula) -> Formula:
    return Operation("sum", parts) if len(parts) > 1 else parts[0] if parts else 0.0


def _times(factor: Formula, formula: Formula) -> Formula:
    return formula if factor == 1 else Operation("product", (factor, formula))


def _add_sums(plan: Plan, rules: Sequence[Rule], sums: Sums) -> None:
    def term(rule: Rule, weight: float) -> Formula:
        if rule.linear:
            return _times(weight, _held(rule.linear))
        return Choice(rule.premises[0] if len(rule.premises) == 1 else AllOf(rule.premises), weight, 0.0)

    totals = []
    for index, intercept in enumerate(rules[-1].weights):
        points = _sum(*(term(rule, rule.weights[index]) for rule in rules[:-1] if rule.weights[index]))
        if sums.per_point:
            points = _times(sums.per_point[index], plan.named(points, f"points_{index + 1}"))
        totals.append(plan.named(_sum(points, intercept), f"total_{index + 1}"))
    outcomes: Iterable[tuple[tuple[Test, ...], Label]]
    if sums.against is None:
        outcomes = zip(plan.level_with_best(totals), sums.scored, strict=True)
    else:
        outcomes = [((AtLeast(TIE, totals[0]),), sums.against), ((), sums.scored[0])]
    for wins, label in outcomes:
        plan.steps += [Step((*wins, *rules[n - 1].premises), label, n) for n in reasons(rules, sums, label)]
        plan.steps.append(Step(wins, label, len(rules)))


def _held(term: Linear) -> Formula:
    within = Choice(Threshold(term.column, ">", term.high), term.high, Cell(term.column))
    return Choice(
        Missing(term.column), term.if_missing, Choice(Threshold(term.column, "<", term.low), term.low, within)
    )


def _grade(plan: Plan, premise: Premise, grades: Iterator[tuple[float, float]]) -> Formula:
    if not isinstance(premise, AllOf | AnyOf):
        return Choice(premise, *next(grades))
    if len(premise.parts) == 1:
        return _grade(plan, premise.parts[0], grades)
    parts = [plan.named(_grade(plan, part, grades)) for part in premise.parts]
    extreme = plan.extreme("min" if isinstance(premise, AllOf) else "max", parts)
    return _sum(_times(0.5 / len(parts), _sum(*parts)), _times(0.5, extreme))


def _add_nearest(plan: Plan, rules: Sequence[Rule], nearest: Nearest) -> None:
    numbered = list(enumerate(rules[:-1], start=1))
    shares = []
    if nearest.by == "rule" or nearest.abstains:
        shares = [
            plan.named(_sum(*(Choice(c, 1 / rule.length, 0.0) for c in rule.conditions)), f"share_{number}")
            for number, rule in numbered
        ]
    if nearest.by == "rule":
        nearer = plan.level_with_best(shares)
        plan.steps.append(Step((AtLeast(TIE, _sum(*shares)),), rules[-1].label, len(rules)))
    else:
        squares = [plan.named(_squared_distance(plan, rule, nearest), f"squared_distance_{n}") for n, rule in numbered]
        least = _times(1 + TIE, plan.extreme("min", squares, "least"))
        nearer = [*((AtLeast(least, square),) for square in squares[:-1]), ()]
    plan.steps += [Step(tests, rule.label, number) for tests, (number, rule) in zip(nearer, numbered, strict=True)]
    if nearest.abstains:
        labels = dict.fromkeys(rule.label for rule in rules[:-1])
        best = [plan.extreme("max", (shares[n - 1] for n, r in numbered if r.label == label)) for label in labels]
        first = plan.extreme("max", best, "first")
        # The second best is the least that is left on top when any one class is taken out.
        without_one = (plan.extreme("max", best[:at] + best[at + 1 :] or [0.0]) for at in range(len(best)))
        second = plan.extreme("min", without_one, "second")
        room = (_sum(first, -nearest.floor), _sum(first, _times(-1.0, second), -nearest.margin))
        plan.answers = AtLeast(plan.extreme("min", room, "room"), -TIE)


def _squared_distance(plan: Plan, rule: Rule, nearest: Nearest) -> Formula:
    def gap(condition: Condition) -> Formula:
        column = condition.column
        outside: Formula = 1.0
        if isinstance(condition, Threshold):
            scale = (1 if condition.op[0] == "<" else -1) / dict(nearest.ranges).get(column, 1)
            outside = _times(scale, _sum(Cell(column), -condition.value))
        return Choice(condition, 0.0, Choice(Missing(column), dict(rule.gaps).get(column, 1.0), outside))

    gaps = [plan.extreme("max", (gap(c) for c in rule.conditions if c.column == column)) for column in rule.columns]
    return _sum(*(_times(name, name) for name in gaps))
