"""One model gives each row of an untidy file one decision, probability and list of reasons, wherever it runs."""

import os

import pandas as pd
import pytest

import rulefront
from rulefront.cli import main
from rulefront.rules.conditions import Threshold
from rulefront.runs.results import load_context, save_own_rules
from rulefront.runs.store import Store
from rulefront.runs.worker import work
from rulefront.search.settings import Settings
from rulefront.service.starting import create_comparison
from tests.dashboard.test_pages import opened
from tests.export.scorers import ANSWERS, differing_rows, in_product
from tests.export.untidy import CODES, as_file, loaded, untidy_table

ENGINES = ["python", "jpmml", "postgres", "mariadb"]
# Seeds take turns between the SQL that names no dialect and each database's own.
EMBEDDED = (["plain_sqlite", "plain_duckdb"], ["sqlite", "duckdb"])
# For each kind of set, a method and the parameters that make it.
KINDS = {
    "tree": ("c45", {}),
    "decision list": ("ripper", {}),
    "unordered set": ("defrag", {}),
    "additive set": ("rulefit", {}),
    "scorecard": ("scorecard", {}),
    "set of pattern trees": ("abpt", {}),
    "set of graded pattern trees": ("abpt", {"evaluation": "probabilistic"}),
    "nearest-rule set": ("covering", {"supporting": 2, "floor": 0.7, "margin": 0.1}),
    "nearest-box set": ("covering", {"supporting": 2, "unmatched": "box"}),
}
# Set RULEFRONT_SEEDS to try more files.
SEEDS = range(int(os.environ.get("RULEFRONT_SEEDS", 2)))


@pytest.fixture(scope="module", params=SEEDS)
def trained(request, tmp_path_factory):
    """A run on an untidy file, and a file to decide: rows of that very file, and new ones."""
    seed, folder = request.param, tmp_path_factory.mktemp("one_decision")
    training, store = untidy_table(seed, 200, classes=2 + seed % 3 % 2), Store(folder)
    table = rulefront.read_table(as_file(training, seed), name="training.csv", codes=CODES)
    assert [table.kinds[name] for name in table.X] == ["numeric"] * 5 + ["categorical"] * 4
    run = work(store, create_comparison(store, table, Settings(methods=("one_r",), trials=1)))
    raw = pd.concat([training[:40], untidy_table(seed, 60, new=True)], ignore_index=True).drop(columns="risk")
    (folder / "new.csv").write_bytes(as_file(raw, seed))
    return seed, store, run, table, raw


def learned(kind, table):
    method, options = KINDS[kind]
    nearest = kind.startswith("nearest")
    rules = rulefront.learner(method, **({} if nearest else options)).fit(table.X, table.y).ruleset_
    return rulefront.make_characteristic(rules, table.X, table.y, **options) if nearest else rules


def in_dashboard(run, solution, file):
    app = opened("explain", run=run.id, pin=[solution.id])
    app.file_uploader[0].set_value((file.name, file.read_bytes(), "text/csv")).run()
    assert not app.exception
    return app.dataframe[0].value.rename(columns=lambda name: name.removeprefix("A "))


def on_command_line(rules, file):
    saved, output = file.with_name("rules.json"), file.with_name("decided.csv")
    rules.save(saved)
    assert main(["predict", str(saved), str(file), "-o", str(output)]) == 0
    return pd.read_csv(output)


def as_pmml_declares(jpmml, rules, cells):
    """A field has one type. Where that is a number, a cell such as 80% has to come as one."""
    numeric = {field.name for field in jpmml.evaluator(rules).getInputFields() if field.dataType == "double"}
    assert not numeric & {"net income", "rate", "balance"}
    return cells.assign(**rules.read(cells)[sorted(numeric - {"age"})])


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("kind", KINDS)
def test_no_row_differs(request, monkeypatch, trained, kind):
    seed, store, run, table, raw = trained
    monkeypatch.setenv("RULEFRONT_HOME", str(store.home))
    context, file = load_context(store, run.id), store.home / "new.csv"
    solution = context.own_solution(learned(kind, table), kind)
    save_own_rules(store, run.id, solution)
    rules = context.described(solution).ruleset
    expected = on_command_line(rules, file)
    assert (rules.title, expected["key"].tolist()) == (kind, raw["key"].tolist())
    assert expected["prediction"].nunique() > 1
    assert all(c.codes == set(CODES.get(c.column, ())) for c in rules.conditions if isinstance(c, Threshold))
    assert expected["prediction"].hasnans == ("floor" in KINDS[kind][1])

    found = {"library": in_product(rules, raw), "dashboard": in_dashboard(run, solution, file)}
    for at, name in enumerate([*ENGINES, *EMBEDDED[seed % 2]]):
        cells = loaded(raw) if (seed + at + len(kind)) % 2 else raw
        engine = request.getfixturevalue(name)
        found[name] = engine.decide(rules, as_pmml_declares(engine, rules, cells) if name == "jpmml" else cells)
    for name, answers in found.items():
        assert set(ANSWERS) - set(answers) == ({"reasons"} if name == "jpmml" else set())
    wrong = {name: raw[list(rules.columns)][differing_rows(answers, expected)] for name, answers in found.items()}
    assert {name: rows[:3].to_dict("records") for name, rows in wrong.items() if len(rows)} == {}
