"""The pieces of rule text, which people read and which reads back exactly."""

import json
import re
from collections.abc import Iterable
from typing import Literal

from rulefront.data.labels import Label, as_text
from rulefront.rules.concepts import Concept, ConceptBody
from rulefront.rules.conditions import AllOf, AnyOf, Condition, Missing, OneOf, Premise, Threshold, number_in
from rulefront.rules.rule import Rule

KEYWORDS = ("IF", "THEN", "ELSE", "OTHERWISE", "AND", "OR", "NOT", "IN", "IS", "MISSING", "PRESENT")

_PLAIN_NAME = re.compile(r"[^\W\d]\w*")
_LINE_BREAKS = re.compile("[\x85\u2028\u2029]")


def rule_premises_text(rule: Rule) -> str:
    """What stands between a rule's lead word and its outcome."""
    if term := rule.linear:
        bounds = f"FROM {number_text(term.low)} TO {number_text(term.high)}"
        return f"{column_text(term.column)} {bounds} MISSING {number_text(term.if_missing)}"
    return " SUPPORTED BY ".join(premises_text(part) for part in (rule.own_premises, rule.supporting_premises) if part)


def signed(number: float) -> str:
    return "+" * (number >= 0) + number_text(number + 0.0)


def premises_text(premises: tuple[Premise, ...], joint: str = "AND") -> str:
    return f" {joint} ".join(map(_premise, premises))


def operator_and_values(condition: Condition) -> tuple[str, list[str]]:
    """The pieces from which every rendering builds a condition."""
    if isinstance(condition, Missing):
        return "IS PRESENT" if condition.negated else "IS MISSING", []
    if isinstance(condition, Threshold):
        return condition.op, [number_text(condition.value)]
    if len(condition.values) == 1:
        return "!=" if condition.negated else "=", list(condition.values)
    return "NOT IN" if condition.negated else "IN", in_order(condition)


def in_order(condition: OneOf) -> list[str]:
    """The values in text order, but special codes first and by their size."""
    codes = [text for text in map(number_text, sorted(condition.codes)) if text in condition.values]
    return [*codes, *sorted(condition.values.difference(codes))]


def codes_text(codes: Iterable[float]) -> str:
    return ", ".join(map(number_text, sorted(codes)))


def codes_line(column: str, codes: Iterable[float]) -> str:
    return f"CODES OF {column_text(column)} ARE {codes_text(codes)}  # no threshold is true of them"


def concept_text(concept: Concept) -> str:
    several = len(concept.bodies) > 1
    return " OR ".join(f"({_body(body)})" if several and len(body) > 1 else _body(body) for body in concept.bodies)


def _body(body: ConceptBody) -> str:
    def worth(grade: tuple[float, float] | None) -> str:
        return f" WORTH {number_text(grade[0])} ELSE {number_text(grade[1])}" if grade else ""

    return " AND ".join(
        part if isinstance(part, str) else _premise(part.condition) + worth(part.grade) for part in body
    )


def probabilities_text(shares: tuple[float, ...] | Literal[False] | None) -> str:
    """A line that follows a rule's class, or nothing."""
    return f"\n    PROBABILITIES {' '.join(map(number_text, shares))}" if shares else ""


def number_text(number: float) -> str:
    return as_text(float(number))


def _premise(premise: Premise) -> str:
    if isinstance(premise, AllOf | AnyOf):
        return f"({premises_text(premise.parts, 'AND' if isinstance(premise, AllOf) else 'OR')})"
    op, values = operator_and_values(premise)
    if isinstance(premise, Missing):
        return f"{column_text(premise.column)} {op}"
    if isinstance(premise, OneOf):
        values = [value if number_in(value) in premise.codes else _quoted(value) for value in values]
    operand = ", ".join(values)
    text = f"{column_text(premise.column)} {op} " + (f"{{{operand}}}" if op.endswith("IN") else operand)
    named = premise.or_codes if isinstance(premise, Threshold) else ()
    also = f" OR CODE {codes_text(named)}" * bool(named) + " OR MISSING" * premise.or_missing
    return f"({text}{also})" if also else text


def column_text(column: str) -> str:
    if _PLAIN_NAME.fullmatch(column) and column.upper() not in KEYWORDS:
        return column
    return "`" + _quoted(column)[1:-1].replace('\\"', '"').replace("`", "\\`") + "`"


def _quoted(text: str) -> str:
    return _LINE_BREAKS.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(text, ensure_ascii=False))


def label_text(label: Label) -> str:
    return _quoted(label) if isinstance(label, str) else repr(label)
