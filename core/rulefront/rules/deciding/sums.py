"""Additive sets and scorecards: every rule that a row matches adds its weights, and the totals decide."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rulefront.data.labels import Label, as_text
from rulefront.data.wording import counted
from rulefront.errors import InputError
from rulefront.rules.bitsets import RowSets, to_mask
from rulefront.rules.coding import among
from rulefront.rules.conditions import Condition, Premise, Threshold
from rulefront.rules.deciding.procedure import (
    AtLeast,
    CellNumber,
    Clause,
    Formula,
    Guard,
    IfElse,
    Procedure,
    added,
    times,
)
from rulefront.rules.deciding.reasons import Slot
from rulefront.rules.deciding.records import Decisions, Outcome, Reading, Trace, Words
from rulefront.rules.deciding.term_reasons import slots_of_terms
from rulefront.rules.deciding.way import BAD_SUMS, BAD_WEIGHTS, Way, chance_of, first_best
from rulefront.rules.readings import TIE, Sums
from rulefront.rules.rule import Rule
from rulefront.rules.text_writer import label_text, number_text, probabilities_text, signed

# Keeps totals finite, whatever is typed.
_LARGEST_WEIGHT = 1e100


@dataclass(frozen=True)
class Contribution:
    """A term's part in the total on view. `share` is signed, and is of the greatest part."""

    reading: Reading
    share: float
    toward: str
    text: str


