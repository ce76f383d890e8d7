"""The rule text of amounts: an outcome with its range, and a sum."""

import math
import re

from rulefront.data.labels import Label
from rulefront.rules.amount_text import Span
from rulefront.rules.conditions import number_in
from rulefront.rules.premise_parser import PremiseParser
from rulefront.rules.rule import Rule
from rulefront.rules.statement import Statement

_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")


def parse_outcome(text: PremiseParser) -> tuple[Label, Span | None]:
    """A class; or an amount, which a range or a thousands separator shows it to be."""
    following = text.tokens[min(text.position + 1, len(text.tokens) - 1)]
    if text.ahead.kind != "word" or following.kind not in ("(", ",") or math.isnan(number_in(text.ahead.value)):
        return text.label(), None
    amount, span = _amount(text), None
    if text.accept("("):
        span = _span(text)
        text.expect("a closing bracket", ")")
    text.accept(";")
    return amount, span or (amount, amount)


def parse_sum(text: PremiseParser) -> Statement:
    """Reads on from after SUM."""
    rules = []
    text.read_definitions()
    while text.accept("IF"):
        premises = text.premises()
        text.expect("AND, OR or THEN", "THEN")
        rules.append(Rule(premises, _added(text)))
        text.read_definitions()
    start = _added(text) if text.accept_word("ALWAYS") else 0.0
    span = _span(text) if text.accept_word("RANGE") else (0.0, 0.0)
    least = None
    if text.accept_word("AT"):
        text.expect_words("LEAST")
        least = _amount(text)
    text.closing("IF, or at the end ALWAYS, RANGE and AT LEAST")
    return Statement("sum", (*rules, Rule((), start, span=span)), least=least)


def _added(text: PremiseParser) -> float:
    text.expect_words("ADD")
    return _amount(text)


def _span(text: PremiseParser) -> Span:
    start, low = text.ahead, _amount(text)
    text.expect_words("TO")
    high = _amount(text)
    if high < low:
        raise start.error("a range goes from its low end to its high end.")
    return low, high


def _amount(text: PremiseParser) -> float:
    start = text.expect("a number", "word")
    written = start.value
    while text.accept(","):
        written += "," + text.expect("the rest of the number", "word").value
    if "," in written and not _GROUPED.fullmatch(written):
        raise start.error(f'a comma in "{written}" can only part the thousands. Write decimals with a point: 1234.5.')
    if not math.isfinite(amount := number_in(written.replace(",", ""))):
        raise start.error(f'expected a number, but found "{written}".')
    return amount + 0.0
