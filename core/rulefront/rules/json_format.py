"""Rule sets as versioned JSON."""

import json
import math
from typing import Any

from rulefront.data.labels import Label
from rulefront.errors import InputError
from rulefront.rules.conditions import COMPARE, AllOf, AnyOf, Missing, OneOf, Premise, Threshold
from rulefront.rules.ruleset import Rule, RuleSet
from rulefront.rules.text_parser import DEEPEST_NESTING

FORMAT = "rulefront.ruleset"
JSON_VERSION = 1


def write_json(ruleset: RuleSet) -> str:
    rules = [
        {
            "if": list(map(premise_to_data, rule.premises)),
            "then": rule.label,
            "probabilities": rule.probabilities,
        }
        for rule in ruleset.rules
    ]
    head = {"format": FORMAT, "version": JSON_VERSION, "kind": ruleset.kind, "classes": ruleset.classes}
    return json.dumps({**head, "rules": rules, "fallback": ruleset.fallback}, ensure_ascii=False)


def parse_json(text: str) -> RuleSet:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"The rule set is not valid JSON: {error}.") from None
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise InputError(f'This JSON is not a Rulefront rule set: it lacks "format": "{FORMAT}".')
    if _field(data, "version", int) > JSON_VERSION:
        raise InputError(f"This rule set is version {data['version']}, from a newer Rulefront. Please upgrade.")
    return RuleSet(
        kind=_field(data, "kind", str),
        rules=tuple(map(_rule, _field(data, "rules", list))),
        fallback=_field(data, "fallback", Label | None),
        classes=tuple(_items(data, "classes", Label)),
    )


def premise_to_data(premise: Premise) -> dict[str, Any]:
    if isinstance(premise, AllOf | AnyOf):
        return {
            "op": "all" if isinstance(premise, AllOf) else "any",
            "of": [*map(premise_to_data, premise.parts)],
        }
    if isinstance(premise, Missing):
        return {"column": premise.column, "op": "present" if premise.negated else "missing"}
    if isinstance(premise, Threshold):
        test: dict[str, Any] = {"op": premise.op, "value": premise.value}
    else:
        test = {"op": "not in" if premise.negated else "in", "values": sorted(premise.values)}
    return {"column": premise.column, **test, "or_missing": premise.or_missing}


def premise_from_data(data: Any, depth: int = 0) -> Premise:
    op = _field(data, "op", str)
    if op in ("all", "any"):
        if depth >= DEEPEST_NESTING or len(_field(data, "of", list)) < 2:
            raise _damaged(f'"{op}" needs two or more parts, nested at most {DEEPEST_NESTING} deep')
        return (AllOf if op == "all" else AnyOf)(tuple(premise_from_data(part, depth + 1) for part in data["of"]))
    column = _field(data, "column", str)
    if op in ("missing", "present"):
        return Missing(column, negated=op == "present")
    or_missing = bool(_field(data, "or_missing", bool | None))
    if op in ("in", "not in"):
        return OneOf(column, frozenset(_items(data, "values", str)), op == "not in", or_missing)
    if op not in COMPARE:
        raise _damaged(f'"{op}" is not a comparison')
    return Threshold(column, op, _finite(_field(data, "value", int | float)), or_missing)


def _rule(data: Any) -> Rule:
    premises = tuple(map(premise_from_data, _field(data, "if", list)))
    probabilities = None
    if data.get("probabilities") is not None:
        probabilities = tuple(map(_finite, _items(data, "probabilities", int | float)))
    return Rule(premises, _field(data, "then", Label), probabilities)


def _field(data: Any, name: str, expected: Any) -> Any:
    if not isinstance(data, dict) or not isinstance(data.get(name), expected):
        raise _damaged(f'"{name}" is missing or of the wrong type')
    return data.get(name)


def _items(data: Any, name: str, expected: Any) -> list[Any]:
    items = _field(data, name, list)
    if not items or not all(isinstance(item, expected) for item in items):
        raise _damaged(f'"{name}" is empty or has an entry of the wrong type')
    return list(items)


def _finite(number: float) -> float:
    if not abs(number) <= math.nextafter(math.inf, 0):
        raise _damaged("a number is not finite")
    return float(number)


def _damaged(problem: str) -> InputError:
    return InputError(f"The rule-set JSON is damaged: {problem}.")
