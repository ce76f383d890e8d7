import json
from copy import deepcopy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rulefront import InputError, RuleSet, compare, evaluate, explain, learner, read_table
from rulefront.data.table import Table

HOMES = ["rent", "Rent", " rent ", "own", "OWN", "", "?", "free"]


def untidy(rows=240):
    """Bad if the home is rented or unknown, or the amount is over 3,000."""
    random = np.random.default_rng(1)
    homes, amounts = (
        random.choice(HOMES, rows, p=[0.2, 0.1, 0.05, 0.25, 0.1, 0.1, 0.05, 0.15]),
        random.integers(10, 50, rows) * 100,
    )
    bad = ~np.isin(homes, ["own", "OWN", "free"]) | (amounts > 3000)
    written = [f"{amount // 1000}.{amount % 1000:03},50 €" for amount in amounts]
    return pd.DataFrame({"home": homes, "amount": written, "risk": np.where(bad, "bad", "good")})


@pytest.fixture
def table(tmp_path):
    untidy().to_csv(tmp_path / "loans.csv", index=False, sep=";")
    return read_table(tmp_path / "loans.csv")


def fitted(table):
    return learner("cart").fit(table.X, table.y).ruleset_


def picked(table, **options):
    return compare(table, methods=["cart"], trials=6, **options).pick("cart")


def stored_run_export(command):
    run = json.loads(command("compare loans.csv --methods cart --trials 6 --workers 1 --json").out)["run"]
    return RuleSet.from_json(command(f"export {run} cart --to json").out)


def saved_by_fit(command, name):
    command(f"fit loans.csv --method cart -o {name}")
    return RuleSet.load(name)


WAYS = {
    "fit": lambda table, _: fitted(table),
    "copied": lambda table, _: deepcopy(picked(table).ruleset),
    "stored table": lambda table, _: fitted(Table.from_bytes(table.to_bytes())),
    "json": lambda _, command: saved_by_fit(command, "rules.json"),
    "text": lambda _, command: saved_by_fit(command, "rules.txt"),
    "compare": lambda table, _: picked(table).ruleset,
    "run": lambda _, command: stored_run_export(command),
}


@pytest.mark.parametrize("way", WAYS)
def test_the_raw_file_and_the_raw_frame_are_decided_as_the_table(table, command, way):
    rules = WAYS[way](table, command)
    amount, home = (rules.schema.columns[name].profile for name in ("amount", "home"))
    assert (amount.kind, amount.notation.decimal, amount.notation.units) == ("numeric", ",", ("€",))
    assert home.notation.spellings == {"Rent": "rent", " rent ": "rent", "OWN": "own", "": None, "?": None}
    expected, raw = rules.predict(table.X).tolist(), untidy()
    rules.save("saved.txt")
    assert "home" in rules.columns and rules.predict(raw).tolist() == expected
    assert command("predict saved.txt loans.csv").frame["prediction"].tolist() == expected


def test_a_raw_frame_is_measured_and_explained_as_the_table(table):
    rules, raw = fitted(table), untidy()
    assert evaluate(rules, raw, table.y) == evaluate(rules, table.X, table.y)
    assert explain(rules, raw.iloc[0], raw) == explain(rules, table.X.iloc[0], table.X)


def test_a_schema_changes_neither_text_nor_equality(table):
    rules = fitted(table)
    typed = RuleSet.from_text(rules.to_text())
    assert typed.schema is None and typed == rules and hash(typed) == hash(rules)
    for suffix, read in ((".txt", RuleSet.from_text), (".json", RuleSet.from_json)):
        assert read(rules.file_content(suffix)).schema == rules.schema


def test_a_comparisons_schema_is_of_the_training_rows_and_promises_the_test_score():
    X = pd.DataFrame({"x": np.arange(200.0), "group": ["a", "b"] * 100}).assign(y=lambda X: X["x"] > 90)
    tests = [X[::4], X[::4].assign(x=lambda X: X["x"] + 500, group="only in the test")]
    first, second = (picked(X, test=test) for test in tests)
    assert first.ruleset.schema.columns == second.ruleset.schema.columns and "schema" not in first.ruleset_json
    assert first.ruleset.schema.rows == first.train.rows
    promise = second.ruleset.baseline.promise
    assert (promise.basis, promise.score) == ("test", second.test.balanced_accuracy)


def test_no_single_rows_value_is_saved():
    random = np.random.default_rng(0)
    X = pd.DataFrame({"debt": np.arange(200.0), "income": random.lognormal(10, 1, 200).round(2), "job": "clerk"})
    X.loc[7, "job"] = "mayor of Graz"
    rules = learner("cart").fit(X, X["debt"] > 50).ruleset_
    numbers = set()
    json.loads(rules.to_json(), parse_float=lambda text: numbers.add(float(text)))
    assert "Graz" not in rules.to_json() and not numbers & set(X["income"])
    spread = rules.schema.columns["job"].training
    assert [spread.is_new(job) for job in ("clerk", "mayor of Graz", "pilot")] == [False, False, True]


def test_values_that_training_kept_apart_stay_apart():
    X = pd.DataFrame({"code": ["Aa"] * 30 + ["BB"] * 30 + ["aa", "?", " Aa"]})
    y = ["yes"] * 30 + ["no"] * 33
    rules = RuleSet.from_json(learner("cart").fit(X, y).ruleset_.to_json())
    assert rules.profiles["code"].spelled(["aa", "?", " Aa", "bb", ""]) == ["aa", "?", " Aa", "BB", None]


def test_edited_rules_keep_the_columns_and_lose_the_promise(table):
    lines = [line for line in fitted(table).file_content(".txt").splitlines() if line.startswith(("#", "END"))]
    edited = RuleSet.from_text("\n".join([lines[0], "IF home = rent THEN bad ELSE good", *lines[1:]]))
    assert edited.baseline is None and edited.predict(pd.DataFrame({"home": ["RENT"]})).tolist() == ["bad"]


@pytest.mark.parametrize(
    ("old", "new"),
    [('"rows": 240', '"rows": 2'), ('"numeric"', '"date"'), ('"counts": [', '"counts": [1, '), ('"by_rule"', '"x"')],
)
def test_a_damaged_schema_is_refused(table, old, new):
    with pytest.raises(InputError, match=r"schema .* is damaged"):
        RuleSet.from_json(fitted(table).to_json().replace(old, new))


@pytest.mark.parametrize("suffix", [".json", ".txt"])
def test_the_released_schema_opens(suffix):
    rules = RuleSet.load(Path(__file__).parents[1] / "fixtures" / "version-3" / "rules" / f"with-schema{suffix}")
    assert rules.baseline.promise.rows == untidy()["risk"].value_counts().to_dict()
    assert rules.predict(pd.DataFrame({"home": ["OWN", "OWN"], "amount": ["2.500", "4.100"]})).tolist() == [
        "good",
        "bad",
    ]