class BySums(Way):
    """The last rule holds the intercepts. A row's rule is its main reason, or the last if no term speaks for it.

    The weight of a rule that comes first is there to force the decision, and is no log odds. So a term may state
    probabilities, and a row gets those of the first such term that it matches.
    """

    sums: Sums
    rules_compete = False
    footnote = ""
    export_comment = "Their total decides a row, and its rule is the main reason."
    words = Words(
        acts_on="counts for",
        selects="matches",
        decided="main reason for",
        rows_decided="Main reason for",
        share_decided="Share of rows",
        what_counts="The intercept counts as a rule.",
        idle="adds nothing: no row matches it",
    )

    def faults(self) -> dict[str, object]:
        return super().faults() | {BAD_SUMS: self.sums is None}

    def rule_faults(self, rule: Rule) -> dict[str, object]:
        largest = max(map(abs, (*rule.weights, *(self.sums.per_point or ()), *self.sums.cutoffs)), default=0)
        return super().rule_faults(rule) | {
            BAD_WEIGHTS: len(rule.weights) != len(self.sums.scored) or (rule.linear and rule.premises),
            f"A weight may be at most {_LARGEST_WEIGHT:g}.": largest > _LARGEST_WEIGHT,
            "Of a sum's rules, only those with conditions can state probabilities.": (
                rule.probabilities and not rule.premises
            ),
        }

    def completed(self) -> Way:
        if self.sums.per_point and any(r.linear or any(weight % 1 for weight in r.weights) for r in self.rules[:-1]):
            raise InputError("A scorecard gives whole points to conditions. For other terms, start with SCORE.")
        rules = tuple(replace(rule, label=self.sums.concerned(rule.weights)) for rule in self.rules)
        # A cut-off that goes without saying is dropped, so that text and JSON give back an equal set.
        sums = self.sums if any(self.sums.cutoffs) else replace(self.sums, cutoffs=())
        if sums.needed == sums.likelier_from(rules[-1].weights[0]):
            sums = replace(sums, needed=None)
        return replace(self, rules=rules, sums=sums).with_classes(sums.classes)

    def named_classes(self) -> Sequence[Label]:
        return self.sums.classes

    def why_rules_describe_no_class(self) -> str:
        return "This set adds up its rules, so no single rule describes a class."

    def new_rule(self, condition: Condition, label: Label) -> Rule:
        weights = (-1.0,) if label == self.sums.against else tuple(float(label == c) for c in self.sums.scored)
        return Rule((condition,), label, weights=weights)

    @property
    def points_needed(self) -> int | None:
        """None unless this is a scorecard of two classes."""
        return self.sums.points_needed(self.rules[-1].weights[0]) if self.sums.is_single_card else None

    @property
    def cutoffs(self) -> tuple[float, ...]:
        return self.sums.cutoffs or (0.0,) * len(self.sums.scored)

    def points(self, rows: RowSets) -> np.ndarray:
        """What the terms add up to without the intercepts, of shape (scored classes, rows)."""
        found = np.zeros((len(self.sums.scored), len(rows)))
        for rule in self.rules[:-1]:
            values = term_values(rule, rows)
            for total, weight in zip(found, rule.weights, strict=True):
                if weight:
                    total += weight * values
        return found

    def totals(self, rows: RowSets) -> np.ndarray:
        """Log odds, of shape (scored classes, rows)."""
        return self._odds(self.points(rows))

    def _odds(self, points: np.ndarray) -> np.ndarray:
        per_point = np.array(self.sums.per_point or 1.0).reshape(-1, 1)
        return points * per_point + np.array(self.rules[-1].weights)[:, None]

    def chance_at(self, points: float) -> float:
        """The probability of the class that a scorecard of two classes scores, at this total."""
        return float(chance_of(self._odds(np.array([[points]])))[0, 0])

    def speaking_for(self, label: Label) -> list[int]:
        """Numbers of the rules that speak for a class, strongest first."""
        pull = {n: self.sums.toward(label, rule.weights) for n, rule in enumerate(self.rules, start=1) if rule.premises}
        return sorted((number for number in pull if pull[number] > 0), key=lambda number: -pull[number])

    def decide(self, rows: RowSets) -> Decisions:
        points, labels = self.points(rows), self.sums.classes
        odds = self._odds(points)
        if self.sums.against is None:
            winner = first_best(odds - np.array(self.cutoffs)[:, None])
        else:
            short = odds[0] <= self.cutoffs[0] + TIE if self.sums.needed is None else points[0] < self.sums.needed
            winner, odds = short.astype(np.intp), np.vstack([odds, -odds])
        deciding = np.full(len(rows), len(self))
        for position, label in enumerate(self.sums.classes):
            given = winner == position
            for number in reversed(self.speaking_for(label)):
                deciding[given & self.rows_behind(number, rows)] = number
        positions = np.array([self.classes.index(label) for label in labels])
        found = self.by_scores(deciding, positions[winner], self.best_by_class(labels, chance_of(odds)))
        assert found.probabilities is not None
        for premise, shares in reversed(self._stated):
            found.probabilities[rows.mask([premise])] = np.divide(shares, sum(shares))
        return found

    @property
    def _stated(self) -> list[tuple[Premise, tuple[float, ...]]]:
        return [(rule.whole_premise, rule.probabilities) for rule in self.rules if rule.probabilities]

    def rows_behind(self, number: int, rows: RowSets) -> np.ndarray:
        return rows.mask(self.rules[number - 1].premises)

    def varies_along(self, column: str) -> bool:
        return any(rule.linear and rule.linear.column == column for rule in self.rules)

    def tallies(self, rows: RowSets, outcomes: Sequence[Outcome], class_bits: Sequence[int]) -> dict[str, Any]:
        found = {"matched_counts": [[(o.matched & bits).bit_count() for bits in class_bits] for o in outcomes]}
        if self.points_needed is None:
            return found
        by_total = rows.left_by(premise for premise, _ in self._stated)
        totals, level = np.unique(self.points(rows)[0][by_total], return_inverse=True)
        of_class = (to_mask(bits, len(rows))[by_total] for bits in class_bits)
        counts = np.array([np.bincount(level[members], minlength=len(totals)) for members in of_class])
        return found | {"counts_by_points": [[int(t), line] for t, line in zip(totals, counts.T.tolist(), strict=True)]}

    @property
    def title(self) -> str:
        return "scorecard" if self.sums.per_point else "additive set"

    @property
    def format_version(self) -> int:
        return 3 if self.sums.cutoffs or self.sums.needed is not None or self._stated else 2

    @property
    def shown_whole(self) -> bool:
        return bool(self.sums.per_point)

    @property
    def reading_line(self) -> str:
        sums, terms = self.sums, self.rules[:-1]
        if sums.against is None:
            adding = "points, and turn them into its total" if sums.per_point else "weights"
            winning = "total that is furthest above its class's cut-off" if sums.cutoffs else "greatest total"
            return f"Add up each class's {adding}. The {winning} wins."
        outcomes = f"“{as_text(sums.scored[0])}”; otherwise “{as_text(sums.against)}”."
        if self.points_needed is None:
            return f"Add up the weights. A total above {number_text(self.cutoffs[0])} means {outcomes}"
        if terms and all(term.weights == (1,) for term in terms):
            return f"At least {self.points_needed} of these {len(terms)} means {outcomes}"
        return f"Add up the points. {counted(self.points_needed, 'point')} or more means {outcomes}"

    def lines(self, whole: bool = False) -> Iterator[str]:
        sums = self.sums

        def naming(word: str, label: Label) -> str:
            return f" {word} {label_text(label)}" * (sums.against is None)

        against = "" if sums.against is None else f" AGAINST {label_text(sums.against)}"
        yield f"{'POINTS FOR' if sums.per_point else 'SCORE'} {', '.join(map(label_text, sums.scored))}{against}"
        for index, rule in enumerate(self.rules[:-1] if sums.per_point else self.rules):
            additions = (f"ADD {number_text(w)}{naming('TO', label)}" for label, w in sums.moved(rule.weights))
            stated = probabilities_text(whole and rule.probabilities)
            yield f"{self.opening(index)}{' THEN' * bool(rule.premises)} {' AND '.join(additions)}{stated}"
        if self.points_needed is not None:
            yield f"NEEDS {self.points_needed}"
        for label, start, slope in zip(sums.scored, self.rules[-1].weights, sums.per_point or (), strict=False):
            yield f"LOG ODDS {number_text(start)} PLUS {number_text(slope)} PER POINT{naming('FOR', label)}"
        for label, cutoff in zip(sums.scored, sums.cutoffs, strict=False):
            yield f"CUTOFF {number_text(cutoff)}{naming('FOR', label)}"

    def lead_word(self, index: int) -> str:
        return "IF" if self.rules[index].premises else "PER" if self.rules[index].linear else "ALWAYS"

    def outcome_text(self, index: int) -> str:
        rule = self.rules[index]
        if self.sums.per_point and not rule.premises:
            return "the points decide"
        return ", ".join(f"{signed(weight)} to {as_text(label)}" for label, weight in self.sums.moved(rule.weights))

    def trace(self, row: RowSets) -> Trace:
        found = super().trace(row)
        readings = (
            replace(reading, adds=tuple(float(term_values(rule, row)[0]) * weight for weight in rule.weights))
            for reading, rule in zip(found.readings, self.rules, strict=True)
        )
        return replace(found, readings=tuple(readings), totals=tuple(self.totals(row)[:, 0].tolist()))

    def contributions(self, found: Trace) -> list[Contribution]:
        """The terms that the row meets, strongest first. Of several totals, that of the class given is on view."""
        sums, several = self.sums, self.sums.against is None
        position = sums.scored.index(found.label) if several else 0
        # A scorecard's intercept is in log odds, not points: its threshold stands for it.
        met = [r for r in found.readings if r.matched and not (sums.per_point and r.number == len(self))]
        greatest = max((abs(reading.adds[position]) for reading in met), default=0) or 1
        parts = []
        for reading in sorted(met, key=lambda reading: -abs(reading.adds[position])):
            toward = found.label if several else sums.concerned(reading.adds)
            text = ", ".join(_rounded(w) + f" {as_text(label)}" * several for label, w in sums.moved(reading.adds))
            parts.append(Contribution(reading, reading.adds[position] / greatest, as_text(toward), text))
        return parts

    def total_line(self, found: Trace) -> str:
        if self.sums.against is None:
            above = np.subtract(found.totals, self.cutoffs).tolist()
            best = sorted(zip(above, self.sums.scored, strict=True), key=lambda entry: -entry[0])[:3]
            what = "The greatest totals" + ", each less its cut-off" * bool(self.sums.cutoffs)
            return f"{what}: {', '.join(f'{_rounded(total)} {as_text(label)}' for total, label in best)}."
        scored = as_text(self.sums.scored[0])
        if self.points_needed is None:
            return f"Total {_rounded(found.totals[0])}; “{scored}” needs more than {number_text(self.cutoffs[0])}."
        points = round(sum(reading.adds[0] for reading in found.readings[:-1]))
        return f"Total {counted(points, 'point')}; “{scored}” needs {self.points_needed}."

    def workings(self, found: Trace) -> list[str]:
        names = [f"Rule {number}" for number in range(1, len(self))] + ["The intercept"]
        parts = [f"{names[part.reading.number - 1]} adds {part.text}." for part in self.contributions(found)]
        return [*parts, self.total_line(found)]

    def slots(self, case: int) -> list[Slot]:
        return slots_of_terms(self.rules[:-1], self.sums, self.classes[case])

    def probability_quantities(self, plan: Procedure) -> dict[Label, str]:
        odds: list[Formula] = [f"total_{number}" for number in range(1, len(self.sums.scored) + 1)]
        if self.sums.against is not None:
            odds.append(times(-1.0, odds[0]))
        parts: dict[Label, Formula] = dict(zip(self.sums.classes, map(plan.chance, odds), strict=True))
        for premise, shares in reversed(self._stated):
            stated = zip(self.classes, shares, strict=True)
            parts = {label: plan.named(IfElse(premise, own, parts.get(label, 0.0))) for label, own in stated}
        return plan.shares(parts)

    def procedure(self) -> Procedure:
        plan, rules, sums, totals = Procedure(), self.rules, self.sums, []
        for index, intercept in enumerate(rules[-1].weights):
            points = added(*(_term(rule, rule.weights[index]) for rule in rules[:-1] if rule.weights[index]))
            if sums.per_point:
                points = times(sums.per_point[index], plan.named(points, f"points_{index + 1}"))
            totals.append(plan.named(added(points, intercept), f"total_{index + 1}"))
        outcomes: Iterable[tuple[tuple[Guard, ...], Label]]
        if sums.against is None:
            above = [plan.named(added(t, -cut)) if cut else t for t, cut in zip(totals, self.cutoffs, strict=True)]
            outcomes = zip(plan.level_with_best(above), sums.scored, strict=True)
        else:
            short = AtLeast(self.cutoffs[0] + TIE, totals[0])
            if sums.needed is not None:
                short = AtLeast(sums.needed - 0.5, "points_1")
            outcomes = [((short,), sums.against), ((), sums.scored[0])]
        for wins, label in outcomes:
            plan.clauses += [Clause((*wins, *rules[n - 1].premises), label, n) for n in self.speaking_for(label)]
            plan.clauses.append(Clause(wins, label, len(rules)))
        return plan

    def table(self) -> tuple[list[tuple[str, int]], list[list[Any]]]:
        sums = self.sums
        rows = [[*row[:-1], *rule.weights] for row, rule in zip(super().table()[1], self.rules, strict=True)]
        if sums.per_point:
            # The intercept is in log odds, not points, so the threshold takes its place.
            rows[-1] = [len(self), "TOTAL", self.reading_line, *[None] * len(sums.scored)]
        return [(f"{'Points' if sums.per_point else 'Weight'} for {as_text(c)}", 16) for c in sums.scored], rows


def term_values(rule: Rule, rows: RowSets) -> np.ndarray:
    """What a rule's weights are multiplied by: whether it matches, or a linear term's number."""
    return rule.linear.values(rows.features) if rule.linear else rows.mask(rule.premises)


def _term(rule: Rule, weight: float) -> Formula:
    if not (term := rule.linear):
        return IfElse(rule.whole_premise, weight, 0.0)
    capped = IfElse(Threshold(term.column, ">", term.high), term.high, CellNumber(term.column))
    held = IfElse(Threshold(term.column, "<", term.low), term.low, capped)
    return times(weight, IfElse(among(term.column, term.codes, or_missing=True), term.if_missing, held))


def _rounded(number: float) -> str:
    return f"{number + 0.0:+.4g}"
