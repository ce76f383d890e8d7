"""The rule text of additive sets and scorecards."""

from dataclasses import replace

from rulefront.data.labels import as_text, find_label
from rulefront.errors import unknown_name
from rulefront.rules.premise_parser import PremiseParser
from rulefront.rules.readings import Linear, Sums
from rulefront.rules.rule import Rule
from rulefront.rules.statement import Statement


def parse_sums(text: PremiseParser, card: bool) -> Statement:
    """Reads on from after SCORE or, for a `card`, POINTS FOR."""
    scored = [text.label()]
    while text.accept(","):
        scored.append(text.label())
    against = None
    if len(scored) == 1:
        text.expect_words("AGAINST")
        against = text.label()
    sums, rules = Sums(tuple(scored), against), []
    while True:
        text.read_definitions()
        if text.accept("IF"):
            premises = text.premises()
            text.expect("AND, OR or THEN", "THEN")
            weights = _weights(text, sums)
            rules.append(Rule(premises, scored[0], text.probabilities(), weights=weights))
        elif text.accept_word("PER"):
            linear = _linear(text)
            rules.append(Rule((), scored[0], weights=_weights(text, sums), linear=linear))
        else:
            break
    if card:
        sums, intercepts = _card_ending(text, sums)
    else:
        intercepts = _weights(text, sums) if text.accept_word("ALWAYS") else (0.0,) * len(scored)
    cutoffs = [0.0] * len(scored)
    while not sums.is_single_card and text.accept_word("CUTOFF"):
        cutoff = text.number()
        cutoffs[_scored_class(text, sums, "FOR")] = cutoff
        sums = replace(sums, cutoffs=tuple(cutoffs))
    classes = text.closing("IF, or at the end NEEDS or LOG ODDS" if card else "IF, PER, or at the end ALWAYS or CUTOFF")
    return Statement("additive", (*rules, Rule((), scored[0], weights=intercepts)), classes=classes, sums=sums)


def _weights(text: PremiseParser, sums: Sums) -> tuple[float, ...]:
    weights = [0.0] * len(sums.scored)
    while True:
        text.expect_words("ADD")
        weight = text.number()
        weights[_scored_class(text, sums, "TO")] += weight
        if not text.accept("AND"):
            return tuple(weights)


def _scored_class(text: PremiseParser, sums: Sums, preposition: str) -> int:
    if not text.accept_word(preposition):
        if sums.against is None:
            raise text.unexpected(f"{preposition} and a class")
        return 0
    token, label = text.ahead, text.label()
    position = find_label(label, sums.scored)
    if position is None:
        raise token.error(unknown_name("scored class", as_text(label), map(as_text, sums.scored)))
    return position


def _linear(text: PremiseParser) -> Linear:
    column = text.column()
    text.expect_words("FROM")
    low = text.number()
    text.expect_words("TO")
    high = text.number()
    text.expect("MISSING and the number that stands in for a gap", "MISSING")
    return Linear(column, low, high, text.number())


def _card_ending(text: PremiseParser, sums: Sums) -> tuple[Sums, tuple[float, ...]]:
    start, needed = text.ahead, None
    if sums.against is not None:
        text.expect_words("NEEDS")
        needed = text.number()
        if needed % 1 or abs(needed) > 1e6:
            raise start.error("a scorecard needs a whole number of points, up to a million.")
    intercepts, per_point = [0.0] * len(sums.scored), [1.0] * len(sums.scored)
    stated = False
    while text.accept_word("LOG"):
        intercept, slope = text.odds_per("POINT")
        position, stated = _scored_class(text, sums, "FOR"), True
        intercepts[position], per_point[position] = intercept, slope
    sums = Sums(sums.scored, sums.against, tuple(per_point), needed=None if needed is None else int(needed))
    if needed is not None and not stated:
        intercepts[0] = sums.intercept_needing(needed)
    return sums, tuple(intercepts)
