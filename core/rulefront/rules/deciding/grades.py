"""Graded pattern trees: every condition has a worth, and the tree with the highest score decides."""

from collections.abc import Iterator, Sequence

import numpy as np

from rulefront.data.labels import Label
from rulefront.rules.bitsets import RowSets
from rulefront.rules.conditions import AllOf, AnyOf, Premise
from rulefront.rules.deciding.patterns import PatternTrees
from rulefront.rules.deciding.procedure import Clause, Formula, IfElse, Procedure, added, times
from rulefront.rules.deciding.reasons import Fact, Slot, slots_by_column
from rulefront.rules.deciding.records import Decisions
from rulefront.rules.deciding.way import BAD_GRADES, BAD_ODDS, Way, chance_of, first_best
from rulefront.rules.rule import Rule
from rulefront.rules.text_writer import label_text, number_text


class ByGrades(PatternTrees):
    title = "set of graded pattern trees"
    heading = "GRADED PATTERN TREES"
    reading_line = (
        "Each condition has a worth if met and if not. ALL OF is halfway between its parts' mean and least, and ANY OF "
        "between their mean and greatest. The class with the highest score wins."
    )
    ends_in_else = False
    words = PatternTrees.words._replace(
        idle="decides no row: another always scores more",
        text_only="Graded pattern trees give every condition two worths. Edit them as text.",
    )

    def faults(self) -> dict[str, object]:
        named = {odds.label for odds in self.odds}
        unfit = len(named) != len(self.odds) or not named.issuperset(rule.label for rule in self.rules)
        return super().faults() | {BAD_ODDS: self.odds and unfit}

    def completed(self) -> Way:
        return self.with_classes([*(rule.label for rule in self.rules), *(odds.label for odds in self.odds)])

    def named_classes(self) -> Sequence[Label]:
        return [*super().named_classes(), *(odds.label for odds in self.odds)]

    def rule_faults(self, rule: Rule) -> dict[str, object]:
        return super().rule_faults(rule) | {
            BAD_GRADES: len(rule.grades) != len(rule.conditions),
            "A condition's worth is a number from 0 to 1.": not all(0 <= w <= 1 for pair in rule.grades for w in pair),
        }

    def decide(self, rows: RowSets) -> Decisions:
        scores = np.array([grade(rule, rows) for rule in self.rules])
        deciding, by_class = first_best(scores) + 1, self.best_by_class([rule.label for rule in self.rules], scores)
        if self.odds:
            leads = dict(zip(self.classes, leads_of(by_class), strict=True))
            odds = np.array([each.intercept + each.per_lead * leads[each.label] for each in self.odds])
            by_class = self.best_by_class([each.label for each in self.odds], chance_of(odds))
        return self.by_scores(deciding, self.class_table[deciding], by_class)

    def leads(self, rows: RowSets) -> np.ndarray:
        """Shape (classes, rows)."""
        scores = np.array([grade(rule, rows) for rule in self.rules])
        return leads_of(self.best_by_class([rule.label for rule in self.rules], scores))

    def lines(self, whole: bool = False) -> Iterator[str]:
        yield from super().lines(whole)
        for odds in self.odds:
            line = f"LOG ODDS {number_text(odds.intercept)} PLUS {number_text(odds.per_lead)} PER LEAD"
            yield f"{line} FOR {label_text(odds.label)}"

    def scores(self, row: RowSets) -> list[float]:
        return [float(grade(rule, row)[0]) for rule in self.rules]

    def slots(self, case: int) -> list[Slot]:
        """What raises the score of the tree that won, or lowers that of a tree for another class."""
        label, facts = self.rules[case - 1].label, []
        for number, rule in enumerate(self.rules, start=1):
            # The rivals together count as much as the winner.
            side = 1 if number == case else -(rule.label != label) / max(len(self) - 1, 1)
            for condition, (met, unmet) in zip(rule.conditions, rule.grades, strict=True):
                if pull := side * (met - unmet) / rule.length:
                    facts.append(Fact(condition if pull > 0 else ~condition, abs(pull)))
        return list(slots_by_column(facts).values())

    def probability_quantities(self, plan: Procedure) -> dict[Label, str]:
        scores = [(rule.label, f"score_{number}") for number, rule in enumerate(self.rules, start=1)]
        best = {c: plan.extreme("max", [name for label, name in scores if label == c] or [0.0]) for c in self.classes}
        chances = {}
        for odds in self.odds:
            rival = plan.extreme("max", [score for label, score in best.items() if label != odds.label] or [0.0])
            lead = added(best[odds.label], times(-1.0, rival))
            chances[odds.label] = plan.chance(added(odds.intercept, times(odds.per_lead, lead)))
        return plan.shares(chances or best)

    def procedure(self) -> Procedure:
        plan, numbered = Procedure(), list(enumerate(self.rules, start=1))
        scores = [plan.named(_formula(plan, AllOf(r.premises), iter(r.grades)), f"score_{n}") for n, r in numbered]
        best = plan.level_with_best(scores)
        plan.clauses = [Clause(guards, rule.label, n) for guards, (n, rule) in zip(best, numbered, strict=True)]
        return plan


def leads_of(by_class: np.ndarray) -> np.ndarray:
    """Each line of scores, less the best of the others."""
    return np.array([own - np.delete(by_class, at, axis=0).max(axis=0, initial=0) for at, own in enumerate(by_class)])


def grade(rule: Rule, rows: RowSets) -> np.ndarray:
    """A pattern tree's score: AND is the mean of its parts' mean and least, and OR of their mean and greatest."""

    def worth(premise: Premise, grades: Iterator[tuple[float, float]]) -> np.ndarray:
        if not isinstance(premise, AllOf | AnyOf):
            return np.where(rows.mask([premise]), *next(grades))
        parts = np.array([worth(part, grades) for part in premise.parts])
        return (parts.mean(axis=0) + (parts.min(axis=0) if isinstance(premise, AllOf) else parts.max(axis=0))) / 2

    return worth(AllOf(rule.premises), iter(rule.grades))


def _formula(plan: Procedure, premise: Premise, grades: Iterator[tuple[float, float]]) -> Formula:
    if not isinstance(premise, AllOf | AnyOf):
        return IfElse(premise, *next(grades))
    if len(premise.parts) == 1:
        return _formula(plan, premise.parts[0], grades)
    parts = [plan.named(_formula(plan, part, grades)) for part in premise.parts]
    extreme = plan.extreme("min" if isinstance(premise, AllOf) else "max", parts)
    return added(times(0.5 / len(parts), added(*parts)), times(0.5, extreme))
