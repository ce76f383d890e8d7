"""Every export gives each row the very amount, range, rule and reasons that the rule set does."""

import io
from dataclasses import replace
from xml.etree.ElementTree import fromstring

import numpy as np
import pandas as pd
import pytest
import sqlglot
from sqlglot import exp

import rulefront
from rulefront import InputError, RuleSet, evaluate, export_rules
from rulefront.cli import main
from rulefront.export.formats import DIALECTS
from rulefront.learners.registry import REGRESSOR_NAMES, regressor
from rulefront.rules.conditions import OneOf, Threshold
from rulefront.rules.ruleset import Rule
from tests.export.scorers import AMOUNT_ANSWERS, AWKWARD, differing_rows, in_product
from tests.export.test_agreement import NAMED, agree, new_rows, only_in  # noqa: F401
from tests.export.test_one_decision import as_pmml_declares
from tests.export.test_workbook import sheets
from tests.export.untidy import CODES, as_file, loaded, untidy_table
from tests.rules.random_rules import random_list, random_premise, random_tree, with_random_codes
from tests.tables import with_code_cells

# ruff: noqa: F811
TREE = RuleSet.from_text("IF x <= 1 THEN 10 (5 to 12.5) IF x > 2 THEN 30,000 (20,000 to 41,000) OTHERWISE 7 (1 to 9)")
SUM = RuleSet.from_text("SUM IF x > 1 THEN ADD 0.1 IF x > 2 THEN ADD -7 ALWAYS ADD 0.2 RANGE -0.5 TO +1 AT LEAST 0")
X = pd.DataFrame({"x": [0, 1, 2, 3, None]})


def amount(random):
    return float(np.round(random.normal() * 10.0 ** random.integers(0, 6), random.integers(0, 4)))


def with_amounts(rules, random):
    def ranged():
        low, middle, high = sorted(amount(random) for _ in range(3))
        return middle, (low, high)

    outcomes = [ranged() for _ in rules.rules]
    listed = tuple(replace(rule, label=a, span=span) for rule, (a, span) in zip(rules.rules, outcomes, strict=True))
    fallback, span = ranged() if rules.kind == "tree" else (None, None)
    return RuleSet(rules.kind, listed, fallback, fallback_span=span)


def amount_list(random):
    return with_amounts(random_list(random), random)


def amount_tree(random):
    return with_amounts(random_tree(random), random)


def amount_sum(random):
    premises = (tuple(random_premise(random) for _ in range(random.integers(1, 3))) for _ in range(9))
    terms = [Rule(each, amount(random)) for each in premises]
    last = Rule((), amount(random), span=(-abs(amount(random)), abs(amount(random))))
    return RuleSet("sum", (*terms, last), least=0.0 if random.random() < 0.5 else None)


@pytest.mark.parametrize("make", [amount_list, amount_tree, amount_sum])
def test_random_sets_with_gaps_unseen_categories_and_codes(agree, make):
    rows, randoms = with_code_cells(new_rows()), [np.random.default_rng(seed) for seed in range(4)]
    sets = [make(random) for random in randoms[:2]] + [with_random_codes(make(r), r) for r in randoms[2:]]
    numbers = set().union(*(agree(rules, rows) for rules in sets))
    assert len(numbers) > 3 and any(rules.codes for rules in sets)
    assert (0 in numbers) == (make is amount_tree)


def test_a_sum_comes_out_round_and_stops_at_its_least(agree):
    assert agree(SUM, X) == {1, 2, 3}
    assert in_product(SUM, X[1:4])[["prediction", "low", "high"]].to_numpy().tolist() == [
        [0.2, 0, 1.2],
        [0.3, 0, 1.3],
        [0, 0, 0],
    ]


@pytest.mark.parametrize(
    "text", ["ELSE 5 (1 to 9)", "SUM ALWAYS ADD 2.5", "SUM ALWAYS ADD -3 RANGE -1 TO 7 AT LEAST 0"]
)
def test_one_amount_for_all(agree, text):
    assert agree(RuleSet.from_text(text), X) == {1}


