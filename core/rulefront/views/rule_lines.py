"""What is said of each rule of a set, on a card or in a table."""

from dataclasses import dataclass

from rulefront.data.labels import as_text
from rulefront.metrics.evaluation import Metrics
from rulefront.metrics.scores import wilson_interval
from rulefront.rules.ruleset import Rule, RuleSet
from rulefront.rules.text_writer import rule_premises_text
from rulefront.views.palette import class_colour

_FEW_ROWS = 15


@dataclass(frozen=True)
class RuleLine:
    """Counts are on the rows on view; `contribution` is to CREP, and so on the training rows.

    `counts` are the true classes of the rows that the rule decides or, in an additive set, matches.
    `nearest` is how many of the rows that it decides do not match it in full. `probability` is that of
    its class, if the rule states one.
    """

    number: int
    lead: str
    rule: Rule
    outcome: str
    colour: str
    counts: list[int]
    decided: int
    matched: int
    precision: float | None
    cost: int
    contribution: float
    ruled_out: range
    training_rows: int
    nearest: int = 0
    probability: float | None = None
    design_effect: float = 1.0

    @property
    def label(self) -> str:
        return as_text(self.rule.label)

    @property
    def opening(self) -> str:
        return f"{self.lead} {rule_premises_text(self.rule)}".strip()

    @property
    def interval(self) -> tuple[float, float]:
        return wilson_interval(round((self.precision or 0) * self.decided), self.decided, self.design_effect)

    @property
    def rests_on_few(self) -> bool:
        return self.number > 0 and self.training_rows < _FEW_ROWS


def rule_lines(ruleset: RuleSet, shown: Metrics, train: Metrics) -> list[RuleLine]:
    """A line for each rule, and last, as number 0, a tree's fallback."""
    lines = [_line(ruleset, index, shown, train) for index in range(len(ruleset))]
    return lines if ruleset.fallback is None else [*lines, _fallback_line(ruleset, shown, train)]


def _line(ruleset: RuleSet, index: int, shown: Metrics, train: Metrics) -> RuleLine:
    way, rule, cost, decided = ruleset.way, ruleset.rules[index], ruleset.costs[index], train.rows_decided[index]
    unmatched = train.rows_nearest[index] if train.rows_nearest else 0
    read = (cost * (decided - unmatched) + ruleset.length * unmatched) / train.rows
    return RuleLine(
        number=index + 1,
        lead=way.lead_word(index),
        rule=rule,
        outcome=way.outcome_text(index),
        colour=class_colour(shown.classes.index(as_text(rule.label))),
        counts=(shown.matched_counts or shown.class_counts)[index],
        decided=shown.rows_decided[index],
        matched=shown.rows_matched[index],
        precision=shown.precisions[index],
        cost=cost,
        contribution=rule.length if way.reads_all else read,
        ruled_out=way.ruled_out_before(index + 1),
        training_rows=decided if way.rules_compete else train.rows_matched[index],
        nearest=shown.rows_nearest[index] if shown.rows_nearest else 0,
        probability=_probability(ruleset, index + 1) if rule.probabilities and not way.reads_all else None,
        design_effect=shown.design_effect or 1.0,
    )


def _fallback_line(ruleset: RuleSet, shown: Metrics, train: Metrics) -> RuleLine:
    label, left = ruleset.classes[ruleset.class_table[0]], shown.rows_uncovered
    position = shown.classes.index(as_text(label))
    return RuleLine(
        number=0,
        lead="OTHERWISE",
        rule=Rule((), label),
        outcome=as_text(label),
        colour=class_colour(position),
        counts=shown.uncovered_counts,
        decided=left,
        matched=left,
        precision=shown.uncovered_counts[position] / left if left else None,
        cost=ruleset.length,
        contribution=ruleset.length * train.rows_uncovered / train.rows,
        ruled_out=ruleset.way.ruled_out_before(0),
        training_rows=train.rows_uncovered,
        probability=_probability(ruleset, 0) if ruleset.fallback_probabilities else None,
        design_effect=shown.design_effect or 1.0,
    )


def _probability(ruleset: RuleSet, number: int) -> float:
    return float(ruleset.way.rule_probabilities[number, ruleset.class_table[number]])
