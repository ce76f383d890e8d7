"""Rule sets as text that people read and that reads back exactly."""

import json
import re

from rulefront.data.labels import Label, as_text
from rulefront.rules.conditions import AllOf, AnyOf, Condition, Missing, Premise, Threshold
from rulefront.rules.ruleset import RuleSet

TEXT_VERSION = 1
KEYWORDS = ("IF", "THEN", "ELSE", "OTHERWISE", "AND", "OR", "NOT", "IN", "IS", "MISSING", "PRESENT")

_PLAIN_NAME = re.compile(r"[^\W\d]\w*")
_LINE_BREAKS = re.compile("[\x85\u2028\u2029]")


def write_text(ruleset: RuleSet) -> str:
    lines = []
    for index, rule in enumerate(ruleset.rules):
        label = _label(rule.label)
        if rule.premises:
            lines.append(f"{lead_word(ruleset, index)} {premises_text(rule.premises)} THEN {label}")
        else:
            lines.append(f"ELSE {label}")
    if ruleset.fallback is not None:
        lines.append(f"OTHERWISE {_label(ruleset.fallback)}")
    return "\n".join(lines)


def lead_word(ruleset: RuleSet, index: int) -> str:
    if not ruleset.rules[index].premises:
        return "ELSE"
    return "ELSE IF" if index and ruleset.kind == "list" else "IF"


def premises_text(premises: tuple[Premise, ...], joint: str = "AND") -> str:
    return f" {joint} ".join(map(_premise, premises))


def operator_and_values(condition: Condition) -> tuple[str, list[str]]:
    """The pieces from which every rendering builds a condition."""
    if isinstance(condition, Missing):
        return "IS PRESENT" if condition.negated else "IS MISSING", []
    if isinstance(condition, Threshold):
        return condition.op, [as_text(float(condition.value))]
    if len(condition.values) == 1:
        return "!=" if condition.negated else "=", list(condition.values)
    return "NOT IN" if condition.negated else "IN", sorted(condition.values)


def _premise(premise: Premise) -> str:
    if isinstance(premise, AllOf | AnyOf):
        return f"({premises_text(premise.parts, 'AND' if isinstance(premise, AllOf) else 'OR')})"
    op, values = operator_and_values(premise)
    if isinstance(premise, Missing):
        return f"{_name(premise.column)} {op}"
    operand = values[0] if isinstance(premise, Threshold) else ", ".join(map(_quoted, values))
    text = f"{_name(premise.column)} {op} " + (f"{{{operand}}}" if op.endswith("IN") else operand)
    return f"({text} OR MISSING)" if premise.or_missing else text


def _name(column: str) -> str:
    if _PLAIN_NAME.fullmatch(column) and column.upper() not in KEYWORDS:
        return column
    return "`" + _quoted(column)[1:-1].replace('\\"', '"').replace("`", "\\`") + "`"


def _quoted(text: str) -> str:
    return _LINE_BREAKS.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(text, ensure_ascii=False))


def _label(label: Label) -> str:
    return _quoted(label) if isinstance(label, str) else repr(label)
