"""What can be said for a decision, in the user's columns and values, and which of it is true of each row."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from rulefront.rules.bitsets import RowSets, to_bits, to_mask
from rulefront.rules.conditions import AllOf, AnyOf, Condition, Missing, OneOf, Premise, Threshold
from rulefront.rules.rule import Rule
from rulefront.rules.text_writer import codes_text, in_order, number_text

MOST_REASONS = 4
JOINT = "; "
NO_REASON = "this is the default, and no rule changes it"
UNDECIDED = "no rule is met clearly enough"

_COMPARISONS = {"<=": "at most", "<": "below", ">": "above", ">=": "at least"}


@dataclass(frozen=True)
class Reason:
    """`text` is true of a row that meets all the `guards`."""

    text: str
    guards: tuple[Premise, ...] = ()


# Ways to make one point, of which a row gets the first that is true of it, or none.
Slot: TypeAlias = tuple[Reason, ...]


class Fact(NamedTuple):
    """A condition that counts for a decision, as much as `weight`, if the row meets it and all that it is `within`."""

    condition: Condition
    weight: float
    within: tuple[Premise, ...] = ()


def in_words(premise: Premise) -> str:
    """Plain text.

    >>> in_words(AllOf((Threshold("age", ">", 20), Threshold("age", "<=", 30), Missing("job"))))
    'age is above 20 and at most 30 and job is missing'
    """
    if not isinstance(premise, AllOf | AnyOf):
        return f"{premise.column} is {_predicate(premise)}"
    phrases, subject = [], None
    for part in premise.parts:
        if isinstance(part, AllOf | AnyOf):
            phrases.append(f"({in_words(part)})")
        else:
            phrases.append(_predicate(part) if part.column == subject else in_words(part))
        subject = part.column if isinstance(part, Threshold) and not (part.or_missing or part.or_codes) else None
    return (" and " if isinstance(premise, AllOf) else " or ").join(phrases)


def _predicate(condition: Condition) -> str:
    if isinstance(condition, Missing):
        return "given" if condition.negated else "missing"
    if isinstance(condition, Threshold):
        said = f"{_COMPARISONS[condition.op]} {number_text(condition.value)}"
        said += f" (or code {codes_text(condition.or_codes)})" * bool(condition.or_codes)
    else:
        # Without quotes, a value such as "no checking" would run into the words around it.
        codes = set(map(number_text, condition.codes))
        *others, last = (value if value.isalnum() or value in codes else f'"{value}"' for value in in_order(condition))
        said = f"{', '.join(others)} {'nor' if condition.negated else 'or'} {last}" if others else last
        said = ("neither " if others else "not ") * condition.negated + said
    return said + " (or missing)" * condition.or_missing


def opposite(premise: Premise) -> Premise:
    if not isinstance(premise, AllOf | AnyOf):
        return ~premise
    parts = tuple(map(opposite, premise.parts))
    return parts[0] if len(parts) == 1 else AnyOf(parts) if isinstance(premise, AllOf) else AllOf(parts)


def facts_in(premises: Iterable[Premise], weight: float, within: tuple[Premise, ...] = ()) -> Iterator[Fact]:
    """The conditions by which these premises can hold. One inside an AND counts only if all of that AND holds."""
    for premise in premises:
        if isinstance(premise, AllOf | AnyOf):
            yield from facts_in(premise.parts, weight, (*within, premise) if isinstance(premise, AllOf) else within)
        else:
            yield Fact(premise, weight, within)


def failings(rule: Rule, weight: float = 1.0) -> Iterator[Fact]:
    """How a row can fail a rule. The fewer conditions the rule has, the more each counts."""
    return facts_in(map(opposite, rule.premises), weight / rule.length)


def slot_of(facts: Iterable[Fact], ending: str = "") -> Slot:
    """A gap is named as a gap and a code as itself, and of several bounds the one that says most comes first."""
    reasons = []
    for condition, _, within in sorted(facts, key=_tightness):
        cases = [*_exceptions([condition]), _without_exceptions(condition)]
        reasons += [Reason(in_words(case) + ending, (*within, case)) for case in cases]
    return tuple(dict.fromkeys(reasons))


def _exceptions(conditions: Sequence[Condition]) -> list[Condition]:
    """The gap and the special codes that meet all these conditions on one column."""
    column, codes = conditions[0].column, frozenset[float]().union(*(condition.codes for condition in conditions))
    found: list[Condition] = [Missing(column)] * all(not isinstance(c, Missing) and c.or_missing for c in conditions)
    for code in sorted(codes):
        if all(_admits(condition, code) for condition in conditions):
            found.append(OneOf(column, frozenset([number_text(code)]), codes=codes))
    return found


def _admits(condition: Condition, code: float) -> bool:
    if isinstance(condition, Threshold):
        return code in condition.or_codes
    return (isinstance(condition, OneOf) and number_text(code) in condition.values) != condition.negated


def _without_exceptions(condition: Condition) -> Condition:
    if isinstance(condition, Threshold):
        return replace(condition, or_missing=False, or_codes=frozenset())
    return condition if isinstance(condition, Missing) else replace(condition, or_missing=False)


def _tightness(fact: Fact) -> tuple[int, float]:
    if not isinstance(fact.condition, Threshold):
        return 2 if isinstance(fact.condition, Missing) or fact.condition.negated else 0, 0
    return 1, fact.condition.value * (1 if "<" in fact.condition.op else -1)


def slots_by_column(facts: Iterable[Fact]) -> dict[str, Slot]:
    """The column whose facts weigh most comes first."""
    by_column = defaultdict(list)
    for fact in facts:
        by_column[fact.condition.column].append(fact)
    ranked = sorted(by_column, key=lambda column: -round(sum(fact.weight for fact in by_column[column]), 9))
    return {column: slot_of(by_column[column]) for column in ranked}


def slots_of_match(rule: Rule) -> dict[str, Slot]:
    """For a row that is known to match the rule: what it meets, by column in order of mention."""
    nested = slots_by_column(facts_in((p for p in rule.premises if isinstance(p, AllOf | AnyOf)), 0))
    slots = {}
    for column in rule.columns:
        own = [c for c in rule.premises if not isinstance(c, AllOf | AnyOf) and c.column == column]
        if own:
            exceptions = (Reason(in_words(case), (case,)) for case in _exceptions(own))
            slots[column] = (*exceptions, Reason(in_words(AllOf(tuple(map(_without_exceptions, own))))))
        else:
            slots[column] = nested[column]
    return slots


def true_reasons(slots: Sequence[Slot], rows: RowSets) -> tuple[np.ndarray, list[tuple[str, ...]]]:
    """For each row, a position among the different lists of reasons that the rows have; and those lists."""
    texts, count, wanting = [""], np.zeros(len(rows), dtype=np.int8), rows.everyone
    chosen = np.zeros((MOST_REASONS, len(rows)), dtype=np.int32)
    for slot in slots:
        left = wanting
        for reason in slot:
            if left and (met := left & rows.meeting_all(reason.guards)):
                left ^= met
                where = np.flatnonzero(to_mask(met, len(rows)))
                chosen[count[where], where] = len(texts)
                count[where] += 1
                texts.append(reason.text)
        wanting = to_bits(count < MOST_REASONS)
    position = np.zeros(len(rows), dtype=np.int64)
    for line in chosen:
        position = pd.factorize(position * len(texts) + line)[0]
    example = np.empty(position.max() + 1, dtype=np.intp)
    example[position] = np.arange(len(rows))
    lists = (tuple(texts[code] for code in codes if code) for codes in chosen[:, example].T.tolist())
    return position, [found or (NO_REASON,) for found in lists]
