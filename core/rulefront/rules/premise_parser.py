"""The pieces of rule text: conditions and their combinations, columns, numbers and classes."""

import math
import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import cast

from rulefront.data.labels import Label
from rulefront.errors import InputError, nearest, unknown_name
from rulefront.rules.conditions import (
    COMPARE,
    AllOf,
    AnyOf,
    Condition,
    Missing,
    OneOf,
    Operator,
    Premise,
    Threshold,
    number_in,
)
from rulefront.rules.limits import DEEPEST_NESTING, MOST_CONDITIONS, TOO_MANY_CONDITIONS
from rulefront.rules.tokens import Token

_OPERATORS = (*COMPARE, "=", "!=", "IS", "IN", "NOT")


@dataclass(frozen=True)
class _Definition:
    premise: Premise
    grades: list[tuple[float, float]]
    conditions: int
    depth: int


class PremiseParser:
    """Words such as WORTH count only where no name or value can stand, so they remain free as names and values."""

    def __init__(self, tokens: list[Token], columns: Collection[str] | None, saved: bool = False) -> None:
        self.saved = saved
        self.tokens = tokens
        self.columns = columns
        self.position = 0
        self.definitions: dict[str, _Definition] = {}
        self.expanded = 0
        # Of the premise that was read last.
        self.grades: list[tuple[float, float]] = []
        self.conditions = self.depth = 0

    @property
    def ahead(self) -> Token:
        return self.tokens[self.position]

    def accept(self, *kinds: str) -> Token | None:
        if self.ahead.kind not in kinds:
            return None
        self.position += 1
        return self.tokens[self.position - 1]

    def expect(self, wanted: str, *kinds: str) -> Token:
        token = self.accept(*kinds)
        if token is None:
            raise self.unexpected(wanted)
        return token

    def unexpected(self, wanted: str) -> InputError:
        token = self.ahead
        if token.kind == "end":
            return token.error(f"expected {wanted}, but the text ends.")
        fitting = re.findall("[A-Z]{2,}", wanted)
        keyword = nearest(token.value, fitting) if token.kind == "word" else None
        hint = f" Did you mean {keyword}?" if keyword else ""
        if not keyword and token.kind == self.tokens[self.position - 1].kind == "word":
            hint = ' A value with spaces needs "quotes", and a column name with spaces `backticks`.'
        return token.error(f'expected {wanted}, but found "{token.value}".{hint}')

    def accept_word(self, word: str) -> bool:
        found = self.ahead.kind == "word" and self.ahead.value.upper() == word
        self.position += found
        return found

    def expect_words(self, phrase: str) -> None:
        if not all(map(self.accept_word, phrase.split())):
            raise self.unexpected(phrase)

    def premises(self) -> tuple[Premise, ...]:
        self.grades, self.conditions, self.depth = [], 0, 0
        premise = self.any_of(depth=0)
        return premise.parts if isinstance(premise, AllOf) else (premise,)

    def read_definitions(self) -> None:
        while self.accept_word("DEFINE"):
            name = self.expect("a name for the sub-concept", "word")
            if name.value.casefold() in self.definitions:
                raise name.error(f'"{name.value}" is defined twice.')
            self.expect_words("AS")
            parts = self.premises()
            premise = parts[0] if len(parts) == 1 else AllOf(parts)
            self.definitions[name.value.casefold()] = _Definition(premise, self.grades, self.conditions, self.depth)

    def any_of(self, depth: int) -> Premise:
        self.reach(depth)
        parts = [self.all_of(depth)]
        while self.accept("OR"):
            parts.append(self.all_of(depth))
        return parts[0] if len(parts) == 1 else AnyOf(tuple(parts))

    def all_of(self, depth: int) -> Premise:
        parts = [self.factor(depth)]
        while self.accept("AND"):
            parts.append(self.factor(depth))
        return parts[0] if len(parts) == 1 else AllOf(tuple(parts))

    def factor(self, depth: int) -> Premise:
        premise: Premise
        defined = self.definitions.get(self.ahead.value.casefold()) if self.ahead.kind == "word" else None
        if defined and self.tokens[self.position + 1].kind not in _OPERATORS:
            return self.mention(defined, depth + 1)
        if self.accept("("):
            premise = self.any_of(depth + 1)
            self.expect("AND, OR or a closing bracket", ")")
        else:
            premise = self.condition()
            self.count(1, limited=not self.saved)
            premise = premise if isinstance(premise, Missing) else self.widened(premise)
        if not isinstance(premise, AllOf | AnyOf) and self.accept_word("WORTH"):
            met = self.number()
            self.expect("ELSE and the condition's worth if it is not met", "ELSE")
            self.grades.append((met, self.number()))
        return premise

    def widened(self, condition: Threshold | OneOf) -> Condition:
        """With the OR MISSING and the OR CODE that follow. A column may be called code, but then no number follows."""
        while self.ahead.kind == "OR":
            word, *after = self.tokens[self.position + 1 : self.position + 3]
            names_codes = word.kind == "word" and word.value.upper() in ("CODE", "CODES") and after[0].kind == "word"
            if word.kind == "MISSING":
                self.position += 2
                condition = replace(condition, or_missing=True)
            elif names_codes and math.isfinite(number_in(after[0].value)):
                if isinstance(condition, OneOf):
                    raise word.error("OR CODE follows a threshold. List a code among the values, as in IN {3, -9}.")
                self.position += 2
                named = condition.or_codes | self.codes()
                condition = replace(condition, codes=named, or_codes=named)
            else:
                break
        return condition

    def read_codes(self) -> dict[str, frozenset[float]]:
        """The lines such as CODES OF months ARE -8, -9. They may name columns that no rule tests."""
        declared: dict[str, frozenset[float]] = {}
        while self.accept_word("CODES"):
            self.expect_words("OF")
            column = self.column(may_lack=True)
            self.expect_words("ARE")
            declared[column] = self.codes().union(declared.get(column, ()))
        return declared

    def codes(self) -> frozenset[float]:
        codes = set[float]()
        while not codes or self.accept(",", ";"):
            token = self.expect("a code, such as -9", "word")
            if not math.isfinite(number_in(token.value)):
                raise token.error(f'a special code is a number, and "{token.value}" is not.')
            codes.add(float(token.value) + 0.0)
        return frozenset(codes)

    def mention(self, defined: _Definition, depth: int) -> Premise:
        self.reach(depth + defined.depth)
        self.count(defined.conditions)
        self.position += 1
        self.grades += defined.grades
        return defined.premise

    def count(self, conditions: int, limited: bool = True) -> None:
        self.conditions += conditions
        self.expanded += conditions * limited
        if self.expanded > MOST_CONDITIONS:
            raise self.ahead.error(TOO_MANY_CONDITIONS)

    def reach(self, depth: int) -> None:
        if depth > DEEPEST_NESTING:
            raise self.ahead.error(f"brackets are nested deeper than the limit of {DEEPEST_NESTING}.")
        self.depth = max(self.depth, depth)

    def condition(self) -> Condition:
        column = self.column(compared=True)
        if self.accept("IS"):
            negated = self.accept("NOT") is not None
            wanted = f"MISSING or PRESENT (for a value, write {'!=' if negated else '='})"
            present = self.expect(wanted, "MISSING", "PRESENT").kind == "PRESENT"
            return Missing(column, negated != present)
        if token := self.accept(*COMPARE):
            return Threshold(column, cast(Operator, token.kind), self.number())
        if token := self.accept("=", "!="):
            return OneOf(column, frozenset([self.value()]), negated=token.kind == "!=")
        negated = self.accept("NOT") is not None
        self.expect("IN" if negated else "a comparison (=, !=, <, <=, >, >=, IN, NOT IN or IS)", "IN")
        closing = "}" if self.expect("an opening {", "{", "(").kind == "{" else ")"
        values = [self.value()]
        while self.accept(",", ";"):
            values.append(self.value())
        self.expect(f"a comma or a closing {closing}", closing)
        return OneOf(column, frozenset(values), negated)

    def column(self, compared: bool = False, may_lack: bool = False) -> str:
        token = self.expect("a column name", "word", "name", "text")
        if self.columns is None or token.value in self.columns:
            return token.value
        alike = [name for name in self.columns if name.casefold() == token.value.casefold()]
        if len(alike) == 1:
            return alike[0]
        if may_lack:
            return token.value
        if compared and token.kind == self.ahead.kind == "word":
            raise self.unexpected("a comparison")
        raise token.error(unknown_name("column", token.value, self.columns))

    def value(self) -> str:
        if self.ahead.kind == "MISSING":
            raise self.ahead.error('write IS MISSING for a gap, or "missing" in quotes for such a value.')
        return self.expect("a value", "word", "text", "name", "PRESENT").value

    def number(self) -> float:
        token = self.expect("a number", "word")
        if not math.isfinite(number_in(token.value)):
            raise token.error(f'expected a number, but found "{token.value}".')
        if self.ahead.kind == ",":
            raise self.ahead.error("write numbers with a decimal point and no thousands separator: 1234.5.")
        return float(token.value)

    def label(self) -> Label:
        token = self.expect("a class", "word", "text", "name", "MISSING", "PRESENT")
        self.accept(";")
        return _typed(token.value) if token.kind == "word" else token.value

    def odds_per(self, unit: str) -> tuple[float, float]:
        """Reads on from after LOG: the intercept and the slope."""
        self.expect_words("ODDS")
        intercept = self.number()
        self.expect_words("PLUS")
        slope = self.number()
        self.expect_words(f"PER {unit}")
        return intercept, slope

    def probabilities(self) -> tuple[float, ...] | None:
        start = self.ahead
        if not self.accept_word("PROBABILITIES"):
            return None
        shares = [self.number()]
        while self.ahead.kind == "word" and math.isfinite(number_in(self.ahead.value)):
            shares.append(self.number())
        if min(shares) < 0 or abs(sum(shares) - 1) > 0.02:
            raise start.error("a rule's probabilities are numbers from 0 to 1 that add up to 1.")
        return tuple(shares)

    def closing(self, wanted: str) -> tuple[Label, ...]:
        """Reads to the end of the text, and gives the classes if they are listed there."""
        classes = [self.label()] if self.accept_word("CLASSES") else []
        while classes and self.accept(","):
            classes.append(self.label())
        self.expect("nothing more after END" if self.accept_word("END") else wanted, "end")
        return tuple(classes)


def _typed(word: str) -> Label:
    """A bare class is a number or a Boolean if Python would write it so; 007 and true stay text."""
    if word in ("True", "False"):
        return word == "True"
    if re.fullmatch(r"0|-?[1-9][0-9]{0,30}", word):
        return int(word)
    number = number_in(word)
    return number if math.isfinite(number) and repr(number) == word else word
