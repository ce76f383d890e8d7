"""Every export reads a raw cell as Rulefront reads it in a file. The expected values are written out here."""

import pandas as pd
import pytest

import rulefront
from rulefront.rules.conditions import Missing, OneOf
from rulefront.rules.ruleset import Rule, RuleSet
from tests.export.scorers import in_product, python_module
from tests.reading.test_formats import survey

ENGINES = ["python", "jpmml", "pypmml", "plain_sqlite", "plain_duckdb", "postgres", "mariadb"]
GAPS = dict.fromkeys(["", " ", "?", "NULL", "#N/A", "\\N"])
NO_NUMBERS = GAPS | dict.fromkeys(["pending", "n/a", "-", ".", "inf", "1.2.3", "1-2", "e5", "<"])
# By how the training file wrote a column: new texts, and the values that they stand for.
READINGS = {
    ("$1,234.50", "$950.00"): {
        **{"$1,234.50": 1234.5, " 1234.5 ": 1234.5, "USD 1,234": 1234, "1,23,456.5": 123456.5, "$3.9k": 3900},
        **{"-$20.10": -20.1, "($20.10)": -20.1, "20.10-": -20.1, "\u221220.1": -20.1, "$ -": 0, "+7": 7, ".5": 0.5},
        **{"1.5e3": 1500, "15E-1": 1.5, "1 234.5": 1234.5, "1'234.5": 1234.5, "12,5": 12.5, "1.234,5": 1234.5},
        **{"<12": 12, "> $200": 200, "≤0.5": 0.5, ">=-20.1": -20.1, "10+": 10},
        **NO_NUMBERS,
    },
    ("1.234,5", "950,25"): {"2.500": 2500, "2,500": 2.5, "1.234.567,8": 1234567.8, "0,125": 0.125, "2.5": 2.5, **GAPS},
    ("12.2%", "30.5%"): {"12.2%": 12.2, "12.2 %": 12.2, "12.2": 12.2, "(4.5%)": -4.5, "122‰": 12.2, **GAPS},
    ("70.5 kg", "81.5 kg"): {"70.5 kg": 70.5, "70.5KG": 70.5, "70.5": 70.5, **GAPS},
    ("rent", "with parents", "Zürich", "NA"): {
        **dict.fromkeys(["rent", " Rent ", "RENT.", "rent\xa0", "\trent\r\n"], "rent"),
        **dict.fromkeys(["With  Parents", "withparents"], "with parents"),
        **dict.fromkeys(["ZÜRICH", "zürich", "Zu\u0308rich"], "Zürich"),
        **{"NA": "NA", "na": "NA", "Zurich": "unseen", "rental": "unseen", **GAPS},
    },
    ("AA", "Aa", "aa"): {"AA": "AA", " Aa": "Aa", "aa ": "aa", "aA": "unseen", **GAPS},
    ("01", "02", "10"): {"1": "01", "001": "01", "2.0": "02", "10": "10", "100": "unseen", "n/a": None, **GAPS},
}


def telling_apart(training, values):
    """Rules with the training file's schema, which give each value a class of its own."""
    texts = [*training, *(text.replace("5", str(n), 1) for n in range(10, 30) for text in training if "5" in text)] * 4
    file = pd.DataFrame({"x": texts, "y": ["a", "b"] * (len(texts) // 2)}).to_csv(index=False).encode()
    table = rulefront.read_table(file, name="training.csv")
    schema = rulefront.learner("one_r").fit(table.X, table.y).ruleset_.schema
    tests = {"None": Missing("x")} | {str(v): OneOf("x", frozenset([str(v)])) for v in values - {None, "unseen"}}
    rules = tuple(Rule((test,), label) for label, test in sorted(tests.items()))
    return RuleSet("tree", rules, "unseen").with_schema(schema)


@pytest.fixture(scope="module", params=READINGS, ids=lambda training: training[0])
def reading(request):
    expected = READINGS[request.param]
    return telling_apart(request.param, set(expected.values())), expected


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_in_rulefront(reading):
    rules, expected = reading
    found = {text: in_product(rules, pd.DataFrame({"x": [text]}))["prediction"][0] for text in expected}
    assert found == {text: str(value) for text, value in expected.items()}


@pytest.mark.parametrize("engine", ENGINES)
def test_in_each_export(request, engine, reading):
    rules, expected = reading
    found = request.getfixturevalue(engine).decide(rules, pd.DataFrame({"x": list(expected)}))["prediction"]
    assert dict(zip(expected, found, strict=True)) == {text: str(value) for text, value in expected.items()}


@pytest.mark.parametrize("engine", ENGINES)
def test_the_codes_of_a_labelled_training_file(request, engine):
    content = survey()[1]
    table = rulefront.read_table(content, "risk")
    schema = rulefront.learner("cart").fit(table.X, table.y).ruleset_.schema
    tests = {"no age": Missing("age"), "no home": Missing("home"), "owner": OneOf("home", frozenset(["own"]))}
    rules = RuleSet("list", (*(Rule((test,), label) for label, test in tests.items()), Rule((), "other"))).with_schema(
        schema
    )
    new = pd.DataFrame({"age": [-9.0, 998, 30, 30, 30], "home": [1.0, 1, 9, 1, 2]})
    for decide in (in_product, request.getfixturevalue(engine).decide):
        assert list(decide(rules, new)["prediction"]) == ["no age", "no age", "no home", "owner", "other"]


@pytest.mark.parametrize("engine", ["python", *ENGINES[3:]])
def test_a_stored_number_has_no_decimal_comma_to_misread(request, engine):
    rules = telling_apart(("1.234,5", "950,25"), {2.125, 2125})
    assert request.getfixturevalue(engine).decide(rules, pd.DataFrame({"x": [2.125]}))["prediction"][0] == "2.125"


@pytest.mark.parametrize(("training", "text"), [("$950.50", "€950"), ("70.5 kg", "150 lb"), ("12.5%", "3k")])
def test_the_python_refuses_the_units_that_rulefront_does(training, text):
    rules = telling_apart([training], {1})
    with pytest.raises(rulefront.InputError, match="cannot be converted"):
        rules.predict(pd.DataFrame({"x": [text]}))
    with pytest.raises(ValueError, match="not in the unit"):
        python_module(rules)["predict"]({"x": text})
