"""Rule sets as versioned JSON."""

import json
import math
from dataclasses import asdict
from typing import Any

from rulefront.data.labels import Label
from rulefront.errors import InputError
from rulefront.rules.amount_text import Span
from rulefront.rules.conditions import COMPARE, AllOf, AnyOf, Missing, OneOf, Premise, Threshold
from rulefront.rules.limits import DEEPEST_NESTING
from rulefront.rules.readings import LeadOdds, Linear, Nearest, Sums
from rulefront.rules.rule import Rule
from rulefront.rules.statement import Statement

FORMAT = "rulefront.ruleset"
JSON_VERSION = 3


def write_json(ruleset: Statement, version: int, schema: Any = None) -> str:
    version = 3 if ruleset.fallback_probabilities else version
    head = {"format": FORMAT, "version": version, "kind": ruleset.kind, "classes": ruleset.classes}
    optional = {
        "sums": ruleset.sums and _sums_to_data(ruleset.sums),
        "nearest": ruleset.nearest and asdict(ruleset.nearest),
        "odds": list(map(asdict, ruleset.odds)),
        "fallback_probabilities": ruleset.fallback_probabilities,
        "fallback_range": ruleset.fallback_span,
    }
    reading: dict[str, Any] = {name: part for name, part in optional.items() if part}
    rules = list(map(_rule_to_data, ruleset.rules))
    reading |= {} if ruleset.least is None else {"least": ruleset.least}
    tail = {"fallback": ruleset.fallback} | ({} if schema is None else {"schema": schema})
    return json.dumps({**head, **reading, "rules": rules, **tail}, ensure_ascii=False)


