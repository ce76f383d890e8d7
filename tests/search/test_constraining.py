"""No set that a search shows breaks a constraint, by brute force; and those that honour them still find good sets."""

import numpy as np
import pandas as pd
import pytest

from rulefront import METHODS, Constraints, InputError, Limits, RuleSet, Table, compare, read_table
from rulefront.cli.arguments import build_parser
from rulefront.cli.running import settings_from
from rulefront.data.features import Features
from rulefront.runs.results import load_comparison
from rulefront.runs.store import Store
from rulefront.runs.worker import work
from rulefront.search import trials
from rulefront.search.constraining import learning_rows
from rulefront.search.settings import Settings
from rulefront.service.starting import create_comparison, resume
from tests.rules.brute_force import goes_against, overrules

pytestmark = pytest.mark.filterwarnings("ignore::rulefront.TableWarning")

MONOTONE = {"income": "down", "debt": "up"}
FIRST = "IF debt > 8 AND job != fixed THEN bad"
QUICK = {"positive": "bad", "careful": False, "group": False}


def loans(seed=0, rows=500, classes=2):
    """Risk falls with income but for a bump, which tempts every method. `sex` tells the most."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "income": random.integers(0, 12, rows).astype(float),
            "debt": random.integers(0, 10, rows).astype(float),
            "job": random.choice(["fixed", "none", "other", "part"], rows),
            "sex": random.choice(["f", "m"], rows),
        }
    )
    risk = 0.5 * (frame.debt - frame.income) + 5 * frame.income.between(7, 8) + 2 * (frame.job == "none")
    risk += 3 * (frame.sex == "m") - 2 + random.normal(0, 0.7, rows)
    for column in ("income", "job"):
        frame.loc[random.random(rows) < 0.06, column] = np.nan
    return frame.assign(y=np.where(risk > 0, "bad", np.where((risk > -2) & (classes > 2), "fair", "good")))


def assert_kept(result, frame, first=None, codes=()):
    assert not result.failures
    for solution in result.solutions:
        rules = solution.ruleset
        assert not goes_against(rules, frame, MONOTONE, "bad", codes), solution
        if first:
            given = RuleSet.from_text(f"{first} ELSE good")
            assert rules.rules[0].premises == given.rules[0].premises
            assert not overrules(rules, given, frame), solution


def test_no_method_shows_a_set_that_breaks_a_constraint():
    frame = loans()
    result = compare(frame, "y", METHODS, 2, monotone=MONOTONE, first=FIRST, forbid=["sex", "job = none"], **QUICK)
    assert_kept(result, frame, FIRST)
    assert not [s for s in result.solutions if "sex" in s.text or '"none"' in s.text]
    shown = {solution.method for solution in result.solutions}
    assert {"frontier", "scorecard"} < shown < set(METHODS)
    assert any("has none" in notice for notice in result.notices)


@pytest.mark.parametrize(
    ("seed", "classes", "options"),
    [
        (1, 2, {}),
        (2, 3, {}),
        (3, 2, {"first": FIRST, "careful": True, "forbid": ["job = none", "debt < 2"]}),
        (4, 3, {"first": FIRST, "complexity": "micro_crep", "class_weight": None}),
        (5, 2, {"positive": "bad", "simplify": False}),
    ],
)
def test_frontier_and_the_scorecard_make_no_set_that_the_check_refuses(seed, classes, options, monkeypatch):
    monkeypatch.setattr(trials, "keeps", lambda *_: True)
    frame = loans(seed, classes=classes)
    result = compare(frame, "y", ["frontier", "scorecard"], 8, monotone=MONOTONE, **QUICK | options)
    assert_kept(result, frame, options.get("first"))
    assert min(map(len, result.by_method.values())) >= 3


def test_the_oracle_finds_breaks_in_an_unconstrained_search():
    frame = loans()
    result = compare(frame, "y", ["frontier"], 8, **QUICK)
    assert any(goes_against(solution.ruleset, frame, MONOTONE, "bad") for solution in result.solutions)


def test_sets_cut_to_a_budget_keep_them_too():
    frame, limits = loans(6), Limits("bad", max_flagged=0.25)
    result = compare(frame, "y", ["frontier", "scorecard"], 6, monotone=MONOTONE, first=FIRST, limits=limits, **QUICK)
    assert_kept(result, frame, FIRST)
    assert result.recommended is not None


def test_special_codes_are_no_part_of_a_columns_order(tmp_path):
    frame = loans(7)
    coded = frame.index % 7 == 0
    frame.loc[coded, "income"], frame.loc[coded, "y"] = 99, "bad"
    frame.to_csv(tmp_path / "loans.csv", index=False)
    table = read_table(tmp_path / "loans.csv", codes={"income": [99]})
    result = compare(table, methods=["frontier", "scorecard", "cart"], trials=6, monotone=MONOTONE, **QUICK)
    assert_kept(result, frame, codes=[99])
    rich = pd.DataFrame({"income": [11, 99], "debt": 2, "job": "fixed", "sex": "f"})
    assert result.recommended.ruleset.predict(rich).tolist() == ["good", "bad"]


def test_frontier_finds_a_monotone_pattern_that_no_small_monotone_chain_has():
    frame = pd.DataFrame(np.random.default_rng(0).integers(0, 6, (900, 4)), columns=[*"abcd"])
    frame["y"] = np.where((frame.a > 2) & (frame.b > 2) | (frame.c > 2) & (frame.d > 2), "bad", "good")
    result = compare(frame, "y", ["frontier"], 10, monotone=dict.fromkeys("abcd", "up"), **QUICK)
    assert result.recommended.test.balanced_accuracy == 1


def test_the_teacher_is_monotone_and_the_methods_learn_from_the_rows_left():
    frame = loans()
    context = compare(frame, "y", ["frontier"], 1, monotone=MONOTONE, first=FIRST, forbid="sex", **QUICK).context
    rows = frame.drop(columns="y").head(60).merge(pd.Series(range(12), name="level"), how="cross")
    chances = context.ensemble.forest.predict_proba(Features.of(rows.assign(income=rows.level)))[:, 0].reshape(60, 12)
    assert np.diff(chances).max() <= 1e-9 < -np.diff(chances).min()
    assert "sex" not in {test.column for test in context.ensemble.forest.tests}
    whole, first = context.problem.learning, RuleSet.from_text(f"{FIRST} ELSE good")
    assert len(learning_rows(whole)) == (first.predict(whole.features) == "good").sum() < len(whole)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"first": "IF income > 9 THEN bad", "monotone": MONOTONE}, "go against a monotone column"),
        ({"first": "IF debt >= 0 THEN bad"}, "nothing to learn"),
        ({"monotone": MONOTONE, "positive": None}, "needs a class of interest"),
    ],
)
def test_constraints_that_leave_no_search_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        compare(loans(), "y", ["cart"], 1, **QUICK | options)


def test_the_flags_are_stored_with_a_run_and_hold_when_it_is_resumed(tmp_path):
    (tmp_path / "policy.txt").write_text(FIRST)
    flags = ["--monotone", "income:down,debt:up", "--first", str(tmp_path / "policy.txt"), "--forbid", "sex"]
    words = ["compare", "loans.csv", "--methods", "scorecard", "--trials", "2", "--positive", "bad", "--no-careful"]
    settings = settings_from(build_parser().parse_args([*words, *flags]))
    assert Settings.from_json(settings.to_json()).constraints == Constraints(MONOTONE, FIRST, ["sex"])
    store, frame = Store(tmp_path), loans()
    run = work(store, create_comparison(store, Table.from_frame(frame), settings))
    resume(store, run.id, ["cart"], 4)
    work(store, run.id)
    result = load_comparison(store, run.id)
    assert_kept(result, frame, FIRST)
    assert len(result.by_method["scorecard"]) > 2
    assert any("CART has" in notice for notice in result.notices)