def test_amounts_of_any_size_are_exact(agree):
    sizes = [-1e100, -(2.0**53), -1 / 3, 0.0, 1e-300, 1e-7, 0.1 + 0.2, 1.0, 7.0, 2.0**31, 1e15, 1e23, 1e100]
    rules = [Rule((Threshold("x", "<=", at),), size, span=(sizes[0], size)) for at, size in enumerate(sizes)]
    rows = pd.DataFrame({"x": range(len(sizes) + 1)})
    assert len(agree(RuleSet("list", (*rules, Rule((), 2.0, span=(1.0, 3.0)))), rows)) == len(rows)
    agree(RuleSet.from_text("SUM IF x > 1 THEN ADD 1e30 IF x > 2 THEN ADD 0.333333333333333 ALWAYS ADD 1e-12"), X)


def test_columns_named_like_the_outputs_and_the_working_quantities(agree):
    names = ["prediction", "rule", "low", "high", "target", "total", "amount", "amount_low", "clause"]
    rows = pd.DataFrame(np.eye(len(names) + 1)[:, :-1], columns=names)
    terms = [Rule((Threshold(name, ">", 0.5),), at + 0.5) for at, name in enumerate(names)]
    for kind in ("sum", "list"):
        assert len(agree(RuleSet(kind, (*terms, Rule((), 1.0, span=(-1.0, 2.0)))), rows)) == len(rows)


def test_awkward_values_in_a_sum(agree):
    terms = [Rule((OneOf(name, frozenset([text])),), 1.5) for text, name in NAMED.items()]
    rules = RuleSet("sum", (*terms, Rule((), 1.0, span=(-1.0, 2.0))))
    assert len(agree(rules, pd.DataFrame(dict.fromkeys(NAMED.values(), (*AWKWARD, "other", None))))) == len(AWKWARD) + 1


@only_in("plain_sqlite", "plain_duckdb", "postgres", "mariadb", "python", "jpmml")
def test_hundreds_of_terms(agree):
    terms = [Rule((Threshold("x", ">", at),), at / 100) for at in range(300)]
    rules = RuleSet("sum", (*terms, Rule((), 0.07, span=(-1.0, 1.0))))
    assert len(agree(rules, pd.DataFrame({"x": [0, 7, 150, 400]}))) == 4


def priced(seed, rows, new=False):
    table = untidy_table(seed, rows, classes=3, new=new)
    level = table.pop("risk").map({"it's <low>": 0, "high": 1, "mid": 2})
    prices = (1200.0 if seed else 1.2) * (1 + level) * np.random.default_rng(seed).lognormal(0, 0.1, rows)
    return table.assign(price=[f"${p:,.2f}".translate(str.maketrans(",.", ".," if seed % 2 else ",.")) for p in prices])


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("method", REGRESSOR_NAMES)
def test_no_row_of_an_untidy_file_differs(request, tmp_path, capsys, method, seed):
    training = priced(seed, 300)
    table = rulefront.read_table(as_file(training, seed), name="training.csv", codes=CODES)
    rules = regressor(method).fit(table.X, table.y).ruleset_
    raw = pd.concat([training[:40], priced(seed, 60, new=True)], ignore_index=True).drop(columns="price")
    (tmp_path / "new.csv").write_bytes(as_file(raw, seed))
    rules.save(tmp_path / "rules.txt")
    assert main(["predict", str(tmp_path / "rules.txt"), str(tmp_path / "new.csv")]) == 0
    expected = pd.read_csv(io.StringIO(capsys.readouterr().out))
    assert list(expected)[:7] == ["prediction", "rule", "row", "low", "high", "reasons", "key"]
    assert expected["prediction"].nunique() > 2

    found = {"library": in_product(rules, raw)}
    embedded = ["sqlite", "duckdb"] if seed else ["plain_sqlite", "plain_duckdb"]
    for at, name in enumerate(["python", "jpmml", "postgres", "mariadb", *embedded]):
        cells, engine = loaded(raw) if (seed + at) % 2 else raw, request.getfixturevalue(name)
        found[name] = engine.decide(rules, as_pmml_declares(engine, rules, cells) if name == "jpmml" else cells)
        assert set(AMOUNT_ANSWERS) - set(found[name]) == ({"reasons"} if name == "jpmml" else set())
    assert {name: int(differing_rows(answers, expected).sum()) for name, answers in found.items()} == dict.fromkeys(
        found, 0
    )


