"""Rule text, as people type it, to what it states. The text is parsed and never evaluated."""

import re
from collections.abc import Collection

from rulefront.errors import InputError
from rulefront.rules.limits import MOST_CHARACTERS
from rulefront.rules.premise_parser import PremiseParser
from rulefront.rules.readings import Nearest
from rulefront.rules.rule import Rule
from rulefront.rules.statement import Statement
from rulefront.rules.sum_parser import parse_sums
from rulefront.rules.tokens import tokenize

TEXT_VERSION = 2

_HEADER = re.compile(r"\s*# Rulefront rule text, version (\d{1,9})")


def parse_text(text: str, columns: Collection[str] | None = None) -> Statement:
    """With `columns`, a name outside them is an error, unless it differs from one in letter case only."""
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"The rule text is longer than the limit of {MOST_CHARACTERS:,} characters.")
    text = text.removeprefix("\ufeff")
    header = _HEADER.match(text)
    if header and int(header[1]) > TEXT_VERSION:
        raise InputError(f"This rule text is version {header[1]}, from a newer Rulefront. Please upgrade.")
    return _Parser(tokenize(text), columns).statement()


class _Parser(PremiseParser):
    def statement(self) -> Statement:
        if self.ahead.kind == "end":
            raise InputError("The rule text is empty.")
        if self.accept_word("SCORE"):
            return parse_sums(self, card=False)
        if self.accept_word("POINTS"):
            self.expect_words("FOR")
            return parse_sums(self, card=True)
        stated = None
        if self.accept_word("GRADED"):
            self.expect_words("PATTERN TREES")
            stated = "graded"
        elif self.accept_word("PATTERN"):
            self.expect_words("TREES")
            stated = "patterns"
        rules: list[Rule] = []
        chained: bool | None = None
        while True:
            self.read_definitions()
            start = self.ahead
            after_else = self.accept("ELSE") is not None
            if not self.accept("IF"):
                break
            if after_else and not rules:
                raise start.error("the first rule starts with IF, not ELSE IF.")
            if rules and chained not in (None, after_else):
                raise start.error("IF and ELSE IF are mixed. Start every rule after the first in one way.")
            chained = after_else if rules else None
            rules.append(self.rule())
        if stated == "graded":
            if chained or after_else:
                raise start.error("graded pattern trees have no ELSE: the tree with the highest score decides.")
            self.expect("IF or DEFINE", "end")
            return Statement("graded", tuple(rules))
        return self.ending(rules, stated or ("list" if chained else "unordered" if after_else else "tree"), after_else)

    def rule(self) -> Rule:
        premises, grades = self.premises(), tuple(self.grades)
        own = len(premises)
        if self.accept_word("SUPPORTED"):
            self.expect_words("BY")
            premises += self.premises()
        self.expect("AND, OR or THEN", "THEN")
        label, gaps = self.label(), []
        while self.accept("MISSING"):
            gaps.append(self.measured_column("COUNTS"))
        return Rule(premises, label, supporting=len(premises) - own, grades=grades, gaps=tuple(gaps))

    def ending(self, rules: list[Rule], kind: str, after_else: bool) -> Statement:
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
        nearest = self.nearest() if self.accept_word("UNMATCHED") else None
        self.expect("nothing more after the closing class", "end")
        return Statement(kind, tuple(rules), fallback, nearest=nearest)

    def nearest(self) -> Nearest:
        self.expect_words("BY NEAREST")
        box = self.accept_word("BOX")
        if not box and not self.accept_word("RULE"):
            raise self.unexpected("RULE or BOX")
        ranges = []
        while box and self.accept_word("COLUMN"):
            ranges.append(self.measured_column("SPANS"))
        floor = margin = 0.0
        if self.accept_word("ABSTAIN"):
            self.expect_words("BELOW")
            floor = self.number()
            margin = self.number() if self.accept_word("MARGIN") else 0.0
        return Nearest("box" if box else "rule", floor, margin, tuple(ranges))

    def measured_column(self, verb: str) -> tuple[str, float]:
        column = self.column()
        self.expect_words(verb)
        return column, self.number()
