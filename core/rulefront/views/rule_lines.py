"""What is said of each rule of a set, on a card or in a table."""

from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from rulefront.data.labels import as_text
from rulefront.data.task import CLASSIFICATION, REGRESSION
from rulefront.metrics.amount_errors import SPREAD_SHARES
from rulefront.metrics.evaluation import Metrics
from rulefront.metrics.scores import wilson_interval
from rulefront.rules.amount_text import Span, amount_text, span_text
from rulefront.rules.deciding.amounts import amount_of
from rulefront.rules.ruleset import Rule, RuleSet
from rulefront.rules.text_writer import rule_premises_text
from rulefront.views.palette import amount_colour, class_colour, term_colour

_FEW_ROWS = 15


@dataclass(frozen=True, kw_only=True)
class RuleLine:
    """Counts are on the rows on view; `contribution` is to CREP, and so on the training rows.

    `nearest` is how many of the rows that it decides do not match it in full. `label` is its class or amount, and
    `span_text` its range, if it has one. For a table, `given` has the columns of its outcome, `fit` those of how well
    it does, and `truths` those of its rows' true answers.
    """

    number: int
    lead: str
    rule: Rule
    decided: int
    matched: int
    cost: int
    contribution: float
    ruled_out: range
    training_rows: int
    nearest: int = 0
    label: str
    outcome: str
    colour: str
    span_text: str = ""
    given: dict[str, Any]
    fit: dict[str, Any]
    truths: dict[str, Any]

    @property
    def opening(self) -> str:
        return f"{self.lead} {rule_premises_text(self.rule)}".strip()

    @property
    def rests_on_few(self) -> bool:
        return self.number > 0 and self.training_rows < _FEW_ROWS


@dataclass(frozen=True, kw_only=True)
class ClassLine(RuleLine):
    """`counts` are the true classes of the rows that the rule decides or, in an additive set, matches.

    `probability` is that of its class, if the rule states one.
    """

    counts: list[int]
    precision: float | None
    probability: float | None
    design_effect: float

    @property
    def interval(self) -> tuple[float, float]:
        return wilson_interval(round((self.precision or 0) * self.decided), self.decided, self.design_effect)


@dataclass(frozen=True, kw_only=True)
class AmountLine(RuleLine):
    """In a sum, `amount` is what the rule adds, and there is no `span`. The other figures are as in `Spreads`."""

    amount: float
    span: Span | None
    spread: list[float] | None
    mean: float | None
    error: float | None
    within: float | None

    @property
    def shows_few(self) -> bool:
        return self.decided < _FEW_ROWS


def rule_lines(ruleset: RuleSet, shown: Metrics, train: Metrics) -> list[RuleLine]:
    """A line for each rule, and last, as number 0, a tree's fallback."""
    counted = [_counted(ruleset, index, shown, train) for index in range(len(ruleset))]
    counted += [] if ruleset.fallback is None else [_counted_fallback(ruleset, shown, train)]
    return _LINES_FOR[ruleset.task](ruleset, shown, counted)


def _counted(ruleset: RuleSet, index: int, shown: Metrics, train: Metrics) -> dict[str, Any]:
    """The fields that do not depend on what the rule gives."""
    way, rule, cost, decided = ruleset.way, ruleset.rules[index], ruleset.costs[index], train.rows_decided[index]
    unmatched = train.rows_nearest[index] if train.rows_nearest else 0
    read = (cost * (decided - unmatched) + ruleset.length * unmatched) / train.rows
    return {
        "number": index + 1,
        "lead": way.lead_word(index),
        "rule": rule,
        "decided": shown.rows_decided[index],
        "matched": shown.rows_matched[index],
        "cost": cost,
        "contribution": rule.length if way.reads_all else read,
        "ruled_out": way.ruled_out_before(index + 1),
        "training_rows": decided if way.rules_compete else train.rows_matched[index],
        "nearest": shown.rows_nearest[index] if shown.rows_nearest else 0,
    }


def _counted_fallback(ruleset: RuleSet, shown: Metrics, train: Metrics) -> dict[str, Any]:
    return {
        "number": 0,
        "lead": "OTHERWISE",
        "rule": Rule((), ruleset.classes[ruleset.class_table[0]], span=ruleset.fallback_span),
        "decided": shown.rows_uncovered,
        "matched": shown.rows_uncovered,
        "cost": ruleset.length,
        "contribution": ruleset.length * train.rows_uncovered / train.rows,
        "ruled_out": ruleset.way.ruled_out_before(0),
        "training_rows": train.rows_uncovered,
    }


def _class_lines(ruleset: RuleSet, shown: Metrics, counted: list[dict[str, Any]]) -> list[RuleLine]:
    way = ruleset.way

    def line(fields: dict[str, Any]) -> ClassLine:
        number, label = fields["number"], as_text(fields["rule"].label)
        position = shown.classes.index(label)
        if number:
            outcome, counts = way.outcome_text(number - 1), (shown.matched_counts or shown.class_counts)[number - 1]
            by_scores = way.reads_all and way.rules_compete
            precision, stated = shown.precisions[number - 1], bool(fields["rule"].probabilities) and not by_scores
        else:
            outcome, counts, stated = label, shown.uncovered_counts, bool(ruleset.fallback_probabilities)
            precision = counts[position] / shown.rows_uncovered if shown.rows_uncovered else None
        return ClassLine(
            **fields,
            label=label,
            outcome=outcome,
            colour=class_colour(position),
            given={"class": outcome},
            fit={"precision": precision},
            truths={f"true {name}": count for name, count in zip(shown.classes, counts, strict=True)},
            counts=counts,
            precision=precision,
            probability=float(way.rule_probabilities[number, ruleset.class_table[number]]) if stated else None,
            design_effect=shown.design_effect or 1.0,
        )

    return list(map(line, counted))


def _amount_lines(ruleset: RuleSet, shown: Metrics, counted: list[dict[str, Any]]) -> list[RuleLine]:
    assert shown.spreads and shown.rule_means and shown.rule_errors and shown.rule_within
    way, amounts, lines = ruleset.way, [amount_of(fields["rule"].label) for fields in counted], list[RuleLine]()
    # Colours go by rank, or one far amount would leave all the others alike.
    ranks = {amount: rank for rank, amount in enumerate(sorted(set(amounts)))}
    figures = zip(shown.spreads, shown.rule_means, shown.rule_errors, shown.rule_within, strict=True)
    for fields, amount, (spread, mean, error, within) in zip(counted, amounts, figures, strict=True):
        span = fields["rule"].span if way.rules_compete else None
        quantiles = zip_longest(SPREAD_SHARES, spread or ())
        line = AmountLine(
            **fields,
            label=amount_text(amount),
            outcome=way.outcome_text(fields["number"] - 1),
            colour=amount_colour(ranks[amount], 0, len(ranks) - 1) if span else term_colour(amount),
            span_text=span_text(span) if span else "",
            given={"amount": amount, "low": span[0], "high": span[1]} if span else {"adds": amount},
            fit={"mean absolute error": error, "within range": within},
            truths={"true mean": mean, **{f"true {share:.0%} quantile": value for share, value in quantiles}},
            amount=amount,
            span=span,
            spread=spread,
            mean=mean,
            error=error,
            within=within,
        )
        lines.append(line)
    return lines


_LINES_FOR = {CLASSIFICATION: _class_lines, REGRESSION: _amount_lines}
