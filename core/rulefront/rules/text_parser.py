"""Rule text, as people type it, to what it states. The text is parsed and never evaluated."""

import re
from collections.abc import Collection
from dataclasses import replace

from rulefront.errors import InputError
from rulefront.rules.amount_parser import parse_outcome, parse_sum
from rulefront.rules.coding import with_codes
from rulefront.rules.limits import MOST_CHARACTERS
from rulefront.rules.premise_parser import PremiseParser
from rulefront.rules.readings import LeadOdds, Nearest
from rulefront.rules.rule import Rule
from rulefront.rules.statement import Statement
from rulefront.rules.sum_parser import parse_sums
from rulefront.rules.tokens import tokenize

TEXT_VERSION = 3

_HEADER = re.compile(r"\s*# Rulefront rule text, version (\d{1,9})")
_END_MARK = re.compile(r"^[ \t]*END[ \t\r]*(#.*)?$", re.MULTILINE | re.IGNORECASE)


def parse_text(text: str, columns: Collection[str] | None = None) -> Statement:
    """With `columns`, a name outside them is an error, unless it differs from one in letter case only."""
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"The rule text is longer than the limit of {MOST_CHARACTERS:,} characters.")
    text = text.removeprefix("\ufeff")
    header = _HEADER.match(text)
    if header and int(header[1]) > TEXT_VERSION:
        raise InputError(f"This rule text is version {header[1]}, from a newer Rulefront. Please upgrade.")
    is_old = header and int(header[1]) < 3
    if header and not is_old and not _END_MARK.search(text):
        raise InputError("This rule file is cut short: its last line, END, is missing. Save or copy it again.")
    # A learned set may be of any length, and what was saved must open. Its size in characters bounds it.
    parser = _Parser(tokenize(text, saved=bool(header)), columns, saved=bool(header))
    codes, stated = parser.read_codes(), parser.statement()
    stated = replace(stated, rules=with_codes(stated.rules, codes))
    return _in_order_of_mention(stated) if is_old and not stated.classes else stated


def _in_order_of_mention(stated: Statement) -> Statement:
    """Files before version 3 have their classes in this order, and so the columns of their probabilities."""
    named = stated.sums.classes if stated.sums else (*(rule.label for rule in stated.rules), stated.fallback)
    return replace(stated, classes=tuple(label for label in dict.fromkeys(named) if label is not None))


class _Parser(PremiseParser):
    def statement(self) -> Statement:
        if self.ahead.kind == "end":
            raise InputError("The rule text is empty.")
        if self.accept_word("SCORE"):
            return parse_sums(self, card=False)
        if self.accept_word("SUM"):
            return parse_sum(self)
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
            odds = []
            while self.accept_word("LOG"):
                intercept, slope = self.odds_per("LEAD")
                self.expect_words("FOR")
                odds.append(LeadOdds(self.label(), intercept, slope))
            return Statement("graded", tuple(rules), classes=self.closing("IF or DEFINE"), odds=tuple(odds))
        return self.ending(rules, stated or ("list" if chained else "unordered" if after_else else "tree"), after_else)

    def rule(self) -> Rule:
        premises, grades = self.premises(), tuple(self.grades)
        own = len(premises)
        if self.accept_word("SUPPORTED"):
            self.expect_words("BY")
            premises += self.premises()
        self.expect("AND, OR or THEN", "THEN")
        (label, span), shares, gaps = parse_outcome(self), self.probabilities(), []
        while self.accept("MISSING"):
            gaps.append(self.measured_column("COUNTS"))
        return Rule(premises, label, shares, supporting=len(premises) - own, grades=grades, gaps=tuple(gaps), span=span)

    def ending(self, rules: list[Rule], kind: str, after_else: bool) -> Statement:
        fallback = shares = span = None
        if kind != "tree":
            if not after_else:
                self.expect("ELSE IF, or a closing ELSE with a class", "OTHERWISE")
            label, of_else = parse_outcome(self)
            rules.append(Rule((), label, self.probabilities(), span=of_else))
        elif not rules:
            raise self.unexpected("IF")
        elif self.accept("OTHERWISE"):
            (fallback, span), shares = parse_outcome(self), self.probabilities()
        else:
            return Statement(kind, tuple(rules), classes=self.closing("IF, ELSE or OTHERWISE"))
        nearest = self.nearest() if self.accept_word("UNMATCHED") else None
        classes = self.closing("nothing more after the closing class")
        return Statement(
            kind, tuple(rules), fallback, classes, nearest=nearest, fallback_probabilities=shares, fallback_span=span
        )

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