def parse_json(text: str) -> Statement:
    try:
        data = json.loads(text, parse_constant=_constant)
    except InputError:
        raise
    except RecursionError:
        raise InputError(f"The rule set is nested deeper than the limit of {DEEPEST_NESTING}.") from None
    except ValueError as error:
        raise InputError(f"The rule set is not valid JSON: {error}.") from None
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise InputError(f'This JSON is not a Rulefront rule set: it lacks "format": "{FORMAT}".')
    if _field(data, "version", int) > JSON_VERSION:
        raise InputError(f"This rule set is version {data['version']}, from a newer Rulefront. Please upgrade.")
    return Statement(
        kind=_field(data, "kind", str),
        rules=tuple(map(_rule, _field(data, "rules", list))),
        fallback=_field(data, "fallback", Label | None),
        classes=tuple(_items(data, "classes", Label)),
        sums=None if data.get("sums") is None else _sums(data["sums"]),
        nearest=None if data.get("nearest") is None else _nearest(data["nearest"]),
        odds=tuple(map(_lead_odds, _field(data, "odds", list | None) or ())),
        fallback_probabilities=_numbers(data, "fallback_probabilities"),
        fallback_span=_span(data, "fallback_range"),
        least=None if data.get("least") is None else _number(data, "least"),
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
    codes = {"codes": premise.codes, "or_codes": premise.or_codes if isinstance(premise, Threshold) else ()}
    listed = {name: sorted(numbers) for name, numbers in codes.items() if numbers}
    return {"column": premise.column, **test, "or_missing": premise.or_missing, **listed}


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
        return OneOf(column, frozenset(_items(data, "values", str)), op == "not in", or_missing, _codes(data))
    if op not in COMPARE:
        raise _damaged(f'"{op}" is not a comparison')
    named = _codes(data, "or_codes")
    return Threshold(column, op, _number(data, "value"), or_missing, _codes(data) | named, named)


def _codes(data: Any, name: str = "codes") -> frozenset[float]:
    return frozenset(code + 0.0 for code in _numbers(data, name) or ())


def _linear_to_data(term: Linear) -> dict[str, Any]:
    return {name: value for name, value in (asdict(term) | {"codes": sorted(term.codes)}).items() if value != []}


def _rule_to_data(rule: Rule) -> dict[str, Any]:
    optional = {
        "supporting": rule.supporting,
        "weights": rule.weights,
        "linear": rule.linear and _linear_to_data(rule.linear),
        "grades": rule.grades,
        "gaps": rule.gaps,
        "range": rule.span,
    }
    premises = list(map(premise_to_data, rule.premises))
    given = {name: value for name, value in optional.items() if value}
    return {"if": premises, "then": rule.label, "probabilities": rule.probabilities, **given}


def _rule(data: Any) -> Rule:
    premises = tuple(map(premise_from_data, _field(data, "if", list)))
    linear = None
    if (term := data.get("linear")) is not None:
        low, high, if_missing = (_number(term, name) for name in ("low", "high", "if_missing"))
        linear = Linear(_field(term, "column", str), low, high, if_missing, _codes(term))
    return Rule(
        premises,
        _field(data, "then", Label),
        _numbers(data, "probabilities"),
        supporting=_field(data, "supporting", int | None) or 0,
        weights=_numbers(data, "weights") or (),
        linear=linear,
        grades=tuple((_finite(met), unmet) for met, unmet in _pairs(data, "grades", int | float)),
        gaps=_pairs(data, "gaps", str),
        span=_span(data, "range"),
    )


def _span(data: Any, name: str) -> Span | None:
    ends = _numbers(data, name)
    if ends is not None and len(ends) != 2:
        raise _damaged(f'"{name}" needs a low and a high end')
    return None if ends is None else (ends[0], ends[1])


def _sums_to_data(sums: Sums) -> dict[str, Any]:
    unstated = {"cutoffs": not sums.cutoffs, "needed": sums.needed is None}
    return {name: value for name, value in asdict(sums).items() if not unstated.get(name)}


def _lead_odds(data: Any) -> LeadOdds:
    return LeadOdds(_field(data, "label", Label), _number(data, "intercept"), _number(data, "per_lead"))


def _sums(data: Any) -> Sums:
    scored = tuple(_items(data, "scored", Label))
    cutoffs, needed = _numbers(data, "cutoffs") or (), _field(data, "needed", int | None)
    if isinstance(needed, bool):
        raise _damaged('"needed" is not a number')
    return Sums(scored, _field(data, "against", Label | None), _numbers(data, "per_point"), cutoffs, needed)


def _nearest(data: Any) -> Nearest:
    by = _field(data, "by", str)
    return Nearest(by, _number(data, "floor"), _number(data, "margin"), _pairs(data, "ranges", str))


def _number(data: Any, name: str) -> float:
    return _finite(_field(data, name, int | float))


def _numbers(data: Any, name: str) -> tuple[float, ...] | None:
    return None if data.get(name) is None else tuple(map(_finite, _items(data, name, int | float)))


def _pairs(data: Any, name: str, first: Any) -> tuple[tuple[Any, float], ...]:
    """Pairs whose second entry is a number."""
    pairs = _items(data, name, list) if data.get(name) else []
    if not all(len(pair) == 2 and isinstance(pair[0], first) and isinstance(pair[1], int | float) for pair in pairs):
        raise _damaged(f'"{name}" has an entry that is not a pair of the right types')
    return tuple((key, _finite(number)) for key, number in pairs)


def _field(data: Any, name: str, expected: Any) -> Any:
    if not isinstance(data, dict) or not isinstance(data.get(name), expected):
        raise _damaged(f'"{name}" is missing or of the wrong type')
    return data.get(name)


def _items(data: Any, name: str, expected: Any) -> list[Any]:
    items = _field(data, name, list)
    if not items or not all(isinstance(item, expected) for item in items):
        raise _damaged(f'"{name}" is empty or has an entry of the wrong type')
    return list(items)


def _constant(name: str) -> float:
    if name == "NaN":
        raise _damaged("a class is NaN, or a number is not finite")
    return float(name)


def _finite(number: float) -> float:
    if not abs(number) <= math.nextafter(math.inf, 0):
        raise _damaged("a number is not finite")
    return float(number)


def _damaged(problem: str) -> InputError:
    return InputError(f"The rule-set JSON is damaged: {problem}.")
