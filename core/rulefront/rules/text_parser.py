"""Rule text, as people type it, to a rule set. The text is parsed and never evaluated."""

import math
import re
from collections.abc import Collection
from dataclasses import replace
from typing import cast

from rulefront.data.labels import Label
from rulefront.errors import InputError, nearest, unknown_name
from rulefront.rules.conditions import (
    COMPARE,
    AllOf,
    AnyOf,
    Comparison,
    Condition,
    Missing,
    OneOf,
    Premise,
    Threshold,
    number_in,
)
from rulefront.rules.ruleset import Kind, Rule, RuleSet
from rulefront.rules.text_writer import KEYWORDS, TEXT_VERSION
from rulefront.rules.tokens import Token, tokenize

MOST_CHARACTERS = 20_000_000
DEEPEST_NESTING = 50

_HEADER = re.compile(r"\s*# Rulefront rule text, version (\d{1,9})")


def parse_text(text: str, columns: Collection[str] | None = None) -> RuleSet:
    """With `columns`, a name outside them is an error, unless it differs from one in letter case only."""
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"The rule text is longer than the limit of {MOST_CHARACTERS:,} characters.")
    text = text.removeprefix("\ufeff")
    header = _HEADER.match(text)
    if header and int(header[1]) > TEXT_VERSION:
        raise InputError(f"This rule text is version {header[1]}, from a newer Rulefront. Please upgrade.")
    return _Parser(tokenize(text), columns).ruleset()


class _Parser:
    def __init__(self, tokens: list[Token], columns: Collection[str] | None) -> None:
        self.tokens = tokens
        self.columns = columns
        self.position = 0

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
        fitting = [word for word in KEYWORDS if word in re.findall("[A-Z]+", wanted)]
        keyword = nearest(token.value, fitting) if token.kind == "word" else None
        hint = f" Did you mean {keyword}?" if keyword else ""
        if not keyword and token.kind == self.tokens[self.position - 1].kind == "word":
            hint = ' A value with spaces needs "quotes", and a column name with spaces `backticks`.'
        return token.error(f'expected {wanted}, but found "{token.value}".{hint}')

    def ruleset(self) -> RuleSet:
        if self.ahead.kind == "end":
            raise InputError("The rule text is empty.")
        rules: list[Rule] = []
        chained: bool | None = None
        while True:
            start = self.ahead
            after_else = self.accept("ELSE") is not None
            if not self.accept("IF"):
                break
            if after_else and not rules:
                raise start.error("the first rule starts with IF, not ELSE IF.")
            if rules and chained not in (None, after_else):
                raise start.error("IF and ELSE IF are mixed. Start every rule after the first in one way.")
            chained = after_else if rules else None
            premise = self.any_of(depth=0)
            self.expect("AND, OR or THEN", "THEN")
            rules.append(Rule(premise.parts if isinstance(premise, AllOf) else (premise,), self.label()))
        return self.ending(rules, bool(chained), after_else)

    def ending(self, rules: list[Rule], chained: bool, after_else: bool) -> RuleSet:
        kind: Kind = "list" if chained else "unordered" if after_else else "tree"
        fallback = None
        if kind != "tree":
            if not after_else:
                self.expect("ELSE IF, or a closing ELSE with a class", "OTHERWISE")
            rules.append(Rule((), self.label()))
        elif not rules:
            raise self.unexpected("IF")
        elif self.accept("OTHERWISE"):
            fallback = self.label()
        elif self.ahead.kind != "end":
            raise self.unexpected("IF, ELSE or OTHERWISE")
        self.expect("nothing more after the closing class", "end")
        return RuleSet(kind, tuple(rules), fallback)

    def any_of(self, depth: int) -> Premise:
        if depth > DEEPEST_NESTING:
            raise self.ahead.error(f"brackets are nested deeper than the limit of {DEEPEST_NESTING}.")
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
        if self.accept("("):
            premise = self.any_of(depth + 1)
            self.expect("AND, OR or a closing bracket", ")")
            return premise
        condition = self.condition()
        following = [token.kind for token in self.tokens[self.position : self.position + 2]]
        if following == ["OR", "MISSING"] and not isinstance(condition, Missing):
            self.position += 2
            return replace(condition, or_missing=True)
        return condition

    def condition(self) -> Condition:
        column = self.column()
        if self.accept("IS"):
            negated = self.accept("NOT") is not None
            present = self.expect("MISSING or PRESENT", "MISSING", "PRESENT").kind == "PRESENT"
            return Missing(column, negated != present)
        if token := self.accept(*COMPARE):
            return Threshold(column, cast(Comparison, token.kind), self.number())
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

    def column(self) -> str:
        token = self.expect("a column name", "word", "name", "text")
        if self.columns is None or token.value in self.columns:
            return token.value
        alike = [name for name in self.columns if name.casefold() == token.value.casefold()]
        if len(alike) == 1:
            return alike[0]
        if token.kind == self.ahead.kind == "word":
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


def _typed(word: str) -> Label:
    """A bare class is a number or a Boolean if Python would write it so; 007 and true stay text."""
    if word in ("True", "False"):
        return word == "True"
    if re.fullmatch(r"0|-?[1-9][0-9]{0,30}", word):
        return int(word)
    number = number_in(word)
    return number if math.isfinite(number) and repr(number) == word else word
