"""Whatever is done to rule text or JSON, it gives a set that works and reads back, or a clear error."""

import json
import re
from contextlib import suppress

import numpy as np
import pytest

from rulefront import InputError, RuleSet
from rulefront.rules.files import parse_rules
from rulefront.rules.limits import DEEPEST_NESTING, MOST_CHARACTERS
from tests.rules.other_kinds import TEXTS
from tests.tables import mixed_table

X = mixed_table(rows=20)[0]
ODD_WORDS = ["0", "-1", "1e308", "-1e308", "1e-320", "nan", "0.5", "(", ")", '"', "True", "\n", "\x00", "9" * 400]
ODD_VALUES = [None, True, 0, -1, 2.5, 1e308, 10**400, float("nan"), "", "high", "box", "age", [], [[]], [0], {}]


def holds_up(text):
    """Whether the text was accepted, and its rules decided the rows."""
    try:
        rules = parse_rules(text)
    except InputError:
        return False
    assert RuleSet.from_json(rules.to_json()) == rules
    # A class of hundreds of digits comes back from text as text.
    assert RuleSet.from_text(rules.to_text()).to_text().replace('"', "") == rules.to_text().replace('"', "")
    # A column that the table lacks, or a number compared with words, is a clear error too.
    with suppress(InputError):
        assert len(rules.predict(X)) == len(X)
        assert np.isfinite(rules.predict_proba(X)).all()
        return True
    return False


@pytest.mark.parametrize("name", TEXTS)
def test_text_with_words_dropped_doubled_or_swapped(name):
    random, words = np.random.default_rng(0), re.findall(r'"[^"]*"|`[^`]*`|\S+', TEXTS[name])
    pool = [*ODD_WORDS * 8, *" ".join(TEXTS.values()).split()]
    accepted = 0
    for _ in range(250):
        changed = list(words)
        for at in random.integers(len(words) - 1, size=random.integers(1, 3)):
            changed[at : at + random.integers(3)] = [
                pool[n] for n in random.integers(len(pool), size=random.integers(2))
            ]
        accepted += holds_up(" ".join(changed))
    assert 0 < accepted < 200


def places(data):
    for key in list(data) if isinstance(data, dict) else range(len(data)):
        yield data, key
        if isinstance(data[key], dict | list):
            yield from places(data[key])


@pytest.mark.parametrize("name", TEXTS)
def test_json_with_any_value_replaced(name):
    data = json.loads(RuleSet.from_text(TEXTS[name]).to_json())
    accepted = []
    for holder, key in places(data):
        kept = holder[key]
        for odd in ODD_VALUES:
            holder[key] = odd
            accepted.append(holds_up(json.dumps(data)))
        holder[key] = kept
    assert any(accepted) and not all(accepted)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (lambda: "{" + " " * MOST_CHARACTERS, "longer than the limit"),
        (lambda: f"IF {'(' * (DEEPEST_NESTING + 1)}x > 1{')' * (DEEPEST_NESTING + 1)} THEN a", "nested deeper"),
        (lambda: '{"a":' * 100_000, "nested deeper"),
        (
            lambda: (
                "PATTERN TREES DEFINE c0 AS x > 1 " + " ".join(f"DEFINE c{n + 1} AS c{n} OR c{n}" for n in range(40))
            ),
            "stand for over",
        ),
    ],
)
def test_rules_past_a_limit_are_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_rules(text())
