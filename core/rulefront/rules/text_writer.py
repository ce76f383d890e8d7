"""Rule sets as text that people read and that reads back exactly."""

import json
import re
from collections.abc import Iterator

from rulefront.data.labels import Label, as_text
from rulefront.rules.concepts import Body, Concept, concepts_of
from rulefront.rules.conditions import AllOf, AnyOf, Condition, Missing, Premise, Threshold
from rulefront.rules.readings import Nearest, Sums
from rulefront.rules.ruleset import Rule, RuleSet

KEYWORDS = ("IF", "THEN", "ELSE", "OTHERWISE", "AND", "OR", "NOT", "IN", "IS", "MISSING", "PRESENT")

_PLAIN_NAME = re.compile(r"[^\W\d]\w*")
_LINE_BREAKS = re.compile("[\x85\u2028\u2029]")


def write_text(ruleset: RuleSet) -> str:
    if ruleset.sums:
        lines = _sum_lines(ruleset, ruleset.sums)
    else:
        lines = _pattern_lines(ruleset) if ruleset.kind in ("patterns", "graded") else _rule_lines(ruleset)
    return "\n".join(lines)


def lead_word(ruleset: RuleSet, index: int) -> str:
    rule = ruleset.rules[index]
    if not rule.premises:
        return "PER" if rule.linear else "ALWAYS" if ruleset.sums else "ELSE"
    return "ELSE IF" if index and ruleset.kind in ("list", "patterns") else "IF"


def rule_premises_text(rule: Rule) -> str:
    """What stands between a rule's lead word and its outcome."""
    if term := rule.linear:
        bounds = f"FROM {_number(term.low)} TO {_number(term.high)}"
        return f"{_name(term.column)} {bounds} MISSING {_number(term.if_missing)}"
    return " SUPPORTED BY ".join(premises_text(part) for part in (rule.own_premises, rule.supporting_premises) if part)


def rule_opening(ruleset: RuleSet, index: int) -> str:
    """A rule up to its outcome, on one line, for lists and labels."""
    return f"{lead_word(ruleset, index)} {rule_premises_text(ruleset.rules[index])}".strip()


def rule_outcome(ruleset: RuleSet, index: int) -> str:
    """A rule's class or, in an additive set, what it adds."""
    rule, sums = ruleset.rules[index], ruleset.sums
    if sums is None:
        return as_text(rule.label)
    if sums.per_point and not rule.premises:
        return "the points decide"
    return ", ".join(f"{signed(weight)} to {as_text(label)}" for label, weight in sums.moved(rule.weights))


def signed(number: float) -> str:
    return "+" * (number >= 0) + _number(number + 0.0)


def premises_text(premises: tuple[Premise, ...], joint: str = "AND") -> str:
    return f" {joint} ".join(map(_premise, premises))


def operator_and_values(condition: Condition) -> tuple[str, list[str]]:
    """The pieces from which every rendering builds a condition."""
    if isinstance(condition, Missing):
        return "IS PRESENT" if condition.negated else "IS MISSING", []
    if isinstance(condition, Threshold):
        return condition.op, [_number(condition.value)]
    if len(condition.values) == 1:
        return "!=" if condition.negated else "=", list(condition.values)
    return "NOT IN" if condition.negated else "IN", sorted(condition.values)


def _rule_lines(ruleset: RuleSet) -> Iterator[str]:
    for index, rule in enumerate(ruleset.rules):
        yield _decision(ruleset, index, rule_premises_text(rule))
        yield from (f"    MISSING {_name(column)} COUNTS {_number(gap)}" for column, gap in rule.gaps)
    if ruleset.fallback is not None:
        yield f"OTHERWISE {_label(ruleset.fallback)}"
    if ruleset.nearest:
        yield from _nearest_lines(ruleset.nearest)


def _decision(ruleset: RuleSet, index: int, premises: str) -> str:
    label = _label(ruleset.rules[index].label)
    return f"{lead_word(ruleset, index)} {premises} THEN {label}" if premises else f"ELSE {label}"


def _nearest_lines(nearest: Nearest) -> Iterator[str]:
    yield f"UNMATCHED BY NEAREST {nearest.by.upper()}"
    yield from (f"    COLUMN {_name(column)} SPANS {_number(width)}" for column, width in nearest.ranges)
    if nearest.abstains:
        yield f"ABSTAIN BELOW {_number(nearest.floor)}" + f" MARGIN {_number(nearest.margin)}" * bool(nearest.margin)


def _pattern_lines(ruleset: RuleSet) -> Iterator[str]:
    yield "GRADED PATTERN TREES" if ruleset.kind == "graded" else "PATTERN TREES"
    for index, (*named, own) in enumerate(concepts_of(ruleset.rules)):
        yield from (f"DEFINE {concept.name} AS {concept_text(concept)}" for concept in named)
        yield _decision(ruleset, index, concept_text(own))


def concept_text(concept: Concept) -> str:
    several = len(concept.bodies) > 1
    return " OR ".join(f"({_body(body)})" if several and len(body) > 1 else _body(body) for body in concept.bodies)


def _body(body: Body) -> str:
    def worth(grade: tuple[float, float] | None) -> str:
        return f" WORTH {_number(grade[0])} ELSE {_number(grade[1])}" if grade else ""

    return " AND ".join(
        part if isinstance(part, str) else _premise(part.condition) + worth(part.grade) for part in body
    )


def _sum_lines(ruleset: RuleSet, sums: Sums) -> Iterator[str]:
    single = sums.against is not None

    def additions(rule: Rule) -> str:
        moved = sums.moved(rule.weights)
        return " AND ".join(f"ADD {_number(weight)}" + f" TO {_label(label)}" * (not single) for label, weight in moved)

    against = "" if sums.against is None else f" AGAINST {_label(sums.against)}"
    yield f"{'POINTS FOR' if sums.per_point else 'SCORE'} {', '.join(map(_label, sums.scored))}{against}"
    *terms, last = ruleset.rules
    for index, rule in enumerate(terms):
        yield f"{lead_word(ruleset, index)} {rule_premises_text(rule)}{' THEN' * (not rule.linear)} {additions(rule)}"
    if not sums.per_point:
        yield f"ALWAYS {additions(last)}"
        return
    if single:
        yield f"NEEDS {sums.points_needed(last.weights[0])}"
    for label, intercept, slope in zip(sums.scored, last.weights, sums.per_point, strict=True):
        yield f"LOG ODDS {_number(intercept)} PLUS {_number(slope)} PER POINT" + f" FOR {_label(label)}" * (not single)


def _number(number: float) -> str:
    return as_text(float(number))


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