@pytest.mark.parametrize("name", ["sqlite", "duckdb", "postgres", "mariadb"])
def test_whole_amounts_are_doubles_and_no_integers_or_decimals(request, name):
    for rules in (TREE, SUM):
        found = request.getfixturevalue(name).decide(rules, X)
        assert {type(cell) for column in ("prediction", "low", "high") for cell in found[column]} == {float}


def test_a_kept_column_gives_way_to_an_end_of_the_range(sqlite):
    sqlite.load(X.assign(low=1))
    assert list(sqlite.run(export_rules(TREE, "sql", keep=["low"]))) == [*AMOUNT_ANSWERS, "input_low"]


@pytest.mark.parametrize("dialect", ["sqlserver", "bigquery", "snowflake", "spark"])
def test_dialects_without_a_server_parse_and_divide_by_a_double(dialect):
    for rules in (TREE, SUM):
        query = sqlglot.parse_one(export_rules(rules, "sql", dialect=dialect), read=DIALECTS[dialect].sqlglot_name)
        assert query.named_selects == [*AMOUNT_ANSWERS, "*"]
    divisors = {each.expression.sql() for each in query.find_all(exp.Div)}
    assert divisors == {"CAST('10' AS DOUBLE)" if dialect == "snowflake" else "10e0"}


@pytest.mark.parametrize(("rules", "element"), [(TREE, "TreeModel"), (SUM, "RegressionModel")])
def test_the_pmml_is_a_regression_model(jpmml, rules, element):
    assert fromstring(export_rules(rules, "pmml")).find(f"{{*}}{element}").get("functionName") == "regression"
    evaluator = jpmml.evaluator(rules)
    assert [field.name for field in evaluator.getOutputFields()] == AMOUNT_ANSWERS[:-1]
    assert [(field.dataType, field.opType) for field in evaluator.getTargetFields()] == [("double", "continuous")]


def test_the_workbook_has_amounts_as_numbers_and_their_errors():
    book = sheets(TREE, evaluate(TREE, X, [8, 14, 7, 31_000, 2]))
    headings, *rows = book["Rules"]
    rules = pd.DataFrame(rows, columns=headings).set_index("Rule")
    assert rules[["Amount", "Low", "High"]].to_numpy().tolist() == [[10, 5, 12.5], [30_000, 20_000, 41_000], [7, 1, 9]]
    figures = rules[["Rows decided", "Within range", "Mean absolute error", "True mean"]]
    assert figures.to_numpy().tolist() == [[2, 0.5, 3, 11], [1, 1, 1000, 31_000], [2, 1, 2.5, 4.5]]
    summary = dict(book["Summary"][1:])
    assert (summary["Mean absolute error"], summary["Share within range"]) == pytest.approx((202.2, 0.8))
    assert "R²" in summary and not any(
        word in str(book).lower() for word in ("class", "accuracy", "precision", "macro", "balanced")
    )


def test_the_workbook_of_a_sum_says_its_range_and_least():
    book = sheets(SUM, evaluate(SUM, X[:3], [1, 2, 3]))
    assert [row[3] for row in book["Rules"]] == ["Adds", 0.1, -7, 0.2]
    assert {"RANGE -0.5 TO +1", "AT LEAST 0"} <= {row[0] for row in book["How to read"]}
    classes = RuleSet.from_text("IF x <= 1 THEN a IF x > 2 THEN b OTHERWISE a")
    with pytest.raises(InputError, match="another rule set"):
        export_rules(TREE, "xlsx", metrics=evaluate(classes, X, list("aabba")))
