"""The CREP page's sums add up as they are printed, for every kind of set."""

import re
from html import unescape

import numpy as np
import pytest

from rulefront import RuleSet, compare, read_table
from rulefront.rules.deciding import WAYS
from rulefront.views.crep_lesson import KINDS, kind_of
from rulefront.views.crep_sums import sums_html
from rulefront.views.presenting import slides_html
from tests.rules.other_kinds import TEXTS
from tests.tables import mixed_table

X, Y = mixed_table(classes=3)
LONG = (
    " ELSE ".join(f"IF age <= {age} THEN {('low', 'mid', 'high')[age % 3]}" for age in range(22, 60, 2)) + " ELSE low"
)
MANY_TERMS = "SCORE high AGAINST low " + " ".join(f"IF age > {age} THEN ADD 0.1" for age in range(20, 60, 3))
OTHERS = {"long": LONG, "many terms": MANY_TERMS, "fallback": "IF age > 50 THEN high IF age < 30 THEN low"}


@pytest.fixture(scope="module")
def result():
    return compare(X.assign(label=Y), "label", methods=["cart"], trials=1)


def words(html):
    return " ".join(unescape(re.sub("<[^>]*>", " ", html)).split())


def check_printed(solution):
    html = re.sub(r"(?<=\d),(?=\d{3})", "", sums_html(solution))
    lines = [list(map(words, re.findall("<td>(.*?)</td>", row, re.S))) for row in html.split("<tr>")[2:-1]]
    for _, cost, rows, product in lines:
        parts, _, cost = cost.rpartition("=")
        assert cost == "varies" or int(cost) * int(rows) == int(product)
        assert not parts or sum(map(int, parts.split("+"))) == int(cost)
    text = words(html)
    total, rows, micro = re.search(r"micro-CREP is (\d+) / (\d+) = ([\d.]+\d)", text).groups()
    assert sum(int(line[-1]) for line in lines) == int(total)
    assert f"{int(total) / int(rows):.2f}" == micro == f"{solution.train.micro_crep:.2f}"
    by_class = re.findall(r"costs (\d+) / (\d+) = ([\d.]+\d)", text)
    assert sum(int(read) for read, _, _ in by_class) == int(total)
    assert f"Their mean is {np.mean([float(cost) for _, _, cost in by_class]):.2f}" in text


@pytest.mark.parametrize("name", TEXTS | OTHERS)
def test_the_sums_add_up(result, name):
    check_printed(result.context.own_solution((TEXTS | OTHERS)[name]))


def test_every_kind_has_a_lesson_and_an_example_of_that_kind():
    assert {kind.way for kind in KINDS} == {*WAYS, "nearest"} - {"sum"}
    assert kind_of(RuleSet.from_text("SUM IF age > 30 THEN ADD 5 ALWAYS ADD 20 RANGE -1 TO +1")).way == "additive"
    context = compare(read_table("german"), methods=["cart"], trials=1).context
    for kind in KINDS:
        assert kind_of(RuleSet.from_text(kind.example)) is kind
        check_printed(context.own_solution(kind.example))


@pytest.mark.parametrize("name", TEXTS | OTHERS)
def test_a_presented_set_has_one_sentence_and_nothing_to_click(result, name):
    pins = [result.recommended, result.context.own_solution((TEXTS | OTHERS)[name], "<i>mine")]
    html = slides_html(result, pins)
    assert html.count("rf-sentence") == 2 and not re.search("<(details|button|a|i>mine)\\b", html)
    assert f"should get {result.estimate.score:.1%} of new cases right" in html
    assert f"should get {pins[1].test.balanced_accuracy:.1%}" in html
