"""What each released version stored must keep opening. Never regenerate a fixture: add a folder for a new version."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from rulefront import Costs, RuleSet, evaluate
from rulefront.runs.benchmarking import load_records
from rulefront.runs.results import load_comparison, load_context
from rulefront.runs.run_file import unpack_run
from rulefront.runs.store import Store
from rulefront.runs.worker import work
from rulefront.service.starting import resume

VERSION_1 = Path(__file__).parent / "fixtures" / "version-1"
VERSION_2 = VERSION_1.with_name("version-2")
VERSION_3 = VERSION_1.with_name("version-3")


def test_version_1(home):
    home.mkdir()
    shutil.copy(VERSION_1 / "runs.sqlite", home)
    store = Store()
    benchmark, stored = store.runs()
    assert [record["fold"] for record in load_records(store, benchmark.id)] == [0, 1]
    for run in (stored, store.run(unpack_run(store, (VERSION_1 / "run.rulefront").read_bytes()))):
        comparison, context = load_comparison(store, run.id), load_context(store, run.id)
        assert (run.name, run.notes, run.settings.costs) == ("A comparison", "Keep the policy.", Costs("high", 3))
        assert len(comparison.solutions) == 6
        policy, rows = comparison.by_id[run.pins[0]], context.problem.split.train
        for name in ("rules.json", "rules.txt"):
            rules = RuleSet.load(VERSION_1 / name)
            again = evaluate(rules, context.table.X.iloc[rows], context.table.y.iloc[rows])
            assert (rules, again.rows_decided, policy.train.rows_decided) == (
                policy.ruleset,
                [16, 32, 24],
                [16, 32, 24],
            )
    resume(store, stored.id, methods=["fbt"])
    assert load_comparison(store, work(store, stored.id).id).pick("fbt").validation.fidelity > 0


def test_version_2(home):
    home.mkdir()
    shutil.copy(VERSION_2 / "runs.sqlite", home)
    store = Store()
    benchmark, stored = store.runs()
    assert [record["fold"] for record in load_records(store, benchmark.id)] == [0, 0, 1, 1]
    assert [(run.id, run.draft) for run in Store(home, "a visitor").runs()] == [(stored.id, "IF age > 5")]
    for run in (stored, store.run(unpack_run(store, (VERSION_2 / "run.rulefront").read_bytes()))):
        comparison, context = load_comparison(store, run.id), load_context(store, run.id)
        assert (run.name, run.notes, run.settings.sample_rows) == ("Every method", "Keep both.", 100)
        assert (len(comparison.solutions), len({solution.method for solution in comparison.solutions})) == (30, 17)
        assert comparison.by_id[run.pins[0]].ruleset.rules[0].supporting
        rows = context.problem.split.train
        for solution in comparison.solutions:
            again = evaluate(solution.ruleset, context.table.X.iloc[rows], context.table.y.iloc[rows])
            assert (again.accuracy, again.rows_decided) == (solution.train.accuracy, solution.train.rows_decided)
    resume(store, stored.id, trials=3)
    resumed = load_comparison(store, work(store, stored.id).id)
    assert (len(resumed.solutions) > 30, resumed.failures) == (True, {})


def test_version_3(home):
    home.mkdir()
    shutil.copy(VERSION_3 / "runs.sqlite", home)
    store, expected = Store(), json.loads((VERSION_3 / "headline.json").read_text())
    (stored,) = store.runs()
    for run_id in (stored.id, unpack_run(store, (VERSION_3 / "run.rulefront").read_bytes())):
        comparison, context = load_comparison(store, run_id), load_context(store, run_id)
        assert (comparison.recommended.id, comparison.notices) == (expected["recommended"], expected["notices"])
        assert comparison.estimate.score == pytest.approx(expected["score"])
        assert [context.table.schema.only(role) for role in ("group", "time")] == ["customer_id", "applied"]
        assert list(context.table.notations) == ["rate"] and len(context.problem.folds) == 5
    resume(store, stored.id, methods=["c45"])
    assert load_comparison(store, work(store, stored.id).id).pick("c45").validation.fidelity > 0


def test_version_3_with_amounts():
    folder, store = VERSION_3 / "amounts", Store()
    expected = json.loads((folder / "expected.json").read_text())
    rows = pd.DataFrame(expected["rows"])
    for kind, amounts in expected["amounts"].items():
        for rules in (RuleSet.load(folder / f"{kind}.{suffix}") for suffix in ("json", "txt")):
            assert (rules.kind, rules.schema.target, rules.decide(rows).amounts.tolist()) == (kind, "price", amounts)
    run_id = unpack_run(store, (folder / "run.rulefront").read_bytes())
    comparison = load_comparison(store, run_id)
    assert comparison.recommended.id == expected["recommended"]
    assert comparison.estimate.score == pytest.approx(expected["score"])
    resume(store, run_id, methods=["frontier"])
    assert load_comparison(store, work(store, run_id).id).pick("frontier").validation.fidelity > 0


def test_a_released_run_is_quoted_at_its_test_score():
    store = Store()
    comparison = load_comparison(store, unpack_run(store, (VERSION_2 / "run.rulefront").read_bytes()))
    assert comparison.estimate.score == comparison.recommended.test.balanced_accuracy
